"""Modified Kneser-Ney (Chen and Goodman): one discount each for the adjusted counts 1, 2, and 3 or more.

p(w|h) = (a(hw) − D(a(hw))) / a(h) + γ(h) q(w), where γ(h) is the sum of the discounts after h over a(h).
"""

from dataclasses import dataclass

import numpy as np

from embexplorer.core.arrays import take_clipped
from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.language.ngram.smoothers.absolute_discounting import (
    DISCOUNTED_MASS_NOTE,
    INTERPOLATION_NOTE,
    estimate_discount,
)
from embexplorer.language.ngram.smoothers.smoother import OrderEstimator, Smoother, TrainingData
from embexplorer.language.ngram.smoothers.terms import NGramTerms, build_formula, explain_count_of_counts
from embexplorer.language.ngram.statistics import OrderStatistics

_DISCOUNT_LABELS = {1: "D1", 2: "D2", 3: "D3+"}  # by adjusted count


class ModifiedKneserNey(Smoother):
    """Kneser-Ney with three estimated discounts per order."""

    name = "modified-kneser-ney"
    title = Message("Modified Kneser-Ney")

    def build_estimators(self, data: TrainingData) -> list[OrderEstimator]:
        """Return an estimator for each order of `data`, on adjusted counts."""
        return [_build_estimator(statistics) for statistics in data.get_statistics(is_adjusted=True)]


def _build_estimator(statistics: OrderStatistics) -> OrderEstimator:
    """Return the estimator of one order, with fall-back discounts unless all three estimates are positive."""
    n = statistics.counts_of_counts
    notes: tuple[str, ...] = ()
    # D_r > 0 is tested in integers, because tiny corpora often lie exactly on the boundary.
    if all(r * n[r] * (n[1] + 2 * n[2]) > (r + 1) * n[1] * n[r + 1] for r in _DISCOUNT_LABELS):
        discounts = tuple(_estimate_count_discount(statistics, count) for count in _DISCOUNT_LABELS)
    else:
        note = Message(
            "Order {order} gives no usable discounts, so they fall back to 0.5, 1 and 1.5.",
            order=statistics.order,
        )
        discounts = tuple(
            Explanation(label, count / 2, note=note) for count, label in _DISCOUNT_LABELS.items()
        )
        if len(statistics.level):
            notes = (note,)
    discounts_by_count = np.array([0, *(discount.value for discount in discounts)])
    discount_sums = statistics.sum_by_context(discounts_by_count)
    return _ModifiedKneserNeyEstimator(statistics, discounts, discounts_by_count, discount_sums, notes=notes)


def _estimate_count_discount(statistics: OrderStatistics, count: int) -> Explanation:
    """Return D_r = r − (r + 1) Y n_(r+1) / n_r for r = `count`."""
    base_discount = estimate_discount("Y", statistics)
    next_frequency = explain_count_of_counts(statistics, count + 1)
    frequency = explain_count_of_counts(statistics, count)
    if count == 3:
        note = Message("Subtracted from each count of 3 or more.")
    else:
        note = Message("Subtracted from each count of {r}.", r=count)
    return Explanation(
        _DISCOUNT_LABELS[count],
        count - (count + 1) * base_discount.value * next_frequency.value / frequency.value,
        f"{count} - {count + 1} * {{0}} * {{1}} / {{2}}",
        (base_discount, next_frequency, frequency),
        note,
    )


@dataclass(frozen=True, eq=False, repr=False)
class _ModifiedKneserNeyEstimator(OrderEstimator):
    discounts: tuple[Explanation, ...]  # D1, D2, D3+
    discounts_by_count: np.ndarray  # 0, D1, D2, D3+
    discount_sums: np.ndarray  # (contexts,): the sum of the discounts after each context

    def estimate_probabilities(
        self, counts: np.ndarray, contexts: np.ndarray, lower_probabilities: np.ndarray
    ) -> np.ndarray:
        return (
            counts
            - take_clipped(self.discounts_by_count, counts)
            + self.discount_sums.take(contexts) * lower_probabilities
        ) / self.statistics.totals.take(contexts)

    def explain_probability(self, terms: NGramTerms) -> Explanation:
        count = terms.ngram_count
        total = terms.context_total
        type_counts = (
            terms.explain_types_with_count(1),
            terms.explain_types_with_count(2),
            terms.explain_types_with_min_count(3),
        )
        weight = Explanation(
            f"γ({terms.context_text})",
            float(self.discount_sums[terms.context]) / total.value,
            "({0} * {3} + {1} * {4} + {2} * {5}) / {6}",
            (*self.discounts, *type_counts, total),
            DISCOUNTED_MASS_NOTE,
        )
        if not count.value:
            note = Message(
                "Never seen here, so it gets only the freed mass times the shorter context's probability."
            )
            return build_formula("{0} / {1} + {2} * {3}", count, total, weight, terms.lower_order, note=note)
        discount = self.discounts[min(int(count.value), 3) - 1]
        parts = (count, discount, total, weight, terms.lower_order)
        return build_formula("({0} - {1}) / {2} + {3} * {4}", *parts, note=INTERPOLATION_NOTE)
