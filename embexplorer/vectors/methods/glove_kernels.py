"""GloVe's update rule, and the memory layout of its weights and training cells."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from embexplorer.core.arrays import compute_bounds
from embexplorer.core.parallel.kernels import compile_inner_loop, prefetch_item
from embexplorer.core.parallel.simd import (
    LANE_COUNT,
    create_zero_vector,
    load_vector,
    store_vector,
    sum_lanes,
)

# The columns of `states`: a row's bias, and AdaGrad's sums of squared gradients for its vector and its bias.
_BIAS = 0
_VECTOR_ACCUMULATOR = 1
_BIAS_ACCUMULATOR = 2

_PREFETCH_DISTANCE = 4  # in cells


class BlockRow(NamedTuple):
    """The cells in one group's rows of the count matrix, ordered by column group and shuffled within each."""

    pairs: np.ndarray  # (cells, 2): the weight rows of the word and of the context
    targets: np.ndarray  # (cells, 2): ln count, and the cell's weight in the loss
    bounds: np.ndarray  # column group g has the cells bounds[g]:bounds[g + 1]


def create_states(row_count: int) -> np.ndarray:
    """Return the initial biases and AdaGrad accumulators of `row_count` weight rows, padded to 16 bytes."""
    return np.tile(np.array([0, 1, 1, 0], np.float32), (row_count, 1))


def assign_weight_rows(word_count: int, group_count: int) -> np.ndarray:
    """Return each word's row in the weights. Word i is in group i % `group_count`; groups are contiguous."""
    return np.argsort(np.argsort(np.arange(word_count) % group_count, kind="stable")).astype(np.int32)


def build_block_row(counts: csr_array, group: int, group_count: int, count_cap: float, seed: int) -> BlockRow:
    """Return the training cells of the rows of `counts` in `group`, shuffled with `seed`."""
    word_count = counts.shape[0]
    rows = counts[group::group_count]
    weight_rows = assign_weight_rows(word_count, group_count)
    column_groups = (rows.indices % group_count).astype(np.uint16)
    order = np.random.default_rng(seed).permutation(rows.nnz)
    order = order[np.argsort(column_groups[order], kind="stable")]
    word_rows = np.repeat(weight_rows[group::group_count], np.diff(rows.indptr))[order]
    context_rows = word_count + weight_rows[rows.indices[order]]
    values = rows.data.astype(np.float32)[order]
    loss_weights = np.minimum(values / np.float32(count_cap), 1) ** np.float32(0.75)
    return BlockRow(
        pairs=np.column_stack([word_rows, context_rows]).astype(np.uint32),
        targets=np.column_stack([np.log(values), loss_weights]),
        bounds=compute_bounds(np.bincount(column_groups, minlength=group_count)),
    )


@compile_inner_loop
def train_cells(
    weights: np.ndarray,
    states: np.ndarray,
    pairs: np.ndarray,
    targets: np.ndarray,
    learning_rate: float,
    dimensions: int,
) -> float:
    """Update `weights` and `states` by one AdaGrad step for each cell, and return the summed loss.

    `pairs` and `targets` are as in BlockRow. A cell's loss is
    ½ loss weight · (word · context + word bias + context bias − ln count)².
    Each vector has one accumulator, which sums the mean squared gradient over its `dimensions`.
    """
    width = weights.shape[1]
    loss = 0.0
    inverse_dimensions = np.float32(1 / dimensions)
    for cell in range(len(pairs)):
        word = pairs[cell, 0]
        context = pairs[cell, 1]
        upcoming = min(cell + _PREFETCH_DISTANCE, len(pairs) - 1)
        products = create_zero_vector()
        word_squares = create_zero_vector()
        context_squares = create_zero_vector()
        for offset in range(0, width, LANE_COUNT):
            prefetch_item(weights, pairs[upcoming, 0] * width + offset)
            prefetch_item(weights, pairs[upcoming, 1] * width + offset)
            word_lanes = load_vector(weights, word * width + offset)
            context_lanes = load_vector(weights, context * width + offset)
            products = products + word_lanes * context_lanes
            word_squares = word_squares + word_lanes * word_lanes
            context_squares = context_squares + context_lanes * context_lanes
        residual = sum_lanes(products) + states[word, _BIAS] + states[context, _BIAS] - targets[cell, 0]
        error = targets[cell, 1] * residual
        loss += 0.5 * error * residual
        word_step = error * (learning_rate / np.sqrt(states[word, _VECTOR_ACCUMULATOR]))
        context_step = error * (learning_rate / np.sqrt(states[context, _VECTOR_ACCUMULATOR]))
        for offset in range(0, width, LANE_COUNT):
            word_lanes = load_vector(weights, word * width + offset)
            context_lanes = load_vector(weights, context * width + offset)
            store_vector(weights, word * width + offset, word_lanes - word_step * context_lanes)
            store_vector(weights, context * width + offset, context_lanes - context_step * word_lanes)
        for row, squared_norm in ((word, sum_lanes(context_squares)), (context, sum_lanes(word_squares))):
            states[row, _BIAS] -= error * (learning_rate / np.sqrt(states[row, _BIAS_ACCUMULATOR]))
            states[row, _BIAS_ACCUMULATOR] += error * error
            states[row, _VECTOR_ACCUMULATOR] += error * error * squared_norm * inverse_dimensions
    return loss
