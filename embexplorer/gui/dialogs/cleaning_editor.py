"""The import preview's editors for the cleaning patterns, with the recurring lines as suggestions."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QMenu, QPlainTextEdit, QPushButton, QWidget

from embexplorer.core.messages import Message, tr, translate
from embexplorer.core.settings import get_spec
from embexplorer.corpus.cleaning import RecurringLine
from embexplorer.corpus.reading import Reading
from embexplorer.gui.widgets.accessibility import describe_widget
from embexplorer.gui.widgets.editors import describe_editor
from embexplorer.gui.widgets.factories import create_label
from embexplorer.gui.widgets.layouts import create_row
from embexplorer.gui.widgets.menus import escape_mnemonics

_PLACEHOLDERS = {
    "split_at": Message("A marker, such as End of Document"),
    "remove_pattern": Message("Text or a regular expression, one a line"),
}
_VISIBLE_LINE_COUNT = 2
_MAX_EXAMPLE_LENGTH = 60


class PatternEditor(QPlainTextEdit):
    """Edits patterns, one on each line. It emits `edited` with their text, or None if there is none."""

    edited = Signal(object)

    def __init__(self, placeholder: str) -> None:
        super().__init__(tabChangesFocus=True, placeholderText=translate(placeholder))
        self.setFixedHeight((_VISIBLE_LINE_COUNT + 1) * self.fontMetrics().lineSpacing())
        self.textChanged.connect(lambda: self.edited.emit(self.toPlainText().strip("\n") or None))

    def set_value(self, value: str | None) -> None:
        """Show `value` without emitting `edited`."""
        self.blockSignals(True)
        self.setPlainText(value or "")
        self.blockSignals(False)


class CleaningEditor(QWidget):
    """The `editors` of `split_at` and `remove_pattern`, each with one of `menus` of recurring lines."""

    def __init__(self) -> None:
        super().__init__()
        self.editors: dict[str, PatternEditor] = {}
        self.menus: dict[str, QMenu] = {}
        self._buttons: list[QPushButton] = []
        layout = QGridLayout(self)
        layout.setVerticalSpacing(2)
        layout.setHorizontalSpacing(16)
        layout.setContentsMargins(0, 0, 0, 0)
        for column, (name, placeholder) in enumerate(_PLACEHOLDERS.items()):
            spec = get_spec(Reading, name)
            self.editors[name] = describe_editor(PatternEditor(placeholder), spec)
            self.menus[name] = QMenu(self)
            button = describe_widget(
                QPushButton(tr("Recurring lines"), autoDefault=False),
                Message("Recurring lines"),
                Message("Choose a line that recurs in the text, and add a pattern that matches it."),
            )
            button.setMenu(self.menus[name])
            self._buttons.append(button)
            layout.addWidget(create_row(create_label(spec.label), None, button), 0, column)
            layout.addWidget(self.editors[name], 1, column)
            layout.setColumnStretch(column, 1)

    def set_recurring_lines(self, lines: list[RecurringLine]) -> None:
        """Offer `lines` in each menu."""
        for name, menu in self.menus.items():
            menu.clear()
            for line in lines:
                example = escape_mnemonics(" ".join(line.example[:_MAX_EXAMPLE_LENGTH].split()))
                action = menu.addAction(f"{example}\t×{line.match_count:,}")
                action.triggered.connect(partial(self._add_pattern, name, line.pattern))
        for button in self._buttons:
            button.setEnabled(bool(lines))

    def _add_pattern(self, name: str, pattern: str) -> None:
        self.editors[name].appendPlainText(pattern)
