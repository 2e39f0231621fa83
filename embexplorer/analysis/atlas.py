"""The UMAP layout of every word, every document or both, with its named regions and its neighbour recall."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from embexplorer.analysis.documents import DocumentVectors, get_document_vectors, map_corpus_words
from embexplorer.analysis.kmeans import project_points
from embexplorer.analysis.neighbour_graph import Neighbours, find_largest_cells, find_neighbours
from embexplorer.analysis.projection import Atlas, Projection
from embexplorer.analysis.recall import MIN_POINT_COUNT, NeighbourRecall, measure_recall
from embexplorer.analysis.regions import find_regions
from embexplorer.analysis.topics import get_word_weights
from embexplorer.analysis.umap import NEIGHBOUR_COUNT, compute_layout, compute_memberships
from embexplorer.analysis.unit_vectors import SPARSE_RANK, get_dense_unit_vectors
from embexplorer.core import progress
from embexplorer.core.arrays import normalise_rows
from embexplorer.core.cache import cache_result
from embexplorer.core.errors import UserError
from embexplorer.core.memory import require_memory
from embexplorer.core.messages import Message
from embexplorer.core.parallel.thread_pool import single_blas_thread
from embexplorer.corpus.corpus import Corpus
from embexplorer.vectors.model import WordVectors

if TYPE_CHECKING:
    from scipy.sparse import csr_array

KEY_WORD_COUNT = 10  # the words that each document is linked to
# The terms of the peak memory.
_BASE_BYTES = 30_000_000  # the distances of Ward's method, and the blocks of cosines
_BYTES_PER_POINT = 1300  # up to 30 edges, in the operands and the result of the fuzzy union
_BYTES_PER_COORDINATE = 12  # the unit vectors, their nonzero rows, and a temporary copy
_BYTES_PER_TOKEN = 12  # the documents' word weights, and their temporary copies
_DOCUMENT_EDGE_WEIGHT = 0.6  # beside words; at 1, documents form clusters of their own that repel the words


@dataclass(frozen=True, eq=False)
class _PointSet:
    """The words or the documents that have a nonzero vector."""

    indices: np.ndarray  # ascending, into all `total_count` words or documents
    vectors: np.ndarray  # (indices, dimensions) float32 unit rows
    total_count: int

    @classmethod
    def from_matrix(cls, matrix: np.ndarray) -> _PointSet:
        indices = np.flatnonzero(matrix.any(axis=1))
        return cls(indices, normalise_rows(matrix[indices]).astype(np.float32, copy=False), len(matrix))

    def __len__(self) -> int:
        return len(self.indices)

    def expand_coordinates(self, coordinates: np.ndarray) -> np.ndarray:
        """Return a row for every word or document: that of `coordinates`, or NaN if it is not in the set."""
        expanded = np.full((self.total_count, 2), np.nan, np.float32, order="F")
        expanded[self.indices] = coordinates
        return expanded

    def measure_recall(self, expanded: np.ndarray) -> NeighbourRecall | None:
        """Return the recall of the `expanded` coordinates, or None if there are too few points."""
        return measure_recall(self.vectors, expanded[self.indices]) if len(self) >= MIN_POINT_COUNT else None


@cache_result
def project_by_umap(vectors: WordVectors, corpus: Corpus | None, has_words: bool, seed: int) -> Projection:
    """Project the documents of `corpus` unless it is None, and the words of `vectors` if `has_words`.

    While the layout converges, a Projection is published whenever the monitor requests a snapshot.
    """
    require_memory(
        estimate_umap_memory(vectors, corpus, has_words),
        Message("Laying out by UMAP"),
        Message("Raise the minimum count, or use SVD."),
    )
    progress.start_stage(Message("Preparing the vectors"))
    no_rows = np.zeros((0, 1))
    document_vectors = None if corpus is None else get_document_vectors(corpus, vectors)
    documents = _PointSet.from_matrix(no_rows if document_vectors is None else document_vectors.matrix)
    progress.check_cancelled()
    words = _PointSet.from_matrix(get_dense_unit_vectors(vectors) if has_words else no_rows)
    words = replace(words, total_count=len(vectors))
    if len(words) + len(documents) < 2:
        raise UserError(
            Message(
                "UMAP needs at least two words or documents with nonzero vectors, got {count}. "
                "Add more text.",
                count=len(words) + len(documents),
            )
        )

    def create_projection(coordinates: np.ndarray) -> Projection:
        return Projection(
            words.expand_coordinates(coordinates[: len(words)]),
            ("UMAP 1", "UMAP 2"),
            words.indices,
            documents.expand_coordinates(coordinates[len(words) :]),
            atlas=Atlas(seed),
        )

    def publish_snapshot(coordinates: np.ndarray) -> None:
        if progress.get_current().is_snapshot_requested:
            progress.publish_snapshot(create_projection(coordinates))

    rng = np.random.default_rng(seed)
    with single_blas_thread:
        progress.start_stage(Message("Finding the nearest neighbours"))
        memberships, initial = _build_graph(words, documents, document_vectors, rng)
        progress.start_stage(Message("Laying out by UMAP"))
        coordinates = compute_layout(memberships, initial, rng, publish_snapshot)
        progress.start_stage(Message("Naming the regions"))
        projection = create_projection(coordinates)
        atlas = Atlas(
            seed,
            find_regions(coordinates, vectors, words.indices, corpus, documents.indices),
            words.measure_recall(projection.word_coordinates),
            documents.measure_recall(projection.document_coordinates),
        )
    return replace(projection, atlas=atlas)


def estimate_umap_memory(vectors: WordVectors, corpus: Corpus | None, has_words: bool) -> int:
    """Return the bytes that `project_by_umap` allocates at its peak, for the same arguments."""
    point_count = (len(vectors) if has_words else 0) + (0 if corpus is None else corpus.document_count)
    dimensions = SPARSE_RANK if vectors.is_sparse else vectors.dimensions
    point_bytes = point_count * (_BYTES_PER_POINT + _BYTES_PER_COORDINATE * dimensions)
    return _BASE_BYTES + point_bytes + (0 if corpus is None else _BYTES_PER_TOKEN * corpus.token_count)


def measure_word_recall(projection: Projection, vectors: WordVectors) -> NeighbourRecall | None:
    """Return the recall of the words that have coordinates in `projection`, or None if there are too few."""
    is_mapped = np.isfinite(projection.word_coordinates).all(axis=1)
    points = _PointSet.from_matrix(get_dense_unit_vectors(vectors) * is_mapped[:, None])
    return points.measure_recall(projection.word_coordinates)


def measure_document_recall(
    projection: Projection, documents: DocumentVectors, document: int
) -> NeighbourRecall:
    """Return the recall of the index `document` alone, which must have coordinates in `projection`."""
    points = _PointSet.from_matrix(documents.matrix)
    coordinates = projection.document_coordinates[points.indices]
    return measure_recall(points.vectors, coordinates, np.searchsorted(points.indices, [document]))


def _build_graph(
    words: _PointSet, documents: _PointSet, document_vectors: DocumentVectors | None, rng: np.random.Generator
) -> tuple[csr_array, np.ndarray]:
    """Return the edge weights and the initial coordinates of `words`, followed by `documents`.

    A document is far more similar to other documents than to any word, so one search over both would give
    two separate maps. Each set is therefore searched alone, and the two are joined by key words.
    """
    from scipy.sparse import block_array

    point_sets = [points for points in (words, documents) if len(points)]
    graphs = [
        compute_memberships(find_neighbours(points.vectors, NEIGHBOUR_COUNT, rng), len(points))
        for points in point_sets
    ]
    progress.check_cancelled()
    initial = project_points(point_sets[0].vectors)
    if document_vectors is None or len(point_sets) == 1:
        return graphs[0], initial
    progress.check_cancelled()
    links = compute_memberships(_find_key_words(words, documents, document_vectors), len(words))
    progress.check_cancelled()
    graph = block_array([[graphs[0], None], [links, _DOCUMENT_EDGE_WEIGHT * graphs[1]]], format="csr")
    document_initial = links @ initial / links.sum(axis=1).clip(1e-9)[:, None]
    return graph, np.concatenate([initial, document_initial])


def _find_key_words(words: _PointSet, documents: _PointSet, document_vectors: DocumentVectors) -> Neighbours:
    """Return the content words of highest weight in each of `documents`, as indices into `words`."""
    corpus = document_vectors.corpus
    vectors = document_vectors.vectors
    word_ids = map_corpus_words(vectors.vocabulary, corpus, vectors.lookup.corpus_vocabulary is None)
    columns = np.flatnonzero(np.isin(word_ids, words.indices))
    cells = find_largest_cells(get_word_weights(corpus)[documents.indices][:, columns], KEY_WORD_COUNT)
    rows = np.searchsorted(words.indices, word_ids[columns])
    return cells._replace(indices=rows[cells.indices]) if len(rows) else cells
