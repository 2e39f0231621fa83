"""What the filter and metadata editors offer: groupings, their values, and the size of a selection."""

from dataclasses import dataclass

import numpy as np

from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.document_filter import FilteredCorpus
from embexplorer.corpus.metadata.grouping import Groups, group_documents, rank_columns
from embexplorer.queries.base import Provenance, Query, Result
from embexplorer.queries.listing import LazyRows
from embexplorer.storage.tables import Table

_YEAR_RANGE = (1000, 2200)


@dataclass(frozen=True, eq=False)
class GroupSizesResult(Result):
    """The `groups` of a grouping that have filtered documents: their indices `rows`, and their sizes."""

    groups: Groups
    rows: np.ndarray
    document_counts: np.ndarray  # (groups,)

    def get_value(self, row: int) -> str:
        """Return the value that a rule uses for the group in `row` of the table."""
        return self.groups.values[self.rows[row]]

    def to_table(self) -> Table:
        """Return each group's name and its number of documents."""

        def create_row(row: int) -> tuple[str, int]:
            return self.groups.names[self.rows[row]], int(self.document_counts[self.rows[row]])

        return Table([Message("Value"), Message("Documents")], LazyRows(len(self.rows), create_row))


@dataclass(frozen=True)
class GroupSizesQuery(Query[GroupSizesResult]):
    """How many of `documents` are in each group of `grouping`."""

    documents: FilteredCorpus
    grouping: str

    def run(self) -> GroupSizesResult:
        """Count the documents."""
        corpus = self.documents.corpus
        groups = group_documents(corpus, self.grouping)
        counts = np.bincount(groups.indices[self.documents.mask] + 1, minlength=len(groups) + 1)[1:]
        return GroupSizesResult(groups, np.flatnonzero(counts), counts, provenance=Provenance(corpus.name))


def list_filter_groupings(corpus: Corpus) -> list[str]:
    """Return each metadata column of `corpus`, followed by its binned groupings."""
    groupings = []
    for name in rank_columns(corpus):
        groupings += [name, *(f"{name}:{bin_name}" for bin_name in corpus.get_column(name).scale.list_bins())]
    return groupings


def list_derived_columns(corpus: Corpus) -> dict[str, str]:
    """Map an unused name to the grouping of each column that can be derived from those of `corpus`."""
    groupings: dict[str, str] = {}
    for name in corpus.metadata_columns:
        for bin_name in _list_derivable_bins(corpus, name):
            is_usable = bin_name.isalpha() and bin_name not in (*corpus.metadata_columns, *groupings)
            column_name = bin_name if is_usable else f"{name} {bin_name}"
            if column_name not in corpus.metadata_columns:
                groupings[column_name] = f"{name}:{bin_name}"
    return groupings


def describe_rule_effect(documents: FilteredCorpus, rule: str) -> Message:
    """Say how many documents remain if `rule` is added to the filter. Raises UserError if none does."""
    return Message(
        "{count:,} of {total:,} documents pass.",
        count=len(documents.add_rule(rule).indices),
        total=documents.corpus.document_count,
    )


def _list_derivable_bins(corpus: Corpus, name: str) -> list[str]:
    scale = corpus.get_column(name).scale
    if scale.type_id == "number" and scale.positions is not None:
        numbers = scale.positions[scale.is_present]
        if ((numbers >= _YEAR_RANGE[0]) & (numbers <= _YEAR_RANGE[1]) & (numbers % 1 == 0)).all():
            return ["decade", "century"]
    return scale.list_bins()
