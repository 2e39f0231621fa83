"""The window's menus and actions, by stable id."""

from collections.abc import Callable

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from embexplorer.core.messages import Message, translate

_MENU_TITLES = {
    "file": Message("&File"),
    "edit": Message("&Edit"),
    "model": Message("&Model"),
    "view": Message("&View"),
    "lessons": Message("&Lessons"),
    "help": Message("&Help"),
}


class ActionRegistry:
    """Lets a feature add an action to a menu, or trigger another feature's, without the window."""

    def __init__(self) -> None:
        self._menus: dict[str, QMenu] = {}
        self._actions: dict[str, QAction] = {}

    def create_menus(self, window: QMainWindow) -> None:
        """Create empty menus in the menu bar of `window`, and unregister those of any earlier window."""
        self._window = window
        self._actions = {}
        self._menus = {
            menu_id: window.menuBar().addMenu(translate(title)) for menu_id, title in _MENU_TITLES.items()
        }

    def add_action(
        self,
        action_id: str,
        menu_id: str,
        text: Message,
        callback: Callable[[], object],
        shortcut: str | QKeySequence.StandardKey = "",
        is_checkable: bool = False,
    ) -> QAction:
        """Append an action that calls `callback` to the menu `menu_id`, and register it as `action_id`."""
        action = self._menus[menu_id].addAction(translate(text))
        if isinstance(shortcut, str):
            action.setShortcut(QKeySequence(shortcut))
        else:
            action.setShortcuts(shortcut)
        action.setCheckable(is_checkable)
        action.triggered.connect(lambda: callback())
        self._window.addAction(action)  # keeps the shortcut working while the menu bar is hidden
        self._actions[action_id] = action
        return action

    def add_separator(self, menu_id: str) -> QAction:
        """Append a separator to the menu `menu_id`."""
        return self._menus[menu_id].addSeparator()

    def get_menu(self, menu_id: str) -> QMenu:
        """Return the menu `menu_id`: file, edit, model, view, lessons or help."""
        return self._menus[menu_id]

    def get_action(self, action_id: str) -> QAction:
        """Return the action registered as `action_id`."""
        return self._actions[action_id]

    def trigger(self, action_id: str) -> None:
        """Trigger the action `action_id`. A disabled action does nothing."""
        self._actions[action_id].trigger()
