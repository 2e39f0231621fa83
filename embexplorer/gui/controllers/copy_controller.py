"""File > Export a copy: a project with only the filtered documents and the selected columns."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from embexplorer.core.messages import Message, tr
from embexplorer.gui.controllers.project_controller import PROJECT_FILE
from embexplorer.gui.controllers.saving import save_file
from embexplorer.gui.services import Services
from embexplorer.storage.destinations import validate_destination
from embexplorer.workspace.copies import create_copy
from embexplorer.workspace.project import save_project
from embexplorer.workspace.workspace import Workspace


class CopyController(QObject):
    """Asks what the copy includes and where it goes. The open workspace is not changed."""

    def __init__(self, services: Services, parent: QWidget) -> None:
        super().__init__(parent)
        self._services = services
        self._dialog_parent = parent
        self._action = services.actions.add_action(
            "file.export_copy", "file", Message("Export a cop&y…"), self._show_dialog
        )
        services.store.changed.connect(self._update_action)
        self._update_action()

    def _update_action(self) -> None:
        self._action.setEnabled(self._services.store.workspace.documents is not None)

    def _show_dialog(self) -> None:
        from embexplorer.gui.dialogs.copy_dialog import CopyDialog

        workspace = self._services.store.workspace
        documents = workspace.require_documents()
        dialog = CopyDialog(self._dialog_parent, documents.part, documents.corpus.document_count)

        def choose_path() -> None:
            write = partial(_write_copy, workspace, dialog.get_columns(), dialog.names_editor.isChecked())
            stem = tr("{name} copy", name=Path(workspace.name).stem)
            save = partial(save_file, self._services, self._dialog_parent, PROJECT_FILE, stem, write)
            # Queued until the dialog is deleted, or the file dialog would be its child and be deleted too.
            dialog.destroyed.connect(lambda: QTimer.singleShot(0, self, save))

        dialog.accepted.connect(choose_path)
        dialog.open()


def _write_copy(workspace: Workspace, columns: list[str], keep_names: bool, path: Path) -> None:
    validate_destination(path, filter(None, [workspace.project_path]))
    save_project(create_copy(workspace, workspace.require_documents().part, columns, keep_names), path)
