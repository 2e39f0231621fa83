"""The count matrix with its row and column totals, and the PMI of one cell computed from them."""

from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, Self

import numpy as np

from embexplorer.analysis.cells import Cell
from embexplorer.core.explanation import format_number
from embexplorer.core.messages import Message
from embexplorer.queries.base import Query
from embexplorer.queries.diagrams.elements import (
    Element,
    Layout,
    Link,
    Space,
    Text,
    Tile,
    create_column,
    create_row,
)
from embexplorer.queries.diagrams.formulas import typeset_equation
from embexplorer.queries.diagrams.matrix_excerpt import MatrixExcerpt
from embexplorer.queries.diagrams.result import DiagramResult, link_number
from embexplorer.queries.diagrams.tables import add_heading, create_cells, create_column_labels, format_cell
from embexplorer.queries.matrix import MatrixQuery
from embexplorer.storage.tables import Table
from embexplorer.vectors.methods.ppmi import Association
from embexplorer.workspace.workspace import Workspace

# The maximum shapes at each level of detail: of an automatic excerpt, and of a small or typed matrix.
_EXCERPT_SHAPES = ((6, 5), (5, 5), (4, 4), (3, 3))
_MAX_SHAPES = ((14, 14), (10, 8), *_EXCERPT_SHAPES)
_TOTAL = Message("Total")


@dataclass(frozen=True)
class TotalsDiagramQuery(Query[DiagramResult]):
    """The counts of `matrix_query` with their totals, beside their PMI or PPMI if that is its mode."""

    matrix_query: MatrixQuery

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the view's matrix options and selection."""
        return cls(MatrixQuery.from_workspace(workspace.update_view(matrix={"show_all": False})))

    @property
    def preparation_key(self) -> Any:
        """That of the matrix."""
        return self.matrix_query.preparation_key

    def run(self) -> DiagramResult:
        """Lay out the tables above the formula of the selected cell, or else of a frequent pair."""
        result = self.matrix_query.run()
        query = self.matrix_query
        excerpt = MatrixExcerpt.from_result(result, query, _MAX_SHAPES[0])
        if not excerpt.marked_cells:
            row = excerpt.selected_row or 0
            context = excerpt.contexts[excerpt.values[row].argmax()]
            query = replace(
                query, selection=query.selection.replace(word=excerpt.words[row], context=context)
            )
        inputs = query.matrix
        cell = Cell(inputs.source, inputs.settings, query.selection.word, query.selection.context)
        pmi = cell.pmi_from_counts
        equations = [typeset_equation(pmi, is_wrapped=is_wrapped) for is_wrapped in (False, True)]
        levels = []
        options = query.options
        is_whole = not excerpt.has_more_rows and not excerpt.has_more_columns
        for max_shape in _MAX_SHAPES if is_whole or options.rows or options.columns else _EXCERPT_SHAPES:
            # Links keep the real selection, so that a click does not change the rows.
            excerpt = replace(MatrixExcerpt.from_result(result, query, max_shape), query=self.matrix_query)
            tables = self._create_counts(excerpt), *self._create_measures(excerpt)
            levels.append(
                [
                    create_column(create_layout(*tables, gap=1), equation, gap=0.8)
                    for create_layout in (create_row, create_column)
                    for equation in equations
                ]
            )
        notes = result.notes
        if inputs.settings.pmi_add:
            notes += (Message("The totals include k = {k:g} for every cell.", k=inputs.settings.pmi_add),)
        table = self._tabulate(MatrixExcerpt.from_result(result, query, _MAX_SHAPES[0]))
        return DiagramResult(levels, table, notes=notes, provenance=result.provenance)

    @property
    def _association(self) -> Association:
        inputs = self.matrix_query.matrix
        return inputs.settings.get_association(inputs.source)

    def _link_cell(self, excerpt: MatrixExcerpt, row: int, column: int, value: float, quantity: str) -> Link:
        """Return a link to the property `quantity` of the Cell at `row` and `column` of `excerpt`."""
        inputs = self.matrix_query.matrix
        cell = Cell(inputs.source, inputs.settings, excerpt.words[row], excerpt.contexts[column])
        return replace(
            link_number(value, attrgetter(quantity), cell), selection=excerpt.get_selection(row, column)
        )

    def _create_counts(self, excerpt: MatrixExcerpt) -> Element:
        association = self._association
        counts = excerpt.values
        selected_row, selected_column = excerpt.marked_cells[0]

        def create_total(row: int, column: int, value: float, quantity: str) -> Element:
            outline = "warning" if (row, column) == (selected_row, selected_column) else ""
            link = self._link_cell(excerpt, row, column, value, quantity)
            return Tile(Text(format_cell(value), is_bold=True), link, outline=outline)

        cells = create_cells(
            counts,
            lambda row, column: self._link_cell(excerpt, row, column, counts[row, column], "count"),
            excerpt.marked_cells,
            is_signed=False,
        )
        ellipsis = Tile(Text("⋯", colour="muted")) if excerpt.has_more_columns else Space(0.3)
        labels = create_column_labels(excerpt.contexts, selected_column)
        total_heading = create_column(Text(_TOTAL, is_bold=True), alignment=(0.5, 1))
        rows: list[list[Element]] = [[Space(), *labels, Space(), total_heading]]
        for row, label in enumerate(excerpt.create_row_labels()):
            total = create_total(
                row, selected_column, association.word_totals[excerpt.row_ids[row]], "row_total"
            )
            rows.append([label, *cells[row], ellipsis, total])
        rows.append([Text("⋮", colour="muted") if excerpt.has_more_rows else Space(0, 0.3)] * len(rows[0]))
        column_totals = [
            create_total(selected_row, column, total, "column_total")
            for column, total in enumerate(association.context_totals[excerpt.column_ids])
        ]
        grand_total = create_total(selected_row, selected_column, association.total, "total")
        rows.append([Tile(Text(_TOTAL, is_bold=True, alignment=1)), *column_totals, ellipsis, grand_total])
        return replace(add_heading(Message("Counts"), Layout(rows)), alignment=(0.5, 0))

    def _create_measures(self, excerpt: MatrixExcerpt) -> list[Element]:
        """Return the table of PMI or PPMI, or nothing in the mode of counts."""
        mode = self.matrix_query.options.mode
        if mode == "counts":
            return []
        values = self._association.compute_pmi(excerpt.values, excerpt.row_ids[:, None], excerpt.column_ids)
        if mode == "ppmi":
            values = np.fmax(values, 0)
        quantity = "ppmi" if mode == "ppmi" else "pmi_from_counts"
        cells = create_cells(
            values,
            lambda row, column: self._link_cell(excerpt, row, column, values[row, column], quantity),
            excerpt.marked_cells,
            is_signed=mode == "pmi",
            format_value=lambda value: (
                format_number(round(value, 2)) if np.isfinite(value) else format_cell(value)
            ),
        )
        table = excerpt.create_table(cells)
        return [replace(add_heading(excerpt.result.grid.measure, table), alignment=(0.5, 0))]

    def _tabulate(self, excerpt: MatrixExcerpt) -> Table:
        association = self._association
        counts = np.column_stack([excerpt.values, association.word_totals[excerpt.row_ids]])
        rows = [[word, *values] for word, values in zip(excerpt.words, counts.tolist(), strict=True)]
        rows.append([_TOTAL, *association.context_totals[excerpt.column_ids].tolist(), association.total])
        return Table([Message("Count"), *excerpt.contexts, _TOTAL], rows)
