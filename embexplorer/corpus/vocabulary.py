"""Word lists with frequencies."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from embexplorer.core.arrays import find_top_indices

UNKNOWN_TOKEN = "<unk>"
NUMBER_TOKEN = "<number>"
SPACE_TOKEN = "␣"  # separates words when the tokens are characters

_MAX_SPELLING_CANDIDATES = 300


@dataclass(frozen=True, eq=False, repr=False)
class Vocabulary:
    """Words and their counts. A word's id is its index; a corpus sorts its words by descending count."""

    words: Sequence[str]
    counts: np.ndarray  # (words,); all 0 if unknown, as in a vector file
    language: str | None = None  # a key of LANGUAGE_TITLES, or None if unknown

    @classmethod
    def from_words(cls, words: Iterable[str]) -> "Vocabulary":
        """Return a vocabulary of `words`, whose counts are unknown."""
        words = tuple(words)
        return cls(words, np.zeros(len(words), np.int64))

    @cached_property
    def ids(self) -> dict[str, int]:
        """The mapping from word to id."""
        return {word: word_id for word_id, word in enumerate(self.words)}

    @cached_property
    def word_array(self) -> np.ndarray:
        """The words as an array of strings."""
        return np.array(self.words, np.dtypes.StringDType())

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return word in self.ids

    def get_count(self, word: str) -> float:
        """Return the count of `word`, or 0 if it is not in the vocabulary."""
        return self.counts[self.ids[word]].item() if word in self else 0

    def get_words(self, ids: np.ndarray) -> tuple[str, ...]:
        """Return the word for each id in `ids`."""
        # `map` would not release the GIL, which blocks the GUI thread.
        return tuple([self.words[word_id] for word_id in ids.tolist()])

    def select_words(self, ids: np.ndarray) -> "Vocabulary":
        """Return a vocabulary of the words with `ids`, in that order."""
        return Vocabulary(self.get_words(ids), self.counts[ids], self.language)

    def map_ids_to(self, other: "Vocabulary") -> np.ndarray:
        """Return each word's id in `other`, or -1 if it has none, as an int32 array."""
        other_ids = other.ids
        return np.array([other_ids.get(word, -1) for word in self.words], np.int32)

    def find_completions(self, prefix: str, k: int = 12) -> list[str]:
        """Return the first `k` words that start with `prefix`."""
        matching_ids = np.flatnonzero(np.strings.startswith(self.word_array, prefix))
        return list(self.get_words(matching_ids[:k]))

    def find_similar_spellings(self, word: str, k: int = 5) -> list[str]:
        """Return at most `k` other words that are spelled like `word`, the most similar first."""
        # difflib is slow, so candidates are preselected by the Jaccard similarity of their character sets.
        mask = _compute_character_masks([word])[0]
        intersection_sizes = np.bitwise_count(self._character_masks & mask)
        union_sizes = np.bitwise_count(self._character_masks | mask).clip(1)
        candidate_ids = find_top_indices(intersection_sizes / union_sizes, _MAX_SPELLING_CANDIDATES)
        candidates = [candidate for candidate in self.get_words(candidate_ids) if candidate != word]
        return difflib.get_close_matches(word, candidates, k, cutoff=0.5 if len(word) <= 3 else 0.65)

    @cached_property
    def _character_masks(self) -> np.ndarray:
        return _compute_character_masks(self.words)


@dataclass(frozen=True, eq=False)
class FilteredVocabulary:
    """A corpus's vocabulary without its stop words and rare words."""

    vocabulary: Vocabulary
    new_ids: np.ndarray  # (corpus words,) int32: each word's id in `vocabulary`, or -1 if it was removed


def is_number(word: str) -> bool:
    """Return whether `word` is NUMBER_TOKEN, or digits with optional commas and periods."""
    return word == NUMBER_TOKEN or (word[:1].isdigit() and word.replace(",", "").replace(".", "").isdigit())


def _compute_character_masks(words: Sequence[str]) -> np.ndarray:
    """Hash the first 16 characters of each word into the bits of one uint64."""
    code_points = np.array(words, "U16").view(np.uint32).reshape(-1, 16)
    return np.bitwise_or.reduce((code_points > 0).astype(np.uint64) << (code_points % 64), axis=1)
