"""Paints a pyqtgraph chart as plain shapes and text, for a figure file."""

import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPen, QTransform
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem

from embexplorer.gui.plotting.band import BandItem
from embexplorer.gui.plotting.chart import LineChart
from embexplorer.gui.widgets import theme

# In pen widths. With the theme's greys, they distinguish the lines of a greyscale figure.
_DASH_PATTERNS: tuple[list[float], ...] = ([], [4, 2], [1, 2], [6, 2, 1, 2], [8, 3])


def has_bands(chart: LineChart) -> bool:
    """Return whether `chart` has filled intervals."""
    return any(isinstance(item, BandItem) for item in chart.plotItem.items)


def paint_chart(painter: QPainter, chart: LineChart, uses_dashes: bool, shows_bands: bool) -> None:
    """Paint the visible items of `chart`, at its current size.

    pyqtgraph's own rendering has cosmetic pens, which many SVG viewers misdraw, and bitmaps for markers.
    """
    chart.plotItem.layout.activate()
    chart.scene().prepareForPaint()
    view_box = chart.plotItem.vb
    items = [item for item in chart.scene().items(Qt.SortOrder.AscendingOrder) if item.isVisible()]
    data_items = [item for item in items if view_box.childGroup.isAncestorOf(item)]
    for item in items:
        if item not in data_items:
            _paint_item(painter, item)
    painter.save()
    painter.setClipRect(view_box.sceneBoundingRect())
    for item in data_items:
        if isinstance(item, pg.PlotCurveItem):
            _paint_curve(painter, item, uses_dashes)
        elif isinstance(item, pg.ScatterPlotItem):
            _paint_markers(painter, item)
        elif isinstance(item, BandItem):
            if shows_bands:
                painter.fillPath(item.sceneTransform().map(item.path()), item.brush())
        else:
            _paint_item(painter, item)
    painter.restore()


def _paint_item(painter: QPainter, item: QGraphicsItem) -> None:
    if isinstance(item, pg.TextItem):
        item.updateTransform(force=True)  # positions its child, which draws the text
    elif not item.flags() & QGraphicsItem.GraphicsItemFlag.ItemHasNoContents:
        option = QStyleOptionGraphicsItem()
        option.exposedRect = item.boundingRect()
        painter.save()
        painter.setTransform(QGraphicsItem.deviceTransform(item, QTransform()), True)
        item.paint(painter, option, None)
        painter.restore()


def _paint_curve(painter: QPainter, curve: pg.PlotCurveItem, uses_dashes: bool) -> None:
    if curve.opts["pen"] is None:
        return
    pen = QPen(curve.opts["pen"])
    pen.setCosmetic(False)
    colours = theme.get_theme().categories
    if uses_dashes and pen.color().name() in colours and str(curve.opts["connect"]) != "pairs":
        pattern = _DASH_PATTERNS[colours.index(pen.color().name()) % len(_DASH_PATTERNS)]
        if pattern:
            pen.setDashPattern(pattern)
            pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    painter.strokePath(curve.sceneTransform().map(curve.getPath()), pen)


def _paint_markers(painter: QPainter, markers: pg.ScatterPlotItem) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    for point in markers.points():
        painter.setBrush(point.brush())
        painter.drawEllipse(markers.mapToScene(QPointF(point.pos())), point.size() / 2, point.size() / 2)
