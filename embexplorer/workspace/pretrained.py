"""Loading of pretrained models, by name or from a directory, and their addition to a workspace."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.core.validation import StoredData, read_string, report_damage
from embexplorer.storage.pretrained.catalogue import (
    CONFIG_FILE,
    FILE_NAMES,
    PRETRAINED_PREFIX,
    WEIGHTS_FILE,
    PretrainedModel,
    get_pretrained_model,
)
from embexplorer.storage.pretrained.reference import ModelReference
from embexplorer.workspace.model_entry import MissingModel, ModelEntry
from embexplorer.workspace.workspace import Workspace

_WEIGHT_FILE_NAMES = (WEIGHTS_FILE, "model.safetensors.index.json", "pytorch_model.bin")


def is_pretrained_source(source: str | Path) -> bool:
    """Return whether `source` is "pretrained:NAME" or a model's directory, whether supported or not."""
    if str(source).startswith(PRETRAINED_PREFIX):
        return True
    directory = Path(source).expanduser()
    try:
        return (directory / CONFIG_FILE).is_file() and any(
            (directory / name).is_file() for name in _WEIGHT_FILE_NAMES
        )
    except OSError:  # the corpus reader reports an unreadable path
        return False


def add_pretrained_model(workspace: Workspace, source: str | Path) -> Workspace:
    """Return `workspace` with the model `source` added and selected. It never uses the network."""
    if not str(source).startswith(PRETRAINED_PREFIX):
        return _add_directory(workspace, Path(source).expanduser().absolute())
    model = get_pretrained_model(str(source))
    if not model.is_downloaded:
        raise UserError(
            Message(
                "{name} has not been downloaded. Choose Model > Pretrained models, "
                "or run: embexplorer download {name}",
                name=model.name,
            )
        )
    try:
        return _add_directory(workspace, model.directory)
    except UserError as error:
        if model.find_invalid_files():
            raise UserError(_describe_damage(model)) from error
        raise


def _add_directory(workspace: Workspace, directory: Path) -> Workspace:
    for name in FILE_NAMES:
        if not (directory / name).is_file():
            raise UserError(
                Message(
                    "The model in {directory} has no file {file}. Only safetensors and JSON are read.",
                    directory=directory.name,
                    file=name,
                )
            )
    try:
        return _add_model(workspace, directory, ModelReference.from_directory(directory))
    except OSError as error:
        raise UserError(
            Message("Cannot read {path}: {reason}.", path=str(directory), reason=error.strerror or "")
        ) from error


def _add_model(workspace: Workspace, directory: Path, reference: ModelReference) -> Workspace:
    name = reference.name
    with report_damage(Message("{file} of {name}", file=CONFIG_FILE, name=name)):
        # Some releases of Model2Vec write no model_type.
        model_type = json.loads((directory / CONFIG_FILE).read_bytes()).get("model_type", "model2vec")
    if model_type == "gpt2":
        from embexplorer.language.transformer.pretrained import load_gpt2

        return workspace.add_language_model(name, load_gpt2(directory, name), reference)
    if model_type != "model2vec":
        raise UserError(
            Message(
                "{name} is not supported: model_type in its config.json must be “model2vec” or “gpt2”, "
                "not “{model_type}”.",
                name=name,
                model_type=str(model_type),
            )
        )
    from embexplorer.storage.pretrained.static_embeddings import read_static_embeddings

    return workspace.add_model(ModelEntry(name, read_static_embeddings(directory, name), reference=reference))


def _describe_damage(model: PretrainedModel) -> Message:
    return Message(
        "The downloaded files of {name} are damaged. Download it again in Model > Pretrained models, "
        "or run: embexplorer download {name}",
        name=model.name,
    )


def merge_models(workspace: Workspace, imported: Workspace) -> Workspace:
    """Return `workspace` with the one model of `imported` added and selected."""
    if imported.active_model is not None:
        return workspace.add_model(imported.active_model)
    language_model = imported.imported_language_models[0]
    return workspace.add_language_model(language_model.name, language_model.model, language_model.reference)


def serialise_references(workspace: Workspace) -> list[dict[str, Any]]:
    """Return the name and revision of each pretrained model of `workspace`, whether loaded or missing."""
    models = [
        MissingModel(entry.reference, entry.name, entry is workspace.active_model)
        for entry in workspace.models
        if entry.reference is not None
    ]
    models += [
        MissingModel(imported.reference, imported.name, False)
        for imported in workspace.imported_language_models
        if imported.reference is not None
    ]
    return [
        {"model": reference.name, "revision": reference.revision, "name": name, "active": is_active}
        for reference, name, is_active in (*models, *workspace.missing_models)
    ]


def deserialise_references(items: list[StoredData]) -> tuple[MissingModel, ...]:
    """Invert `serialise_references`, without loading any model. Call it inside `report_damage`."""
    return tuple(
        MissingModel(
            ModelReference(read_string(data["model"]), read_string(data["revision"])),
            read_string(data["name"]),
            bool(data["active"]),
        )
        for data in items
    )


def restore_pretrained_models(workspace: Workspace, project_directory: Path | None) -> Workspace:
    """Load those of `workspace.missing_models` that are downloaded, or are in `project_directory`."""
    for missing in workspace.missing_models:
        directory = missing.reference.find_directory(project_directory)
        if directory is None:
            continue
        try:
            loaded = _add_directory(workspace, directory)
        except UserError:  # the project opens without it, and opening the model itself reports the cause
            continue
        active_model = workspace.active_model
        if loaded.active_model is not None and loaded.active_model is not active_model:  # it is vectors
            if missing.name != loaded.active_model.name:
                with suppress(UserError):  # the name is taken
                    loaded = loaded.rename_model(loaded.active_model, missing.name)
            if missing.is_active:
                active_model = loaded.active_model
        workspace = replace(loaded, active_model=active_model, view=workspace.view)
    return workspace
