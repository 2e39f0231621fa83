"""The scroll bar of a chart that has more rows than it can label."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollBar, QWidget

from embexplorer.core.messages import tr


class RowScrollBar(QScrollBar):
    """Selects the rows that `chart` draws, so that its legend and its value axis stay in view."""

    def __init__(self, chart: QWidget) -> None:
        super().__init__(Qt.Orientation.Vertical, chart)
        self._chart = chart
        self.setAccessibleName(tr("Groups"))
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.hide()

    def fit_rows(self, row_count: int, capacity: int) -> range:
        """Return the at most `capacity` of `row_count` rows to draw. The bar is hidden if they all fit."""
        capacity = max(capacity, 1)
        self.setVisible(row_count > capacity)
        if row_count <= capacity:
            return range(row_count)
        width = self.sizeHint().width()
        self.setGeometry(self._chart.width() - width, 0, width, self._chart.height())
        self.blockSignals(True)  # the chart is being drawn already
        self.setRange(0, row_count - capacity)
        self.setPageStep(capacity)
        self.blockSignals(False)
        return range(self.value(), self.value() + capacity)

    def scroll_to_row(self, row: int) -> None:
        """Scroll by the fewest rows that bring the one with index `row` into view."""
        self.setValue(min(max(self.value(), row - self.pageStep() + 1), row))
