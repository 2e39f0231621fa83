"""The row and column labels of a heatmap, and the margins that they need."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from embexplorer.core.messages import translate
from embexplorer.gui.plotting.canvas import ZoomableCanvas
from embexplorer.gui.plotting.heatmap_cells import IndexRange, get_cell_rect
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.text_metrics import ALIGN_CENTRE, ALIGN_LEFT, ALIGN_RIGHT, get_text_style
from embexplorer.queries.grid import Grid

_LABEL_SIZE = 0.92  # ems
_LARGE_LABEL_SIZES = (1.5, 1.25)  # ems, beside a few large cells
# There are few angles because Qt rasterises the glyphs again for each.
_LABEL_ANGLES = [math.radians(degrees) for degrees in (38, 45, 55, 72)]
_MEASURED_LABEL_COUNT = 60  # labels that determine the margins


class HeatmapLabels:
    """Lays out and draws the labels of `canvas`. The column labels are rotated if they are too wide."""

    def __init__(self, canvas: ZoomableCanvas) -> None:
        self._canvas = canvas
        self._size = _LABEL_SIZE
        self._is_rotated = False
        self._angle = 1.0  # of rotated column labels, in radians

    def project_position(self, position: QPointF) -> QPointF:
        """Return the pixel `position`, with the x of its column if it is on a rotated label."""
        if not self._is_rotated:
            return position
        height_above_plot = max(self._canvas.plot_rect.top() - position.y(), 0)
        return QPointF(position.x() - height_above_plot / math.tan(self._angle), position.y())

    def lay_out(self, grid: Grid) -> QRectF:
        """Set the size and the rotation of the labels, and return the rectangle for the cells."""
        em = theme.get_em_size(self._canvas)
        self._size = self._select_size(grid)
        max_row_label_width = min(8 * em * self._size / _LABEL_SIZE, self._canvas.width() / 4)
        max_column_label_width = min(8 * em, self._canvas.height() / 3)
        if grid.is_sparse:  # constant margins, since zooming changes which labels are drawn
            row_label_width = max_row_label_width * 0.7
            column_label_width = max_column_label_width * 0.7
        else:
            row_label_width = min(self._measure_width(grid.row_labels, self._size), max_row_label_width)
            column_label_width = min(
                self._measure_width(grid.column_labels, self._size), max_column_label_width
            )
        left = row_label_width + em / 2
        column_count = self._canvas.visible_rect.width()
        is_too_narrow = column_label_width + 4 > (self._canvas.width() - left) / column_count
        self._is_rotated = grid.is_sparse or is_too_narrow
        # Narrower columns need a steeper angle for their labels not to overlap.
        column_width = (self._canvas.width() - left - 2.2 * em) / column_count
        angles = (
            angle for angle in _LABEL_ANGLES if grid.is_sparse or column_width * math.sin(angle) >= 1.1 * em
        )
        self._angle = next(angles, _LABEL_ANGLES[-1])
        if self._is_rotated:
            top = column_label_width * math.sin(self._angle) + em
            right_margin = 2.2 * em
        else:
            top = 1.5 * em * self._size / _LABEL_SIZE
            right_margin = 0
        width = max(self._canvas.width() - left - right_margin - 1, 1)
        height = max(self._canvas.height() - top - 1.7 * em, 1)
        return QRectF(left, top, width, height)

    def draw_rows(
        self, painter: QPainter, grid: Grid, row_range: IndexRange, selected_row: int | None
    ) -> None:
        """Draw as many labels of `row_range` as fit, with that of `selected_row` highlighted."""
        em = theme.get_em_size(self._canvas)
        plot_rect = self._canvas.plot_rect
        row_height = get_cell_rect(self._canvas, 0, 0).height()
        size = self._size if grid.is_sparse else min(max(row_height / em * 0.9, 0.7), self._size)
        min_spacing = em * size * (1.4 if grid.is_sparse else 1.05)
        for row in _sample_indices(row_range, min_spacing / row_height):
            y = get_cell_rect(self._canvas, row, 0).center().y()
            if plot_rect.top() <= y <= plot_rect.bottom():
                rect = QRectF(0, y - em, plot_rect.left() - em / 3, 2 * em)
                is_selected = row == selected_row
                self._draw_label(painter, rect, grid.row_labels[row], ALIGN_RIGHT, size, is_selected)

    def draw_columns(
        self, painter: QPainter, grid: Grid, column_range: IndexRange, selected_column: int | None
    ) -> None:
        """Draw as many labels of `column_range` as fit, with that of `selected_column` highlighted."""
        em = theme.get_em_size(self._canvas)
        plot_rect = self._canvas.plot_rect
        angle = self._angle
        size = self._size
        column_width = get_cell_rect(self._canvas, 0, 0).width()
        min_spacing = 0.0
        if self._is_rotated:
            min_spacing = em * _LABEL_SIZE * (1.3 if grid.is_sparse else 0.95) / math.sin(angle)
        for column in _sample_indices(column_range, min_spacing / column_width):
            x = get_cell_rect(self._canvas, 0, column).center().x()
            if not plot_rect.left() <= x <= plot_rect.right():
                continue
            painter.save()
            painter.translate(x, plot_rect.top() - em * 0.45)
            if self._is_rotated:
                painter.rotate(-math.degrees(angle))
                length_to_top = (plot_rect.top() - em) / math.sin(angle)
                length_to_right = (self._canvas.width() - x + em / 3) / math.cos(angle)
                rect = QRectF(-em / 3, -em * 1.1, min(length_to_top, length_to_right) + 1, 2 * em)
                alignment = ALIGN_LEFT
            else:
                rect = QRectF(-column_width / 2, -em * (0.85 + size / 2), column_width, 2 * em)
                alignment = ALIGN_CENTRE
            is_selected = column == selected_column
            self._draw_label(painter, rect, grid.column_labels[column], alignment, size, is_selected)
            painter.restore()

    def _draw_label(
        self, painter: QPainter, rect: QRectF, text: str, alignment: float, size: float, is_selected: bool
    ) -> None:
        colour = theme.get_theme().accent if is_selected else ""
        self._canvas.draw_text(painter, rect, text, alignment, colour, size, bold=is_selected)

    def _select_size(self, grid: Grid) -> float:
        """Return the largest size, in ems, at which the labels suit the cells and need no rotation."""
        row_count, column_count = grid.shape
        for size in _LARGE_LABEL_SIZES:
            text_height = size * theme.get_em_size(self._canvas)
            if self._canvas.height() / (row_count + 1) < 3 * text_height:
                continue
            left = self._measure_width(grid.row_labels, size) + text_height
            column_width = max(self._measure_width(grid.column_labels, size) + 4, 4 * text_height)
            if (
                left <= self._canvas.width() / 5
                and column_width * column_count <= self._canvas.width() - left
            ):
                return size
        return _LABEL_SIZE

    def _measure_width(self, labels: Sequence[str], size: float) -> float:
        """Return the maximum width of the first `labels`, in bold at `size` ems."""
        style = get_text_style(self._canvas, size, bold=True)
        return max(style.measure_width(translate(label)) for label in labels[:_MEASURED_LABEL_COUNT])


def _sample_indices(index_range: IndexRange, min_step: float) -> range:
    """Return the multiples in `index_range` of a power of two >= `min_step`; panning does not shift them."""
    start, stop = index_range
    step = 1 if min_step <= 1 else 2 ** math.ceil(math.log2(min_step))
    return range(math.ceil(start / step) * step, stop, step)
