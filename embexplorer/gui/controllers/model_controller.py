"""The Model menu: compare, evaluate, rename, remove and train."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.gui.pages.workbench import Workbench
from embexplorer.gui.panels.neighbours import NeighboursPanel
from embexplorer.gui.services import Services
from embexplorer.gui.widgets.prompts import Answer, Button, ask_question, ask_text
from embexplorer.workspace.model_entry import ModelEntry


class ModelController(QObject):
    """Implements the actions on the active model."""

    def __init__(self, services: Services, parent: QWidget, workbench: Workbench) -> None:
        super().__init__(parent)
        self._store = services.store
        self._tasks = services.tasks
        self._actions = services.actions
        self._dialog_parent = parent
        self._pages = workbench.pages
        neighbours_panel = workbench.panels[NeighboursPanel.panel_id]
        assert isinstance(neighbours_panel, NeighboursPanel)
        self._stability_button = neighbours_panel.stability_button

        add_action = services.actions.add_action
        self._active_model_actions = [
            add_action("model.compare", "model", Message("C&ompare…"), self._show_comparison, "Ctrl+M"),
            add_action("model.evaluate", "model", Message("&Evaluate…"), self._evaluate_model),
            add_action("model.rename", "model", Message("Re&name…"), self._show_rename_dialog, "F2"),
            add_action("model.remove", "model", Message("&Remove"), self._confirm_removal),
        ]
        services.actions.add_separator("model")
        start_training = workbench.sidebar.method_section.start_training
        add_action("model.train", "model", Message("&Train"), start_training, "Ctrl+Return")
        add_action("model.stop", "model", Message("&Stop and keep"), self._tasks.stop_training, "Ctrl+.")
        add_action("model.cancel", "model", Message("&Cancel"), self._tasks.cancel, "Esc")
        self._stability_action = add_action(
            "model.stability", "model", Message("Sta&bility of the neighbours"), self._stability_button.click
        )
        services.actions.get_menu("model").aboutToShow.connect(self._update_stability_action)
        self._store.changed.connect(self._update_actions)
        self._update_actions()

    def _update_actions(self) -> None:
        for action in self._active_model_actions:
            action.setEnabled(self._store.workspace.active_model is not None)

    def _update_stability_action(self) -> None:
        button = self._stability_button
        self._stability_action.setEnabled(button.isEnabled() and button.isVisible())

    def _show_comparison(self) -> None:
        self._store.update_view(comparison={"tab": "models"})
        self._actions.trigger("view.page.compare")

    def _evaluate_model(self) -> None:
        self._show_comparison()
        self._pages.compare_page.models_tab.evaluate_active_model()

    def _show_rename_dialog(self) -> None:
        model = self._store.workspace.active_model
        if model is not None:
            rename = partial(self._rename_model, model)
            ask_text(self._dialog_parent, Message("Rename the model"), Message("&Name:"), rename, model.name)

    def _rename_model(self, model: ModelEntry, name: str) -> None:
        try:
            workspace = self._store.workspace.rename_model(model, name)
        except UserError as error:
            self._tasks.show_error(error)
        else:
            self._store.apply_edit(Message("Rename model"), workspace, error_message="")

    def _confirm_removal(self) -> None:
        """Remove the active model, after confirmation if it was slow to train."""
        model = self._store.workspace.active_model
        if model is None:
            return
        remove = partial(self._remove_model, model)
        if self._tasks.is_slow_model(model.vectors):
            text = Message("Remove “{name}”? It took a while to train.", name=model.name)
            ask_question(self._dialog_parent, Message("Remove the model"), text, Answer(Button.Yes, remove))
        else:
            remove()

    def _remove_model(self, model: ModelEntry) -> None:
        try:
            workspace = self._store.workspace.remove_model(model)
        except UserError as error:
            self._tasks.show_error(error)
        else:
            self._store.apply_edit(Message("Remove model"), workspace, error_message="")
            self._tasks.post_status(Message("Removed “{name}”. Edit > Undo restores it.", name=model.name))
