"""A panel's mode tabs, with a menu of those that do not fit."""

from collections.abc import Collection, Mapping
from functools import partial

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QMenu, QToolButton

from embexplorer.core.messages import tr, translate
from embexplorer.gui.widgets.editors import TabEditor


class ModeTabs(TabEditor):
    """Tabs that move, last first, into the menu of `more_button` when the row is too narrow."""

    def __init__(self, labels: Mapping[str, str], tooltips: Mapping[str, str]) -> None:
        super().__init__(labels, tooltips)
        self._primary_modes = list(labels)
        self._selected_mode = self._primary_modes[0]
        self.more_button = QToolButton(self, popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.more_button.setText(self._format_menu_text(self._primary_modes))
        self.more_button.setAccessibleName(tr("More modes"))
        self.more_button.setToolTip(tr("More modes"))
        self.more_button.hide()
        menu = QMenu(self.more_button, toolTipsVisible=True)
        self._actions = {}
        for mode, button in self.buttons.items():
            self._actions[mode] = menu.addAction(button.text(), partial(self.edited.emit, mode))
            self._actions[mode].setToolTip(translate(tooltips[mode]))
        self.more_button.setMenu(menu)
        self.row_layout.addWidget(self.more_button)
        self.row_layout.addStretch()

    def set_primary_modes(self, modes: Collection[str]) -> None:
        """Give a tab only to `modes`. The others are always in the menu."""
        self._primary_modes = [mode for mode in self.buttons if mode in modes]
        self.updateGeometry()
        self._fit_tabs()

    def set_value(self, value: str) -> None:
        """Check the tab of `value`, or name it on `more_button` if it is in the menu."""
        super().set_value(value)
        if value != self._selected_mode:
            self._selected_mode = value
            self.updateGeometry()
            self._fit_tabs()

    def sizeHint(self) -> QSize:
        return QSize(self._measure_width(self._primary_modes), super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._fit_tabs()
        return super().event(event)

    def _format_menu_text(self, visible_modes: Collection[str]) -> str:
        is_visible = self._selected_mode in visible_modes
        return f"{tr('More') if is_visible else self.buttons[self._selected_mode].text()} ▾"

    def _measure_width(self, visible_modes: Collection[str]) -> int:
        """Return the width of the tabs of `visible_modes`, plus that of `more_button` if it is needed."""
        width = sum(self.buttons[mode].sizeHint().width() for mode in visible_modes)
        if len(visible_modes) == len(self.buttons):
            return width
        measure_text = partial(self.more_button.fontMetrics().size, Qt.TextFlag.TextShowMnemonic)
        padding = self.more_button.sizeHint().width() - measure_text(self.more_button.text()).width()
        return width + padding + measure_text(self._format_menu_text(visible_modes)).width()

    def _fit_tabs(self) -> None:
        visible_modes = list(self._primary_modes)
        while visible_modes and self._measure_width(visible_modes) > self.width():
            visible_modes.pop()
        for mode, button in self.buttons.items():
            button.setVisible(mode in visible_modes)
            self._actions[mode].setVisible(mode not in visible_modes)
        self.more_button.setVisible(len(visible_modes) < len(self.buttons))
        self.more_button.setText(self._format_menu_text(visible_modes))
        role = "" if self._selected_mode in visible_modes else "chip"
        if role != self.more_button.objectName():
            self.more_button.setObjectName(role)
            self.more_button.style().polish(self.more_button)
