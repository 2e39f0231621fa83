"""A sparse matrix with labelled rows and columns."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from embexplorer.corpus.vocabulary import Vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Matrix:
    """A word-context or term-document matrix. `rows` and `columns` label the axes of `values`."""

    rows: Vocabulary
    columns: Vocabulary
    values: csr_array  # with sorted indices; a cell that is not stored is an unseen pair

    @cached_property
    def row_totals(self) -> np.ndarray:
        """The sum of each row."""
        return self.values @ np.ones(len(self.columns))

    @cached_property
    def column_totals(self) -> np.ndarray:
        """The sum of each column. If `rows` is `columns`, the matrix is assumed to be symmetric."""
        if self.rows is self.columns:
            return self.row_totals
        return np.ones(len(self.rows)) @ self.values

    def get_row(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the column indices and the values of the stored cells of row index `row`."""
        cells = slice(*self.values.indptr[row : row + 2])
        return self.values.indices[cells], self.values.data[cells]

    def get_value(self, row: int, column: int) -> float:
        """Return the cell at indices `row` and `column`, or 0 if it is not stored."""
        columns, values = self.get_row(row)
        index = columns.searchsorted(np.int32(column))
        if index < len(columns) and columns[index] == column:
            return float(values[index])
        return 0.0
