"""Merges the repaints that follow one state change into one frame."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from embexplorer.gui.services.jobs import JobRunner
from embexplorer.gui.services.store import Store

_MAX_DELAY_MS = 35  # how long a frame waits for the slowest panel


class RepaintBatcher(QObject):
    """Defers the next frame of `window` while `is_computing()` is true.

    The panels then change together, and none is painted once with its old result and again with the new.
    """

    def __init__(
        self, window: QWidget, store: Store, jobs: JobRunner, is_computing: Callable[[], bool]
    ) -> None:
        super().__init__(window)
        self._window = window
        self._is_computing = is_computing
        self._has_deferred_update = False
        self._delay_timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._delay_timer.timeout.connect(self._post_deferred_update)
        store.changed.connect(self._on_state_changed)
        jobs.changed.connect(self._on_jobs_changed)
        window.installEventFilter(self)

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.UpdateRequest and self._delay_timer.isActive():
            self._has_deferred_update = True
            return True
        return False

    def _on_state_changed(self) -> None:
        if self._is_computing() and not self._delay_timer.isActive():
            self._delay_timer.start(_MAX_DELAY_MS)

    def _on_jobs_changed(self) -> None:
        if self._delay_timer.isActive() and not self._is_computing():
            self._delay_timer.start(0)  # fires after the timers with which tables finish their layout

    def _post_deferred_update(self) -> None:
        if self._has_deferred_update:
            self._has_deferred_update = False
            request = QEvent(QEvent.Type.UpdateRequest)
            QApplication.postEvent(self._window, request, Qt.EventPriority.LowEventPriority.value)
