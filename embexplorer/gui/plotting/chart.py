"""Line charts in the theme's colours, drawn by pyqtgraph. Import this module lazily: pyqtgraph is large."""

import html
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QResizeEvent

from embexplorer.core.messages import tr, translate
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.text_metrics import get_text_style
from embexplorer.queries.base import Series

_MAX_MARKED_POINTS = 12  # a longer series is drawn without markers
_TEXT_SIZE = 0.85  # ems
_LABEL_HEIGHT = 1.15  # ems
_AXIS_HEIGHT = 3.5  # ems


class LineChart(pg.PlotWidget):
    """A non-interactive line chart. `log_axes` names the logarithmic axes: "", "x", "y" or "xy"."""

    # Class-level defaults, because events arrive during the base class's constructor.
    series: Sequence[Series] = ()
    _coloured_series: Sequence[tuple[Series, str]] = ()
    _line_item_count = 0  # the plot's later items are labels
    _is_initialised = False

    def __init__(self, x_title: str, y_title: str, log_axes: str = "") -> None:
        super().__init__(enableMenu=False)
        self._axis_titles = {"bottom": x_title, "left": y_title}
        self._is_initialised = True
        self.setAccessibleName(tr("{y_title} against {x_title}", x_title=x_title, y_title=y_title))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAntialiasing(True)
        self.plotItem.setMouseEnabled(False, False)
        self.plotItem.hideButtons()
        self.plotItem.setLogMode("x" in log_axes, "y" in log_axes)
        for side, axis_name in (("bottom", "x"), ("left", "y")):
            axis = self.plotItem.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(maxTickLevel=1, maxTextLevel=1 if axis_name in log_axes else 0, tickLength=3)
            axis.logTickStrings = _format_log_ticks
        self._apply_theme()

    def set_series(self, series: Sequence[Series], x_range: tuple[float, float] | None = None) -> None:
        """Plot `series`, over `x_range` if it is given.

        A single series has the accent colour. Several take the theme's category colours in order.
        """
        self.series = series
        self.plotItem.clear()
        colours = theme.get_theme().categories * 2 if len(series) > 1 else (theme.get_theme().accent,)
        self._coloured_series = list(zip(series, colours, strict=False))
        for line, colour in self._coloured_series:
            self._plot_line(line, colour)
        self._line_item_count = len(self.plotItem.items)
        self._arrange_labels()
        if x_range:
            self.plotItem.setXRange(*x_range)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange_labels()  # their margin depends on the width

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if self._is_initialised and event.type() in (QEvent.Type.StyleChange, QEvent.Type.FontChange):
            self._apply_theme()
            self.set_series(self.series)

    def _arrange_labels(self) -> None:
        """Replace the labels of several lines. With a tick at each x value, they suit only a linear axis."""
        if len(self.series) > 1 and not self.plotItem.getAxis("bottom").logMode:
            for item in self.plotItem.items[self._line_item_count :]:
                self.plotItem.removeItem(item)
            self._label_line_ends(self._coloured_series)
            self._configure_x_axis()

    def _plot_line(self, line: Series, colour: str) -> None:
        """Plot the finite points of `line`, with markers if they are few."""
        em = theme.get_em_size(self)
        y = np.asarray(line.y, float)
        is_finite = np.isfinite(y)
        x = np.asarray(line.x, float)[is_finite]
        y = y[is_finite]
        self.plotItem.plot(x, y, pen=pg.mkPen(colour, width=em / 7), antialias=True)
        if 0 < len(x) <= _MAX_MARKED_POINTS:
            # A marker is a very short segment with round caps: pyqtgraph's symbols are bitmaps in SVG.
            pen = pg.mkPen(colour, width=em / 2)
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
            segment_x = np.column_stack([x, x * (1 + 1e-4) + 1e-6]).ravel()
            self.plotItem.plot(segment_x, np.repeat(y, 2), pen=pen, connect="pairs", antialias=True)

    def _label_line_ends(self, coloured_series: Sequence[tuple[Series, str]]) -> None:
        """Label each line with the first word of its name. Labels that would overlap are stacked upwards."""
        is_logarithmic = self.plotItem.getAxis("left").logMode
        transform = np.log10 if is_logarithmic else np.asarray
        lines = [(line, colour) for line, colour in coloured_series if np.isfinite(line.y[-1])]
        if not lines:
            return
        em = theme.get_em_size(self)
        values = transform([y for line, _ in lines for y in line.y if np.isfinite(y)])
        plot_height = max(self.height() - _AXIS_HEIGHT * em, em)
        label_height = np.ptp(values) * _LABEL_HEIGHT * em / plot_height
        last_x = max(line.x[-1] for line, _ in lines)
        label_x = last_x + 0.06 * (last_x - min(line.x[0] for line, _ in lines))
        label_y = -np.inf
        for line, colour in sorted(lines, key=lambda item: item[0].y[-1]):
            end_y = float(transform(line.y[-1]))
            label_y = max(end_y, label_y + label_height)
            # A curve item takes view coordinates, also on a logarithmic axis.
            pen = pg.mkPen(colour, style=Qt.PenStyle.DotLine)
            self.plotItem.addItem(pg.PlotCurveItem([line.x[-1], label_x], [end_y, label_y], pen=pen))
            label = pg.TextItem(translate(line.name).split()[0], colour, anchor=(0, 0.5))
            label.setFont(get_text_style(self, _TEXT_SIZE).font)
            label.setPos(label_x, label_y)
            self.plotItem.addItem(label)

    def _configure_x_axis(self) -> None:
        """Add a tick at each x value, and a right margin for the lines' labels."""
        x_values = sorted({x for line in self.series for x in line.x})
        plot_width_ems = max(self.width() / theme.get_em_size(self) - 5, 1)
        margin_fraction = min(7.5 / plot_width_ems, 0.6)
        x_span = (x_values[-1] - x_values[0]) / (1 - margin_fraction)
        self.plotItem.setXRange(x_values[0], x_values[0] + x_span)
        self.plotItem.getAxis("bottom").setTicks([[(x, f"{x:g}") for x in x_values]])

    def _apply_theme(self) -> None:
        colours = theme.get_theme()
        title_style = {"color": colours.muted, "font-size": f"{theme.get_em_size(self) * 0.9:.0f}px"}
        self.setBackground(colours.surface)
        for side, title in self._axis_titles.items():
            axis = self.plotItem.getAxis(side)
            axis.setPen(colours.border)
            axis.setTextPen(colours.muted)
            axis.setTickFont(get_text_style(self, _TEXT_SIZE).font)
            axis.setLabel(html.escape(translate(title)), **title_style)


def _format_log_ticks(exponents: Sequence[float], _scale: float, _spacing: float) -> list[str]:
    """Label the ticks at 10 ** `exponents` as 1,000 rather than 10³. A wider range gets fewer labels."""
    decade_count = np.ptp(exponents or [0])
    if decade_count > 2.5:
        leading_digits = "1"
    elif decade_count > 0.7:
        leading_digits = "125"
    else:
        leading_digits = "123456789"
    values = [float(f"{10**exponent:.3g}") for exponent in exponents]
    return [f"{value:,.10g}" if f"{value:e}"[0] in leading_digits else "" for value in values]
