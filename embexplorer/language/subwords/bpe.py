"""Byte-pair encoding (Sennrich et al. 2016) of the words of a corpus, starting from their characters."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from embexplorer.core import progress
from embexplorer.core.arrays import compute_bounds
from embexplorer.core.cache import cache_result
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, PluralMessage
from embexplorer.core.settings import Settings, declare_setting
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.tokenising.interning import count_ids, remap_ids
from embexplorer.corpus.vocabulary import SPACE_TOKEN, Vocabulary
from embexplorer.language.subwords.merging import MergeRanks, apply_merges
from embexplorer.language.subwords.training import learn_merges
from embexplorer.language.vocabulary_tokeniser import VocabularyTokeniser

_MAX_SUGGESTED_MERGES = 30_000


def declare_merges() -> Any:
    """Declare the number of merges, which follows the corpus by default."""
    return declare_setting(
        "merges",
        None,
        label=Message("Merges"),
        help=Message("For subwords: how many times the most frequent pair of pieces is joined into one."),
        minimum=0,
        maximum=1_000_000,
        is_advanced=True,
    )


class Merge(NamedTuple):
    """Two pieces that are joined, and how often they were adjacent in the corpus at that step."""

    left: str
    right: str
    pair_count: int


@dataclass(frozen=True, eq=False, repr=False)
class Subwords:
    """The learned `merges`, in order. Each word starts as ␣ and its characters, as `reading` spells it."""

    merges: tuple[Merge, ...]
    reading: Reading
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Subwords: {len(self.merges):,} merges>"

    def split(self, text: str, merge_count: int | None = None) -> list[str]:
        """Return the subwords of `text` after the first `merge_count` merges, or after all."""
        return [piece for word in self.find_words(text) for piece in self.split_word(word, merge_count)]

    def split_word(self, word: str, merge_count: int | None = None) -> list[str]:
        """Return the subwords of the normalised `word` after the first `merge_count` merges, or all."""
        return apply_merges(SPACE_TOKEN + word, self.ranks, merge_count)

    def find_words(self, text: str) -> list[str]:
        """Return the normalised words of `text`."""
        tokeniser = VocabularyTokeniser(Vocabulary.from_words(()), 0, self.reading)
        return [token.text for sentence in tokeniser.encode(text) for token in sentence[:-1]]

    def find_used_merges(self, text: str) -> list[int]:
        """Return the ascending indices of the merges that change the subwords of `text`."""
        indices = set()
        pending = self.split(text)
        while pending:
            index = self._indices_by_piece.get(pending.pop())
            if index is not None and index not in indices:
                indices.add(index)
                pending += self.merges[index][:2]
        return sorted(indices)

    @cached_property
    def ranks(self) -> MergeRanks:
        """The index of each pair's merge."""
        return {(left, right): index for index, (left, right, _) in enumerate(self.merges)}

    @cached_property
    def _indices_by_piece(self) -> dict[str, int]:
        return {left + right: index for (left, right), index in self.ranks.items()}


class BPE(Settings):
    """The settings of byte-pair encoding.

    >>> BPE(merges=3).fit(Corpus.from_texts("low low lower lowest")).split("lowly")
    ['␣low', 'l', 'y']
    """

    title: ClassVar[Message] = Message("Byte-pair encoding")

    merges: int | None = declare_merges()

    def get_merge_count(self, corpus: Corpus) -> int:
        """Return `merges`, or else 4 √(the tokens of `corpus`) to two significant digits."""
        if self.merges is not None:
            return self.merges
        return min(int(float(f"{4 * math.sqrt(corpus.token_count):.2g}")), _MAX_SUGGESTED_MERGES)

    def fit(self, corpus: Corpus) -> Subwords:
        """Learn the merges from the words of `corpus`."""
        return segment_vocabulary(corpus, self.get_merge_count(corpus)).subwords


@dataclass(frozen=True, eq=False)
class SegmentedVocabulary:
    """Learned subwords, and the words of the corpus in them: word i is in ids[bounds[i]:bounds[i + 1]]."""

    subwords: Subwords
    pieces: list[str]  # by id: the characters, then the result of each merge
    ids: np.ndarray  # for each character, the piece that starts there, or else -1
    bounds: np.ndarray


@cache_result
def segment_vocabulary(corpus: Corpus, merge_count: int) -> SegmentedVocabulary:
    """Learn at most `merge_count` merges from the vocabulary of `corpus`."""
    if corpus.reading.tokens == "characters":
        raise UserError(
            Message(
                "Subwords are parts of words, and this corpus was read as characters. Use --tokens words."
            )
        )
    progress.start_stage(Message("Learning subwords"))
    words = corpus.vocabulary.words
    bounds = compute_bounds(np.fromiter(map(len, words), np.int64, len(words)) + 1)
    symbols = np.frombuffer((SPACE_TOKEN + SPACE_TOKEN.join(words)).encode("utf-32-le"), np.int32).copy()
    counts = np.zeros(symbols.max() + 1, np.int64)
    count_ids(symbols, counts)
    remap_ids(symbols, np.cumsum(counts > 0, dtype=np.int32) - 1)  # from code points to consecutive ids
    pieces = list(map(chr, np.flatnonzero(counts).tolist()))
    trained = learn_merges(symbols, bounds, corpus.vocabulary.counts, counts[counts > 0], merge_count)
    merges = []
    for left, right, count in zip(*trained.merges.T.tolist(), strict=True):
        merges.append(Merge(pieces[left], pieces[right], count))
        pieces.append(pieces[left] + pieces[right])
    note = PluralMessage(
        "No pair of subwords occurs twice after {count:,} merge, so merging stopped there.",
        "No pair of subwords occurs twice after {count:,} merges, so merging stopped there.",
        len(merges),
    )
    subwords = Subwords(tuple(merges), corpus.reading, (note,) if len(merges) < merge_count else ())
    return SegmentedVocabulary(subwords, pieces, trained.symbols, bounds)
