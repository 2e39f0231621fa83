"""The transformation from a scatter plot's data coordinates to pixels."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF

FLIP_Y = np.array([1, -1])  # a projection's y axis points up, and a canvas's points down


class Viewport(NamedTuple):
    """Maps `visible_rect`, in data coordinates with y negated, onto `plot_rect`, in pixels."""

    plot_rect: QRectF
    visible_rect: QRectF

    def map_to_pixels(self, points: np.ndarray) -> np.ndarray:
        """Convert `points`, (n, 2) projection coordinates, to pixels as column-major float32."""
        plot_rect, visible_rect = self
        scale = np.array(
            [plot_rect.width() / visible_rect.width(), plot_rect.height() / visible_rect.height()]
        )
        plot_origin = np.array([plot_rect.left(), plot_rect.top()])
        offset = plot_origin - np.array([visible_rect.left(), visible_rect.top()]) * scale
        pixels = np.array(points, np.float32, order="F")  # numpy's inner loop is slow over rows of length 2
        pixels *= (scale * FLIP_Y).astype(np.float32)
        pixels += offset.astype(np.float32)
        return pixels

    def is_visible(self, pixels: np.ndarray) -> np.ndarray:
        """Return a mask of the (n, 2) `pixels` that are inside `plot_rect`. NaN is outside."""
        rect = self.plot_rect
        x = pixels[:, 0]
        y = pixels[:, 1]
        return (rect.left() <= x) & (x <= rect.right()) & (rect.top() <= y) & (y <= rect.bottom())
