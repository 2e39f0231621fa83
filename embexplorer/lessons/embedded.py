"""A corpus or count table that is stored in the lesson file itself."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.count_table import CountTable
from embexplorer.corpus.text_buffer import Text, TextBuffer
from embexplorer.lessons.validation import KeyTypes, require_strings, validate_keys

EMBEDDED_PREFIX = "embedded:"

_CORPUS_KEY_TYPES: KeyTypes = {
    **dict.fromkeys(("title", "credit", "text"), str),
    **dict.fromkeys(("documents", "rows", "columns", "counts"), list),
}
_DOCUMENT_KEY_TYPES: KeyTypes = {"name": str, "text": str, "metadata": dict}


@dataclass(frozen=True)
class EmbeddedCorpus:
    """One `table` under [corpora], and its untokenised `content`. Equal tables give equal instances."""

    digest: bytes
    table: dict[str, Any] = field(compare=False, repr=False)
    content: TextBuffer | CountTable = field(compare=False)

    @property
    def credit(self) -> str:
        """The line that credits the corpus, or ""."""
        return self.table.get("credit", "")

    @classmethod
    def parse(cls, name: str, table: Any) -> Self:
        """Validate and convert `table`, which is [corpora.`name`]."""
        validate_keys(table, _CORPUS_KEY_TYPES)
        if len(table.keys() & {"text", "documents", "counts"}) != 1:
            raise UserError(Message("Give exactly one of “text”, “documents” and “counts”."))
        digest = hashlib.sha256(repr((name, table)).encode()).digest()
        return cls(digest, table, _parse_content(table.get("title") or name, table))


def serialise_content(content: TextBuffer | CountTable) -> dict[str, Any]:
    """Return the table under [corpora] that holds `content`."""
    if count_table := content.as_table():
        counts = [
            [int(count) if count.is_integer() else count for count in row]
            for row in count_table.counts.tolist()
        ]
        labels = {"rows": list(count_table.rows), "columns": list(count_table.columns)}
        return {"title": str(content.name), **labels, "counts": counts}
    texts = content.as_buffer()
    assert texts is not None
    contents = list(texts.iter_contents())
    if texts.is_single_text and len(texts) == 1:
        return {"title": str(texts.name), "text": contents[0]}
    return _serialise_texts(texts.name, texts.names, contents, texts.metadata)


def serialise_documents(corpus: Corpus) -> dict[str, Any]:
    """Return a table with one text for each document of `corpus`, and its edited metadata."""
    documents = range(corpus.document_count)
    return _serialise_texts(
        corpus.name,
        [corpus.get_document_name(document) for document in documents],
        [corpus.get_document_text(document) for document in documents],
        {column: corpus.get_metadata_column(column).tolist() for column in corpus.metadata_columns},
    )


def _serialise_texts(
    title: str, names: Sequence[str], contents: Sequence[str], metadata: Mapping[str, Sequence[str]]
) -> dict[str, Any]:
    documents = []
    for index, (name, content) in enumerate(zip(names, contents, strict=True)):
        document: dict[str, Any] = {"name": str(name), "text": content}
        if metadata:
            document["metadata"] = {column: values[index] for column, values in metadata.items()}
        documents.append(document)
    return {"title": str(title), "documents": documents}


def _parse_content(title: str, table: dict[str, Any]) -> TextBuffer | CountTable:
    if "counts" in table:
        return _parse_counts(title, table)
    if "text" in table:
        return TextBuffer.from_texts(title, [Text(title, table["text"])], is_single_text=True)
    texts = [_parse_document(number, item) for number, item in enumerate(table["documents"], 1)]
    return TextBuffer.from_texts(title, texts)


def _parse_document(number: int, table: Any) -> Text:
    validate_keys(table, _DOCUMENT_KEY_TYPES)
    metadata = {column: str(value) for column, value in table.get("metadata", {}).items()}
    return Text(table.get("name") or f"Text {number}", table.get("text", ""), metadata)


def _parse_counts(title: str, table: dict[str, Any]) -> CountTable:
    rows, columns = (require_strings(table.get(key, []), key) for key in ("rows", "columns"))
    try:
        counts = np.array(table["counts"], np.float64)
    except (TypeError, ValueError, OverflowError):
        raise UserError(Message("“counts” must be a list of rows of numbers, all of one length.")) from None
    return CountTable(title, rows, columns, counts)
