"""Runs edits of the filter and the metadata on a worker, because they may copy the selected tokens."""

from collections.abc import Callable

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.document_filter import DocumentFilter
from embexplorer.gui.services.jobs import JobRunner
from embexplorer.gui.services.store import Store
from embexplorer.workspace.workspace import Workspace

Edit = Callable[[Workspace], Workspace]


class DocumentEditQueue:
    """Applies edits in the order of their requests, each as one undo step."""

    def __init__(self, store: Store, jobs: JobRunner) -> None:
        self._store = store
        self._jobs = jobs
        self._pending: list[tuple[Message, Edit, Workspace]] = []  # with the workspace of the request

    def submit(self, label: Message, edit: Edit) -> None:
        """Apply `edit` under the name `label`. Its error goes to the banner, and changes nothing."""
        is_running = self._jobs.get_progress(self) is not None
        if not is_running:
            self._pending.clear()  # any entries are those of a cancelled job
        self._pending.append((label, edit, self._store.workspace))
        if not is_running:
            self._start_next()

    def change_filter(self, label: Message, change: Callable[[DocumentFilter], DocumentFilter]) -> None:
        """Replace the filter with `change(filter)`."""
        self.submit(label, lambda workspace: workspace.set_filter(change(workspace.document_filter)))

    def _start_next(self) -> None:
        workspace = self._store.workspace
        # An edit's document indices are valid only for the tokens that it was requested on.
        self._pending = [item for item in self._pending if item[2].has_same_tokens(workspace)]
        if not self._pending:
            return
        _, edit, _ = self._pending[0]

        def run_edit() -> tuple[Workspace, Workspace]:
            edited = edit(workspace)
            edited.source  # noqa: B018 - cached here, off the GUI thread
            return workspace, edited

        self._jobs.start(self, run_edit, self._on_result, self._on_error)

    def _on_result(self, result: tuple[Workspace, Workspace]) -> None:
        original, edited = result
        if original is self._store.workspace:  # otherwise the edit runs again, on the newer workspace
            label, _, _ = self._pending.pop(0)
            self._store.apply_edit(label, edited, error_message="")
        self._start_next()

    def _on_error(self, error: UserError) -> None:
        self._pending.pop(0)
        self._store.update_state(error_message=error.message)
        self._start_next()
