"""A spotlight that follows the pointer."""

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QCursor, QHideEvent, QPainter, QPainterPath, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from embexplorer.gui.widgets import theme

_RADIUS_EMS = 5
_SHADE = QColor(0, 0, 0, 130)
_POLL_INTERVAL_MS = 16


class Spotlight(QWidget):
    """Dims `window`, except around the pointer. Clicks pass through it."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._centre = QPoint()
        # Polled, because the widgets under the pointer consume its move events.
        self._timer = QTimer(self, interval=_POLL_INTERVAL_MS)
        self._timer.timeout.connect(self._track_pointer)
        self.hide()

    def showEvent(self, _event: QShowEvent) -> None:
        self.raise_()
        self._track_pointer()
        self._timer.start()

    def hideEvent(self, _event: QHideEvent) -> None:
        self._timer.stop()

    def paintEvent(self, _event: QPaintEvent) -> None:
        path = QPainterPath()
        path.addRect(QRectF(self.rect()))
        path.addEllipse(self._get_circle())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(path, _SHADE)

    def _get_circle(self) -> QRectF:
        radius = _RADIUS_EMS * theme.get_em_size(self)
        return QRectF(QPointF(self._centre), QPointF(self._centre)).adjusted(-radius, -radius, radius, radius)

    def _track_pointer(self) -> None:
        self.setGeometry(self.window().rect())
        centre = self.mapFromGlobal(QCursor.pos())
        if centre != self._centre:
            previous_circle = self._get_circle()
            self._centre = centre
            self.update(previous_circle.united(self._get_circle()).toAlignedRect().adjusted(-1, -1, 1, 1))
