"""The named, learned and part models that a revision of the source removes."""

from collections.abc import Iterable

from embexplorer.workspace.model_entry import ModelEntry
from embexplorer.workspace.workspace import Workspace


def list_models_at_risk(workspace: Workspace) -> list[ModelEntry]:
    """Return the pinned models that depend on the tokens, and so do not survive retokenising."""
    return [entry for entry in workspace.models if entry.is_pinned and not entry.is_imported]


def find_lost_models(original: Workspace, revised: Workspace) -> list[ModelEntry]:
    """Return the models at risk in `original` whose vectors `revised` lacks."""
    retained_vectors = {entry.vectors for entry in revised.models}
    return [entry for entry in list_models_at_risk(original) if entry.vectors not in retained_vectors]


def quote_model_names(entries: Iterable[ModelEntry]) -> str:
    """Return the names of `entries`, quoted because a name may contain commas."""
    return ", ".join(f"“{entry.name}”" for entry in entries)
