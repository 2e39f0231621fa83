"""The first key words of every group of documents against the rest."""

from dataclasses import dataclass
from typing import Self

from embexplorer.analysis.keyness import count_words, rank_group_words
from embexplorer.analysis.statistics import build_sampling_units
from embexplorer.core.messages import Message
from embexplorer.queries import citations
from embexplorer.queries.base import MethodDescription, Provenance, Query, TableResult
from embexplorer.queries.groups import GroupInputs
from embexplorer.storage.tables import Table
from embexplorer.workspace.workspace import Workspace

_OVERVIEW_WORD_COUNT = 12


@dataclass(frozen=True, eq=False)
class KeyWordOverviewResult(TableResult):
    """One row for each group: its name, its number of documents and its first key words."""

    grouping_title: str

    def describe_method(self) -> MethodDescription:
        """Name the grouping and the ranking."""
        sentence = Message(
            "The words of each group of documents ({grouping}) were ranked by log-likelihood (Dunning, 1993) "
            "against all other groups, without those confined to one of several documents.",
            grouping=self.grouping_title,
        )
        return MethodDescription((sentence,), (citations.LOG_LIKELIHOOD,))


@dataclass(frozen=True)
class KeyWordOverviewQuery(Query[KeyWordOverviewResult]):
    """The first key words of every group of `inputs` against the rest."""

    inputs: GroupInputs

    @classmethod
    def from_workspace(cls, workspace: Workspace) -> Self:
        """Take the grouping of the Compare page."""
        return cls(GroupInputs.from_workspace(workspace))

    def run(self) -> KeyWordOverviewResult:
        """Rank the words of each group."""
        corpus = self.inputs.corpus
        groups = self.inputs.require_several_groups()
        units = build_sampling_units(corpus, groups.document_groups)
        unit_counts = count_words(corpus, units, corpus.suggest_min_count())
        rankings = rank_group_words(unit_counts, len(groups.names), _OVERVIEW_WORD_COUNT)
        rows = list(zip(groups.names, groups.document_counts.tolist(), map(", ".join, rankings), strict=True))
        table = Table([groups.title, Message("Documents"), Message("Key words against the rest")], rows)
        return KeyWordOverviewResult(table, groups.title, provenance=Provenance(corpus.name))
