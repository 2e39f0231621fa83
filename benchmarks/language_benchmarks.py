"""Building and scoring language models: our side of each benchmark, then the peer's."""

import math
import shutil
import subprocess
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from measurement import Inputs, Result, UnavailableError
from vector_benchmarks import load_tokenised, warm_up

import embexplorer as ee
from embexplorer.core.parallel.thread_pool import CORE_COUNT
from embexplorer.language.ngram.smoothers import SMOOTHERS
from embexplorer.storage.arpa.writer import write_arpa


def _save_arpa(model: ee.LanguageModel, path: Path) -> Path:
    with path.open("wb") as file:
        write_arpa(model, file)
    return path


def time_five_gram(with_arpa: bool, inputs: Inputs, result: Result) -> None:
    """Time loading the tokenised text and building a 5-gram model."""
    warm_up()
    _save_arpa(
        ee.NGram(order=5).fit(ee.Corpus.from_texts("a b c d e f")), inputs.temporary_directory / "ours.arpa"
    )
    with result.measure_time():
        model = ee.NGram(order=5).fit(load_tokenised(inputs.tokenised))
        model.score("it is")
        if with_arpa:
            _save_arpa(model, inputs.temporary_directory / "ours.arpa")


def time_lmplz(inputs: Inputs, result: Result) -> None:
    """Time KenLM's lmplz, which also writes the ARPA file."""
    if not shutil.which("lmplz"):
        raise UnavailableError("lmplz is not on PATH")
    files = [
        "--text",
        inputs.tokenised,
        "--arpa",
        inputs.temporary_directory / "lmplz.arpa",
        "-T",
        inputs.temporary_directory,
    ]
    with result.measure_time():
        subprocess.run(
            ["lmplz", "-o", "5", "-S", "4G", "--skip_symbols", "--discount_fallback", *files],
            check=True,
            capture_output=True,
        )


def load_treebank(inputs: Inputs) -> list[ee.Corpus]:
    """Return the training, validation and test corpora."""
    if not inputs.treebank:
        raise UnavailableError("give --treebank")
    return [load_tokenised(path) for path in inputs.treebank]


def _measure_short_call(result: Result, function: Callable[[], object]) -> None:
    """Record the shortest of 50 calls of `function`. One call is shorter than one poll of the memory."""
    with result.measure_time():
        durations = timeit.repeat(function, repeat=50, number=1)
    result.seconds = min(durations)


def time_scoring(inputs: Inputs, result: Result) -> None:
    """Time scoring the test set with the slowest smoother."""
    training, _, test = load_treebank(inputs)
    slowest = 0.0
    for smoother in SMOOTHERS:
        model = ee.NGram(smoother=smoother()).fit(training)
        _measure_short_call(result, partial(model.perplexity, test))
        slowest = max(slowest, result.seconds)
    result.seconds = slowest
    result.quality["perplexity"] = model.perplexity(test).perplexity


def time_kenlm_scoring(inputs: Inputs, result: Result) -> None:
    """Time KenLM on the same model and text."""
    import kenlm

    training, _, test = load_treebank(inputs)
    model = kenlm.Model(
        str(_save_arpa(ee.NGram().fit(training), inputs.temporary_directory / "treebank.arpa"))
    )
    lines = [" ".join(sentence).encode() for sentence in test.iter_sentences()]
    _measure_short_call(result, lambda: sum(map(model.score, lines)))
    result.quality["perplexity"] = 10 ** (-sum(map(model.score, lines)) / (test.token_count + len(lines)))


def time_network(inputs: Inputs, result: Result) -> None:
    """Time training the feed-forward model."""
    training, validation, test = load_treebank(inputs)
    warm_up(ee.Neural(epochs=1))
    with result.measure_time():
        model = ee.Neural().fit(training, validation).language_model
    mixture = ee.Mixture.of(model, ee.NGram(order=5).fit(training), validation)
    result.quality = {
        "perplexity": model.perplexity(test).perplexity,
        "mixed": mixture.perplexity(test).perplexity,
    }


def time_torch_network(inputs: Inputs, result: Result) -> None:
    """Time the same network, settings and schedule in PyTorch, with a full softmax."""
    import torch
    from torch import nn

    corpora = load_treebank(inputs)
    method = ee.Neural().resolve(corpora[0])
    tokeniser = ee.NGram(order=1).fit(corpora[0]).tokeniser
    torch.set_num_threads(CORE_COUNT)
    torch.manual_seed(0)

    def create_examples(corpus: ee.Corpus) -> torch.Tensor:
        """Return a row for each token of `corpus`: its context, then itself."""
        ids = tokeniser.encode_corpus(corpus).astype(np.int64)
        sentence_starts = np.maximum.accumulate(np.where(ids == tokeniser.start_id, np.arange(len(ids)), 0))
        positions = np.flatnonzero(ids != tokeniser.start_id)[:, None]
        return torch.from_numpy(
            ids[np.maximum(positions + np.arange(-method.context, 1), sentence_starts[positions])]
        )

    training, validation, test = map(create_examples, corpora)
    vectors = nn.Embedding(tokeniser.size + 1, method.dimensions)
    nn.init.normal_(vectors.weight, std=0.05)
    biases = nn.Parameter(
        torch.log((torch.bincount(training[:, -1], minlength=tokeniser.size) + 1) / len(training))
    )
    hidden = nn.Linear(method.context * method.dimensions, method.hidden)
    output = nn.Linear(method.hidden, method.dimensions, bias=False)
    network = nn.Sequential(
        vectors,
        nn.Flatten(),
        nn.Dropout(method.dropout),
        hidden,
        nn.ReLU(),
        output,
        nn.Dropout(method.dropout),
    )

    def compute_loss(batch: torch.Tensor) -> torch.Tensor:
        logits = nn.functional.linear(network(batch[:, :-1]), vectors.weight[:-1], biases)
        return nn.functional.cross_entropy(logits, batch[:, -1], reduction="sum")

    def compute_perplexity(rows: torch.Tensor) -> float:
        network.eval()
        with torch.no_grad():
            return math.exp(sum(compute_loss(batch).item() for batch in rows.split(512)) / len(rows))

    steps = math.ceil(len(training) / 512)
    groups = [
        {"params": network.parameters(), "weight_decay": method.decay / steps / method.learning_rate},
        {"params": [biases], "weight_decay": 0},
    ]
    optimiser = torch.optim.AdamW(groups, method.learning_rate, fused=True)
    total = steps * method.epochs
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / total / 0.02, 1 - step / total)
    )
    with result.measure_time():
        for _ in range(method.epochs):
            network.train()
            for batch in training[torch.randperm(len(training))].split(512):
                optimiser.zero_grad()
                (compute_loss(batch) / len(batch)).backward()
                optimiser.step()
                schedule.step()
            compute_perplexity(validation)
    result.quality["perplexity"] = compute_perplexity(test)


BENCHMARKS = {
    "5-gram": (partial(time_five_gram, False), "lmplz", time_lmplz),
    "5-gram-arpa": (partial(time_five_gram, True), "lmplz", time_lmplz),
    "scoring": (time_scoring, "KenLM", time_kenlm_scoring),
    "neural": (time_network, "PyTorch", time_torch_network),
}
