"""Models of the GPT-2 family, from a directory with config.json, tokenizer.json and model.safetensors."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.core.memory import require_memory
from embexplorer.core.messages import Message
from embexplorer.core.parallel.thread_pool import map_parallel
from embexplorer.core.tensor_file import map_tensors
from embexplorer.core.validation import StoredData, report_damage, require_valid
from embexplorer.language.serialisation import MAX_STORED_WEIGHT
from embexplorer.language.subwords.gpt2_tokeniser import GPT2Tokeniser
from embexplorer.language.transformer.layers import NORM_EPSILON
from embexplorer.language.transformer.model import TransformerModel
from embexplorer.language.transformer.network import FEED_FORWARD_FACTOR, Network
from embexplorer.language.transformer.weights import import_weights

_FILE_NAMES = ("config.json", "tokenizer.json", "model.safetensors")
_UNUSED_SUFFIXES = (".attn.bias", ".attn.masked_bias", "lm_head.weight")  # masks, and a copy of wte.weight
_DEFAULT_SIZES = {"n_layer": 12, "n_head": 12, "n_embd": 768}
# The only values that the network implements. Each is also the default of a missing key.
_REQUIRED_CONFIG = {
    "model_type": "gpt2",
    "activation_function": "gelu_new",
    "layer_norm_epsilon": NORM_EPSILON,
    "scale_attn_weights": True,
    "scale_attn_by_inverse_layer_idx": False,
    "add_cross_attention": False,
    "tie_word_embeddings": True,
}


@dataclass(frozen=True, eq=False, repr=False)
class PretrainedTransformer(TransformerModel):
    """A transformer that was read from `directory`. It scores a text after its start token."""

    tokeniser: GPT2Tokeniser
    directory: Path


def load_gpt2(directory: Path, name: str = "") -> PretrainedTransformer:
    """Read the model in `directory`, and call it `name`. Raise UserError if it is unsupported or damaged."""
    name = name or directory.name
    progress.start_stage(Message("Opening {name}", name=name))
    config_path, tokeniser_path, weights_path = paths = [directory / file_name for file_name in _FILE_NAMES]
    for path in paths:
        if not path.is_file():
            raise UserError(Message("The model {name} has no file {file}.", name=name, file=path.name))
    with report_damage(Message("{file} of {name}", file=config_path.name, name=name)):
        config = _DEFAULT_SIZES | _read_json(config_path)
        layer_count, head_count, width = (int(config[key]) for key in _DEFAULT_SIZES)
    _validate_config(config, width, name)
    with report_damage(Message("{file} of {name}", file=tokeniser_path.name, name=name)):
        tokeniser_data = _read_json(tokeniser_path)
        is_supported = GPT2Tokeniser.supports(tokeniser_data)
        tokeniser = GPT2Tokeniser.from_json(tokeniser_data) if is_supported else None
    if tokeniser is None:
        raise UserError(Message("{name} is not supported: its tokeniser is not of GPT-2's type.", name=name))
    remedy = Message("Choose a smaller model, such as distilgpt2.")
    require_memory(2 * weights_path.stat().st_size, Message("This network"), remedy)
    with report_damage(Message("{file} of {name}", file=weights_path.name, name=name)):
        network = _read_network(weights_path, layer_count, head_count)
        is_valid = len(network.token_embeddings) == tokeniser.size
        require_valid(is_valid, Message("its number of tokens differs from that of the tokeniser"))
    return PretrainedTransformer(name, tokeniser, (), network, directory)


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _validate_config(config: StoredData, width: int, name: str) -> None:
    """Raise UserError if `config` describes an architecture other than that of `Network`."""
    expected_values: dict[str, Any] = dict(_REQUIRED_CONFIG)
    if config.get("n_inner") is not None:
        expected_values["n_inner"] = FEED_FORWARD_FACTOR * width
    for key, expected in expected_values.items():
        if config.get(key, expected) != expected:
            raise UserError(
                Message(
                    "{name} is not supported: {key} in its config.json must be {expected}, not {value}.",
                    name=name,
                    key=key,
                    expected=json.dumps(expected),
                    value=json.dumps(config[key]),
                )
            )


def _read_network(path: Path, layer_count: int, head_count: int) -> Network:
    """Return the validated network in `path`. Call it in `report_damage`."""
    tensors = {
        key.removeprefix("transformer."): tensor
        for key, tensor in map_tensors(path).items()
        if not key.endswith(_UNUSED_SUFFIXES)
    }
    require_valid(f"h.{layer_count}.ln_1.weight" not in tensors, Message("its layer sizes are inconsistent"))

    def convert_tensor(key: str) -> np.ndarray:
        require_valid(tensors[key].dtype.kind == "f", Message("“{key}” has the wrong size or type", key=key))
        # This copies only a tensor of another type, or one that is unaligned, which BLAS cannot read.
        array = np.require(tensors[key], np.float32, ["C", "A"])
        is_in_range = array.min(initial=0) > -MAX_STORED_WEIGHT and array.max(initial=0) < MAX_STORED_WEIGHT
        require_valid(is_in_range, Message("“{key}” has a number out of range", key=key))
        return array

    arrays = dict(zip(tensors, map_parallel(convert_tensor, list(tensors)), strict=True))
    return import_weights(arrays, layer_count, head_count)
