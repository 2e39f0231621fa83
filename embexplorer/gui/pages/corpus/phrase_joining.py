"""The undoable edit that joins phrases, for the Phrases tab and the reader."""

from collections.abc import Sequence
from functools import partial

from embexplorer.core.messages import PluralMessage
from embexplorer.gui.services import Services
from embexplorer.workspace.phrase_edits import join_phrases


def request_join(services: Services, spellings: Sequence[str]) -> None:
    """Retokenise the corpus with `spellings` as words, once the loss of any trained models is confirmed."""
    label = PluralMessage("Join {count:,} phrase", "Join {count:,} phrases", len(spellings))
    load_workspace = partial(join_phrases, services.store.workspace, spellings)
    services.requests.confirm_revision.emit(partial(services.tasks.open_workspace, load_workspace, label))
