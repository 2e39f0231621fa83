"""Transformers and byte-pair encoding: our side of each benchmark, then the peer's."""

import lzma
import math
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from language_benchmarks import load_treebank
from measurement import Inputs, Result, UnavailableError
from vector_benchmarks import load_tokenised, warm_up

import embexplorer as ee
from embexplorer.core.parallel.thread_pool import CORE_COUNT, single_blas_thread
from embexplorer.language.softmax import compute_log_normalisers
from embexplorer.language.transformer.network import Network
from embexplorer.language.transformer.pretrained import load_gpt2
from embexplorer.language.transformer.training import Schedule, train_network

_MERGE_COUNT = 30_000
_LAYER_COUNT = _HEAD_COUNT = 4
_WIDTH = 128
_CONTEXT_LENGTH = 64
_SENTENCE = "John read a book that Mary had found on the bank of the river near the old mill last summer"
_TRANSFORMERS_SCRIPT = """
import sys, torch, transformers
ids = transformers.GPT2TokenizerFast.from_pretrained(sys.argv[1])("<|endoftext|>" + sys.argv[2]).input_ids
with torch.inference_mode():
    transformers.GPT2LMHeadModel.from_pretrained(sys.argv[1])(torch.tensor([ids])).logits.log_softmax(-1)
"""


def time_bpe(inputs: Inputs, result: Result) -> None:
    """Time reading the tokenised text and learning the merges."""
    warm_up()
    ee.BPE().fit(ee.Corpus.from_texts("low lower"))
    with result.measure_time():
        subwords = ee.BPE(merges=_MERGE_COUNT).fit(load_tokenised(inputs.tokenised))
    result.quality["merges"] = len(subwords.merges)


def time_rustbpe(inputs: Inputs, result: Result) -> None:
    """Time rustbpe on the same file, with the simplest pattern that gives the same words."""
    import rustbpe

    with result.measure_time(), inputs.tokenised.open(encoding="utf-8") as file:
        blocks = iter(lambda: "".join(file.readlines(1 << 14)), "")
        rustbpe.Tokenizer().train_from_iterator(blocks, 256 + _MERGE_COUNT, pattern=r" ?\S+")


def time_sentencepiece(inputs: Inputs, result: Result) -> None:
    """Time sentencepiece on the same file, without normalisation."""
    import sentencepiece

    with result.measure_time():
        sentencepiece.SentencePieceTrainer.train(
            input=str(inputs.tokenised),
            model_prefix=str(inputs.temporary_directory / "sentencepiece"),
            model_type="bpe",
            vocab_size=_MERGE_COUNT,
            hard_vocab_limit=False,
            normalization_rule_name="identity",
            num_threads=CORE_COUNT,
            minloglevel=2,
        )


def _load_characters(inputs: Inputs) -> tuple[np.ndarray, np.ndarray, int]:
    """Return the ids of the first 90% of the bytes, the rest in windows, and the vocabulary size."""
    if inputs.characters is None:
        raise UnavailableError("give --characters")
    data = inputs.characters.read_bytes()
    if inputs.characters.suffix == ".xz":
        data = lzma.decompress(data)
    alphabet, ids = np.unique(np.frombuffer(data, np.uint8), return_inverse=True)
    training, held_out = np.split(ids.astype(np.int32), [int(0.9 * len(ids))])
    starts = np.arange(0, len(held_out) - _CONTEXT_LENGTH, _CONTEXT_LENGTH)
    return training, held_out[starts[:, None] + np.arange(_CONTEXT_LENGTH + 1)], len(alphabet)


def time_character_training(epoch_count: float, inputs: Inputs, result: Result) -> None:
    """Time the training loop on the peer's ids. `Transformer.fit` would normalise the text's white space."""
    training, windows, size = _load_characters(inputs)
    warm_up(ee.Transformer(epochs=1))
    network = Network.from_random(size, _CONTEXT_LENGTH, _WIDTH, _LAYER_COUNT, _HEAD_COUNT, 0)
    with single_blas_thread, result.measure_time():
        for _ in train_network(network, training, Schedule(epoch_count, 16, 0.012, 0, 0, 0)):
            pass
    losses = []
    for batch in np.array_split(windows, len(windows) // 16):
        logits = network.compute_logits(list(network.run_blocks(batch[:, :-1]))[-1].outputs)
        losses.append(compute_log_normalisers(logits) - logits[np.arange(len(logits)), batch[:, 1:].ravel()])
    result.quality["held-out loss"] = float(np.concatenate(losses).mean())


def time_torch_character_training(inputs: Inputs, result: Result) -> None:
    """Time nanoGPT's CPU recipe: 2,000 steps of 12 windows, with AdamW at 0.001 and cosine decay."""
    import torch
    import transformers

    training, windows, size = _load_characters(inputs)
    torch.set_num_threads(CORE_COUNT)
    torch.manual_seed(0)
    sizes = {"n_positions": _CONTEXT_LENGTH, "n_embd": _WIDTH, "n_layer": _LAYER_COUNT, "n_head": _HEAD_COUNT}
    dropouts = dict.fromkeys(["resid_pdrop", "embd_pdrop", "attn_pdrop"], 0)
    config = transformers.GPT2Config(
        vocab_size=size,
        activation_function="gelu",
        use_cache=False,
        bos_token_id=0,
        eos_token_id=0,
        **sizes,
        **dropouts,
    )
    model = transformers.GPT2LMHeadModel(config)

    def compute_loss(batch: np.ndarray) -> torch.Tensor:
        ids = torch.from_numpy(batch).long()
        return torch.nn.functional.cross_entropy(
            model(ids[:, :-1]).logits.flatten(0, 1), ids[:, 1:].flatten()
        )

    groups = [
        {"params": [tensor for tensor in model.parameters() if tensor.dim() > 1], "weight_decay": 0.1},
        {"params": [tensor for tensor in model.parameters() if tensor.dim() == 1], "weight_decay": 0},
    ]
    optimiser = torch.optim.AdamW(groups, 0.001, (0.9, 0.99), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 100, 0.55 + 0.45 * math.cos(math.pi * (step - 100) / 1900))
    )
    starts = np.random.default_rng(0).integers(len(training) - _CONTEXT_LENGTH, size=(2000, 12, 1))
    with result.measure_time():
        for batch_starts in starts:
            optimiser.zero_grad()
            compute_loss(training[batch_starts + np.arange(_CONTEXT_LENGTH + 1)]).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimiser.step()
            schedule.step()
    with torch.no_grad():
        batches = np.array_split(windows, len(windows) // 16)
        result.quality["held-out loss"] = float(np.mean([compute_loss(batch).item() for batch in batches]))


def time_treebank(method_class: type[ee.Transformer | ee.Neural], inputs: Inputs, result: Result) -> None:
    """Time training with the default settings."""
    training, validation, test = load_treebank(inputs)
    warm_up(method_class(epochs=1))
    with result.measure_time():
        model = method_class().fit(training, validation).language_model
    result.quality["perplexity"] = model.perplexity(test).perplexity


def _require_gpt2(inputs: Inputs) -> Path:
    if inputs.gpt2 is None:
        raise UnavailableError("give --gpt2")
    return inputs.gpt2


def time_first_score(arguments: list[str], inputs: Inputs, result: Result) -> None:
    """Time a new Python process with `arguments`, from its launch to its score of one sentence."""
    command = [sys.executable, *arguments, str(_require_gpt2(inputs)), "John read a book."]
    result.measure_fastest(3, partial(subprocess.run, command, check=True, capture_output=True))


def _time_typing(score_text: Callable[[str], object], result: Result) -> None:
    """Record the median time of `score_text` as the sentence grows by one token at a time."""
    words = _SENTENCE.split()
    durations = []
    with result.measure_time():
        for length in range(1, len(words) + 1):
            start_time = time.perf_counter()
            score_text(" ".join(words[:length]))
            durations.append(time.perf_counter() - start_time)
    result.seconds = float(np.median(durations))


def time_rescore(inputs: Inputs, result: Result) -> None:
    """Time scoring a sentence again after one more token."""
    _time_typing(load_gpt2(_require_gpt2(inputs)).score, result)


def time_transformers_rescore(use_cache: bool, inputs: Inputs, result: Result) -> None:
    """Time transformers on the whole sentence or, with `use_cache`, on its new token alone."""
    import torch
    import transformers

    torch.set_num_threads(CORE_COUNT)
    tokeniser = transformers.GPT2TokenizerFast.from_pretrained(_require_gpt2(inputs))
    model = transformers.GPT2LMHeadModel.from_pretrained(_require_gpt2(inputs))
    cache = transformers.DynamicCache()

    def score_text(text: str) -> object:
        ids = torch.tensor([tokeniser(f"<|endoftext|>{text}").input_ids])[:, cache.get_seq_length() : -1]
        return model(ids, past_key_values=cache if use_cache else None).logits.log_softmax(-1)

    with torch.inference_mode():
        _time_typing(score_text, result)


BENCHMARKS = {
    "bpe": (time_bpe, "rustbpe", time_rustbpe),
    "bpe-sentencepiece": (time_bpe, "sentencepiece", time_sentencepiece),
    "transformer-short": (partial(time_character_training, 0.34), "PyTorch", time_torch_character_training),
    "transformer-long": (partial(time_character_training, 1.3), "PyTorch", time_torch_character_training),
    "transformer-treebank": (
        partial(time_treebank, ee.Transformer),
        "feed-forward",
        partial(time_treebank, ee.Neural),
    ),
    "gpt2-launch": (
        partial(time_first_score, ["-m", "embexplorer", "score"]),
        "transformers",
        partial(time_first_score, ["-c", _TRANSFORMERS_SCRIPT]),
    ),
    "gpt2-rescore": (time_rescore, "transformers", partial(time_transformers_rescore, False)),
    "gpt2-rescore-cached": (time_rescore, "transformers", partial(time_transformers_rescore, True)),
}
