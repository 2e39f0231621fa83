"""The QApplication, which receives the projects that macOS asks it to open."""

import sys
from collections.abc import Callable

from PySide6.QtCore import QEvent
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication


class ProjectOpenQueue:
    """Passes each project's path to a handler, and holds the latest path until there is one."""

    def __init__(self) -> None:
        self._handler: Callable[[str], object] | None = None
        self._pending_path = ""

    def add_path(self, path: str) -> None:
        """Handle or hold `path`, unless it is a command-line argument, which macOS also reports."""
        if not path.lower().endswith(".embx") or path in sys.argv:
            return
        if self._handler is None:
            self._pending_path = path
        else:
            self._handler(path)

    def set_handler(self, handler: Callable[[str], object] | None) -> None:
        """Send the pending path, and later ones, to `handler`."""
        self._handler = handler
        path, self._pending_path = self._pending_path, ""
        self.add_path(path)


project_open_queue = ProjectOpenQueue()


class Application(QApplication):
    """A double-click in Finder gives an event instead of an argument, possibly before the window exists."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            project_open_queue.add_path(event.file())
            return True
        return super().event(event)
