"""Emoji sequences (Unicode Technical Standard 51): flags, skin tones and pictographs joined by U+200D."""

import re
import unicodedata

_SELECTOR = "\ufe0f"  # requests the emoji form of a character that also has a text form
_SKIN_TONES = "\U0001f3fb-\U0001f3ff"
_WIDE_SYMBOLS = "".join(
    character
    for character in map(chr, [*range(0x2300, 0x2400), *range(0x25FD, 0x27C0), *range(0x2B1B, 0x2B56)])
    if unicodedata.east_asian_width(character) == "W" and character not in "\u2329\u232a"
)
# Other symbols, such as arrows and stars, are emoji only before a selector or a skin tone.
_PICTOGRAPH = (
    f"(?:[\U0001f300-\U0001f64f\U0001f680-\U0001f6ff\U0001f7e0-\U0001f7f0\U0001f90c-\U0001f9ff"
    f"\U0001fa70-\U0001faff\U0001f191-\U0001f19a\U0001f004\U0001f0cf{_WIDE_SYMBOLS}❤☺☹✌☝♀♂]"
    f"|[\u2190-\u2bff\U0001f000-\U0001f2ff](?=[{_SELECTOR}{_SKIN_TONES}]))"
    f"{_SELECTOR}?[{_SKIN_TONES}]?[\U000e0020-\U000e007f]*"
)
# It has one group, so the odd items of a split are the emoji.
EMOJI_PATTERN = re.compile(
    f"(?=[\u2190-\u2bff\U0001f000-\U0001faff])"
    f"([\U0001f1e6-\U0001f1ff]{{2}}|{_PICTOGRAPH}(?:\u200d{_PICTOGRAPH})*)"
)


def normalise_emoji(emoji: str) -> str:
    """Return the fully qualified form of `emoji`, so that spellings with and without selectors are equal."""
    elements = emoji.replace(_SELECTOR, "").split("\u200d")
    return "\u200d".join(element + _SELECTOR if _has_text_form(element) else element for element in elements)


def _has_text_form(element: str) -> bool:
    return len(element) == 1 and unicodedata.east_asian_width(element) != "W"
