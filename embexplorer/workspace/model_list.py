"""How a workspace's list of models grows: the name of a new entry, and the entries that it evicts."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from embexplorer.core.messages import Message, join_messages
from embexplorer.core.settings import get_spec
from embexplorer.vectors.model import Method
from embexplorer.workspace.model_entry import ModelEntry

MAX_UNPINNED_MODELS = 8


def append_model(models: Sequence[ModelEntry], entry: ModelEntry) -> tuple[ModelEntry, ...]:
    """Return `models` followed by `entry`, whose name gets a number, as in "SVD (2)", if it is in use.

    Removes duplicates of `entry`, and all but the newest MAX_UNPINNED_MODELS unpinned `models`.
    """
    evicted = [existing for existing in models if not existing.is_pinned][:-MAX_UNPINNED_MODELS]
    retained = [
        existing
        for existing in models
        if existing not in evicted and not _is_duplicate_model(existing, entry)
    ]
    used_names = {existing.name for existing in retained}
    names = itertools.chain([entry.name], (f"{entry.name} ({number})" for number in itertools.count(2)))
    return (*retained, replace(entry, name=next(name for name in names if name not in used_names)))


def create_model_name(method: Method) -> Message:
    """Return the title and the non-default settings of `method`. A translation uses the settings' labels."""
    changes = [
        Message("{label} {value}", label=get_spec(type(method), name).label, value=value).replace_english(
            f"{name.replace('_', ' ')} {value}"
        )
        for name, value in method.get_changes().items()
    ]
    return join_messages([method.title, *changes], ", ")


def _is_duplicate_model(existing: ModelEntry, added: ModelEntry) -> bool:
    """Return whether `added` has the same vectors as `existing` and may replace it.

    Equal settings give equal vectors unless training was stopped early, which the notes record.
    """
    if added.reference is not None:
        return existing.reference == added.reference and not existing.is_user_named
    if existing.is_user_named or added.is_imported or not existing.has_same_part(added):
        return False
    return existing.vectors.method == added.vectors.method and existing.vectors.notes == added.vectors.notes
