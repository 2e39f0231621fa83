"""The training loss of a transformer, and its gradient."""

from typing import NamedTuple

import numpy as np

from embexplorer.language.sampled_softmax import compute_sampled_loss
from embexplorer.language.transformer.layers import LayerNorm
from embexplorer.language.transformer.network import Block, Network


class Batch(NamedTuple):
    """The input of one thread in one training step."""

    windows: np.ndarray  # (sequences, positions + 1) ids: each but the last is the input for the next
    negative_samples: np.ndarray  # (samples,) ascending ids, over which the softmax's normaliser is estimated
    log_sample_probabilities: np.ndarray  # (samples,)
    masks: np.ndarray | None  # the dropout factors of `Network.run_blocks`


class Gradients(NamedTuple):
    """The summed loss of a batch and its gradient, which is sparse in the token embeddings."""

    loss: float
    token_ids: np.ndarray  # the id of each row of `token_rows`; an id may occur more than once
    token_rows: np.ndarray
    dense: list[np.ndarray]  # in the order of `list_dense_parameters`


def list_dense_parameters(
    position_embeddings: np.ndarray, blocks: tuple[Block, ...] | list[Block], final_norm: LayerNorm
) -> list[np.ndarray]:
    """Return, in a fixed order, the arrays that every step updates in full."""
    return [
        position_embeddings,
        *(array for block in blocks for layer in block for array in layer),
        *final_norm,
    ]


def compute_gradients(network: Network, batch: Batch) -> Gradients:
    """Return the sampled-softmax loss of `batch` and its gradient, by backpropagation."""
    inputs = batch.windows[:, :-1]
    targets = batch.windows[:, 1:].ravel()
    activations = list(network.run_blocks(inputs, masks=batch.masks))
    outputs = network.final_norm.apply_forward(activations[-1].outputs)
    target_vectors = network.token_embeddings.take(targets, 0)
    sample_vectors = network.token_embeddings.take(batch.negative_samples, 0)
    sample_logits = sample_vectors @ outputs.T
    sample_logits -= batch.log_sample_probabilities[:, None]

    # The prefix d_ denotes the derivative of the loss with respect to that array.
    loss, d_target_logits, d_sample_logits = compute_sampled_loss(
        np.einsum("bd,bd->b", outputs, target_vectors), sample_logits, targets, batch.negative_samples
    )
    d_outputs = d_sample_logits.T @ sample_vectors + d_target_logits[:, None] * target_vectors
    d_x = np.zeros_like(d_outputs)
    d_final_norm = network.final_norm.apply_backward(activations[-1].outputs, d_outputs, d_x)
    d_embedded, d_blocks = network.backpropagate_blocks(activations, d_x, batch.masks)
    d_positions = np.zeros_like(network.position_embeddings)
    d_positions[: inputs.shape[1]] = d_embedded.reshape(*inputs.shape, -1).sum(axis=0)
    return Gradients(
        loss,
        np.concatenate([targets, batch.negative_samples, inputs.ravel()]),
        np.concatenate([d_target_logits[:, None] * outputs, d_sample_logits @ outputs, d_embedded]),
        list_dense_parameters(d_positions, d_blocks, d_final_norm),
    )
