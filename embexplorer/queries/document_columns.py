"""The documents that a user names as the columns of a term-document matrix."""

import re

import numpy as np

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.vocabulary import Vocabulary

_SEPARATORS = re.compile(r"[,，、;；]")


def find_document_columns(text: str, names: Vocabulary, corpus: Corpus) -> np.ndarray:
    """Return the ascending indices of the documents that the comma-separated entries of `text` describe.

    An entry is one of `names` or, failing that, part of a name or a whole metadata value of `corpus`.
    Case is ignored. Raises UserError if an entry describes no document.
    """
    folded_names = [name.casefold() for name in names.words]
    entries = [text] if text.strip().casefold() in folded_names else _SEPARATORS.split(text)
    is_selected = np.zeros(len(names), bool)
    for entry in filter(None, map(str.strip, entries)):
        is_match = _match_entry(entry.casefold(), folded_names, corpus)
        if not is_match.any():
            raise UserError(
                Message(
                    "These columns are documents, and none has “{entry}” in its name or as a metadata value. "
                    "Type a name such as “{example}”, or clear Columns. Words go in Rows.",
                    entry=entry,
                    example=names.words[0],
                )
            )
        is_selected |= is_match
    return np.flatnonzero(is_selected) if is_selected.any() else np.arange(len(names))


def _match_entry(entry: str, names: list[str], corpus: Corpus) -> np.ndarray:
    """Return a mask of the documents that `entry` describes. `entry` and `names` are case-folded."""
    if entry in names:
        return np.array([name == entry for name in names])
    is_match = np.array([entry in name for name in names])
    for column in corpus.metadata_columns:
        is_match |= [value.casefold() == entry for value in corpus.get_metadata_column(column).tolist()]
    return is_match
