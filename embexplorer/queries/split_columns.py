"""The metadata columns by which a corpus can be split in two."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.metadata.grouping import rank_columns
from embexplorer.queries.base import Provenance, Query, Result
from embexplorer.storage.tables import Table
from embexplorer.workspace.splitting import parse_numeric_column
from embexplorer.workspace.workspace import Workspace

_MAX_SPLIT_VALUES = 100


class SplitColumn(NamedTuple):
    """A metadata column by which a corpus can be split."""

    values: list[str]  # the most common first
    threshold: str  # a round number near the median; empty unless most values are numbers


@dataclass(frozen=True, eq=False)
class SplitColumnsResult(Result):
    """The columns by which a corpus can be split, by name."""

    columns: dict[str, SplitColumn]

    def to_table(self) -> Table:
        """Return each column's name, threshold and values."""
        rows = [(name, column.threshold, ", ".join(column.values)) for name, column in self.columns.items()]
        return Table([Message("Column"), Message("Threshold"), Message("Values")], rows)


@dataclass(frozen=True)
class SplitColumnsQuery(Query[SplitColumnsResult]):
    """The metadata columns that divide the documents of `corpus` into groups; none without a corpus."""

    corpus: Corpus | None

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the filtered corpus."""
        return cls(workspace.corpus)

    def run(self) -> SplitColumnsResult:
        """Examine each metadata column."""
        if self.corpus is None:
            return SplitColumnsResult({})
        columns = {}
        for name in rank_columns(self.corpus):
            counts = Counter(filter(None, self.corpus.get_metadata_column(name)))
            if len(counts) < 2:
                continue
            threshold = _suggest_threshold(parse_numeric_column(self.corpus, name), counts.total())
            is_identifier = len(counts) >= max(counts.total(), _MAX_SPLIT_VALUES)
            if threshold or not is_identifier:
                values = [value for value, _ in counts.most_common(_MAX_SPLIT_VALUES)]
                columns[name] = SplitColumn(values, threshold)
        return SplitColumnsResult(columns, provenance=Provenance(self.corpus.name))


def _suggest_threshold(numbers: np.ndarray, value_count: int) -> str:
    """Return a round number that halves `numbers`, or "" unless they vary and most are finite."""
    numbers = np.sort(numbers[np.isfinite(numbers)])
    if 2 * len(numbers) <= value_count or numbers[0] == numbers[-1]:
        return ""
    lowest_threshold = numbers[numbers > numbers[0]][0]
    exact = max(numbers[len(numbers) // 2], lowest_threshold)
    rounded = float(f"{exact:.2g}")
    threshold = rounded if numbers[0] < rounded <= numbers[-1] else exact
    return f"{threshold:.15g}"
