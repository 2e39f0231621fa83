"""The groups of documents that the Compare page's queries have in common."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, PluralMessage
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.metadata.grouping import group_documents, list_groupings, parse_grouping
from embexplorer.corpus.metadata.scales import CASELESS_BIN, fold_category
from embexplorer.queries.base import Query, Result
from embexplorer.storage.tables import Table
from embexplorer.workspace.workspace import Workspace

COMPARING_GROUPS = Message("Comparing groups")

_MAX_TITLE_LENGTH = 45  # of a column's name with its label, in characters
_BIN_TITLES = {
    "day": Message("day"),
    "week": Message("week"),
    "month": Message("month"),
    "quarter": Message("quarter"),
    "year": Message("year"),
    "decade": Message("decade"),
    "century": Message("century"),
    "host": Message("host"),
}


@dataclass(frozen=True, eq=False)
class DocumentGroups:
    """The non-empty groups of a corpus's documents under `grouping`."""

    grouping: str
    title: str  # the grouping's name, for an axis or a column
    names: tuple[str, ...]
    document_groups: np.ndarray  # (documents,): an index into `names`, or -1 if the value is missing
    document_counts: np.ndarray  # (groups,)
    positions: np.ndarray | None  # (groups,): coordinates, if the groups are ordered

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences on the documents without a group, and on groups that are probably the same."""
        return (*self._describe_missing_values(), *self._describe_case_variants())

    def describe_preparation(self) -> tuple[str, ...]:
        """Return sentences for a methods paragraph on merged values and on documents without a group."""
        sentences = []
        if self.grouping.endswith(f":{CASELESS_BIN}"):
            sentences.append(Message("Group names that differed only in letter case were merged."))
        if self._missing_count:
            sentences.append(
                PluralMessage(
                    "The comparison omitted {count:,} document without a group.",
                    "The comparison omitted {count:,} documents without a group.",
                    self._missing_count,
                )
            )
        return tuple(sentences)

    @property
    def _missing_count(self) -> int:
        return int(np.count_nonzero(self.document_groups < 0))

    def _describe_case_variants(self) -> tuple[str, ...]:
        first_names: dict[str, str] = {}
        for name in self.names:
            first_name = first_names.setdefault(fold_category(name), name)
            if first_name != name:
                note = Message(
                    "“{first}” and “{second}” are separate groups. To merge them, group by the column "
                    "ignoring case ({grouping}).",
                    grouping=f"{self.grouping}:{CASELESS_BIN}",
                    first=first_name,
                    second=name,
                )
                return (note,)
        return ()

    def _describe_missing_values(self) -> tuple[str, ...]:
        if not self._missing_count:
            return ()
        note = PluralMessage(
            "{count} document has no value for “{grouping}”, and is left out.",
            "{count:,} documents have no value for “{grouping}”, and are left out.",
            self._missing_count,
            grouping=self.grouping.removesuffix(f":{CASELESS_BIN}"),
        )
        return (note,)

    def get_documents(self, group: int) -> tuple[int, ...]:
        """Return the indices of the documents of the group with index `group`."""
        return tuple(np.flatnonzero(self.document_groups == group).tolist())


@dataclass(frozen=True)
class GroupInputs:
    """A corpus, and a grouping such as "year:10". An empty `grouping` means the first suggested one."""

    corpus: Corpus
    grouping: str = ""

    @classmethod
    def from_workspace(cls, workspace: Workspace, group_by: str | None = None) -> Self:
        """Take the filtered corpus, and `group_by` or else the grouping of the Compare page."""
        grouping = workspace.view.comparison.group_by if group_by is None else group_by
        return cls(workspace.require_corpus(COMPARING_GROUPS), grouping)

    def resolve(self) -> DocumentGroups:
        """Group the documents. Raises UserError if the grouping is invalid, or none can be suggested."""
        grouping = self.grouping or next(iter(list_groupings(self.corpus)), "")
        if not grouping:
            raise UserError(
                Message(
                    "{name} has no metadata column that divides its documents into groups. "
                    "Widen any filter, open a table of texts with a column such as year or author, or add a "
                    "column on the Corpus page.",
                    name=self.corpus.name,
                )
            )
        groups = group_documents(self.corpus, grouping)
        title = describe_grouping(self.corpus, grouping.removesuffix(f":{CASELESS_BIN}"))
        return DocumentGroups(
            grouping, title, groups.names, groups.indices, groups.document_counts, groups.positions
        )

    def require_several_groups(self) -> DocumentGroups:
        """Return `resolve()`, or raise UserError if it gives only one group."""
        groups = self.resolve()
        if len(groups.names) < 2:
            raise UserError(
                Message(
                    "“{grouping}” gives only one group, {name}. Choose another grouping, or widen the "
                    "filter.",
                    grouping=groups.grouping,
                    name=groups.names[0],
                )
            )
        return groups


@dataclass(frozen=True, eq=False)
class GroupingsResult(Result):
    """The title of each grouping to offer, the default one first."""

    titles: Mapping[str, str]

    def to_table(self) -> Table:
        """Return one row for each grouping."""
        return Table([Message("Group by")], [(title,) for title in self.titles.values()])


@dataclass(frozen=True)
class GroupingsQuery(Query[GroupingsResult]):
    """The suggested groupings of `corpus`, followed by `current_grouping` if it is another one."""

    corpus: Corpus | None
    current_grouping: str = ""

    def run(self) -> GroupingsResult:
        """List the groupings. There are none without a corpus."""
        corpus = self.corpus
        if corpus is None:
            return GroupingsResult({})
        groupings = filter(None, [*list_groupings(corpus), self.current_grouping])
        return GroupingsResult({grouping: describe_grouping(corpus, grouping) for grouping in groupings})


def describe_grouping(corpus: Corpus, grouping: str) -> str:
    """Return the name of `grouping` for people: "year:10" -> "year, in bins of 10"."""
    name, bin_name = parse_grouping(corpus, grouping)
    column = corpus.texts.get_column_title(name)
    if column != name and len(column) > _MAX_TITLE_LENGTH:
        column = f"{column[:_MAX_TITLE_LENGTH].rstrip()}…"
    if not bin_name:
        return column
    if bin_name == CASELESS_BIN:
        return Message("{column} (ignoring case)", column=column)
    if bin_name[0].isalpha():
        return Message("{column}, by {unit}", column=column, unit=_BIN_TITLES.get(bin_name, bin_name))
    return Message("{column}, in bins of {width}", column=column, width=bin_name)


def describe_units(is_blocks: bool) -> Message:
    """Return the plural noun for the sampling units."""
    return Message("blocks of sentences") if is_blocks else Message("documents")
