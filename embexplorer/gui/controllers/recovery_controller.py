"""Autosave, and the offer to recover the work of an instance that crashed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QDateTime, QLocale, QObject, QTimer
from PySide6.QtWidgets import QWidget

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.source import Source
from embexplorer.gui.controllers import unsaved_work
from embexplorer.gui.controllers.project_controller import ProjectController
from embexplorer.gui.services import Services
from embexplorer.gui.services.recovery import LockedSnapshot
from embexplorer.gui.widgets.prompts import Answer, Button, ask_question
from embexplorer.storage.project.snapshots import read_title
from embexplorer.workspace.recovery import load_snapshot, save_snapshot
from embexplorer.workspace.workspace import Workspace

AUTOSAVE_INTERVAL_MS = 10_000

_AUTOSAVE_JOB = "autosave"


class RecoveryController(QObject):
    """Keeps a snapshot while there is unsaved work, and deletes it when there is none."""

    def __init__(
        self,
        services: Services,
        parent: QWidget,
        projects: ProjectController,
        leave_lesson: Callable[[], None],
    ) -> None:
        super().__init__(parent)
        self._services = services
        self._dialog_parent = parent
        self._projects = projects
        self._recovery = services.recovery
        self._leave_lesson = leave_lesson
        self._saved_state: tuple[Workspace, dict[str, Any]] | None = None  # the workspace and its layout
        self._edited_source: Source | None = None  # has edits, even if the undo history has been cleared
        self._offered_snapshot: LockedSnapshot | None = None  # until the user answers and it has loaded
        self._recovered_workspace: Workspace | None = None
        self.timer = QTimer(self, interval=AUTOSAVE_INTERVAL_MS)
        self.timer.timeout.connect(self._save_snapshot)
        self.timer.start()
        services.store.changed.connect(self._record_edit)
        services.tasks.workspace_opened.connect(self._adopt_recovered_snapshot)

    def offer_recovery(self) -> None:
        """Ask whether to recover the newest abandoned snapshot, if there is one."""
        snapshot = self._recovery.claim_abandoned_snapshot()
        if snapshot is None:
            return
        self._offered_snapshot = snapshot
        saved_time = QDateTime.fromSecsSinceEpoch(int(snapshot.path.stat().st_mtime))
        text = Message(
            "embexplorer closed unexpectedly. Recover your unsaved work on “{name}”, from {time}?",
            name=read_title(snapshot.path),
            time=QLocale().toString(saved_time, QLocale.FormatType.ShortFormat),
        )
        ask_question(
            self._dialog_parent,
            Message("Recover unsaved work"),
            text,
            Answer(Button.Open, partial(self._recover_snapshot, snapshot), Message("&Recover")),
            Answer.from_discard(partial(self._discard_snapshot, snapshot)),
            Answer(Button.Cancel, snapshot.lock.unlock, Message("Ask next time")),
        )

    def _recover_snapshot(self, snapshot: LockedSnapshot) -> None:
        self._leave_lesson()
        self._services.tasks.open_workspace(partial(self._load_workspace, snapshot))

    def _discard_snapshot(self, snapshot: LockedSnapshot) -> None:
        snapshot.delete()
        self.offer_recovery()

    def _load_workspace(self, snapshot: LockedSnapshot) -> Workspace:
        self._recovered_workspace = load_snapshot(snapshot)
        return self._recovered_workspace

    def _adopt_recovered_snapshot(self, workspace: Workspace) -> None:
        """Continue in the recovered snapshot, so that the work is on disk throughout."""
        if workspace is self._recovered_workspace:
            self._services.jobs.cancel(_AUTOSAVE_JOB)
            self._recovery.replace_snapshot(self._offered_snapshot)
            self._edited_source = workspace.opened
            self._services.tasks.post_status(Message("Recovered your work. Save it as a project to keep it."))
        self._recovered_workspace = None

    def _record_edit(self) -> None:
        store = self._services.store
        if store.state.is_in_lesson:
            return
        if store.undo_label or store.workspace.opened is self._edited_source:
            self._edited_source = store.workspace.opened
        else:
            self._edited_source = None

    def _has_unsaved_work(self, workspace: Workspace) -> bool:
        if workspace.project_path is not None:
            return workspace.has_unsaved_changes
        is_edited = workspace.opened is not None and workspace.opened is self._edited_source
        return is_edited or bool(unsaved_work.list_items(self._services.tasks, workspace))

    def _save_snapshot(self) -> None:
        jobs = self._services.jobs
        if jobs.get_progress(_AUTOSAVE_JOB):
            return
        state = self._services.store.state
        workspace = state.suspended_workspace or state.workspace
        if not self._has_unsaved_work(workspace):
            self._recovery.replace_snapshot(None)
            self._saved_state = None
            return
        window_layout = self._projects.get_window_layout()
        if (workspace, window_layout) != self._saved_state:
            self._saved_state = (workspace, window_layout)
            write = partial(self._write_snapshot, replace(workspace, window_layout=window_layout))
            jobs.start(_AUTOSAVE_JOB, write, lambda _: None, self._report_failure)

    def _write_snapshot(self, workspace: Workspace) -> None:
        try:
            save_snapshot(workspace, self._recovery.require_snapshot())
        except OSError as error:
            raise UserError(Message("{reason}.", reason=error.strerror)) from error

    def _report_failure(self, error: UserError) -> None:
        self._saved_state = None  # so that the next interval tries again
        self._services.tasks.post_status(
            Message("Autosave failed, so save your project yourself. {reason}", reason=error.message)
        )
