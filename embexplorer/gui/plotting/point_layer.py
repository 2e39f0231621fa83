"""The markers of a scatter plot: a disc for each visible word and a square for each visible document."""

import itertools
import math
import operator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from embexplorer.gui.plotting import raster
from embexplorer.gui.plotting.density import render_density
from embexplorer.gui.plotting.viewport import Viewport
from embexplorer.gui.widgets import theme
from embexplorer.queries.scene import Colouring, Scene

MAX_SPARSE_POINTS = 60  # up to this many visible words get darker markers and priority labels
MAX_SHAPE_COUNT = 400  # up to this many markers are drawn by QPainter, and more are rasterised
_MAX_EXPORTED_MARKERS = 20_000
_EXPORT_SCALE = 2  # pixels of an exported density image, for each logical pixel


class _MarkerSet(NamedTuple):
    """The markers of one type of point."""

    pixels: np.ndarray  # (n, 2), of all points
    ids: np.ndarray  # of the visible points, topmost first
    colours: np.ndarray  # ARGB, parallel to `ids`
    is_square: bool
    radius: float
    opacity: float


class PointLayer:
    """The markers of `scene` in `viewport`, for a font size of `em` and a device `pixel_ratio`.

    It does not depend on the selection, so it can be reused when that changes. `word_pixels` and
    `document_pixels` are (n, 2) positions, and `visible_word_ids` is in the scene's label order.
    """

    def __init__(self, scene: Scene, viewport: Viewport, em: float, pixel_ratio: float) -> None:
        self._plot_rect = QRectF(viewport.plot_rect)
        self._viewport = Viewport(self._plot_rect, QRectF(viewport.visible_rect))
        self._is_atlas = scene.projection.atlas is not None
        self._em = em
        self._pixel_ratio = pixel_ratio
        self._has_colouring = scene.colouring is not None
        self.word_pixels = viewport.map_to_pixels(scene.projection.word_coordinates)
        self.document_pixels = viewport.map_to_pixels(scene.projection.document_coordinates)
        self.visible_word_ids = scene.label_order[viewport.is_visible(self.word_pixels)[scene.label_order]]
        self.visible_documents = np.flatnonzero(viewport.is_visible(self.document_pixels))
        word_colours = _compute_word_colours(len(self.visible_word_ids))
        document_colours = _compute_document_colours(scene.colouring, self.visible_documents)
        self._marker_sets = (
            self._create_marker_set(self.word_pixels, self.visible_word_ids, word_colours, is_square=False),
            self._create_marker_set(
                self.document_pixels, self.visible_documents, document_colours, is_square=True
            ),
        )

    def draw_density(self, painter: QPainter, is_export: bool) -> None:
        """Shade the plot by the density of all its points, including words that a figure omits."""
        image = self._render_density(_EXPORT_SCALE) if is_export else self._density_image
        painter.drawImage(self._plot_rect, image)

    def draw_markers(self, painter: QPainter, is_export: bool) -> None:
        """Draw the markers: as shapes if `is_export`, and otherwise as a cached bitmap."""
        if is_export:
            for markers in self._marker_sets:
                _draw_shapes(painter, markers)
        else:
            painter.drawImage(0, 0, raster.create_image_view(self._bitmap, self._pixel_ratio))

    def _create_marker_set(
        self, pixels: np.ndarray, ids: np.ndarray, colours: np.ndarray, is_square: bool
    ) -> _MarkerSet:
        """Choose a radius and an opacity that decrease with the density of the points `ids`."""
        area = max(self._plot_rect.width() * self._plot_rect.height(), 1)
        log_density = math.log10(len(ids) * self._em**2 / area + 1e-3)
        is_among_words = min(len(ids), len(self.visible_word_ids)) > MAX_SPARSE_POINTS
        if is_square and is_among_words and not (self._has_colouring or self._is_atlas):
            log_density += 0.9  # unlabelled documents of one colour must not obscure the words' labels
        radius = self._em * float(np.interp(log_density, [-1.3, 0, 1, 2], [0.27, 0.17, 0.1, 0.06]))
        if self._is_atlas:  # the shading shows the density, so words recede and documents stay solid
            radius *= 0.8 if is_square else 0.65
            opacities = [1, 0.85, 0.4] if is_square else [0.8, 0.4, 0.12]
        elif not is_square:
            opacities = [0.9, 0.4, 0.16]
        elif self._has_colouring:
            opacities = [1, 0.8, 0.4]
        else:
            opacities = [1, 0.5, 0.16]
        opacity = float(np.interp(log_density, [-1, 0.5, 2], opacities))
        return _MarkerSet(pixels, ids, colours, is_square, radius, opacity)

    def _render_density(self, scale: float) -> QImage:
        pixels = np.concatenate([self.word_pixels, self.document_pixels])
        pixels = pixels[self._viewport.is_visible(pixels)]
        spacing = math.sqrt(self._plot_rect.width() * self._plot_rect.height() / max(len(pixels), 1))
        return render_density(pixels, self._plot_rect, max(0.6 * self._em, 0.9 * spacing), scale)

    @cached_property
    def _density_image(self) -> QImage:
        return self._render_density(1)

    @cached_property
    def _bitmap(self) -> np.ndarray:
        """The premultiplied ARGB pixels of the markers. A small set is drawn over a large one."""
        height = int((self._plot_rect.bottom() + self._em) * self._pixel_ratio)
        width = int((self._plot_rect.right() + self._em) * self._pixel_ratio)
        bitmap = np.zeros((height, width), np.uint32)
        for pixels, ids, colours, is_square, radius, opacity in self._marker_sets:
            if len(ids) > MAX_SHAPE_COUNT:
                masks = raster.create_marker_masks(radius * self._pixel_ratio, is_square, opacity)
                raster.blend_markers(bitmap, pixels, ids, colours, masks, self._pixel_ratio)
        image = raster.create_image_view(bitmap, self._pixel_ratio)
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for markers in self._marker_sets:
                if len(markers.ids) <= MAX_SHAPE_COUNT:
                    _draw_shapes(painter, markers)
        return bitmap


def _compute_word_colours(word_count: int) -> np.ndarray:
    colour = theme.get_theme().marker if word_count > MAX_SPARSE_POINTS else theme.get_theme().muted
    return np.full(word_count, QColor(colour).rgba(), np.uint32)


def _compute_document_colours(colouring: Colouring | None, documents: np.ndarray) -> np.ndarray:
    """Return the ARGB colour that `colouring` gives each of `documents`."""
    categories = np.array([QColor(name).rgba() for name in theme.get_theme().categories], np.uint32)
    if colouring is None:
        return np.full(len(documents), categories[1])
    palette = theme.create_colour_map(theme.get_theme().ordered) if colouring.is_numeric else categories
    return np.append(palette, categories[-1])[colouring.codes[documents]]  # code -1 selects "other"


def _draw_shapes(painter: QPainter, markers: _MarkerSet) -> None:
    """Draw `markers` one by one, in reverse order so that the first is on top."""
    pixels = markers.pixels[markers.ids[:_MAX_EXPORTED_MARKERS][::-1]]
    colours = markers.colours[:_MAX_EXPORTED_MARKERS][::-1]
    draw_shape = painter.drawRect if markers.is_square else painter.drawEllipse
    radius = markers.radius
    painter.setPen(Qt.PenStyle.NoPen)
    points = zip(colours.tolist(), pixels.tolist(), strict=True)
    for argb, run in itertools.groupby(points, key=operator.itemgetter(0)):
        colour = QColor(argb)
        colour.setAlphaF(markers.opacity)  # in SVG, the painter's opacity would apply to the whole group
        painter.setBrush(colour)
        for _, (x, y) in run:
            draw_shape(QRectF(x - radius, y - radius, 2 * radius, 2 * radius))
