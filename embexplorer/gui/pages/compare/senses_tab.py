"""The Senses tab: the selected word's uses, in clusters."""

from embexplorer.core.messages import Message
from embexplorer.gui.pages.cluster_panels import ClusterTab, ClusterTablePanel
from embexplorer.gui.services import Services
from embexplorer.gui.widgets.factories import create_label
from embexplorer.gui.widgets.layouts import create_row
from embexplorer.queries.senses import SensesQuery, SensesResult


class SensesPanel(ClusterTablePanel[SensesResult]):
    """Lists the senses, below the editors of the word and of their number."""

    panel_id = "senses"
    title = Message("Senses")

    def __init__(self, services: Services) -> None:
        super().__init__(services, SensesQuery.from_workspace)
        self.add_word_editor()
        count_editor = self.bind_editor("meaning", "sense_count")
        count_editor.setMinimumWidth(64)
        self.header.add_widgets(create_row(create_label(Message("Number")), count_editor))


class SensesTab(ClusterTab):
    """The senses of the selected word, their typical uses, their shares by group and a map of the uses."""

    def __init__(self, services: Services) -> None:
        super().__init__(services, SensesPanel(services), SensesQuery.from_workspace)
