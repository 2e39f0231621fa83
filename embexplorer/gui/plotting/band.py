"""The filled interval around a line of a pyqtgraph chart. Import it lazily."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPolygonF
from PySide6.QtWidgets import QGraphicsPathItem, QStyleOptionGraphicsItem, QWidget


class BandItem(QGraphicsPathItem):
    """Fills from `low` to `high` over `x` in `colour`, for each of `runs`, which are arrays of indices."""

    def __init__(
        self, x: np.ndarray, low: np.ndarray, high: np.ndarray, runs: Sequence[np.ndarray], colour: QColor
    ) -> None:
        path = QPainterPath()
        for run in runs:
            outline = zip([*x[run], *x[run[::-1]]], [*low[run], *high[run[::-1]]], strict=True)
            path.addPolygon(QPolygonF([QPointF(*vertex) for vertex in outline]))
            path.closeSubpath()
        super().__init__(path)
        self.setPen(Qt.PenStyle.NoPen)
        self.setBrush(colour)
        self.setZValue(-1)

    def paint(
        self, painter: QPainter, _option: QStyleOptionGraphicsItem, _widget: QWidget | None = None
    ) -> None:
        # Antialiasing takes time quadratic in the edges on a scan line, and the pale colour does not need it.
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.fillPath(self.path(), self.brush())
