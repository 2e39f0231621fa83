"""The grid of the Matrix panel: its mapping to the matrix, its export, and its layout for an SVD."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from embexplorer.analysis.reconstruction import Reconstruction
from embexplorer.core.messages import Message
from embexplorer.queries.base import ExplanationQuery, Result
from embexplorer.queries.grid import Grid
from embexplorer.queries.listing import LazyRows
from embexplorer.queries.matrix_cells import (
    ReconstructionExplanationQuery,
    TermCountExplanationQuery,
    clip_rank,
)
from embexplorer.storage.tables import Table
from embexplorer.vectors.matrix import Matrix
from embexplorer.workspace.options.selection import Selection

_MAX_DENSE_EXPORT_CELLS = 1_000_000
_MAX_PINNED_ROWS = 40
_FACTOR_COUNT = 3  # dimensions of U, Σ and V that are drawn around a reconstruction


@dataclass(frozen=True, eq=False)
class MatrixResult(Result):
    """A grid, and the mapping from its rows and columns (after the corner) to those of `matrix`."""

    grid: Grid
    matrix: Matrix
    row_ids: np.ndarray
    column_ids: np.ndarray
    has_document_columns: bool
    reconstruction: Reconstruction | None = None

    def replace_rank(self, rank: int | None) -> Self:
        """Return the SVD view at `rank` (None for the full rank). Other results are returned unchanged."""
        if self.reconstruction is None:
            return self
        rank = clip_rank(self.reconstruction, rank)
        grid = build_reconstruction_grid(
            self.reconstruction, rank, self.row_ids, self.column_ids, self.has_document_columns
        )
        return replace(self, grid=grid, notes=(describe_rank(self.reconstruction, rank),))

    def find_cell(self, selection: Selection) -> tuple[int | None, int | None]:
        """Return the grid row and column of `selection`; each is None if the grid lacks it."""
        row_id = self.matrix.rows.ids.get(selection.word)
        if self.has_document_columns:
            column_id = selection.document
        else:
            column_id = self.matrix.columns.ids.get(selection.context)
        return self._find_grid_index(self.row_ids, row_id), self._find_grid_index(self.column_ids, column_id)

    def get_ids(self, grid_row: int | None, grid_column: int | None) -> tuple[int | None, int | None]:
        """Return the matrix's row and column for the grid's; each is None for None or within the corner."""
        return self._get_id(self.row_ids, grid_row), self._get_id(self.column_ids, grid_column)

    def pin_rows(self, selection: Selection) -> dict[str, Any]:
        """Return the selection fields that keep these rows, which `selection` chose, as the word changes."""
        anchor_word = selection.anchor_word or selection.word
        row_words = selection.words
        if not row_words and not anchor_word:
            row_words = self.matrix.rows.get_words(self.row_ids[:_MAX_PINNED_ROWS])
        return {"words": row_words, "anchor_word": anchor_word}

    def get_cell_query(self, row_id: int, column_id: int, rank: int | None = None) -> ExplanationQuery | None:
        """Return the query that explains a cell, or None if selecting its word and context suffices."""
        if self.reconstruction is not None:
            return ReconstructionExplanationQuery(self.reconstruction, row_id, column_id, rank)
        if self.has_document_columns:
            return TermCountExplanationQuery(self.matrix, row_id, column_id)
        return None

    def to_table(
        self, row_range: tuple[float, float] | None = None, column_range: tuple[float, float] | None = None
    ) -> Table:
        """Return the cells in the (start, stop) ranges of the grid; if too many, a list of the seen ones."""
        grid = self.grid
        rows = _round_range(row_range, grid.shape[0])
        columns = _round_range(column_range, grid.shape[1])
        if grid.is_sparse and (rows[1] - rows[0]) * (columns[1] - columns[0]) > _MAX_DENSE_EXPORT_CELLS:
            return _list_seen_cells(grid, rows, columns)
        cells = grid.get_cells(rows, columns, grid.shape).astype(float)
        cells[cells == -np.inf] = grid.unseen_value
        table_rows = [
            [label, *(None if np.isnan(value) else value for value in values)]
            for label, values in zip(grid.row_labels[slice(*rows)], cells.tolist(), strict=True)
        ]
        return Table([grid.measure, *grid.column_labels[slice(*columns)]], table_rows)

    def _find_grid_index(self, ids: np.ndarray, matrix_id: int | None) -> int | None:
        if matrix_id is None:
            return None
        indices = np.flatnonzero(ids == matrix_id)
        return self.grid.corner_size + int(indices[0]) if len(indices) else None

    def _get_id(self, ids: np.ndarray, grid_index: int | None) -> int | None:
        if grid_index is None or grid_index < self.grid.corner_size:
            return None
        return int(ids[grid_index - self.grid.corner_size])


def get_column_title(has_document_columns: bool) -> Message:
    """Return the plural noun for the columns of a matrix."""
    return Message("documents") if has_document_columns else Message("contexts")


def _round_range(index_range: tuple[float, float] | None, length: int) -> tuple[int, int]:
    """Round `index_range` (default: all `length` indices) outwards."""
    start, stop = index_range or (0, length)
    return int(start), min(int(np.ceil(stop)), length)


def _list_seen_cells(grid: Grid, row_range: tuple[int, int], column_range: tuple[int, int]) -> Table:
    """Return one row for each stored cell of the sparse `grid` in the (start, stop) ranges."""
    entries = grid.values[slice(*row_range), slice(*column_range)].tocoo()

    def create_row(index: int) -> tuple[str, str, float]:
        row_label = grid.row_labels[row_range[0] + entries.row[index]]
        column_label = grid.column_labels[column_range[0] + entries.col[index]]
        return row_label, column_label, max(float(entries.data[index]), grid.floor)

    return Table([Message("Row"), Message("Column"), grid.measure], LazyRows(entries.nnz, create_row))


def build_reconstruction_grid(
    reconstruction: Reconstruction,
    rank: int,
    row_ids: np.ndarray,
    column_ids: np.ndarray,
    has_document_columns: bool,
) -> Grid:
    """Lay out Σ in the corner, Vᵀ along the top, U down the side, and their product at `rank` inside."""
    factors = reconstruction.factors
    matrix = reconstruction.matrix
    size = min(_FACTOR_COUNT, factors.rank)
    mask = np.where(np.arange(size) < rank, 1, np.nan)  # blanks the dimensions beyond `rank`
    sigma = np.where(np.eye(size), factors.singular_values[:size] * mask, np.nan)
    v_transposed = (factors.v[column_ids, :size] * mask).T
    u = factors.u[row_ids, :size] * mask
    product = factors.reconstruct(rank, row_ids, column_ids)
    limit = float(np.abs(matrix.values[row_ids][:, column_ids].toarray()).max()) or 1
    cell_limits = [
        [_fill_with_limit(sigma), _fill_with_limit(v_transposed)],
        [_fill_with_limit(u), np.full(product.shape, limit)],
    ]
    dimensions = range(1, size + 1)
    return Grid(
        [*(f"V{dimension}" for dimension in dimensions), *matrix.rows.get_words(row_ids)],
        [*(f"U{dimension}" for dimension in dimensions), *matrix.columns.get_words(column_ids)],
        np.block([[sigma, v_transposed], [u, product]]).round(12),
        "U Σ Vᵀ",
        get_column_title(has_document_columns),
        limit,
        is_signed=True,
        corner_size=size,
        cell_limits=np.block(cell_limits),
    )


def _fill_with_limit(block: np.ndarray) -> np.ndarray:
    """Return an array of the shape of `block`, filled with its largest magnitude (or 1 if that is 0)."""
    return np.full(block.shape, np.nanmax(np.abs(block)) or 1)


def describe_rank(reconstruction: Reconstruction, rank: int) -> Message:
    """State the retained energy, the error and the storage of `reconstruction` at `rank`."""
    factors = reconstruction.factors
    return Message(
        "Rank {rank} keeps {energy:.1%}, with error {error:,.2f}, in {stored_count:,} numbers "
        "for {cell_count:,} cells.",
        rank=rank,
        energy=float(factors.energy_fractions[:rank].sum()),
        error=float(factors.compute_error(rank)),
        stored_count=reconstruction.count_stored_numbers(rank),
        cell_count=len(reconstruction.matrix.rows) * len(reconstruction.matrix.columns),
    )
