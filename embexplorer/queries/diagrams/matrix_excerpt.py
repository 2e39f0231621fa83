"""The rows and columns of a matrix that a diagram shows, and their links to the selection."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from embexplorer.core.messages import Message
from embexplorer.queries.diagrams.elements import Element, Link
from embexplorer.queries.diagrams.tables import (
    create_column_labels,
    create_label,
    create_table,
    select_indices,
)
from embexplorer.queries.matrix import MatrixQuery
from embexplorer.queries.matrix_result import MatrixResult


@dataclass(frozen=True, eq=False)
class MatrixExcerpt:
    """Rows and columns of `result`. `selected_row` and `selected_column` index `row_ids` and `column_ids`."""

    result: MatrixResult
    query: MatrixQuery
    row_ids: np.ndarray
    column_ids: np.ndarray
    selected_row: int | None
    selected_column: int | None

    @classmethod
    def from_result(cls, result: MatrixResult, query: MatrixQuery, max_shape: tuple[int, int]) -> Self:
        """Take at most `max_shape` rows and columns of `result`, including the selected ones."""
        axes = []
        for ids, grid_index, limit in zip(
            (result.row_ids, result.column_ids), result.find_cell(query.selection), max_shape, strict=True
        ):
            index = None if grid_index is None else grid_index - result.grid.corner_size
            indices = select_indices(len(ids), limit, index)
            axes.append((ids[indices], None if index is None else indices.index(index)))
        (row_ids, selected_row), (column_ids, selected_column) = axes
        return cls(result, query, row_ids, column_ids, selected_row, selected_column)

    @property
    def words(self) -> tuple[str, ...]:
        """The labels of the rows."""
        return self.result.matrix.rows.get_words(self.row_ids)

    @property
    def contexts(self) -> tuple[str, ...]:
        """The labels of the columns."""
        return self.result.matrix.columns.get_words(self.column_ids)

    @property
    def values(self) -> np.ndarray:
        """The cells of the result's matrix."""
        return self.result.matrix.values[self.row_ids][:, self.column_ids].toarray()

    @property
    def marked_cells(self) -> list[tuple[int, int]]:
        """The selected cell, if there is one."""
        if self.selected_row is None or self.selected_column is None:
            return []
        return [(self.selected_row, self.selected_column)]

    @property
    def has_more_rows(self) -> bool:
        """Whether the matrix has rows outside the excerpt."""
        return len(self.row_ids) < len(self.result.matrix.rows)

    @property
    def has_more_columns(self) -> bool:
        """Whether the matrix has columns outside the excerpt."""
        return len(self.column_ids) < len(self.result.matrix.columns)

    @property
    def has_corpus(self) -> bool:
        """Whether the matrix was counted from a corpus, whose documents can be selected."""
        return self.query.matrix.source.as_corpus() is not None

    def get_selection(self, row: int, column: int | None = None) -> dict[str, Any]:
        """Return the fields that select `row`, and any `column` as a context, without changing the rows."""
        fields = self.result.pin_rows(self.query.selection) | {"word": self.words[row]}
        if column is not None:
            fields |= {"context": self.contexts[column], "explanation_type": "cell"}
        return fields

    def create_row_labels(self) -> list[Element]:
        """Return the labels of the rows, each of which selects its word."""
        return [
            create_label(
                word,
                row == self.selected_row,
                Link(Message("Select this word."), None, self.get_selection(row)),
            )
            for row, word in enumerate(self.words)
        ]

    def create_table(self, cells: list[list[Element]], has_row_labels: bool = True) -> Element:
        """Return `cells`, which have the excerpt's shape, with their labels."""
        row_labels = self.create_row_labels() if has_row_labels else []
        column_labels = create_column_labels(self.contexts, self.selected_column)
        return create_table(cells, row_labels, column_labels, self.has_more_rows, self.has_more_columns)
