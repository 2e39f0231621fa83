"""Pretrained models of the GPT-2 family, against the transformers library."""

import json
import math
import random
from pathlib import Path

import numpy as np
import pytest
from tiny_gpt2 import create_tensors, write_tensors, write_tiny_gpt2

from embexplorer.core.errors import UserError
from embexplorer.language.transformer.pretrained import load_gpt2

TEXT = "Read the book 書."
# Computed by transformers 5.27 from the checkpoint that `write_tiny_gpt2` writes.
REFERENCE_LOG10S = [
    -3.43967,
    -3.99943,
    -1.96463,
    -3.24563,
    -4.19664,
    -4.80452,
    -2.49273,
    -2.28048,
    -2.18636,
    -3.28199,
]


@pytest.fixture
def directory(tmp_path):
    return write_tiny_gpt2(tmp_path / "tiny")


@pytest.fixture(scope="module")
def distilgpt2_directory():
    paths = sorted(Path.home().glob(".cache/huggingface/hub/*--distilgpt2/snapshots/*/model.safetensors"))
    if not paths:
        pytest.skip("distilgpt2 has not been downloaded")
    return paths[0].parent


def compute_reference_log10s(directory, text):
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    tokeniser = pytest.importorskip("tokenizers").Tokenizer.from_file(str(directory / "tokenizer.json"))
    ids = [tokeniser.token_to_id("<|endoftext|>"), *tokeniser.encode(text).ids]
    with torch.no_grad():
        logits = transformers.GPT2LMHeadModel.from_pretrained(directory)(torch.tensor([ids[:-1]])).logits[0]
    return (logits.double().log_softmax(-1)[range(len(ids) - 1), ids[1:]] / math.log(10)).tolist()


def test_tiny_checkpoint_matches_recorded_probabilities(directory):
    model = load_gpt2(directory)
    tokens = model.score(TEXT).tokens
    assert model.title == "tiny"
    assert [token.log10 for token in tokens] == pytest.approx(REFERENCE_LOG10S, abs=1e-4)
    assert model.explain(TEXT, 4).value == pytest.approx(tokens[4].probability, rel=1e-4)
    assert model.explain_next("Read", "␣the").value == pytest.approx(tokens[4].probability, rel=1e-4)
    assert model.perplexity(TEXT).perplexity == pytest.approx(model.score(TEXT).perplexity)


def test_split_character_is_legible_and_keeps_its_offsets(directory):
    tokeniser = load_gpt2(directory).tokeniser
    tokens = tokeniser.encode_prefix("書 the\n")
    assert [token[1:] for token in tokens] == [
        ("書[1-2/3]", 0, 1),
        ("書[3/3]", 0, 1),
        ("␣the", 1, 5),
        ("↵", 5, 6),
    ]
    assert tokeniser.decode([token.id for token in tokens]) == "書 the\n"
    assert tokeniser.decode([tokens[0].id]) == tokeniser.spellings[tokens[0].id] == "<E6><9B>"


def test_half_precision_checkpoint_loads(directory):
    tensors = {name: tensor.astype(np.float16) for name, tensor in create_tensors().items()}
    write_tensors(directory / "model.safetensors", tensors)
    assert load_gpt2(directory).score(TEXT).log10 == pytest.approx(sum(REFERENCE_LOG10S), abs=0.05)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model_type": "llama"}, 'model_type in its config.json must be "gpt2", not "llama"'),
        ({"activation_function": "relu"}, "not supported: activation_function"),
        ({"n_layer": 1}, "layer sizes are inconsistent"),
        ({"n_layer": 3}, "h.2.ln_1.weight' is missing"),
        ({"n_head": 3}, "layer sizes are inconsistent"),
        ({"n_head": None}, "config.json of tiny is damaged"),
    ],
)
def test_unsupported_or_inconsistent_config_is_refused(tmp_path, changes, message):
    with pytest.raises(UserError, match=message):
        load_gpt2(write_tiny_gpt2(tmp_path / "tiny", **changes))


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_truncated_or_missing_file_is_named(directory, name):
    path = directory / name
    content = path.read_bytes()
    for length in (len(content) - 1, 20, 0):
        path.write_bytes(content[:length])
        with pytest.raises(UserError, match=f"{name} of tiny is damaged"):
            load_gpt2(directory)
    path.unlink()
    with pytest.raises(UserError, match=f"has no file {name}"):
        load_gpt2(directory)


def test_non_finite_weight_is_refused(directory):
    tensors = create_tensors()
    tensors["transformer.wte.weight"][3, 3] = np.nan
    write_tensors(directory / "model.safetensors", tensors)
    with pytest.raises(UserError, match="has a number out of range"):
        load_gpt2(directory)


def test_other_tokeniser_type_is_refused(directory):
    path = directory / "tokenizer.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"normalizer": {"type": "NFC"}}))
    with pytest.raises(UserError, match="its tokeniser is not of GPT-2's type"):
        load_gpt2(directory)


@pytest.mark.slow
def test_distilgpt2_matches_transformers(distilgpt2_directory):
    model = load_gpt2(distilgpt2_directory)
    score = model.score("John read a book.")
    assert len(score.tokens) == 5
    assert score.log10 == pytest.approx(-12.8752, abs=1e-4)
    text = "It's 1,024 o'clock,  and naïve cats\n\n讀了一本書 🙂. They sat on the river bank."
    expected = compute_reference_log10s(distilgpt2_directory, text)
    assert [token.log10 for token in model.score(text).tokens] == pytest.approx(expected, abs=1e-4)
    assert len(set(model.tokeniser.spellings)) == 50258
    assert "\ufffd" not in "".join(model.tokeniser.spellings)


@pytest.mark.slow
def test_distilgpt2_tokens_match_tokenizers(distilgpt2_directory):
    peer = pytest.importorskip("tokenizers").Tokenizer.from_file(str(distilgpt2_directory / "tokenizer.json"))
    tokeniser = load_gpt2(distilgpt2_directory).tokeniser
    rng = random.Random(0)
    parts = [*"aaeinst  \n\t\r'.-=01é書臺灣🙂\u3000\xa0\u0301²", "the", "'ll", "ing", "<|endoftext|>"]
    for _ in range(2000):
        text = "".join(rng.choices(parts, k=20))
        ids = [token.id for token in tokeniser.encode_prefix(text)]
        assert ids == peer.encode(text).ids
        assert tokeniser.decode(ids) == text
