"""Long tables stored by column, with filtering and sorting. Rows are created only when they are read."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from embexplorer.core import progress
from embexplorer.core.parallel.thread_pool import split_range
from embexplorer.corpus.normalisation import to_natural_sort_key
from embexplorer.queries.base import Query, Result
from embexplorer.storage.tables import Table

_BATCH_SIZE = 2000  # rows between checks for cancellation


class LazyRows(Sequence[Any]):
    """A sequence of `row_count` rows, each made by `create_row(index)` when it is read."""

    def __init__(self, row_count: int, create_row: Callable[[int], Sequence[object]]) -> None:
        self._indices = range(row_count)
        self._create_row = create_row

    def __len__(self) -> int:
        return len(self._indices)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self._create_row(row) for row in self._indices[index]]
        return self._create_row(self._indices[index])


class Column(NamedTuple):
    """One column of a listing. `number_format` is a format spec such as ","; text columns have none."""

    title: str
    values: Sequence[Any]
    number_format: str = ""


@dataclass(frozen=True, eq=False)
class Listing:
    """Columns of equal length. A record is one index into all of them."""

    columns: Sequence[Column] = ()

    @property
    def record_count(self) -> int:
        """The length of the columns."""
        return len(self.columns[0].values) if self.columns else 0

    def to_table(self, order: np.ndarray | None = None) -> Table:
        """Return the records at the indices `order`, by default all of them."""
        records = np.arange(self.record_count) if order is None else order

        def create_row(row: int) -> list[object]:
            record = records[row]
            return [column.values[record] for column in self.columns]

        return Table([column.title for column in self.columns], LazyRows(len(records), create_row))


@dataclass(frozen=True, eq=False)
class ListingResult(Result):
    """A listing; `order` holds the indices of the records to show, or None for all."""

    listing: Listing
    order: np.ndarray | None = None

    def to_table(self) -> Table:
        """Return the records in `order`."""
        return self.listing.to_table(self.order)


@dataclass(frozen=True)
class ListingOrderQuery(Query[ListingResult]):
    """The records of `listing` that contain `filter_text` in a text column, sorted by `sort_column`."""

    listing: Listing
    filter_text: str = ""
    sort_column: int | None = None
    is_descending: bool = False

    def replace_listing(self, listing: Listing) -> "ListingOrderQuery":
        """Return this query for `listing`, sorted by its column of the same title, if it has one."""
        titles = [column.title for column in listing.columns]
        title = None if self.sort_column is None else self.listing.columns[self.sort_column].title
        return replace(self, listing=listing, sort_column=titles.index(title) if title in titles else None)

    def run(self) -> ListingResult:
        """Filter without regard to case, then sort stably."""
        order = np.flatnonzero(self._match_records())
        if self.sort_column is None:
            return ListingResult(self.listing, order)
        keys = _compute_sort_keys(self.listing.columns[self.sort_column].values)[order]
        if self.is_descending:  # reversed before and after the sort, so that ties keep their order
            order = order[::-1][np.argsort(keys[::-1], kind="stable")][::-1]
        else:
            order = order[np.argsort(keys, kind="stable")]
        return ListingResult(self.listing, order)

    def _match_records(self) -> np.ndarray:
        """Return a boolean mask of the records that pass the filter."""
        record_count = self.listing.record_count
        substring = self.filter_text.strip().casefold()
        if not substring:
            return np.ones(record_count, bool)
        mask = np.zeros(record_count, bool)
        for column in self.listing.columns:
            if column.number_format:
                continue
            for start, stop in split_range(record_count, _BATCH_SIZE):
                progress.check_cancelled()
                mask[start:stop] |= [substring in value.casefold() for value in column.values[start:stop]]
        return mask


def _compute_sort_keys(values: Sequence[Any]) -> np.ndarray:
    """Return keys that sort numbers by value, blanks last, and text naturally ("Row 2" before "Row 10")."""
    with suppress(ValueError):
        return np.array([float("inf" if value == "" else value) for value in values])
    keys = np.empty(len(values), np.dtypes.StringDType())
    for start, stop in split_range(len(values), _BATCH_SIZE):
        progress.check_cancelled()
        keys[start:stop] = [to_natural_sort_key(value[:80]) for value in values[start:stop]]
    return keys
