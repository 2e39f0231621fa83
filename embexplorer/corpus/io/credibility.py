"""Checks that reject an implausible decoding. They never select another encoding."""

import re

import numpy as np

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.io.decoding import INVALID_MARKER, DetectedEncoding

# chardet's confidence scales with the fraction of non-ASCII text, so correct results can be this low.
_MIN_MULTI_BYTE_CONFIDENCE = 0.05
_MIN_ALPHABET_CONFIDENCE = 0.15  # single-byte encodings of Cyrillic, Greek and other non-Latin scripts
_MIN_LATIN_CONFIDENCE = 0.08  # single-byte encodings of Latin script, other than Windows-1252
_DECLARED_CONFIDENCE = 0.95  # of an encoding that the file declares
_MIN_NON_ASCII_BYTES = 8  # fewer do not identify a non-Latin script
_MAX_LATIN_FRACTION = 0.3  # of bytes that are not ASCII
_MAX_LATIN_ADJACENCY = 0.4  # the fraction of non-ASCII bytes that directly follow another
_MAX_INVALID_FRACTION = 0.01
_DOUBLE_ENCODING_PATTERN = re.compile("â€[™œ“”˜¦\x9d]|[a-z]Ã[¡-¼]|Â[£°«»]|ï¼[ŒŸ]|ã€‚")


class EncodingError(UserError):
    """Decoding would garble the text. Selecting the right encoding corrects it."""


def validate_detection(data: bytes, detected: DetectedEncoding) -> str:
    """Return the name of the `detected` encoding of `data`, or raise UserError if it is not credible."""
    encoding = detected.name
    if not encoding:
        raise UserError(
            Message("It is a binary file, such as an image or a program. If not, choose its encoding.")
        )
    if encoding.lower().startswith(("utf", "ascii")) or data.isascii():
        return encoding
    if detected.confidence >= _DECLARED_CONFIDENCE:
        _reject_damaged_utf8(data, min_valid_ratio=2)
        return encoding
    is_non_ascii = np.frombuffer(data, np.uint8) > 127
    non_ascii_count = np.count_nonzero(is_non_ascii)
    adjacent_count = np.count_nonzero(is_non_ascii[1:] & is_non_ascii[:-1])
    text = data.decode(encoding, "replace")
    is_single_byte = len(text) == len(data)
    is_mostly_ascii = non_ascii_count <= _MAX_LATIN_FRACTION * len(data)
    is_latin = is_single_byte and is_mostly_ascii and adjacent_count <= _MAX_LATIN_ADJACENCY * non_ascii_count
    # Latin text almost never forms a UTF-8 sequence by chance; other scripts sometimes do.
    _reject_damaged_utf8(data, min_valid_ratio=0.1 if is_latin else 2)
    if is_latin:
        is_western = text == data.decode("windows-1252", "replace")
        has_evidence = (
            2 * non_ascii_count >= _MIN_NON_ASCII_BYTES and detected.confidence >= _MIN_LATIN_CONFIDENCE
        )
        is_credible = is_western or has_evidence
    else:
        min_confidence = _MIN_ALPHABET_CONFIDENCE if is_single_byte else _MIN_MULTI_BYTE_CONFIDENCE
        is_credible = non_ascii_count >= _MIN_NON_ASCII_BYTES and detected.confidence >= min_confidence
    if not is_credible:
        raise EncodingError(
            Message(
                "Its encoding cannot be determined: it is damaged, or has too little non-ASCII text. "
                "Save it as UTF-8, or choose its encoding (--encoding), such as big5 or gb18030."
            )
        )
    return encoding


def validate_invalid_count(text: str, encoding: str) -> None:
    """Raise EncodingError if so much of `text` is INVALID_MARKER that `encoding` must be the wrong one."""
    if text.count(INVALID_MARKER) > max(3, _MAX_INVALID_FRACTION * len(text)):
        raise EncodingError(
            Message(
                "Much of it is not valid {encoding}. Choose another encoding (--encoding).", encoding=encoding
            )
        )


def validate_utf8(data: bytes) -> None:
    """Raise EncodingError if `data` has a byte that is not UTF-8, other than in a truncated last word."""
    _reject_damaged_utf8(data.rstrip(bytes(range(128, 256))), min_valid_ratio=0)


def is_double_encoded(text: str) -> bool:
    """Return whether `text` contains UTF-8 that was decoded as Windows-1252 before it was saved."""
    has_lead_character = any(character in text for character in "€ÃÂ¼")  # faster than the pattern
    return has_lead_character and bool(_DOUBLE_ENCODING_PATTERN.search(text))


def _reject_damaged_utf8(data: bytes, min_valid_ratio: float) -> None:
    """Raise EncodingError if `data` has `min_valid_ratio` multi-byte UTF-8 characters per invalid one."""
    text = data.decode(errors="replace")
    invalid_count = text.count("\ufffd")
    valid_count = len(text) - len(text.encode("ascii", "ignore")) - invalid_count
    if invalid_count and valid_count >= min_valid_ratio * invalid_count:
        raise EncodingError(
            Message(
                "Its encoding is UTF-8, but line {number:,} has an invalid byte. Correct the file, "
                "or choose the encoding utf-8 (--encoding) to read it without the invalid bytes.",
                number=text.count("\n", 0, text.index("\ufffd")) + 1,
            )
        )
