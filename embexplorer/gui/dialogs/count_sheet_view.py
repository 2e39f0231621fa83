"""A spreadsheet-like view of a CountSheet, with paste, copy, delete and undo."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, Qt
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemDelegate, QApplication, QTableView, QWidget

from embexplorer.core.messages import tr
from embexplorer.gui.widgets import theme
from embexplorer.queries.count_sheet import CellEdits, CountSheet
from embexplorer.storage.tables import Table, format_clipboard_text

_MIN_ROW_COUNT = 15
_MIN_COLUMN_COUNT = 9
_SPARE_ROW_COUNT = 5  # empty rows after the last one in use
_SPARE_COLUMN_COUNT = 3
_MAX_UNDO_STEPS = 100
_Role = Qt.ItemDataRole


class CountSheetModel(QAbstractTableModel):
    """The Qt model of `sheet`, with an undo history."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.sheet = CountSheet()
        self._history: list[CountSheet] = []
        self._row_count = _MIN_ROW_COUNT
        self._column_count = _MIN_COLUMN_COUNT

    def set_sheet(self, sheet: CountSheet) -> None:
        """Show `sheet`, as one undoable step."""
        self._history = [*self._history, self.sheet][-_MAX_UNDO_STEPS:]
        self._show_sheet(sheet)

    def apply_edits(self, edits: CellEdits) -> None:
        """Change cells, as one undoable step."""
        self.set_sheet(self.sheet.apply_edits(edits))

    def undo_edit(self) -> None:
        """Restore the previous sheet, if there is one."""
        if self._history:
            self._show_sheet(self._history.pop())

    def rowCount(self, _parent: Any = None) -> int:
        return self._row_count

    def columnCount(self, _parent: Any = None) -> int:
        return self._column_count

    def flags(self, index: Any) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if role != _Role.DisplayRole:
            return None
        if section > 0:
            return str(section)
        return tr("Words") if orientation == Qt.Orientation.Horizontal else tr("Contexts")

    def data(self, index: Any, role: int = _Role.DisplayRole) -> Any:
        if role in (_Role.DisplayRole, _Role.EditRole):
            return self.sheet.get_text(index.row(), index.column())
        if role == _Role.TextAlignmentRole and index.column() > 0:
            return Qt.AlignmentFlag.AlignCenter
        is_label = index.row() == 0 or index.column() == 0
        if role == _Role.BackgroundRole and is_label:
            return QColor(theme.get_theme().window)
        return None

    def setData(self, index: Any, value: Any, _role: int = _Role.EditRole) -> bool:
        if value != self.data(index):
            self.apply_edits({(index.row(), index.column()): value})
        return True

    def _show_sheet(self, sheet: CountSheet) -> None:
        """Display `sheet`. The model never shrinks, so the current index stays valid."""
        self.layoutAboutToBeChanged.emit()
        self.sheet = sheet
        self._row_count = max(self._row_count, sheet.shape[0] + _SPARE_ROW_COUNT)
        self._column_count = max(self._column_count, sheet.shape[1] + _SPARE_COLUMN_COUNT)
        self.layoutChanged.emit()


class CountSheetView(QTableView):
    """An editable grid over `sheet_model`. Enter moves down, as in a spreadsheet."""

    def __init__(self) -> None:
        super().__init__(wordWrap=False, cornerButtonEnabled=False)
        self.sheet_model = CountSheetModel(self)
        self.setModel(self.sheet_model)
        self.setSelectionMode(self.SelectionMode.ContiguousSelection)
        self.horizontalHeader().setDefaultSectionSize(round(7 * theme.get_em_size(self)))
        self.select_first_context()

    def select_first_context(self) -> None:
        """Move the cursor to the label of the first column of counts."""
        self.setCurrentIndex(self.sheet_model.index(0, 1))

    def commit_edit(self) -> None:
        """Accept the text of the cell that is being edited, if any."""
        editor = self.indexWidget(self.currentIndex())
        if editor is not None:
            self.commitData(editor)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        model = self.sheet_model
        rows, columns = self._get_selected_ranges()
        if event.matches(QKeySequence.StandardKey.Paste):
            text = QApplication.clipboard().text()
            model.apply_edits(model.sheet.parse_pasted_text(text, rows.start, columns.start))
        elif event.matches(QKeySequence.StandardKey.Copy) and (texts := model.sheet.get_texts(rows, columns)):
            QApplication.clipboard().setText(format_clipboard_text(Table(texts[0], texts[1:])))
        elif event.matches(QKeySequence.StandardKey.Undo):
            model.undo_edit()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            model.apply_edits({(row, column): "" for row in rows for column in columns})
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self.state() != self.State.EditingState:  # otherwise closeEditor is about to move down
                self._move_down()
        else:
            super().keyPressEvent(event)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, hint)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache:  # the edit ended with Enter
            self._move_down()

    def _move_down(self) -> None:
        self.setCurrentIndex(self.moveCursor(self.CursorAction.MoveDown, Qt.KeyboardModifier.NoModifier))

    def _get_selected_ranges(self) -> tuple[range, range]:
        """Return the selected rows and columns, without the spare ones beyond the sheet."""
        selection = self.selectionModel().selection()
        first = selection.at(0).topLeft() if selection.count() else self.currentIndex()
        last = selection.at(0).bottomRight() if selection.count() else self.currentIndex()
        row_count, column_count = self.sheet_model.sheet.shape
        rows = range(max(first.row(), 0), min(last.row() + 1, row_count))
        columns = range(max(first.column(), 0), min(last.column() + 1, column_count))
        return rows, columns
