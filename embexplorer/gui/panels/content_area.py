"""The window's central column."""

from PySide6.QtWidgets import QWidget

from embexplorer.gui.widgets.layouts import set_column_layout


class ContentArea(QWidget):
    """Stacks `banner`, an optional header, and `workbench` (the sidebar, the pages and the dock)."""

    def __init__(self, banner: QWidget, workbench: QWidget) -> None:
        super().__init__()
        self._workbench = workbench
        self._header: QWidget | None = None
        self._replacement: QWidget | None = None
        self._layout = set_column_layout(self, banner, (workbench, 1), margin=6)

    def add_banner(self, widget: QWidget) -> None:
        """Insert `widget` below the first banner. Its owner shows and hides it."""
        self._layout.insertWidget(1, widget)

    def add_footer(self, widget: QWidget) -> None:
        """Append `widget` below the workbench. Its owner shows and hides it."""
        self._layout.addWidget(widget)

    def list_sections(self) -> list[QWidget]:
        """Return the stacked widgets, from top to bottom."""
        items = map(self._layout.itemAt, range(self._layout.count()))
        return [widget for item in items if item and (widget := item.widget())]

    @property
    def body(self) -> QWidget:
        """The replacement if it is visible, and otherwise the workbench."""
        return self._replacement if self._replacement and self._workbench.isHidden() else self._workbench

    def set_header(self, widget: QWidget | None) -> None:
        """Show `widget` above the workbench, and delete the previous header."""
        _delete_widget(self._header)
        self._header = widget
        if widget is not None:
            self._layout.insertWidget(self._layout.indexOf(self._workbench), widget)
            widget.show()

    def set_replacement(self, widget: QWidget | None) -> None:
        """Show `widget` instead of the workbench, and delete the previous replacement."""
        _delete_widget(self._replacement)
        self._replacement = widget
        if widget is not None:
            self._layout.insertWidget(self._layout.indexOf(self._workbench), widget, 1)
        self.set_replacement_visible(True)

    def set_replacement_visible(self, is_visible: bool) -> None:
        """Show the replacement, if there is one, or show the workbench and keep the replacement."""
        self._workbench.setVisible(self._replacement is None or not is_visible)
        if self._replacement is not None:
            self._replacement.setVisible(is_visible)


def _delete_widget(widget: QWidget | None) -> None:
    if widget is not None:
        widget.hide()
        widget.deleteLater()
