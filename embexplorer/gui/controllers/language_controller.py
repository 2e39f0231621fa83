"""The View menu's choice of the interface language."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QApplication, QWidget

from embexplorer.core.messages import Message, get_language, tr
from embexplorer.core.translations import ENGLISH, list_languages
from embexplorer.gui.services import Services
from embexplorer.gui.widgets import localisation

_RETRY_INTERVAL_MS = 100


class LanguageController(QObject):
    """Stores the selected language, and applies it once the user's tasks have finished."""

    language_changed = Signal()  # the window must be rebuilt

    def __init__(self, services: Services, parent: QWidget) -> None:
        super().__init__(parent)
        self._services = services
        self._window = parent
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._apply_preference)
        self.menu = services.actions.get_menu("view").addMenu(tr("Interface &language"))
        titles = {"": tr("Same as the system")}
        for language in list_languages():
            name = localisation.get_native_name(language)
            titles[language] = name if language == ENGLISH else tr("{name} (model-written)", name=name)
        preferences = services.preferences
        selected_language = preferences.value(localisation.LANGUAGE_PREFERENCE, "")
        if localisation.get_preferred_language(preferences) != get_language():  # a flag overrides it
            selected_language = get_language()
        group = QActionGroup(self)
        for language, title in titles.items():
            action = self.menu.addAction(title, partial(self._select_language, language))
            action.setCheckable(True)
            action.setChecked(language == selected_language)
            group.addAction(action)

    def _select_language(self, language: str) -> None:
        self._services.preferences.setValue(localisation.LANGUAGE_PREFERENCE, language)
        if focus_widget := self._window.focusWidget():
            focus_widget.clearFocus()  # commits the text that is being edited
        if self._services.tasks.is_busy:
            self._services.tasks.post_status(Message("The language will change when this work has finished."))
        self._timer.start(0)

    def _apply_preference(self) -> None:
        language = localisation.get_preferred_language(self._services.preferences)
        if language == get_language():
            return
        if self._services.tasks.is_busy or QApplication.activeModalWidget():
            self._timer.start(_RETRY_INTERVAL_MS)
            return
        localisation.apply_language(language)
        self.language_changed.emit()
