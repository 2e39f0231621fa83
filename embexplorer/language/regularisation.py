"""Random corruption of a network's training input: dropout, and rare words replaced by <unk>."""

import math

import numpy as np


class DropoutSampler:
    """Draws masks of at most `max_size` factors, each 0 with probability `rate`, and else 1 / (1 − rate)."""

    def __init__(self, rate: float, max_size: int, rng: np.random.Generator) -> None:
        self._rng = rng
        # Each mask is a random slice of one long mask, which is far cheaper than drawing new random numbers.
        is_retained = rng.random(3 * max_size, np.float32) >= rate
        self._pool = is_retained.astype(np.float32) / np.float32(1 - rate)

    def sample_mask(self, *shape: int) -> np.ndarray:
        """Return a mask of `shape`, which must not be modified."""
        size = math.prod(shape)
        start = self._rng.integers(len(self._pool) - size)
        return self._pool[start : start + size].reshape(shape)


class UnknownWordSampler:
    """Sometimes replaces the rarest words, by `counts` of shape (|V|,), with `unknown_id`.

    A text with few or no <unk> tokens would teach a network that unknown words never occur. This teaches it
    how often, and where, they do.
    """

    def __init__(self, counts: np.ndarray, unknown_id: int) -> None:
        self._unknown_id = unknown_id
        self._rates = _compute_unknown_rates(counts, unknown_id)
        self.expected_counts = np.maximum(counts * (1 - self._rates[:-1]), 0.5)  # after replacement
        self.expected_counts[unknown_id] += counts @ self._rates[:-1]

    def replace_rare_words(self, ids: np.ndarray, rng: np.random.Generator) -> None:
        """Replace a random selection of the rarest words in `ids`, in place."""
        ids[rng.random(ids.shape) < self._rates[ids]] = self._unknown_id


def _compute_unknown_rates(counts: np.ndarray, unknown_id: int) -> np.ndarray:
    """Return each id's probability of being replaced by <unk>, shape (|V| + 1,), from `counts`, shape (|V|,).

    Good-Turing expects as many unknown words as there are words seen once. The rate is at most one half.
    """
    word_counts = np.append(counts[:-1], [0, 0])  # excludes </s> and <s>
    word_counts[unknown_id] = 0
    if not word_counts.any():
        return word_counts
    is_rarest = word_counts == word_counts[word_counts > 0].min()
    missing_count = max(np.count_nonzero(word_counts == 1), 1) - counts[unknown_id]
    return np.where(is_rarest, np.clip(missing_count / word_counts[is_rarest].sum(), 0, 0.5), 0.0)
