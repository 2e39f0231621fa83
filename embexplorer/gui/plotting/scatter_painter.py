"""The plot area of one frame of a scatter plot: cluster outlines, markers, the selection and labels."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from embexplorer.core.messages import translate
from embexplorer.gui.plotting.labels import Label, LabelPlacer, PointTarget, PointType
from embexplorer.gui.plotting.point_layer import MAX_SHAPE_COUNT, MAX_SPARSE_POINTS, PointLayer
from embexplorer.gui.plotting.region_labels import create_region_labels
from embexplorer.gui.plotting.scatter_legend import get_mark_colour
from embexplorer.gui.plotting.viewport import Viewport
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.text_metrics import get_text_style
from embexplorer.queries.scene import Scene

_LABEL_SIZE = 0.92  # ems
_MAX_NAME_LENGTH = 32  # characters
_MAX_SHARED_NAMES = 3  # in the label of coincident points
_MAX_BOLD_LABELS = 8  # selected words
_MAX_PRIORITY_LABELS = 99
_MAX_SELECTION_LABELS = 150
_MAX_LABEL_CANDIDATES = 900  # unselected words
_MAX_SNAPSHOT_CANDIDATES = 30  # while a layout converges, more labels could not be followed
_MAX_ATLAS_DOCUMENT_LABELS = 200  # up to this many visible documents are labelled where there is space
_MAX_VECTOR_ARROWS = 12  # for the first visible words, and as many for the selected words
_ARROWHEAD_ANGLE = 22  # degrees
_OUTLINE_VERTEX_COUNT = 72
_OUTLINE_TOP_VERTEX = 54  # at 270 degrees, which points up on the screen
_SMALL_CLUSTER_SIZE = 30  # a cluster with fewer outline points has its name above it


class ScatterPainter:
    """Paints `scene` once with `painter`, in the font of `widget`. `layer` must be made for `viewport`."""

    def __init__(
        self, painter: QPainter, widget: QWidget, scene: Scene, viewport: Viewport, layer: PointLayer
    ) -> None:
        self._painter = painter
        self._widget = widget
        self._scene = scene
        self._viewport = viewport
        self._layer = layer
        self._em = theme.get_em_size(widget)
        self._theme = theme.get_theme()
        self._placer = LabelPlacer(viewport.plot_rect, 0.6 * self._em)
        self._labelled_points: set[tuple[PointType, int]] = set()

    def paint_scene(self, is_export: bool) -> list[tuple[QRectF, Label]]:
        """Paint the scene, with vector markers if `is_export`, and return the labels and their rectangles."""
        atlas = self._scene.projection.atlas
        if atlas:
            self._layer.draw_density(self._painter, is_export)
        cluster_labels = self._draw_clusters()
        if atlas and not cluster_labels:
            cluster_labels = create_region_labels(atlas, self._viewport, self._widget)
        self._layer.draw_markers(self._painter, is_export)
        self._draw_arrows()
        self._draw_marked_words()
        self._draw_selected_words()
        self._draw_selected_documents()
        self._add_labels(cluster_labels)
        self._placer.draw_labels(self._painter)
        return self._placer.placed_labels

    def _draw_clusters(self) -> list[Label]:
        """Draw a rounded outline around each cluster, and return the labels of the visible ones."""
        labels = []
        # When documents are coloured, coloured outlines would appear to share their legend.
        colours = (self._theme.text,) if self._scene.colouring else self._theme.categories[:-1]
        for cluster, colour in zip(self._scene.clusters, itertools.cycle(colours)):
            pixels = self._viewport.map_to_pixels(cluster.outline)
            is_small = len(pixels) < _SMALL_CLUSTER_SIZE
            vertices = _compute_rounded_hull(pixels, self._em * (0.9 if is_small else 0.2))
            path = QPainterPath()
            path.addPolygon(QPolygonF([QPointF(*vertex) for vertex in vertices]))
            path.closeSubpath()
            self._painter.setPen(QPen(QColor(colour), self._em / 9))
            self._painter.setBrush(theme.create_colour(colour, 0.04))
            self._painter.drawPath(path)
            anchor = vertices[_OUTLINE_TOP_VERTEX] - (0, self._em / 2) if is_small else pixels.mean(axis=0)
            x, y = anchor.tolist()
            if self._viewport.plot_rect.contains(x, y):
                style = get_text_style(self._widget, _LABEL_SIZE, bold=True)
                labels.append(
                    Label(translate(cluster.name), x, y, style, colour, is_priority=True, target=None)
                )
        return labels

    def _draw_arrows(self) -> None:
        """Draw the words' vectors from the origin, if the projection has them, and the scene's arrows."""
        scene = self._scene
        pixels = self._layer.word_pixels
        if scene.projection.has_arrows:
            origin = self._viewport.map_to_pixels(np.zeros((1, 2)))[0]
            word_ids = self._layer.visible_word_ids[:_MAX_VECTOR_ARROWS].tolist()
            word_ids += scene.selected_ids[:_MAX_VECTOR_ARROWS]
            for word_id in dict.fromkeys(reversed(word_ids)):
                colour = self._theme.accent if word_id in scene.selected_ids else self._theme.marker
                self._draw_arrow(origin, pixels[word_id], colour)
        for tail_id, head_id in scene.arrows:
            self._draw_arrow(pixels[tail_id], pixels[head_id], self._theme.accent)

    def _draw_arrow(self, tail: np.ndarray, head: np.ndarray, colour: str) -> None:
        if not np.isfinite([tail, head]).all():
            return
        line = QLineF(QPointF(*head), QPointF(*tail))
        if line.length() > 1:
            self._painter.setPen(QPen(QColor(colour), self._em / 8, c=Qt.PenCapStyle.RoundCap))
            self._painter.drawLine(line)
            for angle in (-_ARROWHEAD_ANGLE, _ARROWHEAD_ANGLE):
                self._painter.drawLine(QLineF.fromPolar(self._em, line.angle() + angle).translated(line.p1()))

    def _draw_marked_words(self) -> None:
        self._painter.setPen(QPen(QColor(self._theme.surface), 1))
        for marks in self._scene.marked_lists:
            self._painter.setBrush(QColor(get_mark_colour(marks)))
            for x, y in self._layer.word_pixels[self._filter_visible_words(marks.word_ids)].tolist():
                self._painter.drawEllipse(QPointF(x, y), 0.3 * self._em, 0.3 * self._em)

    def _draw_selected_words(self) -> None:
        """Highlight the selected words, and connect the first of them to its neighbours."""
        scene = self._scene
        painter = self._painter
        pixels = self._layer.word_pixels
        word_ids = [*scene.selected_ids[:MAX_SHAPE_COUNT], *scene.neighbour_ids]
        has_position = {word_id: math.isfinite(pixels[word_id, 0]) for word_id in word_ids}
        painter.setPen(QPen(theme.create_colour(self._theme.accent, 0.55), self._em / 12))
        for word_id in scene.neighbour_ids:
            if has_position[word_id] and has_position[scene.selected_ids[0]]:
                painter.drawLine(QPointF(*pixels[scene.selected_ids[0]]), QPointF(*pixels[word_id]))
        painter.setBrush(QColor(self._theme.accent))
        painter.setPen(QPen(QColor(self._theme.surface), 1))
        for index, word_id in reversed(list(enumerate(word_ids))):
            if has_position[word_id]:
                radius = self._em * (0.38 if index == 0 else 0.25)
                painter.drawEllipse(QPointF(*pixels[word_id]), radius, radius)

    def _draw_selected_documents(self) -> None:
        half_size = 0.42 * self._em
        self._painter.setBrush(Qt.BrushStyle.NoBrush)
        self._painter.setPen(QPen(QColor(self._theme.text), self._em / 7))
        for x, y in self._layer.document_pixels[self._list_selected_documents()].tolist():
            self._painter.drawRect(QRectF(x - half_size, y - half_size, 2 * half_size, 2 * half_size))

    def _list_selected_documents(self) -> list[int]:
        """Return the selected document and the search's matches, if they have coordinates."""
        documents = dict.fromkeys([self._scene.selected_document, *self._scene.matched_documents])
        pixels = self._layer.document_pixels
        return [
            document for document in documents if document is not None and np.isfinite(pixels[document, 0])
        ]

    def _filter_visible_words(self, word_ids: Sequence[int]) -> list[int]:
        """Return the visible ones among the first _MAX_SELECTION_LABELS of `word_ids`."""
        candidates = list(word_ids[:_MAX_SELECTION_LABELS])
        return list(
            itertools.compress(candidates, self._viewport.is_visible(self._layer.word_pixels[candidates]))
        )

    def _add_labels(self, cluster_labels: list[Label]) -> None:
        """Add labels in order of importance: the selection, clusters, neighbours, other words, documents."""
        colours = self._theme
        placer = self._placer
        word_ids = self._layer.visible_word_ids
        documents = self._layer.visible_documents
        is_sparse = len(word_ids) <= MAX_SPARSE_POINTS
        selected_ids = self._filter_visible_words(self._scene.selected_ids)
        neighbour_ids = self._filter_visible_words(self._scene.neighbour_ids)
        bold_ids = selected_ids[:_MAX_BOLD_LABELS]
        atlas = self._scene.projection.atlas
        is_atlas = atlas is not None
        if is_sparse and not (is_atlas and len(documents) > MAX_SPARSE_POINTS):
            self._reserve_markers(self._layer.word_pixels[word_ids])
            self._reserve_markers(self._layer.document_pixels[documents[:MAX_SPARSE_POINTS]])
        else:
            self._reserve_markers(self._layer.word_pixels[bold_ids + neighbour_ids])

        bold_size = 1.05 if len(selected_ids) <= _MAX_BOLD_LABELS else _LABEL_SIZE
        labels = self._iterate_labels(
            "word", bold_ids, colours.accent, is_priority=True, size=bold_size, bold=True
        )
        placer.add_labels(labels, _MAX_PRIORITY_LABELS)
        selected_documents = [
            document for document in self._list_selected_documents() if document in documents
        ]
        labels = self._iterate_labels(
            "document", selected_documents, colours.text, is_priority=True, bold=True
        )
        placer.add_labels(labels, _MAX_PRIORITY_LABELS)
        for marks in self._scene.marked_lists:
            self._reserve_markers(self._layer.word_pixels[self._filter_visible_words(marks.word_ids)])
        for marks in self._scene.marked_lists:
            marked_ids = self._filter_visible_words(marks.word_ids)
            labels = self._iterate_labels(
                "word", marked_ids, get_mark_colour(marks), is_priority=True, bold=True
            )
            placer.add_labels(labels, _MAX_PRIORITY_LABELS)
        placer.add_labels(cluster_labels, _MAX_PRIORITY_LABELS, padding=self._em / 4)
        labels = self._iterate_labels("word", neighbour_ids, colours.accent, is_priority=True)
        placer.add_labels(labels, _MAX_PRIORITY_LABELS)
        labels = self._iterate_labels(
            "word", selected_ids[_MAX_BOLD_LABELS:], colours.accent, is_priority=False
        )
        placer.add_labels(labels, _MAX_SELECTION_LABELS)

        if is_atlas and MAX_SPARSE_POINTS // 2 < len(documents) <= _MAX_ATLAS_DOCUMENT_LABELS:
            labels = self._iterate_labels("document", documents.tolist(), colours.warning, False, size=0.85)
            placer.add_labels(labels, _MAX_SELECTION_LABELS, padding=self._em * 1.6)
        is_snapshot = atlas is not None and not atlas.levels and not is_sparse
        candidate_ids = word_ids[
            : _MAX_SNAPSHOT_CANDIDATES if is_snapshot else _MAX_LABEL_CANDIDATES
        ].tolist()
        # The names of regions must stand out from the words, and leave the density visible.
        has_regions = is_atlas and bool(cluster_labels) and not is_sparse
        colour, size, padding = (
            (colours.muted, 0.85, 1.6) if has_regions else (colours.text, _LABEL_SIZE, 0.4)
        )
        labels = self._iterate_labels("word", candidate_ids, colour, is_sparse, size)
        if is_sparse:
            placer.add_labels(labels, max_count=200)
        else:
            plot_rect = self._viewport.plot_rect
            capacity = int(plot_rect.width() * plot_rect.height() / (17 * self._em * self._em))
            placer.add_labels(labels, max_count=min(capacity, 170), padding=self._em * padding)
        if len(documents) <= MAX_SPARSE_POINTS // 2:
            labels = self._iterate_labels(
                "document", documents.tolist(), colours.warning, is_sparse, size=0.85
            )
            placer.add_labels(labels, max_count=230)

    def _reserve_markers(self, pixels: np.ndarray) -> None:
        """Stop labels from covering the markers at the (n, 2) `pixels`."""
        size = self._em / 4
        for x, y in pixels.tolist():
            self._placer.reserve_rect(x - size / 2, y - size / 2, size, size)

    def _iterate_labels(
        self,
        point_type: PointType,
        indices: list[int],
        colour: str,
        is_priority: bool,
        size: float = _LABEL_SIZE,
        bold: bool = False,
    ) -> Iterator[Label]:
        """Yield a label for each unlabelled point of `indices`. Coincident points share a priority label."""
        pixels = self._layer.word_pixels if point_type == "word" else self._layer.document_pixels
        style = get_text_style(self._widget, size, bold)
        positions = range(len(indices)) if is_priority else self._placer.iterate_free_points(pixels[indices])
        for position in positions:
            index = indices[position]
            target = PointTarget(point_type, index)
            if target in self._labelled_points:
                continue
            self._labelled_points.add(target)
            text = self._merge_names(target) if is_priority else self._get_name(point_type, index)
            yield Label(
                text, pixels.item(index, 0), pixels.item(index, 1), style, colour, is_priority, target
            )

    def _merge_names(self, target: PointTarget) -> str:
        """Return the names of the points that coincide with `target`, and mark those as labelled."""
        point_type, index = target
        members = self._find_coincident_points(point_type, index)
        self._labelled_points.update((point_type, member) for member in members)
        text = " = ".join(self._get_name(point_type, member) for member in members[:_MAX_SHARED_NAMES])
        return f"{text} …" if len(members) > _MAX_SHARED_NAMES else text

    def _get_name(self, point_type: PointType, index: int) -> str:
        if point_type == "document" and self._scene.corpus:
            return translate(self._scene.corpus.get_document_name(index))[:_MAX_NAME_LENGTH]
        return self._scene.vectors.vocabulary.words[index][:_MAX_NAME_LENGTH]

    def _find_coincident_points(self, point_type: PointType, index: int) -> list[int]:
        """Return `index`, followed by the visible points of `point_type` that have the same coordinates."""
        if point_type == "word":
            coordinates = self._scene.projection.word_coordinates
            candidates = self._layer.visible_word_ids[:MAX_SHAPE_COUNT]
        else:
            coordinates = self._scene.projection.document_coordinates
            candidates = self._layer.visible_documents[:MAX_SHAPE_COUNT]
        manhattan_distances = np.abs(coordinates[candidates] - coordinates[index]) @ (1, 1)
        return list(dict.fromkeys([index, *candidates[manhattan_distances < 1e-6].tolist()]))


def _compute_rounded_hull(points: np.ndarray, margin: float) -> np.ndarray:
    """Return the vertices of the convex hull of the (n, 2) `points`, dilated by `margin`.

    Each vertex is the furthest point in one direction, moved `margin` further in that direction.
    """
    angles = np.linspace(0, 2 * np.pi, _OUTLINE_VERTEX_COUNT, endpoint=False)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    return points[(directions @ points.T).argmax(axis=1)] + directions * margin
