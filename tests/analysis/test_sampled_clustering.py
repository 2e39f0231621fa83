"""k-means with more points than its restarts use."""

import numpy as np

from embexplorer.analysis.kmeans import cluster_vectors
from embexplorer.core.arrays import normalise_rows


def test_planted_clusters_are_found_and_their_centroids_use_every_point():
    rng = np.random.default_rng(0)
    labels = np.repeat(np.arange(4), [5000, 2500, 1000, 500])
    points = normalise_rows(np.eye(8)[labels] + rng.normal(0, 0.1, (len(labels), 8))).astype(np.float32)
    clustering = cluster_vectors(points, 4, seed=1)
    assert np.array_equal(clustering.assignments, labels)
    expected = normalise_rows(np.array([points[labels == label].mean(axis=0) for label in range(4)]))
    assert np.allclose(clustering.centroids, expected, atol=1e-5)
