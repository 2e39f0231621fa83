"""The sidebar's Method section: the method, its settings, and the Train button."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, translate
from embexplorer.gui.panels.sidebar.controls import create_chooser
from embexplorer.gui.services import Services
from embexplorer.gui.services.store import State
from embexplorer.gui.services.tasks import MAIN_JOB
from embexplorer.gui.widgets.factories import create_button, create_label
from embexplorer.gui.widgets.layouts import set_column_layout
from embexplorer.gui.widgets.settings_form import SettingsForm
from embexplorer.vectors.model import Method
from embexplorer.workspace.edits import switch_method
from embexplorer.workspace.methods import METHODS
from embexplorer.workspace.workspace import Workspace

_COUNTING_SETTINGS = frozenset({"min_count", "window", "distance_weighting"})  # unused for a count table


class MethodSection(QWidget):
    """Edits the workspace's method, and starts or stops its training."""

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._store = services.store
        self._jobs = services.jobs
        self._tasks = services.tasks
        self.chooser = create_chooser(Message("Method"), Message("How words become vectors."))
        self.chooser.set_choices({method_class: method_class.title for method_class in METHODS})
        self.chooser.edited.connect(self._switch_method)
        self.summary_label = create_label(role="muted", wrap=True)
        self.form = SettingsForm()
        self.form.edited.connect(self._apply_settings)
        self.train_button = create_button(
            Message("Train"),
            Message("Make word vectors with these settings (Ctrl+Enter)."),
            self.start_training,
            "primary",
        )
        self.stop_button = create_button(
            Message("Stop and keep"),
            Message("End the training now, and use the vectors as they are."),
            self._tasks.stop_training,
        )
        set_column_layout(
            self,
            create_label(Message("Method"), "heading"),
            self.chooser,
            self.summary_label,
            self.form,
            self.train_button,
            self.stop_button,
            spacing=4,
        )
        self._tasks.ticked.connect(self._update_buttons)

    def start_training(self) -> None:
        """Commit a number that is still being typed and, if it is valid, train the method."""
        if self.form.commit() and self._store.workspace.opened:
            self._tasks.train_model()

    def update_controls(self, state: State) -> None:
        """Display the method of `state`."""
        workspace = state.workspace
        method = workspace.method
        self.setVisible(workspace.opened is not None or state.is_loading)
        self.chooser.set_value(type(method))
        self.summary_label.setText(translate(method.summary))
        self.summary_label.setVisible(not _has_loss_curve(state, method))  # the curve needs the space
        self.form.set_settings(method, _resolve_method(workspace))
        self.form.setVisible(state.training_snapshot is None)
        is_count_table = workspace.opened is not None and workspace.opened.as_table() is not None
        for name in _COUNTING_SETTINGS.intersection(self.form.editors):
            self.form.editors[name].setEnabled(not is_count_table)
        self.train_button.setEnabled(workspace.opened is not None)
        self._update_buttons()

    def _update_buttons(self) -> None:
        has_snapshot = self._store.state.training_snapshot is not None
        can_stop = has_snapshot and self._jobs.get_progress(MAIN_JOB) is not None
        self.stop_button.setVisible(can_stop)
        self.train_button.setVisible(not can_stop)

    def _switch_method(self, method_class: type[Method]) -> None:
        self._store.apply_edit(Message("Change method"), switch_method(self._store.workspace, method_class))

    def _apply_settings(self, method: Method) -> None:
        self._store.apply_edit(
            Message("Change method settings"), replace(self._store.workspace, method=method)
        )


def _has_loss_curve(state: State, method: Method) -> bool:
    """Return whether the Model section shows a loss curve of a method of the same class as `method`."""
    vectors = state.displayed_vectors
    return vectors is not None and vectors.history is not None and type(vectors.method) is type(method)


def _resolve_method(workspace: Workspace) -> Method | None:
    """Return the method with its automatic settings filled in, or None if it cannot be trained."""
    if workspace.source is None:
        return None
    try:
        return workspace.method.resolve(workspace.source)
    except UserError:  # reported when the user presses Train
        return None
