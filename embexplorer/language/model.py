"""The base class of language models: scoring, explanation and generation, built on three primitives."""

import itertools
import math
import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from embexplorer.core import progress
from embexplorer.core.arrays import find_top_indices
from embexplorer.core.errors import UserError
from embexplorer.core.explanation import Explanation, join_operands
from embexplorer.core.messages import Message, PluralMessage, join_messages
from embexplorer.core.settings import Settings
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.reading import Reading
from embexplorer.language.arpa_tables import ArpaTables
from embexplorer.language.results import (
    NextWord,
    NGramMatch,
    Perplexity,
    Score,
    ScoredToken,
    compute_log10,
    explain_perplexity,
    sum_log10s,
)
from embexplorer.language.sampling import Sample, SampledToken, Sampling
from embexplorer.language.tokeniser import Token, Tokeniser
from embexplorer.vectors.model import WordVectors

SerialisedModel = tuple[dict[str, Any], dict[str, np.ndarray]]  # JSON data and named arrays

_UNKNOWN_TOKEN_NOTE = Message("not in the vocabulary, so read as <unk>")


@dataclass(frozen=True, eq=False, repr=False)
class LanguageModel(ABC):
    """A conditional distribution over the next token. `Tokeniser` defines the terms stream and history.

    A subclass sets `type_id` and implements `context_length`, `compute_probabilities`, `compute_distribution`
    and `explain_token`. It overrides the export methods that it supports.
    """

    title: str
    tokeniser: Tokeniser
    notes: tuple[str, ...]

    type_id: ClassVar[str]  # the stable id of the model type
    has_arpa_tables: ClassVar[bool] = False  # whether `to_arpa_tables` is implemented

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {str(self.title)!r}: {self.tokeniser.size:,} words>"

    @property
    def reading(self) -> Reading:
        """The settings with which test files are read for this model."""
        return self.tokeniser.reading

    # Primitives

    @property
    @abstractmethod
    def context_length(self) -> int:
        """The maximum number of history tokens that the model conditions on."""

    @property
    def spans_sequences(self) -> bool:
        """Whether the model's context continues across sequences, so that a history may hold several."""
        return False

    @abstractmethod
    def compute_probabilities(self, stream: np.ndarray) -> np.ndarray:
        """Return the conditional probability of each token of `stream`, omitting the start tokens."""

    @abstractmethod
    def compute_distribution(self, history: np.ndarray) -> np.ndarray:
        """Return the distribution of the token that follows `history`, shape (|V|,)."""

    @abstractmethod
    def explain_token(self, history: np.ndarray, token_id: int) -> Explanation:
        """Explain compute_distribution(history)[token_id]."""

    def require_distribution(self, history: np.ndarray) -> np.ndarray:
        """Return compute_distribution(history). Raise UserError if it is undefined (NaN)."""
        distribution = self.compute_distribution(history)
        if np.isnan(distribution[0]):
            raise UserError(
                Message(
                    "The context “{context}” was never seen, so the probability of every next token is "
                    "0 / 0, which is undefined. Choose a smoother, or a lower order.",
                    context=" ".join(self.get_context(history)),
                )
            )
        return distribution

    def match_ngrams(self, stream: np.ndarray) -> list[NGramMatch]:
        """Return how much of each token's history was matched, omitting the start tokens of `stream`."""
        return [NGramMatch()] * int(np.count_nonzero(stream != self.tokeniser.start_id))

    # Scoring

    def score(self, text: str) -> Score:
        """Return the probability of each token of `text`, which has one or more sentences."""
        sequences = self._encode_text(text)
        stream = self.build_stream(sequences)
        probabilities = self.compute_probabilities(stream).tolist()
        rows = zip(self._list_steps(sequences), probabilities, self.match_ngrams(stream), strict=True)
        return Score(
            tuple(self._build_scored_token(*step, probability, match) for step, probability, match in rows)
        )

    def next(self, text: str, k: int = 10, position: int | None = None) -> list[NextWord]:
        """Return the `k` most probable tokens after get_history(text, position), or all if `k` is 0."""
        distribution = self.require_distribution(self.get_history(text, position))
        top_ids = find_top_indices(distribution, k)
        return list(map(NextWord, self.tokeniser.get_spellings(top_ids), distribution[top_ids].tolist()))

    def perplexity(self, test: Corpus | str) -> Perplexity:
        """Return the perplexity of `test`, with the tokens of all its sentences pooled."""
        return self.compute_perplexity(self.tokeniser.encode_corpus(test))

    def compute_perplexity(self, stream: np.ndarray) -> Perplexity:
        """Return the perplexity of an encoded `stream`."""
        probabilities = self.compute_probabilities(stream)
        is_unknown = stream[stream != self.tokeniser.start_id] == self.tokeniser.unknown_id
        log10_sums = sum_log10s(probabilities), sum_log10s(probabilities[~is_unknown])
        return Perplexity(*log10_sums, len(probabilities), int(np.count_nonzero(is_unknown)))

    # Explanations

    def explain(self, text: str, position: int) -> Explanation:
        """Explain the probability of score(text).tokens[position]."""
        return self.explain_token(*self.get_step(text, position))

    def explain_next(self, text: str, token: str, position: int | None = None) -> Explanation:
        """Explain the probability of the spelling `token` after get_history(text, position)."""
        return self.explain_token(self.get_history(text, position), self.tokeniser.get_id(token))

    def explain_probability(self, text: str) -> Explanation:
        """Explain score(text).probability."""
        factors = self._explain_tokens(text)
        product = math.prod(factor.value for factor in factors)
        note = Message("The chain rule: each token's probability, given what came before it.")
        return Explanation(Message("p(text)"), product, join_operands("*", factors), factors, note)

    def explain_log10(self, text: str) -> Explanation:
        """Explain score(text).log10."""
        factors = self._explain_tokens(text)
        log10_sum = math.fsum(compute_log10(factor.value) for factor in factors)
        formula = " + ".join(f"log10({{{index}}})" for index in range(len(factors)))
        note = Message("The chain rule, as a sum of logarithms.")
        return Explanation(Message("log10 p(text)"), log10_sum, formula, factors, note)

    def explain_perplexity(self, text: str) -> Explanation:
        """Explain score(text).perplexity."""
        return explain_perplexity(self.explain_log10(text), sum(map(len, self._encode_text(text))))

    # Generation

    def generate(
        self,
        count: int = 5,
        seed: int = 1,
        temperature: float = 1.0,
        start: str = "",
        top_k: int = 0,
        top_p: float = 1.0,
    ) -> list[str]:
        """Sample `count` sequences that continue the last one of `start`. `Sampling` defines the rest."""
        samples = self.generate_samples(Sampling(temperature, top_k, top_p), count, seed, start)
        return [sample.text for sample in samples]

    def generate_samples(
        self, sampling: Sampling, count: int = 5, seed: int = 1, prompt: str = ""
    ) -> list[Sample]:
        """Sample `count` sequences that continue the last one of `prompt`, with a record of each draw."""
        if seed < 0:
            raise UserError(Message("seed must be 0 or more, got {value}.", value=seed))
        rng = np.random.default_rng(seed)
        samples = []
        for index in range(count):
            progress.report_progress(index, count)
            samples.append(self._generate_sample(sampling, prompt, rng))
        return samples

    def compute_sampling_distribution(self, history: np.ndarray, sampling: Sampling) -> np.ndarray:
        """Return the distribution from which the token after `history` is drawn, shape (|V|,)."""
        return self._apply_sampling(self.require_distribution(history), history, sampling)

    def append_token(self, text: str, token: str, position: int | None = None) -> str:
        """Return the last sequence of get_history(text, position) followed by the spelling `token`."""
        history = self.get_history(text, position)
        last_sequence = history[np.flatnonzero(history == self.tokeniser.start_id)[-1] + 1 :]
        return self.tokeniser.decode([*last_sequence.tolist(), self.tokeniser.get_id(token)])

    # Histories

    def build_stream(self, sequences: Sequence[Sequence[Token]]) -> np.ndarray:
        """Return the int32 ids of `sequences`, each preceded by the start id."""
        start_id = self.tokeniser.start_id
        id_lists = [[start_id, *(token.id for token in tokens)] for tokens in sequences]
        return np.concatenate(id_lists, dtype=np.int32)

    def get_history(self, text: str, position: int | None = None) -> np.ndarray:
        """Return the history of score(text).tokens[position], or of the next token if `position` is None."""
        if position is not None:
            return self.get_step(text, position)[0]
        earlier_sequences = self.tokeniser.encode(text)[:-1] if self.spans_sequences else []
        return self.build_stream([*earlier_sequences, self.tokeniser.encode_prefix(text)])

    def trim_history(self, history: np.ndarray) -> np.ndarray:
        """Return `history`, without its earlier sequences unless the model `spans_sequences`."""
        if self.spans_sequences:
            return history
        return history[np.flatnonzero(history == self.tokeniser.start_id)[-1] :]

    def get_step(self, text: str, position: int) -> tuple[np.ndarray, int]:
        """Return the history and the id of score(text).tokens[position]."""
        steps = self._list_steps(self._encode_text(text))
        if not -len(steps) <= position < len(steps):
            raise UserError(
                PluralMessage(
                    "The text has {count} token, so there is none at position {position}.",
                    "The text has {count} tokens, so there is none at position {position}.",
                    len(steps),
                    position=position,
                )
            )
        history, token = steps[position]
        return history, token.id

    def get_context(self, history: np.ndarray) -> tuple[str, ...]:
        """Return the spellings of the tokens of `history` that the model conditions on."""
        return self.tokeniser.get_spellings(history[max(len(history) - self.context_length, 0) :])

    # Export

    def serialise(self) -> SerialisedModel:
        """Return the JSON data and the arrays that store the model. Raise UserError if unsupported."""
        raise UserError(Message("“{title}” cannot be saved in a project.", title=self.title))

    def get_word_vectors(self) -> WordVectors | None:
        """Return the word vectors that carry this model as their `language_model`, if it has any."""
        return None

    def replace_reading(self, reading: Reading) -> Self:
        """Return the model with `reading` applied to its input. Most models' tokenising is fixed."""
        return self

    def get_refit_settings(self) -> Settings | None:
        """Return the settings that a project can store in place of the model, if refitting it is cheap."""
        return None

    def get_arpa_error(self) -> Message | None:
        """Return the reason why an ARPA file cannot express the model exactly, or None if it can."""
        if self.has_arpa_tables and self.tokeniser.unit == "subwords":
            return Message("An ARPA file cannot hold the merges of a subword model. Save it in a project.")
        return None if self.has_arpa_tables else self._describe_missing_arpa_tables()

    def to_arpa_tables(self) -> ArpaTables:
        """Return the model as back-off tables. Raise UserError unless `has_arpa_tables` is true."""
        raise UserError(self._describe_missing_arpa_tables())

    def _describe_missing_arpa_tables(self) -> Message:
        return Message(
            "ARPA files hold only n-gram models, and this is “{title}”. Save it in a project instead.",
            title=self.title,
        )

    def _encode_text(self, text: str) -> list[tuple[Token, ...]]:
        """Return the sequences of `text`. Raise UserError if it has none."""
        sequences = self.tokeniser.encode(text)
        if not sequences:
            raise UserError(Message("That text has no words to score. Type a sentence."))
        return sequences

    def _list_steps(self, sequences: Sequence[Sequence[Token]]) -> list[tuple[np.ndarray, Token]]:
        """Return a (history, token) pair for each token of `sequences`."""
        steps: list[tuple[np.ndarray, Token]] = []
        stream = self.build_stream(sequences)
        offset = 0
        for sequence in sequences:
            start = 0 if self.spans_sequences else offset
            steps.extend((stream[start:end], token) for end, token in enumerate(sequence, offset + 1))
            offset += len(sequence) + 1
        return steps

    def _explain_tokens(self, text: str) -> tuple[Explanation, ...]:
        """Explain each defined probability. An undefined one follows a 0, which decides the product."""
        steps = self._list_steps(self._encode_text(text))
        factors = (self.explain_token(history, token.id) for history, token in steps)
        return tuple(factor for factor in factors if not math.isnan(factor.value))

    def _build_scored_token(
        self, history: np.ndarray, token: Token, probability: float, match: NGramMatch
    ) -> ScoredToken:
        is_unknown = token.id == self.tokeniser.unknown_id
        note = match.note
        if math.isnan(probability):
            note = Message("the context was never seen, so the probability is 0 / 0, which is undefined")
        if is_unknown:
            note = join_messages([_UNKNOWN_TOKEN_NOTE, note], "; ") if note else _UNKNOWN_TOKEN_NOTE
        return ScoredToken(
            token=token.text,
            probability=probability,
            is_unknown=is_unknown,
            context=self.get_context(history),
            order=match.order,
            is_context_unseen=match.is_context_unseen,
            is_backed_off=match.is_backed_off,
            note=note,
            start=token.start,
            end=token.end,
        )

    def _apply_sampling(
        self, distribution: np.ndarray, history: np.ndarray, sampling: Sampling
    ) -> np.ndarray:
        """Apply `sampling` to `distribution`, without the unknown id or an end that leaves no tokens."""
        weights = distribution.copy()
        if self.tokeniser.unknown_id is not None:
            weights[self.tokeniser.unknown_id] = 0
        if history[-1] == self.tokeniser.start_id:
            weights[self.tokeniser.end_id] = 0
        if not weights.any():
            weights[self.tokeniser.end_id] = 1
        return sampling.apply(weights)

    def _generate_sample(self, sampling: Sampling, prompt: str, rng: np.random.Generator) -> Sample:
        tokeniser = self.tokeniser
        prefix = tokeniser.encode_prefix(prompt)
        history = self.get_history(prompt)
        ids: list[int] = []
        texts = [tokeniser.decode(ids, prefix)]
        draws = []
        for _ in range(tokeniser.max_sequence_length):
            progress.check_cancelled()
            distribution = self.require_distribution(history)
            weights = self._apply_sampling(distribution, history, sampling)
            totals = np.cumsum(weights)
            token_id = int(np.searchsorted(totals, rng.random() * totals[-1], side="right"))
            if token_id == tokeniser.end_id:
                break
            ids.append(token_id)
            texts.append(tokeniser.decode(ids, prefix))
            history = np.append(history, np.int32(token_id))
            cut_mass = float(distribution[weights == 0].sum())
            retained_count = int(np.count_nonzero(weights))
            draws.append((float(distribution[token_id]), float(weights[token_id]), retained_count, cut_mass))
        # A partial text is not always a prefix of the whole: it may end with an incomplete character.
        offsets = [len(os.path.commonprefix([text, texts[-1]])) for text in texts]  # noqa: RUF071
        rows = zip(
            tokeniser.get_spellings(np.array(ids, np.int32)), itertools.pairwise(offsets), draws, strict=True
        )
        return Sample(
            texts[-1], tuple(SampledToken._make((text, *span, *draw)) for text, span, draw in rows), history
        )


def format_conditional(token: str, context: Sequence[str]) -> str:
    """Return the notation for the probability of `token` given `context`, such as 'p(a | john read)'."""
    return f"p({token} | {' '.join(context)})" if context else f"p({token})"
