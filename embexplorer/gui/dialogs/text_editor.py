"""The dialog for typed or pasted text."""

from functools import partial

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from embexplorer.core.messages import Message
from embexplorer.gui.dialogs.dialog import ImportDialog
from embexplorer.gui.services import Services
from embexplorer.gui.widgets.accessibility import describe_widget
from embexplorer.gui.widgets.factories import create_button, create_label
from embexplorer.workspace.edits import get_typed_corpus, open_typed_text

_HELP = Message(
    "Type or paste text in any language. Each paragraph is a document; without blank lines, each line is. "
    "Cells of counts copied from a spreadsheet open as a table."
)


class TextEditorDialog(ImportDialog):
    """A text editor that lives as long as the window, so that its text survives an error or Esc."""

    def __init__(self, services: Services, parent: QWidget) -> None:
        super().__init__(services, parent, Message("Type or paste text"), (54, 36))
        self.text_edit = QPlainTextEdit(tabChangesFocus=True)
        describe_widget(self.text_edit, Message("Text"), Message("The text to explore."))
        self.text_edit.textChanged.connect(self._update_explore_button)
        self.explore_button = create_button(
            Message("Explore"), Message("Open this text (Ctrl+Enter)."), self._open_text, "primary"
        )
        self.explore_button.setEnabled(False)
        close_button = create_button(
            Message("Close"), Message("Go back; the text stays here until you quit (Esc)."), self.reject
        )
        help_label = create_label(_HELP, "muted", wrap=True)
        self.set_content(help_label, (self.text_edit, 1), buttons=(close_button, self.explore_button))

    def get_draft(self) -> str:
        """Return the text if it has not been opened, and otherwise ""."""
        return self.text_edit.toPlainText() if self.text_edit.document().isModified() else ""

    def set_draft(self, text: str) -> None:
        """Replace the text with `text`, which counts as unopened."""
        self.text_edit.setPlainText(text)
        self.text_edit.document().setModified(True)

    def open_dialog(self) -> None:
        """Open the dialog, on the open corpus's text if that was typed and there are no newer edits."""
        corpus = get_typed_corpus(self.store.workspace)
        if corpus is not None and not self.text_edit.document().isModified():
            self.text_edit.setPlainText(corpus.texts.data[:-2].decode())  # without the blank line at its end
        self.open()
        self.text_edit.setFocus()

    def append_text(self, text: str) -> None:
        """Open the dialog with `text` added after its current content."""
        self.open_dialog()
        self.text_edit.appendPlainText(text)
        self.text_edit.document().setModified(True)

    def _update_explore_button(self) -> None:
        self.explore_button.setEnabled(not self.text_edit.document().isEmpty())

    def _open_text(self) -> None:
        workspace = self.store.workspace
        edit_label = None if get_typed_corpus(workspace) is None else Message("Edit text")
        self.start_job(
            partial(open_typed_text, workspace, self.text_edit.toPlainText()),
            partial(self.submit_workspace, edit_label=edit_label, on_opened=self._mark_as_opened),
        )

    def _mark_as_opened(self) -> None:
        self.text_edit.document().setModified(False)
