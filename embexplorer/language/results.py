"""The results of scoring text with a language model."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.core.parallel.kernels import compile_kernel

_MAX_FLOAT_EXPONENT = 308
_MIN_PRODUCT = 1e-300  # above the subnormal numbers, which lose precision
_PERPLEXITY_LABEL = Message("perplexity")
_KNOWN_PERPLEXITY_LABEL = Message("known perplexity")
_PERPLEXITY_NOTE = Message(
    "The model is as uncertain as if it chose among this many equally likely words at each step."
)


class NGramMatch(NamedTuple):
    """How much of a token's history a model matched. Models without n-grams use the defaults."""

    order: int | None = None  # the length of the longest known n-gram that ends in the token; 0 if none
    is_context_unseen: bool = False  # the full context never occurred in training
    is_backed_off: bool = False  # the full n-gram never occurred, so the probability comes from shorter ones
    note: str = ""


@dataclass(frozen=True)
class ScoredToken:
    """A token of a scored text with its conditional probability. It covers the characters text[start:end]."""

    token: str  # the tokeniser's spelling, even if the model read it as <unk>
    probability: float  # NaN if it is undefined: maximum likelihood after an unseen context
    is_unknown: bool
    context: tuple[str, ...]  # the history that the model conditions on, including <s> and <unk>
    order: int | None  # this field and the next three are those of NGramMatch
    is_context_unseen: bool
    is_backed_off: bool
    note: str
    start: int
    end: int

    @property
    def log10(self) -> float:
        """The base-10 logarithm of the probability; -inf for probability 0."""
        return compute_log10(self.probability)

    @property
    def surprisal(self) -> float:
        """The negative log probability, in bits."""
        return abs(self.log10) / math.log10(2)

    def to_json(self) -> dict[str, Any]:
        """Return the token as the `score` command prints it."""
        return {
            "token": self.token,
            "probability": self.probability,
            "unknown": self.is_unknown,
            "context": list(self.context),
            "order": self.order,
            "unseen_context": self.is_context_unseen,
            "backed_off": self.is_backed_off,
            "remark": self.note,
            "surprisal": self.surprisal,
        }


@dataclass(frozen=True)
class Score:
    """The probability of a text, token by token."""

    tokens: tuple[ScoredToken, ...]  # includes each </s>, but no <s>

    @property
    def _defined_tokens(self) -> list[ScoredToken]:
        """The tokens with a defined probability. Any other follows one of probability 0."""
        return [token for token in self.tokens if not math.isnan(token.probability)]

    @property
    def log10(self) -> float:
        """The base-10 logarithm of the text's probability."""
        return math.fsum(token.log10 for token in self._defined_tokens)

    @property
    def probability(self) -> float:
        """The product of the tokens' probabilities."""
        return math.prod(token.probability for token in self._defined_tokens)

    @property
    def perplexity(self) -> float:
        """The perplexity over all tokens."""
        return convert_to_perplexity(self.log10, len(self.tokens))


@dataclass(frozen=True)
class Perplexity:
    """The perplexity of a test text, over all of its tokens and over those in the vocabulary."""

    log10_sum: float  # Σ log10 p over all tokens
    known_log10_sum: float  # Σ log10 p over the tokens that are not <unk>
    token_count: int  # includes each </s>
    unknown: int  # the number of <unk> tokens

    @property
    def perplexity(self) -> float:
        """The perplexity over all tokens."""
        return convert_to_perplexity(self.log10_sum, self.token_count)

    @property
    def known_perplexity(self) -> float:
        """The perplexity over the tokens that are not <unk>."""
        return convert_to_perplexity(self.known_log10_sum, self.token_count - self.unknown)

    @property
    def unknown_rate(self) -> float:
        """The fraction of the tokens that are <unk>."""
        return self.unknown / self.token_count

    def explain(self, known_only: bool = False, note: str = _PERPLEXITY_NOTE) -> Explanation:
        """Explain `known_perplexity` if `known_only`, otherwise `perplexity`, with `note` on the result."""
        sum_note = Message("Summed over the test tokens, each given the tokens before it.")
        if known_only:
            log10_sum = Explanation("Σ log10 p", self.known_log10_sum, note=sum_note)
            return explain_perplexity(
                log10_sum, self.token_count - self.unknown, _KNOWN_PERPLEXITY_LABEL, note
            )
        log10_sum = Explanation("Σ log10 p", self.log10_sum, note=sum_note)
        return explain_perplexity(log10_sum, self.token_count, note=note)

    def to_json(self) -> dict[str, Any]:
        """Return the result as the `perplexity` command prints it."""
        return {
            "perplexity": self.perplexity,
            "known_perplexity": self.known_perplexity,
            "tokens": self.token_count,
            "unknown": self.unknown,
        }


class NextWord(NamedTuple):
    """A possible next token and its probability."""

    word: str
    probability: float


def compute_log10(probability: float) -> float:
    """Return the base-10 logarithm of `probability`, or -inf if it is 0."""
    return math.log10(probability) if probability else -math.inf


@compile_kernel
def sum_log10s(probabilities: np.ndarray) -> float:
    """Return Σ log10 of `probabilities`. One of 0 makes it -inf, even if others are undefined (NaN)."""
    total = 0.0
    product = 1.0  # of the probabilities that are not yet in `total`; one logarithm serves dozens of them
    for probability in probabilities:
        if probability == 0:
            return -math.inf
        if product * probability < _MIN_PRODUCT:
            total += math.log10(product)
            product = 1.0
        product *= probability
    return total + math.log10(product)


def convert_to_perplexity(log10_sum: float, token_count: int) -> float:
    """Return 10 ** (-log10_sum / token_count), or inf if that overflows."""
    exponent = -log10_sum / token_count
    return math.inf if exponent > _MAX_FLOAT_EXPONENT else 10**exponent


def explain_perplexity(
    log10_sum: Explanation, token_count: int, label: str = _PERPLEXITY_LABEL, note: str = _PERPLEXITY_NOTE
) -> Explanation:
    """Explain the perplexity of `token_count` tokens whose log10 probabilities sum to `log10_sum`."""
    divisor = Explanation("M", token_count, note=Message("The number of scored tokens, including each </s>."))
    perplexity = convert_to_perplexity(log10_sum.value, token_count)
    return Explanation(label, perplexity, "10 ** (-{0} / {1})", (log10_sum, divisor), note)
