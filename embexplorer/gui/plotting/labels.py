"""Greedy placement of point labels: each takes the first free position near its point, or is omitted."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.text_metrics import TextStyle

PointType = Literal["word", "document"]

_CELL_SIZE = 2  # pixels in a cell of the occupancy grid
_TEXT_MARGIN = 2  # pixels of background to the left and right of a label's text
_PRIORITY_RING_COUNT = 7  # further distances that are tried for a priority label


class PointTarget(NamedTuple):
    """Identifies a point of a scatter plot. `point_index` is a word id or a document index."""

    point_type: PointType
    point_index: int


class Label(NamedTuple):
    """A `text` for the point at the pixel (`x`, `y`)."""

    text: str
    x: float
    y: float
    style: TextStyle
    colour: str
    is_priority: bool  # whether it may be moved away from its point, with a leader line
    target: PointTarget | None  # what a click selects; a label without one is centred on (x, y) if possible


class LabelPlacer:
    """Positions labels inside `rect` without overlap, `gap` pixels from their points."""

    def __init__(self, rect: QRectF, gap: float) -> None:
        self._rect = rect
        self._gap = gap
        self._occupancy = [0] * (int(rect.bottom()) // _CELL_SIZE + 2)  # a bit mask for each grid row
        self.placed_labels: list[tuple[QRectF, Label]] = []

    def reserve_rect(self, x: float, y: float, width: float, height: float) -> None:
        """Keep later labels out of the `width` by `height` rectangle whose top left is (`x`, `y`)."""
        rows, column_mask = _map_to_grid(x, y, width, height)
        self._occupancy[rows] = [row | column_mask for row in self._occupancy[rows]]

    def iterate_free_points(self, pixels: np.ndarray) -> Iterator[int]:
        """Yield the index of each of the (n, 2) `pixels` that probably has space for a label to its right.

        This is cheaper than creating the labels. Each test sees the labels that were added before it.
        """
        occupancy = self._occupancy
        gap = int(self._gap) // _CELL_SIZE
        mask = (1 << 3 * gap) - 1
        cells = pixels.astype(np.intp) // _CELL_SIZE
        rows = (cells[:, 1] + [[-gap], [0], [gap]]).clip(0, len(occupancy) - 1).tolist()
        shifts = (cells[:, 0] + gap).tolist()
        for index, (above, row, below, shift) in enumerate(zip(*rows, shifts, strict=True)):
            if not (occupancy[above] | occupancy[row] | occupancy[below]) >> shift & mask:
                yield index

    def add_labels(self, labels: Iterable[Label], max_count: int, padding: float = 0) -> None:
        """Position `labels` until there are `max_count` in all, reserving `padding` pixels around each."""
        left = self._rect.left()
        top = self._rect.top()
        right = self._rect.right()
        bottom = self._rect.bottom()
        for label in labels:
            if len(self.placed_labels) >= max_count:
                return
            width = label.style.measure_width(label.text) + 2 * _TEXT_MARGIN
            height = label.style.height
            for dx, dy in self._iterate_offsets(label, width, height):
                x = label.x + dx
                y = label.y + dy
                is_inside = left <= x and x + width <= right and top <= y and y + height <= bottom
                if is_inside and self._is_free(x, y, width, height):
                    self.reserve_rect(x - padding, y - padding / 2, width + 2 * padding, height + padding)
                    self.placed_labels.append((QRectF(x, y, width, height), label))
                    break

    def draw_labels(self, painter: QPainter) -> None:
        """Draw the placed labels on translucent backgrounds, with leader lines to distant points."""
        for rect, label in self.placed_labels:
            if label.is_priority:
                self._draw_leader_line(painter, rect, label)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.create_colour(theme.get_theme().surface, 0.8))
        for rect, label in self.placed_labels:
            radius = label.style.height / 3
            painter.drawRoundedRect(rect.adjusted(0, 0, 0, 1), radius, radius)
        for rect, label in self.placed_labels:
            label.style.draw_text(
                painter, rect.left() + _TEXT_MARGIN, rect.center().y(), label.text, label.colour
            )

    def _draw_leader_line(self, painter: QPainter, rect: QRectF, label: Label) -> None:
        """Connect the nearest point of `rect` to the point of `label`, unless they are adjacent."""
        x = min(max(label.x, rect.left()), rect.right())
        y = min(max(label.y, rect.top()), rect.bottom())
        if abs(x - label.x) + abs(y - label.y) > 2 * self._gap:
            painter.setPen(QPen(theme.create_colour(label.colour, 0.7), 0.8, Qt.PenStyle.DotLine))
            painter.drawLine(QPointF(x, y), QPointF(label.x, label.y))

    def _iterate_offsets(self, label: Label, width: float, height: float) -> Iterator[tuple[float, float]]:
        """Yield candidate offsets from the point of `label` to its top-left corner, the best first."""
        gap = self._gap
        if label.target is None:
            yield -width / 2, -height / 2
        yield gap - _TEXT_MARGIN, -height / 2
        yield _TEXT_MARGIN - gap - width, -height / 2
        if label.is_priority:
            for ring in range(_PRIORITY_RING_COUNT):
                distance = ring * height * 0.6
                for dy in (-height - gap / 2 - distance, gap / 2 + distance):
                    yield from ((gap / 2, dy), (-width - gap / 2, dy), (-width / 2, dy))

    def _is_free(self, x: float, y: float, width: float, height: float) -> bool:
        rows, column_mask = _map_to_grid(x, y, width, height)
        return not any(map(column_mask.__and__, self._occupancy[rows]))


def _map_to_grid(x: float, y: float, width: float, height: float) -> tuple[slice, int]:
    """Return the rows of the occupancy grid that a rectangle intersects, and a bit mask of its columns."""
    first_column = max(int(x) // _CELL_SIZE, 0)
    last_column = max(int(x + width) // _CELL_SIZE, 0)
    rows = slice(max(int(y) // _CELL_SIZE, 0), int(y + height) // _CELL_SIZE + 1)
    return rows, (2 << last_column) - (1 << first_column)
