"""Serialisation of corpora and count tables. Kernels do not check bounds, so reading validates them."""

import codecs
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from embexplorer.core import progress
from embexplorer.core.mapped_memory import map_array, map_bytes
from embexplorer.core.messages import Message, serialise_message
from embexplorer.core.parallel.thread_pool import split_range
from embexplorer.core.validation import (
    StoredData,
    read_array,
    read_bounds,
    read_distinct_strings,
    read_floats,
    read_messages,
    read_string,
    read_strings,
    require_valid,
)
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.count_table import CountTable
from embexplorer.corpus.metadata.column import MetadataColumn
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.source import Source
from embexplorer.corpus.text_buffer import SkippedItem, TextBuffer
from embexplorer.corpus.vocabulary import Vocabulary

_BLOCK_SIZE = 1 << 22  # bytes or tokens between checks for cancellation


class SourceCodec(NamedTuple):
    """The functions that convert one type of source to and from its stored form."""

    serialise: Callable[[Any], dict[str, Any]]
    deserialise: Callable[[StoredData], Source]


def serialise_source(source: Source) -> dict[str, Any]:
    """Return `source` as JSON values and arrays, with its type id."""
    return {"type": source.type_id, **SOURCE_CODECS[source.type_id].serialise(source)}


def deserialise_source(data: StoredData) -> Source:
    """Invert `serialise_source`. Call it inside `report_damage`."""
    require_valid(data["type"] in SOURCE_CODECS, Message("its type is unknown"))
    return SOURCE_CODECS[data["type"]].deserialise(data)


def deserialise_corpus(data: StoredData) -> Corpus:
    """Invert `serialise_source` for a source that must be a corpus."""
    corpus = _deserialise_tokens(data, _deserialise_texts(data["texts"]))
    columns = {}
    for name, stored_values in data["edited_columns"]:
        values = read_strings(stored_values)
        require_valid(len(values) == corpus.document_count, Message("a text lacks its name or metadata"))
        columns[read_string(name)] = MetadataColumn.from_strings(name, values)
    return replace(corpus, edited_columns=columns)


def _serialise_tokens(corpus: Corpus) -> dict[str, Any]:
    return {
        "reading": corpus.reading.to_json(),
        "words": tuple(corpus.vocabulary.words),
        "ids": corpus.ids,
        "spans": corpus.spans.astype(np.uint32, copy=False),
        "sentence_bounds": corpus.sentence_bounds.astype(np.int64, copy=False),
        "document_bounds": corpus.document_bounds.astype(np.int64, copy=False),
        "left_out": _serialise_skipped_items(corpus.excluded),
    }


def _deserialise_tokens(data: StoredData, texts: TextBuffer) -> Corpus:
    """Invert `_serialise_tokens`, giving a corpus over `texts`."""
    words = read_distinct_strings(data["words"])
    token_count = len(data["ids"])
    ids = read_array(data, "ids", np.int32, token_count)
    spans = read_array(data, "spans", np.uint32, token_count, 2)
    counts = np.zeros(len(words), np.int64)
    for start, stop in split_range(token_count, _BLOCK_SIZE):
        progress.check_cancelled()
        _validate_tokens(ids[start:stop], spans[start:stop], len(words), len(texts.data))
        counts += np.bincount(ids[start:stop], minlength=len(words))
    is_sorted = counts[-1] > 0 and (np.diff(counts) <= 0).all()
    require_valid(is_sorted, Message("its words are not in order of frequency"))
    sentence_bounds = read_bounds(data, "sentence_bounds", token_count)
    document_bounds = read_bounds(data, "document_bounds", token_count)
    next_sentence_starts = sentence_bounds[np.searchsorted(sentence_bounds, document_bounds)]
    require_valid((next_sentence_starts == document_bounds).all(), Message("a document splits a sentence"))
    reading = Reading.from_json(data["reading"])
    return Corpus(
        texts,
        reading,
        Vocabulary(words, counts, reading.language),
        map_array(ids),
        map_array(spans),
        sentence_bounds,
        document_bounds,
        _deserialise_skipped_items(data["left_out"]),
    )


def _validate_tokens(ids: np.ndarray, spans: np.ndarray, word_count: int, text_size: int) -> None:
    """Check that `ids` (tokens,) are below `word_count`, and `spans` (tokens, 2) below `text_size`."""
    require_valid(ids.min() >= 0 and ids.max() < word_count, Message("“ids” names a word that is not listed"))
    starts, ends = spans.T
    require_valid(
        (starts <= ends).all() and ends.max() < text_size, Message("“spans” points outside the text")
    )


def _serialise_corpus(corpus: Corpus) -> dict[str, Any]:
    # Replaced and removed values are no longer shown, so they are not stored.
    blanks = ("",) * len(corpus.texts) if corpus.edited_columns else ()
    metadata = {
        name: blanks if name in corpus.edited_columns else values
        for name, values in corpus.texts.metadata.items()
        if name in corpus.metadata_columns
    }
    columns = [(name, tuple(column.to_strings())) for name, column in corpus.edited_columns.items() if column]
    texts = {
        **_serialise_texts(corpus.texts),
        "metadata": [(name, tuple(values)) for name, values in metadata.items()],
    }
    return {"texts": texts, "edited_columns": columns, **_serialise_tokens(corpus)}


def _serialise_table(table: CountTable) -> dict[str, Any]:
    counts = table.counts.astype(np.float64)
    return {"name": table.name, "rows": table.rows, "columns": table.columns, "counts": counts}


def _deserialise_table(data: StoredData) -> CountTable:
    rows = read_strings(data["rows"])
    columns = read_strings(data["columns"])
    counts = read_floats(data, "counts", len(rows), len(columns))
    return CountTable(read_string(data["name"]), rows, columns, counts)


def _serialise_texts(texts: TextBuffer) -> dict[str, Any]:
    # Mappings with keys from users' data are stored as pairs, so that no key can be "$array".
    return {
        "name": texts.name,
        "data": texts.array,
        "bounds": texts.bounds,
        "names": tuple(texts.names),
        "lone": texts.is_single_text,
        "typed": texts.is_typed,
        "encodings": tuple(texts.encodings.items()),
        "skipped": _serialise_skipped_items(texts.skipped),
        "notes": tuple(map(serialise_message, texts.notes)),
        "columns": texts.text_columns,
        "labels": tuple(texts.column_labels.items()),
        "sheets": texts.sheet_names,
        "cleaning": texts.cleaning_patterns,
    }


def _deserialise_texts(data: StoredData) -> TextBuffer:
    text_bytes = read_array(data, "data", np.uint8, len(data["data"]))
    _validate_utf8(text_bytes)
    bounds = read_bounds(data, "bounds", len(text_bytes), min_step=2)
    final_bytes = text_bytes[bounds[1:, None] - [1, 2]]
    require_valid((final_bytes == ord("\n")).all(), Message("a text does not end with a blank line"))
    names = read_strings(data["names"])
    metadata = {read_string(column): read_strings(values) for column, values in data["metadata"]}
    lengths = {len(values) for values in (names, *metadata.values())}
    require_valid(lengths == {len(bounds) - 1}, Message("a text lacks its name or metadata"))
    return TextBuffer(
        name=read_string(data["name"]),
        data=map_bytes(text_bytes.tobytes()),
        bounds=bounds,
        names=names,
        metadata=metadata,
        is_single_text=bool(data["lone"]),
        encodings={read_string(name): read_string(encoding) for name, encoding in data["encodings"]},
        skipped=_deserialise_skipped_items(data["skipped"]),
        notes=read_messages(data["notes"]),
        text_columns=read_strings(data["columns"]),
        column_labels={read_string(name): read_string(label) for name, label in data.get("labels", [])},
        sheet_names=read_strings(data["sheets"]),
        cleaning_patterns=read_strings(data["cleaning"]),
        is_typed=bool(data["typed"]),
    )


def _validate_utf8(text_bytes: np.ndarray) -> None:
    """Raise UnicodeDecodeError unless the uint8 array `text_bytes` is UTF-8."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    for start, stop in split_range(len(text_bytes), _BLOCK_SIZE):
        progress.check_cancelled()
        decoder.decode(text_bytes[start:stop].tobytes(), final=stop == len(text_bytes))


def _serialise_skipped_items(items: Iterable[SkippedItem]) -> list[tuple[Any, Any]]:
    return [(serialise_message(item.name), serialise_message(item.reason)) for item in items]


def _deserialise_skipped_items(pairs: Any) -> tuple[SkippedItem, ...]:
    return tuple(SkippedItem(*read_messages(pair)) for pair in pairs)


SOURCE_CODECS = {
    Corpus.type_id: SourceCodec(_serialise_corpus, deserialise_corpus),
    CountTable.type_id: SourceCodec(_serialise_table, _deserialise_table),
}
