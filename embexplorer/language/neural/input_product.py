"""The product x W of a training batch, and its backward pass. It is most of a step's arithmetic.

The prefix d_ denotes the derivative of the loss with respect to that array.
"""

import numpy as np

from embexplorer.language.neural.rows import find_distinct_ids, gather_rows, scatter_rows


class InputProduct:
    """x W, where x is `mask` times the concatenated `vectors` of `contexts`, and W is `weights`."""

    ids: np.ndarray  # the id of each input vector
    values: np.ndarray  # (batch, hidden)
    _inputs: np.ndarray

    def __init__(
        self, vectors: np.ndarray, weights: np.ndarray, contexts: np.ndarray, mask: np.ndarray
    ) -> None:
        self._weights = weights
        self._mask = mask
        self._inputs = vectors.take(contexts, 0).reshape(len(contexts), -1)
        self._inputs *= mask
        self.ids = contexts.ravel()
        self.values = self._inputs @ weights

    def backpropagate(self, d_values: np.ndarray, d_vectors: np.ndarray) -> np.ndarray:
        """Fill `d_vectors`, which has a row for each of `ids`, and return the gradient of W."""
        d_inputs = np.matmul(d_values, self._weights.mT, out=d_vectors.reshape(self._inputs.shape))
        d_inputs *= self._mask
        return self._inputs.mT @ d_values


class SharedInputProduct(InputProduct):
    """x W as the sum, over the positions of the context, of a vector times that position's rows of W.

    A word that recurs at one position is masked and multiplied once, which halves the work of a large batch.
    """

    def __init__(
        self, vectors: np.ndarray, weights: np.ndarray, contexts: np.ndarray, mask: np.ndarray
    ) -> None:
        columns = [find_distinct_ids(ids, len(vectors)) for ids in contexts.T.astype(np.int32, order="C")]
        row_count = max(len(ids) for ids, _ in columns)
        # A position with fewer distinct words is padded with repeats, which no example refers to.
        self.ids = np.concatenate([np.resize(ids, row_count) for ids, _ in columns])
        self._rows = np.stack([rows + i * row_count for i, (_, rows) in enumerate(columns)], axis=1)
        self._inputs = vectors.take(self.ids, 0).reshape(len(columns), row_count, -1)
        self._mask = mask.reshape(-1)[: self._inputs.size].reshape(self._inputs.shape)
        self._inputs *= self._mask
        self._weights = weights.reshape(len(columns), vectors.shape[1], -1)
        self.values = np.zeros((len(contexts), weights.shape[1]), weights.dtype)
        gather_rows((self._inputs @ self._weights).reshape(len(self.ids), -1), self._rows, self.values)

    def backpropagate(self, d_values: np.ndarray, d_vectors: np.ndarray) -> np.ndarray:
        """Fill `d_vectors`, which has a row for each of `ids`, and return the gradient of W."""
        hidden_size = d_values.shape[1]
        d_products = np.zeros((len(self.ids), hidden_size), d_values.dtype)
        scatter_rows(d_values, self._rows, d_products)
        d_weights = super().backpropagate(d_products.reshape(len(self._inputs), -1, hidden_size), d_vectors)
        return d_weights.reshape(-1, hidden_size)
