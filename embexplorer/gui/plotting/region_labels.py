"""The names of a map's regions, at the level of detail that suits the zoom."""

import numpy as np
from PySide6.QtWidgets import QWidget

from embexplorer.analysis.projection import Atlas, Region
from embexplorer.gui.plotting.labels import Label
from embexplorer.gui.plotting.viewport import Viewport
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.text_metrics import get_text_style

_MIN_AREA_PER_NAME = 60  # square ems, within the bounding box of a level's regions
_NAME_SIZES = (0.85, 1.05)  # ems, for a plot whose width is one of _PLOT_WIDTHS
_PLOT_WIDTHS = (40, 70)  # ems
_MAX_NAME_WIDTH = 14  # ems
_MAX_NAME_FRACTION = 0.3  # of the plot's width


def select_regions(atlas: Atlas, viewport: Viewport, em: float) -> tuple[Region, ...]:
    """Return the finest level of `atlas` that has space for all its names. Panning has no effect."""
    for regions in reversed(atlas.levels[1:]):
        width, height = np.ptp(_map_centres(regions, viewport), axis=0)
        if width * height >= _MIN_AREA_PER_NAME * em**2 * len(regions):
            return regions
    return atlas.levels[0] if atlas.levels else ()


def create_region_labels(atlas: Atlas, viewport: Viewport, widget: QWidget) -> list[Label]:
    """Return a label in the font of `widget` for each region whose centre is visible, the largest first."""
    em = theme.get_em_size(widget)
    size = float(np.interp(viewport.plot_rect.width() / em, _PLOT_WIDTHS, _NAME_SIZES))
    style = get_text_style(widget, size, bold=True)
    max_width = min(_MAX_NAME_WIDTH * em, _MAX_NAME_FRACTION * viewport.plot_rect.width())
    regions = select_regions(atlas, viewport, em)
    pixels = _map_centres(regions, viewport)
    labels = []
    for index in np.flatnonzero(viewport.is_visible(pixels)).tolist():
        words = list(regions[index].words)
        while len(words) > 1 and style.measure_width(", ".join(words)) > max_width:
            words.pop()
        text = style.elide_text(", ".join(words), max_width + 1)
        x, y = pixels[index].tolist()
        labels.append(Label(text, x, y, style, theme.get_theme().text, is_priority=True, target=None))
    return labels


def _map_centres(regions: tuple[Region, ...], viewport: Viewport) -> np.ndarray:
    return viewport.map_to_pixels(np.array([(region.x, region.y) for region in regions]).reshape(-1, 2))
