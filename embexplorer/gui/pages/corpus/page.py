"""The Corpus page: a tabbed panel of documents, vocabulary and the import report, beside the reader."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSplitter, QStackedWidget, QWidget

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, tr, translate
from embexplorer.corpus.corpus import Corpus
from embexplorer.gui.pages.corpus.documents_tab import DocumentsTab
from embexplorer.gui.pages.corpus.phrases_tab import PhrasesTab
from embexplorer.gui.pages.corpus.reader import DocumentReader
from embexplorer.gui.pages.corpus.report_tab import ReportTab
from embexplorer.gui.pages.corpus.topics_tab import TopicsTab
from embexplorer.gui.pages.corpus.vocabulary_tab import VocabularyTab
from embexplorer.gui.pages.page import Page
from embexplorer.gui.panels.panel import Panel
from embexplorer.gui.services import Services
from embexplorer.gui.services.store import State
from embexplorer.gui.widgets.editors import TabEditor
from embexplorer.gui.widgets.factories import create_label
from embexplorer.gui.widgets.layouts import FlowWidget, set_column_layout
from embexplorer.queries.reader import DocumentPageQuery, DocumentPageResult, Span

TabT = TypeVar("TabT", bound=QWidget)

_TAB_TITLES = {
    "documents": Message("Documents"),
    "vocabulary": Message("Vocabulary"),
    "phrases": Message("Phrases"),
    "topics": Message("Topics"),
    "report": Message("Import report"),
}
_TAB_TOOLTIPS = {
    "documents": Message("Every document, with its metadata."),
    "vocabulary": Message("Every word, with its frequency."),
    "phrases": Message("Words that occur together so often that they could count as one."),
    "topics": Message("The documents in clusters, each named by its key words."),
    "report": Message("What was read, what was skipped, and any duplicates."),
}
_WIDE_TABS = ("topics", "report")


class CorpusPage(Page):
    """Browses the filtered documents. The reader tracks the selected word and document.

    Each tab but the first is created on first use, so that the page opens within a frame.
    """

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._corpus: Corpus | None = None
        self._tab_id = "documents"
        self._displayed_selection: tuple[str, int | None] | None = None  # word and document

        self.document_list = DocumentsTab(services)
        self.document_list.record_activated.connect(self._select_document)
        self._created_tab_ids: set[str] = set()
        self._stack = QStackedWidget()
        self._stack.addWidget(self.document_list)
        self.tabs = TabEditor(_TAB_TITLES, _TAB_TOOLTIPS)
        self.tabs.set_value(self._tab_id)
        self.tabs.edited.connect(self.show_tab)
        tab_panel = QFrame()
        tab_panel.setObjectName("panel")
        set_column_layout(tab_panel, FlowWidget(self.tabs), (self._stack, 1), margin=8)

        self.reader = DocumentReader(services)
        self.reader.page_shown.connect(self._mark_document)
        self._splitter = QSplitter(childrenCollapsible=False, handleWidth=6)
        self._splitter.addWidget(tab_panel)
        self._splitter.addWidget(self.reader)
        self._splitter.setSizes([6200, 3800])
        self.message_label = create_label(role="muted", wrap=True)
        self.message_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        set_column_layout(self, (self._splitter, 1), (self.message_label, 1))

    @cached_property
    def vocabulary_tab(self) -> VocabularyTab:
        """The Vocabulary tab."""
        tab = self._add_tab("vocabulary", VocabularyTab(self.services))
        tab.set_corpus(self._corpus)
        return tab

    @cached_property
    def phrases_tab(self) -> PhrasesTab:
        """The Phrases tab."""
        return self._add_tab("phrases", PhrasesTab(self.services))

    @cached_property
    def topics_tab(self) -> TopicsTab:
        """The Topics tab."""
        return self._add_tab("topics", TopicsTab(self.services))

    @cached_property
    def report_tab(self) -> ReportTab:
        """The Import report tab."""
        return self._add_tab("report", ReportTab(self.services))

    def show_tab(self, tab_id: str) -> None:
        """Show the tab `tab_id`. The topics and the report take the reader's space too."""
        self._tab_id = tab_id
        self.tabs.set_value(tab_id)
        self._stack.setCurrentWidget(
            self.document_list if tab_id == "documents" else getattr(self, f"{tab_id}_tab")
        )
        self.reader.setVisible(tab_id not in _WIDE_TABS)
        self._update_report()
        self._update_phrases()

    def show_browser(self) -> None:
        """Show the reader, beside the documents unless the vocabulary is already there."""
        if self._tab_id in _WIDE_TABS:
            self.show_tab("documents")

    def get_panels(self) -> Sequence[Panel[Any]]:
        """Return the panels of the Topics tab while it is shown."""
        return self.topics_tab.get_panels() if self._tab_id == "topics" else ()

    def show_report(self) -> None:
        """Show the import report."""
        self.show_tab("report")

    def show_passage(self, corpus: Corpus, document: int, span: Span | None) -> None:
        """Show `document` of `corpus` in the reader, at the byte range `span` if it is given."""
        self.show_browser()
        word = self.store.state.view.selection.word
        self.reader.load_page(DocumentPageQuery(corpus, document, word, span))

    def on_state_changed(self, state: State) -> None:
        """Display the corpus and the selection of `state`, or say why there is no corpus."""
        corpus = state.workspace.corpus
        if corpus is not self._corpus:
            self._set_corpus(corpus)
        self._splitter.setVisible(corpus is not None)
        self.message_label.setVisible(corpus is None)
        self._update_report()
        self._update_phrases()
        if corpus is None:
            self.message_label.setText(_describe_missing_corpus(state))
            return
        selection = state.view.selection
        if (selection.word, selection.document) != self._displayed_selection:
            self._displayed_selection = selection.word, selection.document
            self._read_selection(corpus, selection.word, selection.document)
            if "vocabulary" in self._created_tab_ids:
                self.vocabulary_tab.mark_selected_word()

    def on_hidden(self) -> None:
        """Release the corpus, so that a hidden page does not keep it in memory."""
        self._set_corpus(None)
        self._update_report()
        self._update_phrases()

    def _add_tab(self, tab_id: str, tab: TabT) -> TabT:
        self._created_tab_ids.add(tab_id)
        self._stack.addWidget(tab)
        self.tab_created.emit(tab)
        return tab

    def _set_corpus(self, corpus: Corpus | None) -> None:
        self._corpus = corpus
        self._displayed_selection = None
        self.reader.clear_page()
        self.document_list.select_record(None)
        if "vocabulary" in self._created_tab_ids:
            self.vocabulary_tab.set_corpus(corpus)
        self.document_list.set_documents(None if corpus is None else self.store.workspace.documents)

    def _update_report(self) -> None:
        """Report on the whole opened corpus, but only while the tab is shown: finding duplicates is slow."""
        source = self.store.workspace.opened
        is_needed = source is not None and self._tab_id == "report" and self.isVisible()
        if "report" in self._created_tab_ids:
            self.report_tab.set_corpus(source.as_corpus() if source is not None and is_needed else None)

    def _update_phrases(self) -> None:
        """Discover phrases only while their tab is shown."""
        corpus = self._corpus if self._tab_id == "phrases" else None
        if "phrases" in self._created_tab_ids:
            self.phrases_tab.set_corpus(corpus, self.store.state.view.phrases)

    def _read_selection(self, corpus: Corpus, word: str, document: int | None) -> None:
        """Show `document`, or else the next hit of `word` from the document that is being read."""
        if document is not None:
            self.reader.load_page(DocumentPageQuery(corpus, document, word))
            return
        page = self.reader.page
        current_document = page.document if page is not None and page.corpus is corpus else 0
        self.reader.load_page(DocumentPageQuery(corpus, current_document, word, may_change_document=True))

    def _mark_document(self, page: DocumentPageResult) -> None:
        self.document_list.select_record(page.document if page.corpus is self._corpus else None)

    def _select_document(self, document: int) -> None:
        self._displayed_selection = None  # the reader may have moved on, so it returns even to the same one
        word = self.store.state.view.selection.word
        self.store.select({"word": word, "document": document, "explanation_type": "document"})


def _describe_missing_corpus(state: State) -> str:
    if state.is_loading:
        return tr("Getting ready…")
    if not state.workspace.is_empty:
        try:
            state.workspace.require_corpus(Message("The Corpus page"))
        except UserError as error:
            return translate(error.message)
    return tr("Open a text to read its documents and list its words.")
