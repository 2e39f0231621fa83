"""The document filter, and a corpus under it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, PluralMessage, join_messages
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.metadata.rules import create_no_match_error, format_rule, match_rule


@dataclass(frozen=True)
class DocumentFilter:
    """Selects the documents that satisfy all `rules` and whose indices are not `excluded`."""

    rules: tuple[str, ...] = ()
    excluded: frozenset[int] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.rules or self.excluded)

    def add_rule(self, rule: str) -> Self:
        """Return a copy that requires `rule` too."""
        return self if rule in self.rules else replace(self, rules=(*self.rules, rule))

    def remove_rule(self, rule: str) -> Self:
        """Return a copy without `rule`."""
        return replace(self, rules=tuple(other for other in self.rules if other != rule))

    def exclude_documents(self, documents: Iterable[int]) -> Self:
        """Return a copy that excludes the indices `documents` too."""
        return replace(self, excluded=self.excluded.union(map(int, documents)))


@dataclass(frozen=True)
class FilteredCorpus:
    """The documents of `corpus` that pass `document_filter`. Creating or hashing it computes nothing."""

    corpus: Corpus
    document_filter: DocumentFilter = DocumentFilter()

    @classmethod
    def from_indices(cls, corpus: Corpus, documents: np.ndarray) -> Self:
        """Return `corpus` under a filter that excludes all but the indices `documents`."""
        others = np.delete(np.arange(corpus.document_count), documents)
        return cls(corpus, DocumentFilter().exclude_documents(others))

    @cached_property
    def mask(self) -> np.ndarray:
        """(documents,): whether each document of `corpus` passes. Raises UserError if none does."""
        mask = np.ones(self.corpus.document_count, bool)
        for rule in self.document_filter.rules:
            rule_mask = match_rule(self.corpus, rule)
            if not rule_mask.any():
                raise create_no_match_error(self.corpus, rule)
            mask &= rule_mask
        mask[list(self.document_filter.excluded)] = False
        if not mask.any():
            raise UserError(
                Message("No document passes the filter: {filter}.", filter=self.describe_filter())
            )
        mask.flags.writeable = False
        return mask

    def add_rule(self, rule: str) -> Self:
        """Return the documents that also satisfy `rule`."""
        return replace(self, document_filter=self.document_filter.add_rule(rule))

    @cached_property
    def indices(self) -> np.ndarray:
        """The ascending indices in `corpus` of the documents that pass."""
        return np.flatnonzero(self.mask)

    @cached_property
    def part(self) -> Corpus:
        """The documents that pass, as a corpus with its own vocabulary; `corpus` itself if all do."""
        return self.corpus.select_part(self.mask) if self.document_filter else self.corpus

    def is_valid(self) -> bool:
        """Return whether the rules apply to `corpus`, and some document passes."""
        try:
            return bool(self.mask.any())
        except UserError:
            return False

    def describe_filter(self) -> str:
        """Return the conditions, such as "year ≥ 1900, 2 excluded"; "" for an empty filter."""
        conditions = [format_rule(self.corpus, rule) for rule in self.document_filter.rules]
        if excluded := self.document_filter.excluded:
            conditions.append(describe_exclusions(len(excluded)))
        return join_messages(conditions, ", ")


def describe_exclusions(document_count: int) -> Message:
    """Return the label for `document_count` documents in `DocumentFilter.excluded`."""
    return PluralMessage("{count:,} excluded", "{count:,} excluded", document_count)
