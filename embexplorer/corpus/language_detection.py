"""Detection of a text's language from its script, its function words and its letter statistics."""

import re
import unicodedata
from collections import Counter
from mmap import mmap

from embexplorer.corpus.languages import LANGUAGE_TITLES, OTHER_LANGUAGE
from embexplorer.corpus.normalisation import normalise_nfkc
from embexplorer.corpus.stop_lists import get_stop_list

_WINDOW_COUNT = 32
_WINDOW_BYTES = 512

# Scripts that identify a language, by the first word of their characters' Unicode names.
_SCRIPT_LANGUAGES = {
    "CJK": "zh",
    "HIRAGANA": "ja",
    "KATAKANA": "ja",
    "HANGUL": "ko",
    "THAI": "th",
    "GREEK": "el",
    "HEBREW": "he",
    "ARMENIAN": "hy",
    "BENGALI": "bn",
    "GUJARATI": "gu",
}
_MIN_SCRIPT_SHARE = 0.2  # of the letters; technical text has many Latin ones
_MIN_KANA_PER_HAN = 0.2

# A language's coverage is the share of the words that are in its stop list.
_CERTAIN_ENGLISH_COVERAGE = 0.3
_MIN_COVERAGE = 0.06
_MIN_DISTINCT_STOP_WORDS = 2
# chardet's language is accepted if its coverage is at least this share of the best one.
_MIN_RELATIVE_COVERAGE = 0.95
_MIN_COVERAGE_RELATIVE_TO_ENGLISH = 0.4  # many texts quote some English

_WORD_PATTERN = re.compile(r"""[^\s\d!-&(-@\[-`{-~«»“”„،।]{2,}""")


def detect_language(data: bytes | mmap) -> str:
    """Return the code of the main language of the UTF-8 `data`, or OTHER_LANGUAGE without enough evidence.

    Only a sample of fixed size is read, spread evenly over `data`.
    """
    step = max(len(data) // _WINDOW_COUNT, _WINDOW_BYTES)
    sample = b"".join(data[start : start + _WINDOW_BYTES] for start in range(0, len(data), step))
    text = normalise_nfkc(sample.decode(errors="ignore")).replace("’", "'")
    return _detect_by_script(text) or _detect_by_words(text)


def _detect_by_script(text: str) -> str | None:
    """Return the language whose own script is common in `text`, if there is one."""
    counts: Counter[str | None] = Counter()
    for character, count in Counter(text).items():
        if character.isalpha():
            counts[_SCRIPT_LANGUAGES.get(unicodedata.name(character, "").partition(" ")[0])] += count
    if counts["ja"] > _MIN_KANA_PER_HAN * counts["zh"]:
        counts["ja"] += counts.pop("zh", 0)
    min_count = _MIN_SCRIPT_SHARE * counts.total()
    return next((code for code, count in counts.most_common() if code and count >= min_count), None)


def _detect_by_words(text: str) -> str:
    """Return the language whose function words are common in `text`. chardet decides among similar ones."""
    word_counts = Counter(_WORD_PATTERN.findall(text.lower()))

    def compute_coverage(language: str) -> float:
        stop_words = get_stop_list(language).intersection(word_counts)
        if len(stop_words) < _MIN_DISTINCT_STOP_WORDS:
            return 0
        return sum(word_counts[word] for word in stop_words) / word_counts.total()

    if compute_coverage("en") >= _CERTAIN_ENGLISH_COVERAGE:  # the common case loads no library
        return "en"
    codes = ["en", *(code for code in LANGUAGE_TITLES if code not in ("en", "zh", OTHER_LANGUAGE))]
    coverages = {code: compute_coverage(code) for code in codes}
    best_code = max(codes, key=coverages.__getitem__)
    if coverages[best_code] < _MIN_COVERAGE:
        return OTHER_LANGUAGE
    import chardet

    chardet_code = chardet.detect(text.encode())["language"] or OTHER_LANGUAGE
    relative_coverage = coverages.get(chardet_code, 0) / coverages[best_code]
    threshold = _MIN_COVERAGE_RELATIVE_TO_ENGLISH if best_code == "en" else _MIN_RELATIVE_COVERAGE
    return chardet_code if relative_coverage >= threshold else best_code
