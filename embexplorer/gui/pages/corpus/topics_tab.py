"""The Topics tab: the documents in clusters, which can become a metadata column."""

import itertools

from embexplorer.core.messages import Message
from embexplorer.gui.pages.cluster_panels import ClusterTab, ClusterTablePanel
from embexplorer.gui.pages.grouping_selector import GroupingSelector
from embexplorer.gui.services import Services
from embexplorer.gui.widgets.factories import create_button
from embexplorer.queries.topics import TopicsQuery, TopicsResult
from embexplorer.workspace.metadata_edits import set_metadata_column


class TopicsPanel(ClusterTablePanel[TopicsResult]):
    """Lists the topics, below the editor of their number and the button that adds the column."""

    panel_id = "topics"
    title = Message("Topics")

    def __init__(self, services: Services) -> None:
        super().__init__(services, TopicsQuery.from_workspace)
        tooltip = Message(
            "Add each document's topic as a metadata column, to colour, filter and group by it."
        )
        self.add_column_button = create_button(Message("Add as a column"), tooltip, self._add_column)
        self.result_hidden.connect(lambda: self.add_column_button.setEnabled(False))
        self.header.add_widgets(self.bind_editor("topics", "topic_count"), self.add_column_button)

    def show_result(self, result: TopicsResult) -> None:
        """List the topics, and say which column holds them if one does."""
        super().show_result(result)
        column = result.column
        self.add_column_button.setEnabled(not column)
        if column:
            note = Message(
                "The column “{column}” holds these topics. Colour, filter or group by it.", column=column
            )
            self.show_notes(*result.notes, note)

    def _add_column(self) -> None:
        """Add the column under a new name, so that it never replaces one."""
        result = self.result
        if result is None or not self.has_result:
            return
        names = itertools.chain(["topic"], (f"topic {number}" for number in itertools.count(2)))
        name = next(name for name in names if name not in result.corpus.metadata_columns)
        workspace = set_metadata_column(self.store.workspace, name, result.to_column())
        self.store.apply_edit(Message("Add the topic column"), workspace.update_view(map={"colour_by": name}))


class TopicsTab(ClusterTab):
    """The topics, their typical documents, their shares by group and a map of the documents."""

    def __init__(self, services: Services) -> None:
        super().__init__(services, TopicsPanel(services), TopicsQuery.from_workspace)
        self.grouping_selector = GroupingSelector(services, "topic_groupings")
        self.shares_panel.header.add_widgets(self.grouping_selector)
