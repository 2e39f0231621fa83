"""The vocabulary, token stream and held-out sentences that n-gram and neural models are trained on."""

from functools import singledispatch
from typing import Any

import numpy as np

from embexplorer.core import progress
from embexplorer.core.arrays import concatenate_ranges
from embexplorer.core.cache import cache_result
from embexplorer.core.errors import UserError
from embexplorer.core.mapped_memory import map_array, run_exclusively
from embexplorer.core.messages import Message
from embexplorer.core.parallel.thread_pool import split_range
from embexplorer.core.settings import declare_setting
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.tokenising.interning import count_ids
from embexplorer.language.subwords.corpus import SubwordCorpus
from embexplorer.language.subwords.tokeniser import SubwordTokeniser
from embexplorer.language.vocabulary_tokeniser import VocabularyTokeniser

_HISTOGRAM_BLOCK_SIZE = 1 << 22  # values between cancellation checks
_MIN_SENTENCES_TO_HOLD_OUT = 100
_HELD_OUT_FRACTION = 0.1
_MAX_HELD_OUT_TOKENS = 10_000


def declare_unk_below() -> Any:
    """Declare the `unk_below` setting, which n-gram and neural models share."""
    return declare_setting(
        "unk_below",
        1,
        label=Message("Unk below"),
        help=Message("Words seen fewer times than this are counted as the one word <unk>."),
        minimum=1,
        maximum=10**9,
        is_advanced=True,
    )


@cache_result
def build_tokeniser(corpus: Corpus, unk_below: int) -> VocabularyTokeniser:
    """Return a tokeniser for the words that occur at least `unk_below` times in `corpus`."""
    max_count = int(corpus.vocabulary.counts[0])
    if max_count < unk_below:
        raise UserError(
            Message(
                "Unk below (--unk-below) {unk_below:,} would turn every word into <unk>. "
                "Set it to {max_count:,} or less.",
                unk_below=unk_below,
                max_count=max_count,
            )
        )
    # Subwords of count 0 are parts of longer ones. They stay unless rare tokens are to be removed.
    min_count = unk_below if unk_below > 1 else 0
    return _create_tokeniser(corpus, int(np.count_nonzero(corpus.vocabulary.counts >= min_count)))


@singledispatch
def _create_tokeniser(corpus: Corpus, word_count: int) -> VocabularyTokeniser:
    return VocabularyTokeniser(corpus.vocabulary, word_count, corpus.reading)


@_create_tokeniser.register
def _create_subword_tokeniser(corpus: SubwordCorpus, word_count: int) -> VocabularyTokeniser:
    return SubwordTokeniser(corpus.vocabulary, word_count, corpus.reading, corpus.subwords)


@cache_result
def build_training_stream(corpus: Corpus, unk_below: int) -> np.ndarray:
    """Return the stream of `corpus`, with words that occur fewer than `unk_below` times as <unk>."""
    tokeniser = build_tokeniser(corpus, unk_below)
    with run_exclusively(2 * corpus.ids.nbytes):
        return map_array(tokeniser.encode_corpus(corpus))


def select_held_out_positions(corpus: Corpus, seed: int, run_length: int = 1) -> np.ndarray | None:
    """Return the stream positions of a sample of sentences to tune on, or None if `corpus` is too small.

    The sample consists of runs of up to `run_length` consecutive sentences.
    """
    if corpus.sentence_count < _MIN_SENTENCES_TO_HOLD_OUT:
        return None
    sentences = sample_sentences(corpus, _HELD_OUT_FRACTION, _MAX_HELD_OUT_TOKENS, seed, run_length)
    bounds = corpus.sentence_bounds
    return concatenate_ranges(bounds[sentences] + 2 * sentences, bounds[sentences + 1] + 2 * (sentences + 1))


def sample_sentences(
    corpus: Corpus, fraction: float, max_tokens: int, seed: int, run_length: int = 1
) -> np.ndarray:
    """Return the sorted indices of a random `fraction` of the sentences, limited to about `max_tokens`.

    They are drawn in runs of up to `run_length`, for a model whose context spans sentences.
    """
    sample_size = max(int(corpus.sentence_count * min(fraction, max_tokens / corpus.token_count)), 1)
    run_length = min(run_length, sample_size)
    rng = np.random.default_rng(seed)
    runs = np.sort(rng.choice(corpus.sentence_count // run_length, sample_size // run_length, replace=False))
    return concatenate_ranges(runs * run_length, (runs + 1) * run_length)


def count_values(values: np.ndarray, size: int) -> np.ndarray:
    """Return the (size,) int32 histogram of `values`: a cancellable np.bincount."""
    counts = np.zeros(size, np.int32)
    for start, stop in split_range(len(values), _HISTOGRAM_BLOCK_SIZE):
        progress.check_cancelled()
        count_ids(values[start:stop], counts)
    return counts
