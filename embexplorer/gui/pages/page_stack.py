"""The page bar and the pages under it."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from embexplorer.core.messages import Message, tr
from embexplorer.gui.pages.explore import ExplorePage
from embexplorer.gui.pages.filter_bar import FilterBar
from embexplorer.gui.pages.page import Page
from embexplorer.gui.services import Services
from embexplorer.gui.services.store import COMPARE_PAGE, CORPUS_PAGE, EXPLORE_PAGE
from embexplorer.gui.widgets.editors import TabEditor
from embexplorer.gui.widgets.layouts import create_row, set_column_layout

if TYPE_CHECKING:
    from embexplorer.gui.pages.compare.page import ComparePage
    from embexplorer.gui.pages.corpus.page import CorpusPage

PageT = TypeVar("PageT", bound=Page)

_PAGE_TITLES = {
    EXPLORE_PAGE: Message("Explore"),
    CORPUS_PAGE: Message("Corpus"),
    COMPARE_PAGE: Message("Compare"),
}
_PAGE_TOOLTIPS = {
    EXPLORE_PAGE: Message("The matrix, the map, the neighbours and the sentence (Ctrl+Shift+E)."),
    CORPUS_PAGE: Message("The documents, the vocabulary and the import report (Ctrl+B)."),
    COMPARE_PAGE: Message(
        "Frequencies, key words and meanings by time or group, and two models side by side."
    ),
}


class PageStack(QWidget):
    """Shows one page at a time. The Corpus and Compare pages are imported and created on first use."""

    page_created = Signal(object)  # the new Page, or a new tab of one

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services = services
        self.page_tabs = TabEditor(_PAGE_TITLES, _PAGE_TOOLTIPS)
        self.page_tabs.setAccessibleName(tr("Page"))
        self.page_tabs.set_value(EXPLORE_PAGE)
        self.page_tabs.edited.connect(services.store.show_page)
        self.filter_bar = FilterBar(services)
        self.page_bar = create_row(self.page_tabs, (self.filter_bar, 1))
        self.explore_page = ExplorePage(services)
        self.current_page: Page = self.explore_page
        # Not a QStackedLayout, which would take its minimum size from the hidden pages too.
        self._layout = set_column_layout(self, self.page_bar, (self.explore_page, 1), spacing=3)

    @cached_property
    def corpus_page(self) -> CorpusPage:
        """The Corpus page."""
        from embexplorer.gui.pages.corpus.page import CorpusPage

        return self._add_page(CorpusPage(self._services))

    @cached_property
    def compare_page(self) -> ComparePage:
        """The Compare page."""
        from embexplorer.gui.pages.compare.page import ComparePage

        return self._add_page(ComparePage(self._services))

    def get_page(self, page_id: str) -> Page:
        """Return the page `page_id`, and create it if necessary."""
        if page_id == CORPUS_PAGE:
            return self.corpus_page
        if page_id == COMPARE_PAGE:
            return self.compare_page
        return self.explore_page

    def set_current_page(self, page_id: str) -> None:
        """Show the page `page_id`, and hide the previous one."""
        self.page_tabs.set_value(page_id)
        page = self.get_page(page_id)
        if page is not self.current_page:
            previous_page = self.current_page
            self.current_page = page
            previous_page.hide()
            page.show()

    def _add_page(self, page: PageT) -> PageT:
        page.hide()
        self._layout.addWidget(page, 1)
        page.tab_created.connect(self.page_created)
        self.page_created.emit(page)
        return page
