"""Recognition of Big5 and GBK text in which a stray or lost byte has shifted the character boundaries."""

import codecs
import itertools
import re
from functools import cache

_CODEC_NAMES = ("big5", "cp950", "big5hkscs", "gb2312", "gbk", "gb18030")
# The first and last two-byte codes of each standard's punctuation, and of its frequently used characters.
_FREQUENT_RANGES = (
    ("cp950", 0xA140, 0xA258),
    ("cp950", 0xA440, 0xC67E),
    ("gbk", 0xA1A1, 0xA1FE),
    ("gb2312", 0xB0A1, 0xD7F9),
)
_WINDOW_LENGTH = 12  # characters
_MIN_ANOMALY_COUNT = 2
# The shift ends at a trail byte in the ASCII range, which then stands alone.
_RUN_PATTERN = re.compile(r"[^\0-\x7f]+(?P<trail>[@-~](?![!-~]))?")


def find_misaligned_run(text: str, encoding: str) -> str | None:
    """Return the start of the first run of `text` that a shift of one byte has garbled, or None.

    Such a run has several rare characters, and only frequent ones if it is decoded from its second byte.
    """
    if codecs.lookup(encoding).name not in _CODEC_NAMES:
        return None
    rare_pattern = _compile_rare_pattern()
    for match in rare_pattern.finditer(text):
        run = _RUN_PATTERN.match(text[match.start() : match.start() + _WINDOW_LENGTH])
        assert run is not None
        anomaly_count = len(rare_pattern.findall(run[0])) + len(run["trail"] or "")
        if anomaly_count >= _MIN_ANOMALY_COUNT:
            # The incremental decoder withholds a last lead byte, whose trail byte is beyond the window.
            shifted = codecs.getincrementaldecoder(encoding)("replace").decode(
                run[0].encode(encoding, "replace")[1:]
            )
            # Only the last character may be ASCII: the shifted text had taken it as a trail byte.
            if not rare_pattern.search(shifted) and not re.search("^[!-~]|[!-~].", shifted):
                return run[0]
    return None


@cache
def _compile_rare_pattern() -> re.Pattern[str]:
    """Return a pattern for a character that is not ASCII, punctuation or a frequently used Chinese one."""
    frequent_characters = itertools.chain.from_iterable(
        (code.to_bytes(2).decode(encoding, "ignore") for code in range(first, last + 1))
        for encoding, first, last in _FREQUENT_RANGES
    )
    return re.compile(f"[^\\0-\\x7f{re.escape(''.join(frequent_characters))}]")
