"""The zoom of the plots, as stored in a project."""

import math
from collections.abc import Iterator
from typing import Any

from PySide6.QtCore import QObject, QRectF
from PySide6.QtWidgets import QWidget

from embexplorer.gui.pages.workbench import Workbench
from embexplorer.gui.panels.panel import Panel
from embexplorer.gui.plotting.canvas import ZoomableCanvas
from embexplorer.gui.services import Services
from embexplorer.workspace.workspace import Workspace

ZOOM_KEY = "zoom"  # in `Workspace.window_layout`


class ZoomController(QObject):
    """Reads each plot's visible rectangle, and restores it once the plot shows an opened project."""

    def __init__(self, services: Services, parent: QWidget, workbench: Workbench) -> None:
        super().__init__(parent)
        self._jobs = services.jobs
        self._store = services.store
        self._workbench = workbench
        self._pending_rects: dict[str, list[float]] = {}  # a plot on a hidden page has no data yet
        self._vector_ids: dict[str, int] = {}  # the id of the vectors that each plot last displayed
        services.tasks.workspace_opened.connect(self._load_rects)
        services.tasks.ticked.connect(self._update_visible_plots)

    def get_rects(self) -> dict[str, list[float]]:
        """Return each plot's left, top, width and height in data coordinates, by panel id and index."""
        rects = {}
        for key, _, canvas in self._iter_canvases():
            if self._vector_ids.get(key) == id(self._store.state.displayed_vectors):
                rect = canvas.visible_rect
                rects[key] = [rect.left(), rect.top(), rect.width(), rect.height()]
        return rects | self._pending_rects

    def _iter_canvases(self) -> Iterator[tuple[str, Panel[Any], ZoomableCanvas]]:
        for panel in dict.fromkeys([*self._workbench.panels.values(), *self._workbench.get_current_panels()]):
            for index, canvas in enumerate(panel.findChildren(ZoomableCanvas)):
                yield f"{panel.panel_id} {index}", panel, canvas

    def _load_rects(self, workspace: Workspace) -> None:
        rects = workspace.window_layout.get(ZOOM_KEY)
        items = rects.items() if isinstance(rects, dict) else ()
        self._pending_rects = {key: rect for key, rect in items if _is_valid_rect(rect)}

    def _update_visible_plots(self) -> None:
        """Record which model each visible plot displays, and apply its pending rectangle."""
        if not self._jobs.is_idle:
            return
        for key, panel, canvas in self._iter_canvases():
            if not (panel.has_result and canvas.isVisible()):
                continue
            self._vector_ids[key] = id(self._store.state.displayed_vectors)
            if key in self._pending_rects:
                canvas.set_visible_rect(QRectF(*self._pending_rects.pop(key)))


def _is_valid_rect(rect: Any) -> bool:
    """Return whether `rect`, from a file, is four finite floats with a positive width and height."""
    if not isinstance(rect, list) or len(rect) != 4:
        return False
    return all(isinstance(value, float) and math.isfinite(value) for value in rect) and min(rect[2:]) > 0
