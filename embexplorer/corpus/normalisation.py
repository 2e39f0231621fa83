"""Normalised forms of text, for matching and for sorting."""

import re
import unicodedata
from itertools import pairwise

# Unicode's stream-safe format (UAX #15) allows 30 consecutive combining marks. Neither \w nor \s matches a
# mark, but \w matches the two half-width letters that decompose to one.
_MAX_MARK_COUNT = 30
_LONG_RUN_PATTERN = re.compile(rf"(?:[^\w\s\x00-\x7f]|[\uff9e\uff9f]){{{_MAX_MARK_COUNT}}}")
_DIGITS_PATTERN = re.compile(r"\d+")


def normalise_nfkc(text: str) -> str:
    """Return `text` in NFKC, except that marks are reordered only within groups of _MAX_MARK_COUNT.

    unicodedata sorts each run of marks in quadratic time.
    """
    if len(text) <= _MAX_MARK_COUNT or text.isascii():
        return unicodedata.normalize("NFKC", text)
    bounds = [0, *(match.end() for match in _LONG_RUN_PATTERN.finditer(text)), len(text)]
    return "".join(unicodedata.normalize("NFKC", text[start:end]) for start, end in pairwise(bounds))


def to_natural_sort_key(text: str) -> str:
    """Return a key that ignores case, and sorts "chapter 2" before "chapter 10"."""
    return _DIGITS_PATTERN.sub(lambda match: match[0].zfill(12), text.casefold())
