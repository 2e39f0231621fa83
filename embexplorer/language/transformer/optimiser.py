"""The transformer's optimiser: Muon (Jordan et al. 2024) for the blocks' matrices, and AdamW for the rest."""

import math
from collections.abc import Sequence
from functools import reduce

import numpy as np

from embexplorer.core.parallel.thread_pool import map_parallel
from embexplorer.language.adam import DenseAdam, SparseAdam
from embexplorer.language.transformer.gradients import Gradients, list_dense_parameters
from embexplorer.language.transformer.network import Network

_MOMENTUM = 0.9
_MUON_RATE_FACTOR = 2.0  # Muon's learning rate, as a multiple of AdamW's
_NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.7750, 2.0315)
_NEWTON_SCHULZ_STEP_COUNT = 4


class Muon:
    """Updates the matrix `weights` in place along its momentum, with all singular values set near 1."""

    def __init__(self, weights: np.ndarray) -> None:
        self._weights = weights
        self._momentum = np.zeros_like(weights)
        input_size, output_size = weights.shape
        self._rate_factor = _MUON_RATE_FACTOR * math.sqrt(max(output_size / input_size, 1))

    def apply_gradient(self, gradient: np.ndarray, learning_rate: float, decay: float) -> None:
        """Take one step. `decay` is the fraction of each weight that the step removes."""
        self._momentum *= _MOMENTUM
        self._momentum += gradient
        direction = orthogonalise_matrix(gradient + _MOMENTUM * self._momentum)
        self._weights *= 1 - decay
        self._weights -= learning_rate * self._rate_factor * direction


def orthogonalise_matrix(matrix: np.ndarray) -> np.ndarray:
    """Approximate U Vᵀ, where `matrix` is U Σ Vᵀ, by Newton-Schulz iteration: X <- (a + b G + c G²) X.

    The iteration runs on the Gram matrix G = X Xᵀ of the shorter side, so the long side is multiplied twice.
    """
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalise_matrix(matrix.T).T
    a, b, c = _NEWTON_SCHULZ_COEFFICIENTS
    gram = matrix @ matrix.T
    bound = float(np.linalg.norm(gram)) + 1e-20  # at least the largest eigenvalue
    gram /= bound
    factors = []
    for step in range(_NEWTON_SCHULZ_STEP_COUNT):
        factor = b * gram + c * (gram @ gram.T)
        factor.flat[:: len(factor) + 1] += a
        factors.append(factor)
        if step + 1 < _NEWTON_SCHULZ_STEP_COUNT:
            gram = factor @ gram @ factor
    return (reduce(np.matmul, factors) / math.sqrt(bound)) @ matrix


class Optimiser:
    """Updates the parameters of `network` in place."""

    def __init__(self, network: Network) -> None:
        self._tokens = SparseAdam(network.token_embeddings)
        self._parameters = list_dense_parameters(
            network.position_embeddings, network.blocks, network.final_norm
        )
        self._updaters = [
            Muon(array) if array.ndim == 2 and array is not network.position_embeddings else DenseAdam(array)
            for array in self._parameters
        ]

    def apply_gradients(self, shards: Sequence[Gradients], learning_rate: float, decay: float) -> None:
        """Take one step along the sum of `shards`. Each matrix loses the fraction `decay` of its weights."""

        def update_parameter(index: int) -> None:
            with np.errstate(all="ignore"):  # an overflow appears in the loss, and is reported as divergence
                if index < 0:
                    ids = np.concatenate([shard.token_ids for shard in shards])
                    rows = np.concatenate([shard.token_rows for shard in shards])
                    self._tokens.apply_gradient(ids, rows, learning_rate, decay)
                else:
                    gradient = reduce(np.add, (shard.dense[index] for shard in shards))
                    self._updaters[index].apply_gradient(
                        gradient, learning_rate, decay if gradient.ndim == 2 else 0
                    )

        map_parallel(update_parameter, range(-1, len(self._updaters)))
