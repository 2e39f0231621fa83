"""Detection of character encodings, and decoding."""

import codecs
import io
from typing import NamedTuple, TextIO

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message

# Replaces invalid bytes. Unlike U+FFFD, a lone surrogate cannot occur in valid text.
INVALID_MARKER = "\udc80"
_ERROR_HANDLER = "embexplorer.mark_invalid"
_MAX_DETECTION_BYTES = 1 << 24  # chardet holds the GIL for about 1 ms for each megabyte


class DetectedEncoding(NamedTuple):
    """The result of chardet. `name` is None for binary data."""

    name: str | None
    confidence: float


def detect_encoding(data: bytes) -> DetectedEncoding:
    """Return the most probable encoding of the start of `data`. `validate_detection` judges the result."""
    import chardet

    # HZ and UTF-7 consist of ASCII, so ordinary text such as "~{a~}" would match them.
    result = chardet.detect(
        data, max_bytes=_MAX_DETECTION_BYTES, prefer_superset=True, exclude_encodings=("hz", "utf-7")
    )
    name = result["encoding"]
    if name == "Windows-1252" and data[:_MAX_DETECTION_BYTES].isascii():  # chardet's superset of ASCII
        name = "ascii" if data.isascii() else "utf-8"
    return DetectedEncoding(name, result["confidence"])


def open_text_stream(data: bytes, encoding: str) -> TextIO:
    """Return a stream that decodes `data`, with \\n line endings and INVALID_MARKER for invalid bytes.

    Raises UserError if `encoding` is unknown.
    """
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding, errors=_ERROR_HANDLER)
    except (LookupError, ValueError):
        raise UserError(
            Message(
                "There is no encoding called “{encoding}”. Try utf-8, utf-16, big5, gb18030 or windows-1252.",
                encoding=encoding,
            )
        ) from None


def validate_encoding(encoding: str) -> None:
    """Raise UserError if `encoding` is unknown."""
    open_text_stream(b"", encoding)


def replace_surrogates(text: str) -> str:
    """Return `text` with "?" for each lone surrogate, which file names and JSON strings can contain."""
    return text.encode(errors="replace").decode()


def _mark_invalid(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return INVALID_MARKER, error.end


codecs.register_error(_ERROR_HANDLER, _mark_invalid)
