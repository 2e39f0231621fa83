"""A zoomable heatmap of a Grid, from a few cells with their values to the whole vocabulary."""

import math

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen

from embexplorer.core.explanation import format_number
from embexplorer.core.messages import Message, tr, translate
from embexplorer.gui.plotting.canvas import ACTIVATION_KEYS, ARROW_KEY_STEPS, ZoomableCanvas
from embexplorer.gui.plotting.descriptions import describe_cells
from embexplorer.gui.plotting.heatmap_cells import IndexRange, draw_cells, get_cell_rect
from embexplorer.gui.plotting.heatmap_labels import HeatmapLabels
from embexplorer.gui.plotting.heatmap_legend import draw_legend
from embexplorer.gui.widgets import theme
from embexplorer.queries.grid import Grid

CellIndex = tuple[int | None, int | None]  # (row, column); a label has only one of them

_MIN_VISIBLE_CELLS = 4  # along each axis, at the maximum zoom


class Heatmap(ZoomableCanvas):
    """A heatmap with row and column labels and a legend. Data coordinates are (column, row)."""

    cell_activated = Signal(object)  # a CellIndex

    def __init__(self) -> None:
        super().__init__(Message("Matrix"))
        self.grid: Grid | None = None
        self.selected_cell: CellIndex = (None, None)
        self._cursor_cell: tuple[int, int] | None = None  # moved by the arrow keys
        self._labels = HeatmapLabels(self)

    def set_grid(self, grid: Grid, selected_cell: CellIndex = (None, None)) -> None:
        """Show `grid` and outline `selected_cell`. The zoom and cursor are reset if the labels change."""
        old_grid = self.grid
        if grid is old_grid and selected_cell == self.selected_cell:
            return
        self.grid = grid
        self.selected_cell = selected_cell
        labels = (grid.row_labels, grid.column_labels)
        if old_grid is not None and labels == (old_grid.row_labels, old_grid.column_labels):
            self.set_visible_rect(self.visible_rect)
        else:
            self._cursor_cell = None
            self.reset_zoom()

    def get_home_rect(self) -> QRectF:
        """Return the extent of the whole grid."""
        row_count, column_count = self.grid.shape if self.grid else (1, 1)
        return QRectF(0, 0, column_count, row_count)

    def constrain_rect(self, rect: QRectF) -> QRectF:
        """Resize and move `rect` so that it lies inside the grid and is not too small."""
        bounds = self.get_home_rect()
        width = min(max(rect.width(), _MIN_VISIBLE_CELLS), bounds.width())
        height = min(max(rect.height(), _MIN_VISIBLE_CELLS), bounds.height())
        left = min(max(rect.left(), 0), bounds.width() - width)
        top = min(max(rect.top(), 0), bounds.height() - height)
        return QRectF(left, top, width, height)

    def get_visible_ranges(self) -> tuple[IndexRange, IndexRange]:
        """Return the ranges of the rows and of the columns that are at least partly visible."""
        row_count, column_count = self.grid.shape if self.grid else (0, 0)
        rect = self.visible_rect
        row_range = (int(rect.top()), min(math.ceil(rect.bottom()), row_count))
        column_range = (int(rect.left()), min(math.ceil(rect.right()), column_count))
        return row_range, column_range

    def get_cell_position(self, row: int, column: int) -> QPoint:
        """Return the centre, in pixels, of the cell at `row` and `column`."""
        return get_cell_rect(self, row, column).center().toPoint()

    def find_cell(self, position: QPointF) -> CellIndex:
        """Return the cell or label at the pixel `position`, or (None, None)."""
        plot_rect = self.plot_rect
        position = self._labels.project_position(position)
        if position.x() >= plot_rect.right() or position.y() >= plot_rect.bottom():
            return None, None
        point = self.map_to_data(position)
        row = int(point.y()) if position.y() >= plot_rect.top() else None
        column = int(point.x()) if position.x() >= plot_rect.left() else None
        return row, column

    def handle_click(self, position: QPointF) -> None:
        """Emit `cell_activated` for the cell or label at `position`."""
        cell = self.find_cell(position)
        if self.grid and cell != (None, None):
            self.cell_activated.emit(cell)

    def get_tooltip(self, position: QPointF) -> str:
        """Return the label at `position`, or the labels and value of the cell there."""
        grid = self.grid
        if grid is None:
            return ""
        row, column = self.find_cell(position)
        if row is None:
            return "" if column is None else grid.column_labels[column]
        if column is None:
            return grid.row_labels[row]
        value = grid.get_value(row, column)
        if math.isnan(value):
            return ""
        if value == -math.inf:
            value_line = tr(
                "{measure}: {value} (never seen together)",
                measure=grid.measure,
                value=grid.format_value(-math.inf),
            )
        else:
            value_line = tr("{measure}: {value}", measure=grid.measure, value=format_number(value))
        return f"{translate(grid.row_labels[row])} × {translate(grid.column_labels[column])}\n{value_line}"

    def describe_values(self) -> str:
        """Return the first visible cells, row by row."""
        return describe_cells(self.grid, *self.get_visible_ranges()) if self.grid else ""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if self.grid and key in ARROW_KEY_STEPS:
            # The first key press only reveals the cursor.
            dx, dy = ARROW_KEY_STEPS[key] if self._cursor_cell else (0, 0)
            self._move_cursor(self.grid, dx, dy)
            self.announce_position(get_cell_rect(self, *self._get_cursor_cell()).center())
        elif self.grid and key in ACTIVATION_KEYS:
            self.cell_activated.emit(self._get_cursor_cell())
        else:
            super().keyPressEvent(event)

    def draw_content(self, painter: QPainter, is_export: bool) -> None:
        """Draw the visible cells, their labels and the legend."""
        grid = self.grid
        if grid is None:
            return
        row_range, column_range = self.get_visible_ranges()
        self.plot_rect = self._labels.lay_out(grid)
        painter.save()
        painter.setClipRect(self.plot_rect.adjusted(-1, -1, 1, 1))
        draw_cells(painter, self, grid, row_range, column_range, is_export)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if grid.corner_size:
            self._draw_factor_borders(painter, grid.corner_size)
        self._draw_cell_outline(painter, self.selected_cell, Qt.PenStyle.SolidLine)
        if self._cursor_cell and self.hasFocus() and not is_export:
            self._draw_cell_outline(painter, self._cursor_cell, Qt.PenStyle.DotLine)
        painter.restore()
        selected_row, selected_column = self.selected_cell
        self._labels.draw_rows(painter, grid, row_range, selected_row)
        self._labels.draw_columns(painter, grid, column_range, selected_column)
        draw_legend(painter, self, grid)

    def _get_cursor_cell(self) -> tuple[int, int]:
        return self._cursor_cell or (int(self.visible_rect.top()), int(self.visible_rect.left()))

    def _move_cursor(self, grid: Grid, dx: int, dy: int) -> None:
        """Move the cursor by `dx` columns and `dy` rows, and pan if it leaves the visible rectangle."""
        row, column = self._get_cursor_cell()
        row = min(max(row + dy, 0), grid.shape[0] - 1)
        column = min(max(column + dx, 0), grid.shape[1] - 1)
        self._cursor_cell = (row, column)
        rect = self.visible_rect
        self.set_visible_rect(rect if rect.contains(QRectF(column, row, 1, 1)) else rect.translated(dx, dy))

    def _draw_factor_borders(self, painter: QPainter, corner_size: int) -> None:
        """Separate the SVD's factors, in the first `corner_size` rows and columns, from their product."""
        plot_rect = self.plot_rect
        corner = get_cell_rect(self, corner_size, corner_size).topLeft()
        painter.setPen(QPen(QColor(theme.get_theme().text), 1.5))
        painter.drawLine(QPointF(corner.x(), plot_rect.top()), QPointF(corner.x(), plot_rect.bottom()))
        painter.drawLine(QPointF(plot_rect.left(), corner.y()), QPointF(plot_rect.right(), corner.y()))

    def _draw_cell_outline(self, painter: QPainter, cell: CellIndex, pen_style: Qt.PenStyle) -> None:
        row, column = cell
        if row is not None and column is not None:
            painter.setPen(QPen(QColor(theme.get_theme().warning), theme.get_em_size(self) / 6, pen_style))
            painter.drawRect(get_cell_rect(self, row, column))
