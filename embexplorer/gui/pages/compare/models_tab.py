"""The Models tab: the model selectors, the split controls and the three comparison panels."""

from typing import Any

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout

from embexplorer.core.messages import Message
from embexplorer.gui.pages.compare.panels import DifferingWordsPanel, NeighbourComparisonPanel, ScoresPanel
from embexplorer.gui.pages.compare.split_controls import SplitControls
from embexplorer.gui.pages.page import Page
from embexplorer.gui.panels.panel import Panel
from embexplorer.gui.services import Services
from embexplorer.gui.services.store import State
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.accessibility import describe_widget
from embexplorer.gui.widgets.editors import ChoiceEditor
from embexplorer.gui.widgets.factories import create_label
from embexplorer.gui.widgets.layouts import create_row, make_shrinkable, set_column_layout
from embexplorer.queries.model_pair import ModelPair
from embexplorer.workspace.model_entry import ModelEntry

_FIRST_TITLE = Message("Model A")
_SECOND_TITLE = Message("Model B")
_MIN_WIDE_LAYOUT_EMS = 78  # below this width, two tables side by side would need to scroll


class ModelsTab(Page):
    """Compares the two models that `view.comparison` names. It shares the selection with the other pages."""

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.first_selector = _create_model_selector(_FIRST_TITLE)
        self.first_selector.edited.connect(self._set_first_model)
        self.second_selector = _create_model_selector(_SECOND_TITLE)
        self.second_selector.edited.connect(self._set_second_model)
        self.split_controls = SplitControls(services)
        self.neighbours_panel = NeighbourComparisonPanel(services)
        self.differing_words_panel = DifferingWordsPanel(services)
        self.scores_panel = ScoresPanel(services)

        selector_row = create_row(
            create_label(_FIRST_TITLE, "heading"),
            (self.first_selector, 1),
            create_label(_SECOND_TITLE, "heading"),
            (self.second_selector, 1),
        )
        self._panel_grid = QGridLayout()
        self._panel_grid.setSpacing(6)
        set_column_layout(self, selector_row, self.split_controls).addLayout(self._panel_grid, 1)
        self._is_narrow = False
        self._arrange_panels()

    def get_panels(self) -> tuple[Panel[Any], ...]:
        """Return the three comparison panels."""
        return self.neighbours_panel, self.differing_words_panel, self.scores_panel

    def on_state_changed(self, state: State) -> None:
        """List the models of `state` in both selectors, and offer the splits of its corpus."""
        pair = ModelPair.from_workspace(state.workspace)
        model_names = {model.name: model.name for model in state.workspace.models}
        for selector, model in ((self.first_selector, pair.first), (self.second_selector, pair.second)):
            selector.set_choices(model_names if model else {"": Message("None yet")})
            selector.set_value(_get_model_name(model))
            selector.setEnabled(model is not None)
        self.split_controls.load_columns(state.workspace)

    def on_hidden(self) -> None:
        """Cancel the search for metadata columns, and release the corpus."""
        self.split_controls.release_corpus()

    def evaluate_active_model(self) -> None:
        """Make the active model the first of the pair, and ask for an evaluation file."""
        workspace = self.store.workspace
        pair = ModelPair.from_workspace(workspace)
        other_model = pair.first if pair.second is workspace.active_model else pair.second
        self._set_pair(_get_model_name(workspace.active_model), _get_model_name(other_model))
        self.scores_panel.choose_file()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        is_narrow = self.width() < _MIN_WIDE_LAYOUT_EMS * theme.get_em_size(self)
        if is_narrow != self._is_narrow:
            self._is_narrow = is_narrow
            self._arrange_panels()

    def _arrange_panels(self) -> None:
        """Put the two wide tables side by side, or one above the other if the page is narrow."""
        grid = self._panel_grid
        for panel in self.get_panels():
            grid.removeWidget(panel)
        grid.addWidget(self.neighbours_panel, 0, 0)
        if self._is_narrow:
            grid.addWidget(self.scores_panel, 0, 1)
            grid.addWidget(self.differing_words_panel, 1, 0, 1, 2)
            row_stretches = (8, 7)
            column_stretches = (3, 2)
        else:
            grid.addWidget(self.scores_panel, 1, 0)
            grid.addWidget(self.differing_words_panel, 0, 1, 2, 1)
            row_stretches = (15, 8)
            column_stretches = (6, 7)
        for index in range(2):
            grid.setRowStretch(index, row_stretches[index])
            grid.setColumnStretch(index, column_stretches[index])

    def _set_first_model(self, name: str) -> None:
        self._set_pair(name, self.second_selector.get_value())

    def _set_second_model(self, name: str) -> None:
        self._set_pair(self.first_selector.get_value(), name)

    def _set_pair(self, first_name: str, second_name: str) -> None:
        """Store both names, so that a model that was only a default stays when the other is changed."""
        self.store.update_view(comparison={"first_model": first_name, "second_model": second_name})


def _create_model_selector(title: Message) -> ChoiceEditor:
    tooltip = Message("Any model that you have trained or opened.")
    return make_shrinkable(describe_widget(ChoiceEditor(), title, tooltip))


def _get_model_name(model: ModelEntry | None) -> str:
    return "" if model is None else model.name
