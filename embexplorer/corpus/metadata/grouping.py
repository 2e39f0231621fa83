"""Groupings, which divide documents by a column and an optional bin: "party", "year:10", "date:month"."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from embexplorer.core import progress
from embexplorer.core.cache import cache_recent, cache_result
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.metadata.column import MetadataColumn, MetadataOwner

MAX_OFFERED_GROUPS = 500
# Headings such as "Respondent ID", "doc_id", "ResponseId", "No." and "問卷編號".
_IDENTIFIER_HEADING = re.compile(
    r"(?i:(?:^|[\W_])(?:id|no|number|index|row)\.?)$|[a-z]I[Dd]$|^#$|[編编序][號号]$"
)
# The columns that Qualtrics, SurveyMonkey, Google Forms and Microsoft Forms add to the answers.
_BOOKKEEPING_HEADING = re.compile(
    r"(start|end|recorded|completion) ?(date|time)|timestamp|時間戳記|开始时间|開始時間|完成時間|ip ?address"
    r"|status|progress|finished|duration \(in seconds\)|location(lat|long)itude|distributionchannel",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Groups:
    """The non-empty groups of `grouping`: numbers and dates by value, and categories alphabetically."""

    grouping: str
    names: tuple[str, ...]  # for display: "1900–1909"
    values: tuple[str, ...]  # for rules: "1900"
    indices: np.ndarray  # (documents,) int32: each document's group, or -1 if its value is missing
    positions: np.ndarray | None  # (groups,): coordinates on an axis; None for categories

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def document_counts(self) -> np.ndarray:
        """(groups,): the number of documents in each group."""
        return np.bincount(self.indices + 1, minlength=len(self) + 1)[1:]


def parse_grouping(corpus: MetadataOwner, grouping: str) -> tuple[str, str]:
    """Return the column name of `grouping`, which may itself contain a colon, and its bin or ""."""
    if grouping in corpus.metadata_columns:
        return grouping, ""
    name, separator, bin_name = grouping.rpartition(":")
    if not separator:
        return grouping.strip(), ""
    return name if name in corpus.metadata_columns else name.strip(), bin_name.strip().lower()


def group_documents(corpus: MetadataOwner, grouping: str) -> Groups:
    """Divide the documents of `corpus` by `grouping`. The result is cached."""
    name, bin_name = parse_grouping(corpus, grouping)
    groups = _group_column(corpus.get_column(name), bin_name, grouping)
    if not len(groups):
        raise UserError(Message("No document has a value for {grouping}.", grouping=grouping))
    return groups


def rank_columns(corpus: MetadataOwner) -> list[str]:
    """Return the columns' names in order, but with a survey's bookkeeping and then identifiers last."""

    def is_identifier(name: str) -> bool:
        if not _IDENTIFIER_HEADING.search(name.strip()):
            return False
        codes = corpus.get_column(name).codes
        return 2 * len(np.unique(codes)) > len(codes)

    return sorted(
        corpus.metadata_columns,
        key=lambda name: (is_identifier(name), bool(_BOOKKEEPING_HEADING.fullmatch(name))),
    )


@cache_recent
def list_groupings(corpus: MetadataOwner) -> list[str]:
    """Return the groupings that give from 2 to MAX_OFFERED_GROUPS groups, each column's coarser ones last.

    A binned grouping precedes its plain column. Of groupings with equal groups, only the first is listed.
    """
    groupings = []
    for name in rank_columns(corpus):
        groupings_by_size: dict[int, str] = {}
        scale = corpus.get_column(name).scale
        plain_groupings = [name] if len(scale.values) <= MAX_OFFERED_GROUPS else []
        binned_groupings = [f"{name}:{bin_name}" for bin_name in scale.list_bins()]
        for grouping in (*plain_groupings, *binned_groupings):
            progress.check_cancelled()
            with suppress(UserError):  # the dates are ambiguous, or coarser than the bin
                groupings_by_size.setdefault(len(group_documents(corpus, grouping)), grouping)
        offered = [
            grouping for size, grouping in groupings_by_size.items() if 2 <= size <= MAX_OFFERED_GROUPS
        ]
        groupings += sorted(offered, key=lambda grouping: grouping == name)
    return groupings


@cache_result
def _group_column(column: MetadataColumn, bin_name: str, grouping: str) -> Groups:
    binned = column.apply_bin(bin_name)
    scale = binned.scale
    is_used = np.bincount(binned.codes, minlength=len(binned.values)) > 0
    used_codes = np.flatnonzero(is_used & np.array([bool(value) for value in binned.values]))
    ordered_codes = used_codes[np.argsort(scale.get_sort_keys()[used_codes], kind="stable")]
    groups_by_code = np.full(len(binned.values), -1, np.int32)
    groups_by_code[ordered_codes] = np.arange(len(ordered_codes))
    values = tuple(binned.values[code] for code in ordered_codes.tolist())
    names = tuple(column.scale.label_bin(bin_name, value) for value in values)
    positions = None if scale.positions is None else scale.positions[ordered_codes]
    return Groups(grouping, names, values, groups_by_code[binned.codes], positions)
