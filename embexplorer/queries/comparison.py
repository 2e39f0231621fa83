"""Queries that compare the neighbours of two models: those of one word, and the words that differ most."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from embexplorer.analysis.comparison import Comparison, NeighbourLists
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, join_messages
from embexplorer.queries.base import MethodDescription, Query, TableResult
from embexplorer.queries.model_pair import ModelPair
from embexplorer.queries.word_evidence import MIN_DOCUMENT_COUNT, MIN_USE_COUNT
from embexplorer.storage.tables import Table
from embexplorer.vectors.space import Neighbour
from embexplorer.workspace.workspace import Workspace

_DIFFERING_WORD_COUNT = 50
_SHARED_MARK = "●"


@dataclass(frozen=True, eq=False)
class ComparisonResult(TableResult):
    """A `table` about `pair` that calls the models A and B, and an `export_table` that stands alone."""

    export_table: Table
    pair: ModelPair

    def to_table(self) -> Table:
        """Return every row, with the models' names and the evidence on each side."""
        return self.export_table

    def describe_method(self) -> MethodDescription:
        """Describe both models and their comparison."""
        return self.pair.describe_method()


@dataclass(frozen=True)
class NeighbourComparisonQuery(Query[ComparisonResult]):
    """The neighbours of `word` in both models of `pair`."""

    pair: ModelPair
    word: str

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the view's pair and the selected word."""
        return cls(ModelPair.from_workspace(workspace), workspace.view.selection.word)

    @property
    def preparation_key(self) -> Hashable:
        """The pair, whose shared vocabulary is found once."""
        return self.pair

    def run(self) -> ComparisonResult:
        """List three columns for each model: the word, its cosine, and whether the other model lists it."""
        comparison = self.pair.get_comparison()
        usage_notes = self._describe_usages()
        lists = comparison.side_by_side(self.word)
        shared_words = lists.common

        def create_cells(neighbour: Neighbour) -> tuple[object, ...]:
            return *neighbour, _SHARED_MARK if neighbour.word in shared_words else ""

        rows = [
            (*create_cells(first), *create_cells(second))
            for first, second in zip(lists.first, lists.second, strict=True)
        ]
        notes = [
            *usage_notes,
            Message(
                "● In both lists: {shared_count} of {row_count}, an overlap of {overlap:.0%}.",
                shared_count=len(shared_words),
                row_count=len(rows),
                overlap=lists.overlap,
            ),
        ]
        baseline = self.pair.get_baseline()
        if baseline is not None:
            with suppress(UserError):  # a random part may lack the word
                overlap = baseline.side_by_side(lists.word).overlap
                notes.append(Message("Between random parts it is {overlap:.0%}.", overlap=overlap))
        notes += _describe_omitted_neighbours(comparison, lists.word)
        cosine = Message("Cosine")
        headings = [Message("In A"), cosine, _SHARED_MARK, Message("In B"), cosine, _SHARED_MARK]
        return ComparisonResult(
            Table(headings, rows),
            self._create_export_table(lists.word, rows),
            self.pair,
            notes=tuple(notes),
            provenance=self.pair.provenance,
        )

    def _describe_usages(self) -> list[Message]:
        """State the evidence for the word on each side. Raises UserError if there is too little."""
        usages = self.pair.count_usages(self.word)
        if not any(usage.use_count for usage in usages):
            return []  # the models' own look-up reports an unknown word, with suggestions
        first, second = (usage.describe() for usage in usages)
        note = Message(
            "“{word}” has {first} in A, and {second} in B.", word=self.word, first=first, second=second
        )
        if self.pair.has_enough_evidence(self.word):
            return [note]
        reason = Message(
            "That is too little to compare: each side needs {use_count} uses in {document_count} documents. "
            "Choose a more frequent word, or larger parts.",
            use_count=MIN_USE_COUNT,
            document_count=MIN_DOCUMENT_COUNT,
        )
        raise UserError(join_messages([note, reason]))

    def _create_export_table(self, word: str, rows: Sequence[Sequence[object]]) -> Table:
        headings = []
        for name, other_name in zip(self.pair.names, reversed(self.pair.names), strict=True):
            headings += [
                Message("Neighbour of “{word}” in {model}", word=word, model=name),
                Message("Cosine in {model}", model=name),
                Message("Also listed in {model}", model=other_name),
            ]
        return _append_usages(Table(headings, rows), self.pair, [word] * len(rows))


@dataclass(frozen=True, eq=False)
class DifferingWordsResult(ComparisonResult):
    """Words by increasing overlap. If `has_baseline`, column 2 is the overlap between random parts."""

    has_baseline: bool


@dataclass(frozen=True)
class DifferingWordsQuery(Query[DifferingWordsResult]):
    """The frequent words whose neighbours differ most between the models of `pair`."""

    pair: ModelPair

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the view's pair."""
        return cls(ModelPair.from_workspace(workspace))

    @property
    def preparation_key(self) -> Hashable:
        """The pair, whose sample is compared once."""
        return self.pair

    def run(self) -> DifferingWordsResult:
        """Rank the sampled words."""
        comparison = self.pair.get_comparison()
        baseline = self.pair.get_baseline()
        random_overlaps = {} if baseline is None else {lists.word: lists.overlap for lists in baseline.sample}
        sample = [lists for lists in comparison.sample if self.pair.has_enough_evidence(lists.word)]
        if not sample:
            raise UserError(
                Message(
                    "No word has {use_count} uses in {document_count} documents on each side, which is too "
                    "little to compare. Choose larger parts.",
                    use_count=MIN_USE_COUNT,
                    document_count=MIN_DOCUMENT_COUNT,
                )
            )
        # Among equal overlaps, a word on which the random parts agree is the most likely to have changed.
        ranked = sorted(sample, key=lambda lists: (lists.overlap, -random_overlaps.get(lists.word, 0)))
        headings = [Message("Word"), Message("Overlap")]
        if baseline is not None:
            headings.append(Message("At random"))

        def create_row(lists: NeighbourLists, neighbour_count: int) -> tuple[object, ...]:
            row: list[object] = [lists.word, lists.overlap]
            if baseline is not None:
                row.append(random_overlaps.get(lists.word))
            return (
                *row,
                _join_words(lists.first[:neighbour_count]),
                _join_words(lists.second[:neighbour_count]),
            )

        table = Table(
            [*headings, Message("Nearest in A"), Message("Nearest in B")],
            [create_row(lists, 2) for lists in ranked[:_DIFFERING_WORD_COUNT]],
        )
        export_table = Table(
            [*headings, *(Message("Nearest in {model}", model=name) for name in self.pair.names)],
            [create_row(lists, comparison.k) for lists in ranked],
        )
        return DifferingWordsResult(
            table,
            _append_usages(export_table, self.pair, [lists.word for lists in ranked]),
            self.pair,
            has_baseline=baseline is not None,
            notes=_describe_overlap(comparison, baseline),
            provenance=self.pair.provenance,
        )


def _join_words(neighbours: Sequence[Neighbour]) -> str:
    return ", ".join(neighbour.word for neighbour in neighbours)


def _append_usages(table: Table, pair: ModelPair, words: Sequence[str]) -> Table:
    """Add to each row of `table` the uses and documents of its entry of `words`, if the texts are known."""
    usages = [pair.count_usages(word) for word in words]
    if not any(usages):
        return table
    headings = list(table.columns)
    for name in pair.names:
        headings += [Message("Uses in {model}", model=name), Message("Documents in {model}", model=name)]
    rows = [
        (*row, first.use_count, first.document_count, second.use_count, second.document_count)
        for row, (first, second) in zip(table.rows, usages, strict=True)
    ]
    return Table(headings, rows)


def _describe_omitted_neighbours(comparison: Comparison, word: str) -> list[Message]:
    """Name each model's own nearest neighbours of `word` that the other model lacks."""
    notes = []
    models = {"A": comparison.first, "B": comparison.second}
    for side, other_side in (("A", "B"), ("B", "A")):
        neighbours = models[side].neighbours(word, comparison.k)
        omitted = [entry for entry in neighbours if entry.word not in models[other_side].vocabulary]
        if omitted:
            notes.append(
                Message(
                    "Near in {side}, but unknown to {other_side}: {words}.",
                    side=side,
                    other_side=other_side,
                    words=_join_words(omitted),
                )
            )
    return notes


def _describe_overlap(comparison: Comparison, baseline: Comparison | None) -> tuple[Message, ...]:
    """State the mean overlap and, given a `baseline`, whether it is below the noise level."""
    summary = Message(
        "On average, {overlap:.0%} of a word's neighbours are the same in A and B "
        "(over the {word_count:,} most frequent words that they share).",
        overlap=comparison.mean_overlap,
        word_count=len(comparison.sample),
    )
    if baseline is None:
        return (summary,)
    noise_level = Message(
        "Random parts of the same sizes share {overlap:.0%}: that is the noise level.",
        overlap=baseline.mean_overlap,
    )
    if comparison.mean_overlap < baseline.mean_overlap:
        conclusion = Message("Only the gap between the two figures can be put down to the split.")
    else:
        conclusion = Message("So this split changes no more than chance does.")
    return summary, noise_level, conclusion
