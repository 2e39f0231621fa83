"""Comparisons between groups of documents."""

from collections.abc import Sequence
from typing import Any

from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.patterns import split_patterns
from embexplorer.queries.groups import GroupInputs
from embexplorer.queries.keyness import KeynessQuery, KeynessResult, KeynessSettings
from embexplorer.queries.trend import TrendQuery, TrendResult


def compute_trend(corpus: Corpus, patterns: str | Sequence[str], by: str = "") -> TrendResult:
    """Return, in `groups`, the frequency of `patterns` in each group of the grouping `by`, such as "year:10".

    A single string of `patterns` is split at commas.
    """
    entries = split_patterns(patterns) if isinstance(patterns, str) else patterns
    return TrendQuery(GroupInputs(corpus, by), tuple(entries)).run()


def compute_keyness(
    corpus: Corpus, target: str, reference: str = "", k: int = 0, **settings: Any
) -> KeynessResult:
    """Return, in `words`, the first `k` key words (0 for all) of the documents that match the rule `target`.

    `reference` is a rule too, by default the rest. `settings` are min_count, permutations, seed and sort.
    """
    return KeynessQuery(corpus, target, reference, KeynessSettings(**settings), k).run()
