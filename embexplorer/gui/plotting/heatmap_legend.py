"""The colour bar and the caption below a heatmap."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from embexplorer.core.explanation import format_number
from embexplorer.core.messages import tr, translate
from embexplorer.gui.plotting.canvas import ZoomableCanvas
from embexplorer.gui.plotting.colour_scales import create_gradient, get_contrasting_colour
from embexplorer.gui.plotting.heatmap_cells import get_colour_stops, get_unseen_symbol
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.text_metrics import ALIGN_CENTRE, ALIGN_LEFT, ALIGN_RIGHT, get_text_style
from embexplorer.queries.grid import Grid


def draw_legend(painter: QPainter, canvas: ZoomableCanvas, grid: Grid) -> None:
    """Draw the colour bar with its ticks at the bottom right, and a caption to its left if that fits."""
    em = theme.get_em_size(canvas)
    text_colour = theme.get_theme().muted
    style = get_text_style(canvas, 0.82)
    rect = QRectF(0, canvas.height() - 1.4 * em, canvas.width() - 1, 1.3 * em)
    ticks = grid.compute_ticks()
    stops = get_colour_stops(grid)
    min_text = f"{translate(grid.measure)}  {format_number(ticks[0])}"
    max_text = format_number(ticks[-1])
    if grid.is_sparse:  # its colour scale saturates below the largest value
        max_text += "+"
    bar_left = rect.right() - style.measure_width(max_text) - 6.4 * em
    bar_rect = QRectF(bar_left, rect.top() + 0.1 * em, 6 * em, 1.1 * em)
    painter.fillRect(bar_rect, create_gradient(bar_rect, stops))
    style.draw_aligned(painter, rect, max_text, ALIGN_RIGHT, text_colour)
    if len(ticks) == 3:
        shade = int(grid.compute_shades(np.array(ticks[1])))
        tick_colour = get_contrasting_colour(QColor(int(theme.create_colour_map(stops)[shade])))
        tick_rect = bar_rect.translated((shade / 255 - 0.5) * bar_rect.width(), 0)
        canvas.draw_text(painter, tick_rect, format_number(ticks[1]), ALIGN_CENTRE, tick_colour, 0.75)
    rect.setRight(bar_rect.left() - 0.4 * em)
    style.draw_aligned(painter, rect, min_text, ALIGN_RIGHT, text_colour)
    rect.setRight(rect.right() - style.measure_width(min_text) - em / 2)
    captions = (caption for caption in _list_captions(grid) if style.measure_width(caption) <= rect.width())
    style.draw_aligned(painter, rect, next(captions, ""), ALIGN_LEFT, text_colour)


def _list_captions(grid: Grid) -> list[str]:
    """Return the translated alternatives for the legend's caption, longest first."""
    axes_caption = tr("words ↓  {columns} →", columns=grid.column_title)
    if grid.corner_size:
        return [axes_caption]
    if grid.is_sparse:
        unseen_caption = tr("blank = never seen")
    elif (symbol := get_unseen_symbol(grid)) == "0":  # a computed value can be 0 too
        return [axes_caption]
    else:
        unseen_caption = tr("{symbol} = never seen", symbol=symbol)
    return [f"{axes_caption}   {unseen_caption}", axes_caption]
