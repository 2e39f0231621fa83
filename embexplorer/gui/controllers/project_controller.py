"""Saves projects, and asks for confirmation before unsaved work is lost."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from embexplorer.core.messages import Message, join_messages
from embexplorer.gui.controllers import unsaved_work
from embexplorer.gui.controllers.file_controller import FileController
from embexplorer.gui.controllers.layout_controller import LayoutController
from embexplorer.gui.controllers.saving import FileType, save_file, write_file
from embexplorer.gui.controllers.zoom_controller import ZOOM_KEY, ZoomController
from embexplorer.gui.services import Services
from embexplorer.gui.services.tasks import FILE_JOB, MAIN_JOB
from embexplorer.gui.widgets.prompts import Answer, Button, ask_question
from embexplorer.workspace.model_loss import list_models_at_risk
from embexplorer.workspace.project import PROJECT_SUFFIX, save_project
from embexplorer.workspace.workspace import Workspace

Callback = Callable[[], object]

PROJECT_FILE = FileType(Message("embexplorer project"), PROJECT_SUFFIX)
_MAX_LISTED_ITEMS = 8


class ProjectController(QObject):
    """Implements Save and Save as, and handles the `confirm_discard` and `confirm_revision` requests."""

    close_confirmed = Signal()  # a close that `confirm_close` postponed can now go ahead

    def __init__(
        self,
        services: Services,
        parent: QWidget,
        file_controller: FileController,
        layout_controller: LayoutController,
        zoom_controller: ZoomController,
    ) -> None:
        super().__init__(parent)
        self._services = services
        self._store = services.store
        self._jobs = services.jobs
        self._tasks = services.tasks
        self._dialog_parent = parent
        self._file_controller = file_controller
        self._layout_controller = layout_controller
        self._zoom_controller = zoom_controller
        self._on_training_stopped: Callback | None = None
        self._is_close_confirmed = False
        actions = services.actions
        actions.add_separator("file")
        actions.add_action("file.save", "file", Message("&Save project"), self._save_project, "Ctrl+S")
        actions.add_action(
            "file.save_as", "file", Message("Save project &as…"), self._save_project_as, "Ctrl+Shift+S"
        )
        services.requests.confirm_discard.connect(self.confirm_discard)
        services.requests.confirm_revision.connect(self._confirm_revision)
        self._tasks.ticked.connect(self._check_training_stopped)

    @property
    def document_title(self) -> str:
        """The name of the project or the source, followed by "*" if there is unsaved work."""
        workspace = self._store.workspace
        if workspace.project_path is None:
            name = workspace.name
            has_items = bool(unsaved_work.list_items(self._tasks, workspace))
            is_modified = has_items and not self._store.state.is_lesson_workspace
        else:
            name = workspace.project_path.name
            is_modified = workspace.has_unsaved_changes
        return f"{name}*" if is_modified else name

    def get_window_layout(self) -> dict[str, Any]:
        """Return the splitters' sizes and the plots' zoom, as JSON."""
        return {**self._layout_controller.get_sizes(), ZOOM_KEY: self._zoom_controller.get_rects()}

    # Confirmation

    def confirm_discard(self, proceed: Callback) -> None:
        """Call `proceed`, which replaces the workspace, once unsaved work has been saved or discarded."""

        def retry_after_save(_result: None) -> None:
            if not self._store.state.error_message:  # a failed save abandons the operation
                self.confirm_discard(proceed)

        def save_and_proceed() -> None:
            self._stop_training(lambda: self._save_workspace(self._store.workspace, proceed))

        if self._jobs.get_progress(FILE_JOB):
            self._tasks.post_status(Message("This will continue when the file has been written."))
            self._tasks.run(lambda: None, retry_after_save, FILE_JOB)  # queued behind the running save
        else:
            self._confirm_save(unsaved_work.list_current_items(self._services), save_and_proceed, proceed)

    def confirm_close(self) -> bool:
        """Return whether the window may close now. If not, ask, and emit `close_confirmed` when it may."""
        if self._is_close_confirmed:
            return True
        inactive_workspaces = unsaved_work.list_inactive_workspaces(self._services)
        draft_editor = self._file_controller.find_draft_editor()
        is_saving = self._jobs.get_progress(FILE_JOB) is not None
        if not (
            is_saving
            or unsaved_work.list_current_items(self._services)
            or inactive_workspaces
            or draft_editor
        ):
            return True

        def confirm_inactive_workspaces(index: int = 0) -> None:
            if index == len(inactive_workspaces):
                QTimer.singleShot(0, self, self._emit_close_confirmed)
                return
            workspace, items = inactive_workspaces[index]
            proceed = partial(confirm_inactive_workspaces, index + 1)
            self._confirm_save(items, partial(self._save_workspace, workspace, proceed), proceed)

        confirm_workspaces = partial(self.confirm_discard, confirm_inactive_workspaces)
        if draft_editor:
            text = Message(
                "You typed something, but did not explore it, so no project holds it. Open it again?"
            )
            self._ask_to_keep(text, Answer(Button.Open, draft_editor.open_dialog), confirm_workspaces)
        else:
            confirm_workspaces()
        return False

    def _emit_close_confirmed(self) -> None:
        self._is_close_confirmed = True
        self.close_confirmed.emit()

    def _confirm_revision(self, proceed: Callback) -> None:
        """Call `proceed`, which revises the open source. That keeps the text, but drops trained models."""
        workspace = self._store.workspace
        pinned_models = [] if self._store.state.is_lesson_workspace else list_models_at_risk(workspace)
        has_slow_model = any(self._tasks.is_slow_model(model.vectors) for model in workspace.models)
        if pinned_models and not self._tasks.is_slow_training_running:
            self._confirm_model_loss([model.name for model in pinned_models], proceed)
        elif has_slow_model or self._jobs.get_progress(MAIN_JOB):
            self.confirm_discard(proceed)
        else:
            proceed()

    def _confirm_model_loss(self, names: list[str], proceed: Callback) -> None:
        question = Message("This change removes these trained models. Edit > Undo restores them.")
        listed_names = names if len(names) <= _MAX_LISTED_ITEMS else [*names[:_MAX_LISTED_ITEMS], "…"]
        text = join_messages([question, join_messages(listed_names, "\n")], "\n\n")
        remove = Answer(Button.Discard, proceed, Message("&Remove"))
        ask_question(self._dialog_parent, Message("Trained models"), text, remove)

    def _confirm_save(self, unsaved_items: list[Message], save: Callback, discard: Callback) -> None:
        """Ask whether to `save` or `discard`. If `unsaved_items` is empty, call `discard` at once."""
        if not unsaved_items:
            discard()
            return
        question = Message("Save your work as a project first? Otherwise this is lost:")
        item_list = join_messages(unsaved_items[:_MAX_LISTED_ITEMS], "\n")
        self._ask_to_keep(join_messages([question, item_list], "\n\n"), Answer(Button.Save, save), discard)

    def _ask_to_keep(self, text: Message, keep: Answer, discard: Callback) -> None:
        ask_question(self._dialog_parent, Message("Unsaved work"), text, keep, Answer.from_discard(discard))

    def _stop_training(self, on_stopped: Callback) -> None:
        """Stop the main task, keeping its model, and call `on_stopped` when it has ended."""
        if self._jobs.get_progress(MAIN_JOB):
            self._tasks.stop_training()
            self._on_training_stopped = on_stopped
        else:
            on_stopped()

    def _check_training_stopped(self) -> None:
        on_stopped = self._on_training_stopped
        if on_stopped and not self._jobs.get_progress(MAIN_JOB):
            self._on_training_stopped = None
            on_stopped()

    # Saving

    def _save_project(self) -> None:
        self._save_workspace(self._store.workspace)

    def _save_project_as(self) -> None:
        self._save_workspace(replace(self._store.workspace, project_path=None))

    def _save_workspace(self, workspace: Workspace, on_saved: Callback | None = None) -> None:
        """Save `workspace`, asking for a path if it has none. `on_saved` is called only on success."""
        window_layout = self.get_window_layout()

        def write_project(path: Path) -> None:
            save_project(workspace, path, window_layout)

        def finish_save(path: Path) -> None:
            current = self._store.workspace
            if (current.opened, current.origin) == (workspace.opened, workspace.origin):
                saved_workspace = replace(workspace, saved_workspace=None)
                self._store.update_state(
                    workspace=replace(current, project_path=path, saved_workspace=saved_workspace)
                )
            if on_saved:
                on_saved()

        if workspace.is_empty:
            self._tasks.post_status(Message("There is nothing to save yet."))
        elif workspace.project_path:
            write_file(self._services, workspace.project_path, write_project, finish_save)
        else:
            save_file(
                self._services, self._dialog_parent, PROJECT_FILE, workspace.name, write_project, finish_save
            )
