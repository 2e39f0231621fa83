"""A chart of values by group, with intervals, clickable points and direct labels. Import it lazily."""

import html
import math

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QToolTip

from embexplorer.core.messages import tr, translate
from embexplorer.gui.plotting.band import BandItem
from embexplorer.gui.plotting.canvas import ACTIVATION_KEYS, ARROW_KEY_STEPS
from embexplorer.gui.plotting.chart import LineChart
from embexplorer.gui.plotting.row_scroll_bar import RowScrollBar
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.factories import format_tooltip
from embexplorer.gui.widgets.text_metrics import TextStyle, get_text_style
from embexplorer.queries.chart_data import ChartData, IntervalSeries

_TEXT_SIZE = 0.85  # ems
_MAX_MARKED_GROUPS = 60  # a longer line has no markers
_MAX_LABEL_FRACTION = 0.25  # of the chart's width, for a line's name
_MAX_ROW_LABEL_FRACTION = 0.45
_ROW_MARGIN_EMS = 6  # the height of the legend and the value axis
_MIN_ROW_EMS = 1.1
_SERIES_SPACE_EMS = 0.6  # of a row's height, for each series
_MAX_LIMIT_RATIO = (
    2  # the value axis ends at this multiple of the largest value, even if an interval does not
)
_HIT_RADIUS_EMS = 1.5


class IntervalChart(LineChart):
    """Ordered groups are drawn as lines in bands, and unordered ones as rows of dots with whiskers."""

    point_clicked = Signal(int, int)  # the indices of the series and of the group

    chart_data: ChartData | None = None
    _selected_point: tuple[int, int] | None = None

    def __init__(self) -> None:
        super().__init__("", "")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._points = np.zeros((0, 0, 2))  # (series, groups, 2): data coordinates; NaN if not drawn
        self.scroll_bar = RowScrollBar(self)
        self.scroll_bar.valueChanged.connect(self._draw_chart)

    def set_data(self, data: ChartData) -> None:
        """Plot `data`."""
        if self.chart_data is not None and self.chart_data.group_names != data.group_names:
            self.chart_data = None
            self.scroll_bar.setValue(0)
        self.chart_data = data
        self._selected_point = None
        self.setAccessibleName(tr("{value} by {group}", value=data.value_title, group=data.group_title))
        self._draw_chart()

    def get_point_position(self, series_index: int, group_index: int) -> QPointF:
        """Return the position of a point in the viewport, in pixels."""
        return self.plotItem.vb.mapViewToScene(QPointF(*self._points[series_index, group_index]))

    def get_min_figure_height(self) -> int:
        """Return the height in pixels at which every group has a labelled row."""
        data = self.chart_data
        if data is None or data.positions is not None:
            return 0
        rows_height = len(data.group_names) * self._get_min_row_height(data)
        return math.ceil(rows_height + _ROW_MARGIN_EMS * theme.get_em_size(self)) + 1

    def set_series(self, *_: object, **__: object) -> None:
        """Redraw the data. The base class calls this when the theme or the font changes."""
        self._draw_chart()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._draw_chart()  # the ticks and the labels depend on the size

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.scroll_bar.wheelEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self._find_point(event.position())
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if point else Qt.CursorShape.ArrowCursor)
        QToolTip.showText(event.globalPosition().toPoint(), self._get_tooltip(point), self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (point := self._find_point(event.position())):
            self._select_point(point)
            self.point_clicked.emit(*point)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()  # the scene did not receive the press

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in ACTIVATION_KEYS and self._selected_point:
            self.point_clicked.emit(*self._selected_point)
        elif key in ARROW_KEY_STEPS and self.chart_data and self._points.size:
            group_step, series_step = ARROW_KEY_STEPS[key]
            if self.chart_data.positions is None:
                group_step, series_step = series_step, group_step
            point = (
                np.add(self._selected_point, (series_step, group_step)) if self._selected_point else (0, 0)
            )
            series_index, group_index = np.mod(point, self._points.shape[:2]).tolist()
            self._select_point((series_index, group_index))
        else:
            event.ignore()

    @property
    def _text_style(self) -> TextStyle:
        return get_text_style(self, _TEXT_SIZE)

    def _select_point(self, point: tuple[int, int]) -> None:
        self._selected_point = point
        if self.scroll_bar.isVisible():
            self.scroll_bar.scroll_to_row(point[1])
        self._draw_chart()

    def _find_point(self, position: QPointF) -> tuple[int, int] | None:
        """Return the series and group of the point nearest to the pixel `position`, if it is near enough."""
        pixel_size = self.plotItem.vb.viewPixelSize()
        target = self.plotItem.vb.mapSceneToView(position)
        distances = np.linalg.norm((self._points - (target.x(), target.y())) / pixel_size, axis=-1)
        if not (distances <= _HIT_RADIUS_EMS * theme.get_em_size(self)).any():
            return None
        return divmod(int(np.nanargmin(distances)), distances.shape[1])

    def _get_tooltip(self, point: tuple[int, int] | None) -> str:
        if point is None or self.chart_data is None:
            return ""
        tooltips = self.chart_data.series[point[0]].tooltips
        return format_tooltip(tooltips[point[1]], wrap=False) if tooltips else ""

    def _draw_chart(self) -> None:
        data = self.chart_data
        if data is None:
            return
        self.plotItem.clear()
        categories = theme.get_theme().categories
        colours = [categories[index % len(categories)] for index in range(len(data.series))]
        if data.positions is None:
            self._draw_rows(data, colours)
        else:
            self._draw_lines(data, colours)
        if self._selected_point and np.isfinite(self._points[self._selected_point]).all():
            point = self._points[self._selected_point][None]
            self._draw_markers(point, theme.get_theme().text, 0.9)
            self._draw_markers(point, colours[self._selected_point[0]], 0.6)

    def _draw_lines(self, data: ChartData, colours: list[str]) -> None:
        """Draw each series as a line in a band, with its name in the right margin."""
        em = theme.get_em_size(self)
        self.scroll_bar.hide()
        x = np.asarray(data.positions, float)
        low, high = _get_value_range(data)
        self._draw_zero_line(data, np.array([[x[0], 0], [x[-1], 0]]))
        self._points = np.array([np.column_stack([x, series.values]) for series in data.series])
        for series, points, colour in zip(data.series, self._points, colours, strict=True):
            self._draw_band(x, series, colour)
            is_finite = np.isfinite(series.values)
            pen = pg.mkPen(colour, width=em / 7)
            line = self.plotItem.plot(
                *points[is_finite].T, pen=pen, antialias=True, name=translate(series.name)
            )
            if len(x) <= _MAX_MARKED_GROUPS:
                self._draw_markers(points[is_finite], colour, 0.5)
            else:  # Qt strokes a long, jagged path far more slowly than its segments
                line.curve.setSegmentedLineMode("on")

        names = [self._elide_label(series.name, _MAX_LABEL_FRACTION) for series in data.series]
        label_width = max(map(self._text_style.measure_width, names)) + em
        plot_width = max(self.width() - 5 * em - label_width, em)
        span = np.ptp(x) or 1
        plot_height = max(self.height() - 4 * em, em)
        value_ticks = _create_round_ticks(low, high, 2.2 * em * (high - low) / plot_height, ",")
        group_ticks = self._select_ticks(data, span / plot_width)
        self._set_axes(data.group_title, data.value_title, group_ticks, value_ticks)
        self.plotItem.setContentsMargins(0, em / 2, 0, 0)  # for half of the top tick's label
        x_range = (x[0] - span * 1.5 * em / plot_width, x[0] + span * (1 + label_width / plot_width))
        self.plotItem.setRange(xRange=x_range, yRange=(low, high), padding=0)

        line_height = 1.3 * self._text_style.height * (high - low) / plot_height
        ends = [next(iter(series.values[np.isfinite(series.values)][-1:]), low) for series in data.series]
        heights = _spread_values(np.array(ends), line_height, low + line_height / 2, high - line_height / 2)
        for name, height, colour in zip(names, heights, colours, strict=True):
            self._add_label(name, colour, x[-1] + span * 0.3 * em / plot_width, height)

    def _draw_rows(self, data: ChartData, colours: list[str]) -> None:
        """Draw one row for each group that fits, below a row that names the series."""
        em = theme.get_em_size(self)
        rows_height = max(self.height() - _ROW_MARGIN_EMS * em, em)
        capacity = int(rows_height / self._get_min_row_height(data))
        groups = self.scroll_bar.fit_rows(len(data.group_names), capacity)
        rows = np.full(len(data.group_names), np.nan)
        rows[groups] = -np.arange(len(groups))
        self._draw_zero_line(data, np.array([[0, 0.5], [0, 0.5 - len(groups)]]))
        offsets = ((len(data.series) - 1) / 2 - np.arange(len(data.series))) * 0.6 / len(data.series)
        self._points = np.array(
            [
                np.column_stack([series.values, rows + y])
                for series, y in zip(data.series, offsets, strict=True)
            ]
        )
        for series, points, colour in zip(data.series, self._points, colours, strict=True):
            if series.low is not None and series.high is not None:
                has_interval = np.isfinite(series.high) & np.isfinite(rows)
                limits = np.column_stack([series.low, series.high])[has_interval].ravel()
                pen = pg.mkPen(theme.create_colour(colour, 0.6), width=em / 8)
                self.plotItem.plot(limits, points[has_interval, 1].repeat(2), pen=pen, connect="pairs")
            self._draw_markers(points[np.isfinite(points).all(axis=1)], colour, 0.55)

        names = [self._elide_label(data.group_names[group], _MAX_ROW_LABEL_FRACTION) for group in groups]
        # The right margin holds half of the last tick's label, and the scroll bar.
        margin = 1.5 * em + (0 if self.scroll_bar.isHidden() else self.scroll_bar.width())
        plot_width = max(self.width() - self._measure_axis_width(names) - margin, em)
        low, high = _get_value_range(data)
        value_ticks = self._create_value_ticks(low, high, plot_width)
        self._set_axes(
            data.value_title, data.group_title, value_ticks, list(zip(rows[groups], names, strict=True))
        )
        row_height = rows_height / len(groups)  # pixels
        y_range = (0.5 - len(groups), 0.5 + 2 * em / row_height)
        self.plotItem.setRange(xRange=(low, high), yRange=y_range, padding=0)
        self.plotItem.setContentsMargins(0, 0, margin, 0)

        x = low
        for series, colour in zip(data.series, colours, strict=True):
            name = self._text_style.elide_text(f"● {translate(series.name)}", plot_width / len(colours) - em)
            self._add_label(name, colour, x, 0.5 + em / row_height)
            x += (self._text_style.measure_width(name) + em) * (high - low) / plot_width

    def _get_min_row_height(self, data: ChartData) -> float:
        return max(_MIN_ROW_EMS, _SERIES_SPACE_EMS * len(data.series)) * theme.get_em_size(self)

    def _draw_zero_line(self, data: ChartData, ends: np.ndarray) -> None:
        """Join the (2, 2) `ends` if an interval includes negative values, so that 0 is not at the axis."""
        if any(series.low is not None and (series.low < 0).any() for series in data.series):
            pen = pg.mkPen(theme.create_colour(theme.get_theme().muted, 0.5), width=1)
            self.plotItem.plot(*ends.T, pen=pen, connect="pairs")

    def _draw_band(self, x: np.ndarray, series: IntervalSeries, colour: str) -> None:
        """Fill between the limits of `series`, with a gap at each group that has no interval."""
        if series.low is None or series.high is None:
            return
        indices = np.flatnonzero(np.isfinite(series.high))
        runs = np.split(indices, np.flatnonzero(np.diff(indices) > 1) + 1)
        if long_runs := [run for run in runs if len(run) > 1]:
            self.plotItem.addItem(
                BandItem(x, series.low, series.high, long_runs, theme.create_colour(colour, 0.14))
            )
        if isolated := [run[0] for run in runs if len(run) == 1]:
            pen = pg.mkPen(theme.create_colour(colour, 0.3), width=theme.get_em_size(self) / 5)
            limits = np.column_stack([series.low, series.high])[isolated].ravel()
            self.plotItem.plot(x[isolated].repeat(2), limits, pen=pen, connect="pairs")

    def _draw_markers(self, points: np.ndarray, colour: str, diameter_ems: float) -> None:
        size = diameter_ems * theme.get_em_size(self)
        self.plotItem.addItem(
            pg.ScatterPlotItem(pos=points, size=size, pen=None, brush=colour, antialias=True)
        )

    def _add_label(self, text: str, colour: str, x: float, y: float) -> None:
        label = pg.TextItem(text, colour, anchor=(0, 0.5))
        label.setFont(self._text_style.font)
        label.setPos(x, y)
        self.plotItem.addItem(label, ignoreBounds=True)

    def _elide_label(self, text: str, width_fraction: float) -> str:
        return self._text_style.elide_text(translate(text), width_fraction * self.width())

    def _measure_axis_width(self, texts: list[str]) -> float:
        return max(map(self._text_style.measure_width, texts), default=0) + 2.2 * theme.get_em_size(self)

    def _create_value_ticks(self, low: float, high: float, width: float) -> list[tuple[float, str]]:
        """Return the most round ticks from `low` to `high` whose labels stay apart in `width` pixels."""
        em = theme.get_em_size(self)
        spacing = 3.0 * em
        while True:
            ticks = _create_round_ticks(low, high, spacing * (high - low) / width, ",")
            if len(ticks) < 2:
                return ticks
            tick_distance = (ticks[1][0] - ticks[0][0]) * width / (high - low)
            if tick_distance >= max(self._text_style.measure_width(text) for _, text in ticks) + em:
                return ticks
            spacing = 1.1 * tick_distance

    def _select_ticks(self, data: ChartData, pixel_size: float) -> list[tuple[float, str]]:
        """Return non-overlapping ticks at round numbers or at groups. `pixel_size` is in data units."""
        positions = np.asarray(data.positions, float)
        if len(positions) > 2 and np.ptp(positions) >= 10:  # as on an axis of years
            text_width = self._text_style.measure_width(f"{np.abs(positions).max():.0f}")
            return _create_round_ticks(positions[0], positions[-1], max(2 * text_width * pixel_size, 1))
        names = [translate(name) for name in data.group_names]
        spacing = (max(map(self._text_style.measure_width, names)) + theme.get_em_size(self)) * pixel_size
        ticks: list[tuple[float, str]] = []
        for position, name in zip(positions.tolist(), names, strict=True):
            if not ticks or position - ticks[-1][0] >= spacing:
                ticks.append((position, name))
        return ticks

    def _set_axes(
        self, x_title: str, y_title: str, x_ticks: list[tuple[float, str]], y_ticks: list[tuple[float, str]]
    ) -> None:
        """Set the titles and the (coordinate, text) ticks of both axes."""
        self._axis_titles = {"bottom": x_title, "left": y_title}
        for side, ticks in (("bottom", x_ticks), ("left", y_ticks)):
            axis = self.plotItem.getAxis(side)
            axis.setTicks([ticks])
            axis.setStyle(
                maxTextLevel=0, maxTickLevel=0, textFillLimits=[(0, 1)], hideOverlappingLabels=False
            )
            axis.setLabel(html.escape(translate(self._axis_titles[side])), **axis.labelStyle)
        self.plotItem.getAxis("left").setWidth(self._measure_axis_width([text for _, text in y_ticks]))


def _get_value_range(data: ChartData) -> tuple[float, float]:
    """Return the limits of the value axis. It includes 0, and cuts off an interval that dwarfs the values."""
    values = np.concatenate([[0], *(series.values for series in data.series)])
    limits = [limit for series in data.series for limit in (series.low, series.high) if limit is not None]
    extremes = np.concatenate([values, *limits])
    # If all values are near 0, the typical limit sets the scale instead.
    scale = max(np.nanmax(np.abs(values)), np.nanmedian(np.abs(extremes)))
    max_magnitude = _MAX_LIMIT_RATIO * scale or np.inf
    low, high = np.clip([np.nanmin(extremes), np.nanmax(extremes)], -max_magnitude, max_magnitude).tolist()
    margin = 0.03 * (high - low) or 1
    return low - margin, high + margin


def _create_round_ticks(
    low: float, high: float, min_step: float, thousands_separator: str = ""
) -> list[tuple[float, str]]:
    """Return ticks from `low` to `high`, at a step of 1, 2 or 5 times a power of 10, from `min_step`."""
    power = 10.0 ** math.floor(math.log10(min_step))
    step = next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power >= min_step)
    values = [multiple * step for multiple in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return [(value, f"{value:{thousands_separator}.10g}".replace("-", "−")) for value in values]


def _spread_values(values: np.ndarray, spacing: float, minimum: float, maximum: float) -> np.ndarray:
    """Move `values` to at least `spacing` apart, in the same order and within the limits if they fit."""
    order = np.argsort(values)
    offsets = spacing * np.arange(len(values))
    bases = np.maximum.accumulate(np.maximum(values[order] - offsets, minimum))
    spread = np.empty(len(values))
    spread[order] = np.minimum(bases, maximum - offsets[-1]) + offsets
    return spread
