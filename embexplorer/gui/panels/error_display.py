"""The banner for a user's errors, and the dialog for internal ones."""

import traceback

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QMessageBox, QWidget

from embexplorer.core.messages import Message, tr, translate
from embexplorer.gui.services import Services
from embexplorer.gui.widgets.factories import IconButton, create_label
from embexplorer.gui.widgets.layouts import set_row_layout


class ErrorBanner(QFrame):
    """Shows the state's `error_message`, and is hidden while that is empty."""

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._store = services.store
        self.setObjectName("error")
        self.message_label = create_label(wrap=True)
        self.message_label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        dismiss_button = IconButton("close", Message("Dismiss."), self._clear_error)
        set_row_layout(self, (self.message_label, 1), dismiss_button, margin=8)
        self._store.changed.connect(self.update_message)
        self.hide()

    def update_message(self) -> None:
        """Display the current error. Without a parent, a visible banner would be a window."""
        message = self._store.state.error_message
        self.message_label.setText(translate(message))
        self.setVisible(bool(message))

    def _clear_error(self) -> None:
        self._store.update_state(error_message="")


class CrashDialog(QMessageBox):
    """Shows the traceback of an unexpected exception. Further exceptions do not open more dialogs."""

    def __init__(self, services: Services, parent: QWidget) -> None:
        super().__init__(QMessageBox.Icon.Warning, tr("Internal error"), "", parent=parent)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(
            tr(
                "That was a fault in embexplorer, not in your input. Your work is still open.\n"
                "The details can be copied for a bug report."
            )
        )
        services.jobs.crashed.connect(self.report_exception)

    def report_exception(self, exception: BaseException) -> None:
        """Print the traceback of `exception`, and open the dialog unless it is open."""
        traceback.print_exception(exception)
        if not self.isVisible():
            self.setDetailedText("".join(traceback.format_exception(exception)))
            self.open()
