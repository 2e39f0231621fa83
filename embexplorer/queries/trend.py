"""The frequency of patterns by time or group."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from embexplorer.analysis.statistics import RateEstimates, build_sampling_units, estimate_rates
from embexplorer.core.errors import UserError
from embexplorer.core.explanation import Evidence, Explanation, Supplement, format_number
from embexplorer.core.messages import Message, PluralMessage
from embexplorer.corpus.patterns import find_pattern, split_patterns
from embexplorer.queries import citations
from embexplorer.queries.base import MethodDescription, Provenance, Query
from embexplorer.queries.chart_data import ChartData, IntervalSeries
from embexplorer.queries.explained_table import ExplainedResult
from embexplorer.queries.groups import DocumentGroups, GroupInputs, describe_units
from embexplorer.queries.listing import LazyRows
from embexplorer.storage.tables import Table
from embexplorer.workspace.workspace import Workspace

MAX_PATTERN_COUNT = 10  # the number of colours that can be told apart

_MILLION = 1e6
_PER_MILLION = Message("Per million words")


class GroupFrequency(NamedTuple):
    """The frequency of `pattern` in the group `name`. `low` and `high` are NaN if there is no interval."""

    name: str
    pattern: str
    per_million: float
    low: float
    high: float
    count: int  # type: ignore[assignment]  # the name is that of the JSON key
    tokens: int
    documents: int  # those with a hit
    group_documents: int


class PatternFrequency(NamedTuple):
    """One pattern's estimates, and its number of documents with a hit, for each group."""

    pattern: str
    estimates: RateEstimates
    document_counts: np.ndarray


@dataclass(frozen=True, eq=False)
class TrendResult(ExplainedResult):
    """The frequency of each pattern in each group."""

    document_groups: DocumentGroups
    frequencies: tuple[PatternFrequency, ...]
    is_blocks: bool

    @property
    def rows(self) -> Sequence[GroupFrequency]:
        """All groups of the first pattern, then those of the next."""
        return LazyRows(len(self.frequencies) * len(self.document_groups.names), self._create_row)

    @property
    def groups(self) -> list[GroupFrequency]:
        """The rows, as a list."""
        return list(self.rows)

    def to_table(self) -> Table:
        """Return one row for each pattern and group."""
        columns = [
            self.document_groups.title,
            Message("Pattern"),
            _PER_MILLION,
            Message("95 % low"),
            Message("95 % high"),
            Message("Hits"),
            Message("Tokens"),
            Message("Documents with a hit"),
            Message("Documents"),
        ]
        return Table(columns, self.rows)

    def to_chart(self) -> ChartData:
        """Return one series for each pattern."""
        groups = self.document_groups
        group_count = len(groups.names)
        series = []
        for index, (pattern, estimates, _) in enumerate(self.frequencies):
            values = (_MILLION * array for array in (estimates.rates, estimates.low, estimates.high))
            tooltips = LazyRows(group_count, partial(self._describe_point, index * group_count))
            series.append(IntervalSeries(pattern, *values, tooltips=tooltips))  # type: ignore[misc]
        return ChartData(groups.names, series, groups.positions, _PER_MILLION, groups.title)

    def explain(self, row: int, field: str = "per_million") -> Explanation:
        """Explain the frequency in `row`, with its interval and the documents behind it, for any `field`."""
        item = self._create_row(row)
        pattern_index, group = divmod(row, len(self.document_groups.names))
        documents = self.document_groups.get_documents(group)
        evidence = Evidence((item.pattern,), is_pattern=True, documents=documents, group_name=item.name)
        count_note = Message(
            "In {documents:,} of the group's {total:,} documents.",
            documents=item.documents,
            total=item.group_documents,
        )
        parts = (
            Explanation(Message("hits"), item.count, note=count_note, evidence=evidence),
            Explanation(Message("tokens"), item.tokens, note=Message("All tokens of the group.")),
        )
        estimates = self.frequencies[pattern_index].estimates
        interval = Supplement(
            Message("95 % interval"),
            (
                Explanation(Message("low"), item.low),
                Explanation(Message("high"), item.high),
                Explanation(Message("sampling units"), int(estimates.unit_counts[group])),
                Explanation(Message("design effect"), float(estimates.design_effects[group])),
            ),
            Message(
                "The Poisson interval of the hits, widened by the design effect: how many times more the "
                "sampling units vary than they would if the hits were independent. It needs two units."
            ),
        )
        label = Message("“{pattern}” in {group}", pattern=item.pattern, group=item.name)
        note = Message("Hits per million words.")
        return Explanation(label, item.per_million, "1000000 * {0} / {1}", parts, note, evidence, (interval,))

    def iter_explanations(self) -> Iterator[Explanation]:
        """Yield the explanation of each row."""
        return map(self.explain, range(len(self.rows)))

    def describe_method(self) -> MethodDescription:
        """Name the patterns, the grouping and the interval."""
        counting = Message(
            "Hits of {patterns} were counted per million tokens in groups of documents ({grouping}).",
            patterns=", ".join(f"“{frequency.pattern}”" for frequency in self.frequencies),
            grouping=self.document_groups.title,
        )
        intervals = Message(
            "The 95 % intervals are exact Poisson intervals, adjusted for the variance between {units} and "
            "for their number (after Korn & Graubard, 1998).",
            units=describe_units(self.is_blocks),
        )
        return MethodDescription(
            (counting, *self.document_groups.describe_preparation(), intervals), (citations.SURVEY_INTERVALS,)
        )

    def _create_row(self, row: int) -> GroupFrequency:
        pattern_index, group = divmod(row, len(self.document_groups.names))
        pattern, estimates, document_counts = self.frequencies[pattern_index]
        return GroupFrequency(
            self.document_groups.names[group],
            pattern,
            per_million=_MILLION * float(estimates.rates[group]),
            low=_MILLION * float(estimates.low[group]),
            high=_MILLION * float(estimates.high[group]),
            count=int(estimates.counts[group]),
            tokens=int(estimates.sizes[group]),
            documents=int(document_counts[group]),
            group_documents=int(self.document_groups.document_counts[group]),
        )

    def _describe_point(self, first_row: int, group: int) -> str:
        item = self._create_row(first_row + group)
        return Message(
            "“{pattern}” in {group}: {rate} per million\nHits: {count:,}, in {documents:,} of {total:,} "
            "documents\nClick to list the passages.",
            pattern=item.pattern,
            group=item.name,
            rate=format_number(item.per_million),
            count=item.count,
            documents=item.documents,
            total=item.group_documents,
        )


@dataclass(frozen=True)
class TrendQuery(Query[TrendResult]):
    """The frequency of each of `patterns` in each group of `inputs`."""

    inputs: GroupInputs
    patterns: tuple[str, ...]

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the patterns of the Frequency tab, or else the selected word."""
        view = workspace.view
        patterns = split_patterns(view.comparison.patterns) or filter(None, [view.selection.word])
        return cls(GroupInputs.from_workspace(workspace), tuple(patterns))

    @property
    def preparation_key(self) -> Hashable:
        """The corpus, which is indexed once."""
        return self.inputs.corpus

    def run(self) -> TrendResult:
        """Count the hits in each sampling unit, and estimate the groups' rates."""
        corpus = self.inputs.corpus
        groups = self.inputs.resolve()
        self._validate_patterns()
        group_count = len(groups.names)
        units = build_sampling_units(corpus, groups.document_groups)
        notes = [*groups.notes, *units.notes]
        frequencies = []
        for pattern in self.patterns:
            counts = units.count_positions(find_pattern(corpus, pattern).first_tokens)
            estimates = estimate_rates(counts, units.sizes, units.groups, group_count)
            documents = np.unique(units.documents[counts > 0])
            document_counts = np.bincount(groups.document_groups[documents], minlength=group_count)
            frequencies.append(PatternFrequency(pattern, estimates, document_counts))
            if not counts.any():
                notes.append(Message("“{pattern}” does not occur in these groups.", pattern=pattern))
        if single_count := np.count_nonzero(frequencies[0].estimates.unit_counts < 2):
            notes.append(
                PluralMessage(
                    "{count} group has a single document, and so no interval.",
                    "{count:,} groups have a single document, and so no interval.",
                    int(single_count),
                )
            )
        return TrendResult(
            groups,
            tuple(frequencies),
            units.is_blocks,
            notes=tuple(notes),
            provenance=Provenance(corpus.name),
        )

    def _validate_patterns(self) -> None:
        if not self.patterns:
            raise UserError(Message("Give one or more words or patterns, such as: war, peace*"))
        if len(self.patterns) > MAX_PATTERN_COUNT:
            raise UserError(
                Message(
                    "Give at most {limit} patterns, not {count:,}. Join words with | to count them together.",
                    limit=MAX_PATTERN_COUNT,
                    count=len(self.patterns),
                )
            )
