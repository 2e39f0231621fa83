"""The import report tab: what was read, in which encodings, and what was skipped."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from embexplorer.core.messages import Message, join_messages, tr, translate
from embexplorer.corpus.corpus import Corpus
from embexplorer.gui.pages.corpus.listing_view import ListingView
from embexplorer.gui.services import Services
from embexplorer.gui.widgets.editors import TabEditor
from embexplorer.gui.widgets.factories import create_button, create_label
from embexplorer.gui.widgets.layouts import FlowWidget, set_column_layout
from embexplorer.queries.import_report import ImportReportQuery, ImportReportResult
from embexplorer.queries.listing import Listing
from embexplorer.workspace.edits import retokenise_workspace

_TITLES = {
    "skipped": Message("Skipped"),
    "duplicates": Message("Duplicates"),
    "encodings": Message("Encodings"),
    "notes": Message("Notes"),
}
_TOOLTIPS = {
    "skipped": Message("What was left out, and why."),
    "duplicates": Message("Documents that have the same tokens as an earlier one."),
    "encodings": Message("The encoding that each file was read in."),
    "notes": Message("What else was done to the text during the import."),
}


class ReportTab(QWidget):
    """The sizes of a corpus above the four listings of its import report."""

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services = services
        self._corpus: Corpus | None = None
        self.size_label = create_label(role="heading", wrap=True)
        self._summary_label = create_label(role="muted", wrap=True)
        self._tabs = TabEditor(_TITLES, _TOOLTIPS)
        self._tabs.edited.connect(self._show_listing)
        self.listing_views = {
            listing_id: ListingView(services, title, _TOOLTIPS[listing_id], listing_id)
            for listing_id, title in _TITLES.items()
        }
        self._stack = QStackedWidget()
        for listing_view in self.listing_views.values():
            self._stack.addWidget(listing_view)
        self.remove_button = create_button(
            Message("Remove duplicates"),
            Message("Keep the first of each group, and train again. No file is changed."),
            self._remove_duplicates,
        )
        controls = FlowWidget(self._tabs, self.remove_button, spacing=12)
        set_column_layout(self, self.size_label, self._summary_label, controls, (self._stack, 1))
        self._show_listing("skipped")

    def set_corpus(self, corpus: Corpus | None) -> None:
        """Report on `corpus` unless it is already shown, or release the previous corpus if it is None."""
        if corpus is self._corpus:
            return
        self._corpus = corpus
        self._services.jobs.cancel(self)
        self.remove_button.setEnabled(False)
        self.size_label.setText(tr("Looking for duplicates…"))
        self._summary_label.clear()
        for listing_id, listing_view in self.listing_views.items():
            listing_view.set_listing(Listing())
            self._tabs.buttons[listing_id].setText(translate(_TITLES[listing_id]))
        if corpus is not None:
            query = ImportReportQuery(corpus)
            self._services.jobs.start(self, query.run, self._show_result, self._services.tasks.show_error)

    def _show_result(self, result: ImportReportResult) -> None:
        self.size_label.setText(translate(result.size_summary))
        self._summary_label.setText(translate(join_messages(result.notes)))
        for listing_id, listing in result.listings.items():
            self.listing_views[listing_id].set_listing(listing)
            label = tr("{title} ({total:,})", title=_TITLES[listing_id], total=listing.record_count)
            self._tabs.buttons[listing_id].setText(label)
        nonempty_ids = (listing_id for listing_id, listing in result.listings.items() if listing.record_count)
        self._show_listing(next(nonempty_ids, "skipped"))
        self.remove_button.setEnabled(bool(result.report.duplicates))

    def _show_listing(self, listing_id: str) -> None:
        self._tabs.set_value(listing_id)
        self._stack.setCurrentWidget(self.listing_views[listing_id])

    def _remove_duplicates(self) -> None:
        if self._corpus is None:
            return
        services = self._services
        reading = self._corpus.reading.replace(remove_duplicates=True)
        load_workspace = partial(retokenise_workspace, services.store.workspace, reading, self._corpus.texts)
        proceed = partial(services.tasks.open_workspace, load_workspace, Message("Remove duplicates"))
        services.requests.confirm_revision.emit(proceed)
