"""Snapshots of a workspace for recovery after a crash. They are private, so they keep absolute paths."""

from dataclasses import replace
from pathlib import Path

from embexplorer.core import progress
from embexplorer.core.messages import Message
from embexplorer.core.validation import report_damage
from embexplorer.storage.project.migrations import FORMAT_VERSION, migrate_tree
from embexplorer.storage.project.snapshots import SnapshotDirectory
from embexplorer.workspace.project import deserialise_workspace, serialise_workspace
from embexplorer.workspace.workspace import Workspace


def save_snapshot(workspace: Workspace, directory: SnapshotDirectory) -> None:
    """Replace the snapshot in `directory` with `workspace`."""
    project_path = workspace.project_path
    private_values = {
        "version": FORMAT_VERSION,
        "title": workspace.name if project_path is None else project_path.name,
        "origin": workspace.origin,
        "project_path": None if project_path is None else str(project_path),
    }
    directory.write_tree(serialise_workspace(workspace) | private_values)


def load_snapshot(directory: SnapshotDirectory) -> Workspace:
    """Return the workspace in `directory`, which counts as unsaved. Raises UserError if it is damaged."""
    progress.start_stage(Message("Recovering your work"))
    tree = directory.read_tree()
    with report_damage(Message("set of settings")):
        project_path = None if tree["project_path"] is None else Path(tree["project_path"])
    return replace(deserialise_workspace(migrate_tree(tree)), project_path=project_path)
