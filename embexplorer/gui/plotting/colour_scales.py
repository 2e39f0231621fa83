"""Helpers for drawing colour bars and text on coloured cells."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QLinearGradient


def create_gradient(rect: QRectF, stops: Sequence[str]) -> QLinearGradient:
    """Return a gradient through the evenly spaced colours `stops`, from the left to the right of `rect`."""
    gradient = QLinearGradient(rect.topLeft(), rect.topRight())
    gradient.setStops([(index / (len(stops) - 1), QColor(stop)) for index, stop in enumerate(stops)])
    return gradient


def get_contrasting_colour(background: QColor) -> str:
    """Return a text colour that is legible on `background`."""
    return "#ffffff" if background.lightnessF() < 0.56 else "#141414"
