"""The panels of the Topics and Senses tabs: the clusters, their members, a map and shares by group."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from PySide6.QtWidgets import QGridLayout

from embexplorer.core.messages import Message
from embexplorer.gui.pages.page import Page
from embexplorer.gui.pages.page_panel import PagePanel, TablePanel
from embexplorer.gui.panels.panel import Panel
from embexplorer.gui.plotting.cluster_map import ClusterMap, get_cluster_colour
from embexplorer.gui.plotting.share_chart import ShareChart
from embexplorer.gui.services import Services
from embexplorer.gui.services.store import State
from embexplorer.queries.base import Query
from embexplorer.queries.clusters import ClusterResult, SharesQuery, SharesResult
from embexplorer.queries.groups import GroupInputs
from embexplorer.storage.tables import Table
from embexplorer.workspace.workspace import Workspace

ClustersT = TypeVar("ClustersT", bound=ClusterResult)
QueryBuilder = Callable[[Workspace], Query[Any]]

_SHARE_COLUMN = 3
_EXAMPLE_COUNT = 20  # in all, but at least two of each cluster


class ClusterPanel(PagePanel[ClustersT]):
    """A view of the clusters that `create_query(workspace)` finds."""

    def __init__(self, services: Services, create_query: QueryBuilder) -> None:
        super().__init__(services)
        self._create_query = create_query

    def build_query(self, state: State) -> Query[ClustersT]:
        """Return the clustering query."""
        return self._create_query(state.workspace)

    def show_point(self, point: int) -> None:
        """Show the text of the point with index `point`."""
        result = self.result
        if result is not None:
            name = result.corpus.get_document_name(result.documents[point])
            self.store.show_passages(result.get_evidence(np.array([point]), name))


class ClusterTablePanel(ClusterPanel[ClustersT], TablePanel[ClustersT]):
    """Lists the clusters with their words and sizes. A subclass has the title and the controls."""

    def show_result(self, result: ClustersT) -> None:
        """List the clusters of `result`."""
        tooltip = Message("Click for the share and the members, the most typical first.")
        self.result_table.set_table(
            result.to_table(),
            formats={_SHARE_COLUMN: ".0%"},
            column_tooltips=dict.fromkeys(range(_SHARE_COLUMN + 1), tooltip),
            row_colours=list(map(get_cluster_colour, range(len(result.words)))),
        )
        self.show_notes(*result.notes)

    def activate_cell(self, result: ClustersT, row: int, column: int) -> None:
        """Explain the share of the cluster in `row`."""
        self.show_explanation(result.explain_share(row))


class ExamplesPanel(ClusterPanel[ClusterResult], TablePanel[ClusterResult]):
    """Lists the points nearest to each cluster's centroid."""

    panel_id = "examples"
    title = Message("Most typical")

    def __init__(self, services: Services, create_query: QueryBuilder) -> None:
        super().__init__(services, create_query)
        self._points = np.zeros(0, np.int64)

    def show_result(self, result: ClusterResult) -> None:
        """List the first members of each cluster."""
        count = max(_EXAMPLE_COUNT // len(result.words), 2)
        members = [result.clustering.rank_members(cluster)[:count] for cluster in range(len(result.words))]
        self._points = np.concatenate(members)
        clusters = result.clustering.assignments[self._points].tolist()
        rows = [
            (str(cluster + 1), result.describe_point(point))
            for cluster, point in zip(clusters, self._points.tolist(), strict=True)
        ]
        self.result_table.set_table(
            Table([result.cluster_title, Message("Text")], rows),
            row_colours=list(map(get_cluster_colour, clusters)),
        )

    def activate_cell(self, result: ClusterResult, row: int, column: int) -> None:
        """Open the text of the point in `row`."""
        self.show_point(int(self._points[row]))

    def get_table(self) -> Table | None:
        """Return the listed points, with their documents."""
        return None if self.result is None else self.result.tabulate_points(self._points)


class ClusterMapPanel(ClusterPanel[ClusterResult]):
    """Plots the points. A click opens one's text."""

    panel_id = "map"
    title = Message("Map")

    def __init__(self, services: Services, create_query: QueryBuilder) -> None:
        super().__init__(services, create_query)
        self.cluster_map = ClusterMap()
        self.cluster_map.point_activated.connect(self.show_point)
        self.body.addWidget(self.cluster_map)

    def show_result(self, result: ClusterResult) -> None:
        """Plot the points of `result`."""
        self.cluster_map.set_result(result)

    def get_table(self) -> Table | None:
        """Return every point, with its cluster and coordinates."""
        result = self.result
        return None if result is None else result.tabulate_points(np.arange(len(result.documents)))


class SharesPanel(PagePanel[SharesResult]):
    """Plots each cluster's share of each group. A click explains a share, and lists its passages."""

    panel_id = "shares"
    title = Message("Shares by group")

    def __init__(self, services: Services, create_query: QueryBuilder) -> None:
        super().__init__(services)
        self._create_query = create_query
        self.share_chart = ShareChart()
        self.share_chart.segment_activated.connect(self._explain_share)
        self.body.addWidget(self.share_chart)

    def build_query(self, state: State) -> SharesQuery:
        """Return the query for the clusters and the view's grouping."""
        return SharesQuery(self._create_query(state.workspace), GroupInputs.from_workspace(state.workspace))

    def show_result(self, result: SharesResult) -> None:
        """Plot `result`."""
        self.share_chart.set_result(result)
        self.show_notes(*result.notes)

    def _explain_share(self, cluster: int, group: int) -> None:
        if self.result is not None:
            self.show_explanation(self.result.explain_share(cluster, group))


class ClusterTab(Page):
    """`table_panel` and the three other views of the clusters that `create_query` finds, in two rows."""

    def __init__(
        self, services: Services, table_panel: ClusterTablePanel[Any], create_query: QueryBuilder
    ) -> None:
        super().__init__(services)
        self.table_panel = table_panel
        self.examples_panel = ExamplesPanel(services, create_query)
        self.map_panel = ClusterMapPanel(services, create_query)
        self.shares_panel = SharesPanel(services, create_query)
        for panel in self.get_panels()[1:]:  # an id is a job key, so two tabs cannot share one
            panel.panel_id = f"{table_panel.panel_id}_{panel.panel_id}"
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(6)
        for index, panel in enumerate(self.get_panels()):
            grid.addWidget(panel, *divmod(index, 2))
        for index, (row_stretch, column_stretch) in enumerate(((4, 6), (5, 5))):
            grid.setRowStretch(index, row_stretch)
            grid.setColumnStretch(index, column_stretch)

    def get_panels(self) -> tuple[Panel[Any], ...]:
        """Return the four panels, row by row."""
        return self.table_panel, self.examples_panel, self.shares_panel, self.map_panel
