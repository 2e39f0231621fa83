"""The Meaning tab: how the selected word's contexts differ between groups, and the words that differ most."""

from typing import Any

from PySide6.QtWidgets import QGridLayout

from embexplorer.analysis.statistics import SIGNIFICANCE_LEVEL
from embexplorer.core.messages import Message
from embexplorer.gui.pages.page import Page
from embexplorer.gui.pages.page_panel import PagePanel, TablePanel
from embexplorer.gui.panels.number_links import NumberLinks
from embexplorer.gui.panels.panel import Panel
from embexplorer.gui.plotting.interval_chart import IntervalChart
from embexplorer.gui.services import Services
from embexplorer.gui.services.store import State
from embexplorer.gui.widgets.editors import ChoiceEditor, TabEditor
from embexplorer.queries.usage import UsageQuery, UsageResult
from embexplorer.queries.usage_ranking import UsageRankingQuery, UsageRankingResult
from embexplorer.storage.tables import Table

_WORD_LIST_TOOLTIPS = {
    "distinctive": Message("The context words that tell each group from the others."),
    "neighbours": Message("The words nearest to each group's mean usage vector."),
}
_DISTANCE_COLUMN = 3


class DriftPanel(PagePanel[UsageResult]):
    """Plots each group's distance from the reference, with the outcome of the test."""

    panel_id = "meaning"
    title = Message("Meaning")

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.add_word_editor()
        self.reference_editor = self.bind_editor("meaning", "reference", ChoiceEditor())
        self.reference_editor.setMaximumWidth(220)
        self.number_links = NumberLinks(self.store)
        self.header.add_widgets(self.reference_editor, self.number_links)
        self.result_hidden.connect(self.number_links.clear_numbers)
        self.chart = IntervalChart()
        self.chart.point_clicked.connect(self._explain_group)
        self.body.addWidget(self.chart)

    def build_query(self, state: State) -> UsageQuery:
        """Return the query for the selected word and the view's grouping."""
        return UsageQuery.from_workspace(state.workspace)

    def show_result(self, result: UsageResult) -> None:
        """Plot `result`, and offer its groups as references."""
        usage = result.words[0]
        self.chart.set_data(result.to_chart())
        is_ordered = result.groups.positions is not None
        labels = {"": Message("From the largest group") if is_ordered else Message("From the other groups")}
        labels |= {name: Message("From {group}", group=name) for name in usage.compared_names}
        self.reference_editor.set_choices(labels)
        self.reference_editor.set_value(self.store.state.view.meaning.reference)
        self.number_links.set_numbers(
            [usage.test.explain_distance(), usage.test.explain_p()], result.provenance
        )
        self.show_notes(usage.summarise(), *result.notes)

    def _explain_group(self, _series: int, group: int) -> None:
        if self.result is not None:
            self.show_explanation(self.result.explain_group(group))


class GroupWordsPanel(TablePanel[UsageResult]):
    """Lists each group's evidence and the words that characterise it."""

    panel_id = "meaning_groups"
    title = Message("Words by group")

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._groups: list[int] = []  # the group of each row
        self._word_list = "distinctive"
        labels = {"distinctive": Message("Distinctive"), "neighbours": Message("Nearest")}
        self.word_list_tabs = TabEditor(labels, _WORD_LIST_TOOLTIPS)
        self.word_list_tabs.set_value(self._word_list)
        self.word_list_tabs.edited.connect(self._set_word_list)
        self.header.add_widgets(self.word_list_tabs)

    def build_query(self, state: State) -> UsageQuery:
        """Return the query for the selected word and the view's grouping."""
        return UsageQuery.from_workspace(state.workspace)

    def show_result(self, result: UsageResult) -> None:
        """List the groups that use the word."""
        meanings = result.words[0].groups
        self._groups = [group for group, meaning in enumerate(meanings) if meaning.uses]
        self._groups.sort(key=lambda group: not meanings[group].neighbours)  # the compared groups first
        rows = []
        for group in self._groups:
            meaning = meanings[group]
            words = meaning.distinctive if self._word_list == "distinctive" else meaning.neighbours
            text = ", ".join(words) if meaning.neighbours else Message("(too few uses)")
            distance = None if meaning.distance is None else meaning.distance.value
            rows.append((meaning.name, meaning.uses, meaning.documents, distance, text))
        columns = [
            result.groups.title,
            Message("Uses"),
            Message("Documents"),
            Message("Distance"),
            Message("Words"),
        ]
        tooltips = dict.fromkeys(range(len(columns)), Message("Click to list these uses."))
        tooltips[_DISTANCE_COLUMN] = result.words[0].distance_title
        self.result_table.set_table(Table(columns, rows), {_DISTANCE_COLUMN: ".3f"}, column_tooltips=tooltips)
        is_significant = result.words[0].p < SIGNIFICANCE_LEVEL
        caution = Message("The groups do not clearly differ, so these lists may differ by chance.")
        self.show_notes("" if is_significant else caution)

    def _set_word_list(self, word_list: str) -> None:
        self._word_list = word_list
        if self.result is not None:
            self.show_result(self.result)

    def activate_cell(self, result: UsageResult, row: int, column: int) -> None:
        """Explain the distance of the group in `row`, or else its context words."""
        explain = result.explain_group if column == _DISTANCE_COLUMN else result.explain_context_words
        self.show_explanation(explain(self._groups[row]))


class UsageRankingPanel(TablePanel[UsageRankingResult]):
    """Ranks the frequent words by how much their contexts differ. A click selects a word."""

    panel_id = "meaning_ranking"
    title = Message("Differ most")

    def build_query(self, state: State) -> UsageRankingQuery:
        """Return the query for the view's grouping."""
        return UsageRankingQuery.from_workspace(state.workspace)

    def show_result(self, result: UsageRankingResult) -> None:
        """List each word with its distance and q-value."""
        table = Table(
            [Message("Word"), Message("Distance"), "q"],
            [(test.word, test.distance, test.q) for test in result.words],
        )
        tooltips = {
            0: Message("Click to select this word."),
            1: Message("Click for the explanation."),
            2: Message("The false discovery rate. Click for the explanation."),
        }
        self.result_table.scrollToTop()
        self.result_table.set_table(table, {1: ".3f", 2: ".3f"}, column_tooltips=tooltips)
        self.show_notes(*result.notes)

    def activate_cell(self, result: UsageRankingResult, row: int, column: int) -> None:
        """Select the word in `row`, and explain its number in `column`."""
        test = result.words[row]
        self.store.select({"word": test.word})
        if column:
            self.show_explanation(test.explain_distance() if column == 1 else test.explain_q())


class MeaningTab(Page):
    """The chart above the groups' words, beside the ranking."""

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.drift_panel = DriftPanel(services)
        self.groups_panel = GroupWordsPanel(services)
        self.ranking_panel = UsageRankingPanel(services)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(6)
        grid.addWidget(self.drift_panel, 0, 0)
        grid.addWidget(self.groups_panel, 1, 0)
        grid.addWidget(self.ranking_panel, 0, 1, 2, 1)
        grid.setRowStretch(0, 1)
        grid.setRowStretch(1, 1)
        grid.setColumnStretch(0, 7)
        grid.setColumnStretch(1, 2)
        grid.setColumnMinimumWidth(1, 16 * self.fontMetrics().horizontalAdvance("0") + 110)

    def get_panels(self) -> tuple[Panel[Any], ...]:
        """Return the three panels."""
        return self.drift_panel, self.groups_panel, self.ranking_panel
