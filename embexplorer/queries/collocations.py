"""The collocates of a word or of a pattern's hits."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from embexplorer.analysis.cells import Cell
from embexplorer.analysis.collocations import count_contexts
from embexplorer.analysis.contingency import (
    LOG_DICE,
    LOG_LIKELIHOOD,
    T_SCORE,
    ContingencyExplainer,
    ContingencyTable,
)
from embexplorer.core.arrays import find_top_indices
from embexplorer.core.errors import UserError
from embexplorer.core.explanation import Evidence, Explanation
from embexplorer.core.messages import Message, PluralMessage
from embexplorer.queries import citations
from embexplorer.queries.base import MethodDescription, Query
from embexplorer.queries.evidence import describe_evidence, find_passages
from embexplorer.queries.explained_table import ExplainedResult
from embexplorer.queries.inputs import get_matrix_provenance
from embexplorer.queries.listing import LazyRows
from embexplorer.storage.tables import Table
from embexplorer.workspace.inputs import MatrixInputs
from embexplorer.workspace.options.passages import PassageOptions


class Collocate(NamedTuple):
    """A word that occurs near the hits, with the measures of its association."""

    word: str
    count: float  # type: ignore[assignment]  # the name is that of the JSON key
    log_dice: float
    pmi: float
    log_likelihood: float
    t_score: float


@dataclass(frozen=True, eq=False)
class CollocationsResult(ExplainedResult):
    """The ranked collocates of `node`. `word` is its row of the matrix, or "" if it has none."""

    matrix: MatrixInputs
    node: Evidence
    word: str
    row_total: float
    context_ids: np.ndarray  # (collocates,)
    measures: Mapping[str, np.ndarray]  # by field of Collocate; each has shape (collocates,)

    @property
    def rows(self) -> Sequence[Collocate]:
        """The ranked collocates."""
        return LazyRows(len(self.context_ids), self._create_row)

    @property
    def collocates(self) -> list[Collocate]:
        """The rows, as a list."""
        return list(self.rows)

    def to_table(self) -> Table:
        """Return one row for each collocate."""
        columns = [Message("Collocate"), Message("Count"), LOG_DICE, Message("PMI"), LOG_LIKELIHOOD, T_SCORE]
        return Table(columns, self.rows)

    def get_evidence(self, row: int) -> Evidence:
        """Return the co-occurrences of the node with the collocate in `row`."""
        context = self._create_row(row).word
        if self.word:
            return Evidence((self.word, context), is_cooccurrence=True)
        return replace(self.node, near=context)

    def explain(self, row: int, field: str = "log_dice") -> Explanation:
        """Explain `field` of the collocate in `row`. The collocate itself stands for its count."""
        item = self._create_row(row)
        if self.word:
            cell = Cell(self.matrix.source, self.matrix.settings, self.word, item.word)
            if field == "pmi":
                return cell.pmi
            count = cell.count
        else:
            evidence = self.get_evidence(row)
            count = Explanation(describe_evidence(self.matrix, evidence), item.count, evidence=evidence)
        if field in ("word", "count"):
            return count
        if field == "pmi":
            return self._explain_pattern_pmi(row, count)
        table = _create_table(self.matrix, item.count, self.row_total, self.context_ids[row])
        explainer = ContingencyExplainer(
            (
                count,
                Explanation("O12", float(table.o12), note=Message("The other words near the hits.")),
                Explanation("O21", float(table.o21), note=Message("“{word}” elsewhere.", word=item.word)),
                Explanation("O22", float(table.o22), note=Message("All other pairs of the matrix.")),
            )
        )
        if field == "log_likelihood":
            return explainer.explain_log_likelihood()
        return explainer.explain_t_score() if field == "t_score" else explainer.explain_log_dice()

    def iter_explanations(self) -> Iterator[Explanation]:
        """Yield the four measures of each collocate."""
        for row in range(len(self.context_ids)):
            for field in Collocate._fields[2:]:
                yield self.explain(row, field)

    def describe_method(self) -> MethodDescription:
        """Name the node, the window and the measures."""
        sentence = Message(
            "Collocates of {node} were counted within sentences, in a window of {window} on each side, and "
            "scored against the margins of the co-occurrence matrix by logDice (Rychlý, 2008), pointwise "
            "mutual information (Church & Hanks, 1990), log-likelihood (Dunning, 1993) and t-score.",
            node=describe_evidence(self.matrix, self.node),
            window=self.matrix.settings.window,
        )
        return MethodDescription((sentence,), (citations.PMI, citations.LOG_LIKELIHOOD, citations.LOG_DICE))

    def _create_row(self, row: int) -> Collocate:
        _, contexts = self.matrix.settings.get_vocabularies(self.matrix.source)
        count, *scores = (float(self.measures[field][row]) for field in Collocate._fields[1:])
        return Collocate(
            contexts.words[self.context_ids[row]], int(count) if count.is_integer() else count, *scores
        )

    def _explain_pattern_pmi(self, row: int, count: Explanation) -> Explanation:
        item = self._create_row(row)
        association = self.matrix.settings.get_association(self.matrix.source)
        probability = association.context_probabilities[self.context_ids[row]]
        parts = (
            count,
            Explanation(Message("row total"), self.row_total, note=Message("All words near the hits.")),
            Explanation(
                f"P({item.word})", probability, note=Message("As in the matrix, with its smoothing.")
            ),
        )
        return Explanation(Message("PMI"), item.pmi, "log2({0} / ({1} * {2}))", parts)


@dataclass(frozen=True)
class CollocationsQuery(Query[CollocationsResult]):
    """The first `k` collocates (0 for all) of the hits of `node`, ranked by the measure `order`."""

    matrix: MatrixInputs
    node: Evidence
    order: str = "log_dice"
    k: int = 0

    @property
    def preparation_key(self) -> Hashable:
        """The matrix, which is counted once."""
        return self.matrix

    def run(self) -> CollocationsResult:
        """Take a word's row of the matrix, or count the contexts of any other hits, and score them."""
        PassageOptions(collocate_order=self.order)  # validates it
        matrix = self.matrix
        association = matrix.settings.get_association(matrix.source)
        word = self._find_matrix_word()
        if word:
            word_id = association.counts.rows.ids[word]
            context_ids, counts = association.counts.get_row(word_id)
            counts = counts.astype(float)
            pmi = association.compute_pmi(counts, word_id, context_ids)
        else:
            all_counts = count_contexts(find_passages(matrix, self.node), matrix.settings)
            context_ids = np.flatnonzero(all_counts)
            counts = all_counts[context_ids]
            with np.errstate(divide="ignore"):
                pmi = np.log2(counts / (counts.sum() * association.context_probabilities[context_ids]))
        node_name = describe_evidence(matrix, self.node)
        if not counts.any():
            raise UserError(Message("No word occurs near {node}.", node=node_name))
        table = _create_table(matrix, counts, counts.sum(), context_ids)
        measures = {
            "count": counts,
            "log_dice": table.log_dice,
            "pmi": pmi,
            "log_likelihood": table.log_likelihood,
            "t_score": table.t_score,
        }
        ranking = find_top_indices(np.nan_to_num(measures[self.order]), self.k)
        notes: tuple[str, ...] = ()
        if matrix.source.as_corpus() is not None:
            note = PluralMessage(
                "Collocates are within {count} word of {node}.",
                "Collocates are within {count} words of {node}.",
                matrix.settings.window,
                node=node_name,
            )
            notes = (note,)
        return CollocationsResult(
            matrix,
            self.node,
            word,
            float(counts.sum()),
            context_ids[ranking],
            {field: values[ranking] for field, values in measures.items()},
            notes=notes,
            provenance=get_matrix_provenance(matrix),
        )

    def _find_matrix_word(self) -> str:
        """Return the row of the matrix that has exactly the hits of `node`, or "" if there is none."""
        source = self.matrix.source
        rows, _ = self.matrix.settings.get_vocabularies(source)
        lookup = source.create_lookup(rows)
        text = " ".join(self.node.words)
        if source.as_corpus() is None:
            return lookup.require_word(text)
        hits = find_passages(self.matrix, self.node)
        if not len(hits) and self.node == Evidence((text,), is_pattern=True) and text.isalpha():
            lookup.require_word(text)  # raises an error that suggests spellings
        word = lookup.find_word(text)
        return word if word and rows.get_count(word) == len(hits) else ""


def create_node(matrix: MatrixInputs, text: str) -> Evidence:
    """Return the word `text` if the matrix has it, and otherwise the pattern `text`."""
    rows, _ = matrix.settings.get_vocabularies(matrix.source)
    word = matrix.source.create_lookup(rows).find_word(text)
    return Evidence((word,)) if word else Evidence((text,), is_pattern=True)


def _create_table(
    matrix: MatrixInputs, counts: np.ndarray | float, row_total: float, context_ids: np.ndarray
) -> ContingencyTable:
    """Complete the 2 x 2 tables of `counts` from the margins of the unsmoothed count matrix."""
    column_totals = matrix.settings.get_counts(matrix.source).column_totals
    return ContingencyTable.from_margins(counts, row_total, column_totals[context_ids], column_totals.sum())
