"""Witten-Bell: p(w|h) = (c(hw) + T(h) q(w)) / (c(h) + T(h))."""

import numpy as np

from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.language.ngram.smoothers.smoother import OrderEstimator, Smoother, TrainingData
from embexplorer.language.ngram.smoothers.terms import NGramTerms, build_formula


class WittenBell(Smoother):
    """Weights the lower order by the number of distinct words that followed the context."""

    name = "witten-bell"
    title = Message("Witten-Bell")

    def build_estimators(self, data: TrainingData) -> list[OrderEstimator]:
        """Return a Witten-Bell estimator for each order of `data`."""
        return [_WittenBellEstimator(statistics) for statistics in data.get_statistics()]


class _WittenBellEstimator(OrderEstimator):
    def estimate_probabilities(
        self, counts: np.ndarray, contexts: np.ndarray, lower_probabilities: np.ndarray
    ) -> np.ndarray:
        type_counts = self.statistics.type_counts.take(contexts)
        return (counts + type_counts * lower_probabilities) / (
            self.statistics.totals.take(contexts) + type_counts
        )

    def explain_probability(self, terms: NGramTerms) -> Explanation:
        parts = (terms.ngram_count, terms.type_count, terms.lower_order, terms.context_total)
        note = Message("The more distinct words followed this context, the more weight the shorter one gets.")
        return build_formula("({0} + {1} * {2}) / ({3} + {1})", *parts, note=note)
