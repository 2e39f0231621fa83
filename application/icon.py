"""The application's icon as a bitmap, which PyInstaller converts to the formats of Windows and macOS."""

from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

_ICON_SIZE = 1024  # pixels


def render_icon(output_path: Path) -> None:
    """Render the window's SVG icon to the PNG file `output_path`."""
    image = QImage(_ICON_SIZE, _ICON_SIZE, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(files("embexplorer.resources") / "icons" / "embexplorer.svg")).render(painter)
    if not image.save(str(output_path)):
        raise OSError(f"cannot write the icon to {output_path}")
