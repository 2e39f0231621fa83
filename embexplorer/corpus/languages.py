"""The languages that a corpus can have, and their rules, which are in resources/languages/rules.toml."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Any

from embexplorer.core.messages import Message

OTHER_LANGUAGE = "und"  # ISO 639's code for "undetermined"

# By ISO 639-1 code.
LANGUAGE_TITLES = {
    "af": Message("Afrikaans"),
    "ar": Message("Arabic"),
    "hy": Message("Armenian"),
    "eu": Message("Basque"),
    "bn": Message("Bengali"),
    "bg": Message("Bulgarian"),
    "ca": Message("Catalan"),
    "zh": Message("Chinese"),
    "hr": Message("Croatian"),
    "cs": Message("Czech"),
    "da": Message("Danish"),
    "nl": Message("Dutch"),
    "en": Message("English"),
    "eo": Message("Esperanto"),
    "et": Message("Estonian"),
    "fi": Message("Finnish"),
    "fr": Message("French"),
    "gl": Message("Galician"),
    "de": Message("German"),
    "el": Message("Greek"),
    "gu": Message("Gujarati"),
    "he": Message("Hebrew"),
    "hi": Message("Hindi"),
    "hu": Message("Hungarian"),
    "id": Message("Indonesian"),
    "ga": Message("Irish"),
    "it": Message("Italian"),
    "ja": Message("Japanese"),
    "ko": Message("Korean"),
    "la": Message("Latin"),
    "lv": Message("Latvian"),
    "lt": Message("Lithuanian"),
    "ms": Message("Malay"),
    "mr": Message("Marathi"),
    "no": Message("Norwegian"),
    "fa": Message("Persian"),
    "pl": Message("Polish"),
    "pt": Message("Portuguese"),
    "ro": Message("Romanian"),
    "ru": Message("Russian"),
    "sk": Message("Slovak"),
    "sl": Message("Slovenian"),
    "es": Message("Spanish"),
    "sw": Message("Swahili"),
    "sv": Message("Swedish"),
    "tl": Message("Tagalog"),
    "th": Message("Thai"),
    "tr": Message("Turkish"),
    "uk": Message("Ukrainian"),
    "ur": Message("Urdu"),
    "vi": Message("Vietnamese"),
    OTHER_LANGUAGE: Message("Other language"),
}


@dataclass(frozen=True)
class LanguageRules:
    """How a language is written. All words are in lower case."""

    abbreviations: frozenset[str] = frozenset()  # a period after one of these ends no sentence
    elisions: frozenset[str] = frozenset()  # words that an apostrophe attaches to the next, such as l
    extra_stop_words: frozenset[str] = frozenset()  # missing from the Stopwords ISO list
    content_words: frozenset[str] = frozenset()  # wrongly in the Stopwords ISO list
    joiners: str = ""  # punctuation that is part of a word when it is between two letters
    stops: str = ""  # ASCII punctuation, other than . ! and ?, that ends a sentence
    has_ordinal_period: bool = False  # 7. means seventh
    has_dotless_i: bool = False  # the lower case of I is ı
    capitalises_nouns: bool = False
    has_other_han_words: bool = False  # it uses Han characters, but the Chinese segmenter does not apply


@cache
def get_language_rules(language: str | None) -> LanguageRules:
    """Return the rules for the code `language`. For None, they are empty."""
    table = _load_rule_tables().get(language or OTHER_LANGUAGE, {})
    word_lists = {name: frozenset(words.split()) for name, words in table.get("words", {}).items()}
    fields: dict[str, Any] = {name: value for name, value in table.items() if name != "words"}
    fields.update(word_lists)
    return LanguageRules(**fields)


@cache
def _load_rule_tables() -> dict[str, Any]:
    resource = resources.files("embexplorer.resources") / "languages" / "rules.toml"
    return tomllib.loads(resource.read_text(encoding="utf-8"))
