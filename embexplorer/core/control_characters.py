"""Escaping of the characters that a terminal would execute, or that XML forbids."""

import re

# C0 except tab and newline, DEL, C1, bidirectional overrides, and the two non-characters that XML forbids.
_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202d\u202e\ufffe\uffff]")


def escape_control_characters(text: str) -> str:
    """Return `text` with each control character as a visible \\uXXXX escape, which is also valid in JSON."""
    return _CONTROL_CHARACTER.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
