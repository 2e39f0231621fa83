"""Row, column and wrapping layouts."""

from collections.abc import Sequence
from typing import TypeVar

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtWidgets import QBoxLayout, QLayout, QLayoutItem, QSizePolicy, QWidget

WidgetT = TypeVar("WidgetT", bound=QWidget)
BoxItem = QWidget | tuple[QWidget, int] | None  # a widget, (widget, stretch factor), or stretchable space

_UNBOUNDED_LENGTH = 10_000  # pixels


def create_row(*items: BoxItem, margin: int = 0, spacing: int = 6) -> QWidget:
    """Return a widget that holds `items` from left to right. `margin` and `spacing` are in pixels."""
    widget = QWidget()
    set_row_layout(widget, *items, margin=margin, spacing=spacing)
    return widget


def create_column(*items: BoxItem, margin: int = 0, spacing: int = 6) -> QWidget:
    """Return a widget that holds `items` from top to bottom. `margin` and `spacing` are in pixels."""
    widget = QWidget()
    set_column_layout(widget, *items, margin=margin, spacing=spacing)
    return widget


def set_row_layout(widget: QWidget, *items: BoxItem, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    """Lay out `items` from left to right in `widget`, and return the layout."""
    return _set_box_layout(widget, QBoxLayout.Direction.LeftToRight, items, margin, spacing)


def set_column_layout(widget: QWidget, *items: BoxItem, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    """Lay out `items` from top to bottom in `widget`, and return the layout."""
    return _set_box_layout(widget, QBoxLayout.Direction.TopToBottom, items, margin, spacing)


def make_shrinkable(widget: WidgetT) -> WidgetT:
    """Stop the content of `widget` from widening its parent, and return `widget`."""
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, widget.sizePolicy().verticalPolicy())
    return widget


def _set_box_layout(
    widget: QWidget, direction: QBoxLayout.Direction, items: Sequence[BoxItem], margin: int, spacing: int
) -> QBoxLayout:
    layout = QBoxLayout(direction, widget)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, tuple):
            layout.addWidget(*item)
        else:
            layout.addWidget(item)
    return layout


class FlowWidget(QWidget):
    """A row of `widgets` that wraps when it is too narrow. Expanding widgets share a line's spare width."""

    def __init__(self, *widgets: QWidget, spacing: int = 6) -> None:
        super().__init__()
        self._layout = _FlowLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(spacing)
        self.add_widgets(*widgets)

    def add_widgets(self, *widgets: QWidget) -> None:
        """Append `widgets` to the row."""
        for widget in widgets:
            self._layout.addWidget(widget)

    def clear(self) -> None:
        """Remove and delete every widget."""
        while (item := self._layout.takeAt(0)) and (widget := item.widget()):
            widget.hide()
            widget.deleteLater()


class _FlowLayout(QLayout):
    """The layout of a FlowWidget."""

    def __init__(self, parent: QWidget) -> None:
        self._items: list[QLayoutItem] = []
        # Cached because Qt asks about the same width dozens of times in one layout pass.
        self._geometries_by_width: dict[int, list[tuple[QLayoutItem, QRect]]] = {}
        super().__init__(parent)

    def invalidate(self) -> None:
        self._geometries_by_width = {}
        super().invalidate()

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if 0 <= index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        self._geometries_by_width = {}  # the cache must not refer to a deleted item
        return self._items.pop(index) if 0 <= index < len(self._items) else None

    def expandingDirections(self) -> Qt.Orientation:
        return Qt.Orientation(0)

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return max((rect.bottom() + 1 for _, rect in self._get_geometries(width)), default=0)

    def sizeHint(self) -> QSize:
        return QSize(40, self.heightForWidth(_UNBOUNDED_LENGTH))

    def setGeometry(self, rect: QRect) -> None:
        super().setGeometry(rect)
        for item, item_rect in self._get_geometries(rect.width()):
            item.setGeometry(item_rect.translated(rect.topLeft()))

    def _get_geometries(self, width: int) -> list[tuple[QLayoutItem, QRect]]:
        if width not in self._geometries_by_width:
            self._geometries_by_width[width] = self._compute_geometries(width)
        return self._geometries_by_width[width]

    def _compute_geometries(self, width: int) -> list[tuple[QLayoutItem, QRect]]:
        """Return each visible item with its rectangle in a layout that is `width` pixels wide."""
        spacing = self.spacing()
        geometries = []
        y = 0
        for line in self._wrap_items(width):
            line_height = max(size.height() for _, size in line)
            expanding_items = [item for item, _ in line if _is_expanding(item)]
            spare_width = width + spacing - sum(size.width() + spacing for _, size in line)
            x = 0
            for item, size in line:
                if item in expanding_items:
                    size += QSize(spare_width // len(expanding_items), 0)
                top_left = QPoint(x, y + (line_height - size.height()) // 2)
                geometries.append((item, QRect(top_left, size)))
                x += size.width() + spacing
            y += line_height + min(spacing, 4)
        return geometries

    def _wrap_items(self, width: int) -> list[list[tuple[QLayoutItem, QSize]]]:
        """Split the visible items, with their preferred sizes, into lines of at most `width` pixels."""
        spacing = self.spacing()
        lines: list[list[tuple[QLayoutItem, QSize]]] = []
        used_width = 0
        for item in self._items:
            if item.isEmpty():
                continue
            size = item.sizeHint().boundedTo(QSize(width, _UNBOUNDED_LENGTH))
            if not lines or used_width + size.width() > width:
                lines.append([])
                used_width = 0
            lines[-1].append((item, size))
            used_width += size.width() + spacing
        return lines


def _is_expanding(item: QLayoutItem) -> bool:
    return bool(item.expandingDirections() & Qt.Orientation.Horizontal)
