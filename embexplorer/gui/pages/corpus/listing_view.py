"""A view of a long listing that can be filtered, sorted, copied and saved."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QWidget

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, join_messages, tr
from embexplorer.gui.services import Services
from embexplorer.gui.widgets.accessibility import describe_widget
from embexplorer.gui.widgets.editors import TextEditor
from embexplorer.gui.widgets.factories import create_label, create_link, format_tooltip
from embexplorer.gui.widgets.layouts import create_row, set_column_layout
from embexplorer.gui.widgets.result_table import ResultTable
from embexplorer.queries.base import Query
from embexplorer.queries.listing import Listing, ListingOrderQuery, ListingResult
from embexplorer.storage.tables import Table, format_clipboard_text

_SORT_HELP = Message("Click a heading, or press Alt+S in its column, to sort.")


class _ListingTable(ResultTable):
    """A table that emits a signal for each key whose default handler would visit every row."""

    copy_requested = Signal()
    sort_requested = Signal(int)  # the column
    text_typed = Signal(str)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_requested.emit()
        elif event.key() == Qt.Key.Key_S and event.modifiers() == Qt.KeyboardModifier.AltModifier:
            self.sort_requested.emit(max(self.currentIndex().column(), 0))
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, text: str) -> None:
        self.text_typed.emit(text)


class ListingView(QWidget):
    """A table named `title`, below a filter. Save proposes the file name `file_stem`."""

    record_activated = Signal(int)  # an index into the listing's columns, whatever the order of the rows
    rows_changed = Signal()  # the listed records or the selected one

    def __init__(self, services: Services, title: Message, tooltip: Message, file_stem: str) -> None:
        super().__init__()
        self._services = services
        self._file_stem = file_stem
        self._listing = Listing()
        self._order = np.arange(0)  # the record of each row
        self._sort_column: int | None = None
        self._is_descending = False
        self.selected_record: int | None = None
        self._pending_query: Query[ListingResult] | None = None

        self.filter_editor = describe_widget(
            TextEditor(Message("Filter"), is_live=True),
            Message("Filter {title}", title=title),
            Message("Show only the rows that hold this."),
        )
        self.filter_editor.setAcceptDrops(False)  # a dropped file is for the window to open
        self.filter_editor.edited.connect(self._request_order)
        self.count_label = create_label(role="muted")
        self.copy_link = create_link(
            Message("Copy"), Message("Copy the listed rows, for a spreadsheet."), self._copy_rows
        )
        self.save_link = create_link(
            Message("Save…"), Message("Save the listed rows as a CSV file."), self._save_rows
        )
        self.table_view = _ListingTable(title)
        self.table_view.setToolTip(format_tooltip(join_messages([tooltip, _SORT_HELP])))
        self.table_view.setSelectionBehavior(self.table_view.SelectionBehavior.SelectRows)
        self.table_view.cell_activated.connect(self._activate_row)
        self.table_view.copy_requested.connect(self._copy_rows)
        self.table_view.sort_requested.connect(self._sort_rows)
        self.table_view.text_typed.connect(self._type_in_filter)
        self.table_view.horizontalHeader().sectionClicked.connect(self._sort_rows)
        header = create_row((self.filter_editor, 1), self.count_label, self.copy_link, self.save_link)
        self._layout = set_column_layout(self, header, (self.table_view, 1))
        self._show_order(self._order)

    @property
    def listed_records(self) -> np.ndarray:
        """The record of each row."""
        return self._order

    @property
    def is_loading(self) -> bool:
        """Whether the rows are those of a listing that `reload_listing` is about to replace."""
        return self._pending_query is not None

    def add_footer(self, widget: QWidget) -> None:
        """Show `widget` below the table."""
        self._layout.addWidget(widget)

    def get_column_title(self, column: int) -> str:
        """Return the title of the column with index `column`."""
        return self._listing.columns[column].title

    def reload_listing(self, query: Query[ListingResult]) -> None:
        """Show the listing of `query`, with the current filter text, sort column and scroll position."""
        self._pending_query = query
        self._request_order()

    def set_listing(self, listing: Listing) -> None:
        """Show all of `listing`, unsorted."""
        self._pending_query = None
        self._listing = listing
        self._sort_column = None
        self.filter_editor.set_value("")
        self._services.jobs.cancel(self)
        self._show_order(np.arange(listing.record_count))

    def load_listing(self, function: Callable[[], Any], on_result: Callable[[Any], object]) -> None:
        """Empty the view and run `function` on a worker. `on_result` is expected to call `set_listing`."""
        self.set_listing(Listing())
        self.count_label.setText(tr("Loading…"))
        self._services.jobs.start(self, function, on_result, self._show_error)

    def select_record(self, record: int | None) -> None:
        """Highlight the row of `record`, or none if it is None or filtered out."""
        self.selected_record = record
        rows = [] if record is None else np.flatnonzero(self._order == record).tolist()
        row = rows[0] if rows else None
        self.table_view.select_cell(row, max(self.table_view.currentIndex().column(), 0))
        self.rows_changed.emit()

    def _activate_row(self, row: int, _column: int) -> None:
        if not self.is_loading:
            self.record_activated.emit(int(self._order[row]))

    def _type_in_filter(self, text: str) -> None:
        self.filter_editor.setFocus()
        self.filter_editor.insert(text)

    def _sort_rows(self, column: int) -> None:
        """Sort by `column`, or reverse the order if it is already the sort column."""
        self._is_descending = column == self._sort_column and not self._is_descending
        self._sort_column = column
        self._request_order()

    def _request_order(self) -> None:
        pending_query = self._pending_query
        query = ListingOrderQuery(
            self._listing, self.filter_editor.text(), self._sort_column, self._is_descending
        )

        def compute_order() -> tuple[ListingResult, int | None]:
            new_query = query if pending_query is None else query.replace_listing(pending_query.run().listing)
            return new_query.run(), new_query.sort_column

        if pending_query is not None or self._listing.columns:
            self._services.jobs.start(self, compute_order, self._show_result, self._show_error)

    def _show_result(self, outcome: tuple[ListingResult, int | None]) -> None:
        result, self._sort_column = outcome
        assert result.order is not None
        scroll_bar = self.table_view.verticalScrollBar()
        position = scroll_bar.value() if self.is_loading else 0
        self._pending_query = None
        self._listing = result.listing
        self._show_order(result.order)
        scroll_bar.setValue(position)

    def _show_order(self, order: np.ndarray) -> None:
        self._order = order
        table = self._listing.to_table(order)
        headings = list(table.columns)
        if self._sort_column is not None:
            arrow = "▾" if self._is_descending else "▴"
            headings[self._sort_column] = join_messages([headings[self._sort_column], arrow])
        formats = {
            index: column.number_format
            for index, column in enumerate(self._listing.columns)
            if column.number_format
        }
        self.table_view.set_table(Table(headings, table.rows), formats)
        total = self._listing.record_count
        if len(order) < total:
            self.count_label.setText(tr("{row_count:,} of {total:,}", row_count=len(order), total=total))
        else:
            self.count_label.setText(f"{total:,}")
        self.select_record(self.selected_record)

    def _show_error(self, error: UserError) -> None:
        self._show_order(self._order)
        self._services.tasks.show_error(error)

    def _copy_rows(self) -> None:
        format_rows = partial(format_clipboard_text, self._listing.to_table(self._order))
        self._services.jobs.start(
            (self, "copy"), format_rows, QApplication.clipboard().setText, self._show_error
        )

    def _save_rows(self) -> None:
        self._services.requests.save_table.emit(self._listing.to_table(self._order), self._file_stem)
