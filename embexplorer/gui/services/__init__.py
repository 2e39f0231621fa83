"""The state and the shared machinery that every part of the window is given."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings

from embexplorer.gui.services.actions import ActionRegistry
from embexplorer.gui.services.document_edits import DocumentEditQueue
from embexplorer.gui.services.jobs import JobRunner
from embexplorer.gui.services.recovery import RecoveryStore
from embexplorer.gui.services.requests import Requests
from embexplorer.gui.services.store import Store
from embexplorer.gui.services.tasks import TaskRunner


@dataclass(frozen=True)
class Services:
    """The dependencies of panels, pages, dialogs and controllers.

    Services outlive the window, which can be rebuilt over them. Connect their signals to bound methods of
    QObjects, not to lambdas, so that Qt removes the connections when the window is deleted.
    """

    store: Store
    jobs: JobRunner
    tasks: TaskRunner
    actions: ActionRegistry
    preferences: QSettings
    requests: Requests
    recovery: RecoveryStore
    document_edits: DocumentEditQueue
    editor_drafts: dict[str, Any] = field(default_factory=dict)  # typed input, while the window is rebuilt

    @classmethod
    def create(cls, preferences: QSettings, recovery_directory: Path | None = None) -> Services:
        """Create services with an empty workspace and the given persistent `preferences`.

        Snapshots are kept in `recovery_directory`, by default beside the file of `preferences`.
        """
        recovery = RecoveryStore(recovery_directory or Path(preferences.fileName()).with_name("recovery"))
        store = Store()
        jobs = JobRunner()
        tasks = TaskRunner(store, jobs)
        document_edits = DocumentEditQueue(store, jobs)
        return cls(store, jobs, tasks, ActionRegistry(), preferences, Requests(), recovery, document_edits)
