"""Additive smoothing: p(w|h) = (c(hw) + k) / (c(h) + k|V|). With k = 1 it is Laplace's add-one."""

from dataclasses import dataclass

import numpy as np

from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.core.settings import declare_setting
from embexplorer.language.ngram.smoothers.smoother import OrderEstimator, Smoother, TrainingData
from embexplorer.language.ngram.smoothers.terms import NGramTerms, build_formula


class Additive(Smoother):
    """Adds the constant k = `add` to the count of every word after the full history."""

    name = "additive"
    title = Message("Additive")
    is_recursive = False

    add: float = declare_setting(
        "add",
        1.0,
        label=Message("Add"),
        help=Message("The amount added to every count; 1 is add-one."),
        minimum=1e-12,
        maximum=1e6,
    )

    def build_estimators(self, data: TrainingData) -> list[OrderEstimator]:
        """Return an add-k estimator for each order of `data`."""
        return [_AdditiveEstimator(statistics, self.add) for statistics in data.get_statistics()]


@dataclass(frozen=True, eq=False, repr=False)
class _AdditiveEstimator(OrderEstimator):
    pseudocount: float  # k

    def estimate_probabilities(
        self, counts: np.ndarray, contexts: np.ndarray, lower_probabilities: np.ndarray
    ) -> np.ndarray:
        added_total = self.pseudocount * self.statistics.vocabulary_size
        # q(w) is 1/|V|, so each word gains k.
        return (counts + added_total * lower_probabilities) / (self.statistics.totals[contexts] + added_total)

    def explain_probability(self, terms: NGramTerms) -> Explanation:
        pseudocount = Explanation("k", self.pseudocount, note=Message("Added to every count."))
        parts = (terms.ngram_count, pseudocount, terms.context_total, terms.vocabulary_size)
        note = Message("As if every word had followed k more times.")
        return build_formula("({0} + {1}) / ({2} + {1} * {3})", *parts, note=note)
