"""Labels, buttons and message boxes.

Every text is translated, and is shown literally even if it looks like HTML. A `role` is an object name in
the theme's style sheet.
"""

import html
from collections.abc import Callable

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QAbstractButton, QLabel, QMessageBox, QPushButton, QToolButton, QWidget

from embexplorer.core.messages import translate
from embexplorer.gui.widgets import theme


def format_tooltip(text: str, wrap: bool = True) -> str:
    """Return `text` translated and escaped as a rich-text tooltip, which wraps lines if `wrap` is true."""
    if not text:
        return ""
    body = html.escape(translate(text)).replace("\n", "<br>")
    return f"<qt>{body}</qt>" if wrap else f"<qt style='white-space:pre'>{body}</qt>"


def create_label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Return a plain-text label styled as `role`, which wraps `text` if `wrap` is true."""
    label = QLabel(translate(text), textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    label.setObjectName(role)
    if wrap:
        label.setMinimumWidth(1)  # one long word must not widen the window
    return label


def create_button(text: str, tooltip: str, on_click: Callable[[], object], role: str = "") -> QPushButton:
    """Return a push button, styled as `role`, that calls `on_click`."""
    button = QPushButton(translate(text), autoDefault=False)
    _configure_button(button, text, tooltip, on_click, role)
    return button


def create_link(text: str, tooltip: str, on_click: Callable[[], object]) -> QToolButton:
    """Return a flat button in the accent colour that calls `on_click`."""
    button = QToolButton()
    button.setText(translate(text).replace("&", "&&"))
    _configure_button(button, text, tooltip, on_click, "link")
    return button


def create_toggle(text: str, tooltip: str, on_click: Callable[[], object], role: str = "") -> QToolButton:
    """Return a flat checkable button, styled as `role`, that calls `on_click`."""
    button = create_link(text, tooltip, on_click)
    button.setObjectName(role)
    button.setCheckable(True)
    return button


def create_message_box(parent: QWidget, title: str, text: str, icon: QMessageBox.Icon) -> QMessageBox:
    """Return a plain-text message box, owned by `parent`, that is deleted when it closes."""
    message_box = QMessageBox(icon, translate(title), translate(text), parent=parent)
    message_box.setTextFormat(Qt.TextFormat.PlainText)
    message_box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return message_box


class IconButton(QToolButton):
    """A flat button that calls `on_click`. Its icon tracks the theme and the font size."""

    _icon_name = ""

    def __init__(self, icon_name: str, tooltip: str, on_click: Callable[[], object]) -> None:
        super().__init__()
        self.set_icon_name(icon_name)
        _configure_button(self, "", tooltip, on_click, "")

    def set_icon_name(self, icon_name: str) -> None:
        """Show the bundled icon `icon_name`."""
        if icon_name != self._icon_name:  # setIcon invalidates the window's layout
            self._icon_name = icon_name
            self.setIcon(theme.load_icon(icon_name))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange, QEvent.Type.FontChange):
            self.setIcon(theme.load_icon(self._icon_name))
            self.setIconSize(QSize(16, 16) * max(theme.get_em_size(self) / 13, 1))
        super().changeEvent(event)


def _configure_button(
    button: QAbstractButton, text: str, tooltip: str, on_click: Callable[[], object], role: str
) -> None:
    """Set the style role, tooltip, accessible name and click handler of `button`."""
    button.setObjectName(role)
    button.setToolTip(format_tooltip(tooltip))
    button.setAccessibleName(translate(text or tooltip))
    button.clicked.connect(lambda: on_click())  # discards the signal's `checked` argument
