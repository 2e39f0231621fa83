"""N-gram models: their settings, and the fitted model that applies a smoother to the counts."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from embexplorer.core import progress
from embexplorer.core.cache import cache_result
from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message, PluralMessage, join_messages
from embexplorer.core.parallel.thread_pool import map_parallel, split_range
from embexplorer.core.settings import Settings, declare_setting
from embexplorer.corpus.corpus import Corpus
from embexplorer.language.arpa_tables import ArpaTables
from embexplorer.language.model import SerialisedModel
from embexplorer.language.ngram.backoff import BackoffModel
from embexplorer.language.ngram.interpolation import InterpolatedModel
from embexplorer.language.ngram.smoothers import SMOOTHERS, ModifiedKneserNey
from embexplorer.language.ngram.smoothers.smoother import OrderEstimator, Smoother, TrainingData
from embexplorer.language.ngram.smoothers.terms import NGramTerms
from embexplorer.language.subwords.bpe import declare_merges
from embexplorer.language.training_data import build_tokeniser, declare_unk_below
from embexplorer.language.trie import ABSENT, TrieLevel
from embexplorer.language.units import convert_to_unit, declare_unit

_TABULATION_BLOCK_SIZE = 1 << 16  # n-grams


class NGram(Settings):
    """The settings of an n-gram model, which predicts a token from the `order` - 1 tokens before it.

    >>> model = NGram(order=2).fit(Corpus.from_texts(["John read a book", "Mary read a book"]))
    >>> model.next("John read", k=1)[0].word
    'a'
    """

    title = Message("N-gram model")

    order: int = declare_setting(
        "order",
        3,
        label=Message("Order"),
        help=Message("The length of the longest n-gram: a token and those before it."),
        minimum=1,
        maximum=8,
    )
    unit: str = declare_unit()
    merges: int | None = declare_merges()
    smoother: Smoother = declare_setting(
        "smoother",
        ModifiedKneserNey(),
        label=Message("Smoother"),
        help=Message("How probability is reserved for n-grams that were never seen."),
        choices=SMOOTHERS,
    )
    unk_below: int = declare_unk_below()
    seed: int = declare_setting(
        "seed",
        1,
        label=Message("Seed"),
        help=Message("Selects the sentences that are held out."),
        minimum=0,
        maximum=2**32 - 1,
        is_advanced=True,
    )

    def convert_corpus(self, corpus: Corpus) -> Corpus:
        """Return `corpus` tokenised in the model's unit."""
        return convert_to_unit(corpus, self.unit, self.merges)

    def match_vocabulary(self, method: Settings) -> "NGram":
        """Return a copy whose models have the vocabulary of the network that `method` trains."""
        values = method.get_values()
        unit = values.get("unit", "words")
        merges = values["merges"] if unit == "subwords" else None
        return self.replace(unit=unit, merges=merges, unk_below=values["unk_below"])

    def fit(self, corpus: Corpus, held_out: Corpus | None = None) -> "NGramModel":
        """Fit a model to `corpus`. A smoother with `uses_held_out` tunes its weights on `held_out`."""
        corpus = self.convert_corpus(corpus)
        tokeniser = build_tokeniser(corpus, self.unk_below)
        data = TrainingData(corpus, self.unk_below, self.order, self.seed, held_out)
        estimators = tuple(self.smoother.build_estimators(data))
        progress.check_cancelled()
        notes = _merge_notes(note for estimator in estimators for note in estimator.notes)
        levels = tuple(estimator.statistics.level for estimator in estimators)
        return NGramModel(self._build_model_title(), tokeniser, notes, levels, self, estimators)

    def _build_model_title(self) -> Message:
        if self.unit == "characters":
            return Message(
                "{smoother}, character {order}-gram", smoother=self.smoother.title, order=self.order
            )
        if self.unit == "subwords":
            return Message("{smoother}, subword {order}-gram", smoother=self.smoother.title, order=self.order)
        return Message("{smoother}, {order}-gram", smoother=self.smoother.title, order=self.order)


@dataclass(frozen=True, eq=False, repr=False)
class NGramModel(InterpolatedModel):
    """A fitted n-gram model, which computes probabilities on demand from its counts."""

    settings: NGram
    estimators: tuple[OrderEstimator, ...]  # one per order, starting with the unigrams

    type_id = "ngram"
    has_counts = True

    @property
    def is_recursive(self) -> bool:
        """Whether the smoother ever uses a shorter context."""
        return self.settings.smoother.is_recursive

    @property
    def uniform_probability(self) -> float:
        """NaN without smoothing, which estimates 0 / 0 after an unseen context."""
        return math.nan if self.settings.smoother.has_zero_probabilities else super().uniform_probability

    def has_contexts(self, order: int, contexts: np.ndarray) -> np.ndarray:
        """Return a mask of the `contexts` that were seen and that the smoother uses at `order`."""
        is_seen = self.estimators[order - 1].statistics.totals.take(contexts) > 0
        if self.is_recursive or order == self.order:
            return is_seen
        # Only full histories are used. Below the model's order, those are the ones that begin with <s>.
        if order == 1:
            return np.zeros_like(is_seen)
        return is_seen & (contexts >= self.estimators[order - 2].statistics.level.sentence_start_node)

    def has_ngrams(self, order: int, nodes: np.ndarray) -> np.ndarray:
        """Return a mask of the `nodes` of `order` that have a positive count."""
        return self._get_counts(order, nodes) > 0

    def estimate_order(
        self, order: int, contexts: np.ndarray, nodes: np.ndarray, lower_probabilities: np.ndarray
    ) -> np.ndarray:
        """Return the smoother's p(w|h) at `order` for `nodes`, whose `contexts` were seen."""
        counts = self._get_counts(order, nodes)
        return self.estimators[order - 1].estimate_probabilities(counts, contexts, lower_probabilities)

    def explain_order(
        self, ids: np.ndarray, context: int, node: int, lower_order: Explanation
    ) -> Explanation:
        """Return the smoother's formula for the n-gram `ids`."""
        estimator = self.estimators[len(ids) - 1]
        terms = NGramTerms(self.tokeniser, estimator.statistics, ids, context, node, lower_order)
        return estimator.explain_probability(terms)

    def count_continuations(self, history: np.ndarray) -> np.ndarray:
        """Return how often each token followed the full context of `history`, shape (|V|,)."""
        order = min(len(history) + 1, self.order)
        level = self.estimators[order - 1].statistics.level
        (context,), _ = self._find_path(history, self.tokeniser.end_id)[order - 1]
        counts = np.zeros(self.tokeniser.size + 1, np.int32)
        if context != ABSENT:
            children = level.get_children(context)
            counts[level.token_ids[children]] = level.counts[children]
        return counts[:-1]

    def get_refit_settings(self) -> NGram:
        """Return the settings from which the model is counted again."""
        return self.settings

    def serialise(self) -> SerialisedModel:
        """Return the stored form of the equivalent `BackoffModel`, which needs no corpus."""
        return BackoffModel.from_model(self).serialise()

    def get_arpa_error(self) -> Message | None:
        """Return an error if the smoother assigns probability 0, which has no logarithm."""
        if not self.settings.smoother.has_zero_probabilities:
            return super().get_arpa_error()
        return Message(
            "{smoother} gives unseen n-grams probability 0, which has no logarithm, so ARPA cannot express "
            "it. Choose any other smoother (--smoother).",
            smoother=self.settings.smoother.title,
        )

    def to_arpa_tables(self) -> ArpaTables:
        """Compute the probability of every n-gram and the back-off weight of every context."""
        log_probabilities = []
        log_weights = []
        probabilities = np.array([1 / self.tokeniser.size])
        for order in range(1, self.order + 1):
            probabilities, weights = self._tabulate_order(order, probabilities)
            with np.errstate(divide="ignore"):
                log_probabilities.append(
                    np.log10(probabilities, out=np.empty(len(probabilities), np.float32))
                )
                log_weights.append(np.log10(weights, out=np.empty(len(weights), np.float32)))
        levels = tuple(TrieLevel(level.child_bounds, level.token_ids) for level in self.levels)
        return ArpaTables(self.tokeniser, levels, tuple(log_probabilities), tuple(log_weights))

    def _tabulate_order(self, order: int, lower_probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return p(w|h) for each node of `order`, and each context's back-off weight.

        `lower_probabilities` has p(w|h) for each node of the previous order.
        """
        level = self.estimators[order - 1].statistics.level
        probabilities = np.empty(len(level))
        weights = np.empty(len(lower_probabilities))

        def tabulate_nodes(block: tuple[int, int]) -> None:
            start, stop = block
            suffix_probabilities = lower_probabilities.take(level.suffixes[start:stop])
            contexts = level.get_contexts(start, stop)
            estimates = self.apply_order(order, contexts, np.arange(start, stop), suffix_probabilities)
            probabilities[start:stop] = estimates.clip(max=1)

        def tabulate_contexts(block: tuple[int, int]) -> None:
            start, stop = block
            weights[start:stop] = self.compute_backoff_weights(order, np.arange(start, stop))

        map_parallel(tabulate_nodes, split_range(len(probabilities), _TABULATION_BLOCK_SIZE))
        map_parallel(tabulate_contexts, split_range(len(weights), _TABULATION_BLOCK_SIZE))
        return probabilities, weights

    def _get_counts(self, order: int, nodes: np.ndarray) -> np.ndarray:
        """Return the count of each of `nodes`, and 0 for ABSENT."""
        counts = self.estimators[order - 1].statistics.counts
        if not len(counts):
            return np.zeros_like(nodes)
        return counts.take(np.maximum(nodes, 0, dtype=np.intp)) * (
            nodes != ABSENT
        )  # branch-free, and faster than np.where


def _merge_notes(notes: Iterable[str]) -> tuple[str, ...]:
    """Return `notes` without repeats. Those that differ only in their `order` argument are stated once."""
    groups: dict[object, list[Any]] = {}
    for note in dict.fromkeys(notes):
        key: object = note
        if isinstance(note, Message) and "order" in note.arguments:
            key = note.template, *(value for name, value in note.arguments.items() if name != "order")
        groups.setdefault(key, []).append(note)
    merged_notes = []
    for first_note, *repeats in groups.values():
        orders = ", ".join(str(note.arguments["order"]) for note in repeats)
        addition = PluralMessage(
            "The same holds for order {orders}.",
            "The same holds for orders {orders}.",
            len(repeats),
            orders=orders,
        )
        merged_notes.append(join_messages([first_note, addition]) if repeats else first_note)
    return tuple(merged_notes)


@cache_result
def fit_ngram_model(corpus: Corpus, settings: NGram, held_out: Corpus | None) -> NGramModel:
    """Return settings.fit(corpus, held_out), cached."""
    return settings.fit(corpus, held_out)
