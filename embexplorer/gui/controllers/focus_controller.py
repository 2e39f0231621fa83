"""The key that moves the keyboard focus from one panel to the next."""

from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QWidget

from embexplorer.core.messages import Message
from embexplorer.gui.pages.workbench import Workbench
from embexplorer.gui.panels.content_area import ContentArea
from embexplorer.gui.services import Services
from embexplorer.gui.widgets.focus import iterate_tab_stops


class FocusController(QObject):
    """Cycles through the banners of `content_area`, and the sidebar and panels of `workbench`."""

    def __init__(
        self, services: Services, window: QWidget, content_area: ContentArea, workbench: Workbench
    ) -> None:
        super().__init__(window)
        self._window = window
        self._content_area = content_area
        self._workbench = workbench
        actions = services.actions
        actions.add_separator("view")
        actions.add_action(
            "view.next_panel", "view", Message("&Next panel"), partial(self._move_focus, 1), "F6"
        )
        actions.add_action(
            "view.previous_panel",
            "view",
            Message("Pre&vious panel"),
            partial(self._move_focus, -1),
            "Shift+F6",
        )

    def _list_targets(self) -> dict[QWidget, QWidget]:
        """Map each visible region to the widget that takes the focus: for a panel, its plot or table."""
        contents: dict[QWidget, list[QWidget]] = {}
        for section in self._content_area.list_sections():
            if section is self._workbench:
                contents[self._workbench.sidebar] = [self._workbench.sidebar]
                contents |= {panel: [panel.body, panel] for panel in self._workbench.get_current_panels()}
            else:
                contents[section] = [section]
        targets = {}
        for region, containers in contents.items():
            stops = (stop for container in containers for stop in iterate_tab_stops(container))
            if region.isVisible() and (stop := next(stops, None)):
                targets[region] = stop
        return targets

    def _move_focus(self, offset: int) -> None:
        targets = self._list_targets()
        if not targets:
            return
        focused = self._window.focusWidget()
        indices = (index for index, region in enumerate(targets) if focused and region.isAncestorOf(focused))
        index = next(indices, -1 if offset > 0 else 0)
        self._window.setAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)  # shows the focus ring
        list(targets.values())[(index + offset) % len(targets)].setFocus(Qt.FocusReason.TabFocusReason)
