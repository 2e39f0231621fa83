"""The catalogues, and the choice of the interface language."""

import runpy
from pathlib import Path

import polib
import pytest

from embexplorer.core.messages import Message, PluralMessage, get_language, translate
from embexplorer.core.translations import (
    CATALOGUE_DIRECTORY,
    find_system_language,
    list_languages,
    match_language,
    use_language,
)
from embexplorer.storage.tables import Table, format_clipboard_text, write_csv

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "translations.py"))


@pytest.mark.parametrize("language", list_languages()[1:])
def test_every_message_has_a_translation_with_the_same_placeholders(language):
    catalogue = polib.pofile(str(CATALOGUE_DIRECTORY / f"{language}.po"))
    assert catalogue.metadata["Language"] == language
    assert SCRIPT["find_problems"](catalogue) == [], "run scripts/translations.py, and edit the catalogue"


def test_missing_translation_and_changed_placeholder_are_problems():
    catalogue = polib.POFile()
    catalogue.append(polib.POEntry(msgid="Note: {note}", msgstr="注意：{name}"))
    problems = SCRIPT["find_problems"](catalogue)
    assert "different placeholders: 'Note: {note}' and '注意：{name}'" in problems
    assert "untranslated: 'Matrix'" in problems


@pytest.mark.parametrize(
    ("locales", "expected"),
    [
        (["zh_TW.UTF-8"], "zh_TW"),
        (["zh-Hant-HK"], "zh_TW"),
        (["zh_HK.Big5"], "zh_TW"),
        (["zh-Hans-TW"], "en"),
        (["zh_CN.UTF-8"], "en"),
        (["en-GB", "zh-TW"], "en"),
        (["sv_SE@euro", "zh_TW"], "zh_TW"),
        (["C", "", "../zh_TW"], "en"),
    ],
)
def test_first_available_locale_is_selected(locales, expected):
    assert match_language(locales) == expected


def test_locale_variables_take_precedence_over_the_desktop(monkeypatch):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(name, raising=False)
    assert find_system_language(["zh-Hant-TW"]) == "zh_TW"
    monkeypatch.setenv("LANG", "en_US.UTF-8")
    assert find_system_language(["zh-Hant-TW"]) == "en"
    monkeypatch.setenv("LANGUAGE", "sv:zh_TW")
    assert find_system_language() == "zh_TW"


def test_language_applies_only_within_its_context():
    message = PluralMessage("{count:,} document", "{count:,} documents", 1200)
    with use_language("zh_TW"):
        assert (get_language(), translate(message)) == ("zh_TW", "1,200 份文件")
    assert (get_language(), translate(message)) == ("en", "1,200 documents")


def test_csv_file_stays_in_english(tmp_path):
    table = Table([Message("Word")], [[Message("Total")]])
    with use_language("zh_TW"):
        write_csv(table, tmp_path / "table.csv")
        assert format_clipboard_text(table) == "詞\n總和\n"
    assert (tmp_path / "table.csv").read_text(encoding="utf-8-sig").split() == ["Word", "Total"]
