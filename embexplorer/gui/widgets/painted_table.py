"""A table view that paints whole columns, since a delegate makes about a dozen Python calls per cell."""

from collections.abc import Mapping

from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from embexplorer.core.messages import translate
from embexplorer.gui.widgets import theme


class PaintedTable(QTableView):
    """A single-selection table with fixed row heights. Subclasses implement `paint_column`."""

    def __init__(self, accessible_name: str) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAccessibleName(translate(accessible_name))
        self.setTabKeyNavigation(False)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def paint_column(self, painter: QPainter, column: int, cell_rects: Mapping[int, QRectF]) -> None:
        """Paint `column`, on the screen or in a figure. `cell_rects` maps each row to its rectangle."""
        raise NotImplementedError

    def get_cell_position(self, row: int, column: int) -> QPoint:
        """Return the centre of the cell at `row` and `column`, in viewport coordinates."""
        return self.visualRect(self.model().index(row, column)).center()

    def paintEvent(self, event: QPaintEvent) -> None:
        model = self.model()
        rect = event.rect()
        colours = theme.get_theme()
        rows = _create_section_range(self.rowAt(rect.top()), self.rowAt(rect.bottom()), model.rowCount())
        columns = _create_section_range(
            self.columnAt(rect.left()), self.columnAt(rect.right()), model.columnCount()
        )
        row_extents = [(row, self.rowViewportPosition(row), self.rowHeight(row)) for row in rows]
        with QPainter(self.viewport()) as painter:
            for index in self.selectedIndexes():
                painter.fillRect(self.visualRect(index), colours.accent_tint)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for column in columns:
                x = self.columnViewportPosition(column)
                width = self.columnWidth(column)
                cell_rects = {row: QRectF(x, y, width, height) for row, y, height in row_extents}
                self.paint_column(painter, column, cell_rects)
            if self.hasFocus() and self.currentIndex().isValid():
                painter.setPen(theme.create_colour(colours.accent, 0.6))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(QRectF(self.visualRect(self.currentIndex())).adjusted(0.5, 0.5, -0.5, -0.5))


def _create_section_range(first: int, last: int, count: int) -> range:
    """Return the rows or columns from `first` to `last` inclusive, where -1 means beyond all `count`."""
    start = count if first < 0 else first
    stop = count if last < 0 else last + 1
    return range(start, stop)
