"""Simple Good-Turing (Gale and Sampson), over all pairs of a full history and a word.

A pair seen r times has the joint probability g(r). The unseen pairs share p0, the fraction of the tokens
whose pair was seen only once. Then p(w|h) = g(c(hw)) / Σ g(c(hv)).
"""

import itertools
from dataclasses import dataclass

import numpy as np

from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.language.ngram.smoothers.smoother import OrderEstimator, Smoother, TrainingData
from embexplorer.language.ngram.smoothers.terms import TOKEN_COUNT_NOTE, NGramTerms, build_formula
from embexplorer.language.ngram.statistics import OrderStatistics
from embexplorer.language.training_data import count_values

_CRITICAL_Z = 1.96  # Turing's estimate is used while it differs from the line's at the 5% level
_UNADJUSTED_NOTE = Message(
    "The counts give no rising Good-Turing estimates, so as a fall-back they are left unadjusted."
)


class GoodTuring(Smoother):
    """Replaces each count by its Simple Good-Turing estimate, and normalises over the full history."""

    name = "good-turing"
    title = Message("Good-Turing")
    is_recursive = False

    def build_estimators(self, data: TrainingData) -> list[OrderEstimator]:
        """Return an estimator for each order of `data`. All share one joint distribution."""
        orders = data.get_statistics()
        joint = _fit_joint_distribution(orders)
        excess_by_count = np.zeros(joint.adjusted.raw_counts[-1] + 1)
        excess_by_count[joint.adjusted.raw_counts] = joint.seen_probabilities - joint.unseen_probability.value
        baseline_mass = orders[0].vocabulary_size * joint.unseen_probability.value
        estimators: list[OrderEstimator] = []
        for statistics in orders:
            normalisers = statistics.sum_by_context(excess_by_count) + baseline_mass
            estimators.append(
                _GoodTuringEstimator(statistics, joint, excess_by_count, normalisers, notes=joint.notes)
            )
        return estimators


@dataclass(frozen=True, eq=False)
class AdjustedCounts:
    """The Good-Turing estimate r* for each count r that occurs."""

    raw_counts: np.ndarray  # r, ascending
    frequencies: np.ndarray  # n_r
    estimates: np.ndarray  # r*
    switch_index: int  # estimates before this index are Turing's; the others come from the fitted line
    slope: float | None  # of the fitted line; None if the counts are unadjusted

    def explain_frequency(self, index: int) -> Explanation:
        """Explain n_r for r = raw_counts[index]."""
        r = int(self.raw_counts[index])
        note = Message("Distinct pairs whose count is {r}.", r=r)
        return Explanation(f"n{r}", int(self.frequencies[index]), note=note)

    def explain_estimate(self, count: Explanation, index: int) -> Explanation:
        """Explain r* for `count`, whose value is raw_counts[index]."""
        estimate = float(self.estimates[index])
        if self.slope is None:
            return Explanation("r*", estimate, "{0}", (count,), _UNADJUSTED_NOTE)
        if index < self.switch_index:
            parts = (count, self.explain_frequency(index + 1), self.explain_frequency(index))
            return Explanation(
                "r*", estimate, "({0} + 1) * {1} / {2}", parts, Message("Turing's adjusted count.")
            )
        slope = Explanation(
            "b", self.slope, note=Message("The slope of the line through ln n_r against ln r.")
        )
        note = Message("The adjusted count, read from the fitted line.")
        return Explanation("r*", estimate, "({0} + 1) * (1 + 1 / {0}) ** {1}", (count, slope), note)


def adjust_counts(raw_counts: np.ndarray, frequencies: np.ndarray) -> AdjustedCounts:
    """Return the Simple Good-Turing estimates for the ascending `raw_counts` r with `frequencies` n_r.

    The counts are left unadjusted if the estimates do not increase with r.
    """
    r = raw_counts
    n = frequencies
    if len(r) > 1:
        previous_r = np.append(0, r[:-1])
        next_r = np.append(r[1:], 2 * r[-1] - previous_r[-1])
        slope = float(np.polyfit(np.log(r), np.log(2 * n / (next_r - previous_r)), 1)[0])
        next_n = np.append(np.where(np.diff(r) == 1, n[1:], 0), 0)  # n_(r+1)
        turing_estimates = (r + 1) * next_n / n
        line_estimates = (r + 1) * (1 + 1 / r) ** slope
        deviations = (r + 1) * np.sqrt(next_n / n**2 * (1 + next_n / n))
        is_significant = (next_n > 0) & (abs(turing_estimates - line_estimates) > _CRITICAL_Z * deviations)
        switch_index = int(np.argmin(is_significant))
        estimates = np.append(turing_estimates[:switch_index], line_estimates[switch_index:])
        if (np.diff(estimates) > 1e-12 * estimates[1:]).all():
            return AdjustedCounts(r, n, estimates, switch_index, slope)
    return AdjustedCounts(r, n, r.astype(float), 0, None)


@dataclass(frozen=True, eq=False)
class _JointDistribution:
    """The joint probability g(r) of a pair of a history and a word, as a function of its count r."""

    adjusted: AdjustedCounts
    adjusted_total: Explanation  # S
    unseen_mass: Explanation  # p0
    unseen_probability: Explanation  # g(0)
    notes: tuple[str, ...]

    @property
    def seen_probabilities(self) -> np.ndarray:
        """g(r) for each of `adjusted.raw_counts`."""
        return (1 - self.unseen_mass.value) * self.adjusted.estimates / self.adjusted_total.value

    def explain_probability(self, count: Explanation) -> Explanation:
        """Explain g(r) for r = `count`."""
        if not count.value:
            unseen = self.unseen_probability
            return Explanation("g(0)", unseen.value, "{0} + {1}", (count, unseen), Message("Never seen."))
        index = int(np.searchsorted(self.adjusted.raw_counts, count.value))
        return Explanation(
            f"g({count.value})",
            float(self.seen_probabilities[index]),
            "(1 - {0}) * {1} / {2}",
            (self.unseen_mass, self.adjusted.explain_estimate(count, index), self.adjusted_total),
            Message("The joint probability of a pair with this count."),
        )


def _fit_joint_distribution(orders: list[OrderStatistics]) -> _JointDistribution:
    """Fit g(r) to the pairs of a full history and a word in `orders`."""
    # The full histories are those of the highest order, and the shorter ones that begin with <s>.
    highest_order = orders[-1]
    count_arrays = [highest_order.counts]
    history_count = np.count_nonzero(highest_order.totals)
    for lower, statistics in itertools.pairwise(orders[:-1]):
        count_arrays.append(statistics.counts[statistics.level.sentence_start_node :])
        history_count += np.count_nonzero(statistics.totals[lower.level.sentence_start_node :])
    size = max(int(counts.max(initial=0)) for counts in count_arrays) + 1
    histogram = sum((count_values(counts, size) for counts in count_arrays), np.zeros(size, np.int64))
    raw_counts = np.flatnonzero(histogram[1:]) + 1
    adjusted = adjust_counts(raw_counts, histogram[raw_counts])

    adjusted_total = Explanation(
        "S", float(adjusted.frequencies @ adjusted.estimates), note=Message("The sum of all adjusted counts.")
    )
    unseen_pairs = Explanation(
        "N0",
        int(history_count) * highest_order.vocabulary_size - int(adjusted.frequencies.sum()),
        note=Message("Pairs of a seen history and a word that never followed it."),
    )
    unseen_mass, notes = _estimate_unseen_mass(
        adjusted, adjusted_total, unseen_pairs, is_unigram=len(orders) == 1
    )
    if adjusted.slope is None:
        notes.append(_UNADJUSTED_NOTE)
    elif adjusted.slope >= -1:
        notes.append(
            Message(
                "The Good-Turing line has slope {slope:.2f}, so it discounts nothing.", slope=adjusted.slope
            )
        )
    unseen_probability = Explanation(
        "p0 / N0",
        unseen_mass.value / max(unseen_pairs.value, 1),
        "{0} / max({1}, 1)",
        (unseen_mass, unseen_pairs),
        Message("Unseen pairs share p0 evenly."),
    )
    return _JointDistribution(adjusted, adjusted_total, unseen_mass, unseen_probability, tuple(notes))


def _estimate_unseen_mass(
    adjusted: AdjustedCounts, adjusted_total: Explanation, unseen_pairs: Explanation, is_unigram: bool
) -> tuple[Explanation, list[Message]]:
    """Return p0, the total probability of the `unseen_pairs`, and a note for each fall-back that it uses."""
    token_count = Explanation("N", int(adjusted.raw_counts @ adjusted.frequencies), note=TOKEN_COUNT_NOTE)
    notes = []
    if adjusted.raw_counts[0] == 1:
        singletons = adjusted.explain_frequency(0)
        note = Message("Reserved for unseen pairs.")
        mass = Explanation(
            "p0", singletons.value / token_count.value, "{0} / {1}", (singletons, token_count), note
        )
    else:
        note = Message("No n-gram was seen just once, so as a fall-back the unseen ones share 1/N.")
        notes.append(note)
        mass = Explanation("p0", 1 / token_count.value, "1 / {0}", (token_count,), note)
    min_estimate = Explanation("m", float(adjusted.estimates[0]), note=Message("The least adjusted count."))
    unseen_total = min_estimate.value * unseen_pairs.value
    cap = unseen_total / (unseen_total + 2 * adjusted_total.value)
    # The only unseen unigram, <unk>, represents all new words, so it may be more probable than a seen word.
    is_exempt = is_unigram and unseen_pairs.value > 0 and mass.value < 1
    if mass.value <= cap or is_exempt:
        return mass, notes
    note = Message(
        "As a fall-back p0 is capped at {cap:.4g}, so that an unseen n-gram has at most half of a seen one.",
        cap=cap,
    )
    formula = "min({0}, {1} * {2} / ({1} * {2} + 2 * {3}))"
    parts = (mass, min_estimate, unseen_pairs, adjusted_total)
    return Explanation(Message("p0, capped"), cap, formula, parts, note), [*notes, note]


@dataclass(frozen=True, eq=False, repr=False)
class _GoodTuringEstimator(OrderEstimator):
    joint: _JointDistribution
    excess_by_count: np.ndarray  # g(r) − g(0) for each count r
    normalisers: np.ndarray  # (contexts,): Σ g(c(hv)) over the vocabulary

    def estimate_probabilities(
        self, counts: np.ndarray, contexts: np.ndarray, lower_probabilities: np.ndarray
    ) -> np.ndarray:
        # q(w) is 1/|V|, so this product is g(0).
        baseline = self.joint.unseen_probability.value * self.statistics.vocabulary_size * lower_probabilities
        return (self.excess_by_count.take(counts) + baseline) / self.normalisers.take(contexts)

    def explain_probability(self, terms: NGramTerms) -> Explanation:
        unseen = self.joint.unseen_probability
        type_count = terms.type_count
        excess_sum = float(self.excess_by_count[self.statistics.get_child_counts(terms.context)].sum())
        seen_sum = Explanation(
            Message("Σ g, seen"),
            excess_sum + type_count.value * unseen.value,
            note=Message("The sum of g over the words seen after this context."),
        )
        normaliser = Explanation(
            f"Σ g({terms.context_text})",
            float(self.normalisers[terms.context]),
            "{0} + ({1} - {2}) * {3}",
            (seen_sum, terms.vocabulary_size, type_count, unseen),
            Message("Over every word."),
        )
        note = Message("The pair's joint probability, as a fraction of that of all pairs with this context.")
        return build_formula(
            "{0} / {1}", self.joint.explain_probability(terms.ngram_count), normaliser, note=note
        )
