"""Extraction of a selection of documents into a corpus that holds no trace of the others."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from embexplorer.core import progress
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.metadata.column import MetadataColumn
from embexplorer.corpus.text_buffer import TEXT_TERMINATOR, TextBuffer


def extract_documents(
    part: Corpus, columns: Collection[str] | None = None, keep_names: bool = True
) -> Corpus:
    """Return `part` over a new text buffer with only its own documents, and the metadata `columns`.

    A result of `select_documents` shares the text, names, metadata and import report of the whole corpus.
    This one has the same tokens and vocabulary without them. `columns=None` keeps every column. Without
    `keep_names`, the texts are numbered.
    """
    texts = part.texts
    is_last_of_text = np.diff(part.text_indices, append=-1) != 0
    contents = []
    shifts = np.empty(part.document_count, np.int64)
    bounds = [0]
    size = 0
    for document, is_last in enumerate(is_last_of_text.tolist()):
        progress.report_progress(document, part.document_count)
        start, end = part.get_document_span(document)
        ends_paragraph = is_last or texts.data.startswith(TEXT_TERMINATOR, end)
        contents.append(texts.data[start:end] + (TEXT_TERMINATOR if ends_paragraph else b"\n"))
        shifts[document] = size - start
        size += len(contents[-1])
        if is_last:
            bounds.append(size)
    text_indices = part.text_indices[is_last_of_text].tolist()
    names = [texts.names[index] for index in text_indices]
    retained_columns = part.metadata_columns if columns is None else columns
    buffer = TextBuffer(
        name=texts.name,
        data=b"".join(contents),
        bounds=np.array(bounds, np.int64),
        names=tuple(names if keep_names else (f"Text {index + 1}" for index in range(len(names)))),
        metadata={
            column: tuple(values[index] for index in text_indices)
            for column, values in texts.metadata.items()
            if column in retained_columns and column not in part.edited_columns
        },
        is_single_text=texts.is_single_text,
        cleaning_patterns=texts.cleaning_patterns,
    )
    token_shifts = np.repeat(shifts, np.diff(part.document_bounds))
    spans = (part.spans + token_shifts[:, None]).astype(np.uint32)
    edited_columns = {
        name: MetadataColumn.from_strings(name, column.to_strings())  # without other documents' values
        for name, column in part.edited_columns.items()
        if column is not None and name in retained_columns
    }
    return replace(
        part, texts=buffer, spans=spans, excluded=(), edited_columns=edited_columns, original_numbers=None
    )
