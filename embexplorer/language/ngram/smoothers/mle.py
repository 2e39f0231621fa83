"""Maximum likelihood: p(w|h) = c(hw) / c(h)."""

import numpy as np

from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.language.ngram.smoothers.smoother import OrderEstimator, Smoother, TrainingData
from embexplorer.language.ngram.smoothers.terms import NGramTerms, build_formula


class MLE(Smoother):
    """Relative frequencies without smoothing, so an unseen n-gram has probability 0."""

    name = "mle"
    title = Message("Maximum likelihood")
    is_recursive = False
    has_zero_probabilities = True

    def build_estimators(self, data: TrainingData) -> list[OrderEstimator]:
        """Return a relative-frequency estimator for each order of `data`."""
        return [_MLEEstimator(statistics) for statistics in data.get_statistics()]


class _MLEEstimator(OrderEstimator):
    def estimate_probabilities(
        self, counts: np.ndarray, contexts: np.ndarray, lower_probabilities: np.ndarray
    ) -> np.ndarray:
        return counts / self.statistics.totals[contexts]

    def explain_probability(self, terms: NGramTerms) -> Explanation:
        count = terms.ngram_count
        if count.value:
            note = Message("The word's relative frequency after this context.")
        else:
            note = Message("Never seen, so impossible.")
        return build_formula("{0} / {1}", count, terms.context_total, note=note)
