"""A view of a Table of texts and numbers, with optional bars and row colours."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QPainter, QResizeEvent
from PySide6.QtWidgets import QApplication, QTableView

from embexplorer.core.explanation import format_number
from embexplorer.core.messages import translate
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.factories import format_tooltip
from embexplorer.gui.widgets.painted_table import PaintedTable
from embexplorer.gui.widgets.text_metrics import ALIGN_LEFT, ALIGN_RIGHT, get_text_style
from embexplorer.storage.tables import Table, format_clipboard_text

CELL_PADDING = 3  # pixels
MAX_CELL_LENGTH = 400  # characters
_SWATCH_SIZE = 9  # pixels
_COLUMN_MARGIN = 14  # pixels added to a column's text width
_SWATCH_COLUMN_MARGIN = 30  # the same for a column with swatches
_MIN_TEXT_COLUMN_EMS = 6
_MEASURED_ROW_COUNT = 60  # rows that determine the column widths
_LONG_TEXT_LENGTH = 18  # a longer text may be elided, so it is its cell's tooltip
_QT_ALIGNMENTS = {
    ALIGN_LEFT: Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter,
    ALIGN_RIGHT: Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter,
}
_Role = Qt.ItemDataRole


class ResultTableModel(QAbstractTableModel):
    """The Qt model of a ResultTable. `ResultTable.set_table` describes the attributes."""

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.table = Table((), ())
        self.formats: Mapping[int, str] = {}
        self.bar_limits: Mapping[int, float] = {}
        self.column_tooltips: Mapping[int, str] = {}
        self.cell_tooltips: Mapping[tuple[int, int], str] = {}
        self.row_colours: Sequence[str] = ()

    def rowCount(self, _parent: Any = None) -> int:
        return len(self.table.rows)

    def columnCount(self, _parent: Any = None) -> int:
        return len(self.table.columns)

    def headerData(self, column: int, _orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if column >= len(self.table.columns):
            return None
        if role == _Role.DisplayRole:
            return self.get_heading(column)
        if role == _Role.TextAlignmentRole:
            return _QT_ALIGNMENTS[self.get_alignment(column)]
        if role == _Role.ToolTipRole:
            return format_tooltip(self.column_tooltips.get(column, ""))
        return None

    def data(self, index: Any, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole:
            return self.get_cell_text(index.row(), index.column())
        if role == _Role.ToolTipRole:
            return format_tooltip(self._get_cell_tooltip(index.row(), index.column()))
        return None

    def get_heading(self, column: int) -> str:
        """Return the translated heading of `column`."""
        return translate(self.table.columns[column])

    def get_cell_text(self, row: int, column: int) -> str:
        """Return the translated text or formatted number at `row` and `column`."""
        value = self.table.rows[row][column]
        if isinstance(value, str):
            return translate(value)
        if not isinstance(value, int | float):
            return "" if value is None else str(value)
        if column in self.formats and math.isfinite(value):
            return format(value, self.formats[column]).replace("-", "−")
        return format_number(value, 3)

    def get_alignment(self, column: int) -> float:
        """Return ALIGN_RIGHT if `column` is numeric and has no bars, otherwise ALIGN_LEFT."""
        is_numeric = bool(self.table.rows) and not isinstance(self.table.rows[0][column], str)
        return ALIGN_RIGHT if is_numeric and column not in self.bar_limits else ALIGN_LEFT

    def has_swatches(self, column: int) -> bool:
        """Return whether `column` shows the row colours."""
        return column == 0 and bool(self.row_colours)

    def _get_cell_tooltip(self, row: int, column: int) -> str:
        if tooltip := self.cell_tooltips.get((row, column)):
            return tooltip
        text = self.get_cell_text(row, column)
        return text if len(text) > _LONG_TEXT_LENGTH else self.column_tooltips.get(column, "")


class ResultTable(PaintedTable):
    """A read-only table whose columns fit their text. The Copy shortcut copies the whole table."""

    cell_activated = Signal(int, int)  # row and column, on a click, Enter or Space

    def __init__(self, accessible_name: str) -> None:
        super().__init__(accessible_name)
        self._model = ResultTableModel(self)
        self._text_widths: list[int] = []
        self.setModel(self._model)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setMinimumSectionSize(10)
        self.clicked.connect(lambda index: self.cell_activated.emit(index.row(), index.column()))

    @property
    def table(self) -> Table:
        """The displayed table."""
        return self._model.table

    def set_table(
        self,
        table: Table,
        formats: Mapping[int, str] | None = None,
        bar_limits: Mapping[int, float] | None = None,
        column_tooltips: Mapping[int, str] | None = None,
        cell_tooltips: Mapping[tuple[int, int], str] | None = None,
        row_colours: Sequence[str] = (),
    ) -> None:
        """Show `table`. The selection is kept if it equals the displayed table.

        `formats` (such as ".2f"), `bar_limits` (the value of a full-length bar) and `column_tooltips` are
        keyed by column, and `cell_tooltips` by (row, column). `row_colours` adds a swatch to each row.
        """
        model = self._model
        current_index = self.currentIndex()
        has_changed = table != model.table
        if has_changed:
            model.beginResetModel()
        model.table = table
        model.formats = formats or {}
        model.bar_limits = bar_limits or {}
        model.column_tooltips = column_tooltips or {}
        model.cell_tooltips = cell_tooltips or {}
        model.row_colours = row_colours
        self._measure_cells()
        if has_changed:
            model.endResetModel()
            if self.hasFocus() and current_index.isValid():  # keyboard navigation resumes at the first row
                self.setCurrentIndex(model.index(0, current_index.column()))
        self._resize_columns()
        self.viewport().update()

    def get_cell_text(self, row: int, column: int) -> str:
        """Return the displayed text at `row` and `column`."""
        return self._model.get_cell_text(row, column)

    def select_cell(self, row: int | None, column: int = 0) -> None:
        """Select the cell at `row` and `column`, or clear the selection if `row` is None."""
        if row is None:
            self.clearSelection()
        else:
            self.setCurrentIndex(self._model.index(row, column))

    def paint_column(self, painter: QPainter, column: int, cell_rects: Mapping[int, QRectF]) -> None:
        """Paint the text, swatches and bars of `column` in `cell_rects`."""
        model = self._model
        style = get_text_style(self)
        text_colour = theme.get_theme().text
        alignment = model.get_alignment(column)
        has_swatches = model.has_swatches(column)
        indent = CELL_PADDING
        if has_swatches:
            indent += _SWATCH_SIZE + CELL_PADDING + 2
        for row, rect in cell_rects.items():
            text = model.get_cell_text(row, column)[:MAX_CELL_LENGTH]
            style.draw_aligned(
                painter, rect.adjusted(indent, 0, -CELL_PADDING, 0), text, alignment, text_colour
            )
            if has_swatches:
                swatch_top = rect.center().y() - _SWATCH_SIZE / 2
                swatch_rect = QRectF(rect.left() + CELL_PADDING, swatch_top, _SWATCH_SIZE, _SWATCH_SIZE)
                painter.fillRect(swatch_rect, model.row_colours[row])
        if column in model.bar_limits:
            self._paint_bars(painter, column, cell_rects)

    def fit_text_columns(self, widths: Sequence[int], available_width: int) -> list[int]:
        """Cap the text columns' `widths` so that all fit `available_width`, unless they become illegible."""
        text_columns = self._find_text_columns()
        min_width = round(_MIN_TEXT_COLUMN_EMS * theme.get_em_size(self))
        for cap in range(min(max(widths, default=0), available_width), min_width - 1, -1):
            capped_widths = [
                min(width, cap) if column in text_columns else width for column, width in enumerate(widths)
            ]
            if sum(capped_widths) <= available_width:
                return capped_widths
        return list(widths)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = self.currentIndex()
        if event.matches(QKeySequence.StandardKey.Copy):
            QApplication.clipboard().setText(format_clipboard_text(self.table))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and index.isValid():
            self.cell_activated.emit(index.row(), index.column())
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resize_columns()
        super().resizeEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        # The event can arrive during the base class's constructor.
        if event.type() == QEvent.Type.FontChange and hasattr(self, "_model"):
            self._measure_cells()
            self._resize_columns()

    def _paint_bars(self, painter: QPainter, column: int, cell_rects: Mapping[int, QRectF]) -> None:
        """Paint each value's bar beside its number, or below the number in a narrow column."""
        model = self._model
        colours = theme.get_theme()
        line_height = self.fontMetrics().height()
        number_width = max(self._text_widths[bar_column] for bar_column in model.bar_limits)
        painter.setPen(Qt.PenStyle.NoPen)
        for row, cell_rect in cell_rects.items():
            value: Any = model.table.rows[row][column]
            if not value or not math.isfinite(value):
                continue
            track_rect = cell_rect.adjusted(number_width, 0, -CELL_PADDING, 0)
            thickness = line_height / 2
            if track_rect.width() < 3 * line_height:
                track_rect = cell_rect.adjusted(CELL_PADDING, line_height, -CELL_PADDING, 0)
                thickness = line_height / 6
            length = max(track_rect.width(), 0) * min(abs(value) / model.bar_limits[column], 1)
            bar_rect = QRectF(track_rect.left(), track_rect.center().y() - thickness / 2, length, thickness)
            painter.setBrush(
                theme.create_colour(colours.accent, 0.75) if value > 0 else QColor(colours.warning)
            )
            painter.drawRoundedRect(bar_rect, 2, 2)

    def _measure_cells(self) -> None:
        """Update the row height and each column's text width."""
        model = self._model
        style = get_text_style(self)
        rows = range(min(model.rowCount(), _MEASURED_ROW_COUNT))
        text_widths = []
        for column in range(model.columnCount()):
            widths = (style.measure_width(model.get_cell_text(row, column)[:200]) for row in rows)
            margin = _SWATCH_COLUMN_MARGIN if model.has_swatches(column) else _COLUMN_MARGIN
            text_widths.append(math.ceil(max(widths, default=0)) + margin)
        self._text_widths = text_widths
        self.verticalHeader().setDefaultSectionSize(round(theme.get_em_size(self) * 1.6))

    def _resize_columns(self) -> None:
        """Give each column its text's width, then distribute the viewport's surplus or deficit."""
        model = self._model
        if not model.table.columns:
            return
        style = get_text_style(self)
        widths = [
            max(text_width, math.ceil(style.measure_width(model.get_heading(column))) + _COLUMN_MARGIN)
            for column, text_width in enumerate(self._text_widths)
        ]
        for column in model.bar_limits:  # bars are comparable only in columns of equal width
            widths[column] = max(widths[bar_column] for bar_column in model.bar_limits)
        widths = self.fit_text_columns(widths, self.viewport().width())
        spare_width = self.viewport().width() - sum(widths)
        flexible_columns = self._select_flexible_columns(widths, spare_width)
        min_width = round(theme.get_em_size(self) * (4.5 if len(widths) < 5 else 11))
        for column, width in enumerate(widths):
            if column in flexible_columns:
                width = max(width + spare_width // len(flexible_columns), min(width, min_width))
            self.setColumnWidth(column, width)

    def _select_flexible_columns(self, widths: Sequence[int], spare_width: int) -> list[int]:
        """Return the columns that share `spare_width`. Only the widest text column shrinks."""
        model = self._model
        if spare_width > 0 and model.bar_limits:
            return list(model.bar_limits)
        if spare_width > 0 and len(widths) > 3:
            return list(range(len(widths)))
        return [max(self._find_text_columns(), key=widths.__getitem__, default=0)]

    def _find_text_columns(self) -> list[int]:
        table = self._model.table
        first_row = table.rows[0] if len(table.rows) else table.columns
        return [column for column, value in enumerate(first_row) if isinstance(value, str)]
