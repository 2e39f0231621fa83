"""Queries about a source as a whole: its sizes, its documents and its vocabulary."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from embexplorer.analysis.documents import label_other_words
from embexplorer.core.arrays import find_top_indices
from embexplorer.core.explanation import Evidence, Explanation, join_operands
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.metadata.grouping import rank_columns
from embexplorer.corpus.report import ImportReport
from embexplorer.corpus.source import Source
from embexplorer.corpus.vocabulary import Vocabulary
from embexplorer.queries.base import Provenance, Query, Result, Series
from embexplorer.queries.listing import Column, LazyRows, Listing, ListingResult
from embexplorer.storage.tables import Table
from embexplorer.vectors.cosine import explain_leading_terms
from embexplorer.workspace.workspace import Workspace

_EXCERPT_BYTES = 100  # of each document in the list
_MAX_COLUMNS_BEFORE_EXCERPT = 5  # so that a wide table shows its text without scrolling
_CURVE_POINT_COUNT = 400  # ranks, evenly spaced on a logarithmic axis


@dataclass(frozen=True, eq=False)
class CorpusSummaryResult(Result):
    """The sizes and the most frequent words of a source. `notes` are those of the import."""

    name: str
    report: ImportReport
    sizes: dict[str, float]  # documents, sentences, tokens and types; for a table, rows, columns and total
    top_words: list[tuple[str, float]]
    vocabulary: Vocabulary

    def to_table(self) -> Table:
        """Return the most frequent words with their counts."""
        return Table([Message("Word"), Message("Count")], self.top_words)

    def iter_explanations(self) -> Iterator[Explanation]:
        """Yield the number of tokens, then the number of types."""
        counts = self.vocabulary.counts
        parts = explain_leading_terms(counts, self._explain_count, label_other_words)
        note = Message("Every occurrence of a word.")
        yield Explanation(Message("tokens"), counts.sum(), join_operands("+", parts), parts, note)
        note = Message("The number of different words.")
        yield Explanation(Message("types"), len(self.vocabulary), note=note)

    def _explain_count(self, word_id: int) -> Explanation:
        word = self.vocabulary.words[word_id]
        return Explanation(f"count({word})", self.vocabulary.get_count(word), evidence=Evidence((word,)))


@dataclass(frozen=True)
class CorpusSummaryQuery(Query[CorpusSummaryResult]):
    """The sizes of `source`, and its `k` most frequent words."""

    source: Source
    k: int = 10

    @classmethod
    def from_workspace(cls, workspace: Workspace, k: int = 10) -> Self:
        """Take the whole opened source, whatever the filter."""
        if workspace.opened is not None:
            return cls(workspace.opened, k)
        return cls(workspace.require_source(Message("An import report")), k)

    def run(self) -> CorpusSummaryResult:
        """Measure the source."""
        sizes: dict[str, float]
        table = self.source.as_table()
        if table is not None:
            report = ImportReport.from_table(table)
            sizes = {"rows": len(table.rows), "columns": len(table.columns), "total": report.token_count}
        else:
            report = ImportReport.from_corpus(self.source.require_corpus(Message("An import report")))
            sizes = {
                "documents": report.document_count,
                "sentences": report.sentence_count,
                "tokens": report.token_count,
                "types": report.type_count,
            }
        vocabulary = self.source.vocabulary
        top_ids = find_top_indices(vocabulary.counts, self.k)
        top_words = list(zip(vocabulary.get_words(top_ids), vocabulary.counts[top_ids].tolist(), strict=True))
        name = self.source.name
        return CorpusSummaryResult(
            name, report, sizes, top_words, vocabulary, notes=report.notes, provenance=Provenance(name)
        )


@dataclass(frozen=True)
class DocumentListQuery(Query[ListingResult]):
    """Every document of `corpus`: its name, metadata, length and first words."""

    corpus: Corpus

    def run(self) -> ListingResult:
        """List the documents, omitting a metadata column that only repeats their names."""
        corpus = self.corpus
        bounds = corpus.document_bounds

        def create_excerpt(document: int) -> str:
            start = int(corpus.spans[bounds[document], 0])
            end = int(corpus.spans[bounds[document + 1] - 1, 1])
            return " ".join(corpus.texts.decode_range(start, min(end, start + _EXCERPT_BYTES)).split())

        names = LazyRows(corpus.document_count, corpus.get_document_name)
        excerpts = LazyRows(corpus.document_count, create_excerpt)
        columns = [Column(Message("Document"), names)]
        for title in rank_columns(corpus):
            values = corpus.get_metadata_column(title).tolist()
            if title in corpus.edited_columns or not _is_name_column(values, names):
                columns.append(Column(title, values))
        columns.append(Column(Message("Tokens"), np.diff(bounds).tolist(), ","))
        columns.insert(_MAX_COLUMNS_BEFORE_EXCERPT, Column(Message("Begins"), excerpts))
        return ListingResult(Listing(columns), provenance=Provenance(corpus.name))


@dataclass(frozen=True, eq=False)
class VocabularyResult(Result):
    """Every word, with its id as the record index, and the rank-frequency `curve`."""

    vocabulary: Vocabulary
    listing: Listing
    curve: Series

    def to_table(self) -> Table:
        """Return one row for each word."""
        return self.listing.to_table()


@dataclass(frozen=True)
class VocabularyQuery(Query[VocabularyResult]):
    """Every word of `corpus`, with its rank and frequency."""

    corpus: Corpus

    def run(self) -> VocabularyResult:
        """List the words."""
        vocabulary = self.corpus.vocabulary
        vocabulary.ids  # noqa: B018 - cached here, off the GUI thread
        counts = vocabulary.counts
        columns = [
            Column(Message("Rank"), range(1, len(vocabulary) + 1), ","),
            Column(Message("Word"), vocabulary.words),
            Column(Message("Count"), counts.tolist(), ","),
            Column(Message("Per million"), (counts * (1e6 / self.corpus.token_count)).tolist(), ",.1f"),
        ]
        ranks = np.unique(np.geomspace(1, len(vocabulary), _CURVE_POINT_COUNT).round().astype(int))
        curve = Series(Message("Count"), ranks, counts[ranks - 1])
        return VocabularyResult(vocabulary, Listing(columns), curve, provenance=Provenance(self.corpus.name))


def _is_name_column(values: Sequence[str], names: Sequence[str]) -> bool:
    """Return whether `names` were taken from `values`. A repeated name has a suffix such as " (2)"."""
    return all(
        value and " ".join(value.split()) in (name, name.rpartition(" (")[0])
        for name, value in zip(names, values, strict=True)
    )
