"""The Key words tab: every group's first key words, and one group's table and plot."""

from typing import Any

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from embexplorer.core.messages import Message
from embexplorer.gui.pages.page import Page
from embexplorer.gui.pages.page_panel import PagePanel, TablePanel
from embexplorer.gui.panels.panel import Panel
from embexplorer.gui.plotting.keyness_plot import KeynessPlot
from embexplorer.gui.services import Services
from embexplorer.gui.services.store import State
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.editors import ChoiceEditor
from embexplorer.gui.widgets.factories import create_label
from embexplorer.gui.widgets.layouts import create_row, set_column_layout, set_row_layout
from embexplorer.gui.widgets.result_table import ResultTable
from embexplorer.queries.explained_table import FieldExplanationQuery
from embexplorer.queries.keyness import THE_REST, GroupKeynessQuery, KeynessResult, KeyWord
from embexplorer.queries.keyness_overview import KeyWordOverviewQuery, KeyWordOverviewResult
from embexplorer.storage.tables import Table

_PERMUTATION_COUNTS = (1000, 10_000, 100_000)
_MAX_LABEL_LENGTH = 30
_MIN_WIDE_LAYOUT_EMS = 70  # in a narrower panel, the table is below the plot
_SHORT_HEADINGS = (
    Message("Word"),
    Message("Count"),
    Message("Docs"),
    Message("Against"),
    Message("Docs"),
    Message("LL"),
    Message("Log ratio"),
    "p",
    "q",
)


class OverviewPanel(TablePanel[KeyWordOverviewResult]):
    """Lists the first key words of every group. A click makes a group the target."""

    panel_id = "key_word_overview"
    title = Message("Every group")

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.controls.hide()

    def build_query(self, state: State) -> KeyWordOverviewQuery:
        """Return the query for the grouping."""
        return KeyWordOverviewQuery.from_workspace(state.workspace)

    def show_result(self, result: KeyWordOverviewResult) -> None:
        """Fill the table."""
        tooltip = Message("Click for this group's counts and tests.")
        self.result_table.set_table(result.table, column_tooltips=dict.fromkeys(range(3), tooltip))

    def activate_cell(self, result: KeyWordOverviewResult, row: int, column: int) -> None:
        """Make the group in `row` the target."""
        self.store.update_view(comparison={"target": result.table.rows[row][0]})


class KeynessPanel(PagePanel[KeynessResult]):
    """Lists and plots the words of one group against a reference. A click selects and explains a word."""

    panel_id = "key_words"
    title = Message("Key words")

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        counts = {count: f"{count:,}" for count in _PERMUTATION_COUNTS}
        permutations_editor = self.bind_editor("comparison", "permutations", ChoiceEditor(counts))
        self.header.add_widgets(
            self.bind_editor("comparison", "target", ChoiceEditor()),
            create_label(Message("against")),
            self.bind_editor("comparison", "reference", ChoiceEditor()),
            create_row(create_label(Message("ranked by")), self.bind_editor("comparison", "keyness_order")),
            create_row(create_label(Message("Permutations")), permutations_editor),
        )
        self.result_table = ResultTable(self.title)
        self.result_table.setSizePolicy(self.body.sizePolicy())
        self.result_table.cell_activated.connect(self._explain_cell)
        self.plot = KeynessPlot()
        self.plot.row_clicked.connect(self._on_point_clicked)
        content = QWidget()
        self._content_layout = set_row_layout(content, (self.result_table, 1), (self.plot, 1))
        self.body.addWidget(content)

    def update_controls(self, state: State) -> None:
        """Mark the selected word in the plot."""
        self.plot.set_selected_word(state.view.selection.word)

    def build_query(self, state: State) -> GroupKeynessQuery:
        """Return the query for the grouping and the two groups."""
        return GroupKeynessQuery.from_workspace(state.workspace)

    def show_result(self, result: KeynessResult) -> None:
        """List the groups in both selectors, fill the table and draw the plot."""
        labels = {name: name[:_MAX_LABEL_LENGTH] for name in result.group_names}
        self.editors["target"].set_choices(labels)
        self.editors["target"].set_value(result.target.name)
        other_labels = {name: label for name, label in labels.items() if name != result.target.name}
        self.editors["reference"].set_choices({"": THE_REST, **other_labels})
        self.editors["reference"].set_value(self.store.state.view.comparison.reference)

        table = result.to_table()
        tooltips = dict(enumerate(table.columns))
        tooltips[7] = Message("How often shuffled documents differ as much.")
        tooltips[8] = Message("p, adjusted for the number of words tested.")
        p_format = f".{max(len(str(result.keyness.permutation_count)) - 1, 3)}f"  # so that no p is shown as 0
        formats = {5: ",.1f", 6: ".2f", 7: p_format, 8: p_format}
        self.result_table.set_table(Table(_SHORT_HEADINGS, table.rows), formats, column_tooltips=tooltips)
        self.plot.set_result(result)
        self.show_notes(result.summary, *result.notes)

    def get_figure(self) -> QWidget:
        """Return the plot, without the table."""
        return self.plot

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        is_wide = self.width() >= _MIN_WIDE_LAYOUT_EMS * theme.get_em_size(self)
        directions = QBoxLayout.Direction
        self._content_layout.setDirection(directions.LeftToRight if is_wide else directions.BottomToTop)
        self._content_layout.setStretchFactor(self.plot, 1 if is_wide else 2)

    def _on_point_clicked(self, row: int) -> None:
        self.result_table.select_cell(row)
        self._explain_cell(row, 0)

    def _explain_cell(self, row: int, column: int) -> None:
        if self.result is not None:
            query = FieldExplanationQuery(self.result, row, KeyWord._fields[column])
            self.store.select({"word": self.result.rows[row].word}, query, layout={"is_dock_open": True})


class KeywordsTab(Page):
    """The overview of all groups, above the details of one."""

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.overview_panel = OverviewPanel(services)
        self.keyness_panel = KeynessPanel(services)
        set_column_layout(self, (self.overview_panel, 3), (self.keyness_panel, 7))

    def get_panels(self) -> tuple[Panel[Any], ...]:
        """Return both panels."""
        return self.keyness_panel, self.overview_panel
