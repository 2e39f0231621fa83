"""The Model menu's list of pretrained models, and the requests for one of them."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from embexplorer.core.messages import Message, join_messages
from embexplorer.gui.services import Services
from embexplorer.workspace.workspace import Workspace

if TYPE_CHECKING:
    from embexplorer.gui.dialogs.pretrained_dialog import PretrainedDialog


class PretrainedController(QObject):
    """Owns the dialog, and reports the models that an opened project lacks."""

    def __init__(self, services: Services, parent: QWidget) -> None:
        super().__init__(parent)
        self._services = services
        self._dialog_parent = parent
        services.actions.add_separator("model")
        services.actions.add_action(
            "model.pretrained", "model", Message("&Pretrained models…"), self.show_dialog
        )
        services.requests.use_pretrained.connect(self.show_dialog)
        services.tasks.workspace_opened.connect(self._report_missing_models)

    @cached_property
    def dialog(self) -> PretrainedDialog:
        """The list of models, which is imported on first use."""
        from embexplorer.gui.dialogs.pretrained_dialog import PretrainedDialog

        return PretrainedDialog(self._services, self._dialog_parent)

    def show_dialog(self, name: str = "") -> None:
        """Show the list and, with `name`, start to download or open that model."""
        self.dialog.open_dialog()
        if name:
            self.dialog.use_model(name)

    def _report_missing_models(self, workspace: Workspace) -> None:
        if workspace.missing_models:
            notes = [missing.reference.describe_absence() for missing in workspace.missing_models]
            self.dialog.open_dialog()
            self.dialog.show_message(join_messages(notes, "\n"))
