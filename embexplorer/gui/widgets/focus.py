"""Keyboard focus order."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget


def set_tab_order(root: QWidget) -> None:
    """Make Tab visit the descendants of `root` in layout order.

    Qt's default is insertion order, in which a rebuilt form comes after everything else.
    """
    for first, second in pairwise(iterate_tab_stops(root)):
        QWidget.setTabOrder(first, second)


def iterate_tab_stops(widget: QWidget) -> Iterator[QWidget]:
    """Yield the innermost visible, enabled widgets in `widget` that accept Tab focus, in layout order."""
    if widget.isHidden() or not widget.isEnabled():
        return
    children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    if layout := widget.layout():
        children.sort(key=layout.indexOf)
    elif hasattr(widget, "indexOf"):  # a container without a layout, such as QSplitter
        children.sort(key=widget.indexOf)
    descendants = [stop for child in children if not child.isWindow() for stop in iterate_tab_stops(child)]
    if descendants:
        yield from descendants
    elif widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
        yield widget
