"""Edits of the opened corpus's metadata. They keep its tokens, its models and its cached stages."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.document_filter import DocumentFilter, FilteredCorpus
from embexplorer.corpus.metadata.column import MetadataColumn
from embexplorer.corpus.metadata.grouping import parse_grouping
from embexplorer.corpus.metadata.rules import parse_rule
from embexplorer.workspace.workspace import Workspace

YEAR_COLUMN = "year"

# A year on its own, or at the start of a date such as 20200601.
_YEAR_PATTERN = re.compile(r"(?<!\d)((?:1[5-9]|20)\d\d)(?:[01]\d[0-3]\d)?(?!\d)")


def set_metadata_column(workspace: Workspace, name: str, values: Sequence[str]) -> Workspace:
    """Return `workspace` with the column `name`, new or not, set to `values` for the filtered documents.

    The column is empty for documents outside the filter.
    """
    documents = workspace.require_documents()
    all_values = np.full(documents.corpus.document_count, "", object)
    all_values[documents.indices] = values
    return _replace_corpus(workspace, documents.corpus.set_metadata_column(name, all_values))


def set_metadata_value(workspace: Workspace, name: str, documents: Sequence[int], value: str) -> Workspace:
    """Return `workspace` with `value` in the column `name` for the opened corpus's indices `documents`."""
    corpus = workspace.require_documents().corpus
    values = corpus.get_metadata_column(name)
    if (values[list(documents)] == value).all():
        return workspace
    values[list(documents)] = value
    return _replace_corpus(workspace, corpus.set_metadata_column(name, values))


def add_column(workspace: Workspace, name: str, grouping: str = "") -> Workspace:
    """Return `workspace` with a new column `name`: each document's bin of `grouping`, or else empty."""
    corpus = workspace.require_documents().corpus
    name = " ".join(name.split())
    if not name or name in corpus.metadata_columns:
        raise UserError(Message("Give the column a name that no other column has, not “{name}”.", name=name))
    values = np.full(corpus.document_count, "", object)
    if grouping:
        source_name, bin_name = parse_grouping(corpus, grouping)
        values = corpus.get_column(source_name).apply_bin(bin_name).to_strings()
    return _replace_corpus(workspace, corpus.set_metadata_column(name, values))


def can_derive_years(corpus: Corpus) -> bool:
    """Return whether `corpus` lacks YEAR_COLUMN, and most of its texts have a year in their names."""
    if YEAR_COLUMN in corpus.metadata_columns:
        return False
    years = _find_name_years(corpus)
    return 2 * years.count("") < len(years) and len(set(years)) > 1


def add_year_column(workspace: Workspace) -> Workspace:
    """Return `workspace` with YEAR_COLUMN, which holds the year in the name of each document's text."""
    corpus = workspace.require_documents().corpus
    years = np.array(_find_name_years(corpus), object)[corpus.text_indices]
    return _replace_corpus(workspace, corpus.set_metadata_column(YEAR_COLUMN, years))


def remove_column(workspace: Workspace, name: str) -> Workspace:
    """Return `workspace` without the column `name`, and without the filter's rules on it."""
    corpus = workspace.require_documents().corpus
    rules = [
        rule
        for rule in workspace.document_filter.rules
        if parse_grouping(corpus, parse_rule(corpus, rule).grouping)[0] != name
    ]
    workspace = replace(workspace, document_filter=replace(workspace.document_filter, rules=tuple(rules)))
    if workspace.view.map.colour_by == name:
        workspace = workspace.update_view(map={"colour_by": ""})
    return _replace_corpus(workspace, corpus.replace_edited_columns({**corpus.edited_columns, name: None}))


def reapply_edits(previous: FilteredCorpus, corpus: Corpus) -> FilteredCorpus:
    """Return `corpus`, a new reading of `previous.corpus`, with the edited metadata and the filter.

    A document takes them from the one that contained its text or, if the texts differ, that had its name.
    The filter is dropped if it no longer selects any document.
    """
    document_filter = previous.document_filter
    if previous.corpus.edited_columns or document_filter.excluded:
        previous_indices = _map_documents(previous.corpus, corpus)
        corpus = corpus.replace_edited_columns(_remap_columns(previous.corpus, previous_indices))
        excluded = np.flatnonzero(np.isin(previous_indices, list(document_filter.excluded)))
        document_filter = DocumentFilter(document_filter.rules).exclude_documents(excluded)
    documents = FilteredCorpus(corpus, document_filter)
    return documents if documents.is_valid() else FilteredCorpus(corpus)


def _replace_corpus(workspace: Workspace, corpus: Corpus) -> Workspace:
    """Return `workspace` on `corpus`. Raises UserError if its filter then selects no document."""
    return replace(workspace, opened=corpus).remap_selected_document(workspace)


def _find_name_years(corpus: Corpus) -> list[str]:
    """Return the first year in the name of each text, preferring a file's to its directory's, or ""."""
    paths = ("/".join(reversed(name.split("/"))) for name in corpus.texts.names)
    return [match[1] if (match := _YEAR_PATTERN.search(path)) else "" for path in paths]


def _map_documents(previous: Corpus, corpus: Corpus) -> np.ndarray:
    """Return the index in `previous` of each document of `corpus`, or -1."""
    if previous.texts.data == corpus.texts.data:
        return previous.locate_documents(corpus)
    indices = {previous.get_document_name(index): index for index in range(previous.document_count)}
    names = map(corpus.get_document_name, range(corpus.document_count))
    return np.array([indices.get(name, -1) for name in names])


def _remap_columns(previous: Corpus, previous_indices: np.ndarray) -> Mapping[str, MetadataColumn | None]:
    return {
        name: column
        and MetadataColumn.from_strings(name, np.append(column.to_strings(), "")[previous_indices])
        for name, column in previous.edited_columns.items()
    }
