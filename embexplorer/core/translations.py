"""The interface languages. Each but English is one gettext catalogue, resources/translations/CODE.po."""

import gettext
import io
import locale
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import embexplorer.resources
from embexplorer.core.messages import get_language, set_catalogue

ENGLISH = "en"
CATALOGUE_DIRECTORY = Path(embexplorer.resources.__file__).with_name("translations")

_LOCALE_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")  # in gettext's order of precedence
_EQUIVALENT_CODES = {"zh_Hant": "zh_TW", "zh_HK": "zh_TW", "zh_MO": "zh_TW", "zh_Hans": "zh_CN"}


def list_languages() -> list[str]:
    """Return the codes of the interface languages, with English first."""
    return [ENGLISH, *sorted(path.stem for path in CATALOGUE_DIRECTORY.glob("*.po"))]


def set_language(language: str) -> None:
    """Translate messages into `language`, a code from `list_languages`, throughout the process."""
    set_catalogue(None if language == ENGLISH else _load_catalogue(language))


@contextmanager
def use_language(language: str) -> Iterator[None]:
    """Select `language` within the context, and then restore the previous language."""
    previous_language = get_language()
    set_language(language)
    try:
        yield
    finally:
        set_language(previous_language)


def find_system_language(desktop_locales: Iterable[str] = ()) -> str:
    """Return the interface language that the locale variables select or, without any, `desktop_locales`."""
    if value := next(filter(None, map(os.environ.get, _LOCALE_VARIABLES)), ""):
        return match_language(value.split(":"))
    return match_language([*desktop_locales, *_list_windows_locales()])


def match_language(locales: Iterable[str]) -> str:
    """Return the first interface language among `locales`, such as "zh_TW.UTF-8" or "zh-Hant-HK"."""
    languages = list_languages()
    for name in locales:
        subtags = name.partition(".")[0].partition("@")[0].replace("-", "_").split("_")
        for code in ("_".join(subtags[:2]), subtags[0]):
            for candidate in (code, _EQUIVALENT_CODES.get(code, code)):
                if candidate in languages:
                    return candidate
    return ENGLISH


def _list_windows_locales() -> list[str]:
    if sys.platform == "win32":
        import ctypes

        return [locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")]
    return []


@cache
def _load_catalogue(language: str) -> gettext.GNUTranslations:
    import polib

    catalogue = polib.pofile(str(CATALOGUE_DIRECTORY / f"{language}.po"), encoding="utf-8")
    return gettext.GNUTranslations(io.BytesIO(catalogue.to_binary()))
