"""The parts of a figure: one class for each type of widget that can be exported."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import ClassVar, Generic, NamedTuple, TypeVar

import numpy as np
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QAbstractTextDocumentLayout, QColor, QPainter, QPalette, QTextDocument
from PySide6.QtWidgets import QTextBrowser, QWidget

from embexplorer.core.messages import Message
from embexplorer.gui.plotting.canvas import Canvas
from embexplorer.gui.plotting.chart import LineChart
from embexplorer.gui.plotting.chart_painter import has_bands, paint_chart
from embexplorer.gui.plotting.figure_options import FigureOptions
from embexplorer.gui.plotting.interval_chart import IntervalChart
from embexplorer.gui.plotting.scatter import ScatterPlot
from embexplorer.gui.plotting.token_chain import TokenChain
from embexplorer.gui.plotting.viewport import Viewport
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.marked_text import MarkedTextView
from embexplorer.gui.widgets.painted_table import PaintedTable
from embexplorer.gui.widgets.result_table import CELL_PADDING, MAX_CELL_LENGTH, ResultTable, ResultTableModel
from embexplorer.gui.widgets.text_metrics import get_text_style
from embexplorer.queries.scene import Scene

WidgetT = TypeVar("WidgetT", bound=QWidget)

_MAX_WIDGET_LENGTH = 100_000  # pixels
_MAX_OVERFLOWING_COLUMN_EMS = 16  # of a text column, in a table that is wider than the figure
_WRAPPED_LINE_EMS = 1.25


class Drawing(NamedTuple):
    """A laid-out subfigure. `paint` draws it with its top-left corner at the origin."""

    size: QSize
    paint: Callable[[QPainter], object]


@dataclass(frozen=True)
class Subfigure(ABC, Generic[WidgetT]):
    """The content of `widget`, which can be laid out at any width."""

    widget: WidgetT

    option_names: ClassVar[tuple[str, ...]] = ()  # the fields of FigureOptions that only some types use

    def list_layers(self) -> dict[str, str]:
        """Map the id of each part that can be hidden to its label."""
        return {}

    @abstractmethod
    def lay_out(self, plot_size: QSize, options: FigureOptions) -> Drawing:
        """Lay out a plot at `plot_size`, or text at that width."""


class _CanvasSubfigure(Subfigure[Canvas]):
    option_names = ("plot_height",)

    def lay_out(self, plot_size: QSize, options: FigureOptions) -> Drawing:
        with _resize_temporarily(self.widget, plot_size):
            min_size = QSize(0, self.widget.get_min_figure_height())
        return _lay_out_canvas(self.widget, plot_size.expandedTo(min_size))


class _TokenChainSubfigure(Subfigure[TokenChain]):
    def lay_out(self, plot_size: QSize, options: FigureOptions) -> Drawing:
        with _resize_temporarily(self.widget, QSize(plot_size.width(), 1)):
            height = self.widget.minimumHeight()
        return _lay_out_canvas(self.widget, QSize(plot_size.width(), height))


class _ScatterSubfigure(Subfigure[ScatterPlot]):
    option_names = ("plot_height", "max_word_count", "words")

    def list_layers(self) -> dict[str, str]:
        scene = self.widget.scene
        layers: dict[str, str] = {}
        if scene and (scene.selected_ids or scene.selected_document is not None or scene.matched_documents):
            layers["selection"] = Message("Selection")
        if scene and len(scene.projection.document_coordinates):
            layers["documents"] = Message("Documents")
        if scene and scene.clusters:
            layers["clusters"] = Message("Groups")
        if scene and scene.projection.atlas and scene.projection.atlas.levels:
            layers["regions"] = Message("Region names")
        return layers

    def lay_out(self, plot_size: QSize, options: FigureOptions) -> Drawing:
        """Draw a separate plot of the reduced scene, with the widget's zoom unless that hides typed words."""
        plot = ScatterPlot()
        plot.setFont(self.widget.font())
        if self.widget.scene is not None:
            plot.set_scene(self._reduce_scene(self.widget.scene, options))
        if not options.words.strip():
            plot.visible_rect = QRectF(self.widget.visible_rect)
        return _lay_out_canvas(plot, plot_size)

    def _reduce_scene(self, scene: Scene, options: FigureOptions) -> Scene:
        """Return `scene` with only the words and layers of `options`."""
        if "selection" in options.hidden_layers:
            scene = replace(scene, selected_ids=[], neighbour_ids=[], arrows=[])
            scene = replace(scene, selected_document=None, matched_documents=[])
        if "clusters" in options.hidden_layers:
            scene = replace(scene, clusters=[])
        if "regions" in options.hidden_layers and (atlas := scene.projection.atlas):
            scene = replace(scene, projection=replace(scene.projection, atlas=replace(atlas, levels=())))
        if "documents" in options.hidden_layers:
            projection = replace(scene.projection, document_coordinates=np.zeros((0, 2)))
            scene = replace(scene, projection=projection, colouring=None)
            scene = replace(scene, selected_document=None, matched_documents=[])
        if options.words.strip():
            return scene.select_words(options.words)
        pixels = self.widget.map_to_pixels(scene.projection.word_coordinates[scene.label_order])
        viewport = Viewport(self.widget.plot_rect, self.widget.visible_rect)
        return replace(
            scene, label_order=scene.label_order[viewport.is_visible(pixels)][: options.max_word_count]
        )


class _ChartSubfigure(Subfigure[LineChart]):
    option_names = ("plot_height",)

    def list_layers(self) -> dict[str, str]:
        return {"bands": Message("Intervals")} if has_bands(self.widget) else {}

    def lay_out(self, plot_size: QSize, options: FigureOptions) -> Drawing:
        def paint(painter: QPainter) -> None:
            with _resize_temporarily(self.widget, plot_size):
                paint_chart(painter, self.widget, options.is_greyscale, "bands" not in options.hidden_layers)

        return Drawing(plot_size, paint)


class _IntervalChartSubfigure(_ChartSubfigure):
    widget: IntervalChart

    def lay_out(self, plot_size: QSize, options: FigureOptions) -> Drawing:
        return super().lay_out(plot_size.expandedTo(QSize(0, self.widget.get_min_figure_height())), options)


class _TableSubfigure(Subfigure[ResultTable]):
    option_names = ("max_row_count",)

    def lay_out(self, plot_size: QSize, options: FigureOptions) -> Drawing:
        """Draw the headings and first rows, with long text wrapped. It may be wider than `plot_size`."""
        view = self.widget
        model = view.model()
        assert isinstance(model, ResultTableModel)
        style = get_text_style(view)
        rows = range(min(model.rowCount(), options.max_row_count))
        row_height = view.rowHeight(0) or 2 * style.height
        widths = self._measure_columns(model, rows, plot_size.width())
        line_height = round(_WRAPPED_LINE_EMS * style.height)

        def wrap_cell(row: int, column: int) -> list[str]:
            """Return the lines of a cell, or of the heading if `row` is -1."""
            text = model.get_heading(column) if row < 0 else model.get_cell_text(row, column)
            text = text[:MAX_CELL_LENGTH]
            width = widths[column] - 2 * CELL_PADDING
            if style.measure_width(text) <= width + 1 or (row >= 0 and model.has_swatches(column)):
                return [text]
            return style.wrap_text(text, width)

        lines = [[wrap_cell(row, column) for column in range(len(widths))] for row in (-1, *rows)]
        heights = [row_height + (max(map(len, cells), default=1) - 1) * line_height for cells in lines]
        tops = [0, *accumulate(heights)]

        def paint(painter: QPainter) -> None:
            colours = theme.get_theme()
            painter.setPen(QColor(colours.border))
            painter.drawLine(0, tops[1], sum(widths), tops[1])
            screen_colours = model.row_colours
            model.row_colours = [theme.convert_category_colour(colour) for colour in screen_colours]
            for column, width in enumerate(widths):
                cell_rects = {}
                for row, cells in enumerate(lines, -1):
                    rect = QRectF(sum(widths[:column]), tops[row + 1], width, row_height)
                    if row >= 0 and len(cells[column]) == 1:
                        cell_rects[row] = rect
                        continue
                    colour = colours.muted if row < 0 else colours.text
                    rect.adjust(CELL_PADDING, 0, -CELL_PADDING, 0)
                    for line in cells[column]:
                        style.draw_aligned(painter, rect, line, model.get_alignment(column), colour)
                        rect.translate(0, line_height)
                view.paint_column(painter, column, cell_rects)
            model.row_colours = screen_colours

        return Drawing(QSize(sum(widths), tops[-1]), paint)

    def _measure_columns(self, model: ResultTableModel, rows: range, available_width: int) -> list[int]:
        """Return column widths that fill `available_width`, or exceed it if the text does not fit."""
        style = get_text_style(self.widget)
        widths = []
        for column in range(model.columnCount()):
            cells = (model.get_cell_text(row, column)[:MAX_CELL_LENGTH] for row in rows)
            text_width = max(map(style.measure_width, [model.get_heading(column), *cells]))
            margin = (2 if model.has_swatches(column) else 1) * style.height
            widths.append(math.ceil(text_width) + margin)
        widths = self.widget.fit_text_columns(widths, available_width)
        if sum(widths) > available_width:
            widths = [min(width, _MAX_OVERFLOWING_COLUMN_EMS * style.height) for width in widths]
        flexible_columns = list(model.bar_limits) or list(range(len(widths)))
        for column in model.bar_limits:  # bars are comparable only in columns of equal width
            widths[column] = max(widths[bar_column] for bar_column in model.bar_limits)
        spare_width = max(available_width - sum(widths), 0)
        for column in flexible_columns:
            widths[column] += spare_width // len(flexible_columns)
        return widths


class _ListSubfigure(Subfigure[PaintedTable]):
    option_names = ("max_row_count",)

    def lay_out(self, plot_size: QSize, options: FigureOptions) -> Drawing:
        """Draw the single column, such as a list of passages, from its first visible row."""
        view = self.widget
        rows = range(max(view.rowAt(0), 0), view.model().rowCount())[: options.max_row_count]
        width = plot_size.width()
        height = view.rowHeight(0)
        cell_rects = {row: QRectF(0, index * height, width, height) for index, row in enumerate(rows)}
        return Drawing(
            QSize(width, height * len(rows)), lambda painter: view.paint_column(painter, 0, cell_rects)
        )


class _DocumentSubfigure(Subfigure[QTextBrowser]):
    def lay_out(self, plot_size: QSize, options: FigureOptions) -> Drawing:
        document = self._create_document()
        document.setTextWidth(plot_size.width())
        context = QAbstractTextDocumentLayout.PaintContext()
        for role in (QPalette.ColorRole.Text, QPalette.ColorRole.WindowText):  # the latter colours rules
            context.palette.setColor(role, QColor(theme.get_theme().text))
        size = QSize(math.ceil(document.size().width()), math.ceil(document.size().height()))
        return Drawing(size, lambda painter: document.documentLayout().draw(painter, context))

    def _create_document(self) -> QTextDocument:
        return self.widget.document().clone()


class _MarkedTextSubfigure(_DocumentSubfigure):
    widget: MarkedTextView

    def _create_document(self) -> QTextDocument:
        return self.widget.create_figure_document()


# A widget takes the first entry that it is an instance of.
_SUBFIGURE_CLASSES: dict[type[QWidget], type[Subfigure]] = {
    ScatterPlot: _ScatterSubfigure,
    TokenChain: _TokenChainSubfigure,
    Canvas: _CanvasSubfigure,
    IntervalChart: _IntervalChartSubfigure,
    LineChart: _ChartSubfigure,
    ResultTable: _TableSubfigure,
    PaintedTable: _ListSubfigure,
    MarkedTextView: _MarkedTextSubfigure,
    QTextBrowser: _DocumentSubfigure,
}


def iter_subfigures(widget: QWidget) -> Iterator[Subfigure]:
    """Yield a subfigure for `widget` if it is exportable, otherwise those of its visible descendants."""
    for widget_class, subfigure_class in _SUBFIGURE_CLASSES.items():
        if isinstance(widget, widget_class):
            yield subfigure_class(widget)
            return
    for child in widget.children():
        if isinstance(child, QWidget) and not child.isHidden():
            yield from iter_subfigures(child)


def _lay_out_canvas(canvas: Canvas, size: QSize) -> Drawing:
    def paint(painter: QPainter) -> None:
        with _resize_temporarily(canvas, size):
            canvas.draw_content(painter, True)

    return Drawing(size, paint)


@contextmanager
def _resize_temporarily(widget: QWidget, size: QSize) -> Iterator[None]:
    """Give `widget` the `size`, regardless of its limits. The block must not run the event loop."""
    original_size = widget.size()
    minimum_size = widget.minimumSize()
    maximum_size = widget.maximumSize()
    widget.setMinimumSize(0, 0)
    widget.setMaximumSize(_MAX_WIDGET_LENGTH, _MAX_WIDGET_LENGTH)
    widget.resize(size)
    try:
        yield
    finally:
        widget.setMaximumSize(maximum_size)
        widget.setMinimumSize(minimum_size)
        widget.resize(original_size)
        widget.update()
