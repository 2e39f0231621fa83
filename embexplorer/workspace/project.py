"""Saving a workspace as a project file, and opening one. docs/file-formats.md describes the format."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.core.validation import StoredData, read_string, report_damage, require_valid
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.extraction import extract_documents
from embexplorer.corpus.source import Source
from embexplorer.language.ngram.model import NGram
from embexplorer.storage.project.container import read_container, write_container
from embexplorer.storage.project.filters import (
    deserialise_filter,
    deserialise_part,
    serialise_filter,
    serialise_part,
)
from embexplorer.storage.project.language_models import (
    deserialise_imported_model,
    deserialise_network,
    serialise_language_model,
)
from embexplorer.storage.project.migrations import FORMAT_VERSION, migrate_tree
from embexplorer.storage.project.sources import deserialise_corpus, deserialise_source, serialise_source
from embexplorer.storage.project.vectors import (
    deserialise_spaces,
    deserialise_vectors,
    serialise_spaces,
    serialise_vectors,
)
from embexplorer.workspace.methods import deserialise_method
from embexplorer.workspace.model_entry import SPLIT_ROLES, ImportedLanguageModel, ModelEntry, SplitMembership
from embexplorer.workspace.origin import locate_origin, strip_directories
from embexplorer.workspace.pretrained import (
    deserialise_references,
    restore_pretrained_models,
    serialise_references,
)
from embexplorer.workspace.view import View
from embexplorer.workspace.workspace import Workspace

PROJECT_SUFFIX = ".embx"
FORMAT_NAME = "embexplorer project"


def save_project(workspace: Workspace, path: Path, window_layout: Mapping[str, Any] | None = None) -> None:
    """Write `workspace` to `path`. `window_layout`, any JSON object, overrides `workspace.window_layout`."""
    progress.start_stage(Message("Saving {name}", name=path.name))
    if window_layout is not None:
        workspace = replace(workspace, window_layout=window_layout)
    write_container(path, FORMAT_NAME, FORMAT_VERSION, serialise_workspace(workspace))


def open_project(path: Path) -> Workspace:
    """Read the project at `path`, of this or an older format version, without tokenising or training."""
    progress.start_stage(Message("Opening {name}", name=path.name))
    try:
        tree = migrate_tree(read_container(path, FORMAT_NAME, FORMAT_VERSION))
        workspace = deserialise_workspace(tree, path.absolute().parent)
    except UserError as error:
        raise UserError(
            Message("Cannot open {name}. {reason}", name=path.name, reason=error.message)
        ) from error
    workspace = replace(workspace, origin=locate_origin(workspace.origin, path.absolute().parent))
    return replace(workspace, project_path=path.absolute(), saved_workspace=workspace)


def serialise_workspace(workspace: Workspace) -> dict[str, Any]:
    """Return `workspace` as a tree of JSON values and arrays, without absolute paths."""
    entries = [entry for entry in workspace.models if entry.reference is None]
    active_model = workspace.active_model
    if active_model is not None and active_model.reference is not None:
        active_model = None
    if active_model is not None and active_model not in entries:
        entries.append(active_model)
    parts = list(dict.fromkeys(entry.part for entry in entries if entry.part is not None))
    split_ids = list(dict.fromkeys(entry.split.split_id for entry in entries if entry.split is not None))
    return {
        "source": _serialise_optional_source(workspace.opened),
        "held_out": _serialise_optional_source(workspace.held_out),
        "test_text": _serialise_optional_source(workspace.test_text),
        "origin": strip_directories(workspace.origin),
        "credit": workspace.credit,
        "method": workspace.method.to_json(),
        "ngram": workspace.ngram.to_json(),
        "parts": [serialise_part(part, workspace.require_documents().corpus) for part in parts],
        "filter": serialise_filter(workspace.document_filter),
        "models": [_serialise_entry(entry, parts, split_ids) for entry in entries],
        "model": None if active_model is None else entries.index(active_model),
        "language_files": [
            {"name": imported.name, **serialise_language_model(imported.model)}
            for imported in workspace.imported_language_models
            if imported.reference is None
        ],
        "pretrained": serialise_references(workspace),
        "view": workspace.view.to_json(),
        "window": json.dumps(dict(workspace.window_layout)),
    }


def _serialise_optional_source(source: Source | None) -> dict[str, Any] | None:
    if source is None:
        return None
    corpus = source.as_corpus()
    if corpus is not None and corpus.is_part:
        source = extract_documents(corpus)
    return serialise_source(source)


def _serialise_entry(entry: ModelEntry, parts: list[Corpus], split_ids: list[str]) -> dict[str, Any]:
    """Serialise `entry`. Its part and split are stored as indices, so equal workspaces give equal files."""
    network = entry.vectors.language_model
    split = entry.split
    return {
        "name": entry.name,
        "named": entry.is_user_named,
        "part": None if entry.part is None else parts.index(entry.part),
        "filter": serialise_filter(entry.document_filter),
        "split": None if split is None else {"id": split_ids.index(split.split_id), "role": split.role},
        "vectors": serialise_vectors(entry.vectors),
        "bootstrap": serialise_spaces(entry.bootstrap_models, entry.vectors),
        "network": None if network is None else serialise_language_model(network),
    }


def deserialise_workspace(tree: StoredData, directory: Path | None = None) -> Workspace:
    """Invert `serialise_workspace`. A damaged `tree` raises UserError. `directory` is the project's."""
    with report_damage(Message("corpus")):
        source = None if tree["source"] is None else deserialise_source(tree["source"])
    with report_damage(Message("part of the corpus")):
        parts = _deserialise_parts(tree["parts"], source)
    with report_damage(Message("held-out text")):
        held_out = None if tree["held_out"] is None else deserialise_corpus(tree["held_out"])
    with report_damage(Message("test text")):
        test_text = None if tree["test_text"] is None else deserialise_corpus(tree["test_text"])
    with report_damage(Message("list of models")):
        stored_entries = list(tree["models"])
        stored_files = [(read_string(data["name"]), data) for data in tree["language_files"]]
        references = deserialise_references(tree["pretrained"])
        require_valid(
            source is not None or stored_entries or stored_files or references, Message("it is empty")
        )
    models = tuple(
        _deserialise_entry(data, number, source, parts) for number, data in enumerate(stored_entries, 1)
    )
    imported_language_models = tuple(
        ImportedLanguageModel(name, deserialise_imported_model(data)) for name, data in stored_files
    )
    with report_damage(Message("set of settings")):
        workspace = Workspace(
            source,
            origin=tuple(map(str, tree["origin"])),
            credit=read_string(tree["credit"]),
            method=deserialise_method(tree["method"]),
            models=models,
            active_model=None if tree["model"] is None else models[tree["model"]],
            ngram=NGram.from_json(tree["ngram"]),
            held_out=held_out,
            test_text=test_text,
            imported_language_models=imported_language_models,
            missing_models=references,
        )
    with report_damage(Message("document filter")):
        workspace = _restore_filter(workspace, tree["filter"])
    with report_damage(Message("view")):
        view = _deserialise_view(tree["view"], workspace.corpus)
        workspace = replace(workspace, view=view, window_layout=dict(json.loads(tree["window"])))
    return restore_pretrained_models(workspace, directory)


def _restore_filter(workspace: Workspace, data: StoredData | None) -> Workspace:
    """Return `workspace` with the stored filter; if that is None, with its active model's documents."""
    if workspace.documents is None:
        return workspace
    if data is None:
        return replace(workspace, active_model=None).activate_model(workspace.active_model)
    return workspace.set_filter(deserialise_filter(data, workspace.documents.corpus))


def _deserialise_parts(stored_parts: list[StoredData], source: Source | None) -> list[Corpus]:
    """Return the corpus parts, which share the text buffer of `source`."""
    corpus = None if source is None else source.as_corpus()
    if corpus is None:
        require_valid(not stored_parts, Message("the corpus that it belongs to is missing"))
        return []
    return [deserialise_part(data, corpus) for data in stored_parts]


def _deserialise_entry(
    data: StoredData, number: int, source: Source | None, parts: list[Corpus]
) -> ModelEntry:
    """Return the model entry that `data` stores. `number`, from 1, identifies it in error messages."""
    with report_damage(Message("model {number}", number=number)):
        part = None if data["part"] is None else parts[data["part"]]
        stored_method = data["vectors"]["method"]
        method = None if stored_method is None else deserialise_method(stored_method)
        entry = ModelEntry(
            name=read_string(data["name"]),
            vectors=deserialise_vectors(data["vectors"], method, source if part is None else part),
            part=part,
            is_user_named=bool(data["named"]),
            document_filter=deserialise_filter(
                data["filter"], None if source is None else source.as_corpus()
            ),
            split=None if data["split"] is None else _deserialise_split(data["split"]),
        )
        entry = replace(entry, bootstrap_models=deserialise_spaces(data["bootstrap"], entry.vectors))
        stored_network = data["network"]
    if stored_network is None:
        return entry
    network = deserialise_network(stored_network, entry.vectors)
    return replace(entry, vectors=replace(entry.vectors, language_model=network))


def _deserialise_split(data: StoredData) -> SplitMembership:
    is_valid = isinstance(data["id"], int) and data["role"] in SPLIT_ROLES
    require_valid(is_valid, Message("“split” has an invalid id or role"))
    return SplitMembership(str(data["id"]), data["role"])


def _deserialise_view(data: StoredData, corpus: Corpus | None) -> View:
    """Return the stored view, without its selected document if `corpus` has no such document."""
    view = View.from_json(data)
    document_count = 0 if corpus is None else corpus.document_count
    if view.selection.document is not None and view.selection.document >= document_count:
        return view.update_options(selection={"document": None})
    return view
