"""A feed-forward language model (Bengio et al. 2003) whose input and output embeddings are tied.

x = the concatenated vectors of the context tokens      (batch, context × dimensions)
h = max(x W + b, 0)                                     (batch, hidden)
z = h U                                                 (batch, dimensions)
p(w) = softmax over w of z · vector(w) + bias(w)
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple, Self

import numpy as np

from embexplorer.core.parallel.thread_pool import split_range
from embexplorer.language.neural.input_product import InputProduct, SharedInputProduct
from embexplorer.language.neural.rows import find_distinct_ids, sum_rows
from embexplorer.language.sampled_softmax import compute_sampled_loss

_MIN_BATCH_SIZE_TO_SHARD = 256


class Batch(NamedTuple):
    """The examples, negative samples and dropout masks of one training step."""

    contexts: np.ndarray  # (batch, context) ids
    targets: np.ndarray  # (batch,) ids
    negative_samples: np.ndarray  # (samples,) ascending ids, over which the softmax's normaliser is estimated
    log_sample_probabilities: np.ndarray  # (samples,): ln of each one's probability of being sampled
    input_mask: np.ndarray  # dropout factors, 0 or 1 / (1 − rate), in the shape of x
    output_mask: np.ndarray  # dropout factors in the shape of z
    target_weights: np.ndarray | float = 1.0  # as in `compute_sampled_loss`
    shares_inputs: bool = False  # whether a recurring word has one product with W, and one row of gradient

    def split_shards(self) -> list["Batch"]:
        """Split the examples between threads. The split ignores the core count, so sums are reproducible."""
        size = len(self.targets)
        shard_count = 2 if size >= _MIN_BATCH_SIZE_TO_SHARD else 1
        return [
            self._replace(
                contexts=self.contexts[start:stop],
                targets=self.targets[start:stop],
                input_mask=self.input_mask[start:stop],
                output_mask=self.output_mask[start:stop],
            )
            for start, stop in split_range(size, math.ceil(size / shard_count))
        ]


class Gradients(NamedTuple):
    """The loss of a batch and its gradient, which is sparse in the embedding tables."""

    loss: float  # the sum of −ln p under the sampled softmax
    ids: np.ndarray  # the id of each row of `values.vectors`; an id may occur more than once
    values: "Network"  # `biases` covers only the first ids: the targets and the negative samples


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """The parameters of the network. Training updates the arrays in place."""

    vectors: np.ndarray  # (|V| + 1, dimensions); the last row is that of <s>
    biases: np.ndarray  # (|V|,)
    hidden_weights: np.ndarray  # W, (context × dimensions, hidden)
    hidden_biases: np.ndarray  # b, (hidden,)
    output_weights: np.ndarray  # U, (hidden, dimensions)

    @classmethod
    def from_unigram_counts(
        cls,
        counts: np.ndarray,
        context_length: int,
        dimensions: int,
        hidden_size: int,
        rng: np.random.Generator,
    ) -> Self:
        """Return a random network that approximates the unigram model of `counts`, shape (|V|,)."""

        def sample_weights(row_count: int, column_count: int, scale: float) -> np.ndarray:
            return rng.standard_normal((row_count, column_count), np.float32) * np.float32(scale)

        input_size = context_length * dimensions
        return cls(
            vectors=sample_weights(len(counts) + 1, dimensions, 0.05),
            biases=np.log(counts / counts.sum()).astype(np.float32),
            hidden_weights=sample_weights(input_size, hidden_size, input_size**-0.5),
            hidden_biases=np.zeros(hidden_size, np.float32),
            output_weights=sample_weights(hidden_size, dimensions, hidden_size**-0.5),
        )

    @property
    def context_length(self) -> int:
        """The number of input tokens."""
        return len(self.hidden_weights) // self.vectors.shape[1]

    @property
    def dense_parameters(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """W, b and U: the parameters that every step updates in full."""
        return self.hidden_weights, self.hidden_biases, self.output_weights

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Return the parameters by their stored keys."""
        return {
            "vectors": self.vectors,
            "biases": self.biases,
            "hidden_weights": self.hidden_weights,
            "hidden_biases": self.hidden_biases,
            "output_weights": self.output_weights,
        }

    def copy(self) -> Self:
        """Return a network with copies of the arrays."""
        return type(self)(*(array.copy() for array in (self.vectors, self.biases, *self.dense_parameters)))

    def compute_outputs(self, contexts: np.ndarray) -> np.ndarray:
        """Return z, shape (batch, dimensions), for the ids `contexts`, shape (batch, context)."""
        return self.compute_hidden(self.embed_contexts(contexts)) @ self.output_weights

    def compute_logits(self, outputs: np.ndarray) -> np.ndarray:
        """Return the logits, shape (batch, |V|), for the `outputs` z."""
        logits = outputs @ self.vectors[:-1].T
        logits += self.biases
        return logits

    def compute_gradients(self, batch: Batch) -> Gradients:
        """Return the sampled-softmax loss of `batch` and its gradient, by backpropagation."""
        product_class = SharedInputProduct if batch.shares_inputs else InputProduct
        product = product_class(self.vectors, self.hidden_weights, batch.contexts, batch.input_mask)
        hidden = self._activate_hidden(product.values)
        outputs = hidden @ self.output_weights
        outputs *= batch.output_mask
        target_vectors = self.vectors.take(batch.targets, 0)
        sample_vectors = self.vectors.take(batch.negative_samples, 0)

        target_logits = np.einsum("bd,bd->b", outputs, target_vectors) + self.biases[batch.targets]
        sample_logits = sample_vectors @ outputs.T  # (samples, batch)
        sample_logits += (self.biases[batch.negative_samples] - batch.log_sample_probabilities)[:, None]

        # The prefix d_ denotes the derivative of the loss with respect to that array.
        loss, d_target_logits, d_sample_logits = compute_sampled_loss(
            target_logits, sample_logits, batch.targets, batch.negative_samples, batch.target_weights
        )
        d_outputs = (
            d_sample_logits.T @ sample_vectors + d_target_logits[:, None] * target_vectors
        ) * batch.output_mask
        d_hidden = d_outputs @ self.output_weights.T
        d_hidden *= hidden > 0  # the derivative of ReLU
        ids = np.concatenate([batch.targets, batch.negative_samples, product.ids])
        d_vectors = np.empty((len(ids), outputs.shape[1]), outputs.dtype)
        d_targets, d_samples, d_contexts = np.split(
            d_vectors, [len(outputs), len(outputs) + len(sample_vectors)]
        )
        np.multiply(d_target_logits[:, None], outputs, out=d_targets)
        np.matmul(d_sample_logits, outputs, out=d_samples)
        d_hidden_weights = product.backpropagate(d_hidden, d_contexts)
        d_biases = np.concatenate([d_target_logits, d_sample_logits.sum(axis=1)])
        if batch.shares_inputs:  # this thread does it, since the optimiser runs on only one
            ids, rows = find_distinct_ids(ids.astype(np.int32), len(self.vectors))
            d_vectors = sum_rows(d_vectors, rows)
            d_biases = sum_rows(d_biases[:, None], rows[: len(d_biases)]).ravel()
        values = Network(d_vectors, d_biases, d_hidden_weights, d_hidden.sum(axis=0), hidden.T @ d_outputs)
        return Gradients(loss, ids, values)

    def embed_contexts(self, contexts: np.ndarray) -> np.ndarray:
        """Return x, the concatenated vectors of the ids `contexts`, shape (batch, context)."""
        return self.vectors.take(contexts, 0).reshape(len(contexts), -1)

    def compute_hidden(self, inputs: np.ndarray) -> np.ndarray:
        """Return h, shape (batch, hidden), for the `inputs` x."""
        return self._activate_hidden(inputs @ self.hidden_weights)

    def _activate_hidden(self, products: np.ndarray) -> np.ndarray:
        """Turn `products`, x W, into h in place."""
        products += self.hidden_biases
        return np.maximum(products, 0, out=products)


def sum_gradients(shards: Sequence[Gradients]) -> Gradients:
    """Return the gradients of a batch from those of its `shards`."""
    bias_counts = [len(shard.values.biases) for shard in shards]

    def concatenate_rows(arrays: Sequence[np.ndarray]) -> np.ndarray:
        """Concatenate one array per shard, keeping the rows that have a bias before those of the contexts."""
        output_rows = [array[:count] for array, count in zip(arrays, bias_counts, strict=True)]
        context_rows = [array[count:] for array, count in zip(arrays, bias_counts, strict=True)]
        return np.concatenate(output_rows + context_rows)

    ids = concatenate_rows([shard.ids for shard in shards])
    vectors = concatenate_rows([shard.values.vectors for shard in shards])
    biases = np.concatenate([shard.values.biases for shard in shards])
    dense_gradients = zip(*(shard.values.dense_parameters for shard in shards), strict=True)
    values = Network(vectors, biases, *(reduce(np.add, arrays) for arrays in dense_gradients))
    return Gradients(sum(shard.loss for shard in shards), ids, values)


def gather_contexts(stream: np.ndarray, positions: np.ndarray, length: int, start_id: int) -> np.ndarray:
    """Return the `length` ids before each of `positions` in `stream`, shape (positions, length).

    The nearest id comes first. Entries before the start of the sentence are `start_id`.
    """
    contexts = stream.take(positions[:, None] - np.arange(1, length + 1), mode="clip")
    contexts[np.logical_or.accumulate(contexts == start_id, axis=1)] = start_id
    return contexts
