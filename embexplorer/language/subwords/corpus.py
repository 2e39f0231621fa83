"""A corpus whose tokens are subwords, so that models count and train on it as on any other."""

from dataclasses import dataclass, field

import numpy as np

from embexplorer.core.arrays import compute_bounds, concatenate_ranges
from embexplorer.core.cache import cache_result
from embexplorer.core.parallel.kernels import compile_kernel
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.vocabulary import SPACE_TOKEN, Vocabulary
from embexplorer.language.subwords.bpe import Subwords, segment_vocabulary


@dataclass(frozen=True, eq=False, repr=False)
class SubwordCorpus(Corpus):
    """Its vocabulary ends with the pieces of count 0: only longer pieces occur, but new words need them."""

    subwords: Subwords = field(kw_only=True)


@cache_result
def convert_to_subwords(corpus: Corpus, merge_count: int) -> SubwordCorpus:
    """Return `corpus` with each word split by the `merge_count` merges that are learned from it."""
    segmented = segment_vocabulary(corpus, merge_count)
    starts = np.flatnonzero(segmented.ids >= 0)
    piece_ids = segmented.ids[starts]
    word_bounds = np.searchsorted(starts, segmented.bounds)
    piece_counts = np.diff(word_bounds)
    weights = np.repeat(corpus.vocabulary.counts, piece_counts)
    counts = np.bincount(piece_ids, weights, len(segmented.pieces)).astype(np.int64)
    order = np.argsort(-counts, kind="stable")
    vocabulary = Vocabulary(segmented.pieces, counts, corpus.vocabulary.language).select_words(order)
    token_bounds = compute_bounds(piece_counts[corpus.ids])
    ids = np.argsort(order).astype(np.int32)[piece_ids][
        concatenate_ranges(word_bounds[corpus.ids], word_bounds[corpus.ids + 1])
    ]
    byte_counts = np.array([len(piece.removeprefix(SPACE_TOKEN).encode()) for piece in vocabulary])
    spans = np.empty((len(ids), 2), corpus.spans.dtype)
    _divide_spans(corpus.texts.array, corpus.spans, token_bounds, byte_counts[ids], spans)
    return SubwordCorpus(
        corpus.texts,
        corpus.reading,
        vocabulary,
        ids,
        spans,
        token_bounds[corpus.sentence_bounds],
        token_bounds[corpus.document_bounds],
        corpus.excluded,
        corpus.edited_columns,
        corpus.original_numbers,
        subwords=segmented.subwords,
    )


@compile_kernel
def _divide_spans(
    data: np.ndarray, word_spans: np.ndarray, bounds: np.ndarray, byte_counts: np.ndarray, spans: np.ndarray
) -> None:
    """Fill spans[bounds[i]:bounds[i + 1]] with consecutive parts of word_spans[i], of `byte_counts` bytes.

    A normalised word may differ in length from its text in `data`, so each part ends at a whole character.
    """
    for word in range(len(word_spans)):
        offset = np.int64(word_spans[word, 0])
        end = np.int64(word_spans[word, 1])
        for index in range(bounds[word], bounds[word + 1]):
            spans[index, 0] = offset
            offset = min(offset + byte_counts[index], end)
            while offset < end and data[offset] & 0xC0 == 0x80:
                offset += 1
            spans[index, 1] = offset
        spans[bounds[word + 1] - 1, 1] = end
