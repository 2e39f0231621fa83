"""A scatter plot of each word's frequency in the target against that in the reference."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from embexplorer.analysis.keyness import REFERENCE, TARGET
from embexplorer.analysis.statistics import SIGNIFICANCE_LEVEL
from embexplorer.core.messages import Message, tr
from embexplorer.gui.plotting.canvas import Canvas
from embexplorer.gui.plotting.labels import Label, LabelPlacer, PointTarget
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.text_metrics import ALIGN_RIGHT, get_text_style
from embexplorer.queries.keyness import KeynessResult

_TEXT_SIZE = 0.85  # ems
_MAX_POINT_COUNT = 3000  # of frequent words; the labelled ones are added
_CANDIDATES_PER_SIDE = 25  # words that may get a label
_PRIORITY_LABEL_COUNT = 20  # these may move away from their points, which no label covers
_HIT_RADIUS = 8  # pixels
_MARGIN_DECADES = 0.15
_LEGEND_EMS = 1.1


class KeynessPlot(Canvas):
    """Logarithmic axes, with equal frequencies on the diagonal. A count of 0 is drawn as ½."""

    row_clicked = Signal(int)  # a row of the result

    def __init__(self) -> None:
        super().__init__(Message("Frequency against frequency"))
        self._result: KeynessResult | None = None
        self._selected_word = ""
        self._rows = np.zeros(0, np.int64)  # (points,): the drawn rows of the result
        self._pixels = np.zeros((0, 2))  # (points, 2)
        self.label_rects: dict[int, QRectF] = {}  # by row

    def set_result(self, result: KeynessResult) -> None:
        """Plot the most frequent words of `result`, and label those at both ends of its ranking."""
        self._result = result
        self.update()

    def set_selected_word(self, word: str) -> None:
        """Label `word`, whatever its rank."""
        if word != self._selected_word:
            self._selected_word = word
            self.update()

    def draw_content(self, painter: QPainter, is_export: bool) -> None:
        """Draw the axes, the points and the labels."""
        result = self._result
        if result is None:
            return
        keyness = result.keyness
        labelled_rows = self._select_labelled_rows(result, is_export)
        rows = np.union1d(np.flatnonzero(result.ranking < _MAX_POINT_COUNT), labelled_rows)
        word_ids = result.ranking[rows]
        exponents = np.log10(np.maximum(keyness.counts[word_ids], 0.5) / keyness.token_counts * 1e6)
        low = exponents.min(axis=0) - _MARGIN_DECADES
        high = exponents.max(axis=0) + _MARGIN_DECADES

        em = theme.get_em_size(self)
        rect = QRectF(self.rect()).adjusted(5.2 * em, 0.5 * em, -2 * em, -2.8 * em)
        # Each side's legend has a strip of its own, which no point enters.
        legend_fraction = min(_LEGEND_EMS * em / max(rect.height(), 1), 0.25)
        legend_decades = (high - low)[TARGET] * legend_fraction / (1 - 2 * legend_fraction)
        low[TARGET] -= legend_decades
        high[TARGET] += legend_decades
        origin = np.array([rect.left(), rect.bottom()])
        scale = np.array([rect.width(), -rect.height()]) / (high - low)
        pixels = origin + (exponents - low) * scale  # REFERENCE is the x column, and TARGET the y column
        self._draw_axes(painter, result, rect, low, scale)
        diagonal = origin + (np.array([[low.max()], [max(high.min(), low.max())]]) - low) * scale
        painter.setPen(QPen(QColor(theme.get_theme().marker), 1, Qt.PenStyle.DashLine))
        painter.drawLine(QPointF(*diagonal[0]), QPointF(*diagonal[1]))

        # 0: no reliable difference; 1: typical of the target; 2: typical of the reference.
        is_significant = keyness.q_values[word_ids] < SIGNIFICANCE_LEVEL
        categories = np.where(is_significant, np.where(keyness.log_likelihoods[word_ids] > 0, 1, 2), 0)
        colours = (theme.get_theme().muted, *theme.get_theme().categories[:2])
        for category, colour in enumerate(colours):
            _draw_points(painter, pixels[categories == category], theme.create_colour(colour, 0.25), em / 5)

        placer = LabelPlacer(rect, em / 2)
        self._draw_legend(painter, placer, result, rect, colours)
        labels: list[Label] = []
        for row, point in zip(labelled_rows.tolist(), np.searchsorted(rows, labelled_rows), strict=True):
            word = keyness.vocabulary.words[word_ids[point]]
            style = get_text_style(self, _TEXT_SIZE, bold=word == self._selected_word and not is_export)
            colour = colours[categories[point]]
            x, y = pixels[point].tolist()
            if len(labels) < _PRIORITY_LABEL_COUNT:
                placer.reserve_rect(x - 1, y - 1, 2, 2)
            labels.append(
                Label(
                    word, x, y, style, colour, len(labels) < _PRIORITY_LABEL_COUNT, PointTarget("word", row)
                )
            )
        placer.add_labels(labels, len(labels), padding=em / 6)
        for _, label in placer.placed_labels:
            _draw_points(painter, np.array([[label.x, label.y]]), QColor(label.colour), em / 3)
        placer.draw_labels(painter)
        if not is_export:
            self._rows = rows
            self._pixels = pixels
            self.label_rects = {
                label.target.point_index: label_rect
                for label_rect, label in placer.placed_labels
                if label.target
            }

    def get_tooltip(self, position: QPointF) -> str:
        """Describe the word at `position`."""
        row = self._find_row(position)
        if row is None or self._result is None:
            return ""
        item = self._result.rows[row]
        return Message(
            "{word}: {count:,} against {reference_count:,}; q = {q:.3f}",
            word=item.word,
            count=item.count,
            reference_count=item.reference_count,
            q=item.q,
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        row = self._find_row(event.position())
        if event.button() == Qt.MouseButton.LeftButton and row is not None:
            self.row_clicked.emit(row)

    def _select_labelled_rows(self, result: KeynessResult, is_export: bool) -> np.ndarray:
        """Return the rows to label in order of priority: the selected word, then both ends alternately."""
        row_count = len(result.ranking)
        ranks = np.arange(min(_CANDIDATES_PER_SIDE, row_count))
        rows = np.column_stack([ranks, row_count - 1 - ranks]).ravel().tolist()
        if not is_export:
            selected_id = result.keyness.vocabulary.ids.get(self._selected_word, -1)
            rows = np.flatnonzero(result.ranking == selected_id).tolist() + rows
        return np.array(list(dict.fromkeys(rows)), np.int64)

    def _find_row(self, position: QPointF) -> int | None:
        """Return the row of the label at the pixel `position`, or else of a point near it."""
        for row, rect in self.label_rects.items():
            if rect.contains(position):
                return row
        distances = np.linalg.norm(self._pixels - (position.x(), position.y()), axis=1)
        return int(self._rows[distances.argmin()]) if (distances <= _HIT_RADIUS).any() else None

    def _draw_axes(
        self, painter: QPainter, result: KeynessResult, rect: QRectF, low: np.ndarray, scale: np.ndarray
    ) -> None:
        """Draw a grid line at each power of 10. `low` and `scale` map (x, y) exponents into `rect`."""
        colours = theme.get_theme()
        em = theme.get_em_size(self)
        style = get_text_style(self, _TEXT_SIZE)

        def draw_caption(text_rect: QRectF, text: str, alignment: float = 0.5) -> None:
            self.draw_text(painter, text_rect, text, alignment, colours.muted, _TEXT_SIZE)

        for axis, length in ((REFERENCE, rect.width()), (TARGET, rect.height())):
            decade_size = abs(scale[axis])
            exponents = range(math.ceil(low[axis]), math.floor(low[axis] + length / decade_size) + 1)
            texts = [f"{10.0**exponent:,.10g}" for exponent in exponents]
            label_size = max(map(style.measure_width, texts), default=0) if axis == REFERENCE else em / 2
            label_step = math.ceil((label_size + 0.7 * em) / decade_size)
            for exponent, label in zip(exponents, texts, strict=True):
                offset = (exponent - low[axis]) * decade_size
                text = "" if exponent % label_step else label
                painter.setPen(theme.create_colour(colours.border, 0.6))
                if axis == REFERENCE:
                    x = rect.left() + offset
                    painter.drawLine(QPointF(x, rect.top()), QPointF(x, rect.bottom()))
                    draw_caption(QRectF(x - 3 * em, rect.bottom(), 6 * em, 1.4 * em), text)
                else:
                    y = rect.bottom() - offset
                    painter.drawLine(QPointF(rect.left(), y), QPointF(rect.right(), y))
                    draw_caption(QRectF(0, y - em, rect.left() - em / 3, 2 * em), text, ALIGN_RIGHT)
        x_title = Message("Per million words in {group}", group=result.reference.name)
        draw_caption(QRectF(rect.left(), rect.bottom() + 1.4 * em, rect.width(), 1.4 * em), x_title)
        painter.save()
        painter.rotate(-90)
        y_title = Message("Per million words in {group}", group=result.target.name)
        draw_caption(QRectF(-self.height(), 0, self.height(), 1.4 * em), y_title)
        painter.restore()

    def _draw_legend(
        self,
        painter: QPainter,
        placer: LabelPlacer,
        result: KeynessResult,
        rect: QRectF,
        colours: tuple[str, ...],
    ) -> None:
        """Name each side's colour in its own corner of `rect`, and keep the labels of `placer` away."""
        style = get_text_style(self, _TEXT_SIZE)
        height = 1.5 * style.height
        corners = ((result.target, rect.top(), 0.0), (result.reference, rect.bottom() - height, 1.0))
        for (side, top, alignment), colour in zip(corners, colours[1:], strict=True):
            text = tr("More in {group} (q < {level})", group=side.name, level=SIGNIFICANCE_LEVEL)
            width = min(style.measure_width(text), rect.width())
            text_rect = QRectF(rect.left() + alignment * (rect.width() - width), top, width, height)
            style.draw_aligned(painter, text_rect, text, alignment, colour)
            placer.reserve_rect(text_rect.left(), top, width, height)


def _draw_points(painter: QPainter, pixels: np.ndarray, colour: QColor, diameter: float) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    for x, y in pixels.tolist():
        painter.drawEllipse(QPointF(x, y), diameter / 2, diameter / 2)
