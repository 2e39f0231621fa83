"""The Help menu."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMessageBox, QWidget

from embexplorer import __version__
from embexplorer.core.messages import Message, get_language, join_messages
from embexplorer.gui.services import Services
from embexplorer.gui.widgets.factories import create_message_box

if TYPE_CHECKING:
    from embexplorer.gui.dialogs.manual_dialog import ManualDialog

_TRANSLATED_GLOSSARIES = {"zh_TW": "terms.zh_TW.md"}


class HelpController(QObject):
    """Shows the manual, the glossary and the About box."""

    def __init__(self, services: Services, parent: QWidget) -> None:
        super().__init__(parent)
        self._store = services.store
        self._dialog_parent = parent
        services.actions.add_action("help.guide", "help", Message("&Guide"), lambda: self.manual.show_page())
        services.actions.add_action(
            "help.keys", "help", Message("&Keys"), lambda: self.manual.show_page("guide.md", "keys")
        )
        services.actions.add_action("help.terms", "help", Message("&Terms"), self._show_glossary, "F1")
        services.actions.add_action("help.about", "help", Message("&About embexplorer"), self._show_about)

    @cached_property
    def manual(self) -> ManualDialog:
        """The window of the manual, which is imported on first use."""
        from embexplorer.gui.dialogs.manual_dialog import ManualDialog

        return ManualDialog(self._dialog_parent)

    def _show_glossary(self) -> None:
        self.manual.show_page(_TRANSLATED_GLOSSARIES.get(get_language(), "terms.md"))

    def _show_about(self) -> None:
        paragraphs = [f"embexplorer {__version__}", Message("See how text becomes numbers. MIT licence.")]
        if credit := self._store.workspace.credit:
            paragraphs.append(Message("The open corpus: {credit}", credit=credit))
        dialog = create_message_box(
            self._dialog_parent,
            Message("About embexplorer"),
            join_messages(paragraphs, "\n\n"),
            QMessageBox.Icon.NoIcon,
        )
        dialog.setIconPixmap(self._dialog_parent.windowIcon().pixmap(64))
        dialog.open()
