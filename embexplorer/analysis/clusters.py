"""k-means clusters of the points of a projection."""

import warnings
from dataclasses import dataclass

import numpy as np

from embexplorer.analysis.projection import Projection
from embexplorer.analysis.unit_vectors import get_dense_unit_vectors
from embexplorer.core.arrays import find_top_indices
from embexplorer.core.messages import PluralMessage
from embexplorer.vectors.model import WordVectors

_MAX_DOCUMENTS = 3000  # more documents than this are sampled at a regular stride
_RESTART_COUNT = 8
_ITERATION_COUNT = 20
_MAX_NAME_CANDIDATES = 200
_NAME_WORD_COUNT = 3
_MAX_UNTRIMMED_POINTS = 30  # a larger cluster's outline omits its outermost tenth


@dataclass(frozen=True, eq=False)
class Cluster:
    """The words and the sampled documents of one cluster."""

    name: str
    word_ids: np.ndarray
    document_indices: np.ndarray
    outline: np.ndarray  # (points, 2): the points that the drawn boundary must enclose


def find_clusters(projection: Projection, vectors: WordVectors, cluster_count: int) -> list[Cluster]:
    """Partition the core words and the documents of `projection` into at most `cluster_count` clusters.

    Clustering uses the two-dimensional coordinates. The full `vectors` are used only to name the clusters.
    """
    word_ids = projection.core_ids
    documents = np.flatnonzero(np.isfinite(projection.document_coordinates[:, 0]))
    documents = documents[:: len(documents) // _MAX_DOCUMENTS + 1]
    points = np.concatenate(
        [projection.word_coordinates[word_ids], projection.document_coordinates[documents]]
    ).astype(np.float64)
    standardised = points * (1 / points.std(axis=0).clip(1e-9))
    centroids, assignments = _run_kmeans(standardised, cluster_count)
    clusters = []
    for cluster_index in np.unique(assignments):
        member_mask = assignments == cluster_index
        member_words = word_ids[member_mask[: len(word_ids)]]
        member_documents = documents[member_mask[len(word_ids) :]]
        distances = np.linalg.norm(standardised[member_mask] - centroids[cluster_index], axis=1)
        quantile = 0.9 if len(distances) > _MAX_UNTRIMMED_POINTS else 1
        outline = points[member_mask][distances <= np.quantile(distances, quantile)]
        name = _name_cluster(vectors, member_words, len(member_documents))
        clusters.append(Cluster(name, member_words, member_documents, outline))
    return clusters


def _run_kmeans(points: np.ndarray, cluster_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the centroids and each point's cluster, from the seeded restart with the least inertia."""
    from scipy.cluster.vq import kmeans2

    def compute_inertia(solution: tuple[np.ndarray, np.ndarray]) -> float:
        centroids, assignments = solution
        return float(np.sum((points - centroids[assignments]) ** 2))

    cluster_count = min(cluster_count, len(np.unique(points.round(6), axis=0)))
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # a cluster may end up empty
        solutions = [
            kmeans2(points, cluster_count, _ITERATION_COUNT, minit="++", rng=seed)
            for seed in range(_RESTART_COUNT)
        ]
    return min(solutions, key=compute_inertia)


def find_typical_ids(vectors: WordVectors, word_ids: np.ndarray, k: int) -> np.ndarray:
    """Return the `k` of the first `word_ids` that are nearest to their mean vector."""
    candidates = get_dense_unit_vectors(vectors)[word_ids[:_MAX_NAME_CANDIDATES]]
    return word_ids[find_top_indices(candidates @ candidates.sum(axis=0), k)]


def _name_cluster(vectors: WordVectors, word_ids: np.ndarray, document_count: int) -> str:
    """Return the words of `word_ids` nearest their mean vector, or `document_count` if there are none."""
    name = ", ".join(vectors.vocabulary.get_words(find_typical_ids(vectors, word_ids, _NAME_WORD_COUNT)))
    return name or PluralMessage("{count:,} document", "{count:,} documents", document_count)
