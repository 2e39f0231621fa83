"""The protocol through which a language model converts between text and token ids."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from embexplorer.core.explanation import Evidence
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.reading import Reading

START_TOKEN = "<s>"
END_TOKEN = "</s>"


class Token(NamedTuple):
    """One token of an encoded text, which covers the characters text[start:end].

    An end token that the tokeniser adds covers no characters: its `start` equals its `end`.
    """

    id: int
    text: str  # the normalised spelling, even if `id` is the unknown id
    start: int
    end: int


class Tokeniser(Protocol):
    """Converts between text and the token ids of one language model.

    A text is encoded as one or more sequences, which most models score independently. The tokeniser decides
    where to split them, and whether each one ends with an end token.

    A stream is an int32 array of concatenated sequences, each preceded by `start_id`. A history is `start_id`
    followed by the first ids of one sequence, after the earlier sequences if the model conditions on those.
    """

    @property
    def reading(self) -> Reading:
        """The settings with which test files are read for this tokeniser."""

    @property
    def unit(self) -> str:
        """The stable id of the token unit: "words", "characters" or "subwords"."""

    @property
    def size(self) -> int:
        """The vocabulary size |V|. A model predicts the ids in range(size)."""

    @property
    def start_id(self) -> int:
        """The id that precedes each sequence. It lies outside range(size), so it is never predicted.

        A model whose own start token is also an output token maps this id to it.
        """

    @property
    def end_id(self) -> int:
        """The id that ends a generated sequence."""

    @property
    def unknown_id(self) -> int | None:
        """The id of out-of-vocabulary tokens, or None if the vocabulary covers every text."""

    @property
    def spellings(self) -> tuple[str, ...]:
        """The spelling of each id, including `start_id`."""

    @property
    def max_sequence_length(self) -> int:
        """The maximum number of tokens to generate for one sequence."""

    def encode(self, text: str) -> list[tuple[Token, ...]]:
        """Return the tokens to score in each sequence of `text`: with any end token, but no start token."""

    def encode_prefix(self, text: str) -> tuple[Token, ...]:
        """Return the tokens of the last sequence of `text`, without an end token, for it to be continued."""

    def encode_lines(self, text: str) -> list[tuple[Token, ...]]:
        """Encode a result of `normalise_text`, in which each line is one sentence."""

    def normalise_text(self, text: str) -> str:
        """Return `text` without what the tokens do not represent, such as case or punctuation."""

    def get_unit_settings(self) -> dict[str, Any] | None:
        """Return the settings that give an n-gram model of the corpus these tokens, or None if none do."""

    def create_evidence(self, ids: np.ndarray) -> Evidence:
        """Return the query for the passages in which the tokens `ids` are consecutive."""

    def encode_corpus(self, corpus: Corpus | str) -> np.ndarray:
        """Return the stream of `corpus`, which may have been read with other settings."""

    def decode(self, ids: Sequence[int], prefix: Sequence[Token] = ()) -> str:
        """Return the text of `prefix` followed by `ids`. Unknown tokens in `prefix` keep their spelling."""

    def get_spellings(self, ids: np.ndarray) -> tuple[str, ...]:
        """Return the spelling of each of `ids`."""

    def get_id(self, spelling: str) -> int:
        """Return the id in range(size) that has `spelling`, or the unknown id if there is none."""
