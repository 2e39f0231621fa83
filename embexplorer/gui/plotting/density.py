"""Shading of a scatter plot by the density of its points, in bands like a relief map's."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage

from embexplorer.gui.widgets import theme

_CELLS_PER_BANDWIDTH = 2.5
_KERNEL_RADIUS = 7  # cells
_BAND_THRESHOLDS = (0.18, 0.45, 0.62, 0.76, 0.9)  # of the square root of the relative density
_BAND_OPACITY = 0.04
_PEAK_QUANTILE = 0.98  # of the nonempty cells, so that one dense cluster does not flatten the rest


def render_density(pixels: np.ndarray, rect: QRectF, bandwidth: float, scale: float) -> QImage:
    """Return an image for `rect`, with `scale` pixels for each of its own, of the (n, 2) `pixels` in it.

    The density is a Gaussian kernel estimate whose standard deviation is `bandwidth` pixels.
    """
    column_count = max(round(rect.width() * _CELLS_PER_BANDWIDTH / bandwidth), 1)
    row_count = max(round(rect.height() * _CELLS_PER_BANDWIDTH / bandwidth), 1)
    columns = _find_cells(pixels[:, 0] - rect.left(), rect.width(), column_count)
    rows = _find_cells(pixels[:, 1] - rect.top(), rect.height(), row_count)
    counts = np.bincount(rows * column_count + columns, minlength=row_count * column_count)
    density = _blur_columns(_blur_columns(counts.reshape(row_count, column_count).T).T)
    peak = np.quantile(density.ravel()[counts > 0], _PEAK_QUANTILE) if len(pixels) else 1
    levels = np.ascontiguousarray(255 * np.sqrt(density / peak).clip(0, 1), np.uint8)
    grid = QImage(levels.data, column_count, row_count, column_count, QImage.Format.Format_Grayscale8)
    # The bands are cut after interpolation, so that their edges are smooth curves.
    image = grid.copy().scaled(
        (rect.size() * scale).toSize(),
        Qt.AspectRatioMode.IgnoreAspectRatio,
        Qt.TransformationMode.SmoothTransformation,
    )
    image.convertTo(QImage.Format.Format_Grayscale8)
    image.reinterpretAsFormat(QImage.Format.Format_Indexed8)
    image.setColorTable(_create_colour_table())
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def _find_cells(offsets: np.ndarray, length: float, cell_count: int) -> np.ndarray:
    return (offsets * (cell_count / length)).astype(np.intp).clip(0, cell_count - 1)


def _blur_columns(grid: np.ndarray) -> np.ndarray:
    """Convolve each column of `grid` with the Gaussian kernel."""
    padded = np.pad(grid.astype(np.float32), ((_KERNEL_RADIUS, _KERNEL_RADIUS), (0, 0)), "symmetric")
    offsets = np.arange(-_KERNEL_RADIUS, _KERNEL_RADIUS + 1, dtype=np.float32)
    kernel = np.exp(-0.5 * (offsets / _CELLS_PER_BANDWIDTH) ** 2)
    return np.einsum("ijk,k->ij", np.lib.stride_tricks.sliding_window_view(padded, len(kernel), 0), kernel)


def _create_colour_table() -> list[int]:
    """Return the ARGB colour of each of the 256 levels."""
    colour = theme.get_theme().accent
    bands = range(len(_BAND_THRESHOLDS) + 1)
    colours = [theme.create_colour(colour, band * _BAND_OPACITY).rgba() for band in bands]
    return [colours[band] for band in np.searchsorted(_BAND_THRESHOLDS, np.arange(256) / 255).tolist()]
