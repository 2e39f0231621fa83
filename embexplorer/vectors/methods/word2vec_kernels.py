"""The kernels of word2vec: subsampling, the negative-sampling update, and the merge of replicas.

`weights` has every word's input vector, then every word's output vector, then two scratch rows. A row is
identified by the flat offset of its first element. All contexts of a centre word share one set of negatives
(Ji and others, 2016), so an update is a small matrix product that stays in registers.
"""

from typing import Any

import numpy as np

from embexplorer.core.parallel.kernels import compile_inline, compile_inner_loop, prefetch_item
from embexplorer.core.parallel.simd import (
    LANE_COUNT,
    TILE_SIZE,
    add_tile,
    add_weighted_tile,
    allocate_aligned,
    create_zero_tile,
    create_zero_vector,
    load_factors,
    load_tile,
    load_vector,
    store_sums,
    store_vector,
    sum_lanes,
)
from embexplorer.corpus.token_stream import SENTENCE_BREAK

LOOKAHEAD = 2  # targets are drawn, and their rows prefetched, this many tokens early
_RING_SIZE = 4  # the sets of targets in the ring buffer: a power of two above LOOKAHEAD
_SCORE_STRIDE = LANE_COUNT // 2  # the lanes that hold one input's scores against a tile of targets
_MULTIPLIER = 6364136223846793005  # of the linear congruential generator
_INCREMENT = 1442695040888963407
_PREFETCH_DRAWS = 12  # alias table entries are prefetched this many random numbers early
# One step with these constants equals _PREFETCH_DRAWS steps of the generator.
_JUMP_MULTIPLIER = np.uint64(_MULTIPLIER**_PREFETCH_DRAWS % 2**64)
_JUMP_INCREMENT = np.uint64(_INCREMENT * (_MULTIPLIER**_PREFETCH_DRAWS - 1) // (_MULTIPLIER - 1) % 2**64)
_LANE_INDICES = np.arange(LANE_COUNT, dtype=np.float32)


def create_labels(negative_count: int) -> np.ndarray:
    """Return the (tiles, LANE_COUNT) target labels: +1 for the true word, -1 for a negative, 0 for padding.

    Each row holds its tile's labels twice, because a SIMD vector holds the scores of two inputs.
    """
    labels = np.zeros((negative_count // TILE_SIZE + 1, TILE_SIZE), np.float32)
    labels.flat[: negative_count + 1] = [1] + [-1] * negative_count
    return np.tile(np.pad(labels, ((0, 0), (0, _SCORE_STRIDE - TILE_SIZE))), 2)


def allocate_scratch(window: int, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the input offsets, the ring buffer of targets and the errors for one `train_tokens` call.

    The arrays are padded at both ends to prevent false sharing of cache lines between threads.
    """
    target_count = _RING_SIZE * len(labels) * TILE_SIZE
    offsets = np.zeros(2 * window + 1 + target_count + 128, np.int64)[64:-64]
    errors = allocate_aligned(window + 17, LANE_COUNT)[8:-8]
    return offsets[target_count:], offsets[:target_count].reshape(_RING_SIZE, -1), errors


@compile_inner_loop
def update_weights(
    weights: np.ndarray,
    inputs: np.ndarray,
    input_count: int,
    targets: np.ndarray,
    labels: np.ndarray,
    learning_rate: float,
    errors: np.ndarray,
    upcoming_targets: np.ndarray,
) -> float:
    """Take one gradient step on the loss Σ −ln σ(label · input · target), and return that loss.

    inputs[:input_count] and `targets` are row offsets in `weights`, and `errors` is scratch. The rows
    `upcoming_targets` are prefetched gradually, because prefetching them all at once stalls the processor.
    """
    width = weights.shape[1]
    loss = create_zero_vector()
    for tile in range(len(labels)):
        first = TILE_SIZE * tile
        rows = (
            targets[first],
            targets[first + 1],
            targets[first + 2],
            targets[first + 3],
            targets[first + 4],
            targets[first + 5],
        )
        for i in range(input_count):
            products = create_zero_tile()
            for offset in range(0, width, LANE_COUNT):
                outputs = load_tile(weights, rows, offset)
                products += outputs * load_vector(weights, inputs[np.uint64(i)] + offset)
            store_sums(errors, i * _SCORE_STRIDE, products)
        for offset in range(0, input_count * _SCORE_STRIDE, LANE_COUNT):
            # Branch-free: the mask zeroes the labels of the lanes beyond the last input.
            mask = input_count * _SCORE_STRIDE > load_vector(_LANE_INDICES, 0) + offset
            label = load_vector(labels, tile * LANE_COUNT) * mask
            residual, surprisal = _compute_logistic_loss(label * load_vector(errors, offset))
            store_vector(errors, offset, learning_rate * label * residual)
            loss += label * label * surprisal
        for offset in range(0, width, LANE_COUNT):
            for target in range(first, first + TILE_SIZE):
                prefetch_item(weights, upcoming_targets[np.uint64(target)] + offset)
            outputs = load_tile(weights, rows, offset)
            output_changes = create_zero_tile()
            for i in range(input_count):
                start = inputs[np.uint64(i)] + offset
                error = load_factors(errors, i * _SCORE_STRIDE)
                vector = load_vector(weights, start)
                store_vector(weights, start, add_weighted_tile(vector, error, outputs))
                output_changes += error * vector
            add_tile(weights, rows, offset, output_changes)
    return sum_lanes(loss)


@compile_inner_loop
def update_weights_from_mean(
    weights: np.ndarray,
    inputs: np.ndarray,
    input_count: int,
    targets: np.ndarray,
    labels: np.ndarray,
    learning_rate: float,
    errors: np.ndarray,
    upcoming_targets: np.ndarray,
) -> float:
    """Take one CBOW step: update the mean of the inputs, and add its change to each. Return the loss.

    The parameters are those of `update_weights`. The two scratch rows of `weights` hold the updated mean and
    the original one.
    """
    width = weights.shape[1]
    updated_row = weights.size - 2 * width
    original_row = weights.size - width
    for offset in range(0, width, LANE_COUNT):
        mean = create_zero_vector()
        for i in range(input_count):
            mean += load_vector(weights, inputs[np.uint64(i)] + offset)
        mean *= 1 / input_count
        store_vector(weights, updated_row + offset, mean)
        store_vector(weights, original_row + offset, mean)
    first_input = inputs[0]
    inputs[0] = updated_row
    loss = update_weights(weights, inputs, 1, targets, labels, learning_rate, errors, upcoming_targets)
    inputs[0] = first_input
    for offset in range(0, width, LANE_COUNT):
        change = load_vector(weights, updated_row + offset) - load_vector(weights, original_row + offset)
        for i in range(input_count):
            start = inputs[np.uint64(i)] + offset
            store_vector(weights, start, load_vector(weights, start) + change)
    return loss


@compile_inline
def _compute_logistic_loss(margin: Any) -> tuple[Any, Any]:
    """Return 1 − σ(margin) and −ln σ(margin) for a SIMD vector, from series accurate to five digits."""
    x = np.maximum(np.maximum(margin, margin * -1) * (-1 / 32), -0.5)
    decay = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24))))
    for _ in range(5):
        decay *= decay  # five squarings give exp(−|margin|)
    u = decay / (2 + decay)
    log1p = u * (2 + u * u * (2 / 3 + u * u * (2 / 5 + u * u * (2 / 7))))
    # Branch-free: the numerator is `decay` where the margin is positive, and 1 elsewhere.
    return (1 + (margin > 0) * (decay - 1)) / (1 + decay), np.maximum(margin * -1, 0) + log1p


@compile_inline
def _draw_random_bits(random_state: int) -> tuple[int, int]:
    """Advance a linear congruential generator. Return its next state and 32 random bits."""
    random_state = random_state * _MULTIPLIER + _INCREMENT
    return random_state, random_state >> 32 & 0xFFFFFFFF


@compile_inner_loop
def subsample_tokens(
    ids: np.ndarray, keep_thresholds: np.ndarray, random_state: int, output: np.ndarray
) -> int:
    """Copy each token of `ids` to `output` with probability keep_thresholds[token] / 2³².

    SENTENCE_BREAK is -1, so it reads the last threshold. The output is padded with LOOKAHEAD sentence breaks
    at each end. Returns its length, including the padding.
    """
    length = LOOKAHEAD
    for i in range(LOOKAHEAD):
        output[i] = SENTENCE_BREAK
    for word in ids:
        random_state, bits = _draw_random_bits(random_state)
        output[np.uint64(length)] = word
        length += bits < keep_thresholds[word]  # branch-free: the next token overwrites a dropped one
    for i in range(LOOKAHEAD):
        output[length + i] = SENTENCE_BREAK
    return length + LOOKAHEAD


@compile_inner_loop
def _draw_targets(
    weights: np.ndarray,
    word: int,
    noise_table: np.ndarray,
    negative_count: int,
    targets: np.ndarray,
    random_state: int,
) -> int:
    """Fill `targets` with the output rows of `word` and of its negatives. Return the new random state.

    Negatives are drawn from the alias table `noise_table`. The input row of `word` is prefetched.
    """
    word_count = len(noise_table)
    width = weights.shape[1]
    for offset in range(0, width, LANE_COUNT):
        prefetch_item(weights, word * width + offset)
    targets[0] = (word_count + word) * width
    for target in range(1, negative_count + 1):
        random_state, bits = _draw_random_bits(random_state)
        future_bits = (np.uint64(random_state) * _JUMP_MULTIPLIER + _JUMP_INCREMENT) >> np.uint64(32)
        prefetch_item(noise_table, 2 * (np.int64(future_bits) * word_count >> 32))
        bucket = np.uint64(bits * word_count >> 32)
        alias = np.int64(noise_table[bucket, 1])
        is_own_word = bits * word_count & 0xFFFFFFFF < noise_table[bucket, 0]
        word = alias + (np.int64(bucket) - alias) * is_own_word  # branch-free: it is unpredictable
        targets[np.uint64(target)] = (word_count + word) * width
    return random_state


@compile_inner_loop
def _collect_context(
    ids: np.ndarray, centre: int, radius: int, window: int, width: int, inputs: np.ndarray
) -> int:
    """Fill `inputs` with the row offsets of the tokens within `radius` of `centre`; return their number.

    `window` is the largest radius. The entry after the last input is overwritten.
    """
    input_count = 0
    for step in (-1, 1):
        is_inside = True
        for distance in range(1, window + 1):  # branch-free: a loop to `radius` would be mispredicted
            word = ids[np.uint64(min(max(centre + step * distance, 0), len(ids) - 1))]
            is_inside &= (distance <= radius) & (word != SENTENCE_BREAK)
            inputs[np.uint64(input_count)] = word * width
            input_count += is_inside
    return input_count


@compile_inner_loop
def train_tokens(
    weights: np.ndarray,
    ids: np.ndarray,
    averages_context: bool,
    window: int,
    negative_count: int,
    noise_table: np.ndarray,
    labels: np.ndarray,
    centre_range: tuple[int, int],
    schedule: np.ndarray,
    random_states: np.ndarray,
    scratch: tuple[np.ndarray, np.ndarray, np.ndarray],
) -> tuple[float, int]:
    """Train `weights` on the positions `centre_range` of `ids`, the output of `subsample_tokens`.

    `schedule` is [learning rate, its decrement per token], `random_states` has one entry, and `scratch` is
    from `allocate_scratch`. All three are updated, so that a call for the next range continues the pass.
    Returns the summed loss and the number of predictions.
    """
    inputs, target_ring, errors = scratch
    loss = 0.0
    prediction_count = 0
    rate = schedule[0]
    rate_decrement = schedule[1]
    random_state = random_states[0]
    for centre in range(max(centre_range[0], 0), centre_range[1]):  # max removes negative-index checks
        targets = target_ring[centre % _RING_SIZE]
        upcoming = target_ring[(centre + LOOKAHEAD) % _RING_SIZE]
        upcoming_word = max(ids[centre + LOOKAHEAD], 0)
        random_state = _draw_targets(
            weights, upcoming_word, noise_table, negative_count, upcoming, random_state
        )
        if ids[centre] == SENTENCE_BREAK:
            continue
        random_state, bits = _draw_random_bits(random_state)
        radius = 1 + (bits * window >> 32)  # a random radius gives nearer words more weight
        input_count = _collect_context(ids, centre, radius, window, weights.shape[1], inputs)
        if input_count and averages_context:
            loss += update_weights_from_mean(
                weights, inputs, input_count, targets, labels, rate, errors, upcoming
            )
            prediction_count += 1
        elif input_count:
            loss += update_weights(weights, inputs, input_count, targets, labels, rate, errors, upcoming)
            prediction_count += input_count
        rate -= rate_decrement
    schedule[0] = rate
    random_states[0] = random_state
    return loss, prediction_count


@compile_inner_loop
def merge_replicas(
    replicas: np.ndarray, weights: np.ndarray, merge_factors: np.ndarray, start_row: int, stop_row: int
) -> None:
    """Add merge_factors[row] times the replicas' summed changes to `weights`, and reset them to the result.

    `replicas` has shape (threads, *weights.shape). Only rows start_row:stop_row are merged.
    """
    width = weights.shape[1]
    for row in range(start_row, stop_row):
        for offset in range(row * width, (row + 1) * width, LANE_COUNT):
            original = load_vector(weights, offset)
            change = create_zero_vector()
            for thread in range(len(replicas)):
                change += load_vector(replicas, thread * weights.size + offset) - original
            merged = original + merge_factors[row] * change
            store_vector(weights, offset, merged)
            for thread in range(len(replicas)):
                store_vector(replicas, thread * weights.size + offset, merged)
