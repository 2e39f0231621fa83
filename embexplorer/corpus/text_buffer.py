"""Input texts before tokenisation."""

import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from embexplorer.core import progress
from embexplorer.core.arrays import compute_bounds
from embexplorer.core.errors import UserError
from embexplorer.core.mapped_memory import MappedBytes, map_bytes
from embexplorer.core.messages import Message
from embexplorer.corpus.language_detection import detect_language

TEXT_TERMINATOR = b"\n\n"  # follows each text in a buffer, so kernels can look ahead without bounds checks


class Text(NamedTuple):
    """The content of one file, or of one row of a table."""

    name: str
    content: str | bytes  # bytes must be valid UTF-8 with \n line endings
    metadata: Mapping[str, str] = {}

    def to_utf8(self) -> bytes:
        """Return the content as UTF-8 with \\n line endings."""
        if isinstance(self.content, bytes):
            return self.content
        encoded = self.content.encode(errors="replace")
        if b"\r" in encoded:
            return encoded.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        return encoded


class SkippedItem(NamedTuple):
    """A file, row or document that was not imported, and a Message that gives the reason."""

    name: str
    reason: str


@dataclass(frozen=True, eq=False, repr=False)
class TextBuffer:
    """All input texts in one byte buffer, which kernels can scan without the GIL."""

    name: str
    data: bytes | MappedBytes  # UTF-8 with \n line endings; TEXT_TERMINATOR follows each text
    bounds: np.ndarray  # (texts + 1,): text i is data[bounds[i]:bounds[i + 1]]
    names: Sequence[str]
    metadata: Mapping[str, Sequence[str]]  # column name -> one value for each text, "" if missing
    is_single_text: bool = False  # one file of running text, whose paragraphs or lines are the documents
    encodings: Mapping[str, str] = field(default_factory=dict)  # file name -> encoding used to decode it
    skipped: tuple[SkippedItem, ...] = ()
    notes: tuple[str, ...] = ()
    text_columns: tuple[str, ...] = ()  # a table's candidate text columns; the selected one is first
    column_labels: Mapping[str, str] = field(default_factory=dict)  # column name -> a survey's question
    has_decoding_errors: bool = False  # a decoded file contains U+FFFD
    is_typed: bool = False  # typed or pasted by the user
    sheet_names: tuple[str, ...] = ()  # of the workbooks; one that was read is first
    cleaning_patterns: tuple[str, ...] = ("", "")  # the `split_at` and `remove_pattern` that were applied
    original: "TextBuffer | None" = None  # before cleaning; projects do not store it

    @classmethod
    def from_texts(cls, name: str, texts: Iterable[Text], **fields: Any) -> Self:
        """Concatenate `texts` into a buffer called `name`. `fields` sets the optional fields."""
        names: list[str] = []
        contents: list[bytes] = []
        metadata_rows: list[Mapping[str, str]] = []
        for text in texts:
            progress.check_cancelled()
            names.append(text.name)
            contents.append(text.to_utf8())
            metadata_rows.append(text.metadata)
        columns = dict.fromkeys(column for row in metadata_rows for column in row)
        metadata = {column: tuple(row.get(column, "") for row in metadata_rows) for column in columns}
        sizes = np.fromiter(map(len, contents), np.int64, len(contents)) + len(TEXT_TERMINATOR)
        data = map_bytes(TEXT_TERMINATOR.join([*contents, b""]))
        return cls(name, data, compute_bounds(sizes), tuple(names), metadata, **fields)

    @classmethod
    def from_strings(
        cls,
        name: str,
        texts: Iterable[str] | str,
        names: Iterable[object] | None,
        metadata: Mapping[str, Iterable[object]] | None,
    ) -> Self:
        """Validate the arguments of `Corpus.from_texts`, and concatenate `texts`."""
        is_single_text = isinstance(texts, str)
        contents = [texts] if isinstance(texts, str) else list(texts)
        for index, content in enumerate(contents):
            if not isinstance(content, str):
                raise UserError(
                    Message(
                        "texts must be strings, got {value} at index {index}.",
                        value=reprlib.repr(content),
                        index=index,
                    )
                )
        text_names = [] if names is None else list(map(str, names))
        if not text_names:
            text_names = [name] if is_single_text else [f"Text {index + 1}" for index in range(len(contents))]
        items = () if metadata is None else metadata.items()
        columns = {str(column): tuple(map(str, values)) for column, values in items}
        for values in (text_names, *columns.values()):
            if len(values) != len(contents):
                raise UserError(
                    Message(
                        "names and each metadata column must have one item for each of the "
                        "{text_count} texts, got {item_count}.",
                        text_count=len(contents),
                        item_count=len(values),
                    )
                )
        buffer = cls.from_texts(name, map(Text, text_names, contents), is_single_text=is_single_text)
        return replace(buffer, metadata=columns)

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def array(self) -> np.ndarray:
        """A read-only uint8 view of `data`."""
        return np.frombuffer(self.data, np.uint8)

    @cached_property
    def detected_language(self) -> str:
        """The code of the main language of the texts."""
        return detect_language(self.data)

    def as_buffer(self) -> Self:
        """Return this buffer. A count table returns None."""
        return self

    def as_table(self) -> None:
        """Return None. A count table returns itself."""

    def get_column_title(self, name: str) -> str:
        """Return the column `name` for people, with its label if it has one: "Q1: How old are you?"."""
        label = self.column_labels.get(name)
        return f"{name}: {label}" if label else name

    def decode_range(self, start: int, end: int) -> str:
        """Return the text between byte offsets `start` and `end`, without any partial character."""
        return self.data[start:end].decode(errors="ignore")

    def iter_contents(self) -> Iterator[str]:
        """Yield each text without its terminator."""
        for start, end in pairwise(self.bounds.tolist()):
            yield self.decode_range(start, end - len(TEXT_TERMINATOR))

    def find_texts(self, offsets: np.ndarray) -> np.ndarray:
        """Return the index of the text that contains each byte offset in `offsets`."""
        return np.searchsorted(self.bounds, offsets, side="right") - 1
