"""How a next token is drawn from a distribution, and the record of a generated text."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from embexplorer.core.arrays import find_top_indices
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message


@dataclass(frozen=True)
class Sampling:
    """Reshapes a distribution by `temperature`, then cuts it by `top_k`, then by `top_p`."""

    temperature: float = 1.0  # below 1 it favours probable tokens; 0 selects the most probable
    top_k: int = 0  # retain this many of the most probable tokens; 0 retains all
    top_p: float = 1.0  # retain the fewest tokens whose probabilities sum to this or more

    def __post_init__(self) -> None:
        if not 0 <= self.temperature < math.inf:
            raise UserError(
                Message("temperature must be finite and 0 or more, got {value}.", value=self.temperature)
            )
        if self.top_k < 0:
            raise UserError(Message("top_k must be 0 or more, got {value}.", value=self.top_k))
        if not 0 < self.top_p <= 1:
            raise UserError(Message("top_p must be above 0 and at most 1, got {value}.", value=self.top_p))

    def apply(self, weights: np.ndarray) -> np.ndarray:
        """Return the distribution to draw from, given `weights`, shape (|V|,), which are not all 0."""
        top_k = self.top_k if self.temperature else 1
        if top_k:
            weights = _retain_ids(weights, find_top_indices(weights, top_k))
        weights = (weights / weights.max()) ** (1 / (self.temperature or 1))
        if self.top_p < 1:
            totals = np.cumsum(np.sort(weights)[::-1])
            retained_count = int(np.searchsorted(totals, self.top_p * totals[-1])) + 1
            weights = _retain_ids(weights, find_top_indices(weights, retained_count))
        return weights / weights.sum()


class SampledToken(NamedTuple):
    """One draw. It added the characters start:end to the text of its `Sample`."""

    text: str
    start: int
    end: int
    probability: float  # under the model
    sampling_probability: float  # after the temperature and the cuts
    retained_count: int  # the number of tokens that could be drawn
    cut_mass: float  # the model's probability of all other tokens, <unk> included


class Sample(NamedTuple):
    """A generated text, which begins with its prompt, and the tokens that were drawn for it."""

    text: str
    tokens: tuple[SampledToken, ...]
    history: np.ndarray  # the ids of the prompt and of `tokens`

    def get_history(self, index: int) -> np.ndarray:
        """Return the history after which tokens[index] was drawn."""
        return self.history[: len(self.history) - len(self.tokens) + index]


def _retain_ids(weights: np.ndarray, ids: np.ndarray) -> np.ndarray:
    retained = np.zeros_like(weights)
    retained[ids] = weights[ids]
    return retained
