"""Rasterisation of scatter markers, for point counts at which QPainter is too slow."""

import numpy as np
from PySide6.QtGui import QImage

from embexplorer.core.parallel.kernels import compile_kernel

_MAX_OVERLAP = 64  # markers on one pixel; more would make no visible difference


def create_image_view(pixels: np.ndarray, pixel_ratio: float = 1) -> QImage:
    """Wrap `pixels`, (height, width) premultiplied ARGB, without copying. They must outlive the image."""
    height, width = pixels.shape
    image = QImage(pixels.data, width, height, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(pixel_ratio)
    return image


def create_marker_masks(radius: float, is_square: bool, opacity: float) -> np.ndarray:
    """Return alpha masks, from 0 to 256, of shape (_MAX_OVERLAP + 1, size, size).

    Mask n is n superimposed discs, or squares if `is_square`, of `radius` pixels and `opacity`.
    """
    extent = int(radius + 0.4)
    offsets = np.abs(np.arange(-extent, extent + 1))
    distances = np.maximum.outer(offsets, offsets) if is_square else np.hypot.outer(offsets, offsets)
    transparency = 1 - (radius + 0.5 - distances).clip(0, 1) * opacity
    overlaps = np.arange(_MAX_OVERLAP + 1)[:, None, None]
    return (256 * (1 - transparency**overlaps)).astype(np.uint32)


@compile_kernel
def blend_markers(
    pixels: np.ndarray,
    points: np.ndarray,
    ids: np.ndarray,
    colours: np.ndarray,
    masks: np.ndarray,
    pixel_ratio: float,
) -> None:
    """Blend a marker of ARGB `colours[i]` into `pixels` at each `points[ids[i]]`, earlier ones on top.

    `points` is (n, 2) in logical pixels, and `masks` is from `create_marker_masks`. Points on the same
    pixel are blended once, with the first one's colour and the mask for their number.
    """
    size = masks.shape[1]
    height, width = pixels.shape
    flat_pixels = pixels.ravel()
    overlaps = np.zeros(pixels.size, np.uint8)
    markers = np.empty((len(ids) + 1, 2), np.uint32)  # offset of the top-left pixel, and colour
    marker_count = 0
    for i in range(len(ids)):
        point_id = np.uint64(ids[i])
        x = points[point_id, 0] * pixel_ratio - size // 2
        y = points[point_id, 1] * pixel_ratio - size // 2
        if 0 <= x < width - size and 0 <= y < height - size:
            corner = np.uint32(np.int64(y) * width + np.int64(x))
            # Branch-free: the entry is always written, but retained only for a pixel's first point.
            markers[np.uint64(marker_count), 0] = corner
            markers[np.uint64(marker_count), 1] = colours[i]
            marker_count += overlaps[corner] == 0
            overlaps[corner] += overlaps[corner] < _MAX_OVERLAP
    for marker in range(marker_count - 1, -1, -1):
        corner = markers[marker, 0]
        colour = markers[marker, 1]
        overlap = overlaps[corner]
        # Each multiplication blends two channels, which are 16 bits apart.
        red_blue = colour & 0xFF00FF
        alpha_green = colour >> 8 & 0xFF00FF
        for row in range(size):
            for column in range(size):
                offset = np.uint64(corner + row * width + column)
                alpha = np.int64(masks[overlap, row, column])
                low = (flat_pixels[offset] & 0xFF00FF) * (256 - alpha) + red_blue * alpha
                high = (flat_pixels[offset] >> 8 & 0xFF00FF) * (256 - alpha) + alpha_green * alpha
                flat_pixels[offset] = low >> 8 & 0xFF00FF | high & 0xFF00FF00


def prepare_scatter() -> None:
    """Compile or load `blend_markers`. Call this on a worker, so that no paint waits for the compiler."""
    pixels = np.zeros((1, 1), np.uint32)
    points = np.zeros((2, 2), np.float32, order="F")
    masks = create_marker_masks(1, False, 1)
    blend_markers(pixels, points, np.zeros(0, np.intp), np.zeros(0, np.uint32), masks, 1.0)
