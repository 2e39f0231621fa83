"""A zoomable scatter plot of clustered points, with each cluster's name at its centre."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen

from embexplorer.core.messages import Message, translate
from embexplorer.gui.plotting.canvas import ACTIVATION_KEYS, ZoomableCanvas
from embexplorer.gui.plotting.labels import Label, LabelPlacer
from embexplorer.gui.plotting.scatter import compute_bounding_rect
from embexplorer.gui.plotting.viewport import Viewport
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.text_metrics import get_text_style
from embexplorer.queries.clusters import ClusterResult

_MAX_DRAWN_POINTS = 3000  # more visible points than this are thinned at a regular stride
_MAX_SPARSE_POINTS = 400  # up to this many have larger markers
_MAX_LABEL_FRACTION = 0.8  # of the map's width
_CAPTION = Message("The first two principal components of the full vectors")


def get_cluster_colour(cluster: int) -> str:
    """Return the colour of the cluster with index `cluster`. The colours repeat if there are many."""
    colours = theme.get_theme().categories[:-1]
    return colours[cluster % len(colours)]


def _adjust_text_colour(colour: str) -> str:
    """Mix `colour` with the theme's text colour, so that it is legible beside points of its own hue."""
    channels = 0.7 * np.array(QColor(colour).getRgb()) + 0.3 * np.array(
        QColor(theme.get_theme().text).getRgb()
    )
    return QColor(*channels.round().astype(int).tolist()).name()


class ClusterMap(ZoomableCanvas):
    """Shows the points of a ClusterResult."""

    point_activated = Signal(int)

    def __init__(self) -> None:
        super().__init__(Message("Map"))
        self._result: ClusterResult | None = None
        self._home_rect = QRectF(0, 0, 1, 1)
        self._selected_point: int | None = None

    def set_result(self, result: ClusterResult) -> None:
        """Show all the points of `result`."""
        self._result = result
        self._selected_point = None
        self._home_rect = compute_bounding_rect(result.coordinates)
        self.reset_zoom()

    def get_home_rect(self) -> QRectF:
        """Return a rectangle around the points."""
        return QRectF(self._home_rect)

    def constrain_rect(self, rect: QRectF) -> QRectF:
        """Return `rect` if it is within the zoom limits, otherwise the current `visible_rect`."""
        return rect if 1e-3 < rect.width() / self._home_rect.width() < 4 else self.visible_rect

    def get_point_position(self, point: int) -> QPointF:
        """Return the pixel position of the point with index `point`."""
        return QPointF(*self._compute_pixels()[point].tolist())

    def get_tooltip(self, position: QPointF) -> str:
        """Return the cluster, the document and the text of the point at `position`."""
        result = self._result
        point = self._find_point(position, 0.6 * theme.get_em_size(self))
        if result is None or point is None:
            return ""
        document_name = translate(result.corpus.get_document_name(result.documents[point]))
        return "\n".join(
            [
                result.names[result.clustering.assignments[point]],
                document_name,
                result.describe_point(point)[:100],
            ]
        )

    def handle_click(self, position: QPointF) -> None:
        """Emit `point_activated` for the point at `position`."""
        self._activate_point(self._find_point(position, 0.6 * theme.get_em_size(self)))

    def draw_content(self, painter: QPainter, is_export: bool) -> None:
        """Draw the frame, the points and the clusters' names."""
        result = self._result
        if result is None:
            return
        colours = theme.get_theme()
        em = theme.get_em_size(self)
        self.plot_rect = QRectF(1, 1, max(self.width() - 2, 1), max(self.height() - 1.4 * em, 1))
        painter.setPen(QColor(colours.border))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(self.plot_rect)
        caption_rect = QRectF(0, self.plot_rect.bottom(), self.width(), 1.3 * em)
        self.draw_text(painter, caption_rect, _CAPTION, colour=colours.muted, size=0.85)

        pixels = self._compute_pixels()
        points = self._list_drawn_points(pixels)
        radius = em * (0.24 if len(points) <= _MAX_SPARSE_POINTS else 0.15)
        placer = LabelPlacer(self.plot_rect, 0.6 * em)
        style = get_text_style(self, 0.85, bold=True)
        painter.setPen(Qt.PenStyle.NoPen)
        for cluster, name in enumerate(result.names):
            members = pixels[points[result.clustering.assignments[points] == cluster]]
            painter.setBrush(theme.create_colour(get_cluster_colour(cluster), 0.6))
            for x, y in members.tolist():
                painter.drawEllipse(QPointF(x, y), radius, radius)
            if len(members):
                x, y = np.median(members, axis=0).tolist()
                text = style.elide_text(name, _MAX_LABEL_FRACTION * self.width())
                # In a crowded map a name moves off its points, and its colour still identifies them.
                colour = get_cluster_colour(cluster)
                label = Label(text, x, y, style, _adjust_text_colour(colour), is_priority=True, target=None)
                placer.add_labels([label], len(result.names), padding=em / 4)
        placer.draw_labels(painter)
        if self._selected_point is not None and not is_export:
            painter.setPen(QPen(QColor(colours.text), em / 7))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(self.get_point_position(self._selected_point), 0.4 * em, 0.4 * em)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ACTIVATION_KEYS:
            self._activate_point(self._find_point(self.plot_rect.center(), np.inf))
        else:
            super().keyPressEvent(event)

    def _activate_point(self, point: int | None) -> None:
        if point is not None:
            self._selected_point = point
            self.update()
            self.point_activated.emit(point)

    def _compute_pixels(self) -> np.ndarray:
        coordinates = np.zeros((0, 2)) if self._result is None else self._result.coordinates
        return Viewport(self.plot_rect, self.visible_rect).map_to_pixels(coordinates)

    def _list_drawn_points(self, pixels: np.ndarray) -> np.ndarray:
        points = np.flatnonzero(Viewport(self.plot_rect, self.visible_rect).is_visible(pixels))
        return points[:: len(points) // _MAX_DRAWN_POINTS + 1]

    def _find_point(self, position: QPointF, max_distance: float) -> int | None:
        """Return the drawn point nearest to the pixel `position`, if it is within `max_distance` pixels."""
        pixels = self._compute_pixels()
        points = self._list_drawn_points(pixels)
        distances = np.linalg.norm(pixels[points] - (position.x(), position.y()), axis=1)
        return int(points[distances.argmin()]) if (distances <= max_distance).any() else None
