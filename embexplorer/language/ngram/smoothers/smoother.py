"""The smoother interface: settings that build a probability estimator from the counts of each order.

Notation: h is a context, c(hw) the number of times that w followed it, c(h) the sum of those counts, T(h) the
number of distinct words that followed it, q(w) the probability at the next lower order, and n_r the number of
distinct n-grams with count r.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from embexplorer.core.explanation import Explanation
from embexplorer.core.settings import Settings
from embexplorer.corpus.corpus import Corpus
from embexplorer.language.ngram.smoothers.terms import NGramTerms
from embexplorer.language.ngram.statistics import OrderStatistics, compute_statistics


@dataclass(frozen=True)
class TrainingData:
    """The inputs from which a smoother is fitted."""

    corpus: Corpus
    unk_below: int
    order: int
    seed: int
    held_out: Corpus | None

    def get_statistics(self, is_adjusted: bool = False) -> list[OrderStatistics]:
        """Return the statistics of each order from 1. `is_adjusted` applies to all orders but the highest."""
        return [
            compute_statistics(self.corpus, self.unk_below, order, is_adjusted and order < self.order)
            for order in range(1, self.order + 1)
        ]


@dataclass(frozen=True, eq=False, repr=False)
class OrderEstimator(ABC):
    """Estimates p(w|h) at one order of a fitted model."""

    statistics: OrderStatistics
    notes: tuple[str, ...] = field(default=(), kw_only=True)  # the fall-backs that are in force

    @abstractmethod
    def estimate_probabilities(
        self, counts: np.ndarray, contexts: np.ndarray, lower_probabilities: np.ndarray
    ) -> np.ndarray:
        """Return p(w|h) from `counts` c(hw), the nodes of seen `contexts` h and `lower_probabilities` q(w).

        The three arrays and the result have one entry per n-gram.
        """

    @abstractmethod
    def explain_probability(self, terms: NGramTerms) -> Explanation:
        """Return the formula of `estimate_probabilities` with the `terms` of one n-gram as its parts."""


class Smoother(Settings):
    """The base class of smoothers. A subclass declares its settings and implements `build_estimators`."""

    is_recursive: ClassVar[bool] = True  # if false, only the full history is used, and q(w) is 1/|V|
    has_zero_probabilities: ClassVar[bool] = False
    uses_held_out: ClassVar[bool] = False  # whether it tunes parameters on held-out text

    def build_estimators(self, data: TrainingData) -> list[OrderEstimator]:
        """Return an estimator for each order from 1 to `data.order`."""
        raise NotImplementedError
