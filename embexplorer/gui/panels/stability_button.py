"""The Neighbours panel's Stability button, and the resampling job that it starts."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, tr
from embexplorer.gui.services import Services
from embexplorer.gui.services.store import State
from embexplorer.gui.widgets.accessibility import describe_widget
from embexplorer.queries.neighbours import StabilityQuery
from embexplorer.vectors.model import WordVectors
from embexplorer.vectors.space import VectorSpace

_STABILITY_JOB = "stability"  # apart from the panel's job, so that the list stays usable meanwhile


class StabilityButton(QPushButton):
    """Retrains the active model on resampled text, displays the progress, and cancels on a second click."""

    stability_changed = Signal()  # `is_stability_shown` may now return another value

    def __init__(self, services: Services) -> None:
        super().__init__(autoDefault=False)
        self._services = services
        self._store = services.store
        self._pending_vectors: WordVectors | None = None  # the model that is being resampled
        tooltip = Message("Retrain on resampled text, to see which neighbours stay and which are chance.")
        describe_widget(self, Message("Stability"), tooltip)
        self.setCheckable(True)
        self.clicked.connect(self._on_clicked)
        services.tasks.ticked.connect(self._show_progress)
        self._show_progress()

    def is_stability_shown(self, state: State) -> bool:
        """Return whether, in `state`, the panel lists the stability of the selected word's neighbours."""
        if state.view.neighbours.mode != "nearest" or not state.view.selection.word:
            return False
        model = state.displayed_workspace.active_model
        return model is not None and model.bootstrap_models is not None

    def on_state_changed(self, state: State) -> None:
        """Show the button if the active model can be retrained, and cancel the job of any other model."""
        model = state.workspace.active_model
        active_vectors = None if model is None else model.vectors
        if self._pending_vectors not in (None, active_vectors):
            self._cancel_resampling()
        can_retrain = model is not None and not model.is_imported and state.workspace.corpus is not None
        self.setVisible(can_retrain and state.view.neighbours.mode == "nearest")
        self.setEnabled(can_retrain and bool(state.view.selection.word) and state.training_snapshot is None)
        self._show_progress()

    def _on_clicked(self) -> None:
        """Cancel the running job, or hide the stability if it is shown, or else start the job."""
        workspace = self._store.workspace
        if self._pending_vectors is not None:
            self._cancel_resampling()
        elif self.is_stability_shown(self._store.state):
            self._set_bootstrap_models(Message("Hide stability"), None)
        else:
            query = StabilityQuery.from_workspace(workspace)
            self._pending_vectors = workspace.vectors
            self._services.jobs.start(_STABILITY_JOB, query.train_models, self._on_resampled, self._on_error)
        self.stability_changed.emit()

    def _on_resampled(self, models: tuple[VectorSpace, ...]) -> None:
        self._pending_vectors = None
        self._set_bootstrap_models(Message("Show stability"), models)

    def _set_bootstrap_models(self, label: Message, models: tuple[VectorSpace, ...] | None) -> None:
        """Store `models` with the active model, so that a project keeps them."""
        workspace = self._store.workspace
        assert workspace.active_model is not None  # activating another model cancels the job
        entry = replace(workspace.active_model, bootstrap_models=models)
        entries = tuple(entry if other is workspace.active_model else other for other in workspace.models)
        self._store.apply_edit(label, replace(workspace, models=entries, active_model=entry))

    def _on_error(self, error: UserError) -> None:
        self._pending_vectors = None
        self._services.tasks.show_error(error)

    def _cancel_resampling(self) -> None:
        self._pending_vectors = None
        self._services.jobs.cancel(_STABILITY_JOB)

    def _show_progress(self) -> None:
        progress = self._services.jobs.get_progress(_STABILITY_JOB)
        if progress is None:
            self.setText(tr("Stability"))
            self.setChecked(self.is_stability_shown(self._store.state))
        else:
            self.setText(tr("{fraction:.0%} · Cancel", fraction=progress.fraction or 0))
            self.setChecked(True)
