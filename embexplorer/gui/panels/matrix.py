"""The Matrix panel: counts, PMI, PPMI, the term-document matrix, and the SVD."""

from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSlider

from embexplorer.core.messages import Message, translate
from embexplorer.core.settings import get_spec
from embexplorer.gui.panels.diagram_links import create_diagram
from embexplorer.gui.panels.panel import Panel
from embexplorer.gui.plotting.heatmap import Heatmap
from embexplorer.gui.services import Services
from embexplorer.gui.services.store import State
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.editors import TextEditor, describe_editor
from embexplorer.gui.widgets.factories import create_label
from embexplorer.gui.widgets.layouts import create_row
from embexplorer.queries.base import Query
from embexplorer.queries.diagrams.factors import FactorDiagramQuery
from embexplorer.queries.diagrams.totals import TotalsDiagramQuery
from embexplorer.queries.matrix import MatrixQuery
from embexplorer.queries.matrix_result import MatrixResult
from embexplorer.storage.tables import Table
from embexplorer.workspace.options.matrix import MatrixOptions

_MODE_TOOLTIPS = {
    "counts": Message("How often each context occurs within the window around each word."),
    "pmi": Message("Pointwise mutual information: how much more often two words co-occur than by chance."),
    "ppmi": Message("Positive pointwise mutual information: PMI, with negative values set to 0."),
    "documents": Message("The term-document matrix: how often each word occurs in each document."),
    "svd": Message("The matrix reconstructed from a few dimensions, with U, the singular values and V."),
}
_COLUMNS_PLACEHOLDER = Message("Columns: type words")
_DOCUMENTS_PLACEHOLDER = Message("Columns: names, metadata")
_TOTALS_MODES = ("counts", "pmi", "ppmi")


def _has_factors(options: MatrixOptions) -> bool:
    return options.show_factors and options.mode == "svd"


def _has_totals(options: MatrixOptions) -> bool:
    return options.show_totals and options.mode in _TOTALS_MODES


class RankSlider(QSlider):
    """Chooses a rank, over a bar chart of the singular values."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._singular_values = np.ones(1)
        self.setMinimumHeight(26)

    def set_rank(self, rank: int | None, singular_values: np.ndarray) -> None:
        """Display `rank` (None for the full rank) over `singular_values`, without emitting a signal."""
        self._singular_values = singular_values
        with QSignalBlocker(self):
            self.setRange(1, len(singular_values))
            self.setValue(rank or len(singular_values))

    def paintEvent(self, event: QPaintEvent) -> None:
        retained_colour = theme.create_colour(theme.get_theme().accent, 0.45)
        dropped_colour = theme.create_colour(theme.get_theme().border)
        bar_width = self.width() / len(self._singular_values)
        gap = min(bar_width / 5, 2)
        with QPainter(self) as painter:
            for index, fraction in enumerate(self._singular_values / self._singular_values[0]):
                top_left = QPointF(index * bar_width, self.height() * (1 - fraction))
                bottom_right = QPointF((index + 1) * bar_width - gap, self.height())
                colour = retained_colour if index < self.value() else dropped_colour
                painter.fillRect(QRectF(top_left, bottom_right), colour)
        super().paintEvent(event)


class MatrixPanel(Panel[Any]):
    """Displays an excerpt of a matrix, or all of it, as a heatmap with clickable cells, or as a diagram."""

    panel_id = "matrix"
    title = Message("Matrix")

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.add_mode_tabs("matrix", "mode", _MODE_TOOLTIPS)
        self.rank_slider = describe_editor(RankSlider(), get_spec(MatrixOptions, "rank"))
        self.rank_slider.valueChanged.connect(self._set_rank)
        self._rank_row = create_row(
            create_label(get_spec(MatrixOptions, "rank").label), (self.rank_slider, 1)
        )
        self.controls.add_widgets(
            self.bind_editor("matrix", "rows", TextEditor(Message("Rows: type words"))),
            self.bind_editor("matrix", "columns", TextEditor(_COLUMNS_PLACEHOLDER)),
            self.bind_editor("matrix", "show_all"),
            self.bind_editor("matrix", "show_totals"),
            self._rank_row,
            self.bind_editor("matrix", "show_factors"),
        )
        self.heatmap = Heatmap()
        self.heatmap.cell_activated.connect(self._on_heatmap_activated)
        self.body.addWidget(self.heatmap)
        self.diagram = create_diagram(self.store, Message("Matrix diagram"))
        self.body.addWidget(self.diagram)

    def update_controls(self, state: State) -> None:
        """Show the mode's controls, and redraw for the rank and selected cell, which need no new query."""
        options = state.view.matrix
        is_svd = options.mode == "svd"
        self._rank_row.setVisible(is_svd)
        self.editors["show_all"].setVisible(not is_svd and not _has_totals(options))
        self.editors["show_totals"].setVisible(
            options.mode in _TOTALS_MODES and (bool(state.view.layout.enlarged) or options.show_totals)
        )
        self.editors["show_factors"].setVisible(is_svd)
        for name, text in (("rows", options.rows), ("columns", options.columns)):
            self.editors[name].setVisible(not is_svd or bool(text))
        self.editors["columns"].setEnabled(is_svd or _has_totals(options) or not options.show_all)
        placeholder = _DOCUMENTS_PLACEHOLDER if options.mode == "documents" else _COLUMNS_PLACEHOLDER
        self.editors["columns"].setPlaceholderText(translate(placeholder))
        if self.result is not None and self.has_result and not self._is_diagram_visible:
            self._update_heatmap(self.result)

    def build_query(self, state: State) -> Query[Any]:
        """Return the query for the matrix options and the selection in `state`."""
        options = state.view.matrix
        if _has_factors(options):
            return FactorDiagramQuery.from_workspace(state.workspace)
        if _has_totals(options):
            return TotalsDiagramQuery.from_workspace(state.workspace)
        return MatrixQuery.from_workspace(state.workspace)

    def show_result(self, result: Any) -> None:
        """Display `result`, and reset the zoom on a switch between an excerpt and the whole matrix."""
        options = self.store.state.view.matrix
        if _has_factors(options):
            self.rank_slider.set_rank(options.rank, result.singular_values)
        if _has_factors(options) or _has_totals(options):
            self.diagram.set_levels(result.levels)
            self.body.setCurrentWidget(self.diagram)
            self.show_notes(*result.notes)
            return
        self.body.setCurrentWidget(self.heatmap)
        previous_grid = self.heatmap.grid
        self._update_heatmap(result)
        if previous_grid is None or previous_grid.is_sparse != result.grid.is_sparse:
            self.heatmap.reset_zoom()

    def get_table(self) -> Table | None:
        """Return the cells that are visible in the heatmap."""
        if self.result is None or self._is_diagram_visible:
            return super().get_table()
        result = self.result.replace_rank(self.store.state.view.matrix.rank)
        return result.to_table(*self.heatmap.get_visible_ranges())

    def apply_suggestion(self, word: str) -> None:
        """Select `word`, and clear the typed rows and columns."""
        self.store.select({"word": word}, matrix={"rows": "", "columns": ""})

    @property
    def _is_diagram_visible(self) -> bool:
        return self.body.currentWidget() is self.diagram

    def _set_rank(self, rank: int) -> None:
        self.store.update_view(matrix={"rank": rank})

    def _update_heatmap(self, result: MatrixResult) -> None:
        """Display `result` at the view's rank, with the selected cell marked."""
        view = self.store.state.view
        result = result.replace_rank(view.matrix.rank)
        if result.reconstruction is not None:
            self.rank_slider.set_rank(view.matrix.rank, result.reconstruction.factors.singular_values)
        self.heatmap.set_grid(result.grid, result.find_cell(view.selection))
        self.show_notes(*result.notes)

    def _on_heatmap_activated(self, cell: tuple[int | None, int | None]) -> None:
        """Select what `cell`, a (row, column) of the grid, refers to. For a label, one index is None."""
        result = self.result
        if result is None:
            return
        row_id, column_id = result.get_ids(*cell)
        if row_id is not None and column_id is not None:
            self._select_cell(result, row_id, column_id)
        elif row_id is not None:
            self.store.select({"word": result.matrix.rows.words[row_id]})
        elif column_id is not None and self._has_corpus_documents(result):
            self.store.select({"document": column_id, "explanation_type": "document"})
        elif column_id is not None:
            self.store.select({"word": result.matrix.columns.words[column_id]})

    def _select_cell(self, result: MatrixResult, row_id: int, column_id: int) -> None:
        """Select the matrix cell (`row_id`, `column_id`), and open its explanation."""
        view = self.store.state.view
        selection: dict[str, Any] = {
            "word": result.matrix.rows.words[row_id],
            **result.pin_rows(view.selection),  # so that the cell stays under the pointer
            "explanation_type": "cell",
        }
        if self._has_corpus_documents(result):
            selection["document"] = column_id
        else:
            selection["context"] = result.matrix.columns.words[column_id]
        query = result.get_cell_query(row_id, column_id, view.matrix.rank)
        self.store.select(selection, query, layout={"is_dock_open": True})

    def _has_corpus_documents(self, result: MatrixResult) -> bool:
        """Return whether the columns of `result` are documents of a corpus, which can be selected."""
        return result.has_document_columns and self.store.workspace.corpus is not None
