"""The content of an ARPA file: a probability per listed n-gram and a back-off weight per context."""

from dataclasses import dataclass

import numpy as np

from embexplorer.language.trie import TrieLevel
from embexplorer.language.vocabulary_tokeniser import VocabularyTokeniser

MAX_LOG_BACKOFF_WEIGHT = 30  # a product of larger weights could overflow


@dataclass(frozen=True, eq=False, repr=False)
class ArpaTables:
    """The tables of a back-off model. Each tuple has one entry per order, starting with the unigrams."""

    tokeniser: VocabularyTokeniser
    levels: tuple[TrieLevel, ...]
    log_probabilities: tuple[np.ndarray, ...]  # (nodes,) float32: log10 p(w|h)
    log_backoff_weights: tuple[np.ndarray, ...]  # (contexts,) float32: log10 of the back-off weight

    @property
    def order(self) -> int:
        """The length of the longest n-grams."""
        return len(self.levels)
