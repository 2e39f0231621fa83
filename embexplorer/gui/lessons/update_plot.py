"""Plots two-dimensional word2vec vectors, with an arrow on each one that the last update moved."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from embexplorer.core.messages import Message, tr
from embexplorer.gui.plotting.canvas import Canvas
from embexplorer.gui.plotting.labels import Label, LabelPlacer
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.text_metrics import ALIGN_LEFT, get_text_style
from embexplorer.lessons.board_text import BoardText
from embexplorer.lessons.word2vec_stepper import Update

# Indices of the first axis of `Update.before` and `Update.after`.
_INPUT_LAYER = 0
_OUTPUT_LAYER = 1
# Indices of the theme's category colours.
_NEGATIVE_CATEGORY = 1
_TRUE_WORD_CATEGORY = 2

_ARROWHEAD_DEGREES = 28
_LEGEND_FONT_SCALE = 0.9


class UpdatePlot(Canvas):
    """Displays every input vector as a circle, and the updated output vectors as squares."""

    def __init__(self) -> None:
        super().__init__(Message("The vectors, and how they move"))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._text: BoardText | None = None
        self._update: Update | None = None

    def set_update(self, text: BoardText, update: Update) -> None:
        """Display `update`, a training step on `text`."""
        self._text = text
        self._update = update
        self.update()

    def draw_content(self, painter: QPainter, is_export: bool) -> None:
        """Draw the axes, the vectors and the legend."""
        if self._text is None or self._update is None:
            return
        plot_rect = QRectF(self.rect()).adjusted(1, 1, -1, -1.7 * theme.get_em_size(self))
        self._draw_axes(painter, plot_rect)
        self._draw_vectors(painter, plot_rect, self._text, self._update)
        self._draw_legend(painter, plot_rect)

    def _draw_axes(self, painter: QPainter, plot_rect: QRectF) -> None:
        centre = plot_rect.center()
        painter.setPen(QPen(QColor(theme.get_theme().border), theme.get_em_size(self) / 14))
        painter.drawRect(plot_rect)
        painter.drawLine(QLineF(plot_rect.left(), centre.y(), plot_rect.right(), centre.y()))
        painter.drawLine(QLineF(centre.x(), plot_rect.top(), centre.x(), plot_rect.bottom()))

    def _draw_vectors(self, painter: QPainter, plot_rect: QRectF, text: BoardText, update: Update) -> None:
        """Draw a marker and a label for each vector, and an arrow from its previous position."""
        em = theme.get_em_size(self)
        # The extent is rounded up to a multiple of 0.5, so that an unchanged vector stays still on screen.
        extent = np.ceil(np.abs(update.after).max() * 2 + 0.2) / 2
        scale = np.array([plot_rect.width() - 4 * em, em - plot_rect.height()]) / (2 * extent)
        old_pixels = update.before * scale + plot_rect.center().toTuple()
        new_pixels = update.after * scale + plot_rect.center().toTuple()

        updated_colours = _get_updated_colours(text, update)
        colours = dict(updated_colours)  # the updated vectors come first, to get the best label positions
        for word_id in range(len(text.vocabulary)):
            colours.setdefault((_INPUT_LAYER, word_id), theme.get_theme().muted)

        placer = LabelPlacer(plot_rect, em / 2)
        labels = []
        for (layer, word_id), colour in colours.items():
            point = QPointF(*new_pixels[layer, word_id])
            self._draw_arrow(painter, QPointF(*old_pixels[layer, word_id]), point, colour)
            marker_rect = self._draw_marker(painter, point, layer, colour)
            placer.reserve_rect(marker_rect.x(), marker_rect.y(), marker_rect.width(), marker_rect.height())
            style = get_text_style(self, bold=(layer, word_id) in updated_colours)
            word = text.vocabulary.words[word_id]
            if layer == _OUTPUT_LAYER:
                word = tr("{word} (out)", word=word)
            labels.append(Label(word, point.x(), point.y(), style, colour, is_priority=True, target=None))
        placer.add_labels(labels, len(labels))
        placer.draw_labels(painter)

    def _draw_legend(self, painter: QPainter, plot_rect: QRectF) -> None:
        colours = theme.get_theme()
        em = theme.get_em_size(self)
        x = plot_rect.left() + em / 2
        y = plot_rect.bottom() + em
        for layer, colour, name in (
            (_INPUT_LAYER, colours.accent, tr("input vector")),
            (_OUTPUT_LAYER, colours.categories[_TRUE_WORD_CATEGORY], tr("output: true word")),
            (_OUTPUT_LAYER, colours.categories[_NEGATIVE_CATEGORY], tr("output: negative")),
        ):
            width = get_text_style(self, _LEGEND_FONT_SCALE).measure_width(name) + 2
            self._draw_marker(painter, QPointF(x, y), layer, colour)
            text_rect = QRectF(x + 0.6 * em, y - em, width, 2 * em)
            self.draw_text(painter, text_rect, name, ALIGN_LEFT, colour, _LEGEND_FONT_SCALE)
            x += width + 2 * em

    def _draw_marker(self, painter: QPainter, centre: QPointF, layer: int, colour: str) -> QRectF:
        """Draw the marker of `layer` at `centre`, and return its bounding rectangle."""
        size = theme.get_em_size(self) * 0.5
        rect = QRectF(centre.x() - size / 2, centre.y() - size / 2, size, size)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        if layer == _INPUT_LAYER:
            painter.drawEllipse(rect)
        else:
            painter.drawRect(rect)
        return rect

    def _draw_arrow(self, painter: QPainter, start: QPointF, end: QPointF, colour: str) -> None:
        """Draw an arrow from `start` to just before the marker at `end`, unless it would be too short."""
        em = theme.get_em_size(self)
        reverse_line = QLineF(end, start)
        if reverse_line.length() <= 0.5 * em:
            return
        tip = reverse_line.pointAt(0.35 * em / reverse_line.length())
        painter.setPen(QPen(QColor(colour), em / 8, c=Qt.PenCapStyle.RoundCap))
        painter.drawLine(tip, start)
        for angle in (-_ARROWHEAD_DEGREES, _ARROWHEAD_DEGREES):
            painter.drawLine(QLineF.fromPolar(em / 2, reverse_line.angle() + angle).translated(tip))


def _get_updated_colours(text: BoardText, update: Update) -> dict[tuple[int, int], str]:
    """Return the colour of each vector that `update` changes, by (layer, word id)."""
    current_theme = theme.get_theme()
    colours = {
        (_INPUT_LAYER, text.ids[position]): current_theme.accent for position in update.input_positions
    }
    for index, prediction in enumerate(update.predictions):
        category = _TRUE_WORD_CATEGORY if index == 0 else _NEGATIVE_CATEGORY
        colours[_OUTPUT_LAYER, prediction.word] = current_theme.categories[category]
    return colours
