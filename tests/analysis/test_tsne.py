"""t-SNE spreads every input over a plane."""

import numpy as np
import pytest

from embexplorer.analysis.tsne import compute_tsne


def assert_spreads_random_points(seed, point_count):
    """Assert that unit vectors with little or no cluster structure get distinct positions on a plane."""
    rng = np.random.default_rng(seed)
    dimensions = rng.choice([20, 100, 300])
    centres = rng.standard_normal((4, dimensions)) * rng.choice([0, 0.1, 0.3])
    points = rng.standard_normal((point_count, dimensions)) + centres[rng.integers(4, size=point_count)]
    coordinates = compute_tsne(points / np.linalg.norm(points, axis=1, keepdims=True))
    spreads = np.linalg.svd(coordinates - coordinates.mean(axis=0), compute_uv=False) / point_count**0.5
    assert spreads.min() > 0.5
    assert len(np.unique(coordinates, axis=0)) == point_count


@pytest.mark.parametrize("seed", range(12))
def test_weakly_clustered_points_do_not_collapse(seed):
    assert_spreads_random_points(seed, 30 + 25 * seed)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(100, 140))
def test_large_weakly_clustered_inputs_do_not_collapse(seed):
    assert_spreads_random_points(seed, 500 if seed % 4 else 1000)


@pytest.mark.parametrize("point_count", [2, 3, 40])
def test_identical_points_get_finite_coordinates(point_count):
    assert np.isfinite(compute_tsne(np.ones((point_count, 5)))).all()
