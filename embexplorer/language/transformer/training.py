"""The transformer's training loop, on a flat array of token ids."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from embexplorer.core.parallel.thread_pool import map_parallel
from embexplorer.language.regularisation import DropoutSampler, UnknownWordSampler
from embexplorer.language.sampled_softmax import NegativeSampler
from embexplorer.language.training_data import count_values
from embexplorer.language.transformer.gradients import Batch, Gradients, compute_gradients
from embexplorer.language.transformer.network import Network
from embexplorer.language.transformer.optimiser import Optimiser

_NEGATIVE_SAMPLE_COUNT = 768
_SHARD_COUNT = 2  # independent of the core count, so that results are too
_WARM_UP_FRACTION = 0.02  # the part of the run in which the learning rate rises
_COOL_DOWN_FRACTION = 0.8  # the last part, in which it falls to 0


@dataclass(frozen=True)
class Schedule:
    """The resolved settings of one training run."""

    epoch_count: float
    batch_size: int  # in windows
    learning_rate: float
    dropout: float
    weight_decay: float  # per epoch
    seed: int


class StepResult(NamedTuple):
    """The progress after one training step, and that step's mean loss."""

    completed_epochs: float
    loss: float


def train_network(
    network: Network, ids: np.ndarray, schedule: Schedule, unknown_id: int | None = None
) -> Iterator[StepResult]:
    """Train `network` in place to predict each of `ids` from those before it, yielding after each step.

    With `unknown_id`, the rarest ids are sometimes replaced by it.
    """
    rng = np.random.default_rng(schedule.seed)
    counts = count_values(ids, len(network.token_embeddings)).astype(float)
    unknown_words = None if unknown_id is None else UnknownWordSampler(counts, unknown_id)
    negatives = NegativeSampler(
        unknown_words.expected_counts if unknown_words else counts + 0.5, _NEGATIVE_SAMPLE_COUNT
    )
    window_length = min(network.context_length, len(ids) - 1)
    mask_shape = (1 + 2 * len(network.blocks), schedule.batch_size * window_length, network.width)
    dropout = DropoutSampler(schedule.dropout, math.prod(mask_shape), rng) if schedule.dropout else None
    optimiser = Optimiser(network)

    def build_batch(starts: np.ndarray) -> Batch:
        windows = ids[starts[:, None] + np.arange(window_length + 1)]
        if unknown_words:
            unknown_words.replace_rare_words(windows, rng)
        masks = (
            dropout.sample_mask(mask_shape[0], len(starts) * window_length, network.width)
            if dropout
            else None
        )
        return Batch(windows, *negatives.sample_ids(rng), masks)

    def compute_shard(batch: Batch) -> Gradients:
        with np.errstate(all="ignore"):  # an overflow appears in the loss, and is reported as divergence
            return compute_gradients(network, batch)

    step_size = schedule.batch_size * window_length
    step_count = math.ceil(schedule.epoch_count * max(len(ids) / step_size, 1))
    batches = _iter_window_starts(len(ids), window_length, schedule.batch_size, rng)
    for step, starts in zip(range(step_count), batches, strict=False):
        fraction = (step + 0.5) / step_count
        factor = min(fraction / _WARM_UP_FRACTION, 1, (1 - fraction) / _COOL_DOWN_FRACTION)
        shard_starts = np.array_split(starts, min(_SHARD_COUNT, len(starts)))
        shards = map_parallel(compute_shard, [build_batch(shard) for shard in shard_starts])
        decay = factor * schedule.weight_decay * schedule.epoch_count / step_count
        optimiser.apply_gradients(shards, factor * schedule.learning_rate, decay)
        loss = sum(shard.loss for shard in shards) / step_size
        yield StepResult(schedule.epoch_count * (step + 1) / step_count, loss)


def _iter_window_starts(
    token_count: int, window_length: int, batch_size: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Yield batches of start positions without end. Each pass tiles the tokens anew, from a random offset."""
    pending = np.zeros(0, np.int64)
    while True:
        while len(pending) < batch_size:
            # Random overlaps of one token keep a periodic text from giving every window the same phase.
            strides = np.maximum(
                window_length - rng.integers(2, size=2 * token_count // window_length + 2), 1
            )
            tiles = np.cumsum(strides) - strides[0] - rng.integers(window_length)
            tiles = tiles[tiles < token_count - 1]
            pending = np.concatenate(
                [pending, rng.permutation(tiles.clip(0, token_count - 1 - window_length))]
            )
        yield pending[:batch_size]
        pending = pending[batch_size:]
