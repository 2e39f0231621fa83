"""The contexts of arbitrary hits, counted as a row of the co-occurrence matrix is."""

import numpy as np

from embexplorer.core.parallel.kernels import compile_kernel
from embexplorer.corpus.concordance import Concordance
from embexplorer.vectors.methods.counts import Counts


def count_contexts(hits: Concordance, settings: Counts) -> np.ndarray:
    """Return the weighted count of each of the matrix's contexts in the windows around `hits`."""
    return _scan_hits(hits, settings, -1, 0)[0]


def find_context_pairs(hits: Concordance, settings: Counts, context_id: int) -> Concordance:
    """Return one co-occurrence for each time that the column `context_id` is in the window of a hit."""
    _, _, pair_count = _scan_hits(hits, settings, context_id, 0)
    _, pairs, _ = _scan_hits(hits, settings, context_id, pair_count)
    return Concordance(hits.corpus, pairs[:, 0], pairs[:, 1], pairs[:, 2])


def _scan_hits(
    hits: Concordance, settings: Counts, context_id: int, capacity: int
) -> tuple[np.ndarray, np.ndarray, int]:
    """Return the counts of all contexts, the first `capacity` pairs with `context_id`, and their number."""
    corpus = hits.corpus
    filtered = corpus.filter_vocabulary(settings.effective_min_count)
    counts = np.zeros(len(filtered.vocabulary))
    pairs = np.empty((capacity, 3), np.uint32)
    sentences = np.searchsorted(corpus.sentence_bounds, hits.first_tokens, side="right") - 1
    pair_count = _scan_windows(
        corpus.ids,
        filtered.new_ids,
        np.column_stack([hits.first_tokens, hits.last_tokens]).astype(np.int64),
        corpus.sentence_bounds[np.column_stack([sentences, sentences + 1])],
        settings.get_distance_weights(),
        context_id,
        counts,
        pairs,
    )
    return counts, pairs, pair_count


@compile_kernel
def _scan_windows(
    ids: np.ndarray,
    new_ids: np.ndarray,
    hit_ranges: np.ndarray,
    sentence_ranges: np.ndarray,
    distance_weights: np.ndarray,
    context_id: int,
    counts: np.ndarray,
    pairs: np.ndarray,
) -> int:
    """Fill `counts`, and `pairs` with (first token, last token, distance); return the number of pairs.

    Both range arrays have shape (hits, 2). A hit's end is inclusive, and its sentence's end is exclusive.
    """
    pair_count = 0
    for hit in range(len(hit_ranges)):
        for side in range(2):
            step = 2 * side - 1
            position = hit_ranges[hit, side] + step
            distance = 0
            while (
                distance < len(distance_weights)
                and sentence_ranges[hit, 0] <= position < sentence_ranges[hit, 1]
            ):
                context = new_ids[ids[position]]
                if context >= 0:
                    counts[context] += distance_weights[distance]
                    distance += 1
                    if context == context_id:
                        if pair_count < len(pairs):
                            pairs[pair_count, 0] = min(position, hit_ranges[hit, 0])
                            pairs[pair_count, 1] = max(position, hit_ranges[hit, 1])
                            pairs[pair_count, 2] = distance
                        pair_count += 1
                position += step
    return pair_count
