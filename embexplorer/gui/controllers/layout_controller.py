"""Which page and panels are visible, and how the window's space is divided among them."""

from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QSplitter, QWidget

from embexplorer.core.messages import Message
from embexplorer.gui.pages.workbench import Workbench
from embexplorer.gui.panels.panel import Panel
from embexplorer.gui.services import Services
from embexplorer.gui.services.store import COMPARE_PAGE, CORPUS_PAGE, EXPLORE_PAGE
from embexplorer.gui.widgets import theme
from embexplorer.workspace.workspace import Workspace

# Splitter sizes are stored under these keys, and "row 0", "row 1", in the preferences and in projects.
_OUTER_KEY = "outer"
_MAIN_KEY = "main"
_DOCK_KEY = "side"

_LAYOUT_PREFERENCE = "layout"
_SIDEBAR_EMS = 17
_DOCK_EMS = 23
_ENLARGED_DOCK_PERCENT = 45
_MIN_PAGE_EMS = 50  # beside the dock, a narrower Explore page shows only one panel
_MARGINS_WIDTH = 24  # pixels taken by the content area's margins and the splitter's handles
_MAX_STORED_SIZE = 10**5


class LayoutController(QObject):
    """Applies `view.layout` to `workbench`, and remembers the sizes that the user drags its splitters to."""

    def __init__(self, services: Services, parent: QWidget, workbench: Workbench) -> None:
        super().__init__(parent)
        self._services = services
        self._store = services.store
        self._workbench = workbench
        self._pages = workbench.pages
        self._explore_page = workbench.pages.explore_page
        self._splitters: dict[str, QSplitter] = {
            _OUTER_KEY: workbench,
            _MAIN_KEY: self._explore_page.main_splitter,
            _DOCK_KEY: workbench.dock,
        }
        for index, row_splitter in enumerate(self._explore_page.row_splitters):
            self._splitters[f"row {index}"] = row_splitter
        for splitter in self._splitters.values():
            splitter.splitterMoved.connect(self._record_sizes)
        # Deferred, because the panels must not be hidden while Qt is resizing or restyling them.
        self._update_timer = QTimer(self, singleShot=True, interval=0)
        self._update_timer.timeout.connect(self._update_visibility)
        self._sizes = self._get_default_sizes()
        self.set_sizes(services.preferences.value(_LAYOUT_PREFERENCE, {}))
        self._add_actions()
        services.tasks.workspace_opened.connect(self._restore_project_sizes)
        self._store.changed.connect(self._update_visibility)
        workbench.installEventFilter(self)
        self._update_visibility()

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.FontChange):
            self._update_timer.start()
        return False

    def show_page(self, page_id: str) -> None:
        """Switch to the page `page_id`, and restore an enlarged dock panel that would hide it."""
        if self._is_dock_filling_window():
            self._store.update_view(layout={"page": page_id, "enlarged": ""})
        else:
            self._store.show_page(page_id)

    # Sizes

    def get_sizes(self) -> dict[str, list[int]]:
        """Return each splitter's sizes, as JSON."""
        return dict(self._sizes)

    def set_sizes(self, sizes: Any) -> None:
        """Apply `sizes`, as returned by `get_sizes`. Invalid entries are ignored: they come from files."""
        if isinstance(sizes, dict):
            for key, splitter in self._splitters.items():
                if _is_valid_size_list(sizes.get(key), splitter.count()):
                    self._sizes[key] = [int(size) for size in sizes[key]]
        self.resize_splitters()

    def reset_sizes(self) -> None:
        """Apply the default sizes."""
        self._sizes = self._get_default_sizes()
        self.resize_splitters()

    def save_preferences(self) -> None:
        """Store the sizes for the next window."""
        self._services.preferences.setValue(_LAYOUT_PREFERENCE, self.get_sizes())

    def resize_splitters(self) -> None:
        """Give the sidebar and the dock their recorded widths, and the page the remainder."""
        workbench = self._workbench
        visibility = self._get_visibility()
        sidebar_width, _, dock_width = (round(size * self._width_scale) for size in self._sizes[_OUTER_KEY])
        available_width = workbench.window().width()
        if not workbench.sidebar.isHidden():
            available_width -= sidebar_width
        if self._get_enlarged_ids() & self._get_dock_ids() or self._is_crowded():
            dock_width = max(dock_width, available_width * _ENLARGED_DOCK_PERCENT // 100)
        visible_dock_width = dock_width if visibility[workbench.dock] else 0
        page_width = max(available_width - visible_dock_width - _MARGINS_WIDTH, 1)
        unused_width = 0 if visibility[self._pages] else page_width
        workbench.setSizes([sidebar_width, page_width, dock_width + unused_width])
        if workbench.dock.isHidden():  # otherwise it is laid out at zero width before it is shown
            workbench.dock.resize(dock_width, workbench.height())
        for key, splitter in self._splitters.items():
            if splitter is not workbench:
                # Scaled beyond every minimum size, so that Qt treats them as proportions.
                splitter.setSizes([10 * size for size in self._sizes[key]])

    @property
    def _width_scale(self) -> float:
        """The scale of the sidebar and the dock. It is below the font's, to leave space for the panels."""
        return max(0.8 * self._store.state.font_scale, 1)

    def _get_default_sizes(self) -> dict[str, list[int]]:
        em_size = int(theme.get_em_size(self._workbench.window()) / self._store.state.font_scale)
        sizes = {key: [500] * splitter.count() for key, splitter in self._splitters.items()}
        sizes[_OUTER_KEY] = [_SIDEBAR_EMS * em_size, 1, _DOCK_EMS * em_size]
        sizes[_MAIN_KEY] = [545, 455]
        sizes[_DOCK_KEY] = [620, 380]
        return sizes

    def _record_sizes(self) -> None:
        """Record the splitters' current sizes. Hidden widgets, of size 0, keep their recorded ones."""
        for key, splitter in self._splitters.items():
            scale = self._width_scale if key == _OUTER_KEY else 1
            if key == _OUTER_KEY or (splitter.isVisible() and all(splitter.sizes())):
                self._sizes[key] = [
                    round(current_size / scale) or recorded_size
                    for current_size, recorded_size in zip(splitter.sizes(), self._sizes[key], strict=True)
                ]

    def _restore_project_sizes(self, workspace: Workspace) -> None:
        if workspace.window_layout:
            self.set_sizes(dict(workspace.window_layout))

    # Visibility

    def _get_enlarged_ids(self) -> set[str]:
        return set(self._store.state.view.layout.enlarged.split())

    def _get_dock_ids(self) -> set[str]:
        return {panel.panel_id for panel in self._workbench.dock_panels}

    def _is_dock_filling_window(self) -> bool:
        """Return whether panels are enlarged, and all of them are in the dock."""
        enlarged_ids = self._get_enlarged_ids()
        return bool(enlarged_ids) and enlarged_ids <= self._get_dock_ids()

    def _is_crowded(self) -> bool:
        """Return whether the open dock leaves the Explore page too narrow for all of its panels."""
        layout = self._store.state.view.layout
        if layout.page != EXPLORE_PAGE or layout.enlarged or not layout.is_dock_open:
            return False
        window = self._workbench.window()
        sidebar_width, _, dock_width = self._sizes[_OUTER_KEY]
        if self._workbench.sidebar.isHidden():
            sidebar_width = 0
        page_width = window.width() - (sidebar_width + dock_width) * self._width_scale
        return page_width < _MIN_PAGE_EMS * theme.get_em_size(window)

    def _find_last_used_panel(self) -> Panel:
        """Return the Explore panel that last had the focus, or else the first."""
        panels = self._explore_page.get_panels()
        focus_widget = self._explore_page.focusWidget()
        return next(
            (panel for panel in panels if focus_widget and panel.isAncestorOf(focus_widget)), panels[0]
        )

    def _get_visibility(self) -> dict[QWidget, bool]:
        """Return whether each panel and container should be visible, children before their parents."""
        state = self._store.state
        panels = list(self._workbench.dock_panels)
        splitters = [self._workbench.dock]
        is_explore_page = state.view.layout.page == EXPLORE_PAGE
        if is_explore_page:  # otherwise its panels are hidden with it, and need no new layout
            panels += self._explore_page.get_panels()
            splitters += self._explore_page.row_splitters
        visibility: dict[QWidget, bool] = {panel: panel.is_active(state) for panel in panels}
        if self._is_crowded():
            last_used_panel = self._find_last_used_panel()
            visibility |= {panel: panel is last_used_panel for panel in self._explore_page.get_panels()}
        for splitter in splitters:
            children = (splitter.widget(index) for index in range(splitter.count()))
            visibility[splitter] = any(visibility[child] for child in children if child is not None)
        # A presentation shows the page bar only to lead back from another page.
        visibility[self._pages.page_bar] = not (state.is_presenting and is_explore_page)
        visibility[self._pages] = not self._is_dock_filling_window()
        return visibility

    def _update_visibility(self) -> None:
        layout = self._store.state.view.layout
        # Two enlarged panels stand side by side, even if they are from different rows.
        orientation = Qt.Orientation.Horizontal if layout.enlarged else Qt.Orientation.Vertical
        self._explore_page.main_splitter.setOrientation(orientation)
        changes = {
            widget: is_visible
            for widget, is_visible in self._get_visibility().items()
            if widget.isHidden() == is_visible
        }
        if changes:
            self.resize_splitters()  # first, so that the panels are laid out only once
            for widget, is_visible in changes.items():
                widget.setVisible(is_visible)
            self._workbench.refresh()  # now, so that an arriving result is laid out only once
        self._pages.set_current_page(layout.page)

    # Actions

    def _add_actions(self) -> None:
        actions = self._services.actions
        actions.add_separator("view")
        for page_id, text, shortcut in (
            (EXPLORE_PAGE, Message("E&xplore page"), "Ctrl+Shift+E"),
            (CORPUS_PAGE, Message("&Corpus page"), ""),
            (COMPARE_PAGE, Message("Co&mpare page"), ""),
        ):
            actions.add_action(
                f"view.page.{page_id}", "view", text, partial(self.show_page, page_id), shortcut
            )
        actions.add_separator("view")
        for number, panel in enumerate(self._workbench.panels.values(), 1):
            actions.add_action(
                f"view.enlarge.{panel.panel_id}",
                "view",
                Message("Enlarge {panel}", panel=panel.title),
                partial(self._toggle_enlarged, panel),
                f"Ctrl+{number}",
            )
        actions.add_action("view.dock", "view", Message("&Explain and passages"), self._toggle_dock, "Ctrl+E")
        actions.add_action("view.reset_layout", "view", Message("&Reset the layout"), self.reset_sizes)

    def _toggle_enlarged(self, panel: Panel) -> None:
        """Enlarge or restore `panel`. From another page, an Explore panel is always enlarged."""
        if panel not in self._workbench.get_current_panels():
            self._store.update_view(layout={"page": EXPLORE_PAGE, "enlarged": ""})
        panel.toggle_enlarged()

    def _toggle_dock(self) -> None:
        self._store.update_view(layout={"is_dock_open": not self._store.state.view.layout.is_dock_open})


def _is_valid_size_list(sizes: Any, expected_length: int) -> bool:
    """Return whether `sizes` is a list of positive integers. QSettings may return them as strings."""
    if not isinstance(sizes, list) or len(sizes) != expected_length:
        return False
    return all(str(size).isdecimal() and 0 < int(size) < _MAX_STORED_SIZE for size in sizes)
