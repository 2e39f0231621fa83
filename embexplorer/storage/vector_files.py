"""Import and export of word vectors in the word2vec, GloVe, fastText and TensorBoard Projector formats."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.core.memory import format_size
from embexplorer.core.messages import Message
from embexplorer.core.parallel.thread_pool import CORE_COUNT, map_parallel, split_range
from embexplorer.corpus.io.decoding import validate_encoding
from embexplorer.corpus.lookup import Lookup
from embexplorer.corpus.vocabulary import Vocabulary
from embexplorer.storage.atomic import write_atomically
from embexplorer.storage.decimals import MAX_NUMBER_BYTES, format_rows
from embexplorer.storage.vector_reader import read_rows
from embexplorer.vectors.model import WordVectors

MAX_DENSE_EXPORT_BYTES = 2e9  # for sparse vectors, which are written with their zeros

_METADATA_SUFFIX = ".metadata.tsv"
_METADATA_HEADER = b"word\tcount\n"
_BLOCK_VALUE_COUNT = 1 << 18
_COMPACTION_ROW_COUNT = 4096
_WHITE_SPACE_OR_EMPTY = re.compile(r"\s|^$")
_SURROGATE_PATTERN = re.compile("[\udc80-\udcff]")

# Encodes a block of float32 rows, given the index of its first row.
RowEncoder = Callable[[int, np.ndarray], bytes]


def read_vectors(path: Path, encoding: str | None = None) -> WordVectors:
    """Read word2vec (text or binary), GloVe or fastText .vec vectors from `path`, which may be compressed.

    `encoding` applies if the words are not UTF-8.
    """
    words, matrix = read_rows(path)
    words, notes = _repair_words(words, path.name, encoding)
    first_rows: dict[str, int] = {}
    for row, word in enumerate(words):
        first_rows.setdefault(word, row)
    if duplicate_count := len(words) - len(first_rows):
        note = Message(
            "Where {name} lists a word again, its first vector is used ({count:,} left out).",
            name=path.name,
            count=duplicate_count,
        )
        notes = (*notes, note)
        retained_rows = np.fromiter(first_rows.values(), np.int64)
        # Compact in place, because a copy of the matrix may not fit in memory.
        for start, stop in split_range(len(retained_rows), _COMPACTION_ROW_COUNT):
            matrix[start:stop] = matrix[retained_rows[start:stop]]
    vocabulary = Vocabulary.from_words(first_rows)
    return WordVectors(Lookup(vocabulary), matrix[: len(first_rows)], name=path.name, notes=notes)


def _repair_words(words: list[str], name: str, encoding: str | None) -> tuple[list[str], tuple[str, ...]]:
    """Decode `words` of the file `name` again if some are not UTF-8. Return them, and any note.

    A few invalid words are tolerated, because the original word2vec truncates within characters.
    """
    if not _SURROGATE_PATTERN.search("".join(words)):
        return words, ()
    encoded_words = [word.encode(errors="surrogateescape") for word in words]
    candidates = []
    for candidate_encoding in dict.fromkeys([encoding or "utf-8", "utf-8"]):
        validate_encoding(candidate_encoding)
        decoded_words = [word.decode(candidate_encoding, "replace") for word in encoded_words]
        candidates.append((sum("\ufffd" in word for word in decoded_words), decoded_words))
    invalid_count, words = min(candidates, key=lambda candidate: candidate[0])
    if not invalid_count:
        return words, ()
    note = Message(
        "{name} has words that are not valid {encoding} ({count:,} of {total:,}). "
        "Name its encoding (--encoding), such as gb18030 or big5.",
        name=name,
        encoding=encoding or "UTF-8",
        count=invalid_count,
        total=len(words),
    )
    if 2 * invalid_count > len(words):
        raise UserError(note)
    return words, (note,)


def write_vectors(vectors: WordVectors, path: Path) -> tuple[Path, ...]:
    """Write `vectors` in the format that the suffix of `path` selects; return the paths written."""
    suffix = path.suffix.lower()
    if suffix not in VECTOR_WRITERS:
        raise UserError(
            Message(
                "Vectors cannot be saved as {name}. End the name with one of {suffixes}.",
                name=path.name,
                suffixes=", ".join(VECTOR_WRITERS),
            )
        )
    validate_companion_file(path)
    byte_count = 4 * len(vectors) * vectors.dimensions
    if vectors.is_sparse and byte_count > MAX_DENSE_EXPORT_BYTES:
        raise UserError(
            Message(
                "With their zeros, these {count:,} vectors would take about {size}. "
                "Reduce them with SVD, or raise the minimum count.",
                count=len(vectors),
                size=format_size(byte_count),
            )
        )
    progress.start_stage(Message("Writing vectors"))
    return VECTOR_WRITERS[suffix](vectors, _encode_words(vectors.vocabulary.words), path)


def validate_companion_file(path: Path) -> None:
    """Raise UserError if writing NAME.tsv would replace a NAME.metadata.tsv that is not from an export."""
    if path.suffix.lower() != ".tsv":
        return
    metadata_path = path.with_suffix(_METADATA_SUFFIX)
    if metadata_path.exists() and not _is_projector_pair(path, metadata_path):
        raise UserError(
            Message(
                "Cannot save {name}: its words would replace {metadata_name}, which is not from an export. "
                "Choose another name.",
                name=path.name,
                metadata_name=metadata_path.name,
            )
        )


def _is_projector_pair(path: Path, metadata_path: Path) -> bool:
    """Return whether `metadata_path` has the exported header, and then a line for each line of `path`."""
    try:
        with metadata_path.open("rb") as metadata_file, path.open("rb") as values_file:
            has_header = metadata_file.readline() == _METADATA_HEADER
            return has_header and sum(1 for _ in metadata_file) == sum(1 for _ in values_file)
    except OSError:
        return False


def _encode_words(words: Sequence[str]) -> list[bytes]:
    """Encode `words` without white space: "new york" becomes new_york or, if that is in use, new_york_."""
    used_spellings = set(words)
    spellings = []
    for word in words:
        spelling = _WHITE_SPACE_OR_EMPTY.sub("_", word)
        while spelling != word and spelling in used_spellings:
            spelling += "_"
        used_spellings.add(spelling)
        spellings.append(spelling.encode())
    return spellings


def _write_word2vec_text(vectors: WordVectors, words: list[bytes], path: Path) -> tuple[Path, ...]:
    def encode_lines(first_row: int, rows: np.ndarray) -> bytes:
        lines = _format_block(rows, " ").splitlines(keepends=True)
        return b"".join(b"%s %s" % (words[index], line) for index, line in enumerate(lines, first_row))

    return _write_word2vec(vectors, path, encode_lines)


def _write_word2vec_binary(vectors: WordVectors, words: list[bytes], path: Path) -> tuple[Path, ...]:
    def encode_records(first_row: int, rows: np.ndarray) -> bytes:
        return b"".join(
            b"%s %s\n" % (words[index], row.tobytes()) for index, row in enumerate(rows, first_row)
        )

    return _write_word2vec(vectors, path, encode_records)


def _write_word2vec(vectors: WordVectors, path: Path, encode_rows: RowEncoder) -> tuple[Path, ...]:
    """Write the header line that both word2vec formats share, and then the rows."""
    with write_atomically(path) as file:
        file.write(b"%d %d\n" % (len(vectors), vectors.dimensions))
        _write_rows(vectors, file, encode_rows)
    return (path,)


def _write_projector_files(vectors: WordVectors, words: list[bytes], path: Path) -> tuple[Path, ...]:
    """Write the values to `path` (NAME.tsv), and the words and their counts to NAME.metadata.tsv."""
    metadata_path = path.with_suffix(_METADATA_SUFFIX)
    counts = vectors.vocabulary.counts.tolist()
    with write_atomically(metadata_path) as metadata_file, write_atomically(path) as values_file:
        metadata_file.write(_METADATA_HEADER)
        metadata_file.writelines(b"%s\t%.15g\n" % row for row in zip(words, counts, strict=True))
        metadata_file.flush()  # detect a full disk before either file is replaced
        _write_rows(vectors, values_file, lambda _, rows: _format_block(rows, "\t"))
    return path, metadata_path


def _write_rows(vectors: WordVectors, file: BinaryIO, encode_rows: RowEncoder) -> None:
    """Encode blocks of rows in parallel, and write them to `file` in order."""

    def encode_block(block: tuple[int, int]) -> bytes:
        start, stop = block
        rows = np.ascontiguousarray(vectors.get_rows(slice(start, stop)), "<f4")
        if not np.isfinite(rows).all():
            raise UserError(Message("These vectors hold numbers that are not finite. Train them again."))
        return encode_rows(start, rows)

    blocks = split_range(len(vectors), _BLOCK_VALUE_COUNT // vectors.dimensions + 1)
    for batch_start, batch_stop in split_range(len(blocks), CORE_COUNT):
        progress.report_progress(batch_start, len(blocks))
        file.writelines(map_parallel(encode_block, blocks[batch_start:batch_stop]))


def _format_block(rows: np.ndarray, separator: str) -> bytes:
    """Return the float32 `rows` as lines of text, with `separator` between the values."""
    output = np.empty(MAX_NUMBER_BYTES * rows.size, np.uint8)
    byte_count = format_rows(rows, ord(separator), output)
    return output[:byte_count].tobytes()


VECTOR_WRITERS = {
    ".vec": _write_word2vec_text,
    ".txt": _write_word2vec_text,
    ".bin": _write_word2vec_binary,
    ".tsv": _write_projector_files,
}
