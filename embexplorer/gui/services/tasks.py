"""Long tasks that the user starts (opening, training, saving), with progress and cancellation."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, QTimer, Signal

from embexplorer.analysis.content_words import get_content_mask
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.core.progress import Progress
from embexplorer.gui.services.jobs import JobRunner
from embexplorer.gui.services.store import Store
from embexplorer.vectors.model import Method, WordVectors
from embexplorer.workspace.examples import DEFAULT_EXAMPLE
from embexplorer.workspace.loading import fill_default_view
from embexplorer.workspace.model_entry import ModelEntry
from embexplorer.workspace.workspace import Workspace

MAIN_JOB = "main"  # opening and training, which replace each other
FILE_JOB = "files"  # saving and exporting, which queue and run beside MAIN_JOB

SLOW_TRAINING_SECONDS = 10  # a longer training is not discarded without confirmation
_TICK_INTERVAL_MS = 60
_TICKS_PER_SNAPSHOT = 4


class TaskRunner(QObject):
    """Runs tasks as jobs, and writes their results and errors to the store."""

    workspace_opened = Signal(object)  # the Workspace that has just replaced the previous one
    status_posted = Signal(object)  # a Message for the status bar
    ticked = Signal()  # progress displays should be updated

    def __init__(self, store: Store, jobs: JobRunner) -> None:
        super().__init__()
        self._store = store
        self._jobs = jobs
        self._training_start_time: float | None = None  # None if the latest main task was not a training
        self._is_slow_by_vectors: WeakKeyDictionary[WordVectors, bool] = WeakKeyDictionary()
        self._file_queue: deque[tuple[Callable[[], Any], Callable[[Any], object]]] = deque()
        self._tick_count = 0
        self._timer = QTimer(self, interval=_TICK_INTERVAL_MS)
        self._timer.timeout.connect(self._on_tick)
        jobs.changed.connect(self._on_jobs_changed)
        store.changed.connect(self._classify_new_models)
        store.corpus_restored.connect(self._cancel_main_job)

    def open_workspace(self, load: Callable[[], Workspace], edit_label: Message | None = None) -> None:
        """Replace the workspace with `load()`, run on a worker, and train its method if it has no model.

        With `edit_label` the replacement is an undoable edit; without, it starts a new undo history.
        A failure changes nothing.
        """
        self.run(load, partial(self._on_workspace_loaded, edit_label))

    def train_model(self, method: Method | None = None) -> None:
        """Train `method` (by default the workspace's), and add the model as an undoable edit."""
        if method:
            self._store.update_state(workspace=replace(self._store.workspace, method=method))
        self._start_training(Message("Train model"))

    def run_training(self, function: Callable[[], Any], on_result: Callable[[Any], object]) -> None:
        """Run `function` as the main task, and time it as a training."""
        self.run(function, on_result)
        self._training_start_time = time.monotonic()

    def run(
        self, function: Callable[[], Any], on_result: Callable[[Any], object], job_key: str = MAIN_JOB
    ) -> None:
        """Run `function` on a worker, then `on_result` on the GUI thread. An error goes to the banner.

        For MAIN_JOB, `on_result` must reset the state's `is_loading` and `training_snapshot`.
        """
        if job_key == MAIN_JOB:
            self._training_start_time = None
            self._jobs.start(job_key, function, on_result, self._on_main_job_failed)
            has_no_model = self._store.workspace.active_model is None
            self._store.update_state(error_message="", training_snapshot=None, is_loading=has_no_model)
            return
        if job_key == FILE_JOB and self._jobs.get_progress(FILE_JOB):  # one save must not cancel another
            self._file_queue.append((function, on_result))
        else:
            self._jobs.start(job_key, function, on_result, self.show_error)
        self._store.update_state(error_message="")

    def cancel(self) -> None:
        """Cancel the file tasks if there are any, and otherwise the main task."""
        if self._jobs.get_progress(FILE_JOB):
            self._file_queue.clear()
            self._jobs.cancel(FILE_JOB)
        elif self._jobs.get_progress(MAIN_JOB):
            self._cancel_main_job()
        else:
            return
        self.post_status(Message("Cancelled. Nothing was changed."))

    def stop_training(self) -> None:
        """End the running training early, and keep its vectors."""
        if progress := self._jobs.get_progress(MAIN_JOB):
            progress.is_stop_requested = True

    def show_error(self, error: UserError) -> None:
        """Show the message of `error` in the banner."""
        self._store.update_state(error_message=error.message)

    def post_status(self, message: Message) -> None:
        """Show `message` in the status bar."""
        self.status_posted.emit(message)

    def get_progress(self) -> Progress | None:
        """Return the progress of the task that `cancel` would cancel, or None."""
        return self._jobs.get_progress(FILE_JOB) or self._jobs.get_progress(MAIN_JOB)

    @property
    def is_busy(self) -> bool:
        """Whether a main task or a file task is running."""
        return self.get_progress() is not None

    @property
    def is_slow_training_running(self) -> bool:
        """Whether a training has been running for at least SLOW_TRAINING_SECONDS."""
        return self._jobs.get_progress(MAIN_JOB) is not None and self._is_latest_training_slow()

    def is_slow_model(self, vectors: WordVectors) -> bool:
        """Return whether `vectors` took at least SLOW_TRAINING_SECONDS to train in this session."""
        return self._is_slow_by_vectors.get(vectors, False)

    def _is_latest_training_slow(self) -> bool:
        start_time = self._training_start_time
        return start_time is not None and time.monotonic() - start_time >= SLOW_TRAINING_SECONDS

    def _classify_new_models(self) -> None:
        """Record, for each model that has just been added, whether its training was slow."""
        for model in self._store.workspace.models:
            is_slow = not model.is_imported and self._is_latest_training_slow()
            self._is_slow_by_vectors.setdefault(model.vectors, is_slow)

    def _start_training(self, edit_label: Message | None) -> None:
        """Train the workspace's method. Without `edit_label`, the model is part of the previous edit."""
        workspace = self._store.workspace

        def train_model() -> ModelEntry:
            model = workspace.train_model(workspace.method)
            get_content_mask(model.vectors.vocabulary)  # cached for fill_default_view on the GUI thread
            return model

        self.run_training(train_model, partial(self._on_model_trained, edit_label))

    def _on_model_trained(self, edit_label: Message | None, model: ModelEntry) -> None:
        workspace = fill_default_view(self._store.workspace.add_model(model))
        if edit_label:
            self._store.apply_edit(edit_label, workspace, training_snapshot=None, is_loading=False)
        else:
            self._store.update_state(workspace=workspace, training_snapshot=None, is_loading=False)

    def _on_workspace_loaded(self, edit_label: Message | None, workspace: Workspace) -> None:
        needs_training = workspace.active_model is None and workspace.opened is not None
        fields = {"is_loading": needs_training, "is_lesson_workspace": False}
        if edit_label:
            current = self._store.workspace  # it may have been saved since the edit was requested
            edited = replace(
                workspace, project_path=current.project_path, saved_workspace=current.saved_workspace
            )
            self._store.apply_edit(edit_label, fill_default_view(edited), **fields)
        else:
            self._store.replace_workspace(fill_default_view(workspace), **fields)
        self.workspace_opened.emit(workspace)
        if needs_training:
            self._start_training(edit_label=None)
            if (
                edit_label is None
                and workspace.origin == (DEFAULT_EXAMPLE,)
                and not workspace.method.is_learned
            ):
                self._training_start_time = None  # a first launch compiles kernels, but has no work to lose

    def _on_main_job_failed(self, error: UserError) -> None:
        self._store.update_state(error_message=error.message, training_snapshot=None, is_loading=False)

    def _cancel_main_job(self) -> None:
        self._jobs.cancel(MAIN_JOB)
        self._store.update_state(training_snapshot=None, is_loading=False)

    def _on_jobs_changed(self) -> None:
        """Start the next queued file task, and run the timer only while there are jobs."""
        if self._file_queue and not self._jobs.get_progress(FILE_JOB):
            function, on_result = self._file_queue.popleft()
            self._jobs.start(FILE_JOB, function, on_result, self.show_error)
        elif self._jobs.is_idle:
            self._timer.stop()
            self.ticked.emit()
        elif not self._timer.isActive():
            self._timer.start()

    def _on_tick(self) -> None:
        self._tick_count += 1
        if progress := self._jobs.get_progress(MAIN_JOB):
            self._poll_snapshot(progress)
        self.ticked.emit()

    def _poll_snapshot(self, progress: Progress) -> None:
        """Display the snapshot that the training has published, or request one."""
        snapshot = progress.snapshot
        if snapshot is not None:
            progress.snapshot = None
        if isinstance(snapshot, WordVectors):
            self._store.update_state(training_snapshot=snapshot, is_loading=False)
        elif self._tick_count % _TICKS_PER_SNAPSHOT == 0 and self._jobs.is_running_only(MAIN_JOB):
            # Requested only after the panels have drawn the last one, so that training keeps the cores.
            progress.is_snapshot_requested = True
