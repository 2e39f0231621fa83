"""The reader: a document as it was written, with the selected word highlighted."""

from functools import partial

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QColor, QKeySequence, QShortcut, QTextCursor
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QTextEdit

from embexplorer.core.messages import Message, tr, translate
from embexplorer.gui.pages.corpus.phrase_joining import request_join
from embexplorer.gui.services import Services
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.accessibility import describe_widget
from embexplorer.gui.widgets.factories import IconButton, create_label, create_link
from embexplorer.gui.widgets.layouts import create_row, set_column_layout
from embexplorer.gui.widgets.menus import escape_mnemonics
from embexplorer.queries.reader import DocumentPageQuery, DocumentPageResult, Span

# Limits in characters.
_MAX_TITLE_LENGTH = 200
_MAX_PHRASE_LENGTH = 30
_MAX_VALUE_LENGTH = 80
_MAX_METADATA_LENGTH = 400


class DocumentReader(QFrame):
    """One page of a document, with controls to step through the hits of a word and through the pages."""

    page_shown = Signal(object)  # the DocumentPageResult

    page: DocumentPageResult | None = None  # a class default, because events arrive during construction

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services = services
        self.setObjectName("panel")
        self.title_label = create_label(role="heading", wrap=True)
        self._metadata_label = create_label(role="muted", wrap=True)
        self.hits_label = create_label(role="muted", wrap=True)
        self.text_view = describe_widget(
            QPlainTextEdit(readOnly=True, tabChangesFocus=True),
            Message("Document"),
            Message("The document as it was written. Each highlight is one counted token."),
        )
        self.text_view.setFrameShape(QFrame.Shape.NoFrame)
        self.text_view.setAcceptDrops(False)  # a dropped file is for the window to open
        self.previous_hit_link = create_link(
            Message("Previous hit"),
            Message("Go to the word's previous use (Shift+F3)."),
            partial(self._step_through_hits, -1),
        )
        self.next_hit_link = create_link(
            Message("Next hit"),
            Message("Go to its next use, here or in a later document (F3)."),
            partial(self._step_through_hits, 1),
        )
        self.join_link = create_link(
            Message("Join"),
            Message("Count the selected tokens as one word everywhere, and train again (Ctrl+J)."),
            self._join_selection,
        )
        self.join_link.hide()
        self.text_view.selectionChanged.connect(self._update_join_link)
        self._previous_page_button = IconButton(
            "back", Message("The previous page of this document."), partial(self._step_through_pages, -1)
        )
        self._next_page_button = IconButton(
            "forward", Message("The next page of this document."), partial(self._step_through_pages, 1)
        )
        self._page_label = create_label(role="muted")
        self._pager = create_row(
            None, self._previous_page_button, self._page_label, self._next_page_button, None
        )
        self._pager.hide()
        header = create_row((self.title_label, 1), self.previous_hit_link, self.next_hit_link, spacing=0)
        set_column_layout(
            self,
            header,
            self._metadata_label,
            self.hits_label,
            (self.text_view, 1),
            create_row(self.join_link, None),
            self._pager,
            margin=8,
            spacing=4,
        )
        QShortcut(QKeySequence("Ctrl+J"), self).activated.connect(self._join_selection)
        QShortcut(QKeySequence("F3"), self).activated.connect(self.next_hit_link.click)
        QShortcut(QKeySequence("Shift+F3"), self).activated.connect(self.previous_hit_link.click)

    def load_page(self, query: DocumentPageQuery) -> None:
        """Run `query` on a worker, and show its page."""
        self._services.jobs.start(self, query.run, self._show_page, self._services.tasks.show_error)

    def clear_page(self) -> None:
        """Cancel loading, and release the page with its corpus."""
        self._services.jobs.cancel(self)
        self.page = None
        self.text_view.clear()
        self._pager.hide()
        for label in (self.title_label, self._metadata_label, self.hits_label):
            label.clear()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self.page is not None:
            self._highlight_hits(self.page)

    def _get_selected_phrase(self) -> str:
        cursor = self.text_view.textCursor()
        if self.page is None or not cursor.hasSelection():
            return ""
        return self.page.find_phrase((cursor.selectionStart(), cursor.selectionEnd()))

    def _update_join_link(self) -> None:
        phrase = self._get_selected_phrase()
        self.join_link.setVisible(bool(phrase))
        if len(phrase) > _MAX_PHRASE_LENGTH:
            phrase = phrase[:_MAX_PHRASE_LENGTH] + "…"
        self.join_link.setText(tr("Join “{phrase}”", phrase=escape_mnemonics(phrase)))

    def _join_selection(self) -> None:
        if phrase := self._get_selected_phrase():
            request_join(self._services, [phrase])

    def _step_through_hits(self, step: int) -> None:
        if self.page is not None:
            self.load_page(self.page.get_hit_query(step))

    def _step_through_pages(self, step: int) -> None:
        if self.page is not None:
            self.load_page(self.page.get_page_query(step))

    def _show_page(self, page: DocumentPageResult) -> None:
        if self.page is None or self.page.text != page.text:
            self.text_view.setPlainText(page.text)
        self.page = page
        self._update_header(page)
        self._update_pager(page)
        self._highlight_hits(page)
        if page.focus_span is not None:
            start = page.focus_span[0]
            self.text_view.setTextCursor(self._create_cursor((start, start)))
            self.text_view.centerCursor()
        self.page_shown.emit(page)

    def _update_header(self, page: DocumentPageResult) -> None:
        name = page.corpus.get_document_name(page.document)
        metadata = " · ".join(
            f"{column}: {value[:_MAX_VALUE_LENGTH]}"
            for column, value in page.corpus.document_metadata(page.document).items()
            if value != name
        )
        self.title_label.setText(name[:_MAX_TITLE_LENGTH])
        self._metadata_label.setText(metadata[:_MAX_METADATA_LENGTH])
        self._metadata_label.setVisible(bool(metadata))
        self.hits_label.setText(translate(page.describe_hits()))
        for link in (self.previous_hit_link, self.next_hit_link):
            link.setEnabled(len(page.hit_tokens) > 0)

    def _update_pager(self, page: DocumentPageResult) -> None:
        number = page.page_index + 1
        self._pager.setVisible(page.page_count > 1)
        self._page_label.setText(tr("Page {number:,} of {total:,}", number=number, total=page.page_count))
        self._previous_page_button.setEnabled(number > 1)
        self._next_page_button.setEnabled(number < page.page_count)

    def _highlight_hits(self, page: DocumentPageResult) -> None:
        colours = theme.get_theme()
        highlights = [
            self._create_highlight(span, colours.accent_tint, colours.accent) for span in page.hit_spans
        ]
        if page.focus_span is not None:
            highlights.append(self._create_highlight(page.focus_span, colours.accent, colours.on_accent))
        self.text_view.setExtraSelections(highlights)

    def _create_highlight(self, span: Span, background: str, foreground: str) -> QTextEdit.ExtraSelection:
        highlight = QTextEdit.ExtraSelection()
        highlight.cursor = self._create_cursor(span)
        highlight.format.setBackground(QColor(background))
        highlight.format.setForeground(QColor(foreground))
        return highlight

    def _create_cursor(self, span: Span) -> QTextCursor:
        cursor = QTextCursor(self.text_view.document())
        cursor.setPosition(span[0])
        cursor.setPosition(span[1], QTextCursor.MoveMode.KeepAnchor)
        return cursor
