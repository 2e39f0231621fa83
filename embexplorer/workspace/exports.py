"""Export of a workspace in the format that the path's suffix selects."""

from pathlib import Path

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.language.model import LanguageModel
from embexplorer.storage.arpa.writer import write_arpa
from embexplorer.storage.atomic import write_atomically
from embexplorer.storage.destinations import validate_destination
from embexplorer.storage.vector_files import VECTOR_WRITERS, validate_companion_file, write_vectors
from embexplorer.workspace.project import PROJECT_SUFFIX, save_project
from embexplorer.workspace.workspace import Workspace

ARPA_SUFFIX = ".arpa"
EXPORT_SUFFIXES = (PROJECT_SUFFIX, *VECTOR_WRITERS, ARPA_SUFFIX)


def validate_export_path(path: Path) -> str:
    """Return the lower-case suffix of `path`; raise UserError if it is unknown or `path` is unusable.

    Call this before a long training run too, so that a mistyped path does not waste it.
    """
    suffix = path.suffix.lower()
    if suffix not in EXPORT_SUFFIXES:
        raise UserError(
            Message(
                "Cannot tell the format of {name}. End the name with one of {suffixes}.",
                name=path.name,
                suffixes=", ".join(EXPORT_SUFFIXES),
            )
        )
    validate_destination(path)
    validate_companion_file(path)
    return suffix


def export_workspace(workspace: Workspace, path: Path) -> tuple[Path, ...]:
    """Write the project, the active vectors or the selected language model; return the paths written."""
    suffix = validate_export_path(path)
    if suffix == PROJECT_SUFFIX:
        save_project(workspace, path)
        return (path,)
    if suffix == ARPA_SUFFIX:
        return export_language_model(workspace.language_model(), path)
    return write_vectors(workspace.vectors, path)


def export_language_model(model: LanguageModel, path: Path) -> tuple[Path, ...]:
    """Write `model` to `path` in ARPA format; return the paths written."""
    with write_atomically(path) as file:
        write_arpa(model, file)
    return (path,)
