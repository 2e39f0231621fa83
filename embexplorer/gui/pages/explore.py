"""The Explore page: the four linked panels."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter

from embexplorer.gui.pages.page import Page
from embexplorer.gui.panels.panel import Panel
from embexplorer.gui.panels.registry import EXPLORE_PANEL_ROWS
from embexplorer.gui.services import Services
from embexplorer.gui.widgets.layouts import set_column_layout


def create_splitter(orientation: Qt.Orientation) -> QSplitter:
    """Return an empty splitter whose children cannot be collapsed."""
    return QSplitter(orientation, childrenCollapsible=False, handleWidth=6)


class ExplorePage(Page):
    """Rows of panels in nested splitters. LayoutController sizes, shows and hides them."""

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.main_splitter = create_splitter(Qt.Orientation.Vertical)
        self.row_splitters = [create_splitter(Qt.Orientation.Horizontal) for _ in EXPLORE_PANEL_ROWS]
        for row_splitter in self.row_splitters:
            self.main_splitter.addWidget(row_splitter)
        set_column_layout(self, (self.main_splitter, 1))
        self._panels: list[Panel] = []

    def create_panels(self) -> None:
        """Fill the rows. Call it once the page is in the window: reparenting restyles every descendant."""
        for row_splitter, panel_classes in zip(self.row_splitters, EXPLORE_PANEL_ROWS, strict=True):
            for panel_class in panel_classes:
                panel = panel_class(self.services)
                row_splitter.addWidget(panel)
                self._panels.append(panel)

    def get_panels(self) -> Sequence[Panel]:
        """Return the four panels, row by row."""
        return self._panels
