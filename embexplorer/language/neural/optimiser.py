"""The feed-forward network's optimiser: dense AdamW for its layers, and sparse for its tables."""

from embexplorer.language.adam import DenseAdam, SparseAdam
from embexplorer.language.neural.network import Gradients, Network


class Optimiser:
    """Updates the parameters of `network` in place. `vector_factor` scales the vectors' learning rate."""

    def __init__(self, network: Network, vector_factor: float) -> None:
        self._vector_factor = vector_factor
        self._layers = [DenseAdam(weights) for weights in network.dense_parameters]
        self._vectors = SparseAdam(network.vectors)
        self._biases = SparseAdam(network.biases.reshape(-1, 1))

    def apply_gradients(self, gradients: Gradients, learning_rate: float, decay: float) -> None:
        """Take one step. `decay` is the fraction of each weight that the step removes."""
        values = gradients.values
        for layer, gradient in zip(self._layers, values.dense_parameters, strict=True):
            layer.apply_gradient(gradient, learning_rate, decay)
        self._vectors.apply_gradient(
            gradients.ids, values.vectors, self._vector_factor * learning_rate, decay
        )
        bias_ids = gradients.ids[: len(values.biases)]
        self._biases.apply_gradient(bias_ids, values.biases.reshape(-1, 1), learning_rate, 0.0)
