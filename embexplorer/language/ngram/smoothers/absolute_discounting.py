"""Interpolated absolute discounting: p(w|h) = (max(c(hw) − D, 0) + D T(h) q(w)) / c(h)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.core.settings import declare_setting
from embexplorer.language.ngram.smoothers.smoother import OrderEstimator, Smoother, TrainingData
from embexplorer.language.ngram.smoothers.terms import NGramTerms, build_formula, explain_count_of_counts
from embexplorer.language.ngram.statistics import OrderStatistics

DISCOUNTED_MASS_NOTE = Message("The probability mass that the discounts free.")
INTERPOLATION_NOTE = Message(
    "The discounted count, plus the freed mass times the shorter context's probability."
)
_FALLBACK_DISCOUNT = 0.75


class AbsoluteDiscounting(Smoother):
    """Subtracts the discount D from every count, and gives the freed mass to the lower order."""

    name = "absolute-discounting"
    title = Message("Absolute discounting")
    uses_adjusted_counts: ClassVar[bool] = False

    discount: float | None = declare_setting(
        "discount",
        None,
        label=Message("Discount"),
        help=Message("The amount subtracted from every count; if empty, it is estimated for each order."),
        minimum=1e-12,
        maximum=1,
    )

    def build_estimators(self, data: TrainingData) -> list[OrderEstimator]:
        """Return an estimator for each order of `data`, with the given or an estimated discount."""
        return [
            self._build_estimator(statistics) for statistics in data.get_statistics(self.uses_adjusted_counts)
        ]

    def _build_estimator(self, statistics: OrderStatistics) -> OrderEstimator:
        if self.discount is not None:
            note = Message("The discount, as chosen.")
            return _DiscountEstimator(statistics, Explanation("D", self.discount, note=note))
        if statistics.counts_of_counts[1] and statistics.counts_of_counts[2]:
            return _DiscountEstimator(statistics, estimate_discount("D", statistics))
        note = Message(
            "The counts of order {order} give no usable discount, so it falls back to {discount}.",
            order=statistics.order,
            discount=_FALLBACK_DISCOUNT,
        )
        notes = (note,) if len(statistics.level) else ()
        return _DiscountEstimator(statistics, Explanation("D", _FALLBACK_DISCOUNT, note=note), notes=notes)


def estimate_discount(label: str, statistics: OrderStatistics) -> Explanation:
    """Return the discount n_1 / (n_1 + 2 n_2) of `statistics`, as an explanation with `label`."""
    n1 = explain_count_of_counts(statistics, 1)
    n2 = explain_count_of_counts(statistics, 2)
    note = Message("Estimated from how many n-grams are rare.")
    return Explanation(label, n1.value / (n1.value + 2 * n2.value), "{0} / ({0} + 2 * {1})", (n1, n2), note)


@dataclass(frozen=True, eq=False, repr=False)
class _DiscountEstimator(OrderEstimator):
    discount: Explanation  # D

    def estimate_probabilities(
        self, counts: np.ndarray, contexts: np.ndarray, lower_probabilities: np.ndarray
    ) -> np.ndarray:
        discount = self.discount.value
        redistributed = discount * self.statistics.type_counts.take(contexts) * lower_probabilities
        return (np.maximum(counts - discount, 0) + redistributed) / self.statistics.totals.take(contexts)

    def explain_probability(self, terms: NGramTerms) -> Explanation:
        type_count = terms.type_count
        total = terms.context_total
        weight = Explanation(
            f"γ({terms.context_text})",
            self.discount.value * type_count.value / total.value,
            "{0} * {1} / {2}",
            (self.discount, type_count, total),
            DISCOUNTED_MASS_NOTE,
        )
        parts = (terms.ngram_count, self.discount, total, weight, terms.lower_order)
        return build_formula("max({0} - {1}, 0) / {2} + {3} * {4}", *parts, note=INTERPOLATION_NOTE)
