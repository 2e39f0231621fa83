"""The sampled softmax: a network's training loss, with its normaliser estimated from some of the words."""

from typing import NamedTuple

import numpy as np


class NegativeSampler:
    """Draws sets of `sample_count` distinct ids, with probabilities that follow `counts`, shape (|V|,)."""

    def __init__(self, counts: np.ndarray, sample_count: int) -> None:
        probabilities = _compute_sample_probabilities(counts, sample_count)
        self._log_probabilities = np.log(probabilities).astype(np.float32)
        self._cumulative_probabilities = np.cumsum(probabilities)

    def sample_ids(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Return ascending ids, and the ln of each one's probability of being drawn."""
        # Systematic sampling includes each word with exactly its probability, and never twice.
        points = rng.random() + np.arange(round(self._cumulative_probabilities[-1]))
        ids = np.searchsorted(self._cumulative_probabilities[:-1], points, side="right")
        return ids, self._log_probabilities[ids]

    def compute_weights(self, ids: np.ndarray) -> np.ndarray:
        """Return 1 / the probability of drawing each of `ids`."""
        return np.exp(-self._log_probabilities[ids])


class SampledLoss(NamedTuple):
    """The summed loss of a batch. The prefix d_ denotes its derivative with respect to that array."""

    loss: float
    d_target_logits: np.ndarray  # (batch,)
    d_sample_logits: np.ndarray  # (samples, batch)


def compute_sampled_loss(
    target_logits: np.ndarray,
    sample_logits: np.ndarray,
    targets: np.ndarray,
    samples: np.ndarray,
    target_weights: np.ndarray | float = 1.0,
) -> SampledLoss:
    """Return −Σ ln p(target) and its derivatives.

    `sample_logits`, shape (samples, batch), is overwritten. Each row must already be lowered by the ln of its
    sampling probability, which makes the sum of exponentials an unbiased estimate of the normaliser.
    `target_weights` multiply the targets' exponentials in the derivatives only. With 1 / the sampling
    probability, as for the samples, a rare word is not overestimated in the contexts that predict it.
    """
    # A target that was also sampled must be counted only once.
    sample_indices = np.searchsorted(samples, targets).clip(max=len(samples) - 1)
    collisions = np.flatnonzero(samples[sample_indices] == targets)
    sample_logits[sample_indices[collisions], collisions] = -np.inf
    max_logits = np.maximum(target_logits, sample_logits.max(axis=0))
    sample_logits -= max_logits
    exponentials = np.exp(sample_logits, out=sample_logits)
    sample_sums = exponentials.sum(axis=0)
    target_exponentials = np.exp(target_logits - max_logits)
    normalisers = sample_sums + target_exponentials
    losses = np.log(normalisers) + max_logits - target_logits
    weighted_normalisers = sample_sums + target_weights * target_exponentials
    d_target_logits = np.expm1(-losses) * (normalisers / weighted_normalisers)
    d_sample_logits = np.divide(exponentials, weighted_normalisers, out=exponentials)
    return SampledLoss(float(losses.sum(dtype=np.float64)), d_target_logits, d_sample_logits)


def _compute_sample_probabilities(counts: np.ndarray, sample_count: int) -> np.ndarray:
    """Return each word's probability of being a negative sample. They sum to `sample_count`.

    They are proportional to counts ** 0.75, capped at 1. A small vocabulary is included in full.
    """
    if len(counts) <= sample_count:
        return np.ones(len(counts))
    weights = counts**0.75
    descending_weights = np.sort(weights)[::-1]
    tail_sums = np.cumsum(descending_weights[::-1])[::-1][:sample_count]
    # scales[i] applies if the i most frequent words are capped.
    scales = (sample_count - np.arange(sample_count)) / tail_sums
    capped_count = np.argmax(scales * descending_weights[:sample_count] <= 1)
    return np.minimum(weights * scales[capped_count], 1)
