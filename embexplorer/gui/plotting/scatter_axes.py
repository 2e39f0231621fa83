"""The grid lines, ticks and axis titles of a scatter plot."""

import math

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter

from embexplorer.analysis.projection import Projection
from embexplorer.core.explanation import format_number
from embexplorer.core.messages import translate
from embexplorer.gui.plotting.canvas import ZoomableCanvas
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.text_metrics import ALIGN_CENTRE, ALIGN_RIGHT, get_text_style

_TICK_SIZE = 0.75  # ems
_TITLE_SIZE = 0.85  # ems


def draw_axes(painter: QPainter, canvas: ZoomableCanvas, projection: Projection) -> None:
    """Draw the axes of `projection` around the plot rectangle of `canvas`."""
    _draw_ticks(painter, canvas)
    _draw_titles(painter, canvas, projection)


def _draw_ticks(painter: QPainter, canvas: ZoomableCanvas) -> None:
    """Draw a grid line and a number at round values of each axis."""
    em = theme.get_em_size(canvas)
    text_colour = theme.get_theme().muted
    style = get_text_style(canvas, _TICK_SIZE)
    plot_rect = canvas.plot_rect
    visible_rect = canvas.visible_rect
    x_tick_count = max(plot_rect.width() / 6 / em, 2)
    for value in _compute_ticks(visible_rect.left(), visible_rect.right(), x_tick_count):
        x = plot_rect.left() + (value - visible_rect.left()) / visible_rect.width() * plot_rect.width()
        _draw_grid_line(painter, QLineF(x, plot_rect.top(), x, plot_rect.bottom()), value)
        if x < plot_rect.right() - em:
            rect = QRectF(x - 3 * em, plot_rect.bottom(), 6 * em, em * 1.1)
            style.draw_aligned(painter, rect, format_number(value, 5), ALIGN_CENTRE, text_colour)
    y_tick_count = max(plot_rect.height() / 3.5 / em, 2)
    for value in _compute_ticks(-visible_rect.bottom(), -visible_rect.top(), y_tick_count):
        y = plot_rect.top() - (value + visible_rect.top()) / visible_rect.height() * plot_rect.height()
        _draw_grid_line(painter, QLineF(plot_rect.left(), y, plot_rect.right(), y), value)
        if y > em / 2:
            rect = QRectF(em / 2, y - em, plot_rect.left() - em * 0.7, 2 * em)
            style.draw_aligned(painter, rect, format_number(value, 5), ALIGN_RIGHT, text_colour)


def _draw_grid_line(painter: QPainter, line: QLineF, value: float) -> None:
    """Draw `line` faintly, unless its `value` is 0."""
    painter.setPen(theme.create_colour(theme.get_theme().border, 1 if value == 0 else 0.4))
    painter.drawLine(line)


def _draw_titles(painter: QPainter, canvas: ZoomableCanvas, projection: Projection) -> None:
    em = theme.get_em_size(canvas)
    text_colour = theme.get_theme().muted
    plot_rect = canvas.plot_rect
    x_title, y_title = projection.axis_labels
    x_title_rect = QRectF(plot_rect.left(), plot_rect.bottom() + em, plot_rect.width(), 1.2 * em)
    canvas.draw_text(painter, x_title_rect, x_title, ALIGN_CENTRE, text_colour, _TITLE_SIZE)
    length = plot_rect.bottom() + 2 * em
    if get_text_style(canvas, _TITLE_SIZE).measure_width(translate(y_title)) > length:
        y_title = projection.short_y_label or y_title
    painter.save()
    painter.rotate(-90)
    canvas.draw_text(
        painter, QRectF(-length, 0, length, 1.1 * em), y_title, ALIGN_CENTRE, text_colour, _TITLE_SIZE
    )
    painter.restore()


def _compute_ticks(minimum: float, maximum: float, target_count: float) -> list[float]:
    """Return about `target_count` values in the range, at a step of 1, 2 or 5 times a power of ten."""
    target_step = (maximum - minimum) / target_count
    power = 10 ** math.floor(math.log10(target_step))
    steps = [power * multiplier for multiplier in (1, 2, 5, 10)]
    step = min(steps, key=lambda step: abs(math.log(step / target_step)))
    multiples = range(math.ceil(minimum / step), math.floor(maximum / step) + 1)
    return [round(multiple * step, 12) for multiple in multiples]
