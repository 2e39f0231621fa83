"""Linear interpolation of two models: p(w|h) = λ p1(w|h) + (1 − λ) p2(w|h)."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.language.model import LanguageModel, format_conditional

_MAX_EM_ITERATIONS = 1000
_EM_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False, repr=False)
class Mixture(LanguageModel):
    """A weighted average of two models that have the same vocabulary."""

    first: LanguageModel
    second: LanguageModel
    weight: Explanation  # λ, the weight of the first model

    type_id = "mixture"

    @classmethod
    def of(
        cls,
        first: LanguageModel,
        second: LanguageModel,
        held_out: Corpus | str | None = None,
        weight: float = 0.5,
    ) -> Self:
        """Mix `first`, with weight λ, and `second`.

        λ is fitted on `held_out`, which neither model may have been trained on. Without it, λ is `weight`.
        """
        if first.reading != second.reading or first.tokeniser.spellings != second.tokeniser.spellings:
            raise UserError(
                Message(
                    "“{first}” and “{second}” have different vocabularies, so they cannot be mixed. "
                    "Train both on one corpus, with the same unit and the same --unk-below.",
                    first=first.title,
                    second=second.title,
                )
            )
        if not 0 <= weight <= 1:
            raise UserError(Message("A mixture's weight must be from 0 to 1, got {weight}.", weight=weight))
        if held_out is None:
            note = Message(
                "The mixture's weight is set to {weight:g}; fitting it takes text that neither model saw.",
                weight=weight,
            )
        else:
            stream = first.tokeniser.encode_corpus(held_out)
            weight = _fit_weight(first.compute_probabilities(stream), second.compute_probabilities(stream))
            note = Message("The mixture's weight, {weight:.3f}, was fitted on held-out text.", weight=weight)
        title = Message("{first} + {second}", first=first.title, second=second.title)
        notes = (note, *first.notes, *second.notes)
        return cls(title, first.tokeniser, notes, first, second, Explanation("λ", weight, note=note))

    @property
    def context_length(self) -> int:
        """The longer of the two models' context lengths."""
        return max(self.first.context_length, self.second.context_length)

    @property
    def spans_sequences(self) -> bool:
        """Whether either model's context continues across sequences."""
        return self.first.spans_sequences or self.second.spans_sequences

    def compute_probabilities(self, stream: np.ndarray) -> np.ndarray:
        """Return the weighted average of the two models' probabilities for the tokens of `stream`."""
        return self._mix_probabilities(
            self.first.compute_probabilities(stream), self.second.compute_probabilities(stream)
        )

    def compute_distribution(self, history: np.ndarray) -> np.ndarray:
        """Return the weighted average of the two models' distributions after `history`."""
        return self._mix_probabilities(
            *(model.compute_distribution(model.trim_history(history)) for model in (self.first, self.second))
        )

    def explain_token(self, history: np.ndarray, token_id: int) -> Explanation:
        """Explain the probability of `token_id` after `history` from λ and each model's explanation."""
        components = []
        for model in (self.first, self.second):
            component = model.explain_token(model.trim_history(history), token_id)
            model_label = Message("{probability}, {model}", probability=component.label, model=model.title)
            components.append(replace(component, label=model_label))
        label = format_conditional(self.tokeniser.spellings[token_id], self.get_context(history))
        defined = [component for component in components if not math.isnan(component.value)]
        if len(defined) == 1:
            note = Message("The other model's probability is undefined here, so this one is used alone.")
            return Explanation(label, defined[0].value, "{0}", defined, note, is_probability=True)
        return Explanation(
            label,
            float(self._mix_probabilities(*(np.array(component.value) for component in components))),
            "{0} * {1} + (1 - {0}) * {2}",
            (self.weight, *components),
            Message("The weighted average of the two models' probabilities."),
            is_probability=True,
        )

    def _mix_probabilities(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the weighted average or, where one probability is undefined (NaN), the other."""
        average = self.weight.value * first + (1 - self.weight.value) * second
        return np.where(np.isnan(average), np.fmax(first, second), average)


def _fit_weight(first: np.ndarray, second: np.ndarray) -> float:
    """Fit λ by expectation-maximisation to the two models' token probabilities, `first` and `second`.

    Each iteration sets λ to the first model's mean posterior over the tokens.
    """
    weight = 0.5
    is_possible = first + second > 0
    if not is_possible.any():
        return weight
    first = first[is_possible]
    second = second[is_possible]
    for _ in range(_MAX_EM_ITERATIONS):
        progress.check_cancelled()
        previous_weight = weight
        weight = float(np.mean(weight * first / (weight * first + (1 - weight) * second)))
        if abs(weight - previous_weight) < _EM_TOLERANCE:
            break
    return weight
