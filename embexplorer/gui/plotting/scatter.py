"""A zoomable scatter plot of words and documents, with hit testing and lasso selection."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QPolygonF

from embexplorer.core.messages import Message, PluralMessage, translate
from embexplorer.corpus.corpus import Corpus
from embexplorer.gui.plotting.canvas import ACTIVATION_KEYS, ZoomableCanvas
from embexplorer.gui.plotting.descriptions import describe_points
from embexplorer.gui.plotting.labels import Label, PointTarget, PointType
from embexplorer.gui.plotting.point_layer import PointLayer
from embexplorer.gui.plotting.scatter_axes import draw_axes
from embexplorer.gui.plotting.scatter_legend import draw_legend
from embexplorer.gui.plotting.scatter_painter import ScatterPainter
from embexplorer.gui.plotting.viewport import FLIP_Y, Viewport
from embexplorer.gui.widgets import theme
from embexplorer.queries.scene import Scene

_MAX_UNTRIMMED_POINTS = 2000  # at least a projection's number of core words, so that all those are visible
_MAX_MEASURED_POINTS = 50_000  # the extent of more points is estimated from a sample
_CACHED_LAYER_COUNT = 2  # one with the dock open and one with it closed
_MAX_LASSO_VERTICES = 80
_MIN_LASSO_WIDTH = 4  # pixels; a narrower lasso is a click
_WORD_DISTANCE_PENALTY = 9  # squared pixels; favours documents, whose markers are larger and on top
_MAX_TOOLTIP_FIELDS = 6
_MAX_TOOLTIP_TEXT_LENGTH = 60  # characters


class ScatterPlot(ZoomableCanvas):
    """Shows a Scene. A drag draws a lasso, instead of panning, if `is_lasso_mode` is set or Shift is held."""

    word_activated = Signal(int)  # the word id
    document_activated = Signal(int)  # the document index
    words_lassoed = Signal(object)  # an array of word ids, in label order

    def __init__(self) -> None:
        super().__init__(Message("Map"))
        self.scene: Scene | None = None
        self.is_lasso_mode = False
        self.placed_labels: list[tuple[QRectF, Label]] = []  # as last painted
        self._lasso_points: list[QPointF] = []
        self._home_rect = QRectF(0, 0, 1, 1)
        self._equalised_size = self._home_rect.size()  # of `visible_rect` after `_equalise_axes`
        self._requested_size = self._home_rect.size()  # of `visible_rect` before it
        self._layer_cache: dict[object, PointLayer] = {}  # least recently used first

    def set_scene(self, scene: Scene) -> None:
        """Show `scene`. A new projection resets the zoom; otherwise the plot pans to a hidden selection."""
        projection = scene.projection
        is_new_projection = self.scene is None or projection is not self.scene.projection
        has_new_marks = self.scene is None or scene.marked_lists != self.scene.marked_lists
        self.scene = scene
        self.placed_labels = []
        highlighted_points = projection.word_coordinates[[*scene.selected_ids, *scene.neighbour_ids]]
        if is_new_projection or has_new_marks:
            self._layer_cache = {}
            self._home_rect = _compute_home_rect(scene)
            self.visible_rect = self.get_home_rect()
            if np.isfinite(highlighted_points).any():
                self.visible_rect = self.visible_rect.united(compute_bounding_rect(highlighted_points))
        elif len(highlighted_points) and np.isfinite(highlighted_points[0]).all():
            selected_point = QPointF(*highlighted_points[0] * FLIP_Y)
            if not self.visible_rect.contains(selected_point):
                self.visible_rect.moveCenter(selected_point)
        self.update()

    def get_home_rect(self) -> QRectF:
        """Return a rectangle around the core words and the documents."""
        return QRectF(self._home_rect)

    def constrain_rect(self, rect: QRectF) -> QRectF:
        """Return `rect` if it is within the zoom limits, otherwise the current `visible_rect`."""
        return rect if 1e-4 < rect.width() / self._home_rect.width() < 20 else self.visible_rect

    def map_to_pixels(self, points: np.ndarray) -> np.ndarray:
        """Convert the (n, 2) projection coordinates `points` to pixels."""
        return Viewport(self.plot_rect, self.visible_rect).map_to_pixels(points)

    def find_target(self, position: QPointF) -> PointTarget | None:
        """Return the point whose label contains the pixel `position`, or else the nearest within 0.6 em."""
        if not self.scene or not self.plot_rect.contains(position):
            return None
        for rect, label in self.placed_labels:
            if label.target and rect.contains(position):
                return label.target
        point_sets: tuple[tuple[PointType, np.ndarray, int], ...] = (
            ("word", self.scene.projection.word_coordinates, _WORD_DISTANCE_PENALTY),
            ("document", self.scene.projection.document_coordinates, 0),
        )
        target = None
        min_squared_distance = (0.6 * theme.get_em_size(self)) ** 2
        for point_type, coordinates, penalty in point_sets:
            if not len(coordinates):
                continue
            x, y = self.map_to_pixels(coordinates).T
            squared_distances = (x - position.x()) ** 2 + (y - position.y()) ** 2
            squared_distances = np.nan_to_num(squared_distances, nan=np.inf) + penalty
            nearest_index = int(squared_distances.argmin())
            if squared_distances[nearest_index] < min_squared_distance:
                min_squared_distance = squared_distances[nearest_index]
                target = PointTarget(point_type, nearest_index)
        return target

    def get_tooltip(self, position: QPointF) -> str:
        """Return the word at `position` with its count, or a summary of the document there."""
        target = self.find_target(position)
        if self.scene is None or target is None:
            return ""
        if target.point_type == "document" and self.scene.corpus:
            return _describe_document(self.scene.corpus, target.point_index)
        vocabulary = self.scene.vectors.vocabulary
        word = vocabulary.words[target.point_index]
        count = vocabulary.counts[target.point_index]
        if not count:
            return word
        frequency = PluralMessage("seen {count:,} time", "seen {count:,} times", round(float(count)))
        return f"{word}\n{translate(frequency)}"

    def describe_values(self) -> str:
        """Return the coordinates of the most prominent visible words."""
        return describe_points(self.scene, self.visible_rect) if self.scene else ""

    def handle_click(self, position: QPointF) -> None:
        """Emit `word_activated` or `document_activated` for the point at `position`."""
        if target := self.find_target(position):
            self._activate_target(target)

    def draw_content(self, painter: QPainter, is_export: bool) -> None:
        """Draw the legend, the axes, the scene and any lasso."""
        scene = self.scene
        if scene is None:
            return
        em = theme.get_em_size(self)
        legend_height = draw_legend(painter, self, scene)
        has_axes = scene.projection.atlas is None  # UMAP's coordinates have no meaning
        left_margin, bottom_margin = (3.5 * em, 2.3 * em) if has_axes else (1, 0.3 * em)
        width = max(self.width() - left_margin - 1, 1)
        height = max(self.height() - legend_height - bottom_margin, 1)
        self.plot_rect = QRectF(left_margin, 1, width, height)
        if scene.projection.has_arrows:
            self._equalise_axes()
        if has_axes:
            draw_axes(painter, self, scene.projection)
        viewport = Viewport(self.plot_rect, self.visible_rect)
        layer = self._get_point_layer(scene, viewport)
        painter.save()
        painter.setClipRect(self.plot_rect)
        self.placed_labels = ScatterPainter(painter, self, scene, viewport, layer).paint_scene(is_export)
        if self._lasso_points:  # an empty polygon is a syntax error in a PDF file
            self._draw_lasso(painter)
        painter.restore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        starts_lasso = self.is_lasso_mode or event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.button() == Qt.MouseButton.LeftButton and starts_lasso:
            self._lasso_points = [event.position()]
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._lasso_points:
            self._lasso_points.append(event.position())
            self.update()
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        lasso = self._lasso_points
        self._lasso_points = []
        if len(lasso) > 2 and self.scene and QPolygonF(lasso).boundingRect().width() > _MIN_LASSO_WIDTH:
            word_ids = self.scene.label_order
            pixels = self.map_to_pixels(self.scene.projection.word_coordinates[word_ids])
            vertices = lasso[:: len(lasso) // _MAX_LASSO_VERTICES + 1]
            self.words_lassoed.emit(word_ids[_is_inside_polygon(pixels, vertices)])
        elif lasso:
            self.handle_click(event.position())
        else:
            super().mouseReleaseEvent(event)
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ACTIVATION_KEYS and (target := self._find_central_target()):
            self._activate_target(target)
        else:
            super().keyPressEvent(event)

    def _find_central_target(self) -> PointTarget | None:
        """Return the point whose label is nearest to the centre of the plot."""
        centre = self.plot_rect.center()
        candidates = [(rect, label.target) for rect, label in self.placed_labels if label.target]
        if not candidates:
            return None
        _, target = min(candidates, key=lambda candidate: (candidate[0].center() - centre).manhattanLength())
        return target

    def _activate_target(self, target: PointTarget) -> None:
        signal = self.word_activated if target.point_type == "word" else self.document_activated
        signal.emit(target.point_index)

    def _equalise_axes(self) -> None:
        """Expand `visible_rect` so that both axes have the same scale, which preserves angles."""
        # Unless the zoom has changed, start from the same size again, so that resizing is not cumulative.
        if self.visible_rect.size() != self._equalised_size:
            self._requested_size = self.visible_rect.size()
        units_per_pixel = max(
            self._requested_size.width() / self.plot_rect.width(),
            self._requested_size.height() / self.plot_rect.height(),
        )
        centre = self.visible_rect.center()
        self.visible_rect = QRectF(QPointF(), self.plot_rect.size() * units_per_pixel)
        self.visible_rect.moveCenter(centre)
        self._equalised_size = self.visible_rect.size()

    def _get_point_layer(self, scene: Scene, viewport: Viewport) -> PointLayer:
        """Return the markers of `scene` in `viewport`, from the cache if possible."""
        em = theme.get_em_size(self)
        pixel_ratio = self.devicePixelRatioF()
        geometry = (viewport.visible_rect.getRect(), viewport.plot_rect.getRect(), em, pixel_ratio)
        cache_key = (scene.colouring, geometry, theme.get_theme())
        layer = self._layer_cache.pop(cache_key, None) or PointLayer(scene, viewport, em, pixel_ratio)
        self._layer_cache[cache_key] = layer
        if len(self._layer_cache) > _CACHED_LAYER_COUNT:
            del self._layer_cache[next(iter(self._layer_cache))]
        return layer

    def _draw_lasso(self, painter: QPainter) -> None:
        accent = theme.get_theme().accent
        painter.setPen(QPen(QColor(accent), 1.5, Qt.PenStyle.DashLine))
        painter.setBrush(theme.create_colour(accent, 0.12))
        painter.drawPolygon(QPolygonF(self._lasso_points))


def _describe_document(corpus: Corpus, document: int) -> str:
    """Return the name, first metadata fields and first words of `document`, each on its own line."""
    metadata = list(corpus.document_metadata(document).items())[:_MAX_TOOLTIP_FIELDS]
    fields = [f"{column}: {value[:_MAX_TOOLTIP_TEXT_LENGTH]}" for column, value in metadata]
    start, _ = corpus.get_document_span(document)
    excerpt = " ".join(corpus.texts.decode_range(start, start + 200).split())
    name = translate(corpus.get_document_name(document))
    return "\n".join([name, *fields, f"{excerpt[:_MAX_TOOLTIP_TEXT_LENGTH]}…"])


def _compute_home_rect(scene: Scene) -> QRectF:
    """Return the bounding rectangle of the core words, the documents and the marked words of `scene`."""
    projection = scene.projection
    if projection.atlas:  # its outliers are whole clusters, which must not be trimmed
        point_sets = [projection.word_coordinates, projection.document_coordinates]
        extremes = [
            reduce(points, axis=0, initial=np.nan)
            for points in point_sets
            for reduce in (np.fmin.reduce, np.fmax.reduce)
        ]
        point_count = len(projection.core_ids) + len(projection.document_coordinates)
        return compute_bounding_rect(np.array(extremes), point_count=point_count)
    point_sets = [projection.word_coordinates[projection.core_ids], projection.document_coordinates]
    point_sets += [projection.word_coordinates[list(marks.word_ids)] for marks in scene.marked_lists]
    if projection.has_arrows:
        point_sets.append(np.zeros((1, 2)))  # the origin
    return compute_bounding_rect(*point_sets)


def compute_bounding_rect(*point_sets: np.ndarray, point_count: int = 0) -> QRectF:
    """Return a rectangle, with a margin and y negated, around the finite points of the (n, 2) `point_sets`.

    The outliers of a large set are ignored. `point_count`, or else the first set's size, sets the margin.
    """
    corners = []
    for points in point_sets:
        sample = points[:: len(points) // _MAX_MEASURED_POINTS + 1]
        finite_points = sample[np.isfinite(sample[:, 0])] * FLIP_Y
        if len(finite_points):
            quantiles = [0.002, 0.998] if len(finite_points) > _MAX_UNTRIMMED_POINTS else [0, 1]
            corners += list(np.quantile(finite_points, quantiles, axis=0))
    minimum = np.min(corners or [[0, 0]], axis=0)
    maximum = np.max(corners or [[0, 0]], axis=0)
    extent = maximum - minimum
    margin_fraction = 0.06 if (point_count or len(point_sets[0])) > 100 else 0.14
    margin = np.where(extent > 1e-6, extent * margin_fraction, extent.max() / 4 + 1e-2)
    return QRectF(QPointF(*minimum - margin), QPointF(*maximum + margin))


def _is_inside_polygon(points: np.ndarray, vertices: list[QPointF]) -> np.ndarray:
    """Return a mask of the (n, 2) `points` inside the polygon `vertices`, by the even-odd rule."""
    x, y = np.ascontiguousarray(points.T)
    is_inside = np.zeros(len(points), bool)
    for start, end in zip(vertices, [*vertices[1:], vertices[0]], strict=True):
        if start.y() != end.y():
            spans_y = (y < start.y()) != (y < end.y())
            edge_x = start.x() + (y - start.y()) * ((end.x() - start.x()) / (end.y() - start.y()))
            is_inside ^= spans_y & (x < edge_x)
    return is_inside
