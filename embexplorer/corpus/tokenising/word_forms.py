"""The spelling under which a token is counted: its case, optional marks, Chinese script and lemma."""

import re
from collections.abc import Callable
from functools import cache, partial

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.languages import LANGUAGE_TITLES, OTHER_LANGUAGE
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.tokenising.characters import normalise_text
from embexplorer.corpus.tokenising.emoji import EMOJI_PATTERN, normalise_emoji
from embexplorer.corpus.tokenising.interning import SEPARATOR

# Hebrew points and accents, Arabic vowel signs and tatweel, Armenian intonation marks, Cyrillic stress.
_OPTIONAL_MARK_PATTERN = re.compile(
    "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0640\u064b-\u0652\u0670\u055b\u055c\u055e\u0301]"
    "(?<![^\u0400-\u04ff]\u0301)"
)
_HAN_PATTERN = re.compile("[\u3400-\u9fff\U00020000-\U0003ffff]")
_SIMPLEMMA_CODES = {"hr": "hbs", "no": "nb"}
_LANGUAGES_WITHOUT_LEMMAS = ("af", "bn", "eu", "gu", "ja", "ko", "mr", "th", "ur", "vi", "zh", OTHER_LANGUAGE)
_OPENCC_CONVERSIONS = {"simplified": ("tw2s",), "traditional": ("tw2s", "s2tw")}


def normalise_words(batch: str, reading: Reading) -> list[str]:
    """Return the form that `reading` counts for each word of `batch`, in which SEPARATOR separates them."""
    words = batch.split(SEPARATOR)
    indices = [index for index, word in enumerate(words) if not word.isascii()]  # the others are normal
    normalised = _normalise_characters(SEPARATOR.join([words[index] for index in indices]), reading)
    for index, word in zip(indices, normalised.split(SEPARATOR), strict=False):
        words[index] = word
    text = SEPARATOR.join(words)
    if reading.lemmas and reading.tokens != "characters":
        if not reading.language_rules.capitalises_nouns:
            text = _apply_case(text, reading)
        text = _lemmatise_words(text, reading.language or OTHER_LANGUAGE)
    words = _apply_case(text, reading).split(SEPARATOR)
    if reading.chinese_script == "keep":
        return words
    return [convert_script(word, reading.chinese_script) for word in words]


def convert_script(word: str, script: str) -> str:
    """Return `word` in the Chinese `script`, "simplified" or "traditional", whichever it was written in."""
    if _HAN_PATTERN.search(word):
        for conversion in _OPENCC_CONVERSIONS[script]:
            word = _load_converter(conversion)(word)
    return word


def _normalise_characters(text: str, reading: Reading) -> str:
    """Return `text` in NFKC with its case kept, without optional marks, and with whole emoji."""
    if not reading.has_current_rules:
        return normalise_text(text, keep_case=True)
    pieces = EMOJI_PATTERN.split(text)
    pieces[::2] = [normalise_text(piece, keep_case=True) for piece in pieces[::2]]
    pieces[1::2] = map(normalise_emoji, pieces[1::2])
    return _OPTIONAL_MARK_PATTERN.sub("", "".join(pieces)).replace("״", '"').replace("׳", "'")


def _apply_case(text: str, reading: Reading) -> str:
    """Return `text` in the lower case of its language, unless `reading` keeps case."""
    if reading.keep_case:
        return text
    if reading.language_rules.has_dotless_i:
        text = text.replace("I", "ı")
    if reading.has_current_rules:
        text = text.replace("İ", "i")  # str.lower would add a combining dot
    return text.lower()


def _lemmatise_words(batch: str, language: str) -> str:
    """Replace each word of `batch` with its lemma. Phrases, numbers and symbols are unchanged."""
    lemmatise = _load_lemmatiser(language)
    lemmas = []
    for word in batch.split(SEPARATOR):
        progress.check_cancelled()
        lemmas.append(lemmatise(word) if word[:1].isalpha() and " " not in word else word)
    return SEPARATOR.join(lemmas)


def _load_lemmatiser(language: str) -> Callable[[str], str]:
    if language in _LANGUAGES_WITHOUT_LEMMAS:
        raise UserError(
            Message(
                "Lemmas (--lemmas) are not available for the language “{language}”. "
                "Turn them off, or choose the language (--language).",
                language=LANGUAGE_TITLES[language],
            )
        )
    import simplemma

    return partial(simplemma.lemmatize, lang=_SIMPLEMMA_CODES.get(language, language))


@cache
def _load_converter(conversion: str) -> Callable[[str], str]:
    from opencc import OpenCC

    return OpenCC(conversion).convert
