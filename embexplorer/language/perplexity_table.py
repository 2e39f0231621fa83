"""Test perplexity by smoother and order, on one split and one vocabulary so that results can be ranked."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from embexplorer.core import progress
from embexplorer.core.cache import cache_result
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.language.comparison import list_smoothers
from embexplorer.language.model import LanguageModel
from embexplorer.language.ngram.model import NGram
from embexplorer.language.results import Perplexity
from embexplorer.language.training_data import build_tokeniser, sample_sentences
from embexplorer.language.transformer.method import HELD_OUT_RUN_LENGTH, Transformer
from embexplorer.vectors.model import Method

_MIN_SENTENCES_TO_SPLIT = 10
_TEST_FRACTION = 0.1
_MAX_TEST_TOKENS = 100_000


@dataclass(frozen=True)
class PerplexityEntry:
    """The test perplexity of one model."""

    title: str  # the title of the smoother, or of the network
    order: int  # the context length plus 1
    settings: NGram | None  # None for a network
    result: Perplexity
    notes: tuple[str, ...]


@dataclass(frozen=True)
class PerplexityTable:
    """The test perplexities of models that share their training text and vocabulary."""

    entries: tuple[PerplexityEntry, ...]  # by smoother, then by order; the networks are last
    vocabulary_size: int
    notes: tuple[str, ...]

    @property
    def unknown_rate(self) -> float:
        """The fraction of the test tokens that are <unk>."""
        return self.entries[0].result.unknown_rate

    @property
    def ranked_entries(self) -> list[PerplexityEntry]:
        """The entries by ascending known-word perplexity, which does not reward overestimating <unk>."""
        perplexities = [entry.result.known_perplexity for entry in self.entries]
        return [self.entries[index] for index in np.argsort(perplexities, kind="stable")]  # NaN is last


@cache_result
def split_corpus(corpus: Corpus, seed: int, run_length: int = 1) -> tuple[Corpus, Corpus]:
    """Split `corpus` by `seed` into training text, and test text in runs of `run_length` sentences."""
    if corpus.sentence_count < _MIN_SENTENCES_TO_SPLIT:
        raise UserError(
            Message(
                "{name} is too small to hold any text out: that takes {minimum} sentences, and it has "
                "{sentence_count}. Give a test text of your own, or open a larger corpus.",
                name=corpus.name,
                minimum=_MIN_SENTENCES_TO_SPLIT,
                sentence_count=corpus.sentence_count,
            )
        )
    is_test = np.zeros(corpus.sentence_count, bool)
    is_test[sample_sentences(corpus, _TEST_FRACTION, _MAX_TEST_TOKENS, seed, run_length)] = True
    return corpus.select_sentences(np.flatnonzero(~is_test)), corpus.select_sentences(np.flatnonzero(is_test))


def build_perplexity_table(
    corpus: Corpus,
    settings: NGram,
    orders: Sequence[int] = (1, 2, 3, 4, 5),
    test: Corpus | str | None = None,
    networks: Sequence[Method] = (),
) -> PerplexityTable:
    """Evaluate every smoother at each of `orders`, with the unit, `unk_below` and seed of `settings`.

    If `test` is None, a seeded sample of `corpus` is held out. Each of `networks` is trained on the same
    text and tokens as the n-grams, because a model of the whole corpus has already seen the held-out sample.
    """
    # Subwords are learned after the split, so that the test text does not affect them.
    training = corpus if settings.unit == "subwords" else settings.convert_corpus(corpus)
    if test is None:
        has_transformer = any(network.name == Transformer.name for network in networks)
        run_length = HELD_OUT_RUN_LENGTH if has_transformer else 1
        training, test = split_corpus(training, settings.seed, run_length)
        note = Message(
            "Trained on {training_count:,} sentences, tested on {test_count:,} others.",
            training_count=training.sentence_count,
            test_count=test.sentence_count,
        )
    else:
        note = Message("Trained on all of {name}, tested on your text.", name=corpus.name)
    tokeniser = build_tokeniser(settings.convert_corpus(training), settings.unk_below)
    stream = tokeniser.encode_corpus(test)
    variants = [
        settings.replace(smoother=smoother, order=order)
        for smoother in list_smoothers(settings.smoother)
        for order in orders
    ]
    entries = []
    for number, variant in enumerate(variants, 1):
        progress.start_stage(Message("Testing model {number} of {total}", number=number, total=len(variants)))
        model = variant.fit(training)
        result = model.compute_perplexity(stream)
        entries.append(PerplexityEntry(variant.smoother.title, variant.order, variant, result, model.notes))
    for network in networks:
        shared_values = {name: getattr(settings, name) for name in ("unit", "merges", "unk_below")}
        trained = _fit_network(training, network.from_values(network.get_values() | shared_values))
        result = trained.compute_perplexity(stream)
        entries.append(
            PerplexityEntry(trained.title, trained.context_length + 1, None, result, trained.notes)
        )
    return PerplexityTable(tuple(entries), tokeniser.size, (note,))


@cache_result
def _fit_network(corpus: Corpus, method: Method) -> LanguageModel:
    return method.fit(corpus).language_model
