"""The argument of every reader: one file's bytes, with the settings and the log of the import."""

import io
import zipfile
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from embexplorer.core import progress
from embexplorer.core.messages import Message
from embexplorer.corpus.io.credibility import (
    is_double_encoded,
    validate_detection,
    validate_invalid_count,
    validate_utf8,
)
from embexplorer.corpus.io.decoding import INVALID_MARKER, detect_encoding, open_text_stream
from embexplorer.corpus.io.import_log import ImportLog
from embexplorer.corpus.io.misalignment import find_misaligned_run
from embexplorer.corpus.reading import Reading

_CHUNK_CHARACTERS = 1 << 16  # small, because decoding holds the GIL


@dataclass(frozen=True)
class InputFile:
    """A decompressed file. The decoding methods raise UserError if it is binary or would be garbled."""

    name: str
    data: bytes
    reading: Reading
    log: ImportLog
    is_only_file: bool  # the import has no other file

    @cached_property
    def encoding(self) -> str:
        """The encoding that the user selected, or else the detected one."""
        return self.reading.encoding or validate_detection(self.data, detect_encoding(self.data))

    def add_note(self, note: Message) -> None:
        """Record `note` about this file in the log."""
        self.log.add_note(self.name, note)

    def report_progress(self, completed: float, total: float) -> None:
        """Check for cancellation, and report `completed` of `total` if this is the only file."""
        if self.is_only_file:
            progress.report_progress(completed, total)
        else:
            progress.check_cancelled()

    def read_text(self) -> str:
        """Return the decoded text with \\n line endings."""
        return "".join(self._decode_chunks())

    def read_utf8(self) -> bytes:
        """Return the text transcoded to UTF-8 with \\n line endings."""
        is_utf8 = not self.reading.encoding and self.encoding in ("utf-8", "ascii")
        if is_utf8 and self.data[-1:].isascii() and b"\r" not in self.data:  # the end may be truncated
            deque(self._decode_chunks(), maxlen=0)  # validates, and logs the encoding and the notes
            return self.data
        encoded = io.BytesIO()
        encoded.writelines(chunk.encode(errors="replace") for chunk in self._decode_chunks())
        return encoded.getvalue()

    def iter_lines(self) -> Iterator[str]:
        """Yield the decoded lines, including their line endings."""
        partial_line: list[str] = []
        for chunk in self._decode_chunks():
            complete_lines, line_ending, remainder = chunk.rpartition("\n")
            if line_ending:
                yield from io.StringIO("".join([*partial_line, complete_lines, line_ending]))
                partial_line = []
            partial_line.append(remainder)
        yield from io.StringIO("".join(partial_line))

    def get_uncompressed_size(self) -> int:
        """Return the size in bytes, after extraction if the file is a zip container such as .docx."""
        try:
            with zipfile.ZipFile(io.BytesIO(self.data)) as archive:
                return sum(member.file_size for member in archive.infolist())
        except zipfile.BadZipFile:
            return len(self.data)

    def _decode_chunks(self) -> Iterator[str]:
        """Yield the text without a byte order mark, and log its encoding and any decoding errors."""
        stream = open_text_stream(self.data, self.encoding)
        self.log.encodings[self.name] = self.encoding.lower()
        has_errors = False
        misaligned_run = None
        chunk = stream.read(_CHUNK_CHARACTERS).removeprefix("\ufeff")
        if is_double_encoded(chunk):
            self.add_note(Message("some characters were garbled before it was saved, as in “donâ€™t”."))
        while chunk:
            self.report_progress(stream.buffer.tell(), len(self.data))
            if INVALID_MARKER in chunk:
                if self.encoding == "utf-8" and not self.reading.encoding:  # only the start was examined
                    validate_utf8(self.data)
                validate_invalid_count(chunk, self.encoding)
                chunk = chunk.replace(INVALID_MARKER, "\ufffd")
                has_errors = True
            misaligned_run = misaligned_run or find_misaligned_run(chunk, self.encoding)
            yield chunk
            chunk = stream.read(_CHUNK_CHARACTERS)
        if misaligned_run:
            self.add_note(
                Message(
                    "a stray or missing byte has garbled “{text}”; correct the file.", text=misaligned_run
                )
            )
        if has_errors:
            self.log.has_decoding_errors = True
            self.add_note(
                Message(
                    "some characters are not valid {encoding}; check the encoding.", encoding=self.encoding
                )
            )
