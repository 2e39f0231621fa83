"""The surprisal of each span of a text, under models whose tokens need not have the same boundaries."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from embexplorer.core.explanation import Explanation, join_operands
from embexplorer.core.messages import Message
from embexplorer.language.bits_per_character import BITS_PER_BYTE, count_unknown_bytes
from embexplorer.language.model import LanguageModel
from embexplorer.language.results import compute_log10
from embexplorer.language.tokeniser import Token


class TokenCost(NamedTuple):
    """A token of the model with index `model_index`, and its probability after `history`."""

    model_index: int
    token: Token
    history: np.ndarray
    probability: float
    unknown_byte_count: int  # the spelling of an <unk>, which is charged only in a comparison


@dataclass(eq=False)
class Span:
    """The characters start:end, which consist of whole tokens of each of `models`."""

    models: Sequence[LanguageModel]
    start: int
    end: int
    costs: list[TokenCost]

    @property
    def value(self) -> float:
        """The bits under the only model, or those under the second minus those under the first."""
        bits = self.count_bits(0)
        return bits if len(self.models) == 1 else self.count_bits(1) - bits

    @property
    def has_unknown_token(self) -> bool:
        """Whether a model reads one of the tokens as <unk>."""
        return any(cost.token.id == self.models[cost.model_index].tokeniser.unknown_id for cost in self.costs)

    def count_bits(self, model_index: int) -> float:
        """Return the summed surprisal of the tokens of one model."""
        return sum(
            BITS_PER_BYTE * cost.unknown_byte_count - compute_log10(cost.probability) / math.log10(2)
            for cost in self.costs
            if cost.model_index == model_index
        )

    def explain(self) -> Explanation:
        """Explain `value`."""
        if len(self.models) == 1:
            return self._explain_bits(0)
        parts = self._explain_bits(1), self._explain_bits(0)
        note = Message("It is positive if “{title}” predicts this span better.", title=self.models[0].title)
        return Explanation(Message("bits saved"), parts[0].value - parts[1].value, "{0} - {1}", parts, note)

    def _explain_bits(self, model_index: int) -> Explanation:
        model = self.models[model_index]
        costs = [cost for cost in self.costs if cost.model_index == model_index]
        parts = [model.explain_token(model.trim_history(cost.history), cost.token.id) for cost in costs]
        bits = -sum(compute_log10(part.value) for part in parts) / math.log10(2)
        formula = f"-log2({join_operands('*', parts)})" if parts else ""
        if byte_count := sum(cost.unknown_byte_count for cost in costs):
            formula += f" + {BITS_PER_BYTE} * {{{len(parts)}}}"
            parts.append(Explanation(Message("bytes of unknown tokens"), byte_count))
            bits += BITS_PER_BYTE * byte_count
        note = Message("Under “{title}”.", title=model.title)
        return Explanation(Message("surprisal in bits"), bits, formula, tuple(parts), note)


def score_spans(models: Sequence[LanguageModel], text: str) -> tuple[str, list[Span]]:
    """Return the text as one or two `models` scored it, and its shortest spans of whole tokens.

    Two models pay for the same characters, as in `compare_language_models`.
    """
    is_comparison = len(models) > 1
    if is_comparison:
        for model in models:
            text = model.tokeniser.normalise_text(text)
    token_spans = [
        Span(models, *_locate_token(text, cost.token, is_comparison), [cost])
        for index, model in enumerate(models)
        for cost in _iter_costs(model, index, text, is_comparison)
    ]
    spans: list[Span] = []
    for span in sorted(token_spans, key=lambda span: (span.start, span.end)):
        if spans and span.start < spans[-1].end:
            spans[-1].end = max(spans[-1].end, span.end)
            spans[-1].costs += span.costs
        else:
            spans.append(span)
    return text, spans


def _iter_costs(
    model: LanguageModel, model_index: int, text: str, is_comparison: bool
) -> Iterator[TokenCost]:
    tokeniser = model.tokeniser
    sequences = tokeniser.encode_lines(text) if is_comparison else tokeniser.encode(text)
    if not sequences:
        return
    stream = model.build_stream(sequences)
    for token, offset, probability in zip(
        [token for tokens in sequences for token in tokens],
        np.flatnonzero(stream != tokeniser.start_id).tolist(),
        model.compute_probabilities(stream).tolist(),
        strict=True,
    ):
        byte_count = count_unknown_bytes(tokeniser, token) if is_comparison else 0
        yield TokenCost(model_index, token, stream[:offset], probability, byte_count)


def _locate_token(text: str, token: Token, is_comparison: bool) -> tuple[int, int]:
    """Return the span of `token`. In a comparison, a blank or end token joins the preceding character."""
    content = text[token.start : token.end].lstrip()
    if content:
        return token.end - len(content), token.end
    if not is_comparison:
        return token.start, token.end
    end = max(len(text[: token.start].rstrip()), 1)
    return end - 1, end
