"""The Compare page: one grouping of the documents, and a tab for each type of comparison."""

from collections.abc import Callable, Sequence
from typing import Any, cast

from embexplorer.core.messages import Message
from embexplorer.core.settings import get_spec
from embexplorer.gui.pages.compare.frequency_tab import FrequencyTab
from embexplorer.gui.pages.compare.keywords_tab import KeywordsTab
from embexplorer.gui.pages.compare.meaning_tab import MeaningTab
from embexplorer.gui.pages.compare.models_tab import ModelsTab
from embexplorer.gui.pages.compare.senses_tab import SensesTab
from embexplorer.gui.pages.grouping_selector import GROUPING_SPEC, GroupingSelector
from embexplorer.gui.pages.page import Page
from embexplorer.gui.panels.panel import Panel
from embexplorer.gui.services import Services
from embexplorer.gui.services.store import State
from embexplorer.gui.widgets.editors import TabEditor, describe_editor
from embexplorer.gui.widgets.factories import create_label
from embexplorer.gui.widgets.layouts import create_row, set_column_layout
from embexplorer.workspace.options.comparison import ComparisonOptions

TAB_CLASSES: dict[str, Callable[[Services], Page]] = {
    "frequency": FrequencyTab,
    "keywords": KeywordsTab,
    "meaning": MeaningTab,
    "senses": SensesTab,
    "models": ModelsTab,
}

_MODELS_TAB = "models"  # the only tab that does not use the grouping
_TAB_TOOLTIPS = {
    "frequency": Message("How often words or patterns occur in each group."),
    "keywords": Message("The words that set each group apart."),
    "meaning": Message("How a word's contexts differ between the groups."),
    "senses": Message("Clusters of a word's uses, and their shares of each group."),
    "models": Message("Two models side by side (Ctrl+M)."),
}


class ComparePage(Page):
    """Shows the tab that `view.comparison` names. Each tab is a Page, and works only while visible."""

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._tabs: dict[str, Page] = {}
        self._current_tab: Page | None = None

        tab_spec = get_spec(ComparisonOptions, "tab")
        labels = {tab_id: label for tab_id, label in tab_spec.choice_labels.items() if tab_id in TAB_CLASSES}
        self.tab_bar = describe_editor(TabEditor(labels, _TAB_TOOLTIPS), tab_spec)
        self.tab_bar.edited.connect(lambda tab_id: self.store.update_view(comparison={"tab": tab_id}))
        self.grouping_selector = GroupingSelector(services, "groupings")
        self._grouping_row = create_row(create_label(GROUPING_SPEC.label), self.grouping_selector)
        self._layout = set_column_layout(
            self, create_row(self.tab_bar, self._grouping_row, None, spacing=18), spacing=4
        )

    @property
    def models_tab(self) -> ModelsTab:
        """The tab that compares two models."""
        return cast(ModelsTab, self.get_tab(_MODELS_TAB))

    def get_tab(self, tab_id: str) -> Page:
        """Return the tab `tab_id`, and create it if necessary."""
        if tab_id not in self._tabs:
            self._tabs[tab_id] = tab = TAB_CLASSES[tab_id](self.services)
            tab.hide()
            self._layout.addWidget(tab, 1)
            self.tab_created.emit(tab)
        return self._tabs[tab_id]

    def get_panels(self) -> Sequence[Panel[Any]]:
        """Return the panels of the current tab."""
        return () if self._current_tab is None else self._current_tab.get_panels()

    def on_state_changed(self, state: State) -> None:
        """Show the tab of `state`."""
        options = state.view.comparison
        self.tab_bar.set_value(options.tab)
        self._grouping_row.setVisible(options.tab != _MODELS_TAB)
        tab = self.get_tab(options.tab)
        if tab is not self._current_tab:
            if self._current_tab is not None:
                self._current_tab.hide()
            self._current_tab = tab
            tab.show()
