"""Comparison of two models by their neighbour lists, since their dimensions do not correspond."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from embexplorer.analysis.content_words import get_content_mask
from embexplorer.core import progress
from embexplorer.core.arrays import find_top_indices, invert_nonzero, normalise_rows
from embexplorer.core.errors import UserError
from embexplorer.core.explanation import Explanation
from embexplorer.core.messages import Message
from embexplorer.core.parallel.thread_pool import split_range
from embexplorer.corpus.lookup import UnknownWord
from embexplorer.vectors.model import WordVectors
from embexplorer.vectors.space import Neighbour

SAMPLE_SIZE = 500  # the overall figures use this many content words that are frequent in both models
_MAX_BATCH_COSINES = 1 << 23
_MAX_BATCH_WORDS = 100


class NeighbourLists(NamedTuple):
    """The nearest neighbours of `word` in the first model and in the second."""

    word: str
    first: list[Neighbour]
    second: list[Neighbour]

    @property
    def common(self) -> list[str]:
        """The words in both lists, in the order of the first."""
        second_words = {neighbour.word for neighbour in self.second}
        return [neighbour.word for neighbour in self.first if neighbour.word in second_words]

    @property
    def overlap(self) -> float:
        """The fraction of each list that is also in the other."""
        return len(self.common) / len(self.first)

    def explain(self) -> Explanation:
        """Explain the arithmetic of `overlap`."""
        parts = (
            Explanation(Message("in both lists"), len(self.common), note=", ".join(self.common)),
            Explanation(Message("in each list"), len(self.first)),
        )
        return Explanation(f"overlap({self.word})", self.overlap, "{0} / {1}", parts)


@dataclass(frozen=True, eq=False)
class Comparison:
    """Compares the `k` nearest neighbours of words in the models `first` and `second`.

    Only words with a nonzero vector in both take part, so a word that one model lacks is not a disagreement.
    """

    first: WordVectors
    second: WordVectors
    k: int = 10

    @property
    def shared_word_count(self) -> int:
        """The number of words that take part."""
        return self._shared_ids.shape[1]

    @property
    def mean_overlap(self) -> float:
        """The mean overlap of the neighbour lists in `sample`."""
        return float(np.mean([lists.overlap for lists in self.sample]))

    @cached_property
    def sample(self) -> list[NeighbourLists]:
        """The lists of the SAMPLE_SIZE content words that are most frequent in both models, in that order."""
        progress.start_stage(Message("Comparing neighbours"))
        content_mask = get_content_mask(self.first.vocabulary)[self._shared_ids[0]]
        # An id is a frequency rank, and a word is scored by the worse of its two ranks.
        scores = -self._shared_ids.max(axis=0).astype(np.float64)
        if content_mask.any():
            scores[~content_mask] = -np.inf
        return self._build_lists(find_top_indices(scores, SAMPLE_SIZE))

    def most_different(self, count: int = 20) -> list[NeighbourLists]:
        """Return the `count` words of `sample` with the least overlap; all of them if `count` is 0."""
        return sorted(self.sample, key=lambda lists: lists.overlap)[: count or None]

    def side_by_side(self, word: str) -> NeighbourLists:
        """Return the neighbours of `word` in both models. If one lacks it, UnknownWord says which."""
        try:
            self.first.get_unit_vectors([word])
        except UnknownWord as error:
            reason = Message("In the first model, {reason}", reason=error.reason)
            raise UnknownWord(reason, error.suggestions) from None
        try:
            self.second.get_unit_vectors([word])
        except UnknownWord as error:
            reason = Message("In the second model, {reason}", reason=error.reason)
            raise UnknownWord(reason, error.suggestions) from None
        first_id = self.first.vocabulary.ids[self.first.lookup.require_word(word)]
        indices = np.flatnonzero(self._shared_ids[0] == first_id)
        if not len(indices):
            raise UserError(
                Message("The two models spell “{word}” differently. Choose another word.", word=word)
            )
        return self._build_lists(indices)[0]

    @cached_property
    def _shared_ids(self) -> np.ndarray:
        """The ids of the shared words in the first model and in the second, with shape (2, words)."""
        second_ids = self.first.vocabulary.map_ids_to(self.second.vocabulary)
        is_shared = (second_ids >= 0) & (self.first.norms > 0) & (self.second.norms[second_ids] > 0)
        first_ids = np.flatnonzero(is_shared)
        if len(first_ids) < 2:
            raise UserError(
                Message("These two models share fewer than two words. Compare models of one language.")
            )
        return np.stack([first_ids, second_ids[first_ids]])

    def _build_lists(self, indices: np.ndarray) -> list[NeighbourLists]:
        """Return the neighbour lists of the words in the columns `indices` of `_shared_ids`."""
        first_ids, second_ids = self._shared_ids
        max_length = max(len(self.first), len(self.second), self.first.dimensions, self.second.dimensions)
        batch_size = min(_MAX_BATCH_COSINES // max_length + 1, _MAX_BATCH_WORDS)
        results: list[NeighbourLists] = []
        for start, stop in split_range(len(indices), batch_size):
            progress.report_progress(start, len(indices))
            batch = indices[start:stop]
            words = self.first.vocabulary.get_words(first_ids[batch])
            first_lists = _find_neighbours(self.first, first_ids, batch, self.k)
            second_lists = _find_neighbours(self.second, second_ids, batch, self.k)
            results += map(NeighbourLists, words, first_lists, second_lists)
        return results


def _find_neighbours(
    vectors: WordVectors, candidate_ids: np.ndarray, query_indices: np.ndarray, k: int
) -> list[list[Neighbour]]:
    """Return, for each word of candidate_ids[query_indices], the `k` nearest other candidates."""
    products = vectors.matrix @ normalise_rows(vectors.get_rows(candidate_ids[query_indices])).T
    cosines = (products[candidate_ids].T * invert_nonzero(vectors.norms[candidate_ids])).clip(-1, 1)
    cosines[np.arange(len(query_indices)), query_indices] = -np.inf
    words = vectors.vocabulary.words
    return [
        [Neighbour(words[candidate_ids[i]], float(row[i])) for i in find_top_indices(row, k)]
        for row in cosines
    ]
