"""Standard dialogs that ask for files, a text or a decision. None of them blocks the event loop."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

from embexplorer.core.messages import Message, translate
from embexplorer.gui.widgets.factories import create_message_box

Button = QMessageBox.StandardButton


class Answer(NamedTuple):
    """A button of a question, its callback, and the text that replaces Qt's own."""

    button: Button
    callback: Callable[[], object]
    text: str = ""

    @classmethod
    def from_discard(cls, callback: Callable[[], object]) -> "Answer":
        """Return the Discard button, whose standard text differs between systems."""
        return cls(Button.Discard, callback, Message("&Discard"))


def ask_question(parent: QWidget, title: Message, text: Message, *answers: Answer) -> None:
    """Show `text` with `answers` and Cancel. The first answer is the default, unless it is Discard."""
    dialog = create_message_box(parent, title, text, QMessageBox.Icon.Question)
    callbacks = {answer.button.value: answer.callback for answer in answers}
    dialog.setStandardButtons(Button(sum({*callbacks, Button.Cancel.value})))
    dialog.setDefaultButton(Button.Cancel if answers[0].button == Button.Discard else answers[0].button)
    for answer in answers:
        if answer.text:
            dialog.button(answer.button).setText(translate(answer.text))

    def handle_answer(button_value: int) -> None:
        if callback := callbacks.get(button_value or Button.Cancel.value):
            callback()

    dialog.finished.connect(handle_answer)
    dialog.open()


def ask_text(
    parent: QWidget, title: Message, label: Message, on_entered: Callable[[str], object], text: str = ""
) -> None:
    """Ask for one line of text, initially `text`, and pass it to `on_entered` if the user accepts."""
    dialog = QInputDialog(parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle(translate(title))
    dialog.setLabelText(translate(label))
    dialog.setTextValue(text)
    dialog.textValueSelected.connect(on_entered)
    dialog.resize(380, dialog.sizeHint().height())
    dialog.open()


def choose_files(
    parent: QWidget,
    title: str,
    name_filter: str,
    on_selected: Callable[[list[str]], object],
    mode: QFileDialog.FileMode = QFileDialog.FileMode.ExistingFiles,
    directory: str = "",
) -> None:
    """Open a file dialog in `directory`, and call `on_selected(paths)` if the user accepts it."""
    dialog = QFileDialog(parent, translate(title), directory, translate(name_filter), fileMode=mode)
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.accepted.connect(lambda: on_selected(dialog.selectedFiles()))
    dialog.open()


def choose_file(
    parent: QWidget, title: str, on_selected: Callable[[str], object], name_filter: str = ""
) -> None:
    """Ask for one existing file, and pass its path to `on_selected`."""
    mode = QFileDialog.FileMode.ExistingFile
    choose_files(parent, title, name_filter, lambda paths: on_selected(paths[0]), mode)
