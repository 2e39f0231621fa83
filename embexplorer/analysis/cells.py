"""Explanations of one cell of the word-context matrix: its count, its PMI and its PPMI."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from embexplorer.core.explanation import Evidence, Explanation, LazyParts, join_operands
from embexplorer.core.messages import Message, PluralMessage, join_messages
from embexplorer.core.settings import require_resolved
from embexplorer.corpus.concordance import find_cooccurrences
from embexplorer.corpus.source import Source
from embexplorer.vectors.methods.ppmi import PPMI, Association


@dataclass(frozen=True)
class Cell:
    """The cell of `word` and `context`, which are spelled as in the count matrix of `source`."""

    source: Source
    settings: PPMI  # resolved
    word: str
    context: str

    @property
    def count(self) -> Explanation:
        """The co-occurrence count; for a corpus, as a sum over distances."""
        label = f"count({self._pair_label})"
        value = self._association.counts.get_value(*self._indices)
        corpus = self.source.as_corpus()
        if corpus is None:
            return Explanation(label, value, note=Message("As the table gives it."))
        window = self.settings.window
        note = PluralMessage(
            "How often “{context}” stands within {count} word of “{word}”, in one sentence.",
            "How often “{context}” stands within {count} words of “{word}”, in one sentence.",
            window,
            context=self.context,
            word=self.word,
        )
        explanation = Explanation(label, value, note=note, evidence=self._evidence)
        if not value:
            return explanation
        min_count = self.settings.effective_min_count
        concordance = find_cooccurrences(corpus, self.word, self.context, window, min_count)
        histogram = np.bincount(np.asarray(concordance.distances))
        parts = tuple(
            self._explain_distance(distance, int(histogram[distance]))
            for distance in np.flatnonzero(histogram).tolist()
        )
        return replace(explanation, formula=join_operands("+", parts), parts=parts)

    @property
    def pmi(self) -> Explanation:
        """The pointwise mutual information in bits, from the joint and marginal probabilities."""
        count = self._adjusted_count
        total = self.total
        parts = (
            _explain_fraction(f"P({self._pair_label})", count, total),
            _explain_fraction(f"P({self.word})", self.row_total, total),
            self._explain_context_probability(total),
        )
        if np.isfinite(self._pmi_value):
            note = Message("In bits: how much more often the two meet than if they were unrelated.")
        else:
            note = Message("The two never meet, and the logarithm of 0 is not a number that can be used.")
        label = f"PMI({self._pair_label})"
        return Explanation(label, self._pmi_value, "log2({0} / ({1} * {2}))", parts, note, count.evidence)

    @property
    def pmi_from_counts(self) -> Explanation:
        """The PMI as the count times N, over the product of the row's and the column's totals."""
        parts = (self._adjusted_count, self.total, self.row_total, self.column_total)
        if self.settings.alpha == 1:
            return replace(self.pmi, formula="log2({0} * {1} / ({2} * {3}))", parts=parts)
        column_total, alpha, smoothed_total = self._explain_context_probability(self.total).parts
        parts_with_alpha = (parts[0], smoothed_total, self.row_total, column_total, alpha)
        return replace(self.pmi, formula="log2({0} * {1} / ({2} * {3} ** {4}))", parts=parts_with_alpha)

    @property
    def total(self) -> Explanation:
        """N, the sum of all cells."""
        return self._explain_total("N", self._association.total, Message("The sum of the whole matrix."))

    @property
    def row_total(self) -> Explanation:
        """The sum of the cell's row."""
        value = self._association.word_totals[self._indices[0]]
        return self._explain_total(f"row({self.word})", value, Message("The sum of its row."))

    @property
    def column_total(self) -> Explanation:
        """The sum of the cell's column."""
        value = self._association.context_totals[self._indices[1]]
        return self._explain_total(f"column({self.context})", value, Message("The sum of its column."))

    @property
    def ppmi(self) -> Explanation:
        """The positive PMI."""
        return self._explain_ppmi(f"PPMI({self._pair_label})", (self.pmi,))

    @property
    def list_item(self) -> Explanation:
        """The PPMI as an item in a list of contexts: labelled by `context`, with lazily computed parts."""
        return self._explain_ppmi(self.context, LazyParts(lambda: (self.pmi,)))

    @cached_property
    def _adjusted_count(self) -> Explanation:
        """The count after the threshold and add-k smoothing."""
        count = self.count
        if 0 < count.value < self.settings.pmi_threshold:
            count = self._explain_threshold(count)
        return self._explain_add_k(count) if self.settings.pmi_add else count

    @cached_property
    def _association(self) -> Association:
        return self.settings.get_association(self.source)

    @property
    def _indices(self) -> tuple[int, int]:
        """The cell's row and column."""
        counts = self._association.counts
        return counts.rows.ids[self.word], counts.columns.ids[self.context]

    @property
    def _pair_label(self) -> str:
        return f"{self.word}, {self.context}"

    @property
    def _evidence(self) -> Evidence | None:
        """The passages that were counted; None for a table."""
        if self.source.as_corpus() is None:
            return None
        return Evidence((self.word, self.context), is_cooccurrence=True)

    @cached_property
    def _pmi_value(self) -> float:
        count = self._association.counts.get_value(*self._indices)
        return float(self._association.compute_pmi(count, *self._indices))

    def _explain_distance(self, distance: int, pair_count: int) -> Explanation:
        """Explain what the `pair_count` co-occurrences at `distance` add to the count."""
        pairs = Explanation(Message("{distance} apart", distance=distance), pair_count)
        if self.settings.distance_weighting == "none":
            return pairs
        weight = Explanation(f"weight({distance})", self.settings.get_distance_weights()[distance - 1])
        label = Message("weighted, {distance} apart", distance=distance)
        return Explanation(label, pair_count * weight.value, "{0} * {1}", (pairs, weight))

    def _explain_threshold(self, count: Explanation) -> Explanation:
        """Explain the 0 that replaces a `count` below `pmi_threshold`."""
        note = Message(
            "The count, {count:g}, is below the threshold of {threshold:g}, so it is taken as 0.",
            count=count.value,
            threshold=self.settings.pmi_threshold,
        )
        label = Message("trusted count({word}, {context})", word=self.word, context=self.context)
        return Explanation(label, 0, note=note, evidence=count.evidence)

    def _explain_add_k(self, count: Explanation) -> Explanation:
        k = Explanation("k", self.settings.pmi_add, note=Message("Add-k smoothing."))
        return Explanation(f"count({self._pair_label}) + k", count.value + k.value, "{0} + {1}", (count, k))

    def _explain_total(self, label: str, value: float, note: Message) -> Explanation:
        """Explain a marginal, extending `note` if it includes add-k smoothing."""
        if self.settings.pmi_add:
            note = join_messages([note, Message("With k added to every cell.")])
        return Explanation(label, value, note=note)

    def _explain_context_probability(self, total: Explanation) -> Explanation:
        """Explain P(context): its column's fraction of `total`, or the smoothed form if `alpha` is not 1."""
        _, column = self._indices
        association = self._association
        label = f"P({self.context})"
        column_total = self.column_total
        alpha = require_resolved(self.settings.alpha)
        if alpha == 1:
            return _explain_fraction(label, column_total, total)
        parts = (
            column_total,
            Explanation("α", alpha, note=Message("Context smoothing.")),
            Explanation("Σ column^α", association.smoothed_total, note=Message("Over every context.")),
        )
        note = Message("Smoothing lifts a rare context's probability, which lowers its PMI.")
        return Explanation(label, association.context_probabilities[column], "{0} ** {1} / {2}", parts, note)

    def _explain_ppmi(self, label: str, parts: Sequence[Explanation]) -> Explanation:
        """Explain max(PMI, 0), where `parts` holds the explanation of the PMI."""
        if np.isnan(self._pmi_value):
            note = Message("An empty row or column makes PMI 0/0. PPMI is then 0.")
            return Explanation(label, 0, note=note)
        note = Message("Positive pointwise mutual information: PMI, with what is below 0 clipped to 0.")
        return Explanation(label, max(self._pmi_value, 0), "max({0}, 0)", parts, note, self._evidence)


def _explain_fraction(label: str, numerator: Explanation, denominator: Explanation) -> Explanation:
    """Explain `numerator` / `denominator`, which is NaN if the denominator is 0."""
    value = numerator.value / denominator.value if denominator.value else np.nan
    return Explanation(label, value, "{0} / {1}", (numerator, denominator))
