"""The import notes of everything in a workspace that was read from the user's files."""

from embexplorer.corpus.import_notes import get_reading_notes, summarise_import
from embexplorer.corpus.source import Source
from embexplorer.workspace.examples import EXAMPLE_PREFIX
from embexplorer.workspace.workspace import Workspace


def list_imported_sources(workspace: Workspace) -> tuple[Source, ...]:
    """Return the opened source unless it is an unchanged example, and the held-out and test text."""
    opened = workspace.opened
    is_example = bool(workspace.origin) and workspace.origin[0].startswith(EXAMPLE_PREFIX)
    if is_example and opened is not None and not get_reading_notes(opened):
        opened = None
    return tuple(source for source in (opened, workspace.held_out, workspace.test_text) if source is not None)


def collect_import_notes(workspace: Workspace) -> list[str]:
    """Return the import notes of the sources and of the imported models of `workspace`."""
    notes = [note for source in list_imported_sources(workspace) for note in summarise_import(source)]
    notes += [missing.reference.describe_absence() for missing in workspace.missing_models]
    return notes + [note for model in workspace.imported_models for note in model.vectors.notes]
