"""Chinese word breaks: a logistic regression decides each gap between two Han characters.

Its features describe the nearby characters and two candidate segmentations: ICU's, and the most probable
sequence of words from a lexicon. `scripts/train_segmenter.py` builds the model, and must be run again after
any change to the features.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from importlib import resources

import numpy as np

from embexplorer.core.arrays import compute_bounds
from embexplorer.core.parallel.kernels import compile_inline, compile_kernel
from embexplorer.corpus.tokenising.trie import NO_ENTRY, NO_NODE, ROOT, Trie, find_child

WEIGHT_COUNT = 1 << 19  # features are hashed into this many weights
FEATURE_COUNT = 40  # for each gap
MAX_WORD_LENGTH = 8  # in the lexicon
COST_SCALE = 8  # a word's cost is -COST_SCALE * ln(probability)

_PADDING = 3  # the features read this many characters on each side of a gap
_UNKNOWN_COST = 20 * COST_SCALE  # of a character that is not in the lexicon


@dataclass(frozen=True, eq=False)
class ChineseSegmenter:
    """The model's arrays. A character id is the code point of its Simplified form, or 0 if it is not Han."""

    character_ids: np.ndarray  # (code points,) uint16; the last item stands for all higher code points
    character_traits: np.ndarray  # (character ids, 4) uint8: role flags and three binned statistics
    word_characters: np.ndarray  # uint16: the character ids of the lexicon's words, concatenated
    word_lengths: np.ndarray  # (words,) uint8
    word_traits: np.ndarray  # (words + 1, 2) uint8: cost and part of speech; the last row is for NO_ENTRY
    weights: np.ndarray  # (WEIGHT_COUNT,) int16

    def find_breaks(self, code_points: np.ndarray, icu_breaks: np.ndarray) -> np.ndarray:
        """Return the ascending indices in `code_points` where a word starts, and the length.

        `icu_breaks` are ICU's, which apply wherever a neighbouring character is not Han.
        """
        gaps, features = self.extract_features(code_points, icu_breaks)
        is_break = np.zeros(len(code_points) + 1, bool)
        is_break[icu_breaks] = True
        is_break[gaps] = _sum_weights(features, self.weights) > 0
        return np.flatnonzero(is_break)

    def extract_features(
        self, code_points: np.ndarray, icu_breaks: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return (gaps, features): each index between two Han characters, and its weight indices."""
        characters = np.pad(self.character_ids.take(code_points, mode="clip"), _PADDING)
        gaps = np.flatnonzero((characters[:-1] > 0) & (characters[1:] > 0)) + 1
        entries = _match_lexicon(characters, *self._lexicon)
        lexicon_extents = _measure_words(_find_best_path(entries, self.word_traits), len(characters))
        icu_extents = _measure_words(icu_breaks + _PADDING, len(characters))
        features = _hash_features(
            gaps, characters, self.character_traits, entries, self.word_traits, lexicon_extents, icu_extents
        )
        return gaps - _PADDING, features

    @cached_property
    def _lexicon(self) -> Trie:
        return Trie.from_sequences(self.word_characters, compute_bounds(self.word_lengths.astype(np.int64)))


@cache
def load_segmenter() -> ChineseSegmenter:
    """Return the built-in model."""
    resource = resources.files("embexplorer.resources") / "segmenter" / "chinese.npz"
    with resource.open("rb") as file, np.load(file) as arrays:
        return ChineseSegmenter(**arrays)


@compile_kernel
def _match_lexicon(characters: np.ndarray, keys: np.ndarray, node_entries: np.ndarray) -> np.ndarray:
    """Return `entries`, where entries[i, n] is the word that equals characters[i:i + n], or NO_ENTRY."""
    entries = np.full((len(characters), MAX_WORD_LENGTH + 1), NO_ENTRY, np.int32)
    for start in range(len(characters)):
        node = ROOT
        length = 0
        while characters[start + length] and length < MAX_WORD_LENGTH:
            node = find_child(keys, node, characters[start + length])
            if node == NO_NODE:
                break
            length += 1
            entries[start, length] = node_entries[node]
    return entries


@compile_kernel
def _find_best_path(entries: np.ndarray, word_traits: np.ndarray) -> np.ndarray:
    """Return the breaks of the segmentation with the lowest total word cost (Viterbi)."""
    size = len(entries)
    costs = np.zeros(size + 1, np.int64)
    lengths = np.ones(size, np.int64)
    for start in range(size - 1, -1, -1):
        costs[start] = costs[start + 1] + _UNKNOWN_COST
        for length in range(1, MAX_WORD_LENGTH + 1):
            if entries[start, length] != NO_ENTRY:
                cost = costs[start + length] + word_traits[entries[start, length], 0]
                if cost <= costs[start]:
                    costs[start] = cost
                    lengths[start] = length
    breaks = np.zeros(size + 1, np.int64)
    count = 0
    while breaks[count] < size:
        breaks[count + 1] = breaks[count] + lengths[breaks[count]]
        count += 1
    return breaks[: count + 1]


@compile_kernel
def _measure_words(breaks: np.ndarray, size: int) -> np.ndarray:
    """Return (size + 1, 3): for each gap, the distances to the adjacent breaks, and 1 if it is one."""
    extents = np.zeros((size + 1, 3), np.int32)
    for word in range(len(breaks) - 1):
        start = breaks[word]
        end = breaks[word + 1]
        extents[start, 2] = 1
        for i in range(start, end):
            extents[i + 1, 0] = i + 1 - start
            extents[i, 1] = end - i
    return extents


@compile_inline
def _encode_extent(extents: np.ndarray, gap: int) -> int:
    """Return a 7-bit code for the row `gap` of a result of `_measure_words`."""
    return min(extents[gap, 0], 4) << 4 | min(extents[gap, 1], 4) << 1 | extents[gap, 2]


@compile_inline
def _bin_cost(word_traits: np.ndarray, entry: int | np.int64) -> int:
    """Return the frequency class of the word `entry`, from 1 to 15, or 0 for NO_ENTRY."""
    return word_traits[entry, 0] // (2 * COST_SCALE)


@compile_kernel
def _hash_features(
    gaps: np.ndarray,
    characters: np.ndarray,
    traits: np.ndarray,
    entries: np.ndarray,
    word_traits: np.ndarray,
    lexicon_extents: np.ndarray,
    icu_extents: np.ndarray,
) -> np.ndarray:
    """Return (gaps, FEATURE_COUNT) weight indices. A feature packs several small values into an integer."""
    features = np.empty((len(gaps), FEATURE_COUNT), np.uint32)
    for row in range(len(gaps)):
        gap = gaps[row]
        far_left = np.int64(characters[gap - 2])
        left = np.int64(characters[gap - 1])
        right = np.int64(characters[gap])
        far_right = np.int64(characters[gap + 1])
        icu = _encode_extent(icu_extents, gap)
        lexicon = _encode_extent(lexicon_extents, gap)
        votes = (icu & 1) << 1 | lexicon & 1

        # The lexicon's words on each side. Inside a word, they are its two parts.
        left_length = lexicon_extents[gap, 0]
        right_length = lexicon_extents[gap, 1]
        left_word = np.int64(entries[gap - left_length, left_length])
        right_word = np.int64(entries[gap, right_length])
        whole_word = np.int64(NO_ENTRY)
        if left_length + right_length <= MAX_WORD_LENGTH:
            whole_word = np.int64(entries[gap - left_length, left_length + right_length])
        left_tag = np.int64(word_traits[left_word, 1])
        right_tag = np.int64(word_traits[right_word, 1])
        whole_tag = np.int64(word_traits[whole_word, 1])
        left_cost = _bin_cost(word_traits, left_word)
        right_cost = _bin_cost(word_traits, right_word)
        whole_cost = _bin_cost(word_traits, whole_word)
        left_pair_cost = _bin_cost(word_traits, entries[gap - 2, 2])
        pair_cost = _bin_cost(word_traits, entries[gap - 1, 2])
        right_pair_cost = _bin_cost(word_traits, entries[gap, 2])

        left_roles = np.int64(traits[left, 0])
        right_roles = np.int64(traits[right, 0])
        foreign_flags = 0  # which of the six nearest characters are used in transliteration
        for i in range(gap - _PADDING, gap + _PADDING):
            foreign_flags = foreign_flags << 1 | traits[characters[i], 0] & 1
        near_foreign_flags = foreign_flags >> 1 & 15

        values = (
            icu,
            lexicon,
            icu << 8 | lexicon,
            left,
            right,
            far_left << 2 | votes,
            far_right << 2 | votes,
            left << 16 | right,
            far_left << 16 | left,
            right << 16 | far_right,
            left << 2 | votes,
            right << 2 | votes,
            left << 8 | lexicon,
            right << 8 | lexicon,
            left << 8 | icu,
            right << 8 | icu,
            left_word << 1 | lexicon & 1,
            right_word << 1 | lexicon & 1,
            left_tag << 8 | lexicon,
            right_tag << 8 | lexicon,
            (whole_tag << 8 | lexicon) << 2 | votes,
            (left_tag << 8 | right_tag) << 2 | votes,
            (left_cost << 4 | right_cost) << 8 | lexicon,
            (whole_cost << 8 | lexicon) << 2 | votes,
            (left_pair_cost << 4 | pair_cost) << 2 | votes,
            (right_pair_cost << 4 | pair_cost) << 2 | votes,
            (left_roles << 8 | right_roles) << 2 | votes,
            left_roles << 8 | lexicon,
            right_roles << 8 | lexicon,
            (left_roles >> 1 << 8 | right_roles >> 1) << 1 | (right_length == 1),
            (right_roles << 8 | left_tag) << 8 | lexicon,
            (np.int64(traits[far_left, 0]) << 8 | lexicon) << 2 | votes,
            foreign_flags << 2 | votes,
            near_foreign_flags << 8 | lexicon,
            (near_foreign_flags & 6) << 8 | icu,
            ((near_foreign_flags & 6) << 8 | left_tag) << 1 | (right_length == 1),
            (np.int64(traits[left, 1]) << 4 | traits[right, 1]) << 2 | votes,
            np.int64(traits[right, 2]) << 8 | lexicon,
            (np.int64(traits[left, 3]) << 4 | traits[right, 3]) << 2 | votes,
            ((np.int64(traits[left, 0]) & 2) << 4 | traits[right, 3]) << 8 | lexicon,
        )
        for column in range(FEATURE_COUNT):
            key = values[column] * FEATURE_COUNT + column
            features[row, column] = (key * 0x2545F4914F6CDD1D >> 40) & (WEIGHT_COUNT - 1)
    return features


@compile_kernel
def _sum_weights(features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    scores = np.zeros(len(features), np.int64)
    for row in range(len(features)):
        for column in range(FEATURE_COUNT):
            scores[row] += weights[features[row, column]]
    return scores
