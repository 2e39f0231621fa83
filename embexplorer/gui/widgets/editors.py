"""An editor widget for each type of setting.

Every editor emits `edited(value)` for the user's changes only. `set_value` shows a value without emitting.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QCheckBox,
    QComboBox,
    QCompleter,
    QLineEdit,
    QSizePolicy,
    QToolButton,
    QToolTip,
    QWidget,
)

from embexplorer.core.errors import UserError
from embexplorer.core.messages import tr, translate
from embexplorer.core.settings import SettingSpec
from embexplorer.corpus.tokenising.characters import normalise_text
from embexplorer.corpus.vocabulary import Vocabulary
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.factories import create_toggle, format_tooltip
from embexplorer.gui.widgets.layouts import WidgetT, set_row_layout


class ChoiceEditor(QComboBox):
    """A drop-down list. `labels` maps each selectable value to its text."""

    edited = Signal(object)

    def __init__(self, labels: Mapping[Any, str] | None = None) -> None:
        super().__init__(maxVisibleItems=24)
        self._labels: dict[Any, str] = {}
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.set_choices(labels or {})
        self.activated.connect(lambda index: self.edited.emit(self.get_choices()[index]))

    def get_choices(self) -> list[Any]:
        """Return the selectable values in display order."""
        return list(self._labels)

    def set_choices(self, labels: Mapping[Any, str]) -> None:
        """Replace the choices with `labels`. The selection is kept only if they are unchanged."""
        if list(labels.items()) != list(self._labels.items()):
            self._labels = dict(labels)
            self.clear()
            self.addItems([translate(label) for label in labels.values()])
            self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 600))

    def get_value(self) -> Any:
        """Return the selected value, or None if there are no choices."""
        return self.get_choices()[self.currentIndex()] if self._labels else None

    def set_value(self, value: Any) -> None:
        """Select `value`, or the first choice if `value` is not a choice."""
        self.setCurrentIndex(self.get_choices().index(value) if value in self._labels else 0)

    def initStyleOption(self, option: Any) -> None:
        """Elide a label that is too long, which Qt would clip."""
        super().initStyleOption(option)
        option.currentText = self.fontMetrics().elidedText(
            option.currentText, Qt.TextElideMode.ElideRight, self.width() - 25
        )

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the parent must not change the value


class TabEditor(QWidget):
    """A row of mutually exclusive buttons. `labels` and `tooltips` are keyed by value."""

    edited = Signal(object)

    def __init__(self, labels: Mapping[str, str], tooltips: Mapping[str, str]) -> None:
        super().__init__()
        self.buttons: dict[str, QToolButton] = {}
        for value, label in labels.items():
            button = create_toggle(label, tooltips[value], partial(self.edited.emit, value))
            button.setAutoExclusive(True)
            self.buttons[value] = button
        self.row_layout = set_row_layout(self, *self.buttons.values(), spacing=0)

    def set_value(self, value: str) -> None:
        """Check the button of `value`."""
        self.buttons[value].setChecked(True)


class BoolEditor(QCheckBox):
    """A check box labelled with `text`."""

    edited = Signal(object)

    def __init__(self, text: str) -> None:
        super().__init__(translate(text))
        self.clicked.connect(lambda: self.edited.emit(self.isChecked()))

    def set_value(self, value: bool) -> None:
        """Check the box if `value` is true."""
        self.setChecked(value)


class NumberEditor(QAbstractSpinBox):
    """A spin box that validates its value against `spec`.

    An empty box means the default. For an optional setting that is None: the value is chosen automatically.
    """

    edited = Signal(object)

    def __init__(self, spec: SettingSpec) -> None:
        super().__init__()
        self._spec = spec
        self._value = spec.default
        self._automatic_value: float | None = None
        self._is_compact = False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.editingFinished.connect(self.commit)
        self.set_automatic_value(None)

    def set_automatic_value(self, value: float | None, is_compact: bool = False) -> None:
        """Show `value` as the placeholder. `is_compact` narrows the box and omits the "auto" prefix."""
        if is_compact != self._is_compact:
            self.updateGeometry()
        self._automatic_value = value
        self._is_compact = is_compact
        if value is None:
            placeholder = tr("auto")
        elif is_compact:
            placeholder = f"{value:g}"
        else:
            placeholder = tr("auto: {value:g}", value=value)
        self.lineEdit().setPlaceholderText(placeholder)

    def set_value(self, value: float | None) -> None:
        """Show `value`. Uncommitted text is kept if the value is unchanged."""
        if value != self._value or not self.lineEdit().isModified():
            self._value = value
            self.lineEdit().setText("" if value is None else f"{value:.10g}")

    def commit(self) -> bool:
        """Accept the typed text and return True, or show the error, revert and return False."""
        try:
            value = self._spec.validate_value(self._parse_text())
        except UserError as error:
            QToolTip.showText(self.mapToGlobal(self.rect().bottomLeft()), format_tooltip(error.message), self)
            self._accept_value(self._value)
            return False
        self._accept_value(value)
        return True

    def stepBy(self, steps: int) -> None:
        self.commit()
        value = self._value
        if value is None:
            value = self._automatic_value or max(self._spec.minimum, 0)
        value += steps * self._get_step_size(value)
        value = float(f"{value:.10g}")  # removes floating-point error
        value = min(max(value, self._spec.minimum), self._spec.maximum)
        self._accept_value(self._spec.value_type(value))

    def stepEnabled(self) -> QAbstractSpinBox.StepEnabledFlag:
        return self.StepEnabledFlag.StepUpEnabled | self.StepEnabledFlag.StepDownEnabled

    def sizeHint(self) -> QSize:
        is_small_integer = self._spec.value_type is int and self._spec.maximum < 100
        width_ems = 3.3 if self._is_compact or is_small_integer else 4.6
        return QSize(round(theme.get_em_size(self) * width_ems), super().sizeHint().height())

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the parent must not change the value

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and _is_window_shortcut(event, self.lineEdit()):
            return False
        return super().event(event)

    def _get_step_size(self, value: float) -> float:
        """Return the increment at `value`, which is smaller for small floats."""
        if self._spec.value_type is int or value >= 2:
            return 1
        if value >= 0.2 or value == 0:
            return 0.1
        return value / 5

    def _parse_text(self) -> object:
        """Return the typed number, or the unparsable text itself for validation to reject."""
        text = normalise_text(self.text()).strip()
        if text in ("", "auto", tr("auto")):
            return self._spec.default
        try:
            if self._spec.value_type is int:
                return int(text.replace(",", ""))
            return float(text.replace(",", "."))
        except ValueError:
            return text

    def _accept_value(self, value: Any) -> None:
        """Replace the typed text with `value`, and emit `edited` if the value has changed."""
        has_changed = value != self._value
        self.lineEdit().setModified(False)
        self.set_value(value)
        if has_changed:
            self.edited.emit(value)


class TextEditor(QLineEdit):
    """A line edit, preferably `width_ems` wide.

    It emits `edited` after each keystroke if `is_live`, and otherwise on Enter or on losing the focus.
    """

    edited = Signal(object)

    def __init__(self, placeholder: str = "", is_live: bool = False, width_ems: float = 8) -> None:
        super().__init__(placeholderText=translate(placeholder), maxLength=5000)
        self._width_ems = width_ems
        self._value = ""
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        commit_signal = self.textEdited if is_live else self.editingFinished
        commit_signal.connect(self._emit_if_changed)

    def set_value(self, value: str) -> None:
        """Show `value`. Uncommitted text is kept if the value is unchanged."""
        if value != self._value:
            self._value = value
            self.setText(value)
            self.setCursorPosition(0)

    def sizeHint(self) -> QSize:
        return QSize(round(theme.get_em_size(self) * self._width_ems), super().sizeHint().height())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and _is_window_shortcut(event, self):
            return False
        return super().event(event)

    def _emit_if_changed(self) -> None:
        if self.text() != self._value:
            self._value = self.text()
            self.edited.emit(self._value)


class WordEditor(TextEditor):
    """A TextEditor whose pop-up lists `get_completions(typed_text)`."""

    def __init__(
        self, placeholder: str, get_completions: Callable[[str], list[str]], width_ems: float = 8
    ) -> None:
        super().__init__(placeholder, width_ems=width_ems)
        self._get_completions = get_completions
        self._completion_model = QStringListModel(self)
        completer = QCompleter(self._completion_model, self)
        completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        completer.activated.connect(self._accept_completion)
        self.setCompleter(completer)
        self.textEdited.connect(self._update_completions)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and (popup := self.completer().popup()):
            popup.hide()
        super().keyPressEvent(event)

    def _update_completions(self, text: str) -> None:
        prefix = text.strip()
        self._completion_model.setStringList(self._get_completions(prefix) if prefix else [])

    def _accept_completion(self, text: str) -> None:
        self.setText(text)
        self._emit_if_changed()


Editor = ChoiceEditor | BoolEditor | NumberEditor | TextEditor


def create_editor(spec: SettingSpec) -> Editor:
    """Return the editor that suits the type of `spec`, with its tooltip and accessible name."""
    editor: Editor
    if spec.choices:
        editor = ChoiceEditor(spec.choice_labels)
    elif spec.value_type is bool:
        editor = BoolEditor(spec.label)
    elif spec.value_type is str:
        editor = TextEditor()
    else:
        editor = NumberEditor(spec)
    describe_editor(editor, spec)
    return editor


def describe_editor(editor: WidgetT, spec: SettingSpec) -> WidgetT:
    """Set the tooltip and the accessible name and description of `editor` from `spec`; return `editor`."""
    editor.setToolTip(format_tooltip(spec.help))
    editor.setAccessibleName(translate(spec.label))
    editor.setAccessibleDescription(translate(spec.help))
    return editor


def find_completions(vocabulary: Vocabulary | None, text: str) -> list[str]:
    """Return words of `vocabulary` that start with `text`, or failing that with its normalised form.

    An exact match is first, because Enter accepts the first completion: "bank" must not become "banks".
    """
    if vocabulary is None:
        return []
    prefix = text if vocabulary.find_completions(text, 1) else normalise_text(text)
    exact_matches = [prefix] if prefix in vocabulary else []
    return list(dict.fromkeys(exact_matches + vocabulary.find_completions(prefix)))


def _is_window_shortcut(event: QEvent, line_edit: QLineEdit) -> bool:
    """Return whether `line_edit` must leave the keys of the ShortcutOverride `event` to the window.

    A line edit would otherwise claim Undo and Redo even without any typing to undo or redo, and on Linux
    the Emacs bindings Ctrl+D, Ctrl+E and Ctrl+K.
    """
    if not isinstance(event, QKeyEvent):
        return False
    if event.matches(QKeySequence.StandardKey.Undo):
        return not line_edit.isUndoAvailable()
    if event.matches(QKeySequence.StandardKey.Redo):
        return not line_edit.isRedoAvailable()
    key_sequence = QKeySequence(event.keyCombination())
    return any(action.shortcut() == key_sequence for action in line_edit.window().actions())
