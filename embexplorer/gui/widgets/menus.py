"""Functions for filling and showing menus."""

from collections.abc import Callable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from embexplorer.core.messages import Message, translate
from embexplorer.gui.widgets.factories import format_tooltip


def escape_mnemonics(text: str) -> str:
    """Return `text` for a menu item or a button, where a single & would mark a mnemonic."""
    return text.replace("&", "&&")


def add_menu_item(menu: QMenu, text: Message, tooltip: Message, callback: Callable[[], object]) -> QAction:
    """Append an action that calls `callback` to `menu`, and return it."""
    action = menu.addAction(translate(text))
    action.setToolTip(format_tooltip(tooltip))
    action.triggered.connect(lambda: callback())
    menu.setToolTipsVisible(True)
    return action


def clear_menu(menu: QMenu) -> None:
    """Remove the actions of `menu`, and delete its submenus, which `QMenu.clear` keeps."""
    for submenu in menu.findChildren(QMenu):
        submenu.deleteLater()
    menu.clear()


def show_menu_below(menu: QMenu, widget: QWidget) -> None:
    """Open `menu` at the bottom-left corner of `widget`."""
    menu.popup(widget.mapToGlobal(widget.rect().bottomLeft()))
