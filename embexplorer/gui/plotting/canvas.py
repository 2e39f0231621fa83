"""Base classes of custom-painted widgets, which use the same code for the screen and for figure files."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QColor,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from embexplorer.core.messages import translate
from embexplorer.gui.widgets import theme
from embexplorer.gui.widgets.factories import format_tooltip
from embexplorer.gui.widgets.text_metrics import ALIGN_CENTRE, get_text_style

ARROW_KEY_STEPS = {  # (dx, dy)
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
ACTIVATION_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
_WHEEL_ZOOM_FACTOR = 1.3  # for each notch of the wheel
_WHEEL_NOTCH_DELTA = 120
_KEY_ZOOM_FACTOR = 1.4
_DRAG_THRESHOLD = 4  # pixels
_DESCRIPTION_DELAY_MS = 300  # so that a click or a drag does not wait for the description


class Canvas(QWidget):
    """A focusable widget with position-dependent tooltips. Subclasses implement `draw_content`."""

    def __init__(self, accessible_name: str) -> None:
        super().__init__()
        self.setAccessibleName(translate(accessible_name))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self._description_timer = QTimer(self, singleShot=True, interval=_DESCRIPTION_DELAY_MS)
        self._description_timer.timeout.connect(self._update_description)

    def draw_content(self, painter: QPainter, is_export: bool) -> None:
        """Draw the widget. If `is_export`, prefer shapes to bitmaps, so that SVG and PDF files scale."""
        raise NotImplementedError

    def get_tooltip(self, position: QPointF) -> str:
        """Return a plain-text description of the item at `position`, or "" if there is none."""
        return ""

    def get_min_figure_height(self) -> int:
        """Return the height in pixels that a figure of the current width needs, or 0 if any will do."""
        return 0

    def describe_values(self) -> str:
        """Return the visible values as text, for screen readers."""
        return ""

    def announce_position(self, position: QPointF) -> None:
        """Make a screen reader speak the item at `position`, where the keyboard cursor has moved."""
        if QAccessible.isActive():
            text = translate(self.get_tooltip(position))
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))

    def _update_description(self) -> None:
        self.setAccessibleDescription(self.describe_values())

    def show_tooltip(self, position: QPointF) -> None:
        """Show the tooltip for `position`, and a hand cursor if there is an item there."""
        text = self.get_tooltip(position)
        self.setCursor(Qt.CursorShape.PointingHandCursor if text else Qt.CursorShape.ArrowCursor)
        QToolTip.showText(self.mapToGlobal(position.toPoint()), format_tooltip(text, wrap=False), self)

    def draw_text(
        self,
        painter: QPainter,
        rect: QRectF,
        text: str,
        alignment: float = ALIGN_CENTRE,
        colour: str | QColor = "",
        size: float = 1,
        bold: bool = False,
    ) -> None:
        """Draw `text` translated and elided in `rect`, `size` ems high, in `colour` or the text colour."""
        style = get_text_style(self, size, bold)
        style.draw_aligned(painter, rect, translate(text), alignment, colour or theme.get_theme().text)

    def paintEvent(self, _event: QPaintEvent) -> None:
        self._description_timer.start()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw_content(painter, False)
            if self.hasFocus() and self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange):
                painter.setPen(QColor(theme.get_theme().accent))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.show_tooltip(event.position())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            self.show_tooltip(QPointF(event.pos()))
            return True
        if event.type() == QEvent.Type.FocusIn:
            self._update_description()
        return super().event(event)


class ZoomableCanvas(Canvas):
    """A canvas that zooms (wheel, + and −), pans (drag, arrow keys) and resets (double click, Home).

    It maps `visible_rect`, in data coordinates with y pointing down, onto `plot_rect`, in pixels.
    """

    def __init__(self, accessible_name: str) -> None:
        super().__init__(accessible_name)
        self.plot_rect = QRectF(0, 0, 1, 1)
        self.visible_rect = QRectF(0, 0, 1, 1)
        self._drag_position: QPointF | None = None  # set while the left button is down
        self._is_dragging = False

    def get_home_rect(self) -> QRectF:
        """Return the default `visible_rect`."""
        raise NotImplementedError

    def constrain_rect(self, rect: QRectF) -> QRectF:
        """Return the valid `visible_rect` to use when `rect` is requested."""
        raise NotImplementedError

    def handle_click(self, position: QPointF) -> None:
        """Respond to a left click, without a drag, at the pixel `position`."""
        raise NotImplementedError

    def set_visible_rect(self, rect: QRectF) -> None:
        """Show the data in `rect`, subject to `constrain_rect`."""
        self.visible_rect = self.constrain_rect(rect)
        self.update()

    def reset_zoom(self) -> None:
        """Show the home rectangle."""
        self.set_visible_rect(self.get_home_rect())

    def map_to_data(self, position: QPointF) -> QPointF:
        """Convert the pixel `position` to data coordinates."""
        plot_rect = self.plot_rect
        visible_rect = self.visible_rect
        x_fraction = (position.x() - plot_rect.left()) / plot_rect.width()
        y_fraction = (position.y() - plot_rect.top()) / plot_rect.height()
        return QPointF(
            visible_rect.left() + x_fraction * visible_rect.width(),
            visible_rect.top() + y_fraction * visible_rect.height(),
        )

    def zoom_by(self, factor: float, position: QPointF) -> None:
        """Magnify by `factor`, keeping the data at the pixel `position` stationary."""
        old_rect = self.visible_rect
        anchor = self.map_to_data(position)
        size = self.constrain_rect(QRectF(old_rect.topLeft(), old_rect.size() / factor)).size()
        old_offset = anchor - old_rect.topLeft()
        new_offset = QPointF(
            old_offset.x() * size.width() / old_rect.width(),
            old_offset.y() * size.height() / old_rect.height(),
        )
        self.set_visible_rect(QRectF(anchor - new_offset, size))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(_WHEEL_ZOOM_FACTOR ** (event.angleDelta().y() / _WHEEL_NOTCH_DELTA), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._drag_position = event.position()
            self._is_dragging = False
        else:
            event.ignore()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = event.position()
        if self._drag_position is None:
            self.show_tooltip(position)
        elif self._is_dragging or (position - self._drag_position).manhattanLength() > _DRAG_THRESHOLD:
            offset = self.map_to_data(self._drag_position) - self.map_to_data(position)
            self.set_visible_rect(self.visible_rect.translated(offset))
            self._drag_position = position
            self._is_dragging = True

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_click = self._drag_position is not None and not self._is_dragging
        self._drag_position = None
        if is_click:
            self.handle_click(event.position())

    def mouseDoubleClickEvent(self, _event: QMouseEvent) -> None:
        self.reset_zoom()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal):
            self.zoom_by(_KEY_ZOOM_FACTOR, self.plot_rect.center())
        elif key == Qt.Key.Key_Minus:
            self.zoom_by(1 / _KEY_ZOOM_FACTOR, self.plot_rect.center())
        elif key == Qt.Key.Key_Home:
            self.reset_zoom()
        elif key in ARROW_KEY_STEPS:
            dx, dy = ARROW_KEY_STEPS[key]
            rect = self.visible_rect
            self.set_visible_rect(rect.translated(dx * rect.width() / 8, dy * rect.height() / 8))
        else:
            super().keyPressEvent(event)
