"""The light or dark theme, and the font scale."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from embexplorer.core.messages import Message
from embexplorer.gui.services import Services
from embexplorer.gui.widgets import theme


class ThemeController(QObject):
    """Applies the preferred theme at the state's `font_scale`.

    Create it before the widgets, so that each is styled only once.
    """

    def __init__(self, services: Services, parent: QWidget) -> None:
        super().__init__(parent)
        self._services = services
        self._is_dark = theme.is_dark_preferred(services.preferences)
        self._apply_theme()
        services.store.changed.connect(self._on_state_changed)

    def add_actions(self) -> None:
        """Append Dark theme to the View menu."""
        actions = self._services.actions
        actions.add_separator("view")
        action = actions.add_action(
            "view.dark_theme", "view", Message("&Dark theme"), self._toggle_theme, "Ctrl+D", is_checkable=True
        )
        action.setChecked(self._is_dark)

    def _toggle_theme(self) -> None:
        self._is_dark = not self._is_dark
        self._services.preferences.setValue(theme.DARK_PREFERENCE, self._is_dark)
        self._apply_theme()

    def _on_state_changed(self) -> None:
        if self._services.store.state.font_scale != self._font_scale:
            self._apply_theme()

    def _apply_theme(self) -> None:
        self._font_scale: float = self._services.store.state.font_scale
        theme.apply_theme(theme.DARK if self._is_dark else theme.LIGHT, self._font_scale)
