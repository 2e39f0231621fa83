"""Edits that make phrases count as single words."""

from collections.abc import Iterable

from embexplorer.analysis.phrases import PhraseSettings, discover_phrases
from embexplorer.core.messages import Message
from embexplorer.workspace.edits import retokenise_workspace
from embexplorer.workspace.workspace import Workspace

FINDING_PHRASES = Message("Finding phrases")


def join_phrases(workspace: Workspace, spellings: Iterable[str]) -> Workspace:
    """Return `workspace` retokenised with `spellings` added to its phrases, or unchanged if none is new."""
    reading = workspace.require_corpus(FINDING_PHRASES).reading
    phrases = tuple(dict.fromkeys([*reading.phrases, *spellings]))
    return (
        workspace
        if phrases == reading.phrases
        else retokenise_workspace(workspace, reading.replace(phrases=phrases))
    )


def join_discovered_phrases(workspace: Workspace) -> Workspace:
    """Return `workspace` with every phrase joined that the default settings discover in its documents."""
    candidates = discover_phrases(workspace.require_corpus(FINDING_PHRASES), PhraseSettings())
    return join_phrases(workspace, (candidate.spelling for candidate in candidates))
