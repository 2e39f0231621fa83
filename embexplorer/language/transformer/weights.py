"""A network's arrays under the names that GPT-2's checkpoints use. Projects use the same names."""

from collections.abc import Mapping

import numpy as np

from embexplorer.core.messages import Message
from embexplorer.core.validation import read_array, require_valid
from embexplorer.language.transformer.layers import LayerNorm, Linear
from embexplorer.language.transformer.network import FEED_FORWARD_FACTOR, Block, Network

_LAYER_NAMES = ("ln_1", "attn.c_attn", "attn.c_proj", "ln_2", "mlp.c_fc", "mlp.c_proj")  # as in Block


def export_weights(network: Network) -> dict[str, np.ndarray]:
    """Return every array of `network` by name."""
    arrays = {"wte.weight": network.token_embeddings, "wpe.weight": network.position_embeddings}
    layers: dict[str, tuple[np.ndarray, np.ndarray]] = {"ln_f": network.final_norm}
    for index, block in enumerate(network.blocks):
        layers |= {f"h.{index}.{name}": layer for name, layer in zip(_LAYER_NAMES, block, strict=True)}
    for name, (weights, biases) in layers.items():
        arrays |= {f"{name}.weight": weights, f"{name}.bias": biases}
    return arrays


def import_weights(arrays: Mapping[str, np.ndarray], layer_count: int, head_count: int) -> Network:
    """Invert `export_weights` without copying, and check each type and shape. Call it in `report_damage`."""
    vocabulary_size, width = arrays["wte.weight"].shape
    context_length = len(arrays["wpe.weight"])
    is_valid = (
        min(vocabulary_size, width, context_length, layer_count, head_count) > 0 and width % head_count == 0
    )
    require_valid(is_valid, Message("its layer sizes are inconsistent"))

    def read_norm(name: str) -> LayerNorm:
        return LayerNorm(
            *(read_array(arrays, f"{name}.{part}", np.float32, width) for part in ("weight", "bias"))
        )

    def read_linear(name: str, input_size: int, output_size: int) -> Linear:
        weights = read_array(arrays, f"{name}.weight", np.float32, input_size, output_size)
        return Linear(weights, read_array(arrays, f"{name}.bias", np.float32, output_size))

    def read_block(index: int) -> Block:
        names = [f"h.{index}.{name}" for name in _LAYER_NAMES]
        hidden_size = FEED_FORWARD_FACTOR * width
        return Block(
            read_norm(names[0]),
            read_linear(names[1], width, 3 * width),
            read_linear(names[2], width, width),
            read_norm(names[3]),
            read_linear(names[4], width, hidden_size),
            read_linear(names[5], hidden_size, width),
        )

    return Network(
        read_array(arrays, "wte.weight", np.float32, vocabulary_size, width),
        read_array(arrays, "wpe.weight", np.float32, context_length, width),
        tuple(map(read_block, range(layer_count))),
        read_norm("ln_f"),
        head_count,
    )
