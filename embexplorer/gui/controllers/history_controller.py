"""Undo and Redo, and Find, Back and Forward."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from embexplorer.core.messages import Message, tr
from embexplorer.gui.services import Services
from embexplorer.gui.widgets.shortcuts import BACK_SHORTCUT, FORWARD_SHORTCUT


class HistoryController(QObject):
    """Adds the actions that step through edits and selections. Find focuses `search_box`."""

    def __init__(self, services: Services, parent: QWidget, search_box: QWidget) -> None:
        super().__init__(parent)
        store = services.store
        actions = services.actions
        self._store = store
        self._undo_action = actions.add_action(
            "edit.undo", "edit", Message("&Undo"), store.undo, QKeySequence.StandardKey.Undo
        )
        self._redo_action = actions.add_action(
            "edit.redo", "edit", Message("&Redo"), store.redo, QKeySequence.StandardKey.Redo
        )
        actions.add_action(
            "view.find", "view", Message("&Find a word or document"), search_box.setFocus, "Ctrl+K"
        )
        actions.add_action("view.back", "view", Message("&Back"), store.go_back, BACK_SHORTCUT)
        actions.add_action("view.forward", "view", Message("F&orward"), store.go_forward, FORWARD_SHORTCUT)
        store.changed.connect(self._update_actions)
        self._update_actions()

    def _update_actions(self) -> None:
        undo_label = self._store.undo_label
        self._undo_action.setEnabled(undo_label is not None)
        self._undo_action.setText(tr("&Undo: {edit}", edit=undo_label) if undo_label else tr("&Undo"))
        redo_label = self._store.redo_label
        self._redo_action.setEnabled(redo_label is not None)
        self._redo_action.setText(tr("&Redo: {edit}", edit=redo_label) if redo_label else tr("&Redo"))
