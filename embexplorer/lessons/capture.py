"""Conversion of a workspace into the table of a step that reproduces it."""

from typing import Any

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.core.settings import Settings, get_specs
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.reading import Reading
from embexplorer.lessons.embedded import serialise_content, serialise_documents
from embexplorer.lessons.lesson import StepSetup
from embexplorer.workspace.examples import EXAMPLE_PREFIX, get_example
from embexplorer.workspace.inputs import NGRAM_MODEL_ID
from embexplorer.workspace.view import find_option
from embexplorer.workspace.workspace import Workspace

TomlTable = dict[str, Any]


def capture_step(workspace: Workspace, origin: StepSetup | None = None) -> tuple[TomlTable, TomlTable | None]:
    """Return the set-up and view keys of a step that shows `workspace`, and the corpus to embed, if any.

    `origin` is the set-up of the lesson step that opened the corpus, if one did.
    """
    _validate_workspace(workspace)
    step, corpus_table = _capture_source(workspace, origin)
    method = workspace.vectors.method
    assert method is not None
    # The requested method keeps its automatic settings automatic, so it is preferred if it gave the model.
    is_requested = workspace.select_method(workspace.method).active_model is workspace.active_model
    step["method"] = serialise_settings(workspace.method if is_requested else method)
    step["ngram"] = serialise_settings(workspace.ngram)
    view = workspace.view.to_json()
    if origin is not None or workspace.origin[:1] == (step.get("corpus"),):
        view = _override_example_view(view, step.get("corpus", ""))
    step["view"] = view
    return step, corpus_table


def serialise_settings(settings: Settings, base: Settings | None = None) -> TomlTable:
    """Return the name of `settings`, and its values that differ from those of `base` or the defaults."""
    table: TomlTable = {"name": settings.name} if settings.name else {}
    for spec in get_specs(type(settings)):
        value = getattr(settings, spec.name)
        if value is not None and value != (spec.default if base is None else getattr(base, spec.name)):
            table[spec.key] = serialise_settings(value) if spec.is_nested else value
    return table


def _validate_workspace(workspace: Workspace) -> None:
    """Raise UserError if `workspace` shows something that a step cannot set up again."""
    workspace.require_source(Message("A lesson step"))
    entry = workspace.active_model
    if entry is None or not workspace.is_trained_on_source(entry):
        raise UserError(
            Message("A step trains its model on the current documents. Press Train, then add the step.")
        )
    if workspace.language_model_id != NGRAM_MODEL_ID and entry.vectors.language_model is None:
        raise UserError(
            Message("A step has one trained model. Make the Sentence panel's model active, or choose N-gram.")
        )
    if workspace.held_out is not None or workspace.test_text is not None:
        raise UserError(Message("A step cannot store held-out or test text. Remove it, then add the step."))
    if workspace.view.layout.page == "compare" and workspace.view.comparison.tab == "models":
        raise UserError(Message("A step has one trained model, so it cannot compare two."))


def _capture_source(workspace: Workspace, origin: StepSetup | None) -> tuple[TomlTable, TomlTable | None]:
    source = workspace.require_source(Message("A lesson step"))
    corpus = source.as_corpus()
    name = origin.corpus if origin else "".join(workspace.origin)
    is_edited = bool(workspace.document_filter.excluded or (corpus and corpus.edited_columns))
    if name.startswith(EXAMPLE_PREFIX) and not is_edited and workspace.project_path is None:
        step: TomlTable = {"corpus": name}
        if rules := [*(origin.part if origin else ()), *workspace.document_filter.rules]:
            step["part"] = rules
        if corpus is not None:
            example_reading = Reading.from_json(get_example(name).reading)
            whole = workspace.require_documents().corpus
            step["reading"] = serialise_settings(whole.unresolved_reading, example_reading)
        return step, None
    credit = {"credit": workspace.credit} if workspace.credit else {}
    if corpus is None:
        count_table = source.as_table()
        assert count_table is not None
        return {}, credit | serialise_content(count_table)
    reading, table = _embed_corpus(corpus)
    return {"reading": serialise_settings(reading)}, credit | table


def _embed_corpus(corpus: Corpus) -> tuple[Reading, TomlTable]:
    """Return the settings and the table that reproduce `corpus`, without any text that it leaves out."""
    reading = corpus.reading.replace(
        encoding=None, text_column=None, sheet=None, split_at=None, remove_pattern=None
    )
    if corpus.original_numbers is None and not corpus.edited_columns:
        return reading, serialise_content(corpus.texts)
    return reading.replace(documents="files"), serialise_documents(corpus)


def _override_example_view(view: TomlTable, corpus_name: str) -> TomlTable:
    """Add the default of each option that the example sets and `view` does not, since a step inherits it."""
    if not corpus_name.startswith(EXAMPLE_PREFIX):
        return view
    defaults = {key: find_option(key)[1].default for key in get_example(corpus_name).view}
    return {key: value for key, value in defaults.items() if value is not None} | view
