"""Usage vectors: each occurrence of a word, as the weighted mean of the vectors of its context words.

One model serves the whole corpus, so nothing is retrained (Khodak et al., 2018).
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from embexplorer.analysis.content_words import get_content_mask
from embexplorer.analysis.documents import map_corpus_words
from embexplorer.analysis.unit_vectors import get_dense_unit_vectors
from embexplorer.core import progress
from embexplorer.core.arrays import concatenate_ranges, find_top_indices, normalise_rows
from embexplorer.core.cache import cache_result
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.core.parallel.kernels import compile_vector_kernel
from embexplorer.core.parallel.thread_pool import split_range
from embexplorer.corpus.concordance import get_token_positions
from embexplorer.corpus.corpus import Corpus
from embexplorer.vectors.model import WordVectors

CONTEXT_WINDOW = 10  # tokens on each side of a use, within its document
SMOOTHING = 1e-3  # the relative frequency at which a context word has half the full weight
_MAX_CANDIDATE_WORDS = 5000
_CHUNK_SIZE = 20_000  # uses processed between two checks for cancellation


def weight_contexts(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the weight of each word, from its corpus frequency in `counts`, and of each distance from a use.

    A word's weight is its smooth inverse frequency (Arora, Liang and Ma, 2017). Element i of the second array
    is for a distance of i + 1 tokens. It falls linearly, as in word2vec, and its length is the window.
    """
    return SMOOTHING / (SMOOTHING + counts / counts.sum()), np.linspace(1, 0, CONTEXT_WINDOW, endpoint=False)


@dataclass(frozen=True, eq=False)
class UsageSpace:
    """The context vectors of the words of `corpus`. Word ids are those of the corpus."""

    corpus: Corpus
    rows: np.ndarray  # (corpus words,): each word's row of `matrix`, or -1 if it has no vector
    matrix: np.ndarray  # (words with a vector, dimensions) float32: centred and weighted
    distance_weights: np.ndarray  # (window,) float32

    def find_uses(self, word: str) -> tuple[int, np.ndarray]:
        """Return the id of the typed `word`, and its token positions. It needs no vector of its own."""
        vocabulary = self.corpus.vocabulary
        word_id = vocabulary.ids[self.corpus.create_lookup(vocabulary).require_word(word)]
        return word_id, get_token_positions(self.corpus, word_id).astype(np.int64)

    def sum_uses(
        self, positions: np.ndarray, bins: np.ndarray, bin_count: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Add the usage vector of each of the ascending token `positions` to its element of `bins`.

        Returns the (bin_count, dimensions) sums, and a mask of the positions that have a usage vector: those
        with another word that has a vector in their window.
        """
        sums = np.zeros((bin_count, self.matrix.shape[1]), np.float32)
        has_vector = np.zeros(len(positions), bool)
        arrays = positions, *self._find_windows(positions), bins.astype(np.int64), has_vector
        for start, stop in split_range(len(positions), _CHUNK_SIZE):
            progress.check_cancelled()
            chunks = (array[start:stop] for array in arrays)
            _add_usage_vectors(self.corpus.ids, self.rows, self.matrix, self.distance_weights, sums, *chunks)
        return sums, has_vector

    def embed_uses(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return those of the token `positions` that have a usage vector, and their unit vectors."""
        usage_vectors, has_vector = self.sum_uses(positions, np.arange(len(positions)), len(positions))
        return positions[has_vector], usage_vectors[has_vector]

    def find_documents(self, positions: np.ndarray) -> np.ndarray:
        """Return the index of the document that contains each of the token `positions`."""
        return np.searchsorted(self.corpus.document_bounds, positions, side="right") - 1

    def select_uses_near(self, positions: np.ndarray, context: str) -> np.ndarray:
        """Return those of the token `positions` whose window contains the content word `context`."""
        word_ids, use_indices = self._list_context_words(positions)
        return positions[np.unique(use_indices[word_ids == self.corpus.vocabulary.ids[context]])]

    def find_nearest_words(self, directions: np.ndarray, excluded_id: int, k: int) -> list[tuple[str, ...]]:
        """Return the `k` frequent content words nearest to each of `directions`, except `excluded_id`."""
        word_ids, unit_vectors = self._candidates
        cosines = directions.astype(np.float32) @ unit_vectors.T
        cosines[:, word_ids == excluded_id] = -np.inf
        return [self.corpus.vocabulary.get_words(word_ids[find_top_indices(row, k)]) for row in cosines]

    def find_distinctive_words(
        self, positions: np.ndarray, labels: np.ndarray, directions: np.ndarray, k: int
    ) -> list[tuple[str, ...]]:
        """Return each label's `k` context words that most move its uses along its row of `directions`.

        `labels` has the label of each of `positions`. A word's score is its excess frequency in the label's
        windows, over those of the other labels, times its vector's component in the direction.
        """
        counts = self._count_context_words(positions, labels, len(directions))
        use_counts = np.bincount(labels, minlength=len(directions))
        total_counts = counts.sum(axis=0)
        counts.data[counts.data == 1] = 0  # a word must be repeated
        counts.eliminate_zeros()
        word_lists = []
        for label, (use_count, direction) in enumerate(zip(use_counts, directions, strict=True)):
            progress.check_cancelled()
            cells = slice(counts.indptr[label], counts.indptr[label + 1])
            word_ids = counts.indices[cells]
            other_rates = (total_counts[word_ids] - counts.data[cells]) / max(len(positions) - use_count, 1)
            excess = counts.data[cells] / use_count - other_rates
            components = self.matrix[self.rows[word_ids]] @ direction.astype(np.float32)
            scores = np.where((excess > 0) & (components > 0), excess * components, -np.inf)
            word_lists.append(self.corpus.vocabulary.get_words(word_ids[find_top_indices(scores, k)]))
        return word_lists

    @cached_property
    def content_mask(self) -> np.ndarray:
        """For each word of the corpus, whether it is a content word with a vector."""
        return get_content_mask(self.corpus.vocabulary) & (self.rows >= 0)

    @cached_property
    def _candidates(self) -> tuple[np.ndarray, np.ndarray]:
        """The ids and unit vectors of the words that may describe a meaning."""
        word_ids = np.flatnonzero(self.content_mask)[:_MAX_CANDIDATE_WORDS]
        return word_ids, normalise_rows(self.matrix[self.rows[word_ids]])

    def _find_windows(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the start and the exclusive end of the window around each of `positions`."""
        bounds = self.corpus.document_bounds
        documents = self.find_documents(positions)
        window = len(self.distance_weights)
        starts = np.maximum(positions - window, bounds[documents])
        return starts, np.minimum(positions + window + 1, bounds[documents + 1])

    def _count_context_words(self, positions: np.ndarray, labels: np.ndarray, label_count: int) -> Any:
        """Return the CSR matrix of each label's counts of the content words in the windows of `positions`."""
        from scipy.sparse import csr_array

        shape = label_count, len(self.rows)
        counts = csr_array(shape, dtype=np.int64)
        for start, stop in split_range(len(positions), _CHUNK_SIZE):
            progress.check_cancelled()
            word_ids, use_indices = self._list_context_words(positions[start:stop])
            cells = word_ids, labels[start + use_indices]
            # Transposing sorts each label's words in linear time.
            counts += csr_array((np.ones(len(word_ids), np.int64), cells), shape[::-1]).T
        return counts

    def _list_context_words(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the id of each content word in the windows of `positions`, and the index of its window."""
        starts, ends = self._find_windows(positions)
        use_indices = np.repeat(np.arange(len(positions)), ends - starts)
        word_ids = self.corpus.ids[concatenate_ranges(starts, ends)]
        is_context = self.content_mask[word_ids] & (word_ids != self.corpus.ids[positions][use_indices])
        return word_ids[is_context], use_indices[is_context]


@cache_result
def get_usage_space(vectors: WordVectors, corpus: Corpus) -> UsageSpace:
    """Return the context vectors that `vectors`, from any text or file, give the words of `corpus`."""
    vectors = vectors.include_corpus(corpus)
    model_ids = map_corpus_words(vectors.vocabulary, corpus, vectors.lookup.corpus_vocabulary is None)
    has_vector = (model_ids >= 0) & (vectors.norms[model_ids] > 0)
    if not has_vector.any():
        raise UserError(
            Message(
                "{model} has a vector for no word of {corpus}. Use a model of the corpus's language.",
                model=vectors.title,
                corpus=corpus.name,
            )
        )
    counts = corpus.vocabulary.counts
    word_weights, distance_weights = weight_contexts(counts)
    matrix = get_dense_unit_vectors(vectors)[model_ids[has_vector]].astype(np.float32, copy=False)
    # Every context shares the corpus's mean vector, which would make all uses look alike.
    masses = (counts * word_weights)[has_vector]
    matrix -= (masses / masses.sum()).astype(np.float32) @ matrix
    matrix *= word_weights[has_vector, None].astype(np.float32)
    rows = np.where(has_vector, np.cumsum(has_vector) - 1, -1).astype(np.int32)
    return UsageSpace(corpus, rows, np.ascontiguousarray(matrix), distance_weights.astype(np.float32))


@compile_vector_kernel
def _add_usage_vectors(
    ids: np.ndarray,
    rows: np.ndarray,
    matrix: np.ndarray,
    distance_weights: np.ndarray,
    sums: np.ndarray,
    positions: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    bins: np.ndarray,
    has_vector: np.ndarray,
) -> None:
    """Add each use's unit vector to its row of `sums`. Other uses of the same word are not context."""
    dimensions = matrix.shape[1]
    total = np.empty(dimensions, np.float32)
    for use in range(len(positions)):
        position = positions[use]
        total[:] = 0
        for i in range(starts[use], ends[use]):
            row = rows[ids[i]]
            if row >= 0 and ids[i] != ids[position]:
                weight = distance_weights[abs(i - position) - 1]
                vector = matrix[row]
                for j in range(dimensions):
                    total[j] += weight * vector[j]
        squared_norm = np.float32(0)
        for j in range(dimensions):
            squared_norm += total[j] * total[j]
        if squared_norm > 0:
            has_vector[use] = True
            scale = np.float32(1) / np.sqrt(squared_norm)
            output = sums[bins[use]]
            for j in range(dimensions):
                output[j] += scale * total[j]
