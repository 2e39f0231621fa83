"""Runs the main window, or saves a screenshot of it without a display."""

from __future__ import annotations

import ctypes
import gc
import os
import platform
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING

from PySide6.QtCore import (
    QCoreApplication,
    QEvent,
    QEventLoop,
    QLoggingCategory,
    QObject,
    QSettings,
    Qt,
    QTimer,
)
from PySide6.QtWidgets import QApplication

from embexplorer.core.errors import UserError
from embexplorer.core.messages import get_language
from embexplorer.gui import system
from embexplorer.gui.main_window import MainWindow
from embexplorer.gui.widgets.application import Application, project_open_queue
from embexplorer.gui.widgets.localisation import apply_language, get_preferred_language

if TYPE_CHECKING:  # the engine is imported once the window is visible
    from embexplorer.gui.services import Services
    from embexplorer.gui.services.store import Store
    from embexplorer.workspace.workspace import Workspace

_MAX_TITLE_BAR_HEIGHT = 40  # pixels
_M_ARENA_MAX = -8  # from malloc.h
_SWITCH_INTERVAL_SECONDS = 0.0001  # a repaint waits this long for the GIL, many times
_COLLECTION_INTERVAL_MS = 500
_EXPOSURE_TIMEOUT_SECONDS = 0.2
_MIN_MAPPED_BYTES = 20_000_000  # lower than for a command, because the window retains every stage
_SCREENSHOT_PROPERTY = "is_for_screenshot"


def run_window(
    load_workspace: Callable[[], Workspace],
    screenshot: Path | None = None,
    lesson: str = "",
    language: str | None = None,
) -> int:
    """Show the window until it is closed, and return the exit status.

    `load_workspace` runs on a worker once the window is visible, unless `lesson` names a lesson to start.
    With `screenshot`, the window is saved to that PNG file instead, as soon as it is idle.
    `language` overrides the preferred interface language.
    """
    if lesson:
        from embexplorer.lessons.lesson import find_lesson

        find_lesson(lesson)  # raises here, so that the error appears in the terminal
    application = require_application(needs_display=screenshot is None)
    with (
        open_preferences(is_temporary=screenshot is not None) as preferences,
        _disable_garbage_collection(),
        _localise(language or get_preferred_language(preferences)),
    ):
        window = MainWindow(preferences)
        _show_empty_window(window, can_maximise=screenshot is None)
        services = _create_services(preferences, is_temporary=screenshot is not None)
        window.attach_services(services)
        if screenshot is None:
            window.welcome_controller.show_strip()
        with configure_interpreter(window) as owner:
            application.processEvents()
            if lesson:
                window.lesson_controller.start_lesson(lesson)
            else:
                services.tasks.open_workspace(load_workspace)
            window.recovery_controller.offer_recovery()
            project_open_queue.set_handler(lambda path: owner.window.file_controller.replace_sources([path]))
            try:
                status = _save_screenshot(window, screenshot) if screenshot else application.exec()
            finally:
                project_open_queue.set_handler(None)
                services.jobs.shut_down()
                owner.window.hide()  # or a later event loop would run until this window was closed too
            services.recovery.replace_snapshot(None)  # only after a clean exit
            return status


class WindowOwner(QObject):
    """Holds the current `window`, and replaces it when the interface language changes."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self._set_window(window)

    def _set_window(self, window: MainWindow) -> None:
        self.window = window
        window.language_controller.language_changed.connect(
            self._rebuild_window, Qt.ConnectionType.QueuedConnection
        )

    def _rebuild_window(self) -> None:
        self.window.dispose()
        # At once, so that the old controllers do not handle the changes that the new ones make.
        QCoreApplication.sendPostedEvents(self.window, QEvent.Type.DeferredDelete)
        self._set_window(MainWindow.from_services(self.window.services))
        self.window.show()
        self.window.services.store.update_state()  # panels run their queries only when the store signals


@contextmanager
def _localise(language: str) -> Iterator[None]:
    """Use the interface `language` within the context, and then restore the calling program's."""
    previous_language = get_language()
    apply_language(language)
    try:
        yield
    finally:
        apply_language(previous_language)


def _show_empty_window(window: MainWindow, can_maximise: bool) -> None:
    """Show and paint `window`. User input stays queued until the window has its contents."""
    fits_screen = window.height() + _MAX_TITLE_BAR_HEIGHT <= window.screen().availableSize().height()
    if can_maximise and not fits_screen:
        window.showMaximized()
    else:
        window.show()
    deadline = time.monotonic() + _EXPOSURE_TIMEOUT_SECONDS
    while not window.windowHandle().isExposed() and time.monotonic() < deadline:
        time.sleep(0.001)
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)


def _create_services(preferences: QSettings, is_temporary: bool) -> Services:
    """Import the engine and create the services. Temporary ones keep recovery data beside `preferences`."""
    from platformdirs import user_state_path

    from embexplorer.gui.services import Services

    recovery_directory = None if is_temporary else user_state_path("embexplorer", False) / "recovery"
    return Services.create(preferences, recovery_directory)


@contextmanager
def _disable_garbage_collection() -> Iterator[None]:
    """Disable automatic collection, which would traverse the modules many times while they are imported."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def require_application(needs_display: bool) -> QCoreApplication:
    """Return the running application, or a new one if there is none or it was made for a screenshot."""
    application = QApplication.instance()
    if application and needs_display and application.property(_SCREENSHOT_PROPERTY):
        application.shutdown()  # an application cannot change its platform
        application = None
    if application:
        return application
    if needs_display:
        return create_application()
    QLoggingCategory.setFilterRules("default.warning=false")  # about features that need a screen
    system.configure_offscreen_fonts(os.environ)
    application = create_application("-platform", "offscreen")
    application.setProperty(_SCREENSHOT_PROPERTY, True)
    return application


def create_application(*arguments: str) -> QApplication:
    """Create the QApplication with Qt's command-line `arguments`, after limiting glibc to one heap."""
    # With a heap for each thread, glibc retains a sixth more memory. The limit must precede Qt's threads.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    system.configure_input_method(os.environ)
    return Application(["embexplorer", *arguments])


def wait_until_idle(services: Services) -> None:
    """Process events until no job is running and the layouts are up to date."""
    QApplication.processEvents()
    while not services.jobs.is_idle:
        time.sleep(0.002)
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.AllEvents)
    for _ in range(3):  # each pass lays out one level of nested widgets
        QApplication.processEvents()


def _save_screenshot(window: MainWindow, path: Path) -> int:
    """Save `window` to `path` once it is idle. Return 1 if a job crashed, and otherwise 0."""
    from embexplorer.gui.plotting.figures import encode_png
    from embexplorer.storage.atomic import write_atomically

    wait_until_idle(window.services)
    if error_message := window.services.store.state.error_message:
        raise UserError(error_message)
    with write_atomically(path) as file:
        file.write(encode_png(window.grab().toImage()))
    return 1 if window.crash_dialog.isVisible() else 0


@contextmanager
def open_preferences(is_temporary: bool) -> Iterator[QSettings]:
    """Yield the user's preferences, or empty temporary ones, which make a screenshot reproducible."""
    if is_temporary:
        with tempfile.TemporaryDirectory() as directory:
            yield QSettings(f"{directory}/preferences.ini", QSettings.Format.IniFormat)
    else:
        yield QSettings("embexplorer", "embexplorer")


@contextmanager
def configure_interpreter(window: MainWindow) -> Iterator[WindowOwner]:
    """Report uncaught exceptions in `window`, and configure the GIL, garbage collection and mapping.

    The other pages' modules are imported when the window is first idle.
    """
    owner = WindowOwner(window)

    def handle_exception(
        _exception_type: type[BaseException], exception: BaseException, _traceback: TracebackType | None
    ) -> None:
        if isinstance(exception, KeyboardInterrupt):
            owner.window.close()
        else:
            owner.window.crash_dialog.report_exception(exception)

    from embexplorer.core.mapped_memory import set_mapping_threshold
    from embexplorer.gui.pages.preloading import schedule_preloading

    previous_hook = sys.excepthook
    previous_switch_interval = sys.getswitchinterval()
    sys.excepthook = handle_exception
    sys.setswitchinterval(_SWITCH_INTERVAL_SECONDS)
    collector = _GarbageCollector(window.services.store)
    collector.start()
    preloading_timer = schedule_preloading(window.services)
    try:
        with set_mapping_threshold(_MIN_MAPPED_BYTES):
            yield owner
    finally:
        preloading_timer.deleteLater()
        collector.stop()
        sys.excepthook = previous_hook
        sys.setswitchinterval(previous_switch_interval)


class _GarbageCollector(QObject):
    """Collects garbage on the GUI thread only: destroying a Qt object on a worker crashes the process."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self._content_ids: set[int] = set()  # of the source, models and snapshots since the last release
        self._timer = QTimer(self, interval=_COLLECTION_INTERVAL_MS)
        self._timer.timeout.connect(self._collect_garbage)

    def start(self) -> None:
        """Replace automatic collection with collection on a timer."""
        gc.disable()
        gc.freeze()
        self._timer.start()

    def stop(self) -> None:
        """Restore automatic collection."""
        self._timer.stop()
        gc.unfreeze()
        gc.enable()

    def _collect_garbage(self) -> None:
        """Collect fully only after a source or model is dropped: its caches hold cycles and large arrays."""
        state = self._store.state
        workspace = state.workspace
        contents = (workspace.opened, state.training_snapshot, *workspace.models)
        content_ids = {id(content) for content in contents if content is not None}
        self._content_ids |= content_ids
        if self._content_ids == content_ids or state.training_snapshot is not None:
            gc.collect(1)
        else:
            gc.collect()
            self._content_ids = content_ids
