"""The window's interface language, which also applies to Qt's standard buttons, menus and dialogs."""

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QSettings, QTranslator

from embexplorer.core.translations import ENGLISH, find_system_language, list_languages, set_language

LANGUAGE_PREFERENCE = "interface_language"  # empty to follow the system

_TRANSLATOR_NAME = "qtbase"


def get_preferred_language(preferences: QSettings) -> str:
    """Return the language that is selected in `preferences`, or else the system's."""
    language = str(preferences.value(LANGUAGE_PREFERENCE, ""))
    return language if language in list_languages() else find_system_language(QLocale.system().uiLanguages())


def apply_language(language: str) -> None:
    """Make the widgets that are created from now on use `language`."""
    set_language(language)
    application = QCoreApplication.instance()
    assert application is not None
    if previous_translator := application.findChild(QTranslator, _TRANSLATOR_NAME):
        application.removeTranslator(previous_translator)
        previous_translator.setParent(None)
    if language != ENGLISH:
        translator = QTranslator(application)
        translator.setObjectName(_TRANSLATOR_NAME)
        directory = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        if translator.load(f"{_TRANSLATOR_NAME}_{language}", directory):
            application.installTranslator(translator)


def get_native_name(language: str) -> str:
    """Return the name of `language` in that language."""
    return "English" if language == ENGLISH else QLocale(language).nativeLanguageName()
