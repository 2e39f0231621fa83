"""The regions of a map at several zoom levels, named by their key words or their typical words."""

import numpy as np

from embexplorer.analysis.clusters import find_typical_ids
from embexplorer.analysis.content_words import get_content_mask
from embexplorer.analysis.kmeans import sample_indices
from embexplorer.analysis.projection import Region
from embexplorer.analysis.topics import find_key_word_ids, get_word_weights
from embexplorer.core import progress
from embexplorer.core.parallel.thread_pool import map_parallel, split_range
from embexplorer.corpus.corpus import Corpus
from embexplorer.vectors.model import WordVectors

_REGION_COUNTS = (8, 24, 72, 216, 648)  # of each level
_MIN_MEAN_SIZE = 8  # points in a region; a level with smaller regions is omitted
_MAX_LINKED_POINTS = 2500  # Ward's method is quadratic, so the other points join their nearest sampled one
_CHUNK_SIZE = 20_000  # points
_NAME_WORD_COUNT = 3
_RANKED_WORD_COUNT = 8  # those from which a name's words are selected
_MIN_NAMING_DOCUMENTS = 3
_MIN_DOCUMENT_SHARE = 0.5  # of a region's proportional share; one with fewer is named by its words
_WORDS_PER_CANDIDATE = 10  # only the most frequent tenth of a region's words may name it
_CANDIDATE_LIMITS = (6, 40)


def find_regions(
    coordinates: np.ndarray,
    vectors: WordVectors,
    word_ids: np.ndarray,
    corpus: Corpus | None,
    documents: np.ndarray,
) -> tuple[tuple[Region, ...], ...]:
    """Return nested levels of regions, the coarsest first, each with its largest region first.

    `coordinates` has a row for each of the ascending `word_ids`, and then for each of `documents`.
    """
    is_content_word = get_content_mask(vectors.vocabulary)[word_ids]
    levels = []
    for assignments in _partition_points(coordinates):
        word_assignments, document_assignments = np.split(assignments, [len(word_ids)])
        sizes = np.bincount(assignments)
        key_words = _find_key_words(corpus, documents, document_assignments, sizes)
        regions = []
        for region in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].tolist():
            progress.check_cancelled()
            words = key_words.get(region) or _find_typical_words(
                vectors, word_ids[(word_assignments == region) & is_content_word]
            )
            if words:
                x, y = np.median(coordinates[assignments == region], axis=0).tolist()
                regions.append(Region(_select_name_words(words), x, y, int(sizes[region])))
        if regions:
            levels.append(tuple(regions))
    return tuple(levels)


def _partition_points(coordinates: np.ndarray) -> list[np.ndarray]:
    """Return each point's region at each level: cuts of one tree, built by Ward's method."""
    from scipy.cluster.hierarchy import fcluster, ward
    from scipy.spatial import KDTree

    region_counts = [count for count in _REGION_COUNTS if count * _MIN_MEAN_SIZE <= len(coordinates)]
    if not region_counts:
        return []
    sample = coordinates[sample_indices(len(coordinates), _MAX_LINKED_POINTS, np.random.default_rng(0))]
    tree = ward(sample)
    progress.check_cancelled()
    index = KDTree(sample)
    chunks = split_range(len(coordinates), _CHUNK_SIZE)
    nearest = np.concatenate(map_parallel(lambda chunk: index.query(coordinates[slice(*chunk)])[1], chunks))
    return [fcluster(tree, count, "maxclust")[nearest] - 1 for count in region_counts]


def _find_key_words(
    corpus: Corpus | None, documents: np.ndarray, assignments: np.ndarray, sizes: np.ndarray
) -> dict[int, tuple[str, ...]]:
    """Return the key words of each region that has enough `documents`. `sizes` also count the words."""
    if corpus is None or not len(documents):
        return {}
    document_counts = np.bincount(assignments, minlength=len(sizes))
    minimums = np.maximum(_MIN_DOCUMENT_SHARE * len(documents) * sizes / sizes.sum(), _MIN_NAMING_DOCUMENTS)
    weights = get_word_weights(corpus)[documents]
    # With the whole idf in place of its root, a word that several regions share does not name any of them.
    frequencies = np.bincount(weights.indices).clip(1)
    weights.data *= np.sqrt(np.log(len(documents) / frequencies)).astype(np.float32)[weights.indices]
    word_ids = find_key_word_ids(weights, assignments, _RANKED_WORD_COUNT)
    return {
        region: corpus.vocabulary.get_words(word_ids[region])
        for region in np.flatnonzero(document_counts >= minimums).tolist()
    }


def _find_typical_words(vectors: WordVectors, word_ids: np.ndarray) -> tuple[str, ...]:
    candidates = word_ids[: np.clip(len(word_ids) // _WORDS_PER_CANDIDATE, *_CANDIDATE_LIMITS)]
    return vectors.vocabulary.get_words(find_typical_ids(vectors, candidates, _RANKED_WORD_COUNT))


def _select_name_words(ranked_words: tuple[str, ...]) -> tuple[str, ...]:
    """Return the first of `ranked_words`, with single characters last, and none that extends another."""
    words: list[str] = []
    for word in sorted(ranked_words, key=lambda word: len(word) == 1):
        if not any(word.startswith(other) or other.startswith(word) for other in words):
            words.append(word)
    return tuple(words[:_NAME_WORD_COUNT])
