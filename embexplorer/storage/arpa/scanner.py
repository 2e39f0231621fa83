"""Block-wise scanning of an ARPA file into heading lines and arrays of n-gram entries."""

import math
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

import numpy as np

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.core.parallel.kernels import compile_inline, compile_kernel
from embexplorer.corpus.io.compression import READ_ERRORS, create_read_error
from embexplorer.corpus.tokenising.interning import SEPARATOR, decode_spans, intern_spans
from embexplorer.storage.decimals import parse_number

_BLOCK_BYTES = 1 << 21
_MAX_LINE_BYTES = 1 << 26
_NEWLINE, _SPACE, _BACKSLASH, _MINUS, _I, _N, _F = b"\n \\-inf"


class EntryBlock(NamedTuple):
    """Consecutive n-gram lines of one section."""

    words: list[str]  # the distinct words of these lines
    ids: np.ndarray  # (entries, order): indices into `words`
    log_probabilities: np.ndarray  # (entries,)
    log_weights: np.ndarray  # (entries,): 0 where the line has no back-off weight
    line_numbers: np.ndarray  # (entries,)


class ArpaScanner:
    """Reads `file` and tracks the line number, so that errors can give `file_name` and the line."""

    def __init__(self, file: BinaryIO, file_name: str) -> None:
        self._file = file
        self._file_name = file_name
        self._block = b""
        self._offset = 0
        self._line_number = 0  # of the last line read

    def create_error(self, reason: Message, line_number: int | np.integer | None = None) -> UserError:
        """Return an error that reports `reason` at `line_number`, by default the last line read."""
        if line_number is None:
            line_number = max(self._line_number, 1)
        return UserError(
            Message(
                "{name}, line {line}: {reason}. "
                "The file is damaged or is not in ARPA format; export or fetch it again.",
                name=self._file_name,
                line=int(line_number),
                reason=reason,
            )
        )

    def read_line(self, expected_heading: str) -> bytes:
        """Return the next non-blank line, stripped. At the end of the file, report `expected_heading`."""
        while self._fill_block():
            end = self._block.index(b"\n", self._offset) + 1
            line = self._block[self._offset : end].strip()
            self._offset = end
            self._line_number += 1
            if line:
                return line
        raise self.create_error(Message("the file ends without {heading}", heading=expected_heading))

    def iter_entries(self, order: int) -> Iterator[EntryBlock]:
        """Yield the n-grams of `order` up to the next heading, one block of the file at a time."""
        while self._fill_block():
            data = np.frombuffer(self._block, np.uint8)
            capacity = (len(data) - self._offset) // (2 * order + 2) + 2
            spans = np.empty((capacity * order, 2), np.uint32)
            values = np.empty((2, capacity), np.float32)
            line_numbers = np.empty(capacity, np.int64)
            entry_count, self._offset, self._line_number, is_valid = _parse_entries(
                data, self._offset, self._line_number, order, spans, values, line_numbers
            )
            if not is_valid:
                raise self.create_error(
                    Message(
                        "expected a log probability, {order} word(s) and an optional back-off weight",
                        order=order,
                    )
                )
            if entry_count:
                ids, distinct_spans = intern_spans(data, spans[: entry_count * order])
                log_probabilities, log_weights = values[:, :entry_count].copy()
                yield EntryBlock(
                    self._decode_words(data, distinct_spans),
                    ids.reshape(-1, order),
                    log_probabilities,
                    log_weights,
                    line_numbers[:entry_count].copy(),
                )
            if self._offset < len(data):  # parsing stopped at a heading
                return

    def _decode_words(self, data: np.ndarray, spans: np.ndarray) -> list[str]:
        """Decode `spans` (words, 2) of the current block; report the line of a word that is not UTF-8."""
        try:
            return SEPARATOR.join(decode_spans(data, spans)).split(SEPARATOR)
        except UnicodeDecodeError as error:
            word_prefix = error.object[: error.start].rpartition(SEPARATOR.encode())[2]
            word_offset = self._block.find(word_prefix + error.object[error.start : error.end])
            line_number = self._line_number + 1 - self._block.count(b"\n", word_offset, self._offset)
            raise self.create_error(Message("a word is not UTF-8"), line_number) from None

    def _fill_block(self) -> bool:
        """Read the next block if the current one is consumed. Return False at the end of the file."""
        if self._offset == len(self._block):
            progress.check_cancelled()
            self._block = self._read_block()
            self._offset = 0
        return bool(self._block)

    def _read_block(self) -> bytes:
        """Return whole lines that end with a newline, or b"" at the end of the file."""
        try:
            block = self._file.read(_BLOCK_BYTES) + self._file.readline(_MAX_LINE_BYTES)
        except READ_ERRORS as error:
            raise create_read_error(self._file_name, error) from error
        return block if not block or block.endswith(b"\n") else block + b"\n"


@compile_kernel
def _parse_entries(
    data: np.ndarray,
    offset: int,
    line_number: int,
    order: int,
    spans: np.ndarray,
    values: np.ndarray,
    line_numbers: np.ndarray,
) -> tuple[int, int, int, bool]:
    """Parse n-gram lines from `offset` of `data` up to the next heading or invalid line.

    Fills `spans` (capacity * order, 2) with the words, `values` (2, capacity) with the log probabilities
    and weights, and `line_numbers` (capacity,). Returns the entry count, the final offset, the number of
    the last line, and whether that line is valid.
    """
    entry_count = 0
    while offset < len(data) and data[offset] != _BACKSLASH:
        line_number += 1
        field_index = 0
        values[1, entry_count] = 0
        while data[np.uint64(offset)] != _NEWLINE:
            field_end = offset
            while not _is_separator(data[np.uint64(field_end)]):
                field_end += 1
            if field_end == offset:
                offset += 1
                continue
            if 1 <= field_index <= order:
                span_index = entry_count * order + field_index - 1
                spans[span_index, 0] = offset
                spans[span_index, 1] = field_end
            else:
                value = _parse_field(data, offset, field_end)
                if field_index > order + 1 or math.isnan(value):
                    return entry_count, offset, line_number, False
                values[min(field_index, 1), entry_count] = value
            offset = field_end
            field_index += 1
        offset += 1
        if 1 <= field_index <= order:  # too few words
            return entry_count, offset, line_number, False
        if field_index > 0:
            line_numbers[entry_count] = line_number
            entry_count += 1
    return entry_count, offset, line_number, True


@compile_inline
def _is_separator(byte: int) -> bool:
    """Return whether `byte` is ASCII white space or NUL."""
    return byte <= _SPACE and (byte == _SPACE or byte == 0 or 9 <= byte <= 13)


@compile_inline
def _parse_field(data: np.ndarray, start: int, end: int) -> float:
    """Return the number, or "-inf", in data[start:end]; NaN if the field is neither."""
    if (
        end - start == 4
        and data[start] == _MINUS
        and data[start + 1] == _I
        and data[start + 2] == _N
        and data[start + 3] == _F
    ):
        return -math.inf
    value, number_end = parse_number(data, start)
    return value if number_end == end else math.nan
