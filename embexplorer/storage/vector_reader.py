"""Detection and block-wise parsing of word2vec (text and binary), GloVe and fastText vector files."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

import numpy as np

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.core.memory import require_memory
from embexplorer.core.messages import Message
from embexplorer.core.parallel.kernels import compile_kernel
from embexplorer.core.parallel.thread_pool import CORE_COUNT, map_parallel
from embexplorer.corpus.io.compression import (
    READ_ERRORS,
    create_read_error,
    get_content_suffix,
    open_decompressed,
)
from embexplorer.storage.decimals import MALFORMED, parse_vector_lines

_BLOCK_BYTES = 1 << 19  # small enough to stay in the processor's cache
_MAX_LINE_BYTES = 1 << 24
_MAX_NUMBERS_PER_BYTE = 4  # exceeded only by a very compressible file, whose matrix then grows
_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
_HEADER_PATTERN = re.compile(rb"\s*(\d{1,12})[ \t]+(\d{1,9})\s*")
_NUMBER_PATTERN = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_CONTROL_PATTERN = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_SNIFF_BYTES = 1024
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")  # with fractions, these are still tables of counts

# Words, and their float32 vectors of shape (words, dimensions).
RowBatch = tuple[list[str], np.ndarray]


def is_vector_file(path: Path) -> bool:
    """Return whether `path` holds vectors, judging by its suffix or, if that is ambiguous, its first lines.

    Without a header, each line must have a word and equally many numbers, some of them fractional.
    """
    suffix = get_content_suffix(path)
    if path.is_dir() or suffix in _TABLE_SUFFIXES:
        return False
    if suffix in (".vec", ".bin"):
        return True
    try:
        with open_decompressed(path) as file:
            lines = [line for _ in range(4) if (line := _read_line(file)).strip()]
    except (*READ_ERRORS, UserError):
        return False
    if len(lines) > 1 and _HEADER_PATTERN.fullmatch(lines[0]) and _is_binary_record(lines[1]):
        return True
    # Testing the last field first avoids splitting a line of a million words.
    if len(lines) < 2 or not _NUMBER_PATTERN.fullmatch(lines[1].rsplit(maxsplit=1)[-1]):
        return False
    if header := _HEADER_PATTERN.fullmatch(lines[0]):
        return _count_numbers(lines[1]) == int(header[2]) > 0
    widths = {len(line.split()) - 1 for line in lines} | set(map(_count_numbers, lines))
    has_fractions = any(b"." in field for line in lines for field in line.split()[1:])
    return len(widths) == 1 and widths.pop() > 1 and has_fractions


def read_rows(path: Path) -> RowBatch:
    """Return every word of the vector file `path`, duplicates included, and a float32 row for each."""
    progress.start_stage(Message("Reading vectors"))
    with open_decompressed(path) as file:
        try:
            return _parse_file(file, path)
        except (*READ_ERRORS, UserError) as error:
            raise create_read_error(path.name, error) from error


def _parse_file(file: BinaryIO, path: Path) -> RowBatch:
    """Parse `file`, the decompressed content of `path`."""
    first_line = _read_line(file)
    declared_count, dimensions = _parse_first_line(first_line)
    suffix = get_content_suffix(path)
    if declared_count is None:
        batches = _iter_text_batches(file, first_line, dimensions, line_number=1)
    else:
        second_line = file.readline(_MAX_LINE_BYTES)
        if (suffix == ".bin" or _is_binary_record(second_line)) and not _is_text_line(
            second_line, dimensions
        ):
            batches = _iter_binary_batches(file, second_line, dimensions)
        else:
            batches = _iter_text_batches(file, second_line, dimensions, line_number=2)

    words: list[str] = []
    # The header may overstate the count, so the first allocation is bounded by the size of the file.
    initial_count = min(declared_count or 0, _MAX_NUMBERS_PER_BYTE * path.stat().st_size // dimensions)
    matrix = np.empty((initial_count, dimensions), np.float32)
    file_size = path.stat().st_size if suffix == path.suffix.lower() else 0  # unknown if compressed
    for batch_words, batch_rows in batches:
        row_count = len(words) + len(batch_words)
        if row_count > len(matrix):
            require_memory(matrix.nbytes // 8, Message("The rest of it"), Message("Use a smaller file."))
            matrix.resize((row_count + len(matrix) // 8, dimensions), refcheck=False)  # usually in place
        matrix[len(words) : row_count] = batch_rows
        words += batch_words
        if declared_count is None:
            progress.report_progress(file.tell(), file_size)
        else:
            progress.report_progress(row_count, declared_count)
    _validate_word_count(len(words), declared_count)
    matrix.resize((len(words), dimensions), refcheck=False)
    return words, matrix


def _parse_first_line(line: bytes) -> tuple[int | None, int]:
    """Return the word count that `line` declares (None if it is no header), and the dimensions."""
    if line.startswith(_FASTTEXT_MAGIC):
        raise UserError(Message("It is a whole fastText model. Open the .vec file that comes with it."))
    header = _HEADER_PATTERN.fullmatch(line)
    dimensions = int(header[2]) if header else _count_numbers(line)
    if not 0 < dimensions <= _MAX_LINE_BYTES // 4:
        raise UserError(
            Message("Line 1 should give the numbers of words and dimensions, or be a word and its vector.")
        )
    if not header:
        return None, dimensions
    declared_count = int(header[1])
    require_memory(
        4 * declared_count * dimensions,
        Message("The {count:,} vectors of line 1", count=declared_count),
        Message("Use a smaller file."),
    )
    return declared_count, dimensions


def _validate_word_count(word_count: int, declared_count: int | None) -> None:
    if declared_count is not None and word_count != declared_count:
        raise UserError(
            Message(
                "Line 1 declares {expected:,} words, but there are {actual:,}. Download or export it again.",
                expected=declared_count,
                actual=word_count,
            )
        )
    if not word_count:
        raise UserError(Message("Line 1 says that it has no words."))


def _read_line(file: BinaryIO) -> bytes:
    return file.readline(_MAX_LINE_BYTES).removeprefix(codecs.BOM_UTF8)


def _count_numbers(line: bytes) -> int:
    """Return how many of the fields after the first are numbers."""
    return sum(1 for field in line.split()[1:] if _NUMBER_PATTERN.fullmatch(field))


def _is_text_line(line: bytes, dimensions: int) -> bool:
    """Return whether `line` is a text record of `dimensions` numbers, not the start of binary data."""
    return _count_numbers(line) == dimensions and len(line) > 5 * dimensions


def _is_binary_record(line: bytes) -> bool:
    """Return whether `line` is a word, a space and bytes that are not text."""
    values = line.partition(b" ")[2][:_SNIFF_BYTES]
    return _CONTROL_PATTERN.search(values) is not None


def _decode_words(block: bytes, spans: np.ndarray) -> list[str]:
    """Decode `spans` (words, 2) of `block` as UTF-8, with a lone surrogate for each invalid byte."""
    offsets = zip(*spans.T.tolist(), strict=True)
    return [block[start:end].decode("utf-8", "surrogateescape") for start, end in offsets]


def _iter_text_batches(
    file: BinaryIO, prefix: bytes, dimensions: int, line_number: int
) -> Iterator[RowBatch]:
    """Parse `prefix`, which is line `line_number`, and the rest of `file`, several blocks in parallel."""

    def parse_block(block: bytes) -> tuple[RowBatch, int, int]:
        capacity = len(block) // (2 * dimensions) + 1
        rows = np.empty((capacity, dimensions), np.float32)
        spans = np.empty((capacity, 2), np.int64)
        row_count, line_count, status = parse_vector_lines(np.frombuffer(block, np.uint8), rows, spans)
        return (_decode_words(block, spans[:row_count]), rows[:row_count]), line_count, status

    raw_blocks = chain([prefix], iter(lambda: file.read(_BLOCK_BYTES) + file.readline(_MAX_LINE_BYTES), b""))
    terminated_blocks = (block if block.endswith(b"\n") else block + b"\n" for block in raw_blocks)
    while blocks := list(islice(terminated_blocks, min(2 * CORE_COUNT, 8))):
        for batch, line_count, status in map_parallel(parse_block, blocks):
            line_number += line_count
            if status == MALFORMED:
                raise UserError(
                    Message("Line {line:,} has a value that is not a finite number.", line=line_number)
                )
            if status != dimensions:
                raise UserError(
                    Message(
                        "Line {line:,} has {actual:,} numbers where {expected:,} are needed.",
                        line=line_number,
                        actual=status,
                        expected=dimensions,
                    )
                )
            yield batch


def _iter_binary_batches(file: BinaryIO, prefix: bytes, dimensions: int) -> Iterator[RowBatch]:
    """Parse the word2vec binary records in `prefix` and the rest of `file`."""
    unparsed = prefix
    total_count = 0
    for chunk in chain([b""], iter(lambda: file.read(_BLOCK_BYTES), b"")):
        block = unparsed + chunk
        capacity = len(block) // (4 * dimensions + 1)
        vector_bytes = np.empty((capacity, 4 * dimensions), np.uint8)
        spans = np.empty((capacity, 2), np.int64)
        record_count, consumed = _split_records(np.frombuffer(block, np.uint8), vector_bytes, spans)
        rows = vector_bytes[:record_count].view("<f4")
        unparsed = block[consumed:]
        is_finite = np.isfinite(rows).all(axis=1)
        if not is_finite.all():
            number = total_count + int(is_finite.argmin()) + 1
            raise UserError(
                Message("Vector {number:,} has a value that is not a finite number.", number=number)
            )
        yield _decode_words(block, spans[:record_count]), rows
        total_count += record_count
        if len(unparsed) > 2 * _MAX_LINE_BYTES:
            break
    if unparsed.strip():
        raise UserError(
            Message(
                "It is cut short or damaged at vector {number:,}. Download or export it again.",
                number=total_count + 1,
            )
        )


@compile_kernel
def _split_records(data: np.ndarray, vector_bytes: np.ndarray, word_spans: np.ndarray) -> tuple[int, int]:
    """Split `data` into records: a word, a space, the vector's bytes and an optional newline.

    Fills `vector_bytes` (capacity, 4 * dimensions) and `word_spans` (capacity, 2). Returns the numbers of
    complete records and of bytes consumed.
    """
    consumed = 0
    width = vector_bytes.shape[1]
    for record in range(len(vector_bytes)):
        word_start = consumed
        if consumed < len(data) and data[consumed] == ord("\n"):
            word_start += 1
        word_end = word_start
        while word_end < len(data) and data[word_end] != ord(" "):
            word_end += 1
        if word_end + 1 + width > len(data):
            return record, consumed
        word_spans[record, 0] = word_start
        word_spans[record, 1] = word_end
        destination = vector_bytes[record]
        source = data[word_end + 1 :]
        for index in range(width):
            destination[index] = source[index]
        consumed = word_end + 1 + width
    return len(vector_bytes), consumed
