"""The list of a concordance's lines."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QRectF, Qt
from PySide6.QtGui import QPainter, QResizeEvent

from embexplorer.core.messages import Message
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.factories import format_tooltip
from embexplorer.gui.widgets.painted_table import PaintedTable
from embexplorer.gui.widgets.text_direction import embed_right_to_left, is_right_to_left
from embexplorer.gui.widgets.text_metrics import ALIGN_LEFT, get_text_style
from embexplorer.queries.passages import PassagesResult

_ROW_HEIGHT_EMS = 2.7
_WIDE_ROW_HEIGHT_EMS = 1.7
_MIN_WIDE_EMS = 50  # from this width, the document's name is beside the line instead of below it
_WIDE_CAPTION_FRACTION = 0.2  # of the width


class _PassageModel(QAbstractTableModel):
    """One row for each hit. Only visible rows are decoded, so the row count has no cost."""

    result: PassagesResult | None = None

    def set_result(self, result: PassagesResult) -> None:
        """Replace the rows with the hits of `result`."""
        self.beginResetModel()
        self.result = result
        self.endResetModel()

    def rowCount(self, _parent: Any = None) -> int:
        return 0 if self.result is None else len(self.result.concordance)

    def columnCount(self, _parent: Any = None) -> int:
        return 1

    def data(self, index: Any, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        is_tooltip = role == Qt.ItemDataRole.ToolTipRole
        if self.result is None or not (is_tooltip or role == Qt.ItemDataRole.AccessibleTextRole):
            return None
        _, *segments = self.result.concordance.get_passage(index.row())
        text = "".join(segments)
        return format_tooltip(Message("…{text}…\nClick to read on.", text=text)) if is_tooltip else text


class PassageList(PaintedTable):
    """Paints each hit in the centre of its context, with the name and metadata of its document."""

    def __init__(self) -> None:
        super().__init__(Message("Passages"))
        self._model = _PassageModel(self)
        self.setModel(self._model)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().hide()
        self._update_row_height()

    def set_result(self, result: PassagesResult) -> None:
        """List the hits of `result`."""
        self._update_row_height()
        self._model.set_result(result)

    def paint_column(self, painter: QPainter, column: int, cell_rects: Mapping[int, QRectF]) -> None:
        """Paint the hits whose row indices are the keys of `cell_rects`."""
        result = self._model.result
        if result is None:
            return
        colours = theme.get_theme()
        em = theme.get_em_size(self)
        context_style = get_text_style(self)
        hit_style = get_text_style(self, bold=True)
        caption_style = get_text_style(self, 0.78)
        for row, cell_rect in cell_rects.items():
            rect = cell_rect.adjusted(2, 0, -2, 0)
            if cell_rect.height() < 2 * em:
                caption_width = _WIDE_CAPTION_FRACTION * rect.width()
                caption_rect = QRectF(rect.left(), rect.top(), caption_width - em, rect.height())
                rect.adjust(caption_width, 0, 0, 0)
            else:
                caption_rect = QRectF(rect.left(), rect.top() + 1.35 * em, rect.width(), em * 1.1)
            context_bytes = int(3 * rect.width() / em) + 40  # enough to fill the line in any script
            passage = result.concordance.get_passage(row, context_bytes)
            # Both words of a pair stay visible, at the expense of the text between them.
            between_width = rect.width() - hit_style.measure_width(passage.first + passage.second) - 1
            between = context_style.elide_text(passage.between, between_width - em / 3)
            if between != passage.between:
                between += " "
            hit = [(passage.first, hit_style), (between, context_style), (passage.second, hit_style)]
            hit_width = sum(style.measure_width(text) for text, style in hit)
            context_width = max((rect.width() - hit_width) / 2, 0)
            left_context = context_style.elide_text(passage.before, context_width, at_start=True)
            x = rect.left() + context_width - context_style.measure_width(left_context)
            is_mirrored = is_right_to_left("".join(passage[1:]))
            for text, style in [(left_context, context_style), *hit, (passage.after, context_style)]:
                visible_text = style.elide_text(text, rect.right() - x + 1)
                colour = colours.accent if style is hit_style else colours.text
                width = style.measure_width(visible_text)
                left = x
                if is_mirrored:
                    left = rect.left() + rect.right() - x - width
                    visible_text = embed_right_to_left(visible_text)
                style.draw_text(painter, left, rect.top() + 0.75 * em, visible_text, colour)
                x += width
            caption = result.describe_document(passage.document)
            caption_style.draw_aligned(painter, caption_rect, caption, ALIGN_LEFT, colours.muted)
            separator_rect = QRectF(cell_rect.left(), cell_rect.bottom() - 1, cell_rect.width(), 1)
            painter.fillRect(separator_rect, theme.create_colour(colours.border, 0.7))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._update_row_height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_row_height()
        super().resizeEvent(event)

    def _update_row_height(self) -> None:
        em = theme.get_em_size(self)
        height_ems = _WIDE_ROW_HEIGHT_EMS if self.width() >= _MIN_WIDE_EMS * em else _ROW_HEIGHT_EMS
        self.verticalHeader().setDefaultSectionSize(round(height_ems * em))
