"""A text short enough for a lesson's board to show whole, and the context windows over it."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.vocabulary import Vocabulary

MAX_TOKENS = 40
MAX_SENTENCES = 6


class ContextWindow(NamedTuple):
    """The token positions of a centre word and of its context words."""

    centre: int
    contexts: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class BoardText:
    """The word `ids` of a short text, and the positions of each of its `sentences`."""

    vocabulary: Vocabulary  # in order of first occurrence, so that a count table fills from its corner
    ids: list[int]
    sentences: list[range]

    @classmethod
    def from_corpus(cls, corpus: Corpus) -> Self:
        """Convert `corpus`, or raise a UserError if it is too long or has no pair of words."""
        if corpus.token_count > MAX_TOKENS or corpus.sentence_count > MAX_SENTENCES:
            raise UserError(
                Message(
                    "A board can show at most {tokens} words in {sentences} sentences.",
                    tokens=MAX_TOKENS,
                    sentences=MAX_SENTENCES,
                )
            )
        if corpus.token_count == corpus.sentence_count:
            raise UserError(Message("A board needs a sentence of two words or more."))
        vocabulary = corpus.vocabulary.select_words(np.array(list(dict.fromkeys(corpus.ids.tolist()))))
        bounds = corpus.sentence_bounds.tolist()
        ids = [vocabulary.ids[word] for word in corpus.vocabulary.get_words(corpus.ids)]
        return cls(vocabulary, ids, list(map(range, bounds, bounds[1:])))

    def get_word(self, position: int) -> str:
        """Return the word of the token at `position`."""
        return self.vocabulary.words[self.ids[position]]

    def list_windows(self, window: int) -> list[ContextWindow]:
        """Return each token's context: up to `window` positions on either side, within its sentence."""
        return [
            ContextWindow(
                centre, tuple(position for position in sentence if 0 < abs(position - centre) <= window)
            )
            for sentence in self.sentences
            for centre in sentence
        ]

    def count_cooccurrences(self, windows: list[ContextWindow]) -> np.ndarray:
        """Return the (words, contexts) matrix of the pairs in `windows`."""
        counts = np.zeros((len(self.vocabulary), len(self.vocabulary)))
        for centre, contexts in windows:
            for position in contexts:
                counts[self.ids[centre], self.ids[position]] += 1
        return counts
