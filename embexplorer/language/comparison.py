"""Comparisons of language models on one text: all smoothers, and a model against maximum likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from embexplorer.core.arrays import find_top_indices
from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.language.model import LanguageModel
from embexplorer.language.ngram.model import NGram, NGramModel, fit_ngram_model
from embexplorer.language.ngram.smoothers import MLE, SMOOTHERS, Smoother
from embexplorer.language.results import Score
from embexplorer.language.tokeniser import Tokeniser
from embexplorer.language.vocabulary_tokeniser import VocabularyTokeniser


class ModelScore(NamedTuple):
    """An n-gram model and its score of a text."""

    model: NGramModel
    score: Score


class Candidate(NamedTuple):
    """A possible next word, with its probability under a model and under maximum likelihood."""

    word: str
    probability: float
    mle_probability: float
    occurrence_count: int  # how often the word followed the context


@dataclass(frozen=True)
class NextWordComparison:
    """The most probable words after a context, under a model and under maximum likelihood."""

    context: tuple[str, ...]  # the context that the counts refer to
    context_count: int  # 0 if the context was never seen; maximum likelihood is then undefined (NaN)
    candidates: tuple[Candidate, ...]
    unseen_word_count: int  # the number of words that never followed the context
    unseen_mass: Explanation  # the model's total probability for those words


def list_smoothers(selected: Smoother) -> Sequence[Smoother]:
    """Return one smoother of each type: `selected` for its own type, and the defaults for the others."""
    return [selected if smoother.name == selected.name else smoother() for smoother in SMOOTHERS]


def score_with_all_smoothers(
    corpus: Corpus, settings: NGram, text: str, held_out: Corpus | None = None
) -> list[ModelScore]:
    """Score `text` with a model of `corpus` for each smoother, at the order and unit of `settings`."""
    models = [
        fit_ngram_model(corpus, settings.replace(smoother=smoother), held_out)
        for smoother in list_smoothers(settings.smoother)
    ]
    return [ModelScore(model, model.score(text)) for model in models]


def compare_next_words(
    corpus: Corpus, settings: NGram, model: LanguageModel, text: str, position: int | None = None, k: int = 10
) -> NextWordComparison:
    """Return the `k` most probable words at token `position` of `text`, or after it if `position` is None.

    `model` is any model of `corpus`. The maximum-likelihood model has the order of `settings`.
    """
    mle_model = fit_ngram_model(corpus, settings.replace(smoother=MLE()), None)
    history = mle_model.get_history(text, position)
    mle_distribution = mle_model.compute_distribution(history)
    counts = mle_model.count_continuations(history)
    context_count = int(counts.sum())
    if model.tokeniser is not mle_model.tokeniser:
        mle_ids, is_shared = _align_vocabularies(model.tokeniser, mle_model.tokeniser)
        mle_distribution = np.where(is_shared, mle_distribution[mle_ids], 0 if context_count else np.nan)
        counts = np.where(is_shared, counts[mle_ids], 0)
    distribution = model.require_distribution(model.get_history(text, position))
    top_ids = find_top_indices(distribution, k)
    columns = (values[top_ids].tolist() for values in (distribution, mle_distribution, counts))
    return NextWordComparison(
        context=mle_model.get_context(history),
        context_count=context_count,
        candidates=tuple(map(Candidate, model.tokeniser.get_spellings(top_ids), *columns)),
        unseen_word_count=int(np.count_nonzero(counts == 0)),
        unseen_mass=_explain_unseen_mass(distribution, counts),
    )


def _align_vocabularies(source: Tokeniser, target: VocabularyTokeniser) -> tuple[np.ndarray, np.ndarray]:
    """Return the id in `target` of each token of `source`, and a mask of the tokens that `target` has."""
    target_ids = target.get_ids(source.spellings[: source.size])
    target_ids[source.end_id] = target.end_id
    is_shared = target_ids != target.unknown_id
    if source.unknown_id is not None:
        is_shared[source.unknown_id] = True
    return target_ids, is_shared


def _explain_unseen_mass(distribution: np.ndarray, counts: np.ndarray) -> Explanation:
    """Explain the total of `distribution` over the words whose entry of `counts` is 0."""
    seen_mass = Explanation(
        Message("Σ p(seen words)"),
        float(distribution[np.flatnonzero(counts)].sum()),
        note=Message("The probability of all words that followed this context."),
    )
    return Explanation(
        Message("mass of unseen words"),
        max(1 - seen_mass.value, 0),
        "max(1 - {0}, 0)",
        (seen_mass,),
        Message("Maximum likelihood reserves no probability for these words."),
    )
