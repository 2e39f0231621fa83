"""The chain rule for a sentence: a card for each token's probability, and the totals."""

import math
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QResizeEvent

from embexplorer.core.explanation import format_number
from embexplorer.core.messages import Message, tr, translate
from embexplorer.gui.plotting.canvas import ACTIVATION_KEYS, ARROW_KEY_STEPS, Canvas
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.text_direction import is_right_to_left
from embexplorer.gui.widgets.text_metrics import ALIGN_CENTRE, ALIGN_LEFT, get_text_style
from embexplorer.language.model import format_conditional
from embexplorer.language.results import Score, ScoredToken

_CARD_HEIGHT = 5.3  # ems
_SMALL_TEXT_SIZE = 0.78  # ems
_FULL_BAR_SURPRISAL = 20  # bits
_MAX_SCALE = 2.2
_MIN_COLUMN_HEIGHT = 100  # pixels; with less spare height, a surprisal is a horizontal bar
_MAX_COLUMN_HEIGHT = 10  # ems
_MAX_CONTEXT_TOKENS = 3  # in a card's heading


class TokenStatus(NamedTuple):
    """A short caption for a token's card, and whether the card has the warning colours."""

    text: str
    is_warning: bool


class _Total(NamedTuple):
    """A statistic of the whole sentence, with its label and formatted value."""

    total_id: str
    label: str
    value: str


_Item = int | _Total  # an int is a token's position in the sentence


def get_token_status(token: ScoredToken) -> TokenStatus:
    """Return the caption that says how the probability of `token` is exceptional, if it is."""
    if token.probability == 0:
        return TokenStatus(Message("zero"), True)
    if math.isnan(token.probability):
        return TokenStatus(Message("new context"), True)
    if token.is_unknown:
        return TokenStatus(Message("unknown"), True)
    if token.is_backed_off and token.order:
        return TokenStatus(Message("↓ {order}-gram", order=token.order), False)
    if token.is_backed_off:
        return TokenStatus(Message("↓ uniform"), False)
    if token.is_context_unseen:
        return TokenStatus(Message("new context"), True)
    return TokenStatus("", False)


def _describe_probability(token: ScoredToken) -> str:
    return f"{format_conditional(token.token, token.context)} = {format_number(token.probability)}"


class TokenChain(Canvas):
    """The totals of a Score above its tokens' cards, wrapped like text."""

    token_activated = Signal(int)  # the token's position
    total_activated = Signal(str)  # "probability", "log10" or "perplexity"

    def __init__(self) -> None:
        super().__init__(Message("The sentence's probabilities"))
        self.score = Score(())
        self.selected_position: int | None = None
        self.selected_word = ""
        self._item_widths: dict[_Item, float] = {}  # before scaling
        self._item_rects: dict[_Item, QRectF] = {}
        self._cursor_index = 0  # of the item that has the keyboard focus
        self._scale = 1.0
        self._column_height = 0.0  # pixels added to each card for its surprisal; 0 for a horizontal bar
        self._has_conditionals = False
        self._is_right_to_left = False

    def set_score(self, score: Score, selected_position: int | None, selected_word: str) -> None:
        """Show `score`. Highlight the token at `selected_position`, or else every `selected_word`."""
        is_new_score = score is not self.score
        affects_highlight = selected_word != self.selected_word and any(
            token.token in (selected_word, self.selected_word) for token in score.tokens
        )
        if is_new_score or affects_highlight or selected_position != self.selected_position:
            self.update()
        self.score = score
        self.selected_position = selected_position
        self.selected_word = selected_word
        if is_new_score:
            self._is_right_to_left = is_right_to_left("".join(token.token for token in score.tokens[:-1]))
            self._measure_items()

    def set_conditionals_visible(self, is_visible: bool) -> None:
        """Head each card with p(token | context) if `is_visible`, and otherwise with the token."""
        if is_visible != self._has_conditionals:
            self._has_conditionals = is_visible
            self._measure_items()
            self.update()

    def get_token_position(self, position: int) -> QPoint:
        """Return the centre, in pixels, of the card of the token at `position` in the sentence."""
        return self._item_rects[position].center().toPoint()

    def get_total_position(self, total_id: str) -> QPoint:
        """Return the centre, in pixels, of the total `total_id`."""
        totals = {total.total_id: total for total in _list_totals(self.score)}
        return self._item_rects[totals[total_id]].center().toPoint()

    def get_tooltip(self, position: QPointF) -> str:
        """Return the probability, surprisal and note of the token at the pixel `position`."""
        item = self._find_item(position)
        if item is None:
            return ""
        if isinstance(item, _Total):
            return Message("Click to see the arithmetic.")
        token = self.score.tokens[item]
        lines = [
            _describe_probability(token),
            tr("Surprisal: {surprisal} bits", surprisal=format_number(token.surprisal, 3)),
        ]
        if token.note:
            lines.append(translate(token.note))
        return "\n".join(lines)

    def describe_values(self) -> str:
        """Return the totals, then each token's probability."""
        lines = [f"{translate(total.label)} {total.value}" for total in _list_totals(self.score)]
        return "\n".join([*lines, *map(_describe_probability, self.score.tokens)])

    def draw_content(self, painter: QPainter, is_export: bool) -> None:
        """Draw the totals and the cards."""
        cursor_index = self._cursor_index if self.hasFocus() and not is_export else None
        for index, (item, rect) in enumerate(self._item_rects.items()):
            if isinstance(item, _Total):
                self._draw_total(painter, rect, item, index == cursor_index)
            else:
                self._draw_token(painter, rect, item, index == cursor_index)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._update_layout()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._measure_items()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        item = self._find_item(event.position())
        if item is not None and event.button() == Qt.MouseButton.LeftButton:
            self._cursor_index = list(self._item_rects).index(item)
            self._activate_item(item)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        items = list(self._item_rects)
        if event.key() in ARROW_KEY_STEPS and items:
            dx, dy = ARROW_KEY_STEPS[Qt.Key(event.key())]
            if self._is_right_to_left and not isinstance(items[self._cursor_index % len(items)], _Total):
                dx = -dx
            self._cursor_index = (self._cursor_index + dx + dy) % len(items)
            self.announce_position(self._item_rects[items[self._cursor_index]].center())
            self.update()
        elif event.key() in ACTIVATION_KEYS and self._cursor_index < len(items):
            self._activate_item(items[self._cursor_index])
        else:
            super().keyPressEvent(event)

    def _format_heading(self, token: ScoredToken) -> str:
        if not self._has_conditionals:
            return token.token
        context = token.context
        if len(context) > _MAX_CONTEXT_TOKENS:
            context = ("…", *context[-_MAX_CONTEXT_TOKENS:])
        return format_conditional(token.token, context)

    def _find_item(self, position: QPointF) -> _Item | None:
        return next((item for item, rect in self._item_rects.items() if rect.contains(position)), None)

    def _activate_item(self, item: _Item) -> None:
        if isinstance(item, _Total):
            self.total_activated.emit(item.total_id)
        else:
            self.token_activated.emit(item)

    def _measure_items(self) -> None:
        """Update the width of every total and card, and then the layout."""
        em = theme.get_em_size(self)
        padding = 0.6 * em
        bold_style = get_text_style(self, bold=True)
        small_style = get_text_style(self, _SMALL_TEXT_SIZE)
        self._item_widths = {
            total: bold_style.measure_width(f"{total.label}  {total.value}") + padding
            for total in _list_totals(self.score)
        }
        for position, token in enumerate(self.score.tokens):
            content_width = max(
                bold_style.measure_width(self._format_heading(token)),
                bold_style.measure_width(format_number(token.probability, 2)),
                small_style.measure_width(translate(get_token_status(token).text)),
                3.1 * em,
            )
            self._item_widths[position] = content_width + padding
        self._update_layout()

    def _update_layout(self) -> None:
        """Wrap the totals, then the cards from a new line, and scale a short sentence to fill the widget."""
        em = theme.get_em_size(self)
        available_width = self.width()
        boxes: dict[_Item, tuple[float, float, float, float]] = {}
        x = 1.0
        y = 1.0
        right = 1.0
        for item, width in self._item_widths.items():
            height = 1.6 * em if isinstance(item, _Total) else _CARD_HEIGHT * em
            gap = 0.4 * em if isinstance(item, _Total) else 0.8 * em
            if item == 0:
                x = 1
                y += 1.9 * em
            elif x > 1 and x + width + gap > available_width:
                x = 1
                y = y + height + 0.3 * em
            clipped_width = min(width, available_width - 2)
            boxes[item] = (x, y, clipped_width, height)
            right = max(right, x + clipped_width)
            x = x + width + gap
        if boxes:
            self.setMinimumHeight(math.ceil(y + _CARD_HEIGHT * em) + 1)
            x_scale = available_width / (right + 0.8 * em)
            y_scale = self.height() / self.minimumHeight()
            self._scale = max(min(x_scale, y_scale, _MAX_SCALE), 1)
        self._item_rects = {
            item: QRectF(*[self._scale * length for length in box]) for item, box in boxes.items()
        }
        self._extend_cards()
        if self._is_right_to_left:
            for position in range(len(self.score.tokens)):
                rect = self._item_rects[position]
                rect.moveRight(available_width - rect.left())

    def _extend_cards(self) -> None:
        """Give the spare height below a single line of cards to their surprisal columns."""
        rects = [self._item_rects[position] for position in range(len(self.score.tokens))]
        spare_height = self.height() - rects[0].bottom() - 2 if rects else 0
        if spare_height < _MIN_COLUMN_HEIGHT or rects[-1].top() > rects[0].top():
            spare_height = 0
        self._column_height = min(spare_height, _MAX_COLUMN_HEIGHT * theme.get_em_size(self) * self._scale)
        for rect in rects:
            rect.setHeight(rect.height() + self._column_height)

    def _draw_background(self, painter: QPainter, rect: QRectF, colour: str, has_outline: bool) -> None:
        radius = 0.4 * (theme.get_em_size(self) * self._scale)
        painter.setPen(QPen(QColor(theme.get_theme().accent), 1.5) if has_outline else Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawRoundedRect(rect, radius, radius)

    def _draw_total(self, painter: QPainter, rect: QRectF, total: _Total, has_focus: bool) -> None:
        colours = theme.get_theme()
        em = theme.get_em_size(self) * self._scale
        label_style = get_text_style(self, self._scale)
        value_style = get_text_style(self, self._scale, bold=True)
        self._draw_background(painter, rect, colours.surface, has_focus)
        label_style.draw_aligned(
            painter, rect.adjusted(0.3 * em, 0, 0, 0), total.label, ALIGN_LEFT, colours.muted
        )
        indent = label_style.measure_width(f"{total.label}  ") + 0.3 * em
        value_style.draw_aligned(
            painter, rect.adjusted(indent, 0, em, 0), total.value, ALIGN_LEFT, colours.text
        )

    def _draw_token(self, painter: QPainter, rect: QRectF, position: int, has_focus: bool) -> None:
        """Draw the card of the token at `position`, and the multiplication sign after it."""
        colours = theme.get_theme()
        scale = self._scale
        em = theme.get_em_size(self) * scale
        token = self.score.tokens[position]
        status = get_token_status(token)
        if self.selected_position is None:
            is_selected = token.token == self.selected_word
        else:
            is_selected = position == self.selected_position
        if status.is_warning:
            background = colours.warning_tint
            value_colour = colours.warning
            status_colour = colours.warning
        else:
            background = colours.accent_tint if is_selected else colours.window
            value_colour = colours.accent
            status_colour = colours.muted

        def get_line_rect(top_ems: float) -> QRectF:
            return QRectF(rect.left(), rect.top() + top_ems * em, rect.width(), 1.2 * em)

        self._draw_background(painter, rect, background, is_selected or has_focus)
        self.draw_text(painter, get_line_rect(0.2), self._format_heading(token), size=scale, bold=True)
        probability_rect = get_line_rect(1.45)
        self.draw_text(
            painter, probability_rect, format_number(token.probability, 2), colour=value_colour, size=scale
        )

        if math.isnan(token.probability):
            surprisal_text = "0 / 0"
        else:
            surprisal = "∞" if math.isinf(token.surprisal) else f"{token.surprisal:.1f}"
            surprisal_text = tr("{surprisal} bits", surprisal=surprisal)
            self._draw_surprisal_bar(painter, rect, token.surprisal, value_colour)

        small_style = get_text_style(self, _SMALL_TEXT_SIZE * scale)
        small_style.draw_aligned(painter, get_line_rect(2.55), surprisal_text, ALIGN_CENTRE, colours.muted)
        status_rect = get_line_rect(4.05).translated(0, self._column_height)
        small_style.draw_aligned(painter, status_rect, translate(status.text), ALIGN_CENTRE, status_colour)
        if position < len(self.score.tokens) - 1:
            sign_left = rect.left() - 0.8 * em if self._is_right_to_left else rect.right()
            sign_rect = QRectF(sign_left, probability_rect.top(), 0.8 * em, 1.2 * em)
            self.draw_text(painter, sign_rect, "×", ALIGN_CENTRE, colours.muted, 0.85 * scale)

    def _draw_surprisal_bar(self, painter: QPainter, rect: QRectF, surprisal: float, colour: str) -> None:
        em = theme.get_em_size(self) * self._scale
        bar_rect = QRectF(rect.left() + 0.4 * em, rect.top() + 3.75 * em, rect.width() - 0.8 * em, 0.25 * em)
        bar_rect.translate(0, self._column_height)
        painter.fillRect(bar_rect, QColor(theme.get_theme().border))
        if self._column_height:
            height = self._column_height * min(surprisal / _get_column_limit(self.score), 1)
            bar_rect = QRectF(rect.center().x() - 0.7 * em, bar_rect.top() - height, 1.4 * em, height)
        else:
            bar_rect.setWidth(bar_rect.width() * min(surprisal / _FULL_BAR_SURPRISAL, 1))
        painter.fillRect(bar_rect, QColor(colour))


def _get_column_limit(score: Score) -> float:
    """Return the surprisal, in bits, of a full column. Only an infinite surprisal reaches it."""
    return 1 + max((token.surprisal for token in score.tokens if math.isfinite(token.surprisal)), default=0)


def _list_totals(score: Score) -> list[_Total]:
    """Return the totals of `score` with translated labels; none if it has no tokens."""
    if not score.tokens:
        return []
    has_underflowed = score.probability == 0 and score.log10 != -math.inf
    probability = f"10^{score.log10:.0f}" if has_underflowed else format_number(score.probability, 3)
    return [
        _Total("probability", tr("Probability"), probability),
        _Total("log10", "log₁₀", format_number(score.log10)),
        _Total("perplexity", tr("Perplexity"), format_number(score.perplexity)),
    ]
