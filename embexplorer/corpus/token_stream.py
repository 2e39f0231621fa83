"""The token sequence that word vectors are trained on: a corpus without its rare words and stop words."""

import numpy as np

from embexplorer.core.arrays import compute_bounds
from embexplorer.core.mapped_memory import release_pages
from embexplorer.core.parallel.kernels import compile_kernel
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.vocabulary import FilteredVocabulary

SENTENCE_BREAK = -1  # precedes and follows every sentence, so a context window needs no other bounds check


def build_token_stream(corpus: Corpus, filtered: FilteredVocabulary) -> np.ndarray:
    """Return the tokens of `corpus` as int32 ids in `filtered`, with SENTENCE_BREAK around each sentence."""
    stream = np.empty(filtered.vocabulary.counts.sum() + corpus.sentence_count + 1, np.int32)
    _fill_stream(corpus.ids, corpus.sentence_bounds, filtered.new_ids, stream)
    release_pages(corpus.ids)
    return stream


def group_positions_by_word(ids: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return (positions, bounds): word w occurs in `ids` at positions[bounds[w]:bounds[w + 1]].

    `counts` holds the number of occurrences of each word. SENTENCE_BREAK is ignored.
    """
    bounds = compute_bounds(counts)
    positions = np.empty(bounds[-1], np.uint32)
    _sort_positions(ids, bounds[:-1].copy(), positions)
    return positions, bounds


@compile_kernel
def _sort_positions(ids: np.ndarray, write_indices: np.ndarray, positions: np.ndarray) -> None:
    """Fill `positions` by counting sort. `write_indices` holds the next output index of each word."""
    for i in range(len(ids)):
        if ids[i] != SENTENCE_BREAK:
            word_id = np.uint32(ids[i])
            positions[np.uint64(write_indices[word_id])] = i
            write_indices[word_id] += 1


@compile_kernel
def _fill_stream(
    ids: np.ndarray, sentence_bounds: np.ndarray, new_ids: np.ndarray, stream: np.ndarray
) -> None:
    """Write `ids`, mapped through `new_ids`, to `stream`. Words that map to -1 are omitted."""
    stream[0] = SENTENCE_BREAK
    length = 1
    for sentence in range(len(sentence_bounds) - 1):
        for i in range(sentence_bounds[sentence], sentence_bounds[sentence + 1]):
            word_id = new_ids[np.uint32(ids[np.uint64(i)])]
            stream[np.uint64(length)] = word_id
            length += word_id >= 0  # branch-free: the next write overwrites a removed word
        stream[length] = SENTENCE_BREAK
        length += 1
