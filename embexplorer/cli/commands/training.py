"""The command that trains and saves."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from embexplorer.cli.commands.preparation import prepare_language_model, prepare_vectors
from embexplorer.cli.output import CommandOutput
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, tr
from embexplorer.core.settings import Settings
from embexplorer.storage.destinations import is_same_file
from embexplorer.workspace.copies import create_copy
from embexplorer.workspace.exports import ARPA_SUFFIX, export_workspace, validate_export_path
from embexplorer.workspace.model_loss import find_lost_models, quote_model_names
from embexplorer.workspace.project import PROJECT_SUFFIX
from embexplorer.workspace.workspace import Workspace


def run_train(workspace: Workspace, arguments: Namespace) -> CommandOutput:
    """Train what the output format stores, and save it."""
    suffix = validate_export_path(arguments.output)
    loss_notes = _check_lost_models(workspace, arguments.output) if suffix == PROJECT_SUFFIX else []
    if suffix == ARPA_SUFFIX:
        workspace, notes = prepare_language_model(workspace, arguments)
    elif suffix == PROJECT_SUFFIX and workspace.opened is None:
        notes = []
    else:
        workspace, notes = prepare_vectors(workspace, arguments)
        if suffix == PROJECT_SUFFIX:  # it stores the language model's settings too, so no flag is unused
            notes = list(workspace.vectors.notes)
    if suffix == PROJECT_SUFFIX and arguments.part:
        copy = create_copy(workspace, workspace.require_corpus(Message("--part")))
        workspace = replace(copy, held_out=workspace.held_out if arguments.held_out else None)
    files = list(map(str, export_workspace(workspace, arguments.output)))
    settings: Settings | None = workspace.vectors.method if workspace.active_model else None
    if suffix == ARPA_SUFFIX and workspace.opened:
        settings = workspace.ngram
    data = {"files": files, "settings": settings.to_json() if settings else None}
    return CommandOutput(data, tr("Saved {files}", files=", ".join(files)), [*notes, *loss_notes])


def _check_lost_models(workspace: Workspace, output_path: Path) -> list[str]:
    """Return a note on the project's models that retokenising removed; refuse to replace their only copy."""
    if workspace.saved_workspace is None or workspace.project_path is None:
        return []
    lost_models = find_lost_models(workspace.saved_workspace, workspace)
    if not lost_models:
        return []
    names = quote_model_names(lost_models)
    project = workspace.project_path.name
    if is_same_file(workspace.project_path, output_path):
        raise UserError(
            Message(
                "These reading settings would remove {names} from {project}. Give -o another name.",
                names=names,
                project=project,
            )
        )
    return [Message("Left in {project}, with the earlier tokens: {names}.", project=project, names=names)]
