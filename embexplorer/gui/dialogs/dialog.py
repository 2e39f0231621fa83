"""The base class of the dialogs that produce a workspace."""

from collections.abc import Callable, Hashable
from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractButton, QDialog, QPushButton, QToolButton, QWidget

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, tr, translate
from embexplorer.gui.plotting.canvas import ACTIVATION_KEYS
from embexplorer.gui.services import Services
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.factories import create_label
from embexplorer.gui.widgets.layouts import BoxItem, create_row, make_shrinkable, set_column_layout
from embexplorer.workspace.workspace import Workspace

_MAX_SCREEN_FRACTION = 0.92


def resize_dialog(dialog: QDialog, parent: QWidget, size_ems: tuple[int, int]) -> None:
    """Give `dialog` the (width, height) `size_ems` in the font of `parent`, as far as its screen allows."""
    size = QSize(*size_ems) * theme.get_em_size(parent)
    dialog.resize(size.boundedTo(parent.screen().availableSize() * _MAX_SCREEN_FRACTION))


class ImportDialog(QDialog):
    """A dialog of `size_ems` (width, height) that runs one job at a time and shows its progress and error."""

    def __init__(
        self, services: Services, parent: QWidget, title: Message, size_ems: tuple[int, int]
    ) -> None:
        super().__init__(parent)
        self.services = services
        self.store = services.store
        self.setWindowTitle(translate(title))
        resize_dialog(self, parent, size_ems)
        self.error_label = create_label(role="error", wrap=True)
        self.error_label.setMargin(8)
        self.error_label.hide()
        self._progress_label = create_label(role="muted")
        services.tasks.ticked.connect(self._update_progress)
        self.finished.connect(self._cancel_job)

    def set_content(self, *items: BoxItem, buttons: tuple[QAbstractButton, ...]) -> None:
        """Lay out `items` above the error label and a row of `buttons`. Ctrl+Enter clicks the last button."""
        footer = create_row((make_shrinkable(self._progress_label), 1), *buttons)
        self._layout = set_column_layout(self, *items, self.error_label, footer, margin=12, spacing=8)
        QShortcut(QKeySequence("Ctrl+Return"), self).activated.connect(buttons[-1].click)

    def start_job(
        self,
        function: Callable[[], Any],
        on_result: Callable[[Any], object],
        preparation_key: Hashable = None,
    ) -> None:
        """Clear the error and run `function` on a worker, in place of the dialog's previous job."""
        self.error_label.clear()
        self.error_label.hide()
        self.services.jobs.start(self, function, on_result, self.show_error, preparation_key)

    def show_error(self, error: UserError) -> None:
        """Show the message of `error` above the buttons."""
        self.show_message(error.message)

    def show_message(self, message: str) -> None:
        """Show `message` in the error label, and make the dialog tall enough for it."""
        self.error_label.setText(translate(message))
        self.error_label.show()
        # Qt does not resize a window for wrapped text, and would clip it.
        self.resize(self.width(), max(self.height(), self._layout.totalMinimumHeightForWidth(self.width())))

    def submit_workspace(
        self, workspace: Workspace, edit_label: Message | None, on_opened: Callable[[], object] | None = None
    ) -> None:
        """Close, then open `workspace` and call `on_opened`, unless the user declines to lose unsaved work.

        With `edit_label`, `workspace` is an undoable revision of the open source; without, it is a new one.
        """

        def open_workspace() -> None:
            self.services.tasks.open_workspace(lambda: workspace, edit_label)
            if on_opened is not None:
                on_opened()

        self.accept()
        if edit_label is None:
            self.services.requests.confirm_discard.emit(open_workspace)
        else:
            self.services.requests.confirm_revision.emit(open_workspace)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Make Enter click the focused button; no button is the default."""
        focused_widget = self.focusWidget()
        if event.key() in ACTIVATION_KEYS and isinstance(focused_widget, QPushButton | QToolButton):
            focused_widget.click()
        else:
            super().keyPressEvent(event)

    def _cancel_job(self) -> None:
        self.services.jobs.cancel(self)

    def _update_progress(self) -> None:
        progress = self.services.jobs.get_progress(self)
        if progress is None or not progress.stage:
            text = ""
        elif progress.fraction:
            text = tr("{stage}… {fraction:.0%}", stage=progress.stage, fraction=progress.fraction)
        else:
            text = tr("{stage}…", stage=progress.stage)
        self._progress_label.setText(text)
