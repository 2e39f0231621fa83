"""Draws a board's text, one sentence on each line, with a frame around the context window."""

from collections.abc import Collection

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from embexplorer.core.messages import Message
from embexplorer.gui.plotting.canvas import Canvas
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.text_metrics import get_text_style
from embexplorer.lessons.board_text import BoardText, ContextWindow

_MIN_FONT_SCALE = 0.3
_MAX_FONT_SCALE = 2.0
_TOKEN_PADDING_EMS = 0.9
_TOKEN_GAP_EMS = 0.35
_LINE_HEIGHT_EMS = 2.15


class TokenView(Canvas):
    """Displays the tokens in the largest font that fits."""

    def __init__(self) -> None:
        super().__init__(Message("The text, and the window on it"))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._text: BoardText | None = None
        self._window: ContextWindow | None = None
        self._highlighted_positions: Collection[int] = ()

    def set_window(
        self, text: BoardText, window: ContextWindow, highlighted_positions: Collection[int]
    ) -> None:
        """Display `text` with `window` framed, and the tokens at `highlighted_positions` in bold."""
        self._text = text
        self._window = window
        self._highlighted_positions = highlighted_positions
        self.update()

    def draw_content(self, painter: QPainter, is_export: bool) -> None:
        """Draw the frame and the tokens."""
        if self._text is None or self._window is None:
            return
        colours = theme.get_theme()
        font_scale, token_rects = self._lay_out_tokens(self._text)
        em = font_scale * theme.get_em_size(self)

        window_positions = (self._window.centre, *self._window.contexts)
        frame = token_rects[min(window_positions)].united(token_rects[max(window_positions)])
        painter.setPen(QPen(QColor(colours.accent), em / 10))
        painter.drawRoundedRect(frame.adjusted(-em / 6, -em / 6, em / 6, em / 6), em / 3, em / 3)

        for position, rect in enumerate(token_rects):
            is_centre = position == self._window.centre
            is_highlighted = position in self._highlighted_positions
            if is_centre or is_highlighted:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colours.accent if is_centre else colours.accent_tint))
                painter.drawRoundedRect(rect, em / 4, em / 4)
            colour = colours.on_accent if is_centre else colours.text
            word = self._text.get_word(position)
            self.draw_text(painter, rect, word, colour=colour, size=font_scale, bold=is_highlighted)

    def _lay_out_tokens(self, text: BoardText) -> tuple[float, list[QRectF]]:
        """Return the largest font scale at which `text` fits, and each token's rectangle at that scale."""
        em = theme.get_em_size(self)
        gap = _TOKEN_GAP_EMS * em
        style = get_text_style(self, bold=True)
        token_widths = [
            style.measure_width(text.get_word(position)) + _TOKEN_PADDING_EMS * em
            for position in range(len(text.ids))
        ]
        text_width = max(
            sum(token_widths[position] + gap for position in sentence) for sentence in text.sentences
        )
        text_height = len(text.sentences) * _LINE_HEIGHT_EMS * em
        font_scale = min(self.width() / (text_width + gap), self.height() / text_height, _MAX_FONT_SCALE)
        font_scale = max(font_scale, _MIN_FONT_SCALE)

        line_height = _LINE_HEIGHT_EMS * em * font_scale
        left = (self.width() - (text_width - gap) * font_scale) / 2
        top = (self.height() - text_height * font_scale) / 2
        token_rects = []
        for line_index, sentence in enumerate(text.sentences):
            x = left
            y = top + (line_index + 0.14) * line_height
            for position in sentence:
                token_rects.append(QRectF(x, y, token_widths[position] * font_scale, 0.72 * line_height))
                x += (token_widths[position] + gap) * font_scale
        return font_scale, token_rects
