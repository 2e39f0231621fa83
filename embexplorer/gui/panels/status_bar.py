"""The status bar: a hint or the running task's progress, and the dock's toggle."""

from PySide6.QtWidgets import QProgressBar, QStatusBar

from embexplorer.core.messages import Message, tr, translate
from embexplorer.core.progress import Progress
from embexplorer.gui.services import Services
from embexplorer.gui.widgets.elided_label import ElidedLabel
from embexplorer.gui.widgets.factories import create_button, create_label
from embexplorer.gui.widgets.layouts import create_row, make_shrinkable

_HINT = Message("Click a word to follow it through every panel. Click a number to see how it is worked out.")
_PROGRESS_STEPS = 1000


class StatusBar(QStatusBar):
    """Shows the progress of TaskRunner's task while one runs, and otherwise its last status message."""

    def __init__(self, services: Services) -> None:
        super().__init__(sizeGripEnabled=False)
        self._store = services.store
        self._tasks = services.tasks
        self.message_label = create_label(_HINT, "muted")
        self._stage_label = create_label()
        self._time_label = create_label(role="muted")
        self.notice_label = ElidedLabel("muted")  # a message that was posted during the task
        self._progress_bar = QProgressBar(textVisible=False)
        self._progress_bar.setFixedWidth(220)
        self._progress_bar.setAccessibleName(tr("Progress"))
        self.cancel_button = create_button(
            Message("Cancel"),
            Message("Stop this work and keep what was there before (Esc)."),
            self._tasks.cancel,
        )
        self._progress_row = create_row(
            self._stage_label,
            self._progress_bar,
            self.cancel_button,
            self._time_label,
            (make_shrinkable(self.notice_label), 1),
            spacing=10,
        )
        self.dock_button = create_button(
            Message("Explain and passages"),
            Message("Show the arithmetic and the text behind the selection (Ctrl+E)."),
            lambda: services.actions.trigger("view.dock"),
        )
        self.dock_button.setCheckable(True)
        self.setContentsMargins(6, 0, 6, 3)
        self.addWidget(make_shrinkable(self.message_label), 1)
        self.addWidget(self._progress_row, 1)
        self.addPermanentWidget(self.dock_button)
        self._tasks.ticked.connect(self._update_widgets)
        self._tasks.status_posted.connect(self._show_message)
        self._store.changed.connect(self._update_widgets)
        self._update_widgets()

    def _show_message(self, message: Message) -> None:
        self.message_label.setText(translate(message))
        self.notice_label.setText(translate(message) if self._tasks.is_busy else "")

    def _update_widgets(self) -> None:
        self.dock_button.setChecked(self._store.state.view.layout.is_dock_open)
        progress = self._tasks.get_progress()
        self._progress_row.setVisible(progress is not None)
        self.message_label.setVisible(progress is None)
        if progress:
            self.message_label.setText(translate(_HINT))
            self._show_progress(progress)
        else:
            self.notice_label.clear()

    def _show_progress(self, progress: Progress) -> None:
        self._stage_label.setText(translate(progress.stage) or tr("Starting"))
        fraction = progress.fraction
        if fraction is None:
            self._progress_bar.setRange(0, 0)  # Qt's busy indicator
        else:
            self._progress_bar.setRange(0, _PROGRESS_STEPS)
            self._progress_bar.setValue(round(_PROGRESS_STEPS * fraction))
        self._time_label.setText(_format_remaining_time(progress.remaining_seconds))


def _format_remaining_time(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 90:
        return tr("{seconds:.0f} s left", seconds=seconds + 0.5)
    return tr("{minutes:.0f} min left", minutes=seconds / 60)
