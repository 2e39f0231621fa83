"""Katz back-off: a word seen r times after h has probability d_r r / c(h), and any other has α(h) q(w).

The discount ratios d_r are Good-Turing's, rescaled so that counts above a limit K are not discounted.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from embexplorer.core.arrays import take_clipped
from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message, join_messages
from embexplorer.core.parallel.thread_pool import map_parallel, split_rows
from embexplorer.language.ngram.counting import BLOCK_SIZE
from embexplorer.language.ngram.smoothers.smoother import OrderEstimator, Smoother, TrainingData
from embexplorer.language.ngram.smoothers.terms import NGramTerms, build_formula, explain_count_of_counts
from embexplorer.language.ngram.statistics import OrderStatistics, compute_totals, sum_by_context

_MAX_DISCOUNTED_COUNT = 5  # K, unless a fall-back lowers it


class Katz(Smoother):
    """Discounts low counts by Good-Turing ratios, and uses the lower order only for unseen n-grams."""

    name = "katz"
    title = Message("Katz back-off")

    def build_estimators(self, data: TrainingData) -> list[OrderEstimator]:
        """Return an estimator for each order of `data`, normalised against the order below it."""
        estimators: list[OrderEstimator] = []
        estimator = None
        for statistics in data.get_statistics():
            estimator = _build_estimator(statistics, estimator)
            estimators.append(estimator)
        return estimators


@dataclass(frozen=True, eq=False, repr=False)
class _KatzEstimator(OrderEstimator):
    max_discounted_count: int  # K; 0 if the fall-back subtracts 0.5 from every count
    discounts: np.ndarray  # r − d_r r for each count r; the last entry also applies to all higher counts
    backoff_weights: np.ndarray  # (contexts,): α(h)
    extra_counts: np.ndarray  # (contexts,) uint8: added to c(h); 1 if no count is low enough to discount

    def estimate_probabilities(
        self, counts: np.ndarray, contexts: np.ndarray, lower_probabilities: np.ndarray
    ) -> np.ndarray:
        discounts = take_clipped(self.discounts, counts)  # 0 for a count of 0
        if self._has_complete_contexts:
            discounts *= _has_unseen_words(self.statistics, contexts)
        totals = self.statistics.totals.take(contexts) + self.extra_counts.take(contexts)
        # Multiplying by a mask is branch-free, and faster than np.where.
        backed_off = self.backoff_weights.take(contexts) * lower_probabilities * (counts == 0)
        return (counts - discounts) / totals + backed_off

    @cached_property
    def _has_complete_contexts(self) -> bool:
        """Whether every word followed some context."""
        return not _has_unseen_words(self.statistics, slice(None)).all()

    def explain_probability(self, terms: NGramTerms) -> Explanation:
        count = terms.ngram_count
        total = terms.context_total
        if not count.value:
            note = Message("Never seen here, so it backs off to the shorter context.")
            weight = self._explain_backoff_weight(terms)
            return build_formula("{1} * {2}", count, weight, terms.lower_order, note=note)
        if terms.type_count.value == terms.vocabulary_size.value:
            note = Message("Every word was seen here, so none is discounted.")
            return build_formula("{0} / {1}", count, total, note=note)
        if self.extra_counts[terms.context]:
            note = Message(
                "No count here is low enough to discount, so the total gets 1 more for the unseen words."
            )
            return build_formula("{0} / ({1} + 1)", count, total, note=note)
        note = Message(
            "Seen here, so it keeps its discounted count and gets nothing from the shorter context."
        )
        return build_formula("{0} * {1} / {2}", self._explain_ratio(count), count, total, note=note)

    def _explain_ratio(self, count: Explanation) -> Explanation:
        """Explain the discount ratio d_r for r = `count`."""
        r = int(count.value)
        limit = self.max_discounted_count
        label = f"d{r}"
        ratio = 1 - float(self.discounts.take(r, mode="clip")) / r
        if not limit:
            return Explanation(label, ratio, "({0} - 0.5) / {0}", (count,), self.notes[0])
        if r > limit:
            return Explanation(
                label, ratio, note=Message("Counts above {limit} are not discounted.", limit=limit)
            )
        frequency_above_limit = explain_count_of_counts(self.statistics, limit + 1)
        singleton_frequency = explain_count_of_counts(self.statistics, 1)
        correction = Explanation(
            "A",
            (limit + 1) * frequency_above_limit.value / singleton_frequency.value,
            f"{limit + 1} * {{0}} / {{1}}",
            (frequency_above_limit, singleton_frequency),
            Message("The correction for not discounting counts above {limit}.", limit=limit),
        )
        return Explanation(
            label,
            ratio,
            f"({r + 1} * {{0}} / ({r} * {{1}}) - {{2}}) / (1 - {{2}})",
            (
                explain_count_of_counts(self.statistics, r + 1),
                explain_count_of_counts(self.statistics, r),
                correction,
            ),
            join_messages([Message("The fraction of a count of {r} that is kept.", r=r), *self.notes]),
        )

    def _explain_backoff_weight(self, terms: NGramTerms) -> Explanation:
        """Explain α(h) for the context of `terms`."""
        weight = float(self.backoff_weights[terms.context])
        extra_count = int(self.extra_counts[terms.context])
        child_counts = self.statistics.get_child_counts(terms.context)
        discount_sum = float(self.discounts.take(child_counts, mode="clip").sum())
        remaining_mass = (discount_sum + extra_count) / (terms.context_total.value + extra_count)
        parts = (
            Explanation("1 − Σ p(v)", remaining_mass, note=Message("The mass left by the words seen here.")),
            Explanation(
                "1 − Σ q(v)",
                remaining_mass / weight,
                note=Message("The mass left by the same words in the shorter context."),
            ),
        )
        note = Message("Scales the shorter context's probabilities to the remaining mass.")
        return Explanation(
            f"α({terms.context_text})", weight, "{0} / {1}", parts, join_messages([note, *self.notes])
        )


def _build_estimator(statistics: OrderStatistics, lower_estimator: _KatzEstimator | None) -> _KatzEstimator:
    """Return the estimator of one order. `lower_estimator` is the previous order's, None for unigrams."""
    ratios = _compute_ratios(statistics.counts_of_counts)
    if ratios:
        discounts = np.array([0, *(float(r * (1 - ratio)) for r, ratio in enumerate(ratios, 1)), 0])
    else:
        discounts = np.array([0, 0.5])
    backoff_weights = np.zeros(len(statistics.totals))
    extra_counts = np.zeros(len(statistics.totals), np.uint8)

    def compute_block(block: tuple[int, int]) -> None:
        contexts = slice(*block)
        child_bounds = statistics.level.child_bounds[contexts.start : contexts.stop + 1]
        has_unseen_words = _has_unseen_words(statistics, contexts)
        discount_sums = sum_by_context(child_bounds, statistics.counts, discounts)
        extra_counts[contexts] = has_unseen_words & (discount_sums == 0)
        totals = (statistics.totals[contexts] + extra_counts[contexts]).clip(1)
        remaining_mass = (discount_sums + extra_counts[contexts]) / totals
        lower_mass = _compute_lower_remaining_mass(statistics, contexts, lower_estimator)
        np.divide(remaining_mass, lower_mass, out=backoff_weights[contexts], where=has_unseen_words)

    map_parallel(compute_block, split_rows(statistics.level.child_bounds, BLOCK_SIZE // 4))
    notes = _describe_fallback(statistics.order, len(ratios)) if len(statistics.level) else ()
    return _KatzEstimator(statistics, len(ratios), discounts, backoff_weights, extra_counts, notes=notes)


def _compute_ratios(counts_of_counts: tuple[int, ...]) -> list[Fraction]:
    """Return d_1 to d_K for the highest K at which each is strictly between 0 and 1, or else []."""
    n = counts_of_counts
    for limit in range(_MAX_DISCOUNTED_COUNT, 1, -1):
        if not all(n[1 : limit + 2]):
            continue
        correction = Fraction((limit + 1) * n[limit + 1], n[1])
        if correction >= 1:
            continue
        ratios = [
            (Fraction((r + 1) * n[r + 1], r * n[r]) - correction) / (1 - correction)
            for r in range(1, limit + 1)
        ]
        if all(0 < ratio < 1 for ratio in ratios):
            return ratios
    return []


def _describe_fallback(order: int, limit: int) -> tuple[Message, ...]:
    """Return the notes for an `order` whose K is `limit`: none unless K was lowered."""
    if limit == _MAX_DISCOUNTED_COUNT:
        return ()
    if limit:
        note = Message(
            "Order {order} does not give Katz's five discounts, so as a fall-back only counts up to {limit} "
            "are discounted.",
            order=order,
            limit=limit,
        )
    else:
        note = Message(
            "Order {order} does not give Katz's five discounts, so as a fall-back 0.5 is taken from every "
            "count.",
            order=order,
        )
    return (note,)


def _has_unseen_words(statistics: OrderStatistics, contexts: np.ndarray | slice) -> np.ndarray:
    """Return a mask of the `contexts` that some word never followed. The others are not discounted."""
    return statistics.type_counts[contexts] < statistics.vocabulary_size


def _compute_lower_remaining_mass(
    statistics: OrderStatistics, contexts: slice, lower_estimator: _KatzEstimator | None
) -> np.ndarray:
    """Return 1 − Σ q(v) over the words v seen after each of `contexts`.

    Each such word was also seen after the shorter context, so q(v) is a discounted relative frequency.
    """
    if lower_estimator is None:
        return 1 - statistics.type_counts[contexts] / statistics.vocabulary_size
    lower_statistics = lower_estimator.statistics
    child_bounds = statistics.level.child_bounds[contexts.start : contexts.stop + 1]
    suffix_counts = lower_statistics.counts.take(
        statistics.level.suffixes[child_bounds[0] : child_bounds[-1]]
    )
    suffix_bounds = child_bounds - child_bounds[0]
    shorter_contexts = lower_statistics.level.suffixes[contexts]
    discount_sums = sum_by_context(suffix_bounds, suffix_counts, lower_estimator.discounts)
    discount_sums[~_has_unseen_words(lower_statistics, shorter_contexts)] = 0
    totals = (
        lower_statistics.totals[shorter_contexts] + lower_estimator.extra_counts[shorter_contexts]
    ).clip(1)
    seen_totals, _, _ = compute_totals(suffix_bounds, suffix_counts)
    return (totals - seen_totals + discount_sums) / totals
