"""Descriptions of the work that is in no file, and that replacing a workspace would lose."""

from embexplorer.core.messages import Message
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.source import Source
from embexplorer.corpus.stop_lists import STOP_LISTS
from embexplorer.gui.services import Services
from embexplorer.gui.services.tasks import TaskRunner
from embexplorer.workspace.examples import EXAMPLES
from embexplorer.workspace.workspace import Workspace


def list_items(tasks: TaskRunner, workspace: Workspace) -> list[Message]:
    """Describe the parts of `workspace` that are in no file and cannot be recreated quickly."""
    saved_workspace = workspace.saved_workspace or Workspace()
    source = workspace.opened
    items = []
    if source is not None and not workspace.origin and source is not saved_workspace.opened:
        items.append(_describe_typed_source(source))
    elif workspace.project_path and workspace.has_unsaved_changes:
        items.append(Message("Your changes to {name}", name=workspace.project_path.name))
    elif workspace.project_path is None:
        items += _list_corpus_edits(workspace)
    saved_vectors = [model.vectors for model in saved_workspace.models]
    for model in workspace.models:
        is_valuable = model.is_user_named or tasks.is_slow_model(model.vectors)
        if is_valuable and model.vectors not in saved_vectors:
            items.append(Message("The model “{name}”", name=model.name))
    return items


def list_current_items(services: Services) -> list[Message]:
    """Describe what replacing the current workspace would lose, including a running training."""
    state = services.store.state
    if state.is_lesson_workspace:
        return []
    items = list_items(services.tasks, state.workspace)
    if services.tasks.is_slow_training_running:
        items.append(Message("The training under way (Save stops it and keeps it)"))
    return items


def list_inactive_workspaces(services: Services) -> list[tuple[Workspace, list[Message]]]:
    """Return the suspended workspace and the class texts that have unsaved items, each with those items."""
    state = services.store.state
    suspended = state.suspended_workspace or Workspace()
    items = list_items(services.tasks, suspended)
    work = [(suspended, [Message("{item}, from before the lesson", item=item) for item in items])]
    for workspace in state.class_workspaces:
        if not workspace.has_same_tokens(state.workspace):
            items = list_items(services.tasks, workspace)
            work.append((workspace, [Message("{item}, during a lesson", item=item) for item in items]))
    return [(workspace, items) for workspace, items in work if items]


def _describe_typed_source(source: Source) -> Message:
    if source.as_corpus() is None:
        return Message("The table that you typed, pasted or edited")
    return Message("The text that you typed, pasted or edited")


def _list_corpus_edits(workspace: Workspace) -> list[Message]:
    """Describe what the user has added to the opened files or example."""
    if workspace.documents is None:
        return []
    corpus = workspace.documents.corpus
    example = EXAMPLES.get("".join(workspace.origin))
    initial_reading = Reading.from_json({} if example is None else example.reading)
    items = []
    if _get_custom_entries(corpus.reading) - _get_custom_entries(initial_reading):
        items.append(Message("Your stop words, phrases and spellings"))
    if corpus.edited_columns:
        items.append(Message("Your changes to the metadata"))
    if workspace.document_filter.excluded:
        items.append(Message("Your choice of documents to exclude"))
    return items


def _get_custom_entries(reading: Reading) -> set[str]:
    """Return the entries of the word lists of `reading`, without the built-in stop words."""
    return set(reading.stop_words).difference(*STOP_LISTS.values()).union(reading.phrases, reading.spellings)
