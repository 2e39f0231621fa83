"""Rendering of a widget's plots, tables and documents as a PNG, SVG or PDF figure, without scroll bars."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QEvent, QMarginsF, QPoint, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QWidget

from embexplorer.core.control_characters import escape_control_characters
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.gui.plotting.chart import LineChart
from embexplorer.gui.plotting.figure_options import FigureOptions
from embexplorer.gui.plotting.subfigures import Drawing, iter_subfigures
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.text_metrics import get_text_style

_MARGIN = 4  # pixels around the figure
_GAP_EMS = 1  # between the subfigures
_MIN_COLUMN_EMS = 24  # narrower subfigures are stacked
_PLOT_ASPECT_RATIO = 0.66  # the default height of a plot, as a fraction of its width
_MIN_PLOT_HEIGHT_EMS = 21
_MAX_PIXEL_COUNT = 150_000_000
_CM_PER_INCH = 2.54
_POINTS_PER_INCH = 72


class PrintedSize(NamedTuple):
    """A figure's `width` and `height` in centimetres, and its `font_size` in points."""

    width: float
    height: float
    font_size: float  # below the requested size if a table had to shrink to fit the width

    def describe(self) -> Message:
        """Return the three sizes as text."""
        return Message(
            "{width:.1f} × {height:.1f} cm, with text of up to {font_size:.1f} pt",
            width=self.width,
            height=self.height,
            font_size=self.font_size,
        )


class _Layout(NamedTuple):
    """The drawings of a figure of `size`, each with its top-left corner. Lengths are in screen pixels."""

    size: QSize
    drawings: list[tuple[QPoint, Drawing]]


class Figure:
    """The visible plots, tables and documents in `widget`, printed as `options` specify.

    It is laid out in the widget's own font, and then scaled so that this has the requested size. `owner`
    contains `widget`, and is restyled for `colour_theme` while it is drawn. Use it on the GUI thread only.
    """

    def __init__(
        self, owner: QWidget, widget: QWidget, options: FigureOptions, colour_theme: theme.Theme
    ) -> None:
        self._owner = owner
        self._widget = widget
        self._options = options
        self._theme = theme.GREYSCALE if options.is_greyscale else colour_theme
        self._subfigures = {f"part {index}": part for index, part in enumerate(iter_subfigures(widget))}
        self._em = theme.get_em_size(widget)
        self._screen_dpi = widget.logicalDpiX()

    @property
    def option_names(self) -> set[str]:
        """The fields of FigureOptions that are specific to the types of the subfigures."""
        return {name for subfigure in self._subfigures.values() for name in subfigure.option_names}

    def list_layers(self) -> dict[str, str]:
        """Map the id of each subfigure or layer that can be hidden to its label."""
        layers = {}
        for layer_id, subfigure in self._subfigures.items():
            if len(self._subfigures) > 1:
                layers[layer_id] = subfigure.widget.accessibleName()
            layers |= subfigure.list_layers()
        return layers

    def measure_size(self) -> PrintedSize:
        """Return the size of the figure on paper."""
        size = self._lay_out().size
        cm_per_pixel = self._options.width / size.width()
        font_size = self._em * cm_per_pixel / _CM_PER_INCH * _POINTS_PER_INCH
        return PrintedSize(self._options.width, size.height() * cm_per_pixel, font_size)

    def render_image(self, dpi: int) -> QImage:
        """Return the figure as a bitmap of `dpi` dots per inch. Raises UserError if that is too large."""
        with _use_theme(self._owner, self._theme):
            layout = self._lay_out()
            size = (self._get_inches(layout) * dpi).toSize()
            if size.width() * size.height() > _MAX_PIXEL_COUNT:
                raise UserError(
                    Message(
                        "At {dpi} dpi this figure is too large. Choose a lower dpi, or SVG or PDF.", dpi=dpi
                    )
                )
            # In an opaque format, Qt gives text the coloured fringes of subpixel antialiasing.
            image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
            image.fill(QColor(self._theme.surface))
            image.setDevicePixelRatio(size.width() / layout.size.width())
            self._paint_layout(image, layout)
        image.convertTo(QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(1)
        image.setDotsPerMeterX(round(100 * dpi / _CM_PER_INCH))
        image.setDotsPerMeterY(round(100 * dpi / _CM_PER_INCH))
        return image

    def render_svg(self) -> bytes:
        """Return the figure as the content of an SVG file."""
        buffer = _create_buffer()
        generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default version cannot clip
        generator.setOutputDevice(buffer)
        generator.setResolution(self._screen_dpi)
        with _use_theme(self._owner, self._theme):
            layout = self._lay_out()
            generator.setSize((self._get_inches(layout) * self._screen_dpi).toSize())
            generator.setViewBox(QRectF(0, 0, layout.size.width(), layout.size.height()))
            self._paint_layout(generator, layout)
        return escape_control_characters(bytes(buffer.data().data()).decode()).encode()

    def render_pdf(self) -> bytes:
        """Return the figure as the content of a one-page PDF file."""
        buffer = _create_buffer()
        writer = QPdfWriter(buffer)
        writer.setCreator("embexplorer")
        writer.setResolution(self._screen_dpi)
        with _use_theme(self._owner, self._theme):
            layout = self._lay_out()
            inches = self._get_inches(layout)
            writer.setPageSize(
                QPageSize(inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch)
            )
            writer.setPageMargins(QMarginsF())
            self._paint_layout(writer, layout, inches.width() * self._screen_dpi / layout.size.width())
        return bytes(buffer.data().data())

    def _get_inches(self, layout: _Layout) -> QSizeF:
        return QSizeF(layout.size) * (self._options.width / _CM_PER_INCH / layout.size.width())

    def _convert_to_pixels(self, centimetres: float) -> int:
        return round(centimetres / _CM_PER_INCH * _POINTS_PER_INCH / self._options.font_size * self._em)

    def _lay_out(self) -> _Layout:
        """Put the title above the subfigures, which stand side by side if they fit, or else are stacked."""
        width = self._convert_to_pixels(self._options.width) - 2 * _MARGIN
        gap = round(_GAP_EMS * self._em)
        count = len(self._subfigures.keys() - self._options.hidden_layers)
        if not count:
            raise UserError(Message("The figure is empty. Show at least one of its parts."))
        column_width = (width + gap) // count - gap
        rows = [self._lay_out_subfigures(column_width)] if column_width >= _MIN_COLUMN_EMS * self._em else []
        if not rows or any(drawing.size.width() > column_width for drawing in rows[0]):
            rows = [[drawing] for drawing in self._lay_out_subfigures(width)]
        width = max(width, *(row[0].size.width() for row in rows))

        drawings = []
        y = _MARGIN
        if self._options.caption.strip():
            title = self._lay_out_title(width)
            drawings.append((QPoint(_MARGIN, y), title))
            y += title.size.height() + gap // 2
        for row in rows:
            for index, drawing in enumerate(row):
                drawings.append((QPoint(_MARGIN + index * (column_width + gap), y), drawing))
            y += max(drawing.size.height() for drawing in row) + gap
        return _Layout(QSize(width + 2 * _MARGIN, y - gap + _MARGIN), drawings)

    def _lay_out_subfigures(self, width: int) -> list[Drawing]:
        options = self._options
        if options.plot_height is None:
            height = round(max(width * _PLOT_ASPECT_RATIO, _MIN_PLOT_HEIGHT_EMS * self._em))
        else:
            height = self._convert_to_pixels(options.plot_height)
        return [
            subfigure.lay_out(QSize(width, height), options)
            for layer_id, subfigure in self._subfigures.items()
            if layer_id not in options.hidden_layers
        ]

    def _lay_out_title(self, width: int) -> Drawing:
        """Wrap the title to `width`."""
        font = get_text_style(self._widget, bold=True).font
        text = "".join(character if character.isprintable() else " " for character in self._options.caption)
        flags = Qt.TextFlag.TextWordWrap
        height = math.ceil(QFontMetricsF(font).boundingRect(QRectF(0, 0, width, 0), flags, text).height())

        def paint(painter: QPainter) -> None:
            painter.setFont(font)
            painter.setPen(self._theme.text)
            painter.drawText(QRectF(0, 0, width, height), flags | Qt.TextFlag.TextDontClip, text)

        return Drawing(QSize(width, height), paint)

    def _paint_layout(self, device: QPaintDevice, layout: _Layout, scale: float = 1) -> None:
        with QPainter(device) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(scale, scale)
            painter.fillRect(0, 0, layout.size.width() + 1, layout.size.height() + 1, self._theme.surface)
            for position, drawing in layout.drawings:
                painter.save()
                painter.translate(position)
                drawing.paint(painter)
                painter.restore()


def encode_png(image: QImage) -> bytes:
    """Return `image` as the content of a PNG file. This is slow, and safe to call on a worker."""
    buffer = _create_buffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


@contextmanager
def _use_theme(owner: QWidget, figure_theme: theme.Theme) -> Iterator[None]:
    """Render the figures in `owner` with `figure_theme`. The block must not run the event loop."""
    original_theme = theme.get_theme()
    try:
        _switch_theme(owner, figure_theme)
        yield
    finally:
        _switch_theme(owner, original_theme)


def _switch_theme(owner: QWidget, new_theme: theme.Theme) -> None:
    """Activate `new_theme`, and notify `owner` and its charts, which cache colours."""
    if new_theme is not theme.get_theme():
        theme.set_theme(new_theme)
        widgets: list[QWidget] = [owner, *owner.findChildren(LineChart)]
        for widget in widgets:
            QApplication.sendEvent(widget, QEvent(QEvent.Type.StyleChange))


def _create_buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    return buffer
