"""Stacked bars of each cluster's share of each group."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QWheelEvent

from embexplorer.core.messages import Message, tr, translate
from embexplorer.gui.plotting.canvas import Canvas
from embexplorer.gui.plotting.cluster_map import get_cluster_colour
from embexplorer.gui.plotting.row_scroll_bar import RowScrollBar
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.text_metrics import ALIGN_RIGHT, get_text_style
from embexplorer.queries.clusters import MIN_GROUP_SIZE, SharesResult

_TEXT_SIZE = 0.85  # ems
_LINE_HEIGHT = 1.25  # ems
_BAR_FRACTION = 0.82  # of a group's space
_MIN_BAR_SPACE = 1.1  # ems, for a row
_MAX_BAR_SPACE = 7
_AXIS_HEIGHT = 2.6  # ems, below the rows
_MAX_LABEL_FRACTION = 0.45  # of the width
_MAX_LEGEND_FRACTION = 0.35  # of the height; a longer legend has only the clusters' numbers
_TICKS = (0, 0.25, 0.5, 0.75, 1)


class ShareChart(Canvas):
    """Ordered groups are columns, and unordered ones are rows. A group with few points is pale."""

    segment_activated = Signal(int, int)  # the indices of the cluster and of the group

    def __init__(self) -> None:
        super().__init__(Message("Shares by group"))
        self._result: SharesResult | None = None
        self.segment_rects: dict[tuple[int, int], QRectF] = {}  # by (cluster, group), as last painted
        self.scroll_bar = RowScrollBar(self)
        self.scroll_bar.valueChanged.connect(lambda: self.update())

    def set_result(self, result: SharesResult) -> None:
        """Plot `result`."""
        self._result = result
        self.segment_rects = {}
        self.scroll_bar.setValue(0)
        self.update()

    def get_min_figure_height(self) -> int:
        """Return the height in pixels of the whole legend, and of a labelled row for each group."""
        result = self._result
        if result is None:
            return 0
        em = theme.get_em_size(self)
        legend_height = self._lay_out_legend(result.clusters.names)[-1].bottom()
        row_count = len(result.groups.names) if result.groups.positions is None else 0
        height = legend_height + (row_count * _MIN_BAR_SPACE + _AXIS_HEIGHT + 1) * em
        return math.ceil(max(height, legend_height / _MAX_LEGEND_FRACTION))

    def get_tooltip(self, position: QPointF) -> str:
        """Return the group, the cluster, the share and the counts of the segment at `position`."""
        segment = self._find_segment(position)
        if self._result is None or segment is None:
            return ""
        cluster, group = segment
        rates = self._result.estimates[cluster]
        share = tr(
            "{share:.0%}: {count:,.0f} of {total:,.0f}",
            share=rates.rates[group],
            count=rates.counts[group],
            total=rates.sizes[group],
        )
        return "\n".join(
            [translate(self._result.groups.names[group]), self._result.clusters.names[cluster], share]
        )

    def draw_content(self, painter: QPainter, is_export: bool) -> None:
        """Draw the legend, the axes and the bars."""
        if self._result is None:
            return
        self.segment_rects = {}
        top = self._draw_legend(painter, self._result) + theme.get_em_size(self) / 2
        if self._result.groups.positions is None:
            self._draw_rows(painter, self._result, top, is_export)
        else:
            self.scroll_bar.hide()
            self._draw_columns(painter, self._result, top)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.scroll_bar.wheelEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (segment := self._find_segment(event.position())):
            self.segment_activated.emit(*segment)

    def _find_segment(self, position: QPointF) -> tuple[int, int] | None:
        return next(
            (segment for segment, rect in self.segment_rects.items() if rect.contains(position)), None
        )

    def _lay_out_legend(self, texts: Sequence[str]) -> list[QRectF]:
        """Return a rectangle for each of `texts` and its swatch, in wrapped lines."""
        em = theme.get_em_size(self)
        style = get_text_style(self, _TEXT_SIZE)
        rects = []
        x = 0.0
        y = 0.0
        for text in texts:
            width = min(style.measure_width(text) + 1.7 * em, self.width())
            if x + width > self.width():
                x = 0
                y += _LINE_HEIGHT * em
            rects.append(QRectF(x, y, width, _LINE_HEIGHT * em))
            x += width
        return rects

    def _draw_legend(self, painter: QPainter, result: SharesResult) -> float:
        """Draw the clusters' names in wrapped lines at the top, and return their height in pixels."""
        em = theme.get_em_size(self)
        names = result.clusters.names
        for texts in (names, [str(number) for number in range(1, len(names) + 1)]):
            rects = self._lay_out_legend(texts)
            if rects[-1].top() <= _MAX_LEGEND_FRACTION * self.height():
                break
        for cluster, (text, rect) in enumerate(zip(texts, rects, strict=True)):
            swatch = QRectF(rect.left(), rect.center().y() - 0.3 * em, 0.6 * em, 0.6 * em)
            painter.fillRect(swatch, get_cluster_colour(cluster))
            self.draw_text(painter, rect.adjusted(0.9 * em, 0, 0, 0), text, 0, size=_TEXT_SIZE)
        return rects[-1].bottom()

    def _draw_rows(self, painter: QPainter, result: SharesResult, top: float, is_export: bool) -> None:
        """Draw a labelled bar for each group that fits. A long name is elided, but not the group's size."""
        em = theme.get_em_size(self)
        style = get_text_style(self, _TEXT_SIZE)
        rows_height = max(self.height() - top - _AXIS_HEIGHT * em, 1)
        groups = range(len(result.groups.names))
        margin = 1.5 * em
        if not is_export:
            groups = self.scroll_bar.fit_rows(len(groups), int(rows_height / (_MIN_BAR_SPACE * em)))
            margin += self.scroll_bar.width() if self.scroll_bar.isVisible() else 0
        labels = []
        for group in groups:
            size_text = f" ({result.group_sizes[group]:,})"
            name_width = _MAX_LABEL_FRACTION * self.width() - style.measure_width(size_text)
            labels.append(style.elide_text(translate(result.groups.names[group]), name_width) + size_text)
        left = max(map(style.measure_width, labels)) + em / 2
        width = self.width() - left - margin
        space = min(rows_height / len(groups), _MAX_BAR_SPACE * em)
        for row, (group, label) in enumerate(zip(groups, labels, strict=True)):
            bar = QRectF(left, top + row * space, width, space * _BAR_FRACTION)
            self._draw_label(painter, QRectF(0, bar.top(), left - em / 2, bar.height()), label, ALIGN_RIGHT)
            self._draw_bar(painter, result, group, bar, is_row=True)
        bottom = top + space * len(groups)
        for tick in _TICKS if width > 4 * style.measure_width("100% ") else _TICKS[::2]:
            self._draw_label(painter, QRectF(left + tick * width - 2 * em, bottom, 4 * em, em), f"{tick:.0%}")
        self._draw_label(painter, QRectF(0, bottom + 1.2 * em, self.width(), 1.2 * em), result.title)

    def _draw_columns(self, painter: QPainter, result: SharesResult, top: float) -> None:
        em = theme.get_em_size(self)
        style = get_text_style(self, _TEXT_SIZE)
        names = result.groups.names
        left = 3 * em
        width = self.width() - left - 1
        height = max(self.height() - top - 2.8 * em, 1)
        space = max(width, 1) / len(names)
        label_width = max(style.measure_width(translate(name)) for name in names) + em
        label_step = math.ceil(label_width / space)
        for group, name in enumerate(names):
            bar = QRectF(left + group * space, top, space * _BAR_FRACTION, height)
            label_rect = QRectF(bar.center().x() - label_width / 2, bar.bottom() + em / 3, label_width, em)
            if group % label_step == 0 and label_rect.right() - em / 2 <= self.width():
                painter.fillRect(QRectF(bar.center().x(), bar.bottom(), 1, em / 3), theme.get_theme().muted)
                self._draw_label(painter, label_rect, name)
            self._draw_bar(painter, result, group, bar, is_row=False)
        for tick in _TICKS:
            tick_rect = QRectF(0, top + (1 - tick) * height - em / 2, left - em / 3, em)
            self._draw_label(painter, tick_rect, f"{tick:.0%}", ALIGN_RIGHT)
        self._draw_label(painter, QRectF(left, top + height + 1.5 * em, width, 1.2 * em), result.title)

    def _draw_label(self, painter: QPainter, rect: QRectF, text: str, alignment: float = 0.5) -> None:
        self.draw_text(painter, rect, text, alignment, theme.get_theme().muted, _TEXT_SIZE)

    def _draw_bar(
        self, painter: QPainter, result: SharesResult, group: int, bar: QRectF, is_row: bool
    ) -> None:
        """Divide `bar` among the clusters. A segment that is large enough shows its cluster's number."""
        style = get_text_style(self, _TEXT_SIZE)
        opacity = 1 if result.group_sizes[group] >= MIN_GROUP_SIZE else 0.35
        start = 0.0
        for cluster, rates in enumerate(result.estimates):
            if not rates.counts[group]:
                continue
            share = float(rates.rates[group])
            if is_row:
                rect = QRectF(bar.left() + start * bar.width(), bar.top(), share * bar.width(), bar.height())
            else:
                rect = QRectF(
                    bar.left(),
                    bar.bottom() - (start + share) * bar.height(),
                    bar.width(),
                    share * bar.height(),
                )
            start += share
            self.segment_rects[cluster, group] = rect
            painter.fillRect(rect, theme.create_colour(get_cluster_colour(cluster), opacity))
            number = str(cluster + 1)  # it identifies the segment without colour
            if rect.height() >= style.height and rect.width() >= style.measure_width(number) + 3:
                self.draw_text(painter, rect, number, colour=theme.get_theme().surface, size=_TEXT_SIZE)
