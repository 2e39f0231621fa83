"""The recursion shared by all n-gram models: each order computes p(w|h) from the next lower order's q(w)."""

import itertools
import math
from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import ClassVar

import numpy as np

from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.core.parallel.thread_pool import CORE_COUNT, map_parallel, split_range
from embexplorer.language.model import LanguageModel, format_conditional
from embexplorer.language.ngram.smoothers.terms import explain_unseen_counts, explain_vocabulary_size
from embexplorer.language.results import NGramMatch
from embexplorer.language.trie import ABSENT, TrieLevel, find_ngram_nodes, iter_context_matches
from embexplorer.language.vocabulary_tokeniser import VocabularyTokeniser

_BLOCK_SIZE = 1 << 15  # tokens: few enough for the arrays of one order to stay in the CPU cache
_ORDER_NAMES = {
    0: Message("uniform distribution"),
    1: Message("unigram"),
    2: Message("bigram"),
    3: Message("trigram"),
}


@dataclass(frozen=True, eq=False, repr=False)
class InterpolatedModel(LanguageModel):
    """An n-gram model that starts from the uniform distribution and applies each order in turn.

    An order whose context is unknown passes q(w) on unchanged. Back-off is the special case in which an order
    uses q(w) only for the n-grams that it lacks.
    """

    tokeniser: VocabularyTokeniser
    levels: tuple[TrieLevel, ...]

    has_arpa_tables = True
    has_counts: ClassVar[bool]  # selects the wording: a missing n-gram "was never seen" or "is not listed"

    @abstractmethod
    def has_contexts(self, order: int, contexts: np.ndarray) -> np.ndarray:
        """Return a mask of the `contexts` for which `order` has an estimate. ABSENT entries are ignored."""

    @abstractmethod
    def estimate_order(
        self, order: int, contexts: np.ndarray, nodes: np.ndarray, lower_probabilities: np.ndarray
    ) -> np.ndarray:
        """Return p(w|h) from the known `contexts` h, the `nodes` hw and the `lower_probabilities` q(w).

        For an ABSENT node, the result must be the back-off weight of h times q(w).
        """

    @abstractmethod
    def explain_order(
        self, ids: np.ndarray, context: int, node: int, lower_order: Explanation
    ) -> Explanation:
        """Return the formula of `estimate_order` for the n-gram `ids`. The caller sets label and value."""

    def has_ngrams(self, order: int, nodes: np.ndarray) -> np.ndarray:
        """Return a mask of the `nodes` of `order` that are n-grams of the model."""
        return nodes != ABSENT

    @property
    def is_recursive(self) -> bool:
        """Whether the model ever uses a shorter context."""
        return True

    @property
    def uniform_probability(self) -> float:
        """The probability below the unigrams. If it is NaN, an unknown context has no distribution."""
        return 1 / self.tokeniser.size

    @property
    def order(self) -> int:
        """The length of the longest n-grams."""
        return len(self.levels)

    @property
    def context_length(self) -> int:
        """The order minus 1."""
        return self.order - 1

    def apply_order(
        self, order: int, contexts: np.ndarray, nodes: np.ndarray, lower_probabilities: np.ndarray
    ) -> np.ndarray:
        """Return `estimate_order` for the known `contexts`, and `lower_probabilities` for the others."""
        contexts = contexts.astype(np.intp, copy=False)  # otherwise each gather converts them
        is_known = self._get_known_mask(order, contexts)
        if len(contexts) and is_known.all():
            return self.estimate_order(order, contexts, nodes, lower_probabilities)
        known = np.flatnonzero(is_known)
        probabilities = lower_probabilities.copy()
        probabilities[known] = self.estimate_order(
            order, contexts.take(known), nodes.take(known), lower_probabilities.take(known)
        )
        return probabilities

    def compute_backoff_weights(self, order: int, contexts: np.ndarray) -> np.ndarray:
        """Return, for each of `contexts`, the factor on q(w) for a word that never followed it."""
        return self.apply_order(order, contexts, np.full_like(contexts, ABSENT), np.ones(len(contexts)))

    def compute_probabilities(self, stream: np.ndarray) -> np.ndarray:
        """Return the conditional probability of each token of `stream`, omitting each <s>."""
        unigram_distribution = self._unigram_distribution

        def score_block(block: tuple[int, int]) -> np.ndarray:
            start, stop = block
            overlap = min(start, self.order)  # the history of the block's first token
            tokens = stream[start - overlap : stop]
            probabilities = unigram_distribution.take(tokens)
            matches = iter_context_matches(self.levels, tokens, self.tokeniser.start_id)
            for order, (positions, contexts, nodes) in enumerate(itertools.islice(matches, 1, None), 2):
                lower_probabilities = probabilities.take(positions)
                probabilities[positions] = self.apply_order(order, contexts, nodes, lower_probabilities)
            return probabilities[overlap:][tokens[overlap:] != self.tokeniser.start_id]

        block_count = math.ceil(len(stream) / _BLOCK_SIZE)
        if block_count > 1:
            block_count += -block_count % CORE_COUNT  # no core waits for another's last block
        blocks = split_range(len(stream), math.ceil(len(stream) / block_count))
        return np.concatenate(map_parallel(score_block, blocks, report=len(stream) > _BLOCK_SIZE))

    def compute_distribution(self, history: np.ndarray) -> np.ndarray:
        """Return the distribution of the token that follows `history`, shape (|V|,)."""
        distribution = self._unigram_distribution
        for order, (context, _) in enumerate(self._find_path(history, self.tokeniser.end_id)[1:], 2):
            if context[0] != ABSENT:
                distribution = self._apply_order_to_vocabulary(order, context, distribution)
        return distribution[: self.tokeniser.size]

    def explain_token(self, history: np.ndarray, token_id: int) -> Explanation:
        """Explain the probability of `token_id` after `history`, with each lower order as a nested part."""
        size = explain_vocabulary_size(self.tokeniser)
        uniform_note = Message("Every word is equally likely.")
        explanation = Explanation(
            Message("uniform"), 1 / size.value, "1 / {0}", (size,), uniform_note, is_probability=True
        )
        ids = np.append(history, token_id)
        for order, (context, node) in enumerate(self._find_path(history, token_id)[: len(ids)], 1):
            *context_words, word = self.tokeniser.get_spellings(ids[-order:])
            label = format_conditional(word, context_words)
            if self._get_known_mask(order, context)[0]:
                value = float(self.estimate_order(order, context, node, np.array([explanation.value]))[0])
                formula = self.explain_order(ids[-order:], int(context[0]), int(node[0]), explanation)
                explanation = replace(formula, label=label, value=value, is_probability=True)
            elif self.is_recursive or order == min(self.order, len(ids)):
                explanation = self._explain_skipped_order(ids[-order:], label, explanation)
        return explanation

    def match_ngrams(self, stream: np.ndarray) -> list[NGramMatch]:
        """Return the longest n-gram that the model has for each token of `stream`, omitting each <s>."""
        positions = np.arange(len(stream))
        is_start = stream == self.tokeniser.start_id
        sentence_starts = np.maximum.accumulate(np.where(is_start, positions, 0))
        full_orders = np.minimum(positions - sentence_starts + 1, self.order)
        ngram_orders = np.zeros_like(positions)
        context_orders = np.zeros_like(positions)
        for order, (contexts, nodes) in enumerate(self._find_nodes(stream), 1):
            ngram_orders[self.has_ngrams(order, nodes)] = order
            context_orders[self._get_known_mask(order, contexts)] = order
        rows = np.column_stack([ngram_orders, context_orders, full_orders])[~is_start]
        return [_build_match(*row, self.is_recursive, self.has_counts) for row in rows.tolist()]

    def _explain_skipped_order(self, ids: np.ndarray, label: str, lower_order: Explanation) -> Explanation:
        """Explain the probability `label` of the n-gram `ids`, whose context is unknown."""
        context = " ".join(self.tokeniser.get_spellings(ids[:-1]))
        if not math.isnan(self.uniform_probability):
            note = self._describe_skipped_order(context, lower_order.label)
            return Explanation(label, lower_order.value, "{0}", (lower_order,), note, is_probability=True)
        note = Message("The context “{context}” was never seen, and 0 / 0 is undefined.", context=context)
        counts = explain_unseen_counts(self.tokeniser, ids)
        return Explanation(label, math.nan, "{0} / {1}", counts, note, is_probability=True)

    def _describe_skipped_order(self, context: str, lower_label: str) -> Message:
        """Return the note for an order whose `context` is unknown, so that `lower_label` is used."""
        if self.has_counts:
            return Message(
                "The context “{context}” was never seen, so {lower} is used.",
                context=context,
                lower=lower_label,
            )
        return Message(
            "The context “{context}” is not listed, so {lower} is used.", context=context, lower=lower_label
        )

    def _get_known_mask(self, order: int, contexts: np.ndarray) -> np.ndarray:
        """Return a mask of the `contexts` that are present and for which `order` has an estimate."""
        is_present = contexts != ABSENT
        if not is_present.any():
            return is_present
        return is_present & self.has_contexts(order, contexts)

    def _find_nodes(self, stream: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return, for each order, the context and the node of the n-gram ending at each token of `stream`."""
        matches = find_ngram_nodes(self.levels, stream, self.tokeniser.start_id)
        unigram_contexts, _ = matches[0]
        unigram_contexts[stream == self.tokeniser.start_id] = ABSENT  # <s> is never predicted
        return matches

    def _find_path(self, history: np.ndarray, token_id: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return each order's context and node for `token_id` after `history`, both of shape (1,)."""
        tokens = np.append(history[-self.order :], np.int32(token_id))
        return [(contexts[-1:], nodes[-1:]) for contexts, nodes in self._find_nodes(tokens)]

    def _apply_order_to_vocabulary(
        self, order: int, context: np.ndarray, lower_distribution: np.ndarray
    ) -> np.ndarray:
        """Return the probability of every id after `context`, shape (1,), from `lower_distribution`."""
        level = self.levels[order - 1]
        children = level.get_children(context[0])
        nodes = np.arange(children.start, children.stop, dtype=np.int32)
        token_ids = level.token_ids[children]
        (weight,) = self.compute_backoff_weights(order, context)
        # A weight of 0 must also clear a lower distribution that is undefined (NaN).
        distribution = lower_distribution * weight if weight else np.zeros_like(lower_distribution)
        distribution[token_ids] = self.apply_order(
            order, context.repeat(len(nodes)), nodes, lower_distribution.take(token_ids)
        )
        return distribution

    @cached_property
    def _unigram_distribution(self) -> np.ndarray:
        """The read-only unigram probabilities, shape (|V| + 1,), with an unused last entry for <s>."""
        size = self.tokeniser.size
        uniform_distribution = np.full(size + 1, self.uniform_probability)
        distribution = self._apply_order_to_vocabulary(1, np.zeros(1, np.int32), uniform_distribution)
        distribution.flags.writeable = False
        return distribution


@lru_cache(maxsize=256)
def _build_match(
    ngram_order: int, context_order: int, full_order: int, is_recursive: bool, has_counts: bool
) -> NGramMatch:
    """Return the match of a token whose history is long enough for `full_order`.

    `ngram_order` is the highest order that has its n-gram, and `context_order` the highest with its context.
    """
    if ngram_order == full_order:
        return NGramMatch(ngram_order)
    is_context_unseen = context_order < full_order
    ngram = _get_order_name(full_order)
    lower = _get_order_name(ngram_order)
    if not is_recursive and is_context_unseen:
        note = Message("the context was never seen")
    elif not is_recursive:
        note = Message("this {ngram} was never seen", ngram=ngram)
    elif has_counts and is_context_unseen:
        note = Message("the context was never seen, so it backs off to the {lower}", lower=lower)
    elif has_counts:
        note = Message(
            "this {ngram} was never seen, so it backs off to the {lower}", ngram=ngram, lower=lower
        )
    elif is_context_unseen:
        note = Message("the context is not listed, so it backs off to the {lower}", lower=lower)
    else:
        note = Message("this {ngram} is not listed, so it backs off to the {lower}", ngram=ngram, lower=lower)
    return NGramMatch(ngram_order, is_context_unseen, is_recursive, note)


def _get_order_name(order: int) -> Message:
    return _ORDER_NAMES.get(order) or Message("{order}-gram", order=order)
