"""The reader for plain text."""

import re

from embexplorer.corpus.io.input_file import InputFile
from embexplorer.corpus.text_buffer import Text

_TERMINAL_CODE_PATTERN = re.compile(rb"\x1b\[[\d;]*[A-Za-z]")


def read_plain_text(file: InputFile) -> Text:
    """Return the decoded content of `file`, without the colour codes of saved terminal output."""
    data = file.read_utf8()
    return Text(file.name, _TERMINAL_CODE_PATTERN.sub(b"", data) if b"\x1b" in data else data)
