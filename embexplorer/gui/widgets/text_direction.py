"""The direction of users' text: Arabic, Hebrew and related scripts run from right to left."""

import re

_RIGHT_TO_LEFT_CHARACTER = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
# Words in a row, such as an n-gram. A word can contain a joiner, an apostrophe or a hyphen.
_RIGHT_TO_LEFT_PHRASE = re.compile(
    f"{_RIGHT_TO_LEFT_CHARACTER.pattern}(?:[ \u200c\u200d'’\"-]*{_RIGHT_TO_LEFT_CHARACTER.pattern})*"
)


def is_right_to_left(text: str) -> bool:
    """Return whether most letters of `text` belong to a right-to-left script."""
    if text.isascii():
        return False
    return 2 * len(_RIGHT_TO_LEFT_CHARACTER.findall(text)) > sum(map(str.isalpha, text))


def embed_right_to_left(text: str) -> str:
    """Return `text` with the invisible marks that lay out its spaces and punctuation from right to left."""
    return f"\u202b\u200f{text}\u200f\u202c"


def force_left_to_right(text: str) -> str:
    """Return the interface's `text` marked so that its right-to-left phrases reorder nothing around them."""
    return _RIGHT_TO_LEFT_PHRASE.sub("\u200e\\g<0>\u200e", text)
