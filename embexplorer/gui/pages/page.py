"""The base class of the pages."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from embexplorer.gui.panels.panel import Panel
from embexplorer.gui.services import Services
from embexplorer.gui.services.store import State


class Page(QWidget):
    """The area between the sidebar and the dock. A page tracks the state only while it is visible."""

    tab_created = Signal(object)  # a widget that was added on its first use

    def __init__(self, services: Services) -> None:
        super().__init__()
        self.services = services
        self.store = services.store
        self.store.changed.connect(self._update_if_visible)

    def on_state_changed(self, state: State) -> None:
        """Display `state`. Called when the page is shown, and on each change while it is visible."""

    def on_hidden(self) -> None:
        """Cancel the page's jobs and release its data. Called when the page is hidden."""

    def get_panels(self) -> Sequence[Panel]:
        """Return the page's panels, for the Export menu and for repaint batching."""
        return ()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():  # a spontaneous event only restores a minimised window
            self.on_state_changed(self.store.state)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if not event.spontaneous():
            self.on_hidden()

    def _update_if_visible(self) -> None:
        if self.isVisible():
            self.on_state_changed(self.store.state)
