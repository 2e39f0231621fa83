"""Bits per character: the measure that compares language models with different tokenisers.

Every model pays for the same characters. So the text first loses whatever any of the models ignores, such as
case and punctuation, and a model pays to spell out each token that it reads as <unk>.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.language.model import LanguageModel
from embexplorer.language.tokeniser import Token, Tokeniser

BITS_PER_BYTE = 8


@dataclass(frozen=True)
class TextCost:
    """The information in `text` under the model called `title`."""

    title: str
    text: str  # as it was scored
    token_count: int
    log10_sum: float
    unknown_byte_count: int  # the spellings of the <unk> tokens, with one byte to end each word

    @property
    def bits_per_character(self) -> float:
        """The cost of the tokens and of the unknown spellings, divided by the length of `text`."""
        bit_count = -self.log10_sum / math.log10(2) + BITS_PER_BYTE * self.unknown_byte_count
        return bit_count / len(self.text)

    def explain(self) -> Explanation:
        """Explain `bits_per_character`."""
        sum_note = Message("Summed over the tokens, each given the tokens before it.")
        unknown_note = Message(
            "The probability of <unk> does not say which token it is, so that is spelled out."
        )
        length_note = Message(
            "With spaces and line ends, but without what any model ignores, such as punctuation."
        )
        parts = (
            Explanation("Σ log10 p", self.log10_sum, note=sum_note),
            Explanation(Message("bytes of unknown tokens"), self.unknown_byte_count, note=unknown_note),
            Explanation(Message("characters"), len(self.text), note=length_note),
        )
        formula = f"(-{{0}} / log10(2) + {BITS_PER_BYTE} * {{1}}) / {{2}}"
        note = Message(
            "The bits that “{title}” needs to encode a character. Lower is better.", title=self.title
        )
        return Explanation(Message("bits per character"), self.bits_per_character, formula, parts, note)


def compare_language_models(models: Sequence[LanguageModel], text: str) -> list[TextCost]:
    """Return the cost of `text` under each of `models`, in the form that all of them can represent."""
    for model in models:
        text = model.tokeniser.normalise_text(text)
    if not text.strip():
        raise UserError(Message("That text has no words to score. Type a sentence."))
    return [_compute_cost(model, text) for model in models]


def count_unknown_bytes(tokeniser: Tokeniser, token: Token) -> int:
    """Return the bytes that spell `token` if it is <unk>, with one to end a word; otherwise 0."""
    if token.id != tokeniser.unknown_id:
        return 0
    terminator_count = 1 if tokeniser.unit == "words" else 0
    return len(token.text.encode()) + terminator_count


def _compute_cost(model: LanguageModel, text: str) -> TextCost:
    progress.start_stage(Message("Testing {title}", title=model.title))
    tokeniser = model.tokeniser
    sequences = tokeniser.encode_lines(text)
    result = model.compute_perplexity(model.build_stream(sequences))
    byte_count = sum(count_unknown_bytes(tokeniser, token) for tokens in sequences for token in tokens)
    return TextCost(model.title, text, result.token_count, result.log10_sum, byte_count)
