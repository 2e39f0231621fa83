"""The summary of an import."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.count_table import CountTable
from embexplorer.corpus.duplicates import find_duplicate_documents
from embexplorer.corpus.text_buffer import SkippedItem


@dataclass(frozen=True)
class ImportReport:
    """The size of a source, and what was detected or skipped while reading it."""

    document_count: int
    sentence_count: int
    token_count: float  # for a count table, the sum of its counts
    type_count: int
    encodings: Mapping[str, str] = field(default_factory=dict)  # by file name
    skipped: tuple[SkippedItem, ...] = ()
    notes: tuple[str, ...] = ()
    duplicates: tuple[tuple[int, ...], ...] = ()  # groups of documents that have identical tokens

    @classmethod
    def from_corpus(cls, corpus: Corpus) -> Self:
        """Summarise `corpus` and find its duplicate documents."""
        return cls(
            corpus.document_count,
            corpus.sentence_count,
            corpus.token_count,
            len(corpus.vocabulary),
            corpus.texts.encodings,
            corpus.skipped,
            corpus.texts.notes,
            find_duplicate_documents(corpus.ids, corpus.document_bounds),
        )

    @classmethod
    def from_table(cls, table: CountTable) -> Self:
        """Summarise `table`, which has no documents or sentences."""
        return cls(0, 0, table.counts.sum(), len(table.rows), skipped=table.skipped, notes=table.notes)

    def to_json(self) -> dict[str, Any]:
        """Return the report with the keys that the `corpus` command prints."""
        return {
            "documents": self.document_count,
            "sentences": self.sentence_count,
            "tokens": self.token_count,
            "types": self.type_count,
            "encodings": dict(self.encodings),
            "skipped": [{"name": item.name, "reason": item.reason} for item in self.skipped],
            "notes": self.notes,
            "duplicates": self.duplicates,
        }
