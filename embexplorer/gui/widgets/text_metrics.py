"""Measuring and drawing single lines of text. Widths are cached, as Qt shapes a text at every measurement."""

import re
from functools import lru_cache, partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QTextLayout
from PySide6.QtWidgets import QWidget

from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.text_direction import embed_right_to_left, is_right_to_left

# An alignment is the fraction of the spare width that precedes the text.
ALIGN_LEFT = 0.0
ALIGN_CENTRE = 0.5
ALIGN_RIGHT = 1.0

HIDES_NUMBERS_PROPERTY = "hides_numbers"  # of a widget whose text styles draw ? for each number

# A number that is not part of a word, such as "2-gram", "σ1" or "¶3".
_NUMBER_PATTERN = re.compile(r"(?<![\w.,¶])[−-]?(?:∞|\d[\d.,/]*+(?:e[−+-]?\d+)?)(?![\w-])")


class TextStyle:
    """A `font` of one pixel size, with its metrics. Texts are drawn as given, without translation.

    `measure_width(text)` returns the width of `text` in pixels.
    """

    def __init__(self, font: QFont) -> None:
        self.font = font
        self.height = font.pixelSize()
        self._metrics = QFontMetricsF(font)
        self._baseline_offset = (self._metrics.ascent() - self._metrics.descent()) / 2  # from the centre
        # Wrapping the method itself would read its docstring, for which PySide parses all its signatures.
        self.measure_width = lru_cache(4096)(partial(QFontMetricsF.horizontalAdvance, self._metrics))

    def elide_text(self, text: str, width: float, at_start: bool = False) -> str:
        """Shorten `text` to `width` pixels with an ellipsis at its end, or its start if `at_start`."""
        mode = Qt.TextElideMode.ElideLeft if at_start else Qt.TextElideMode.ElideRight
        return self._metrics.elidedText(text, mode, width)

    def wrap_text(self, text: str, width: float) -> list[str]:
        """Break `text` into lines of at most `width` pixels. A longer word has a line of its own."""
        text = " ".join(text.split())
        code_units = text.encode("utf-16-le", "surrogatepass")  # Qt's offsets count these
        layout = QTextLayout(text, self.font)
        layout.beginLayout()
        lines = []
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            start = 2 * line.textStart()
            line_units = code_units[start : start + 2 * line.textLength()]
            lines.append(line_units.decode("utf-16-le", "surrogatepass").rstrip())
        layout.endLayout()
        return lines

    def draw_text(
        self, painter: QPainter, x: float, centre_y: float, text: str, colour: str | QColor
    ) -> None:
        """Draw `text` starting at `x` and vertically centred on `centre_y`."""
        if is_right_to_left(text):
            text = embed_right_to_left(text)
        painter.setFont(self.font)
        painter.setPen(colour)
        painter.drawText(QPointF(x, centre_y + self._baseline_offset), text)

    def draw_aligned(
        self, painter: QPainter, rect: QRectF, text: str, alignment: float, colour: str | QColor
    ) -> None:
        """Draw `text` on one line in `rect` with the horizontal `alignment`, elided if it is too wide."""
        width = rect.width()
        if not text.isprintable():
            text = " ".join(text.split())
        if self.measure_width(text) > width + 1:
            text = self.elide_text(text, width + 1)
        x = rect.left() + (width - self.measure_width(text)) * alignment
        self.draw_text(painter, x, rect.top() + rect.height() / 2, text, colour)


class _MaskedTextStyle(TextStyle):
    """Draws a question mark for each number. Widths are the real text's, so revealing it moves nothing."""

    def draw_text(
        self, painter: QPainter, x: float, centre_y: float, text: str, colour: str | QColor
    ) -> None:
        masked_text = _NUMBER_PATTERN.sub("?", text)
        offset = (self.measure_width(text) - self.measure_width(masked_text)) / 2
        super().draw_text(painter, x + offset, centre_y, masked_text, colour)


def get_text_style(widget: QWidget, size: float = 1, bold: bool = False) -> TextStyle:
    """Return the cached style of the font of `widget` at `size` ems."""
    pixel_size = max(round(theme.get_em_size(widget) * size), 1)
    style_class = _MaskedTextStyle if widget.property(HIDES_NUMBERS_PROPERTY) else TextStyle
    return _create_text_style(style_class, widget.font(), pixel_size, bold)


@lru_cache(64)
def _create_text_style(
    style_class: type[TextStyle], base_font: QFont, pixel_size: int, bold: bool
) -> TextStyle:
    font = QFont(base_font)
    font.setPixelSize(pixel_size)  # unlike a point size, this is the same on the screen and in a file
    font.setBold(bold)
    return style_class(font)
