"""Files and text that are dropped on the window."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QWidget


class DropController(QObject):
    """Passes what is dropped anywhere on `target` to `open_paths` or to `open_text`."""

    def __init__(
        self, target: QWidget, open_paths: Callable[[list[str]], object], open_text: Callable[[str], object]
    ) -> None:
        super().__init__(target)
        self._open_paths = open_paths
        self._open_text = open_text
        self.disable_child_drops(target)
        target.setAcceptDrops(True)
        target.installEventFilter(self)

    def disable_child_drops(self, widget: QWidget) -> None:
        """Stop the descendants of `widget` from accepting drops: a text box would insert a file's name."""
        for child in widget.findChildren(QWidget):
            child.setAcceptDrops(False)

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent):  # the drag-enter and drag-move events are subclasses
            return False
        mime_data = event.mimeData()
        paths = [url.toLocalFile() for url in mime_data.urls() if url.isLocalFile()]
        text = "" if mime_data.hasUrls() else mime_data.text()
        event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the sender would delete the original
        event.setAccepted(bool(paths or text))
        if event.type() == QEvent.Type.Drop:
            if paths:
                self._open_paths(paths)
            elif text:
                self._open_text(text)
        return True
