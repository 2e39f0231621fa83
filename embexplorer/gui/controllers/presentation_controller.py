"""Presentation mode: full screen, a large font, and only the lesson and its panels."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QWidget

from embexplorer.core.messages import Message
from embexplorer.gui.services import Services
from embexplorer.gui.widgets import theme

_SCREEN_WIDTH_EMS = 64  # the font is scaled so that a screen of any resolution holds this much
_SCREEN_HEIGHT_EMS = 36
_MIN_FONT_SCALE = 1.3
_STATUS_BAR_DELAY_TICKS = 6  # a task that ends sooner does not shift the layout
_ESCAPE_KEY = "Esc"
_ARROW_ACTION_IDS = {
    "Left": "lessons.previous_step",
    "Up": "lessons.previous_step",
    "Right": "lessons.next_step",
    "Down": "lessons.next_step",
}


class PresentationController(QObject):
    """Keeps the top-level widget `window` in step with the state's `is_presenting`.

    While presenting, `hidden_widgets` are hidden, and `status_bar` is shown only during a long task.
    `resize_splitters` is called when the available width changes.
    """

    def __init__(
        self,
        services: Services,
        window: QWidget,
        hidden_widgets: Sequence[QWidget],
        status_bar: QWidget,
        resize_splitters: Callable[[], object],
    ) -> None:
        super().__init__(window)
        self._services = services
        self._store = services.store
        self._window = window
        self._hidden_widgets = hidden_widgets
        self._status_bar = status_bar
        self._resize_splitters = resize_splitters
        self._is_presenting = False  # what the window currently shows
        self._busy_tick_count = 0
        self._previous_font_scale = 1.0
        self._previous_window_state = Qt.WindowState.WindowNoState

        actions = services.actions
        self._action = actions.add_action(
            "view.presentation",
            "view",
            Message("&Presentation mode"),
            self.toggle_mode,
            "F5",
            is_checkable=True,
        )
        actions.get_menu("lessons").addAction(self._action)
        self._escape_shortcut = self._create_shortcut(_ESCAPE_KEY, self.toggle_mode)
        self._arrow_shortcuts = [
            self._create_shortcut(key, partial(actions.trigger, action_id))
            for key, action_id in _ARROW_ACTION_IDS.items()
        ]
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._update_arrow_shortcuts)
        services.tasks.ticked.connect(self._update_status_bar)
        self._store.changed.connect(self._on_state_changed)
        self._on_state_changed()

    def toggle_mode(self) -> None:
        """Enter or leave presentation mode."""
        if self._store.state.is_presenting:
            self._store.update_state(is_presenting=False, font_scale=self._previous_font_scale)
        else:
            self._previous_font_scale = self._store.state.font_scale
            self._store.update_state(is_presenting=True, font_scale=self._compute_font_scale())

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Close:  # otherwise the saved geometry would be full screen
            self.toggle_mode()
        elif event.type() == QEvent.Type.Resize:
            self._resize_splitters()
        return False

    def _compute_font_scale(self) -> float:
        screen_size = self._window.screen().size()
        em_size = min(screen_size.width() / _SCREEN_WIDTH_EMS, screen_size.height() / _SCREEN_HEIGHT_EMS)
        unscaled_em_size = theme.get_em_size(self._window) / self._store.state.font_scale
        return max(em_size / unscaled_em_size, _MIN_FONT_SCALE)

    def _on_state_changed(self) -> None:
        if self._store.state.is_presenting != self._is_presenting:
            self._set_presenting(self._store.state.is_presenting)
        self._update_arrow_shortcuts()

    def _set_presenting(self, is_presenting: bool) -> None:
        self._is_presenting = is_presenting
        self._action.setChecked(is_presenting)
        for widget in (*self._hidden_widgets, self._status_bar):
            widget.setVisible(not is_presenting)
        # Qt ignores a key that has two shortcuts, so Cancel gives up Esc.
        cancel_shortcut = QKeySequence() if is_presenting else QKeySequence(_ESCAPE_KEY)
        self._services.actions.get_action("model.cancel").setShortcut(cancel_shortcut)
        self._escape_shortcut.setEnabled(is_presenting)
        if is_presenting:
            # A window that is rebuilt during a presentation starts in full screen.
            self._previous_window_state = self._window.windowState() & ~Qt.WindowState.WindowFullScreen
            self._window.installEventFilter(self)
            self._window.setWindowState(Qt.WindowState.WindowFullScreen)
        else:
            self._window.removeEventFilter(self)
            self._window.setWindowState(self._previous_window_state)
        self._resize_splitters()

    def _create_shortcut(self, key: str, callback: Callable[[], object]) -> QShortcut:
        """Return a disabled shortcut for `key` in the window."""
        shortcut = QShortcut(QKeySequence(key), self._window)
        shortcut.setEnabled(False)
        shortcut.activated.connect(callback)
        return shortcut

    def _update_arrow_shortcuts(self) -> None:
        """Let the arrow keys change step while a lesson is presented, unless the user is typing."""
        is_typing = isinstance(QApplication.focusWidget(), QLineEdit | QAbstractSpinBox)
        is_enabled = self._is_presenting and self._store.state.is_in_lesson and not is_typing
        for shortcut in self._arrow_shortcuts:
            shortcut.setEnabled(is_enabled)

    def _update_status_bar(self) -> None:
        self._busy_tick_count = self._busy_tick_count + 1 if self._services.tasks.is_busy else 0
        if self._is_presenting:
            self._status_bar.setVisible(self._busy_tick_count > _STATUS_BAR_DELAY_TICKS)
