"""The frequent words whose meaning differs most between groups of documents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Self

import numpy as np

from embexplorer.analysis.statistics import DEFAULT_SEED, SIGNIFICANCE_LEVEL, build_sampling_units
from embexplorer.analysis.usage import MIN_UNITS, MIN_USES, group_usage
from embexplorer.analysis.usage_vectors import UsageSpace
from embexplorer.core import progress
from embexplorer.core.arrays import create_limit_slice
from embexplorer.core.cache import cache_recent
from embexplorer.core.errors import UserError
from embexplorer.core.explanation import Explanation
from embexplorer.core.memory import require_memory
from embexplorer.core.messages import Message
from embexplorer.core.parallel.thread_pool import CORE_COUNT, map_parallel
from embexplorer.corpus.concordance import get_token_positions
from embexplorer.queries import citations
from embexplorer.queries.base import MethodDescription, Query, Result
from embexplorer.queries.groups import GroupInputs
from embexplorer.queries.usage import (
    UsageInputs,
    UsageTest,
    adjust_q_values,
    describe_usage_test,
    estimate_usage_memory,
    run_usage_test,
)
from embexplorer.storage.tables import Table
from embexplorer.workspace.workspace import Workspace

RANKED_WORD_COUNT = 300  # the most frequent content words


@dataclass(frozen=True, eq=False)
class UsageRankingResult(Result):
    """Tests of frequent words: those with q below 0.05 first, and each part by descending distance."""

    words: tuple[UsageTest, ...]
    method: MethodDescription = field(repr=False)

    def to_table(self) -> Table:
        """Return one row for each word."""
        columns = [Message("Word"), Message("Distance"), "p", "q", Message("Uses"), Message("Documents")]
        get_row = attrgetter("word", "distance", "p", "q", "uses", "documents", "pairwise_distance")
        return Table([*columns, Message("Pairwise distance")], list(map(get_row, self.words)))

    def iter_explanations(self) -> Iterator[Explanation]:
        """Yield each word's p-value."""
        return (test.explain_p() for test in self.words)

    def describe_method(self) -> MethodDescription:
        """Describe the usage vectors, the test and the correction for many tests."""
        return self.method


@dataclass(frozen=True)
class UsageRankingQuery(Query[UsageRankingResult]):
    """The `k` (0 for all) of the RANKED_WORD_COUNT most frequent content words whose usage differs most."""

    inputs: UsageInputs
    k: int = 0
    seed: int = DEFAULT_SEED

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the view's grouping."""
        return cls(UsageInputs.from_workspace(workspace))

    def run(self) -> UsageRankingResult:
        """Test each word. Raises UserError if no word is used enough in two groups."""
        space, groups, units = self.inputs.prepare()
        tests = list(_test_frequent_words(space, groups.grouping, self.seed))
        if not tests:
            raise UserError(
                Message(
                    "No word has {uses} uses in {units} documents in each of two groups. Choose larger "
                    "groups.",
                    uses=MIN_USES,
                    units=MIN_UNITS,
                )
            )
        tests.sort(key=lambda test: (test.q >= SIGNIFICANCE_LEVEL, -test.distance))
        summary = Message(
            "Of {word_count} frequent words, {count} differ at q < {level}.",
            word_count=len(tests),
            count=sum(test.q < SIGNIFICANCE_LEVEL for test in tests),
            level=SIGNIFICANCE_LEVEL,
        )
        notes = [summary]
        if tests[len(tests) // 2].q < SIGNIFICANCE_LEVEL:
            notes.append(
                Message("When most do, the groups differ in style or subject: look at the largest distances.")
            )
        sentences, references = describe_usage_test(groups, units, self.seed)
        correction = Message(
            "The test was run on {count} frequent content words, with q-values by Benjamini and Hochberg "
            "(1995).",
            count=len(tests),
        )
        return UsageRankingResult(
            tuple(tests[create_limit_slice(self.k)]),
            MethodDescription((*sentences, correction), (*references, citations.FALSE_DISCOVERY_RATE)),
            notes=(*notes, *groups.notes, *units.notes),
            provenance=self.inputs.provenance,
        )


@cache_recent
def _test_frequent_words(space: UsageSpace, grouping: str, seed: int) -> Sequence[UsageTest]:
    """Test each frequent word that two groups use enough. It is cached for a return to the Meaning tab."""
    groups = GroupInputs(space.corpus, grouping).resolve()
    units = build_sampling_units(space.corpus, groups.document_groups)
    word_ids = np.flatnonzero(space.content_mask)[:RANKED_WORD_COUNT]
    require_memory(
        estimate_usage_memory(space, units, word_ids[:CORE_COUNT]),
        Message("Testing the frequent words"),
        Message("Add a filter, so that there are fewer documents."),
    )
    progress.start_stage(Message("Testing the frequent words"))

    def test_word(word_id: int) -> UsageTest | None:
        positions = get_token_positions(space.corpus, word_id).astype(np.int64)
        usage = group_usage(space, positions, units, len(groups.names))
        word = space.corpus.vocabulary.words[word_id]
        return run_usage_test(word, usage, seed) if len(usage.compared) > 1 else None

    return adjust_q_values(list(filter(None, map_parallel(test_word, word_ids.tolist(), report=True))))
