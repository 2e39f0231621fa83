"""Training that a command needs before its query."""

from argparse import Namespace

from embexplorer.cli.workspace_builder import find_unused_flags
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.workspace.inputs import NETWORK_IDS
from embexplorer.workspace.model_entry import format_imported_model_id
from embexplorer.workspace.workspace import Workspace


def prepare_vectors(workspace: Workspace, arguments: Namespace) -> tuple[Workspace, list[str]]:
    """Train the method unless a model is active. Return the workspace, and the notes to print."""
    if workspace.active_model is None:
        for missing in workspace.missing_models:
            if missing.is_active and not arguments.method:  # other vectors must not answer instead
                raise UserError(missing.reference.describe_absence())
        workspace = workspace.train_and_add_model()
    return workspace, [*describe_unused_flags(arguments), *workspace.vectors.notes]


def prepare_language_model(workspace: Workspace, arguments: Namespace) -> tuple[Workspace, list[str]]:
    """Train the network if the language model needs one. Return the workspace, and the notes to print."""
    needs_network = workspace.view.sentence.model_id in NETWORK_IDS
    if needs_network and workspace.active_model is None:
        workspace = workspace.train_and_add_model()
    for missing in workspace.missing_models:
        if format_imported_model_id(missing.name) == workspace.view.sentence.model_id:
            raise UserError(missing.reference.describe_absence())
    flag_notes = describe_unused_flags(arguments, workspace.language_model_id)
    return workspace, [*flag_notes, *workspace.language_model().notes]


def describe_unused_flags(arguments: Namespace, language_model_id: str = "") -> list[str]:
    """Return a note for each flag that does not affect that language model or, without one, the vectors."""
    flags = find_unused_flags(arguments, language_model_id)
    return [Message("{flag} has no effect on this result.", flag=flag) for flag in flags]
