"""The passages that a count is made of."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from embexplorer.core.errors import UserError
from embexplorer.core.explanation import Evidence
from embexplorer.core.messages import Message
from embexplorer.corpus.concordance import Concordance
from embexplorer.corpus.concordance_order import ORDER_LABELS, sort_concordance
from embexplorer.queries.base import MethodDescription, Provenance, Query, Result
from embexplorer.queries.collocations import CollocationsQuery, CollocationsResult
from embexplorer.queries.evidence import SHOWING_PASSAGES, describe_evidence, find_passages, summarise_hits
from embexplorer.queries.listing import LazyRows
from embexplorer.queries.probabilities import TokenExplanationQuery
from embexplorer.queries.selection import build_token_query
from embexplorer.storage.tables import Table
from embexplorer.workspace.inputs import MatrixInputs
from embexplorer.workspace.options.selection import Selection
from embexplorer.workspace.workspace import Workspace

_MAX_DESCRIPTION_LENGTH = 200  # characters


@dataclass(frozen=True, eq=False)
class PassagesResult(Result):
    """A concordance with at least one hit."""

    concordance: Concordance
    pattern: str  # the searched words, without the second word of a co-occurrence
    collocations: CollocationsResult | None = None  # of `pattern`, if they were requested

    def describe_document(self, document: int) -> str:
        """Return the name of `document`, followed by the metadata values that the name does not contain."""
        corpus = self.concordance.corpus
        name = corpus.get_document_name(document)
        values = (value for value in corpus.document_metadata(document).values() if value not in name)
        return " · ".join([name, *values])[:_MAX_DESCRIPTION_LENGTH]

    def describe_method(self) -> MethodDescription:
        """Describe the collocates if there are any, and otherwise the search."""
        if self.collocations is not None:
            return self.collocations.describe_method()
        sentence = Message("Passages with “{pattern}” were retrieved within sentences.", pattern=self.pattern)
        return MethodDescription((sentence,), ())

    def to_table(self) -> Table:
        """Return one row for each hit; rows are cut from the text only when they are read."""
        headings = [Message("Before"), Message("Hit"), Message("After"), Message("Document")]
        rows = LazyRows(len(self.concordance), partial(_create_row, self.concordance))
        return Table([*headings, *self.concordance.corpus.metadata_columns], rows)


@dataclass(frozen=True)
class PassagesQuery(Query[PassagesResult]):
    """The passages of the n-gram that the probability of `token` depends on, or else of `evidence`."""

    matrix: MatrixInputs
    evidence: Evidence | None
    token: TokenExplanationQuery | None = None
    order: str = ""  # as for `sort_concordance`
    collocate_order: str = ""  # the measure that ranks the collocates; "" omits them

    @classmethod
    def from_workspace(
        cls, workspace: Workspace, evidence: Evidence | None = None, has_collocates: bool = False
    ) -> Self:
        """Use `evidence` if it is given, and otherwise the selection."""
        corpus = workspace.require_corpus(SHOWING_PASSAGES)
        view = workspace.view
        token = None
        if evidence is None:
            evidence = _get_selection_evidence(view.selection)
            token = None if view.selection.pattern else build_token_query(workspace)
        order = view.passages.order
        if order not in ORDER_LABELS and order not in corpus.metadata_columns:
            order = ""  # the column has been removed
        collocate_order = view.passages.collocate_order if has_collocates else ""
        return cls(workspace.get_matrix_inputs(), evidence, token, order, collocate_order)

    @property
    def preparation_key(self) -> Hashable:
        """The corpus, which is indexed once."""
        return self.matrix

    def run(self) -> PassagesResult:
        """Find the hits. Raises UserError if there are none."""
        evidence = self._find_token_evidence() or self.evidence
        if evidence is None:
            raise UserError(Message("Select a word, a cell or a token, or type a pattern above."))
        hits = find_passages(self.matrix, evidence)
        if not len(hits) and evidence == Evidence(evidence.words[:1]):  # a selected phrase is not one token
            evidence = replace(evidence, is_pattern=True)
            hits = find_passages(self.matrix, evidence)
        if not len(hits):
            raise UserError(
                Message("{phrase} does not occur.", phrase=describe_evidence(self.matrix, evidence))
            )
        node = _get_node(evidence)
        notes: tuple[str, ...] = summarise_hits(self.matrix, evidence, hits)
        collocations = None
        if self.collocate_order and not node.is_characters:
            try:
                collocations = CollocationsQuery(self.matrix, node, self.collocate_order).run()
                notes += collocations.notes
            except UserError as error:  # the lines are still valid
                notes += (error.message,)
        return PassagesResult(
            sort_concordance(hits, self.order),
            " ".join(node.words),
            collocations,
            notes=notes,
            provenance=Provenance(self.matrix.source.name),
        )

    def _find_token_evidence(self) -> Evidence | None:
        if self.token is not None:
            with suppress(UserError):  # the Explain panel reports it
                return self.token.explain().nearest_evidence
        return None


def _get_selection_evidence(selection: Selection) -> Evidence | None:
    if selection.pattern:
        return Evidence((selection.pattern,), is_pattern=True)
    if not selection.word:
        return None
    if selection.context and selection.explanation_type == "cell":
        return Evidence((selection.word, selection.context), is_cooccurrence=True)
    if selection.context and selection.explanation_type == "cosine":
        return Evidence((selection.context,))  # the neighbour alone: similar words need not co-occur
    return Evidence((selection.word,), document=selection.document)


def _get_node(evidence: Evidence) -> Evidence:
    """Return `evidence` without the collocate that it is restricted to, if it has one."""
    if evidence.is_cooccurrence:
        return replace(evidence, words=evidence.words[:1], is_cooccurrence=False)
    return replace(evidence, near="")


def _create_row(hits: Concordance, index: int) -> Sequence[object]:
    corpus = hits.corpus
    document, before, *hit_parts, after = hits.get_passage(index)
    metadata = (corpus.get_column(name).get_value(document) for name in corpus.metadata_columns)
    return [before, "".join(hit_parts), after, corpus.get_document_name(document), *metadata]
