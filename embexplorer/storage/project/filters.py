"""Serialisation of document filters, and of parts of a corpus as document indices."""

from typing import Any

import numpy as np

from embexplorer.core.messages import Message
from embexplorer.core.validation import StoredData, read_array, read_strings, require_valid
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.document_filter import DocumentFilter


def serialise_filter(document_filter: DocumentFilter) -> dict[str, Any]:
    """Return the rules of `document_filter` and its sorted exclusions."""
    return {"rules": document_filter.rules, "excluded": np.array(sorted(document_filter.excluded), np.int64)}


def deserialise_filter(data: StoredData, corpus: Corpus | None) -> DocumentFilter:
    """Invert `serialise_filter` for a filter of `corpus`. Call it inside `report_damage`."""
    excluded = _read_documents(data, "excluded", corpus)
    return DocumentFilter(read_strings(data["rules"])).exclude_documents(excluded)


def serialise_part(part: Corpus, corpus: Corpus) -> dict[str, Any]:
    """Return the indices of the documents of `part` in `corpus`."""
    return {"documents": corpus.locate_documents(part).astype(np.int64)}


def deserialise_part(data: StoredData, corpus: Corpus) -> Corpus:
    """Invert `serialise_part`. Call it inside `report_damage`."""
    mask = np.zeros(corpus.document_count, bool)
    mask[_read_documents(data, "documents", corpus)] = True
    require_valid(mask.any(), Message("it has no documents"))
    return corpus.select_part(mask)


def _read_documents(data: StoredData, key: str, corpus: Corpus | None) -> np.ndarray:
    documents = read_array(data, key, np.int64, len(data[key]))
    document_count = 0 if corpus is None else corpus.document_count
    is_valid = ((documents >= 0) & (documents < document_count)).all()
    require_valid(is_valid, Message("“{key}” names a document that does not exist", key=key))
    return documents
