"""The cells of a heatmap: rectangles with their values if they are few, and otherwise a bitmap."""

import itertools
import math

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from embexplorer.gui.plotting.canvas import ZoomableCanvas
from embexplorer.gui.plotting.colour_scales import get_contrasting_colour
from embexplorer.gui.plotting.raster import create_image_view
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.text_metrics import TextStyle, get_text_style
from embexplorer.queries.grid import Grid

IndexRange = tuple[int, int]  # (start, stop)

_MAX_ANNOTATED_CELLS = 900  # more cells are drawn as a bitmap, without their values
_MIN_ANNOTATED_CELL_SIZE = 5  # pixels
_MIN_VALUE_SIZE = 0.62  # ems; smaller values are illegible
_MAX_EXPORTED_SHAPES = 40_000  # more filled cells are exported as a bitmap, or the file opens too slowly
_UNSEEN_SYMBOL = "·"
_MAX_CELLS_WITH_ZEROS = 40


def get_cell_rect(canvas: ZoomableCanvas, row: float, column: float) -> QRectF:
    """Return the pixel rectangle of the cell at `row` and `column`, as last painted."""
    plot_rect = canvas.plot_rect
    visible_rect = canvas.visible_rect
    width = plot_rect.width() / visible_rect.width()
    height = plot_rect.height() / visible_rect.height()
    left = plot_rect.left() + (column - visible_rect.left()) * width
    top = plot_rect.top() + (row - visible_rect.top()) * height
    return QRectF(left, top, width, height)


def draw_cells(
    painter: QPainter,
    canvas: ZoomableCanvas,
    grid: Grid,
    row_range: IndexRange,
    column_range: IndexRange,
    is_export: bool,
) -> None:
    """Draw the cells in `row_range` and `column_range`, binned to at most one per pixel."""
    first_cell_rect = get_cell_rect(canvas, row_range[0], column_range[0])
    max_shape = (int(canvas.plot_rect.height()) + 1, int(canvas.plot_rect.width()) + 1)
    values = grid.get_cells(row_range, column_range, max_shape)
    limits = None if grid.cell_limits is None else grid.cell_limits[slice(*row_range), slice(*column_range)]
    colours = theme.create_colour_map(get_colour_stops(grid)).take(grid.compute_shades(values, limits))
    colours *= np.isfinite(values)  # a branch-free mask: unseen and absent cells become transparent
    cell_size = min(first_cell_rect.width(), first_cell_rect.height())
    if values.size <= _MAX_ANNOTATED_CELLS and cell_size >= _MIN_ANNOTATED_CELL_SIZE:
        _draw_annotated_cells(painter, canvas, grid, first_cell_rect, values, colours)
        return
    rect = first_cell_rect.united(get_cell_rect(canvas, row_range[1] - 1, column_range[1] - 1))
    if is_export and np.count_nonzero(colours) <= _MAX_EXPORTED_SHAPES:
        _draw_cell_shapes(painter, rect, colours)
    else:
        painter.drawImage(rect, create_image_view(colours))


def _draw_annotated_cells(
    painter: QPainter,
    canvas: ZoomableCanvas,
    grid: Grid,
    first_cell_rect: QRectF,
    values: np.ndarray,
    colours: np.ndarray,
) -> None:
    """Draw each cell as a rectangle of `colours`, with its entry of `values` if the text fits."""
    em = theme.get_em_size(canvas)
    left = first_cell_rect.left()
    top = first_cell_rect.top()
    width = first_cell_rect.width()
    height = first_cell_rect.height()
    enlarged_size = min(height / 3, width / 4, 2.5 * em) / em  # large cells get large text
    text_size = max(min(0.9, height / em * 0.8), enlarged_size)
    style = get_text_style(canvas, text_size)
    decimals = _select_decimals(grid, values, style, width - 3) if text_size >= _MIN_VALUE_SIZE else None
    unseen_text = get_unseen_symbol(grid) if decimals else _UNSEEN_SYMBOL
    unseen_colour = theme.get_theme().marker
    indices = itertools.product(range(values.shape[0]), range(values.shape[1]))
    for (row, column), value, argb in zip(
        indices, values.ravel().tolist(), colours.ravel().tolist(), strict=True
    ):
        x = left + column * width
        y = top + row * height
        if math.isfinite(value):
            fill_colour = QColor(argb)
            painter.fillRect(QRectF(x + 0.5, y + 0.5, width - 1, height - 1), fill_colour)
            text = grid.format_value(value, decimals) if decimals else ""
            text_colour = get_contrasting_colour(fill_colour)
        else:
            text = unseen_text if value == -math.inf else ""
            text_colour = unseen_colour
        style.draw_text(
            painter, x + (width - style.measure_width(text)) / 2, y + height / 2, text, text_colour
        )


def get_colour_stops(grid: Grid) -> tuple[str, ...]:
    """Return the colour scale of `grid` in the active theme."""
    return theme.get_theme().diverging if grid.is_signed else theme.get_theme().sequential


def get_unseen_symbol(grid: Grid) -> str:
    """Return the text of a cell whose pair never occurred. Among many cells, a dot stands for its 0."""
    if grid.unseen_value != 0:
        return grid.format_value(-math.inf)
    return "0" if math.prod(grid.values.shape) <= _MAX_CELLS_WITH_ZEROS else _UNSEEN_SYMBOL


def _select_decimals(grid: Grid, values: np.ndarray, style: TextStyle, max_width: float) -> int | None:
    """Return the most decimals (2 or 1) with which `values` are narrower than `max_width`, or None."""
    extremes = (np.nanmax(values, initial=0), values[np.isfinite(values)].min(initial=0))
    samples = [value + 0.001 if value % 1 > 0 else value for value in extremes]
    for decimals in (2, 1):
        if all(style.measure_width(grid.format_value(value, decimals)) < max_width for value in samples):
            return decimals
    return None


def _draw_cell_shapes(painter: QPainter, rect: QRectF, colours: np.ndarray) -> None:
    """Fill `rect` with a rectangle for each non-zero entry of the ARGB matrix `colours`."""
    width = rect.width() / colours.shape[1]
    height = rect.height() / colours.shape[0]
    for row, column in np.argwhere(colours).tolist():
        cell_rect = QRectF(rect.left() + column * width, rect.top() + row * height, width, height)
        painter.fillRect(cell_rect, QColor(int(colours[row, column])))
