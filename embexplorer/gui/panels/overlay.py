"""The overlay that covers a panel's body while it has no result to show."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QWidget

from embexplorer.core.messages import Message, translate
from embexplorer.gui.widgets.factories import create_button, create_label
from embexplorer.gui.widgets.layouts import FlowWidget, create_row, set_column_layout


class Overlay(QWidget):
    """Covers `body` with a message, an optional Cancel button that calls `on_cancel`, and a row of links."""

    def __init__(self, body: QWidget, on_cancel: Callable[[], object]) -> None:
        super().__init__(body)
        self.setObjectName("overlay")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.message_label = create_label(role="muted", wrap=True)
        self.message_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.links = FlowWidget()
        self.remedy = FlowWidget()
        self._body = body
        self._cancel_button = create_button(
            Message("Cancel"), Message("Cancel this panel's computation."), on_cancel
        )
        cancel_row = create_row(None, self._cancel_button, None)
        set_column_layout(
            self, None, self.message_label, cancel_row, self.links, self.remedy, None, margin=12
        )
        body.installEventFilter(self)

    def show_message(self, message: str, is_cancellable: bool = False) -> None:
        """Cover the body with `message`, and remove the previous message's links."""
        self.message_label.setText(translate(message))
        self.links.clear()
        self.remedy.clear()
        self._cancel_button.setVisible(is_cancellable)
        self.show()
        self.raise_()

    def set_remedy(self, link: QWidget | None) -> None:
        """Show `link`, if there is one, in a row of its own until the next message."""
        if link is not None:
            self.remedy.add_widgets(link)

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.setGeometry(self._body.rect())
        return False
