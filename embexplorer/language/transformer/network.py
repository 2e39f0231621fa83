"""The architecture of GPT-2 (Radford et al. 2019), with its forward and backward passes.

    x = token_embeddings[ids] + position_embeddings             (sequences × positions, width)
    for each block:
        x = x + projection(attention(attention_norm(x)))
        x = x + contraction(GELU(expansion(feed_forward_norm(x))))
    logits = final_norm(x) · token_embeddings

    attention(x) = softmax(Q Kᵀ / √head_width) V for each head, where (Q, K, V) = query_key_value(x)

The prefix d_ denotes the derivative of the loss with respect to that array.
"""

import copy
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from embexplorer.language.transformer.layers import (
    LayerNorm,
    Linear,
    apply_causal_softmax,
    apply_gelu,
    backpropagate_softmax,
)
from embexplorer.language.transformer.products import multiply_matrices

FEED_FORWARD_FACTOR = 4  # the width of a block's hidden layer, as a multiple of the network's width


class Block(NamedTuple):
    """The parameters of one layer, or their gradients."""

    attention_norm: LayerNorm
    query_key_value: Linear  # width -> 3 × width
    projection: Linear  # width -> width
    feed_forward_norm: LayerNorm
    expansion: Linear  # width -> FEED_FORWARD_FACTOR × width
    contraction: Linear  # back to width


class BlockActivations(NamedTuple):
    """What one block computed. Two-dimensional arrays have a row for each position of each sequence."""

    inputs: np.ndarray
    attention_inputs: np.ndarray
    queries: np.ndarray  # (sequences, heads, positions, head width)
    keys: np.ndarray  # likewise, with any past positions first
    values: np.ndarray
    attention_weights: np.ndarray  # (sequences, heads, positions, keys)
    attention_outputs: np.ndarray
    middle: np.ndarray  # x after attention
    feed_forward_inputs: np.ndarray
    hidden: np.ndarray  # after GELU
    hidden_slopes: np.ndarray
    outputs: np.ndarray


class KeysAndValues(NamedTuple):
    """One block's keys and values of earlier positions, each (sequences, heads, positions, head width)."""

    keys: np.ndarray
    values: np.ndarray


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """The parameters of a transformer. Training updates the arrays in place."""

    token_embeddings: np.ndarray  # (|V|, width); the output layer uses them too
    position_embeddings: np.ndarray  # (context length, width)
    blocks: tuple[Block, ...]
    final_norm: LayerNorm
    head_count: int

    @classmethod
    def from_random(
        cls,
        vocabulary_size: int,
        context_length: int,
        width: int,
        layer_count: int,
        head_count: int,
        seed: int,
    ) -> Self:
        """Return an untrained network. A block starts as the identity, since its output layers are zero."""
        rng = np.random.default_rng([seed, 1])

        def sample_weights(row_count: int, column_count: int, scale: float) -> np.ndarray:
            return rng.standard_normal((row_count, column_count), np.float32) * np.float32(scale)

        def create_linear(input_size: int, output_size: int, scale: float) -> Linear:
            return Linear(sample_weights(input_size, output_size, scale), np.zeros(output_size, np.float32))

        def create_norm() -> LayerNorm:
            return LayerNorm(np.ones(width, np.float32), np.zeros(width, np.float32))

        scale = 0.5 / math.sqrt(width)
        hidden_size = FEED_FORWARD_FACTOR * width
        blocks = tuple(
            Block(
                attention_norm=create_norm(),
                query_key_value=create_linear(width, 3 * width, scale),
                projection=create_linear(width, width, 0),
                feed_forward_norm=create_norm(),
                expansion=create_linear(width, hidden_size, scale),
                contraction=create_linear(hidden_size, width, 0),
            )
            for _ in range(layer_count)
        )
        token_embeddings = sample_weights(vocabulary_size, width, scale)
        return cls(
            token_embeddings,
            _create_sinusoids(context_length, width, scale),
            blocks,
            create_norm(),
            head_count,
        )

    @property
    def width(self) -> int:
        """The length of each token's vector."""
        return int(self.token_embeddings.shape[1])

    @property
    def context_length(self) -> int:
        """The maximum number of positions in a sequence."""
        return len(self.position_embeddings)

    @property
    def attention_scale(self) -> np.float32:
        """1 / √head width, the factor of each dot product of a query and a key."""
        return np.float32((self.width // self.head_count) ** -0.5)

    def copy(self) -> Self:
        """Return a network with copies of the arrays."""
        return copy.deepcopy(self)

    def run_blocks(
        self, ids: np.ndarray, past: Sequence[KeysAndValues] = (), masks: np.ndarray | None = None
    ) -> Iterator[BlockActivations]:
        """Run the blocks on `ids`, shape (sequences, positions), and yield the activations of each.

        `past` has each block's keys and values of the positions before `ids`. `masks` has the dropout
        factors of the embeddings, and then of each block's two branches: (1 + 2 × blocks, rows, width).
        """
        start = past[0].keys.shape[2] if past else 0
        x = self.token_embeddings[ids] + self.position_embeddings[start : start + ids.shape[1]]
        x = _apply_dropout(x.reshape(-1, self.width), masks, 0)
        for index, block in enumerate(self.blocks):
            attention_inputs = block.attention_norm.apply_forward(x)
            queries, keys, values = self._split_heads(
                block.query_key_value.apply_forward(attention_inputs), len(ids)
            )
            if past:
                keys = np.concatenate([past[index].keys, keys], axis=2)
                values = np.concatenate([past[index].values, values], axis=2)
            weights = queries @ keys.mT
            apply_causal_softmax(weights.reshape(-1, *weights.shape[2:]), self.attention_scale)
            attention_outputs = np.empty_like(x)
            np.matmul(weights, values, out=self._split_heads(attention_outputs, len(ids))[0])
            middle = _apply_dropout(block.projection.apply_forward(attention_outputs), masks, 2 * index + 1)
            middle += x

            feed_forward_inputs = block.feed_forward_norm.apply_forward(middle)
            hidden = block.expansion.apply_forward(feed_forward_inputs)
            slopes = np.empty_like(hidden)
            apply_gelu(hidden.reshape(-1), slopes.reshape(-1))
            outputs = _apply_dropout(block.contraction.apply_forward(hidden), masks, 2 * index + 2)
            outputs += middle

            yield BlockActivations(
                x, attention_inputs, queries, keys, values, weights, attention_outputs,
                middle, feed_forward_inputs, hidden, slopes, outputs,
            )  # fmt: skip
            x = outputs

    def compute_logits(self, block_outputs: np.ndarray) -> np.ndarray:
        """Return the logits, shape (rows, |V|), for the outputs of a block: normally the last."""
        return multiply_matrices(self.final_norm.apply_forward(block_outputs), self.token_embeddings.T)

    def backpropagate_blocks(
        self, activations: Sequence[BlockActivations], d_x: np.ndarray, masks: np.ndarray | None
    ) -> tuple[np.ndarray, list[Block]]:
        """Return the derivative for the embedded input, and each block's gradient.

        `activations` and `masks` are those of `run_blocks`. `d_x`, the derivative for the last block's
        outputs, is overwritten.
        """
        gradients = []
        for index in reversed(range(len(self.blocks))):
            block = self.blocks[index]
            saved = activations[index]
            sequence_count = len(saved.queries)

            d_branch = _apply_dropout(d_x, masks, 2 * index + 2)
            d_hidden, d_contraction = block.contraction.apply_backward(saved.hidden, d_branch)
            d_hidden *= saved.hidden_slopes
            d_normalised, d_expansion = block.expansion.apply_backward(saved.feed_forward_inputs, d_hidden)
            d_feed_forward_norm = block.feed_forward_norm.apply_backward(saved.middle, d_normalised, d_x)

            d_branch = _apply_dropout(d_x, masks, 2 * index + 1)
            d_attention, d_projection = block.projection.apply_backward(saved.attention_outputs, d_branch)
            d_heads = self._split_heads(d_attention, sequence_count)[0]
            d_packed = np.empty((len(d_x), 3 * self.width), np.float32)
            d_queries, d_keys, d_values = self._split_heads(d_packed, sequence_count)
            np.matmul(saved.attention_weights.mT, d_heads, out=d_values)
            d_scores = d_heads @ saved.values.mT
            key_count = d_scores.shape[-1]
            weight_rows = saved.attention_weights.reshape(-1, key_count)
            backpropagate_softmax(weight_rows, d_scores.reshape(-1, key_count), self.attention_scale)
            np.matmul(d_scores, saved.keys, out=d_queries)
            np.matmul(d_scores.mT, saved.queries, out=d_keys)
            d_normalised, d_query_key_value = block.query_key_value.apply_backward(
                saved.attention_inputs, d_packed
            )
            d_attention_norm = block.attention_norm.apply_backward(saved.inputs, d_normalised, d_x)

            gradients.append(
                Block(
                    d_attention_norm,
                    d_query_key_value,
                    d_projection,
                    d_feed_forward_norm,
                    d_expansion,
                    d_contraction,
                )
            )
        return _apply_dropout(d_x, masks, 0), gradients[::-1]

    def _split_heads(self, rows: np.ndarray, sequence_count: int) -> np.ndarray:
        """View `rows`, shape (rows, parts × width), as (parts, sequences, heads, positions, head width)."""
        position_count = len(rows) // sequence_count
        shape = (sequence_count, position_count, -1, self.head_count, self.width // self.head_count)
        return rows.reshape(shape).transpose(2, 0, 3, 1, 4)


def _apply_dropout(values: np.ndarray, masks: np.ndarray | None, index: int) -> np.ndarray:
    return values if masks is None else values * masks[index]


def _create_sinusoids(position_count: int, width: int, scale: float) -> np.ndarray:
    """Return position embeddings in which nearby positions are similar, so attention finds them early."""
    frequencies = np.geomspace(np.pi / 2, 1 / (4 * position_count), -(-width // 2)).repeat(2)[:width]
    phases = np.pi / 2 * (np.arange(width) % 2)
    return (scale * np.sin(np.arange(position_count)[:, None] * frequencies + phases)).astype(np.float32)
