"""The SVD as separate matrices: A ≈ Aₖ = U × Σ × Vᵀ."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from embexplorer.analysis.reconstruction import Reconstruction
from embexplorer.core.explanation import Explanation, format_number
from embexplorer.core.messages import Message
from embexplorer.queries.base import Query
from embexplorer.queries.diagrams.elements import (
    Element,
    Link,
    Script,
    Space,
    Text,
    create_column,
    create_row,
)
from embexplorer.queries.diagrams.matrix_excerpt import MatrixExcerpt
from embexplorer.queries.diagrams.result import DiagramResult, link_number
from embexplorer.queries.diagrams.tables import (
    create_caption,
    create_cells,
    create_column_labels,
    create_table,
    format_cell,
)
from embexplorer.queries.matrix import MatrixQuery
from embexplorer.queries.matrix_cells import ReconstructionExplanationQuery, clip_rank
from embexplorer.workspace.workspace import Workspace

# The maximum numbers of rows, columns and dimensions at each level of detail.
_LEVELS = ((14, 14, 5), (14, 9, 3), (11, 6, 3), (7, 5, 3), (5, 4, 3), (4, 3, 2))
_MIN_DIMENSIONS = 3  # at a lower rank, the dimensions that are cut stay visible as empty cells
_GAP = 0.4


@dataclass(frozen=True, eq=False)
class FactorDiagramResult(DiagramResult):
    """The diagram of an SVD whose singular values are `singular_values`."""

    singular_values: np.ndarray


@dataclass(frozen=True)
class FactorDiagramQuery(Query[FactorDiagramResult]):
    """The matrix of `matrix_query`, its factors cut to `rank` (None for all), and their product."""

    matrix_query: MatrixQuery
    rank: int | None

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the view's matrix options and selection."""
        return cls(MatrixQuery.from_workspace(workspace), workspace.view.matrix.rank)

    @property
    def preparation_key(self) -> Any:
        """That of the matrix."""
        return self.matrix_query.preparation_key

    def run(self) -> FactorDiagramResult:
        """Lay out the five matrices at each level of detail."""
        result = self.matrix_query.run().replace_rank(self.rank)
        reconstruction = result.reconstruction
        assert reconstruction is not None
        rank = clip_rank(reconstruction, self.rank)
        levels = []
        for row_count, column_count, max_dimensions in _LEVELS:
            excerpt = MatrixExcerpt.from_result(result, self.matrix_query, (row_count, column_count))
            dimension_count = min(max(rank, _MIN_DIMENSIONS), max_dimensions, reconstruction.factors.rank)
            levels.append(_FactorDiagram(reconstruction, excerpt, rank, dimension_count).list_arrangements())
        return FactorDiagramResult(
            levels,
            result.to_table(),
            reconstruction.factors.singular_values,
            notes=(*result.notes, self._describe_vector()),
            provenance=result.provenance,
        )

    def _describe_vector(self) -> str:
        vectors = self.matrix_query.vectors
        if vectors is None or vectors.method is None or vectors.factors is None:
            return Message("A is the PPMI matrix; the active model does not use this SVD.")
        power = vectors.method.get_values()["power"]
        if not power:
            return Message("A word's row of U is its vector.")
        return Message(
            "A word's row of U is its vector; the model scales it by Σ to the power {power:g}.", power=power
        )


@dataclass(frozen=True)
class _FactorDiagram:
    """The matrices of `excerpt` at `rank`, of whose factors `dimension_count` dimensions are drawn."""

    reconstruction: Reconstruction
    excerpt: MatrixExcerpt
    rank: int
    dimension_count: int

    def list_arrangements(self) -> list[Element]:
        """Return the equation on one line, with Σ above Vᵀ, and on two lines."""
        original = self._create_original()
        product = self._create_product()
        sigma = self._create_sigma()
        v = self._create_v()
        approximately, equals, times = (Text(symbol, 1.5) for symbol in "≈=×")
        left = (original, approximately, product, equals, self._create_u(False), times)
        factors = create_row(equals, self._create_u(True), times, sigma, times, v, gap=_GAP)
        return [
            create_row(*left, sigma, times, v, gap=_GAP),
            create_row(*left, create_column(create_row(sigma, times, gap=_GAP), v, gap=_GAP), gap=_GAP),
            create_column(create_row(*left[:3], gap=_GAP), factors, gap=_GAP),
        ]

    @property
    def _retained_count(self) -> int:
        return min(self.rank, self.dimension_count)

    @property
    def _has_more_dimensions(self) -> bool:
        return self.rank > self.dimension_count

    def _create_original(self) -> Element:
        excerpt = self.excerpt
        values = excerpt.values

        def create_link(row: int, column: int) -> Link:
            label = f"A[{excerpt.words[row]}, {excerpt.contexts[column]}]"
            note = Message("A cell of the matrix that is decomposed.")
            link = link_number(values[row, column], Explanation, label, values[row, column], "", (), note)
            return replace(link, selection=self._get_cell_selection(row, column))

        table = excerpt.create_table(create_cells(values, create_link, excerpt.marked_cells))
        return _add_name(table, Text("A", is_bold=True), self._shape, Message("original"), 1)

    def _create_product(self) -> Element:
        excerpt = self.excerpt
        values = self.reconstruction.factors.reconstruct(self.rank, excerpt.row_ids, excerpt.column_ids)
        values = values.round(5)  # so that a cell that is rebuilt exactly reads as a whole number

        def create_link(row: int, column: int) -> Link:
            ids = int(excerpt.row_ids[row]), int(excerpt.column_ids[column])
            query = ReconstructionExplanationQuery(self.reconstruction, *ids, self.rank)
            return Link(format_number(values[row, column]), query, self._get_cell_selection(row, column))

        cells = create_cells(values, create_link, excerpt.marked_cells, limit=np.abs(excerpt.values).max())
        name = create_row(Text("A", is_bold=True), Script(Text(str(self.rank), is_bold=True), "sub"))
        return _add_name(excerpt.create_table(cells, False), name, self._shape, Message("rebuilt"), 1)

    def _create_u(self, has_row_labels: bool) -> Element:
        excerpt = self.excerpt
        values = self.reconstruction.factors.u[excerpt.row_ids, : self._retained_count]

        def create_link(row: int, dimension: int) -> Link:
            link = _link_factor("U", excerpt.words[row], dimension, values[row, dimension])
            return replace(link, selection=excerpt.get_selection(row))

        marked_cells = [cell for cell in np.ndindex(values.shape) if cell[0] == excerpt.selected_row]
        cells = self._pad_cells(_create_factor_cells(values, create_link, marked_cells), len(values), None)
        row_labels = excerpt.create_row_labels() if has_row_labels else []
        table = create_table(
            cells, row_labels, self._label_dimensions(), excerpt.has_more_rows, self._has_more_dimensions
        )
        return _add_name(
            table, Text("U", is_bold=True), (self._shape[0], self.rank), Message("word vectors"), 1
        )

    def _create_sigma(self) -> Element:
        values = np.diag(self.reconstruction.factors.singular_values[: self._retained_count])

        def create_link(row: int, column: int) -> Link:
            if row != column:
                note = Message("Σ is diagonal: its other cells are 0.")
                return link_number(0, Explanation, f"Σ[{row + 1}, {column + 1}]", 0, "", (), note)
            note = Message(
                "The weight of its dimension, which holds {energy:.1%} of the sum of squares.",
                energy=float(self.reconstruction.factors.energy_fractions[row]),
            )
            return link_number(values[row, row], Explanation, f"σ{row + 1}", values[row, row], "", (), note)

        cells = self._pad_cells(create_cells(values, create_link), None, None)
        table = create_table(cells, (), (), self._has_more_dimensions, self._has_more_dimensions)
        return _add_name(table, Text("Σ", is_bold=True), (self.rank, self.rank), Message("singular values"))

    def _create_v(self) -> Element:
        excerpt = self.excerpt
        values = self.reconstruction.factors.v[excerpt.column_ids, : self._retained_count].T

        def create_link(dimension: int, column: int) -> Link:
            return _link_factor("V", excerpt.contexts[column], dimension, values[dimension, column])

        marked_cells = [cell for cell in np.ndindex(values.shape) if cell[1] == excerpt.selected_column]
        cells = self._pad_cells(
            _create_factor_cells(values, create_link, marked_cells), None, values.shape[1]
        )
        labels = create_column_labels(excerpt.contexts, excerpt.selected_column)
        table = create_table(cells, (), labels, self._has_more_dimensions, excerpt.has_more_columns)
        name = create_row(Text("V", is_bold=True), Script(Text("T", is_bold=True), "sup"))
        return _add_name(table, name, (self.rank, self._shape[1]), excerpt.result.grid.column_title)

    @property
    def _shape(self) -> tuple[int, int]:
        matrix = self.reconstruction.matrix
        return len(matrix.rows), len(matrix.columns)

    def _label_dimensions(self) -> list[Element]:
        return [Text(str(index + 1), colour="muted") for index in range(self.dimension_count)]

    def _pad_cells(
        self, cells: list[list[Element]], row_count: int | None, column_count: int | None
    ) -> list[list[Element]]:
        """Extend `cells` to these counts (None for `dimension_count`) with placeholders for cut cells."""
        placeholder = create_column(Text("·", colour="marker"), Space(2))
        rows = cells + [[]] * ((row_count or self.dimension_count) - len(cells))
        return [row + [placeholder] * ((column_count or self.dimension_count) - len(row)) for row in rows]

    def _get_cell_selection(self, row: int, column: int) -> dict[str, Any]:
        excerpt = self.excerpt
        if excerpt.result.has_document_columns and excerpt.has_corpus:
            return excerpt.get_selection(row) | {"document": int(excerpt.column_ids[column])}
        return excerpt.get_selection(row, column)


def _create_factor_cells(
    values: np.ndarray, create_link: Callable[[int, int], Link], marked_cells: list[tuple[int, int]]
) -> list[list[Element]]:
    """Return the cells of U or Vᵀ. Those of a large matrix are small, and get a third decimal."""
    decimals = 3 if np.abs(values).max() < 0.1 else 2
    return create_cells(
        values, create_link, marked_cells, format_value=partial(format_cell, decimals=decimals)
    )


def _link_factor(factor_name: str, label: str, dimension: int, value: float) -> Link:
    note = Message(
        "The coordinate of “{label}” in dimension {number}. A dimension's squares sum to 1.",
        label=label,
        number=dimension + 1,
    )
    return link_number(value, Explanation, f"{factor_name}[{label}, {dimension + 1}]", value, "", (), note)


def _add_name(
    table: Element, name: Element, shape: tuple[int, int], caption: str, y_alignment: float = 0.5
) -> Element:
    """Return `table` above its `name`, `shape` and `caption`."""
    title = create_row(name, Text(f"{shape[0]:,} × {shape[1]:,}"), gap=0.5)
    return create_column(table, Space(0, 0.3), title, create_caption(caption), alignment=(0.5, y_alignment))
