"""The legend of a scatter plot that shows documents or marked words."""

from typing import Literal, NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QWidget

from embexplorer.core.messages import tr, translate
from embexplorer.gui.plotting.colour_scales import create_gradient
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.text_metrics import ALIGN_LEFT, get_text_style
from embexplorer.queries.scene import Colouring, MarkedList, Scene

_MAX_CATEGORY_LENGTH = 24  # characters


class _LegendEntry(NamedTuple):
    """A swatch and its translated text. A gradient has the theme's ordered scale instead of a `colour`."""

    shape: Literal["disc", "square", "gradient"]
    colour: str
    text: str


def get_mark_colour(marks: MarkedList) -> str:
    """Return the colour of the words of `marks`."""
    colours = theme.get_theme()
    return colours.text if marks.category is None else colours.categories[marks.category]


def draw_legend(painter: QPainter, widget: QWidget, scene: Scene) -> float:
    """Draw the legend of `scene`, wrapped along the bottom of `widget`, and return its height in pixels."""
    entries = [
        _LegendEntry("disc", get_mark_colour(marks), translate(marks.name)) for marks in scene.marked_lists
    ]
    if len(scene.projection.document_coordinates):
        if len(scene.projection.core_ids):
            entries.append(_LegendEntry("disc", theme.get_theme().marker, tr("words")))
        entries += _list_document_entries(scene.colouring)
    if not entries:
        return 0
    em = theme.get_em_size(widget)
    style = get_text_style(widget, 0.82)
    positions = []
    x = 0.0
    line = 0
    for entry in entries:
        width = style.measure_width(entry.text) + (4.8 if entry.shape == "gradient" else 1.7) * em
        if x > 0 and x + width - 0.8 * em > widget.width():
            x = 0.0
            line += 1
        positions.append((x, line, width))
        x += width
    height = (line + 1) * 1.25 * em
    for entry, (x, line, width) in zip(entries, positions, strict=True):
        rect = QRectF(x, widget.height() - height + line * 1.25 * em, width, 1.25 * em)
        swatch_rect = _draw_swatch(painter, entry, rect, em)
        rect.setLeft(swatch_rect.right() + 0.35 * em)
        style.draw_aligned(painter, rect, entry.text, ALIGN_LEFT, theme.get_theme().muted)
    return height


def _list_document_entries(colouring: Colouring | None) -> list[_LegendEntry]:
    colours = theme.get_theme()
    entries = []
    if colouring is None:
        entries.append(_LegendEntry("square", colours.categories[1], tr("documents")))
    elif colouring.is_numeric:
        minimum, maximum = colouring.legend
        text = tr("documents, by {column}:  {minimum}", column=colouring.column, minimum=minimum)
        entries.append(_LegendEntry("square", colours.ordered[0], text))
        entries.append(_LegendEntry("gradient", "", maximum))
    else:
        for category, colour in zip(colouring.legend, colours.categories, strict=False):
            entries.append(_LegendEntry("square", colour, category[:_MAX_CATEGORY_LENGTH]))
        if (colouring.codes < 0).any():
            entries.append(_LegendEntry("square", colours.categories[-1], tr("other")))
    return entries


def _draw_swatch(painter: QPainter, entry: _LegendEntry, entry_rect: QRectF, em: float) -> QRectF:
    """Draw the swatch of `entry` at the left of `entry_rect`, and return the swatch's rectangle."""
    top = entry_rect.center().y() - 0.28 * em
    painter.setPen(Qt.PenStyle.NoPen)
    if entry.shape == "gradient":
        rect = QRectF(entry_rect.left() - 0.4 * em, top, 4 * em, 0.56 * em)
        painter.setBrush(create_gradient(rect, theme.get_theme().ordered))
    else:
        rect = QRectF(entry_rect.left(), top, 0.56 * em, 0.56 * em)
        painter.setBrush(QColor(entry.colour))
    if entry.shape == "disc":
        painter.drawEllipse(rect)
    else:
        painter.drawRect(rect)
    return rect
