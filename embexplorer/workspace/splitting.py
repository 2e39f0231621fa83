"""Parts of a corpus that metadata rules select, and training of a model on each part."""

import uuid
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.document_filter import DocumentFilter, FilteredCorpus
from embexplorer.vectors.model import Method
from embexplorer.workspace.model_entry import SPLIT_ROLES, ModelEntry, SplitMembership
from embexplorer.workspace.workspace import Workspace

RulePair = tuple[str, str]


class Split(NamedTuple):
    """The models of two rule-based parts, and of a control pair.

    The control pair divides the same documents at random into parts of about the same token counts, so
    the differences between its models measure noise.
    """

    first: ModelEntry
    second: ModelEntry
    random_first: ModelEntry
    random_second: ModelEntry


def create_threshold_rules(column: str, threshold: float) -> RulePair:
    """Return the rules for `column` below `threshold`, and at or above it."""
    return f"{column}<{threshold:.15g}", f"{column}>={threshold:.15g}"


def create_value_rules(column: str, value: str, other_value: str | None = None) -> RulePair:
    """Return the rules for `column` equal to `value`, and to `other_value` (by default, any other value)."""
    second_rule = f"{column}!={value}" if other_value is None else f"{column}={other_value}"
    return f"{column}={value}", second_rule


def parse_numeric_column(corpus: Corpus, column: str) -> np.ndarray:
    """Return each document's value of `column` as a float: the year for a date, and NaN for other text."""
    values = corpus.get_column(column)
    positions = values.scale.positions
    if positions is None:
        return np.full(corpus.document_count, np.nan)
    return (np.floor(positions) if values.type_id == "date" else positions)[values.codes]


def part_of(corpus: Corpus, rule: str, *more_rules: str) -> Corpus:
    """Return the documents of `corpus` that match `rule`, such as "year<1900", and all `more_rules`."""
    return FilteredCorpus(corpus, DocumentFilter((rule, *more_rules))).part


def train_split(
    corpus: Corpus,
    method: Method,
    rules: RulePair,
    seed: int = 0,
    document_filter: DocumentFilter | None = None,
) -> Split:
    """Fit `method` to the two parts that `rules` select, and to a control pair drawn with `seed`.

    Only documents that pass `document_filter` are used. Automatic settings are resolved on the smaller
    part, so all four models have the same settings.
    """
    documents = FilteredCorpus(corpus, document_filter or DocumentFilter())
    first, second = map(documents.add_rule, rules)
    if (first.mask & second.mask).any():
        raise UserError(
            Message(
                "Some documents are in both “{first_rule}” and “{second_rule}”. Choose parts that differ.",
                first_rule=rules[0],
                second_rule=rules[1],
            )
        )
    random_indices = _partition_randomly(corpus, first.indices, second.indices, seed)
    selections = [first, second, *(FilteredCorpus.from_indices(corpus, item) for item in random_indices)]
    method = method.resolve(min(first.part, second.part, key=lambda part: part.token_count))
    part_names = [first.describe_filter(), second.describe_filter()]
    names = [Message("{method}, {part}", method=method.title, part=name) for name in part_names]
    names += [
        Message("{method}, random, as large as {part}", method=method.title, part=name) for name in part_names
    ]
    split_id = uuid.uuid4().hex
    entries = [
        ModelEntry(
            name,
            method.fit(selection.part),
            selection.part,
            document_filter=selection.document_filter,
            split=SplitMembership(split_id, role),
        )
        for selection, name, role in zip(selections, names, SPLIT_ROLES, strict=True)
    ]
    return Split(*entries)


def add_split(workspace: Workspace, split: Split) -> Workspace:
    """Return `workspace` with the models of `split` appended, replacing any that have the same names.

    The active model stays active if it is retained; otherwise `split.first` becomes active.
    """
    split_names = {entry.name for entry in split}
    retained = [entry for entry in workspace.models if entry.name not in split_names]
    active_model = workspace.active_model if workspace.active_model in retained else split.first
    return replace(workspace, models=(*retained, *split)).activate_model(active_model)


def find_control_pair(
    workspace: Workspace, first: ModelEntry | None, second: ModelEntry | None
) -> tuple[ModelEntry, ModelEntry] | None:
    """Return the random-part models of the split whose rule-based parts are `first` and `second`.

    These may be in either order. Returns None if they are not the parts of one split, or if one of its
    models has been removed.
    """
    if first is None or first.split is None:
        return None
    members = {entry.split: entry for entry in workspace.models}
    memberships = [first.split._replace(role=role) for role in SPLIT_ROLES]
    if not all(membership in members for membership in memberships):
        return None
    split = Split(*(members[membership] for membership in memberships))
    return (
        (split.random_first, split.random_second) if {first, second} == {split.first, split.second} else None
    )


def _partition_randomly(
    corpus: Corpus, first_indices: np.ndarray, second_indices: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Shuffle the documents of two parts into two new parts, matched in tokens, on which noise depends."""
    token_counts = np.diff(corpus.document_bounds)
    shuffled = np.random.default_rng(seed).permutation(np.concatenate([first_indices, second_indices]))
    size_errors = np.abs(np.cumsum(token_counts[shuffled[:-1]]) - token_counts[first_indices].sum())
    first_count = 1 + size_errors.argmin()
    return np.sort(shuffled[:first_count]), np.sort(shuffled[first_count:])
