"""Topics: clusters of the documents' latent semantic vectors, each named by its key words."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from embexplorer.analysis.content_words import get_content_mask
from embexplorer.analysis.kmeans import Clustering, cluster_vectors, project_points, sample_indices
from embexplorer.analysis.neighbour_graph import find_largest_columns
from embexplorer.core import progress
from embexplorer.core.arrays import find_top_indices, invert_nonzero, normalise_rows
from embexplorer.core.cache import cache_result
from embexplorer.core.errors import UserError
from embexplorer.core.memory import require_memory
from embexplorer.core.messages import Message
from embexplorer.core.parallel.thread_pool import map_parallel, single_blas_thread, split_range
from embexplorer.corpus.corpus import Corpus
from embexplorer.vectors.bag_of_words import count_bags_of_words
from embexplorer.vectors.linalg.decomposition import compute_svd
from embexplorer.vectors.linalg.sparse import scale_rows, sum_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MIN_DOCUMENTS_PER_TOPIC = 2
NEIGHBOUR_WEIGHT = 0.5
_MAX_DIMENSIONS = 100
_MIN_DIMENSIONS = 10
_DOCUMENTS_PER_DIMENSION = 5
_MAX_WORD_MIN_COUNT = 3
_MAX_NEIGHBOURS = 20
_DOCUMENTS_PER_NEIGHBOUR = 100  # so that a neighbourhood is much smaller than a topic
_MAX_NEIGHBOUR_CANDIDATES = 5000
_CHUNK_SIZE = 200  # documents
_BYTES_PER_COORDINATE = 32  # at the peak, with the copies that the decomposition and normalising make


@dataclass(frozen=True, eq=False)
class DocumentSpace:
    """The documents that have a weighted word, as sparse weights and as latent vectors."""

    documents: np.ndarray  # (points,): indices into the corpus
    weights: csr_array  # (points, corpus words) with unit rows
    vectors: np.ndarray  # (points, dimensions) with unit rows
    coordinates: np.ndarray  # (points, 2)
    neighbour_count: int


def find_key_word_ids(weights: csr_array, assignments: np.ndarray, k: int) -> list[np.ndarray]:
    """Return the `k` words whose mean weight in each cluster most exceeds that in the other documents.

    `weights` is (documents, words), and `assignments` is each document's cluster.
    """
    totals = weights.sum(axis=0)
    word_ids = []
    for cluster in range(assignments.max() + 1):
        progress.check_cancelled()
        members = np.flatnonzero(assignments == cluster)
        sums = weights[members].sum(axis=0)
        excess = sums / max(len(members), 1) - (totals - sums) / max(len(assignments) - len(members), 1)
        word_ids.append(find_top_indices(np.where(excess > 0, excess, -np.inf), k))
    return word_ids


@cache_result
def cluster_documents(corpus: Corpus, topic_count: int, seed: int) -> tuple[DocumentSpace, Clustering]:
    """Divide the documents of `corpus` into at most `topic_count` topics. It needs no trained model."""
    _require_documents(corpus.document_count, topic_count)
    space = _embed_documents(corpus)
    _require_documents(len(space.documents), topic_count)
    progress.start_stage(Message("Clustering the documents"))
    return space, cluster_vectors(space.vectors, topic_count, seed)


def _require_documents(document_count: int, topic_count: int) -> None:
    if document_count < MIN_DOCUMENTS_PER_TOPIC * topic_count:
        raise UserError(
            Message(
                "{topic_count} topics need at least {minimum} documents with distinctive words, got {count}. "
                "Ask for fewer topics, or read each paragraph as a document.",
                topic_count=topic_count,
                minimum=MIN_DOCUMENTS_PER_TOPIC * topic_count,
                count=document_count,
            )
        )


@cache_result
def _embed_documents(corpus: Corpus) -> DocumentSpace:
    weights = get_word_weights(corpus)
    documents = np.flatnonzero(sum_rows(weights, weights.data) > 0)
    if not len(documents):
        raise UserError(Message("Every document has the same content words, so there are no topics to find."))
    weights = weights[documents]
    dimensions = min(max(len(documents) // _DOCUMENTS_PER_DIMENSION, _MIN_DIMENSIONS), _MAX_DIMENSIONS)
    neighbour_count = min(len(documents) // _DOCUMENTS_PER_NEIGHBOUR, _MAX_NEIGHBOURS)
    require_memory(
        _BYTES_PER_COORDINATE * len(documents) * dimensions,
        Message("Finding the topics"),
        Message("Add a filter, so that there are fewer documents."),
    )
    with single_blas_thread:
        factors = compute_svd(weights[:, np.flatnonzero(np.bincount(weights.indices))].T.tocsr(), dimensions)
        progress.check_cancelled()
        # The square root keeps the first few dimensions from deciding every cosine.
        vectors = normalise_rows(factors.v * np.sqrt(factors.singular_values).astype(factors.v.dtype))
        vectors = vectors.astype(np.float32, copy=False)
        progress.check_cancelled()
        vectors = normalise_rows(vectors - vectors.mean(axis=0))
        if neighbour_count:
            vectors = _add_neighbours(vectors, neighbour_count)
        progress.check_cancelled()
        return DocumentSpace(documents, weights, vectors, project_points(vectors), neighbour_count)


@cache_result
def get_word_weights(corpus: Corpus) -> csr_array:
    """Return (1 + ln tf) √idf of the content words, as a (documents, corpus words) matrix with unit rows."""
    is_retained = corpus.filter_vocabulary(min(corpus.suggest_min_count(), _MAX_WORD_MIN_COUNT)).new_ids >= 0
    is_retained &= get_content_mask(corpus.vocabulary)
    columns = np.where(is_retained, np.arange(len(is_retained)), -1).astype(np.int32)
    weights = count_bags_of_words(corpus, columns, len(columns))
    document_frequencies = np.bincount(weights.indices, minlength=len(columns)).clip(1)
    root_idf = np.sqrt(np.log(corpus.document_count / document_frequencies)).astype(np.float32)
    weights.data = (1 + np.log(weights.data)) * root_idf[weights.indices]
    return scale_rows(weights, invert_nonzero(np.sqrt(sum_rows(weights, weights.data**2))))


def _add_neighbours(vectors: np.ndarray, neighbour_count: int) -> np.ndarray:
    """Move each of `vectors` towards the mean of its nearest ones, to steady a short document."""
    progress.start_stage(Message("Finding similar documents"))
    candidates = vectors[sample_indices(len(vectors), _MAX_NEIGHBOUR_CANDIDATES, np.random.default_rng(0))]

    moved = np.empty_like(vectors)

    def move_chunk(chunk: tuple[int, int]) -> None:
        rows = slice(*chunk)
        cosines = vectors[rows] @ candidates.T
        cosines[cosines > 1 - 1e-5] = -1  # the document itself, and its copies
        means = candidates[find_largest_columns(cosines, neighbour_count).indices].mean(axis=1)
        moved[rows] = normalise_rows(vectors[rows] + NEIGHBOUR_WEIGHT * means)

    map_parallel(move_chunk, split_range(len(vectors), _CHUNK_SIZE), report=True)
    return moved
