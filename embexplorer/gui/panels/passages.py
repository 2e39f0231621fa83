"""The Passages panel: a concordance of a pattern or of a count's occurrences, and their collocates."""

import operator

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QWidget

from embexplorer.core.messages import Message
from embexplorer.core.settings import get_spec
from embexplorer.corpus.concordance_order import ORDER_LABELS
from embexplorer.gui.panels.panel import DockPanel
from embexplorer.gui.panels.passage_list import PassageList
from embexplorer.gui.services import Services
from embexplorer.gui.services.store import State
from embexplorer.gui.widgets.editors import ChoiceEditor, TextEditor, describe_editor
from embexplorer.gui.widgets.factories import create_label, create_link
from embexplorer.gui.widgets.layouts import create_row
from embexplorer.gui.widgets.result_table import ResultTable
from embexplorer.queries.explained_table import FieldExplanationQuery
from embexplorer.queries.listing import LazyRows
from embexplorer.queries.passages import PassagesQuery, PassagesResult
from embexplorer.storage.tables import Table
from embexplorer.workspace.options.selection import Selection

_MODE_TOOLTIPS = {
    "lines": Message("Each hit in its context."),
    "collocates": Message("The words that occur near the hits."),
}
_COLLOCATE_COLUMNS = {  # by field of Collocate: a short heading and a number format
    "word": (Message("Collocate"), ""),
    "count": (Message("Count"), ",.7g"),
    "log_dice": (Message("logDice"), ".1f"),
    "pmi": (Message("PMI"), ".1f"),
    "log_likelihood": (Message("LL"), ",.0f"),
    "t_score": (Message("t-score"), ".1f"),
}
_MAX_LABEL_LENGTH = 14


class PassagesPanel(DockPanel[PassagesResult]):
    """Lists the occurrences of the state's evidence or of the selection, or their collocates.

    When the panel is enlarged, it shows both side by side.
    """

    panel_id = "passages"
    title = Message("Passages")

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.add_mode_tabs("passages", "mode", _MODE_TOOLTIPS)
        self.pattern_editor = describe_editor(
            TextEditor(Message("Word or pattern"), width_ems=7), get_spec(Selection, "pattern")
        )
        self.pattern_editor.returnPressed.connect(self._search_pattern)
        self._order_label = create_label(Message("Sort by"))
        self._collocate_order_label = create_label(Message("Collocates by"))
        self._save_link = create_link(
            Message("Save collocates…"),
            Message("Save the table of collocates as CSV."),
            self._save_collocates,
        )
        self.controls.add_widgets(
            self.pattern_editor,
            self._order_label,
            self.bind_editor("passages", "order", ChoiceEditor(ORDER_LABELS)),
            self._collocate_order_label,
            self.bind_editor("passages", "collocate_order"),
            self._save_link,
        )
        self.passage_list = PassageList()
        self.passage_list.clicked.connect(self._open_passage)
        self.passage_list.activated.connect(self._open_passage)
        self.collocate_table = ResultTable(Message("Collocates"))
        self.collocate_table.cell_activated.connect(self._on_collocate_activated)
        for view in (self.passage_list, self.collocate_table):
            view.setSizePolicy(self.body.sizePolicy())
        self.body.addWidget(create_row((self.passage_list, 2), (self.collocate_table, 1), spacing=12))

    def update_controls(self, state: State) -> None:
        """Show the lines, the collocates or both with their controls, and the searched words in the box."""
        is_enlarged = self._is_enlarged(state)
        has_lines = is_enlarged or state.view.passages.mode == "lines"
        has_collocates = is_enlarged or not has_lines
        if self.editors["mode"].isHidden() != is_enlarged:
            self.invalidate_query()  # the table's columns change
        self.editors["mode"].setVisible(not is_enlarged)
        widget: QWidget
        for widget in (self._order_label, self._collocate_order_label, self._save_link):
            widget.setVisible(is_enlarged)
        for widget in (self.passage_list, self.editors["order"]):
            widget.setVisible(has_lines)
        for widget in (self.collocate_table, self.editors["collocate_order"]):
            widget.setVisible(has_collocates)

        opened = state.workspace.opened
        corpus = opened.as_corpus() if opened else None
        columns = corpus.metadata_columns if corpus else ()
        column_labels = {name: name[:_MAX_LABEL_LENGTH] for name in columns if name not in ORDER_LABELS}
        self.editors["order"].set_choices({**ORDER_LABELS, **column_labels})

    def build_query(self, state: State) -> PassagesQuery:
        """Return the query for the evidence in `state` if there is any, and otherwise for the selection."""
        has_collocates = self._is_enlarged(state) or state.view.passages.mode == "collocates"
        return PassagesQuery.from_workspace(state.workspace, state.evidence, has_collocates)

    def show_result(self, result: PassagesResult) -> None:
        """List the hits of `result` and their collocates, and show their count."""
        self.pattern_editor.set_value(result.pattern)
        self.passage_list.set_result(result)
        self._save_link.setEnabled(result.collocations is not None)
        self.show_notes(*result.notes)
        if result.collocations is None:
            self.collocate_table.set_table(Table((), ()))
            return
        fields = self._list_collocate_fields()
        rows = result.collocations.rows
        get_cells = operator.attrgetter(*fields)
        headings, formats = zip(*(_COLLOCATE_COLUMNS[field] for field in fields), strict=True)
        self.collocate_table.set_table(
            Table(headings, LazyRows(len(rows), lambda row: get_cells(rows[row]))), dict(enumerate(formats))
        )

    def get_table(self) -> Table | None:
        """Return the lines, or the collocates if only they are shown."""
        if self.passage_list.isHidden() and self.result and self.result.collocations:
            return self.result.collocations.to_table()
        return super().get_table()

    def get_figure(self) -> QWidget:
        """Return the lines, or the collocates if only they are shown."""
        return self.collocate_table if self.passage_list.isHidden() else self.passage_list

    def _list_collocate_fields(self) -> list[str]:
        """Return the fields that the table shows. The dock is wide enough for one measure only."""
        state = self.store.state
        if self._is_enlarged(state):
            return list(_COLLOCATE_COLUMNS)
        return list(dict.fromkeys(["word", "count", state.view.passages.collocate_order]))

    def _search_pattern(self) -> None:
        """Add the typed pattern to the selection, where Back and projects find it."""
        selection = self.store.state.view.selection
        self.store.select({**selection.get_values(), "pattern": self.pattern_editor.text().strip()})

    def _save_collocates(self) -> None:
        if self.result and self.result.collocations:
            self.services.requests.save_table.emit(self.result.collocations.to_table(), "collocates")

    def _on_collocate_activated(self, row: int, column: int) -> None:
        """List the lines of the collocate in `row`, and explain its number in `column`."""
        if self.result is None or self.result.collocations is None:
            return
        collocations = self.result.collocations
        field = self._list_collocate_fields()[column]
        workspace = self.store.workspace
        if field in ("word", "count"):
            workspace = workspace.update_view(passages={"mode": "lines"})
        else:  # the explanation is hidden while this panel is enlarged
            workspace = workspace.update_view(
                layout={"enlarged": "", "is_dock_open": True}, passages={"mode": "collocates"}
            )
        self.store.update_state(
            workspace=workspace,
            explanation_query=FieldExplanationQuery(collocations, row, field),
            evidence=collocations.get_evidence(row),
        )

    def _open_passage(self, index: QModelIndex) -> None:
        if self.result is None:
            return
        concordance = self.result.concordance
        document = concordance.get_passage(index.row()).document
        span = concordance.get_span(index.row())
        self.services.requests.open_reader.emit(concordance.corpus, document, span)
