"""A tiny checkpoint in GPT-2's format, with seeded random weights."""

import json

import numpy as np

from embexplorer.language.transformer.network import Network
from embexplorer.language.transformer.weights import export_weights

MERGES = ["Ġ t", "h e", "Ġt he", "Ġ a", "o o", "Ġ b", "oo k", "Ġb ook", "æ Ľ"]
_VISIBLE_BYTES = [*range(33, 127), *range(161, 173), *range(174, 256)]
PIECES = [*map(chr, [*_VISIBLE_BYTES, *range(256, 324)]), *(merge.replace(" ", "") for merge in MERGES)]


def write_tensors(path, tensors):
    """Write `tensors`, float32 or float16 arrays by name, as a safetensors file."""
    header = {}
    offset = 0
    for name, tensor in tensors.items():
        offsets = [offset, offset + tensor.nbytes]
        header[name] = {"dtype": f"F{8 * tensor.itemsize}", "shape": tensor.shape, "data_offsets": offsets}
        offset += tensor.nbytes
    encoded = json.dumps(header).encode()
    data = b"".join(tensor.tobytes() for tensor in tensors.values())
    path.write_bytes(len(encoded).to_bytes(8, "little") + encoded + data)


def create_tensors():
    """Return the weights of a network with 2 layers, 2 heads, width 16 and 32 positions."""
    rng = np.random.default_rng(0)
    shapes = export_weights(Network.from_random(len(PIECES) + 1, 32, 16, 2, 2, 0))
    return {
        f"transformer.{name}": rng.normal(0, 0.6, shapes[name].shape).astype(np.float32)
        for name in sorted(shapes)
    }


def write_tiny_gpt2(directory, **config_changes):
    """Write the three files of a model to `directory`, and return it."""
    directory.mkdir(parents=True, exist_ok=True)
    end_id = len(PIECES)
    config = {"model_type": "gpt2", "n_layer": 2, "n_head": 2, "n_embd": 16, "n_positions": 32}
    config |= {"vocab_size": end_id + 1, "bos_token_id": end_id, "eos_token_id": end_id, **config_changes}
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    tokeniser = {
        "added_tokens": [{"id": end_id, "content": "<|endoftext|>", "special": True, **flags}],
        "normalizer": None,
        "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True},
        "model": {
            "type": "BPE",
            "vocab": {piece: index for index, piece in enumerate(PIECES)},
            "merges": MERGES,
        },
    }
    (directory / "config.json").write_text(json.dumps(config), encoding="utf-8")
    (directory / "tokenizer.json").write_text(json.dumps(tokeniser), encoding="utf-8")
    write_tensors(directory / "model.safetensors", create_tensors())
    return directory
