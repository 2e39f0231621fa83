"""A matrix of counts that has no underlying text."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NoReturn, Self

import numpy as np

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.lookup import Lookup
from embexplorer.corpus.text_buffer import SkippedItem
from embexplorer.corpus.tokenising.characters import normalise_text
from embexplorer.corpus.vocabulary import Vocabulary

MAX_COUNT = 1e15  # the squares of larger counts could overflow when summed in float32


class CountTableError(UserError):
    """An invalid count table. The message names the table."""


@dataclass(frozen=True, eq=False, repr=False)
class CountTable:
    """Word-by-context counts with unique labels. Invalid fields raise CountTableError."""

    type_id: ClassVar[str] = "count_table"

    name: str
    rows: tuple[str, ...]  # words
    columns: tuple[str, ...]  # contexts
    counts: np.ndarray  # (rows, columns) float64
    skipped: tuple[SkippedItem, ...] = ()  # sheets, rows and columns of its file
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self._validate_counts()
        self._validate_labels(self.rows, are_rows=True)
        self._validate_labels(self.columns, are_rows=False)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The row labels, with the row sums as counts."""
        return Vocabulary(self.rows, self.counts.sum(1))

    @property
    def metadata_columns(self) -> tuple[str, ...]:
        """Empty, because a table has no documents."""
        return ()

    def as_corpus(self) -> None:
        """Return None. A corpus returns itself."""

    def as_buffer(self) -> None:
        """Return None. A text buffer returns itself."""

    def as_table(self) -> Self:
        """Return this table. A corpus or text buffer returns None."""
        return self

    def require_corpus(self, purpose: Message) -> NoReturn:
        """Raise a UserError stating that `purpose`, a noun phrase, needs running text."""
        raise UserError(
            Message(
                "{purpose} needs running text, and “{name}” is a table of counts. Open a text.",
                purpose=purpose,
                name=self.name,
            )
        )

    def create_lookup(self, vocabulary: Vocabulary) -> Lookup:
        """Return a lookup in `vocabulary` that preserves the spelling of the labels."""
        return Lookup(vocabulary)

    def suggest_min_count(self) -> int:
        """Return 1, because a table is never filtered."""
        return 1

    def get_vocabularies(self, min_count: int) -> tuple[Vocabulary, Vocabulary]:
        """Return the row and column labels with their sums as counts. `min_count` has no effect."""
        return self.vocabulary, self._column_vocabulary

    @cached_property
    def _column_vocabulary(self) -> Vocabulary:
        return Vocabulary(self.columns, self.counts.sum(0))

    def _validate_counts(self) -> None:
        expected_shape = (len(self.rows), len(self.columns))
        if self.counts.shape != expected_shape:
            raise CountTableError(
                Message(
                    "The counts in {name} must have shape {expected_shape}, got {shape}.",
                    name=self.name,
                    expected_shape=str(expected_shape),
                    shape=str(self.counts.shape),
                )
            )
        if not (np.isfinite(self.counts).all() and (self.counts >= 0).all()):
            raise CountTableError(Message("The counts in {name} must be finite and >= 0.", name=self.name))
        if self.counts.max(initial=0) > MAX_COUNT:
            raise CountTableError(
                Message("The counts in {name} must be at most {limit:g}.", name=self.name, limit=MAX_COUNT)
            )
        if not self.counts.any():
            raise CountTableError(
                Message("{name} has no count above zero. Enter at least one.", name=self.name)
            )

    def _validate_labels(self, labels: tuple[str, ...], are_rows: bool) -> None:
        """Raise CountTableError if one of `labels` is blank, or equals another after normalisation."""
        normalised_labels: set[str] = set()
        for number, label in enumerate(labels, 1):
            if not label.strip():
                raise CountTableError(self._describe_missing_label(number, are_rows))
            normalised_label = normalise_text(label)
            if normalised_label in normalised_labels:
                raise CountTableError(self._describe_duplicate_label(label, are_rows))
            normalised_labels.add(normalised_label)

    def _describe_missing_label(self, number: int, is_row: bool) -> Message:
        if is_row:
            return Message(
                "In {name}, row {number} of the counts has no label. Add one.", name=self.name, number=number
            )
        return Message(
            "In {name}, column {number} of the counts has no label. Add one.", name=self.name, number=number
        )

    def _describe_duplicate_label(self, label: str, is_row: bool) -> Message:
        if is_row:
            return Message(
                "{name} has two rows called “{label}”. Rename or merge them.", name=self.name, label=label
            )
        return Message(
            "{name} has two columns called “{label}”. Rename or merge them.", name=self.name, label=label
        )
