"""Character classes for the tokeniser, text normalisation, and UTF-8 helpers for kernels."""

import re
import unicodedata
from functools import cache, partial

import numpy as np

from embexplorer.core.parallel.kernels import compile_inline, compile_kernel
from embexplorer.core.parallel.thread_pool import map_parallel, split_range
from embexplorer.corpus.languages import LanguageRules
from embexplorer.corpus.normalisation import normalise_nfkc

# Character classes. Kernels test ranges of them, so the order matters: the classes up to MARK form words,
# and TAG and OPENING can start a sentence.
LETTER = 0
DIGIT = 1
UNSPACED = 2  # a letter of a script that has no spaces between words
MARK = 3  # a combining mark
INVISIBLE = 4
BLANK = 5
NEWLINE = 6
APOSTROPHE = 7
PERIOD = 8
COMMA = 9
STOP = 10  # sentence-final punctuation other than the period
SYMBOL = 11
JOINER = 12  # a symbol that is part of a word if it is between letters
PICTOGRAPH = 13  # a symbol that may be part of an emoji
EMOJI = 14  # the first byte of an emoji sequence
TAG = 15  # the prefix of a hashtag or a mention
OPENING = 16  # an opening bracket or quotation mark

CHUNK_BYTES = 1 << 20  # processed by one kernel call

Offset = int | np.int64  # kernels widen 32-bit offsets, so that sums remain signed

_CODE_POINT_COUNT = 0x110000
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "THAI", "LAO", "KHMER", "MYANMAR")
_PUNCTUATION_CLASSES = {
    **dict.fromkeys("'’‘ʼ´", APOSTROPHE),
    **dict.fromkeys("!?。؟।॥۔։።။។", STOP),
    **dict.fromkeys("#@", TAG),
    ".": PERIOD,
    ",": COMMA,
}
_ARMENIAN_INTONATION_MARKS = "\u055b\u055c\u055e"  # punctuation that is written over a vowel
_INVISIBLE_RANGES = (
    "\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef"
)
_INVISIBLE_PATTERN = re.compile(f"[{_INVISIBLE_RANGES}]")
_REMOVED_PATTERN = re.compile(f"[{_INVISIBLE_RANGES}\n]")  # a hard-wrapped Chinese word can contain \n
_APOSTROPHE_PATTERN = re.compile("[’‘ʼ´]")


def normalise_text(text: str, keep_case: bool = False) -> str:
    """Return `text` in NFKC with ASCII apostrophes, without invisible characters or line breaks.

    The result is lower case unless `keep_case` is set.
    """
    text = normalise_nfkc(_APOSTROPHE_PATTERN.sub("'", _REMOVED_PATTERN.sub("", text)))
    return text if keep_case else text.lower()


@cache
def classify_character(character: str) -> int:
    """Return the class of `character`, from LETTER to OPENING."""
    normalised = normalise_text(character, keep_case=True) or character
    base = normalised[0]
    # A radical, which PDFs substitute for its Han character, is a letter. ™ expands to TM but is a symbol.
    category = unicodedata.category(base if len(normalised) == 1 else character)
    if character in "\n\x85\u2028\u2029":
        return NEWLINE
    if _INVISIBLE_PATTERN.match(character):
        return INVISIBLE
    if character.isspace() or category in ("Cc", "Cf"):
        return BLANK
    # NFKC maps these two to a period and a comma, but they neither end sentences nor join digits.
    if base in _PUNCTUATION_CLASSES and character not in "…，":
        return _PUNCTUATION_CLASSES[base]
    if category[0] == "M":
        return MARK
    if category[0] == "L" or category == "Nl":
        return UNSPACED if unicodedata.name(base, "").startswith(_UNSPACED_SCRIPTS) else LETTER
    if category in ("Ps", "Pi"):
        return OPENING
    return DIGIT if category[0] == "N" else SYMBOL


@cache
def _refine_class(character: str, rules: LanguageRules) -> int:
    """Return the class of `character` in a language with `rules`, which subdivides SYMBOL."""
    character_class = classify_character(character)
    if character_class != SYMBOL:
        return character_class
    normalised = normalise_text(character)
    if character in _ARMENIAN_INTONATION_MARKS:
        return MARK
    if normalised in {"_", *rules.joiners}:
        return JOINER
    if normalised in set(rules.stops) or _is_sentence_terminal(character):
        return STOP
    is_pictograph = "\u2190" <= character <= "\u2bff" or "\U0001f000" <= character <= "\U0001faff"
    return PICTOGRAPH if is_pictograph else SYMBOL


def _is_sentence_terminal(character: str) -> bool:
    """Return whether Unicode's sentence segmentation breaks after the SYMBOL `character`."""
    is_latin_punctuation = character < "\u0370" or "\u2000" <= character <= "\u203b"  # not worth loading ICU
    if is_latin_punctuation or unicodedata.category(character) != "Po":
        return False
    from icu4py.breakers import SentenceBreaker

    return len(list(SentenceBreaker(f"word{character} Word", "und"))) > 1


def classify_bytes(data: np.ndarray, rules: LanguageRules | None = None) -> np.ndarray:
    """Return, for each byte of the UTF-8 array `data`, the class of the character that contains it.

    Without `rules`, no character is a JOINER or a PICTOGRAPH, and only the commonest stops are known.
    """
    classify = classify_character if rules is None else partial(_refine_class, rules=rules)
    chunks = split_range(len(data), CHUNK_BYTES)
    class_table = np.zeros(_CODE_POINT_COUNT, np.uint8)
    map_parallel(lambda chunk: _mark_code_points(data, *chunk, class_table), chunks)
    code_points = np.flatnonzero(class_table.view(bool))
    class_table[code_points] = [classify(chr(code_point)) for code_point in code_points.tolist()]
    classes = np.empty(len(data), np.uint8)
    map_parallel(lambda chunk: _fill_classes(data, *chunk, class_table, classes), chunks)
    return classes


def find_class_offsets(data: np.ndarray, classes: np.ndarray, character_class: int) -> np.ndarray:
    """Return the offset in `data` of each character whose class is `character_class`."""
    chunks = split_range(len(classes), CHUNK_BYTES)
    offsets = np.concatenate(
        [
            np.zeros(0, np.int64),
            *(start + np.flatnonzero(classes[start:end] == character_class) for start, end in chunks),
        ]
    )
    return offsets[data[offsets] & 0xC0 != 0x80]


@compile_inline
def is_continuation_byte(byte: int) -> bool:
    """Return whether the UTF-8 `byte` is not the first of its character."""
    return byte & 0xC0 == 0x80


@compile_inline
def get_character_size(data: np.ndarray, offset: Offset) -> int:
    """Return the size in bytes of the character that starts at `offset` in `data`."""
    return 1 + (data[offset] >= 0xC0) + (data[offset] >= 0xE0) + (data[offset] >= 0xF0)  # branch-free


@compile_inline
def decode_code_point(data: np.ndarray, offset: Offset) -> int:
    """Return the code point of the multi-byte character that starts at `offset` in `data`."""
    size = get_character_size(data, offset)
    code_point = data[offset] & (0xFF >> (size + 1))
    for i in range(offset + 1, offset + size):
        code_point = code_point << 6 | data[i] & 0x3F
    return code_point


@compile_kernel
def _mark_code_points(data: np.ndarray, start: int, end: int, is_present: np.ndarray) -> None:
    """Set `is_present` for all of ASCII and for each code point that starts in data[start:end]."""
    is_present[:128] = 1
    for i in range(start, end):
        if data[np.uint64(i)] >= 0xC0:
            is_present[decode_code_point(data, i)] = 1


@compile_kernel
def _fill_classes(
    data: np.ndarray, start: int, end: int, class_table: np.ndarray, classes: np.ndarray
) -> None:
    """Fill `classes` from `class_table` for each character that starts in data[start:end]."""
    for i in range(start, end):
        byte = data[np.uint64(i)]
        if byte < 0x80:
            classes[np.uint64(i)] = class_table[byte]
        elif not is_continuation_byte(byte):
            character_class = class_table[decode_code_point(data, i)]
            for j in range(i, i + get_character_size(data, i)):
                classes[j] = character_class
