"""Jelinek-Mercer: p(w|h) = λ c(hw) / c(h) + (1 − λ) q(w), with each order's λ fitted on held-out text."""

from dataclasses import dataclass

import numpy as np

from embexplorer.core import progress
from embexplorer.core.arrays import invert_nonzero
from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.language.ngram.smoothers.smoother import OrderEstimator, Smoother, TrainingData
from embexplorer.language.ngram.smoothers.terms import NGramTerms, build_formula
from embexplorer.language.ngram.statistics import OrderStatistics
from embexplorer.language.training_data import (
    build_tokeniser,
    build_training_stream,
    select_held_out_positions,
)
from embexplorer.language.trie import ABSENT, find_ngram_nodes

_DEFAULT_WEIGHT = 0.5
_MIN_WEIGHT = 0.001
_MAX_WEIGHT = 0.999
_MAX_EM_ITERATIONS = 1000
_EM_TOLERANCE = 1e-6


class JelinekMercer(Smoother):
    """Interpolates each order's relative frequency with the lower order, using one weight per order."""

    name = "jelinek-mercer"
    title = Message("Jelinek-Mercer")
    uses_held_out = True

    def build_estimators(self, data: TrainingData) -> list[OrderEstimator]:
        """Return estimators with weights fitted on `data.held_out`, or else on a sample of the corpus."""
        orders = data.get_statistics()
        if data.held_out is not None:
            stream = build_tokeniser(data.corpus, data.unk_below).encode_corpus(data.held_out)
            note = Message("The weights were fitted on {name}.", name=data.held_out.name)
        elif (positions := select_held_out_positions(data.corpus, data.seed)) is not None:
            stream = build_training_stream(data.corpus, data.unk_below)[positions]
            note = Message(
                "The weights were fitted on a held-out slice of the text, which was then counted too."
            )
        else:
            note = Message("There is too little text to hold any out, so every weight falls back to 0.5.")
            return [_build_estimator(statistics, _DEFAULT_WEIGHT, note) for statistics in orders]
        progress.start_stage(Message("Fitting the weights"))
        frequencies, is_context_seen = _compute_relative_frequencies(
            orders, stream, is_counted=data.held_out is None
        )
        weights = _fit_weights(frequencies, is_context_seen, orders[0].vocabulary_size).tolist()
        estimators = []
        for statistics, weight, is_seen in zip(orders, weights, is_context_seen, strict=True):
            order_note = note
            if not is_seen.any():
                order_note = Message(
                    "No held-out token reached order {order}, so its λ is 0.5.", order=statistics.order
                )
            estimators.append(_build_estimator(statistics, weight, order_note))
        return estimators


def _build_estimator(statistics: OrderStatistics, weight: float, note: Message) -> OrderEstimator:
    return _JelinekMercerEstimator(
        statistics, Explanation(f"λ{statistics.order}", weight, note=note), notes=(note,)
    )


def _compute_relative_frequencies(
    orders: list[OrderStatistics], stream: np.ndarray, is_counted: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return c(hw) / c(h) for each token of `stream`, and whether h was seen, both of shape (orders, tokens).

    If `is_counted`, `stream` is part of the counted text. Its counts are subtracted, which avoids a recount.
    """
    start_id = orders[0].vocabulary_size
    is_predicted = stream != start_id
    matches = find_ngram_nodes([statistics.level for statistics in orders], stream, start_id)
    frequencies = []
    is_context_seen = []
    for statistics, (contexts, nodes) in zip(orders, matches, strict=True):
        totals = _gather_counts(statistics.totals, contexts[is_predicted], is_counted)
        counts = _gather_counts(statistics.counts, nodes[is_predicted], is_counted)
        frequencies.append(counts * invert_nonzero(totals))
        is_context_seen.append(totals > 0)
    return np.array(frequencies), np.array(is_context_seen)


def _gather_counts(counts: np.ndarray, nodes: np.ndarray, is_counted: bool) -> np.ndarray:
    """Return counts[nodes], with 0 for ABSENT. If `is_counted`, subtract the occurrences in `nodes`."""
    is_present = nodes != ABSENT
    distinct_nodes, inverse_indices, occurrences = np.unique(
        nodes[is_present], return_inverse=True, return_counts=True
    )
    distinct_counts = counts[distinct_nodes]
    if is_counted:
        distinct_counts = distinct_counts - occurrences
    result = np.zeros(len(nodes))
    result[is_present] = distinct_counts[inverse_indices]
    return result


def _fit_weights(frequencies: np.ndarray, is_context_seen: np.ndarray, vocabulary_size: int) -> np.ndarray:
    """Fit one λ per order by expectation-maximisation. Both arrays have shape (orders, tokens).

    Each iteration sets λ to the posterior mass that an order emits, over the mass that reaches the order.
    """
    weights = np.full(len(frequencies), _DEFAULT_WEIGHT)
    seen_indicators = is_context_seen.astype(float)
    for _ in range(_MAX_EM_ITERATIONS):
        progress.check_cancelled()
        lower_weights = 1 - weights[:, None] * seen_indicators
        probabilities = [np.full(frequencies.shape[1], 1 / vocabulary_size)]  # by order, from 0
        for weight, frequency, lower_weight in zip(weights, frequencies, lower_weights, strict=True):
            probabilities.append(weight * frequency + lower_weight * probabilities[-1])
        scale = (
            1 / probabilities[-1]
        )  # times an order's probability, it is the posterior of reaching the order
        previous_weights = weights.copy()
        for index in reversed(range(len(weights))):
            reached_mass = (scale * seen_indicators[index] * probabilities[index + 1]).sum()
            if reached_mass:
                emitted_mass = weights[index] * (scale * frequencies[index]).sum()
                weights[index] = min(max(emitted_mass / reached_mass, _MIN_WEIGHT), _MAX_WEIGHT)
            scale *= lower_weights[index]
        if abs(weights - previous_weights).max() < _EM_TOLERANCE:
            break
    return weights


@dataclass(frozen=True, eq=False, repr=False)
class _JelinekMercerEstimator(OrderEstimator):
    weight: Explanation  # λ

    def estimate_probabilities(
        self, counts: np.ndarray, contexts: np.ndarray, lower_probabilities: np.ndarray
    ) -> np.ndarray:
        weight = self.weight.value
        return weight * counts / self.statistics.totals[contexts] + (1 - weight) * lower_probabilities

    def explain_probability(self, terms: NGramTerms) -> Explanation:
        parts = (self.weight, terms.ngram_count, terms.context_total, terms.lower_order)
        note = Message(
            "A weighted average of this order's relative frequency and the shorter context's probability."
        )
        return build_formula("{0} * {1} / {2} + (1 - {0}) * {3}", *parts, note=note)
