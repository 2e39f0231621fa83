"""The token arrays under construction, and the operations that the tokeniser applies to them."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from embexplorer.core import progress
from embexplorer.core.arrays import compute_bounds, concatenate_ranges
from embexplorer.core.parallel.thread_pool import split_range
from embexplorer.corpus.tokenising.interning import count_ids, remap_ids
from embexplorer.corpus.tokenising.trie import Trie, select_disjoint_matches
from embexplorer.corpus.vocabulary import Vocabulary

_RENAME_BATCH_SIZE = 20_000  # small, because `map` holds the GIL


@dataclass(frozen=True)
class Tokens:
    """Arrays like those of `Corpus`, with `ids` indexing `words`.

    The methods may modify the arrays in place, so only the instance that they return is valid.
    """

    words: list[str]
    ids: np.ndarray
    spans: np.ndarray
    sentence_bounds: np.ndarray
    document_bounds: np.ndarray

    def select_tokens(self, is_retained: np.ndarray) -> "Tokens":
        """Return the tokens where `is_retained` is set, without the sentences and documents left empty."""
        new_indices = compute_bounds(is_retained)
        return Tokens(
            self.words,
            self.ids.compress(is_retained),
            self.spans.compress(is_retained, axis=0),
            deduplicate_bounds(new_indices[self.sentence_bounds]),
            deduplicate_bounds(new_indices[self.document_bounds]),
        )

    def rename_words(self, new_words: list[str]) -> "Tokens":
        """Rename word i to new_words[i], merging words that get the same name."""
        first_indices: dict[str, int] = {}
        new_ids = np.empty(len(new_words), np.int32)
        for start, end in split_range(len(new_words), _RENAME_BATCH_SIZE):
            progress.check_cancelled()
            new_ids[start:end] = list(map(first_indices.setdefault, new_words[start:end], range(start, end)))
        if len(first_indices) < len(new_words):
            is_first = new_ids == np.arange(len(new_ids))
            remap_ids(self.ids, (np.cumsum(is_first, dtype=np.int32) - 1)[new_ids])
        return replace(self, words=list(first_indices))

    def merge_phrases(self, phrases: "PhraseList") -> "Tokens":
        """Merge each occurrence of `phrases` within a sentence into one token. Earlier phrases go first."""
        part_ids = [phrases.part_ids.get(word, len(phrases.part_ids)) for word in self.words]
        matches = phrases.trie.find_matches(np.array(part_ids, np.int32)[self.ids], self.sentence_bounds)
        # Sorting packed keys is several times faster than a stable argsort.
        sort_keys = np.sort(matches[:, 2].astype(np.int64) << 32 | np.arange(len(matches)))
        matches = matches.take(sort_keys & 0xFFFFFFFF, axis=0)
        starts, lengths, entries = matches[select_disjoint_matches(matches, len(self.ids))].T
        is_used = np.bincount(entries) > 0
        self.ids[starts] = len(self.words) + compute_bounds(is_used)[entries]
        self.spans[starts, 1] = self.spans[starts + lengths - 1, 1]
        is_retained = np.ones(len(self.ids), bool)
        is_retained[concatenate_ranges(starts + 1, starts + lengths)] = False
        words = self.words + list(itertools.compress(phrases.words, is_used.tolist()))
        return replace(self, words=words).select_tokens(is_retained)


class PhraseList(NamedTuple):
    """Phrases as sequences of part ids. Entry i of `trie` becomes the token words[i]."""

    words: list[str]
    part_ids: dict[str, int]
    trie: Trie


def build_vocabulary(words: Sequence[str], ids: np.ndarray, language: str | None) -> Vocabulary:
    """Return the `words` that occur in `ids`, by descending count, and remap `ids` in place to match."""
    counts = np.zeros(len(words), np.int64)
    count_ids(ids, counts)
    order = np.argsort(-counts, kind="stable")
    remap_ids(ids, np.argsort(order).astype(np.int32))
    return Vocabulary(words, counts, language).select_words(order[: np.count_nonzero(counts)])


def deduplicate_bounds(bounds: np.ndarray) -> np.ndarray:
    """Return the sorted, non-negative `bounds` without repeated values, which removes empty ranges."""
    return bounds[np.diff(bounds, prepend=-1) > 0]
