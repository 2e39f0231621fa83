"""Each update rule against finite differences of its loss function."""

import numpy as np
import pytest

from embexplorer.core.parallel.simd import LANE_COUNT, TILE_SIZE, allocate_aligned
from embexplorer.vectors.methods import glove_kernels, word2vec_kernels
from embexplorer.vectors.methods.alias_table import build_alias_table
from embexplorer.vectors.methods.word2vec import compute_noise_distribution

DIMENSIONS = 20  # more than LANE_COUNT, and not a multiple of it


def create_weights(row_count):
    weights = allocate_aligned(row_count, DIMENSIONS)
    weights[:, :DIMENSIONS] = np.random.default_rng(0).normal(0, 0.5, (row_count, DIMENSIONS))
    return weights


def estimate_gradient(compute_loss, point):
    """Return the gradient of `compute_loss` at `point` by central differences."""
    point = point.astype(float)
    gradient = np.zeros(point.shape)
    for index in np.ndindex(point.shape):
        delta = np.zeros(point.shape)
        delta[index] = 1e-5
        gradient[index] = (compute_loss(point + delta) - compute_loss(point - delta)) / 2e-5
    return gradient


@pytest.mark.parametrize("averages_context", [False, True])
@pytest.mark.parametrize(("inputs", "negative_count"), [([0], 1), ([0, 1, 2], 5), ([3, 1, 3, 0], 8)])
def test_negative_sampling_update_follows_gradient(averages_context, inputs, negative_count):
    weights = create_weights(14)
    learning_rate = 1e-3
    targets = [4, 5, 6, 5, 7, 8, 9, 10, 11][: negative_count + 1]
    signs = np.array([1] + [-1] * negative_count)

    def compute_loss(point):
        vectors = point[inputs].mean(axis=0, keepdims=True) if averages_context else point[inputs]
        return np.logaddexp(0, -signs * (vectors @ point[targets].T)).sum()

    original = weights.copy()
    width = weights.shape[1]
    labels = word2vec_kernels.create_labels(negative_count)
    input_offsets = np.array(inputs) * width
    target_offsets = np.zeros(len(labels) * TILE_SIZE, np.int64)
    target_offsets[: len(targets)] = np.array(targets) * width
    errors = allocate_aligned(4, LANE_COUNT)
    update = (
        word2vec_kernels.update_weights_from_mean if averages_context else word2vec_kernels.update_weights
    )
    loss = update(
        weights, input_offsets, len(inputs), target_offsets, labels, learning_rate, errors, target_offsets
    )

    expected = estimate_gradient(compute_loss, original)
    if averages_context:  # as in word2vec, each input gets the mean's whole step, not 1/n of it
        expected[:4] *= len(inputs)
    assert loss == pytest.approx(compute_loss(original.astype(float)), rel=2e-3)
    assert ((original - weights) / learning_rate)[:12] == pytest.approx(expected[:12], abs=0.01)


def test_glove_update_follows_gradient_with_adagrad_scaling():
    weights = create_weights(4)
    learning_rate = 0.01
    log_count = 1.5
    loss_weight = 0.6
    states = np.array([[0.1, 4, 9, 0], [0.2, 1, 1, 0], [0.3, 1, 1, 0], [-0.4, 16, 25, 0]], np.float32)

    def compute_loss(point):  # the last column holds the biases
        residual = point[0, :-1] @ point[3, :-1] + point[0, -1] + point[3, -1] - log_count
        return loss_weight / 2 * residual**2

    original = np.column_stack([weights, states[:, 0]])
    accumulators = states[:, 1:3].copy()
    pairs = np.array([[0, 3]], np.uint32)
    targets = np.array([[log_count, loss_weight]], np.float32)
    loss = glove_kernels.train_cells(weights, states, pairs, targets, np.float32(learning_rate), DIMENSIONS)

    expected = estimate_gradient(compute_loss, original)
    steps = (original - np.column_stack([weights, states[:, 0]])) / learning_rate
    assert loss == pytest.approx(compute_loss(original), rel=1e-5)
    assert steps[:, :-1] * np.sqrt(accumulators[:, :1]) == pytest.approx(expected[:, :-1], abs=1e-4)
    assert steps[:, -1] * np.sqrt(accumulators[:, 1]) == pytest.approx(expected[:, -1], abs=1e-4)
    increments = np.column_stack([np.sum(expected[:, :-1] ** 2, axis=1) / DIMENSIONS, expected[:, -1] ** 2])
    assert states[:, 1:3] - accumulators == pytest.approx(increments, abs=1e-4)


@pytest.mark.parametrize("counts", [[1], [5, 5, 5], 10_000 // np.arange(1, 500)])
def test_alias_table_samples_by_count_to_three_quarters(counts):
    counts = np.array(counts)
    expected = counts**0.75 / np.sum(counts**0.75)
    thresholds, aliases = build_alias_table(compute_noise_distribution(counts)).T
    own_masses = thresholds / 2**32
    alias_masses = np.bincount(aliases, 1 - own_masses, len(counts))
    assert (own_masses + alias_masses) / len(counts) == pytest.approx(expected, abs=1e-8)
