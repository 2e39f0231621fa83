"""The sidebar, the pages and the dock, side by side."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter

from embexplorer.gui.pages.explore import create_splitter
from embexplorer.gui.pages.page_stack import PageStack
from embexplorer.gui.panels.panel import Panel
from embexplorer.gui.panels.registry import DOCK_PANELS
from embexplorer.gui.panels.sidebar import Sidebar
from embexplorer.gui.services import Services


class Workbench(QSplitter):
    """The widgets that LayoutController arranges. It is empty until `create_contents` is called."""

    def __init__(self, services: Services) -> None:
        super().__init__(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=6)
        self._services = services
        self.pages = PageStack(services)
        self.dock = create_splitter(Qt.Orientation.Vertical)
        self.addWidget(self.pages)
        self.addWidget(self.dock)

    def create_contents(self) -> None:
        """Add the sidebar and the panels.

        Call it once the workbench is in the window, because reparenting restyles every descendant.
        """
        self.sidebar = Sidebar(self._services)
        self.insertWidget(0, self.sidebar)
        self.setStretchFactor(1, 1)
        self.pages.explore_page.create_panels()
        self.dock_panels: list[Panel] = [panel_class(self._services) for panel_class in DOCK_PANELS]
        for panel in self.dock_panels:
            self.dock.addWidget(panel)
        # The panels of the Explore page and the dock, by id.
        self.panels = {
            panel.panel_id: panel for panel in (*self.pages.explore_page.get_panels(), *self.dock_panels)
        }

    def get_current_panels(self) -> list[Panel]:
        """Return the panels of the current page, then those of the dock."""
        return [*self.pages.current_page.get_panels(), *self.dock_panels]

    def is_computing(self) -> bool:
        """Return whether any of the current panels is waiting for a result."""
        return any(panel.is_computing for panel in self.get_current_panels())
