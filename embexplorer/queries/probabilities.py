"""Explanations of a language model's probabilities."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from embexplorer.core.cache import cache_recent
from embexplorer.core.explanation import Explanation
from embexplorer.corpus.corpus import Corpus
from embexplorer.language.model import LanguageModel
from embexplorer.language.ngram.model import NGram
from embexplorer.queries.base import ExplanationQuery, Provenance
from embexplorer.workspace.inputs import NGRAM_MODEL_ID, LanguageModelInputs
from embexplorer.workspace.workspace import Workspace


def create_ngram_inputs(corpus: Corpus, settings: NGram, held_out: Corpus | None) -> LanguageModelInputs:
    """Return the inputs of the n-gram model of `corpus` with `settings`, tuned on `held_out`."""
    return LanguageModelInputs(NGRAM_MODEL_ID, corpus, settings, held_out)


def get_language_provenance(inputs: LanguageModelInputs) -> Provenance:
    """Return the provenance of a result of the language model that `inputs` builds."""
    model = inputs.build_model()
    source_name = "" if inputs.corpus is None else inputs.corpus.name
    return Provenance(source_name, model.title, model.get_refit_settings())


@dataclass(frozen=True)
class LanguageExplanationQuery(ExplanationQuery):
    """The base of explanations of what `model` assigns to `text`."""

    model: LanguageModelInputs
    text: str

    @property
    def preparation_key(self) -> Hashable:
        """The model, which is fitted once."""
        return self.model

    @property
    def provenance(self) -> Provenance:
        """The corpus and the language model."""
        return get_language_provenance(self.model)


@dataclass(frozen=True)
class TokenExplanationQuery(LanguageExplanationQuery):
    """The probability of the token at index `position` of the scored text."""

    position: int

    def explain(self) -> Explanation:
        """Explain the probability."""
        return _explain_token(self.model.build_model(), self.text, self.position)


@dataclass(frozen=True)
class NextTokenExplanationQuery(LanguageExplanationQuery):
    """The probability of `token` in place of the one at `position`, or after the text if that is None."""

    token: str
    position: int | None = None

    def explain(self) -> Explanation:
        """Explain the probability."""
        model = self.model.build_model()
        history = model.get_history(self.text, self.position)
        return _explain_with_evidence(model, history, model.tokeniser.get_id(self.token))


@dataclass(frozen=True)
class TotalExplanationQuery(LanguageExplanationQuery):
    """A total over the whole text; `total_id` is "probability", "log10" or "perplexity"."""

    total_id: str

    def explain(self) -> Explanation:
        """Explain the total."""
        model = self.model.build_model()
        if self.total_id == "probability":
            return model.explain_probability(self.text)
        if self.total_id == "log10":
            return model.explain_log10(self.text)
        return model.explain_perplexity(self.text)


@dataclass(frozen=True)
class ActiveModelTotalExplanationQuery(TotalExplanationQuery):
    """A total that tracks the workspace's language model."""

    def update_inputs(self, workspace: Workspace) -> Self:
        """Take the language model of `workspace`."""
        return replace(self, model=workspace.get_language_model_inputs())


@cache_recent
def _explain_token(model: LanguageModel, text: str, position: int) -> Explanation:
    """Cached, because the Explain and Passages panels both need it."""
    return _explain_with_evidence(model, *model.get_step(text, position))


def _explain_with_evidence(model: LanguageModel, history: np.ndarray, token_id: int) -> Explanation:
    """Explain `token_id` after `history`. If no count has passages, the evidence is the token itself."""
    explanation = model.explain_token(history, token_id)
    if explanation.nearest_evidence is not None:
        return explanation
    tokeniser = model.tokeniser
    is_end = token_id == tokeniser.end_id
    evidence = tokeniser.create_evidence(history[-1:] if is_end else np.array([token_id]))
    return replace(explanation, evidence=replace(evidence, at_sentence_end=is_end))
