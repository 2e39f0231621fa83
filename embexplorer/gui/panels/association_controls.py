"""The map's controls of the association test: a chooser of word lists, the target lists and the outcome."""

from typing import Any

from embexplorer.analysis.association import find_known_words
from embexplorer.core.messages import Message
from embexplorer.gui.panels.number_links import NumberLinks
from embexplorer.gui.panels.panel import Panel
from embexplorer.gui.widgets.accessibility import describe_widget
from embexplorer.gui.widgets.editors import ChoiceEditor, TextEditor
from embexplorer.queries.association import AssociationResult
from embexplorer.workspace.association_lists import AssociationLists, load_association_lists
from embexplorer.workspace.view import View

_TARGET_PLACEHOLDERS = {
    "left_targets": Message("Expected left (X)"),
    "right_targets": Message("Expected right (Y)"),
}


class AssociationControls:
    """Adds the controls to `panel`. The chooser's value is whether the test is on, or a built-in test."""

    def __init__(self, panel: Panel[Any]) -> None:
        self._store = panel.store
        labels: dict[object, str] = {False: Message("No bias test"), True: Message("Bias test")}
        labels |= {lists: lists.title for lists in load_association_lists()}
        self.chooser = ChoiceEditor(labels)
        self.chooser.setSizeAdjustPolicy(ChoiceEditor.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.chooser.setMinimumContentsLength(8)
        describe_widget(
            self.chooser,
            Message("Bias test"),
            Message(
                "Test whether two lists of words lie at different ends of the horizontal axis (WEAT). "
                "Type your own, or start from model-written lists."
            ),
        )
        self.chooser.edited.connect(self._on_choice_edited)
        self._target_editors = [
            panel.bind_editor("association", name, TextEditor(placeholder, width_ems=8.5))
            for name, placeholder in _TARGET_PLACEHOLDERS.items()
        ]
        self.number_links = NumberLinks(panel.store)
        panel.result_hidden.connect(self.number_links.clear_numbers)
        panel.controls.add_widgets(self.chooser, *self._target_editors, self.number_links)

    def update_controls(self, view: View) -> None:
        """Show the chooser in the Axes layout, and the other controls while the test is on."""
        is_axes = view.map.layout == "axes"
        self.chooser.setVisible(is_axes)
        self.chooser.set_value(view.association.is_enabled)
        for widget in (*self._target_editors, self.number_links):
            widget.setVisible(is_axes and view.association.is_enabled)

    def show_result(self, result: AssociationResult | None) -> None:
        """Show the effect size and the p-value of `result`, or no numbers if it is None."""
        if result is None:
            self.number_links.clear_numbers()
        else:
            association = result.association
            self.number_links.set_numbers(
                [association.explain_effect_size(), association.explain_p()], result.provenance
            )

    def _on_choice_edited(self, choice: bool | AssociationLists) -> None:
        if isinstance(choice, bool):
            self._store.update_view(association={"is_enabled": choice})
            return
        self._store.update_view(
            map={
                "left": self._select_known_words(choice.left),
                "right": self._select_known_words(choice.right),
            },
            association={
                "is_enabled": True,
                "left_targets": choice.left_targets,
                "right_targets": choice.right_targets,
            },
        )

    def _select_known_words(self, text: str) -> str:
        """Return the words of the list `text` that the model has, since an axis allows no others."""
        model = self._store.workspace.active_model
        if model is None:
            return text
        words, _ = find_known_words(model.vectors, text.split(", "))
        return ", ".join(words) or text
