"""The data of a heatmap: labelled cells, and the mapping from their values to shades."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from embexplorer.core.explanation import format_number


@dataclass(frozen=True, eq=False)
class Grid:
    """A labelled matrix, with its colour scale."""

    row_labels: Sequence[str]
    column_labels: Sequence[str]
    values: Any  # a csr_array, or a dense array with -inf for an unseen pair and NaN for no cell
    measure: str
    column_title: str  # what the columns are, such as "contexts"
    limit: float  # the value with the strongest shade
    is_signed: bool = False
    is_logarithmic: bool = False
    floor: float = -np.inf  # values of seen pairs are clipped to this
    unseen_value: float = 0.0  # the value that an unseen pair stands for
    corner_size: int = 0  # in the SVD view, the number of leading rows and columns that hold U, Σ and V
    cell_limits: np.ndarray | None = None  # a limit for each cell, in place of `limit`

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns."""
        return len(self.row_labels), len(self.column_labels)

    @property
    def is_sparse(self) -> bool:
        """Whether `values` is the whole sparse matrix rather than a dense excerpt."""
        return not isinstance(self.values, np.ndarray)

    def get_cells(
        self, row_range: tuple[int, int], column_range: tuple[int, int], max_shape: tuple[int, int]
    ) -> np.ndarray:
        """Return the cells in the (start, stop) ranges, with -inf for an unseen pair.

        A sparse grid is reduced to `max_shape` by taking evenly spaced rows and columns, which preserves
        the fraction of unseen cells. Aggregating would fill every bin that has a single seen cell.
        """
        if self.is_sparse:
            rows = _sample_range(row_range, max_shape[0])
            columns = _sample_range(column_range, max_shape[1])
            entries = self.values[rows][:, columns].tocoo()
            cells = np.full(entries.shape, -np.inf, np.result_type(entries.dtype, np.float32))
            cells[entries.row, entries.col] = entries.data
        else:
            cells = self.values[slice(*row_range), slice(*column_range)]
        if self.floor == -np.inf:
            return cells
        return np.where(cells == -np.inf, cells, np.maximum(cells, self.floor))

    def get_value(self, row: int, column: int) -> float:
        """Return the value of one cell."""
        return float(self.get_cells((row, row + 1), (column, column + 1), (1, 1))[0, 0])

    def compute_shades(self, values: np.ndarray, limits: Any = None) -> np.ndarray:
        """Map `values` to uint8 indices into a colour map of 256. `limits` defaults to `limit`."""
        if limits is None:
            limits = self.limit
        if self.is_logarithmic:
            values = np.log1p(np.fmax(values, 0))
            limits = math.log1p(limits)
        shades = values * (127.5 / limits) + 127.5 if self.is_signed else values * (255 / limits)
        return np.fmin(np.fmax(shades, 0), 255).astype(np.uint8)  # fmax maps NaN to 0

    def compute_ticks(self) -> list[float]:
        """Return round values for the colour bar."""
        top = float(f"{self.limit:.2g}") if self.limit < 10 else float(round(self.limit))
        if self.is_signed:
            return [-top, 0, top]
        if top <= 2:
            return [0, top]
        middle = np.expm1(np.log1p(top) / 2) if self.is_logarithmic else top / 2
        return [0, float(f"{middle:.1g}"), top]

    def format_value(self, value: float, decimals: int = 2) -> str:
        """Format `value` for a cell: whole or large values in full, others to `decimals` digits."""
        if value == -np.inf:
            return format_number(self.unseen_value)
        if value == round(value) or abs(value) >= 100:
            return format_number(round(value))
        return f"{value:z.{decimals}f}".replace("-", "−")


def _sample_range(index_range: tuple[int, int], max_count: int) -> np.ndarray:
    """Return at most `max_count` evenly spaced indices of `index_range`; panning does not shift them."""
    start, stop = index_range
    step = math.ceil((stop - start) / max_count)
    return np.arange(start + (step // 2 - start) % step, stop, step)
