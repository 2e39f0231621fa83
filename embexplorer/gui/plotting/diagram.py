"""A canvas that scales a diagram to its size, at the most detailed level whose text stays legible."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QPolygonF

from embexplorer.core.messages import translate
from embexplorer.gui.plotting.canvas import ACTIVATION_KEYS, ARROW_KEY_STEPS, Canvas
from embexplorer.gui.plotting.colour_scales import get_contrasting_colour
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.text_metrics import get_text_style
from embexplorer.queries.diagrams.elements import SLANT_ANGLE, Element, Link, Rect, Size, Text, Tile

_FONT_PIXELS = 48  # text is measured at this size and then scaled, so hinting does not change a layout
_MIN_SCALE = 0.85  # of the widget's font size; below it, a less detailed level is drawn
_MAX_SCALE = 2.6
_MARGIN_EMS = 0.5
_LINE_WIDTH_EMS = 0.07
_CELL_INSET_EMS = 0.03


class LinkArea(NamedTuple):
    """A link and its rectangle in pixels."""

    link: Link
    rect: QRectF


class _PainterSurface:
    """A Surface whose unit is one unit of `painter`."""

    def __init__(self, canvas: Canvas, painter: QPainter) -> None:
        self.link_areas: list[LinkArea] = []
        self.outlines: list[tuple[QRectF, str]] = []
        self._painter = painter
        self._to_widget, _ = painter.worldTransform().inverted()
        size = _FONT_PIXELS / theme.get_em_size(canvas)
        self._styles = {is_bold: get_text_style(canvas, size, is_bold) for is_bold in (False, True)}
        self._text_colour = ""  # overrides that of a text, on a shaded tile

    def measure_text(self, text: str, is_bold: bool) -> float:
        return self._styles[is_bold].measure_width(translate(text)) / _FONT_PIXELS

    def draw_text(self, text: Text, x: float, y: float) -> None:
        painter = self._painter
        painter.save()
        painter.translate(x, y)
        if text.is_slanted:
            painter.rotate(-math.degrees(SLANT_ANGLE))
        painter.scale(text.size / _FONT_PIXELS, text.size / _FONT_PIXELS)
        colour = self._text_colour or _get_colour(text.colour)
        self._styles[text.is_bold].draw_text(painter, 0, 0, translate(text.text), colour)
        painter.restore()

    def draw_line(self, points: Sequence[tuple[float, float]], colour: str) -> None:
        self._painter.setPen(QPen(_get_colour(colour), _LINE_WIDTH_EMS))
        self._painter.drawPolyline(QPolygonF([QPointF(*point) for point in points]))

    def fill_rect(self, rect: Rect, colour: str) -> None:
        self._painter.fillRect(QRectF(*rect), _get_colour(colour))

    def draw_tile(self, tile: Tile, rect: Rect) -> None:
        bounds = QRectF(*rect)
        cell = bounds.adjusted(_CELL_INSET_EMS, _CELL_INSET_EMS, -_CELL_INSET_EMS, -_CELL_INSET_EMS)
        if tile.shade is not None:
            fill_colour = theme.get_shade_colour(tile.shade, tile.is_signed)
            self._painter.fillRect(cell, fill_colour)
            self._text_colour = get_contrasting_colour(fill_colour)
        elif tile.background:
            self._painter.fillRect(cell, _get_colour(tile.background))
        tile.child.draw(self, tile.get_child_rect(rect))
        self._text_colour = ""
        widget_rect = (self._painter.worldTransform() * self._to_widget).mapRect(bounds)
        if tile.outline:
            self.outlines.append((widget_rect, tile.outline))
        if tile.link is not None:
            self.link_areas.append(LinkArea(tile.link, widget_rect))

    def draw_scaled(self, element: Element, rect: Rect, scale: float) -> None:
        self._painter.save()
        self._painter.translate(rect.x, rect.y)
        self._painter.scale(scale, scale)
        element.draw(self, Rect(0, 0, rect.width / scale, rect.height / scale))
        self._painter.restore()


class DiagramCanvas(Canvas):
    """Draws a DiagramResult's levels. Its links respond to clicks, and to the arrow keys and Enter."""

    link_activated = Signal(object)  # a Link

    def __init__(self, accessible_name: str) -> None:
        super().__init__(accessible_name)
        self.link_areas: list[LinkArea] = []  # as last painted on the screen
        self.font_size = 0.0  # in pixels, as last painted on the screen
        self._levels: Sequence[Sequence[Element]] = ()
        self._cursor_index: int | None = None

    def set_levels(self, levels: Sequence[Sequence[Element]]) -> None:
        """Show the diagram `levels`."""
        self._levels = levels
        self.update()

    def draw_content(self, painter: QPainter, is_export: bool) -> None:
        """Draw the best arrangement, centred. Outlines come last, so that no neighbour covers them."""
        if not self._levels:
            return
        surface = _PainterSurface(self, painter)
        element, font_size = self._select_arrangement(surface)
        surface.draw_scaled(element, Rect(0, 0, self.width(), self.height()), font_size)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for rect, colour in surface.outlines:
            painter.setPen(QPen(_get_colour(colour), font_size / 9))
            painter.drawRect(rect)
        if is_export:
            return
        self.link_areas = surface.link_areas
        self.font_size = font_size
        if self.hasFocus() and (cursor := self._get_cursor_area()):
            painter.setPen(QPen(_get_colour("text"), font_size / 8, Qt.PenStyle.DotLine))
            painter.drawRect(cursor.rect)

    def get_tooltip(self, position: QPointF) -> str:
        """Return the tooltip of the link at `position`."""
        link = self._find_link(position)
        return "" if link is None else link.tooltip

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        link = self._find_link(event.position())
        if link is not None and event.button() == Qt.MouseButton.LeftButton:
            self.link_activated.emit(link)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in ARROW_KEY_STEPS and self.link_areas:
            self._move_cursor(*ARROW_KEY_STEPS[key])
        elif key in ACTIVATION_KEYS and (cursor := self._get_cursor_area()):
            self.link_activated.emit(cursor.link)
        else:
            super().keyPressEvent(event)

    def _select_arrangement(self, surface: _PainterSurface) -> tuple[Element, float]:
        """Return the largest arrangement of the first legible level, or of all, and its font size."""
        em = theme.get_em_size(self)
        candidates = []
        for arrangements in self._levels:
            candidates += [(element, self._fit_font(element.measure(surface))) for element in arrangements]
            element, font_size = max(candidates, key=lambda candidate: candidate[1])
            if font_size >= _MIN_SCALE * em:
                break
        return element, min(font_size, _MAX_SCALE * em)

    def _fit_font(self, size: Size) -> float:
        """Return the font size, in pixels, at which `size` fills the widget."""
        return min(self.width() / (size.width + 4 * _MARGIN_EMS), self.height() / (size.height + _MARGIN_EMS))

    def _find_link(self, position: QPointF) -> Link | None:
        return next((area.link for area in self.link_areas if area.rect.contains(position)), None)

    def _get_cursor_area(self) -> LinkArea | None:
        if self._cursor_index is None or self._cursor_index >= len(self.link_areas):
            return None
        return self.link_areas[self._cursor_index]

    def _move_cursor(self, dx: int, dy: int) -> None:
        """Move the cursor to the nearest link in the direction (`dx`, `dy`), or reveal it on the first."""
        cursor = self._get_cursor_area()
        if cursor is None:
            self._cursor_index = 0
        else:
            costs = {}
            for index, area in enumerate(self.link_areas):
                offset = area.rect.center() - cursor.rect.center()
                distance = offset.x() * dx + offset.y() * dy
                if distance > 1:
                    costs[index] = distance + 4 * abs(offset.x() * dy - offset.y() * dx)
            self._cursor_index = min(costs, key=costs.__getitem__, default=self._cursor_index)
        self.update()


def _get_colour(name: str) -> QColor:
    return QColor(getattr(theme.get_theme(), name))
