"""A line chart that imports pyqtgraph only when it has something to plot, for widgets created at launch."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from embexplorer.gui.widgets.layouts import set_column_layout
from embexplorer.queries.base import Series

if TYPE_CHECKING:
    from embexplorer.gui.plotting.chart import LineChart


class LazyLineChart(QWidget):
    """Contains a `LineChart` with the same arguments, from the first series on."""

    def __init__(self, x_title: str, y_title: str, log_axes: str = "") -> None:
        super().__init__()
        self._chart_arguments = (x_title, y_title, log_axes)
        self.line_chart: LineChart | None = None

    def set_series(self, series: Sequence[Series], x_range: tuple[float, float] | None = None) -> None:
        """Plot `series`, over `x_range` if it is given."""
        if self.line_chart is None:
            if not series:
                return
            from embexplorer.gui.plotting.chart import LineChart

            self.line_chart = LineChart(*self._chart_arguments)
            set_column_layout(self, self.line_chart)
            self.line_chart.show()
        self.line_chart.set_series(series, x_range)
