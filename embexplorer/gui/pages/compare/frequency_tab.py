"""The Frequency tab: patterns by time or group, as a chart above its table."""

from typing import Any

from PySide6.QtWidgets import QWidget

from embexplorer.core.messages import Message, tr
from embexplorer.gui.pages.page import Page
from embexplorer.gui.pages.page_panel import PagePanel
from embexplorer.gui.panels.panel import Panel
from embexplorer.gui.plotting.interval_chart import IntervalChart
from embexplorer.gui.services import Services
from embexplorer.gui.services.store import State
from embexplorer.gui.widgets.editors import TextEditor
from embexplorer.gui.widgets.layouts import create_column, set_column_layout
from embexplorer.gui.widgets.result_table import ResultTable
from embexplorer.queries.explained_table import FieldExplanationQuery
from embexplorer.queries.trend import TrendQuery, TrendResult
from embexplorer.storage.tables import Table

_SHORT_HEADINGS = (
    Message("Group"),
    Message("Pattern"),
    Message("Per million"),
    Message("95 % low"),
    Message("95 % high"),
    Message("Hits"),
    Message("Tokens"),
    Message("Docs with a hit"),
    Message("Docs"),
)


class FrequencyPanel(PagePanel[TrendResult]):
    """Charts and lists each pattern's frequency. A click on a point or a row opens its passages."""

    panel_id = "frequency"
    title = Message("Frequency")

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.header.add_widgets(self.bind_editor("comparison", "patterns", TextEditor(width_ems=20)))
        self.chart = IntervalChart()
        self.chart.setSizePolicy(self.body.sizePolicy())
        self.chart.point_clicked.connect(self._on_point_clicked)
        self.result_table = ResultTable(self.title)
        self.result_table.setSizePolicy(self.body.sizePolicy())
        self.result_table.cell_activated.connect(self._explain_row)
        self.body.addWidget(create_column((self.chart, 5), (self.result_table, 2)))

    def update_controls(self, state: State) -> None:
        """Say in the empty pattern box that the selected word is charted."""
        word = state.view.selection.word
        if word:
            placeholder = tr("{word} (the selected word). Type others, with commas between them.", word=word)
        else:
            placeholder = tr("Words or patterns, with commas between them")
        self.editors["patterns"].setPlaceholderText(placeholder)

    def build_query(self, state: State) -> TrendQuery:
        """Return the query for the patterns and the grouping."""
        return TrendQuery.from_workspace(state.workspace)

    def show_result(self, result: TrendResult) -> None:
        """Draw the chart, and fill the table."""
        self.chart.set_data(result.to_chart())
        table = Table(_SHORT_HEADINGS, result.rows)
        tooltips = dict.fromkeys(range(len(table.columns)), Message("Click for the arithmetic and passages."))
        self.result_table.set_table(table, dict.fromkeys((2, 3, 4), ",.1f"), column_tooltips=tooltips)
        legend = Message("Bands and whiskers are 95 % intervals. Click a point for its passages.")
        self.show_notes(legend, *result.notes)

    def get_figure(self) -> QWidget:
        """Return the chart, without the table."""
        return self.chart

    def _on_point_clicked(self, series_index: int, group_index: int) -> None:
        if self.result is not None:
            row = series_index * len(self.result.document_groups.names) + group_index
            self.result_table.select_cell(row, 2)
            self._explain_row(row)

    def _explain_row(self, row: int, _column: int = 0) -> None:
        if self.result is not None:
            self.store.show_explanation(FieldExplanationQuery(self.result, row, "per_million"))


class FrequencyTab(Page):
    """Holds the Frequency panel."""

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.panel = FrequencyPanel(services)
        set_column_layout(self, self.panel)

    def get_panels(self) -> tuple[Panel[Any], ...]:
        """Return the panel."""
        return (self.panel,)
