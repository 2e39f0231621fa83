"""Corpus evidence for a similarity: the contexts that two words share, and those that only one has."""

import numpy as np

from embexplorer.analysis.cells import Cell
from embexplorer.analysis.content_words import get_content_mask
from embexplorer.core.arrays import find_top_indices
from embexplorer.core.explanation import Supplement
from embexplorer.core.messages import Message, join_messages
from embexplorer.corpus.source import Source
from embexplorer.vectors.matrix import Matrix
from embexplorer.vectors.methods.ppmi import PPMI

_MAX_CONTEXTS = 6  # in each list


def explain_shared_contexts(
    source: Source, settings: PPMI, first_word: str, second_word: str, note: str = ""
) -> tuple[Supplement, ...]:
    """List the strongest contexts of both words, of only `first_word`, and of only `second_word`.

    `settings` are resolved, and `note` is appended to the first list's note. Empty lists are omitted.
    """
    ppmi = settings.get_ppmi(source)
    if first_word not in ppmi.rows or second_word not in ppmi.rows:
        return ()
    counts = settings.get_counts(source)
    candidate_mask = get_content_mask(ppmi.columns).copy()
    own_columns = [ppmi.columns.ids[word] for word in (first_word, second_word) if word in ppmi.columns]
    candidate_mask[own_columns] = False

    def list_contexts(title: Message, word: str, scores: np.ndarray, list_note: str = "") -> Supplement:
        ids = np.flatnonzero((scores > 0) & candidate_mask)
        contexts = ppmi.columns.get_words(ids[find_top_indices(scores[ids], _MAX_CONTEXTS)])
        items = tuple(Cell(source, settings, word, context).list_item for context in contexts)
        return Supplement(title, items, list_note)

    first_scores = _score_contexts(ppmi, counts, first_word)
    second_scores = _score_contexts(ppmi, counts, second_word)
    supplements = (
        list_contexts(
            Message("Why similar? Both go with"),
            first_word,
            np.minimum(first_scores, second_scores),
            join_messages([Message("The figures are PPMI with “{word}”.", word=first_word), note]),
        ),
        list_contexts(
            Message("Only “{word}” goes with", word=first_word),
            first_word,
            np.where(_get_dense_row(counts, second_word) == 0, first_scores, 0),
        ),
        list_contexts(
            Message("Only “{word}” goes with", word=second_word),
            second_word,
            np.where(_get_dense_row(counts, first_word) == 0, second_scores, 0),
        ),
    )
    return tuple(supplement for supplement in supplements if supplement.items)


def _score_contexts(ppmi: Matrix, counts: Matrix, word: str) -> np.ndarray:
    """Return PPMI × ln(1 + count) of `word` with every context.

    PPMI alone would rank chance co-occurrences with rare words first, and counts alone function words.
    """
    return _get_dense_row(ppmi, word) * np.log1p(_get_dense_row(counts, word))


def _get_dense_row(matrix: Matrix, word: str) -> np.ndarray:
    columns, values = matrix.get_row(matrix.rows.ids[word])
    row = np.zeros(len(matrix.columns), np.float32)
    row[columns] = values
    return row
