"""The row of controls at the bottom of a presentation, which replaces the sidebar and the menus."""

from functools import partial

from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, tr, translate
from embexplorer.gui.services import Services
from embexplorer.gui.widgets.factories import create_link
from embexplorer.gui.widgets.layouts import set_row_layout
from embexplorer.gui.widgets.menus import escape_mnemonics
from embexplorer.vectors.model import Method
from embexplorer.workspace.methods import METHODS
from embexplorer.workspace.model_entry import ModelEntry

_MAX_NAME_LENGTH = 32  # characters
_ACTION_CAPTIONS = {
    "view.hide_numbers": (
        Message("Hide numbers"),
        Message("Hide the numbers until the class has guessed (Ctrl+U)."),
    ),
    "view.spotlight": (Message("Spotlight"), Message("Dim everything except around the pointer (Ctrl+P).")),
    "view.smaller_text": ("A−", Message("Smaller text (Ctrl+−).")),
    "view.larger_text": ("A+", Message("Larger text (Ctrl++).")),
    "view.presentation": (Message("Exit"), Message("Leave presentation mode (Esc).")),
}


class PresentationBar(QWidget):
    """A chooser that names the active model, and a button for each presentation action."""

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services = services
        self._store = services.store
        self.model_menu = QMenu(self)
        self.model_menu.aboutToShow.connect(self._list_models)
        self.model_button = _create_menu_button(
            self.model_menu, Message("Switch to a trained model, or train another method.")
        )
        self.text_button = _create_menu_button(
            services.actions.get_action("lessons.class_texts").menu(),  # type: ignore[arg-type]
            Message("Return to a text that was opened during a lesson."),
        )
        self.text_button.setText(tr("Class texts") + " ▾")
        self.buttons: dict[str, QToolButton] = {}
        for action_id, (text, tooltip) in _ACTION_CAPTIONS.items():
            action = services.actions.get_action(action_id)
            button = create_link(text, tooltip, action.trigger)
            if action.isCheckable() and action_id != "view.presentation":
                button.setCheckable(True)
                button.setChecked(action.isChecked())
                action.toggled.connect(button.setChecked)
            self.buttons[action_id] = button
        set_row_layout(self, self.model_button, self.text_button, None, *self.buttons.values(), spacing=10)
        self._store.changed.connect(self._update_controls)
        self._update_controls()

    def _update_controls(self) -> None:
        state = self._store.state
        entry = state.workspace.active_model
        name = translate(
            entry.name if entry and state.training_snapshot is None else state.workspace.method.title
        )
        if len(name) > _MAX_NAME_LENGTH:
            name = name[: _MAX_NAME_LENGTH - 1] + "…"
        text = tr("Model: {name}", name=name)
        self.model_button.setText(escape_mnemonics(f"{text} ▾"))
        self.model_button.setAccessibleName(text)
        self.model_button.setVisible(not state.workspace.is_empty)
        self.text_button.setVisible(bool(state.class_workspaces))

    def _list_models(self) -> None:
        workspace = self._store.workspace
        self.model_menu.clear()
        for entry in workspace.models:
            text = escape_mnemonics(translate(entry.name))
            action = self.model_menu.addAction(text, partial(self._activate_model, entry))
            action.setCheckable(True)
            action.setChecked(entry is workspace.active_model)
        self.model_menu.addSeparator()
        for method_class in METHODS:
            method = workspace.method.convert_to(method_class)
            if workspace.source is not None and method.supports(workspace.source):
                text = tr("Train {method}", method=method.title)
                self.model_menu.addAction(text, partial(self._select_method, method))

    def _activate_model(self, entry: ModelEntry) -> None:
        self._store.apply_edit(Message("Switch model"), self._store.workspace.activate_model(entry))

    def _select_method(self, method: Method) -> None:
        """Activate the model of `method`, or train it if there is none."""
        try:
            workspace = self._store.workspace.select_method(method)
        except UserError as error:
            self._services.tasks.show_error(error)
            return
        if workspace.active_model is None:
            self._services.tasks.train_model(method)
        else:
            self._store.apply_edit(Message("Switch model"), workspace)


def _create_menu_button(menu: QMenu, tooltip: Message) -> QToolButton:
    button = create_link("", tooltip, lambda: None)
    button.setMenu(menu)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return button
