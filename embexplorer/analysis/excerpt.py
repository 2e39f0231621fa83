"""Selection of the few rows and columns of a large matrix that are most informative to display."""

from collections.abc import Sequence

import numpy as np

from embexplorer.analysis.content_words import find_frequent_content_ids, get_content_mask
from embexplorer.core.arrays import find_top_indices
from embexplorer.vectors.matrix import Matrix
from embexplorer.vectors.model import WordVectors

ROW_COUNT = 10
COLUMN_COUNT = 12
_MAX_FULL_SIZE = 14  # an axis up to this length is displayed in full
_MIN_RELIABLE_COUNT = 20  # the high PMI of a rarer context is mostly due to chance


def select_rows(matrix: Matrix, vectors: WordVectors | None, words: Sequence[str]) -> np.ndarray:
    """Return the row indices of `words` in `matrix`.

    A single word is followed by its nearest neighbours in `vectors`. Without one, frequent words are used.
    """
    if len(matrix.rows) <= _MAX_FULL_SIZE:
        return np.arange(len(matrix.rows))
    if len(words) <= 1 and vectors is not None:
        candidates = dict.fromkeys([*words, *_find_related_words(vectors, words)])
        words = [word for word in candidates if word in matrix.rows][:ROW_COUNT]
    rows = [matrix.rows.ids[word] for word in words if word in matrix.rows]
    return np.array(rows or range(ROW_COUNT))


def _find_related_words(vectors: WordVectors, words: Sequence[str]) -> Sequence[str]:
    """Return the neighbours of `words`, or the most frequent content words if they have none.

    Among the neighbours of a content word, function words come last.
    """
    known_words = [word for word in words if word in vectors.vocabulary and vectors[word].any()]
    related = [
        neighbour.word for word in known_words for neighbour in vectors.neighbours(word, 4 * ROW_COUNT)
    ]
    content_mask = get_content_mask(vectors.vocabulary)
    ids = vectors.vocabulary.ids
    if all(content_mask[ids[word]] for word in known_words):
        related.sort(key=lambda word: not content_mask[ids[word]])
    return related or vectors.vocabulary.get_words(find_frequent_content_ids(vectors, ROW_COUNT))


def select_columns(weights: Matrix, rows: np.ndarray, has_word_columns: bool = True) -> np.ndarray:
    """Return the indices of the columns of `weights` with the largest sums over the row indices `rows`.

    If `has_word_columns`, three preferences outrank the sum. In order: the word is not one of the rows, it is
    a content word, and it is not rare. They are not filters, so a small corpus still fills the excerpt.
    """
    if len(weights.columns) <= _MAX_FULL_SIZE:
        return np.arange(len(weights.columns))
    scores = np.ones(len(rows)) @ weights.values[rows]
    ids = np.flatnonzero(scores > 0)
    if not len(ids):
        return np.arange(COLUMN_COUNT)
    scores = scores[ids]
    if has_word_columns:
        priorities = np.full(len(ids), 4)
        if weights.rows is weights.columns:
            priorities[np.isin(ids, rows)] = 0
        priorities[get_content_mask(weights.columns)[ids]] += 2
        priorities[weights.columns.counts[ids] >= _MIN_RELIABLE_COUNT] += 1
        scores += priorities * (scores.max() + 1)
    return ids[find_top_indices(scores, COLUMN_COUNT)]
