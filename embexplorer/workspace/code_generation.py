"""Generation of the Python script or the command that reproduces a workspace's active models.

Automatic settings are written with their resolved values, so the results do not depend on the defaults.
"""

import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.core.settings import Settings
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.document_filter import FilteredCorpus
from embexplorer.corpus.extraction import extract_documents
from embexplorer.corpus.source import Source
from embexplorer.vectors.model import Method
from embexplorer.workspace.examples import EXAMPLES, Example
from embexplorer.workspace.inputs import MIXTURE_IDS, NETWORK_IDS, NGRAM_MODEL_ID
from embexplorer.workspace.word_lists import BUILT_IN_LISTS, format_word_list
from embexplorer.workspace.workspace import Workspace

_EMPTY_EXAMPLE = Example(Message("No example"), "")
_CLEANING_NAMES = ("split_at", "remove_pattern")


def generate_python(workspace: Workspace) -> str:
    """Return a script that assigns the word vectors to `vectors` and the language model to `model`."""
    source = workspace.opened
    lines = ["import embexplorer as ee", ""]
    if source is not None:
        if source.as_table() is not None and not workspace.origin:
            lines.insert(0, "import numpy")
        lines.append(f"corpus = {_format_source_expression(workspace, source)}")
    training_name = "corpus"
    filtered_documents = workspace.documents
    training_documents = _get_model_documents(workspace)
    if training_documents is not None and training_documents != filtered_documents:
        training_name = "training_corpus"
        lines.append(f"training_corpus = {_format_selection(training_documents)}")
    if filtered_documents is not None and filtered_documents.document_filter:
        lines.append(f"corpus = {_format_selection(filtered_documents)}")
    held_out_argument = ""
    if workspace.held_out is not None and workspace.corpus is not None:
        lines.append(f"held_out = ee.load({workspace.held_out.name!r}, reading=corpus.reading)")
        held_out_argument = ", held_out"
    if expression := _format_vectors_expression(workspace, training_name, held_out_argument):
        lines.append(f"vectors = {expression}")
    if expression := _format_language_model_expression(workspace, f"corpus{held_out_argument}"):
        lines.append(f"model = {expression}")
    return "\n".join(lines) + "\n"


def generate_command(workspace: Workspace) -> str:
    """Return a `train` command that saves a project, which every other command accepts as its source."""
    if not workspace.origin:
        raise UserError(
            Message("A command needs a file, and this was typed in or edited. Copy it as Python instead.")
        )
    method = _get_active_method(workspace)
    example = _get_origin_example(workspace)
    flag_values: dict[str, Any] = {}
    corpus = workspace.corpus
    if corpus is not None:
        flag_values |= _get_explicit_values(corpus.unresolved_reading, example.reading)
        flag_values |= _get_explicit_values(workspace.ngram, example.ngram)
        flag_values["held_out"] = None if workspace.held_out is None else workspace.held_out.name
    if method is not None:
        method_values = _get_explicit_values(method, [*example.method, *flag_values])
        flag_values |= {"method": method.name, **method_values}
        if _get_reproducible_model_id(workspace) in MIXTURE_IDS.values():
            flag_values["mixture"] = True
    elif workspace.opened is not None and workspace.active_model is not None:
        reference = workspace.active_model.reference
        flag_values["model"] = workspace.vectors.name if reference is None else reference.source
    arguments = ["embexplorer", "train", *workspace.origin, *_format_part_flags(workspace)]
    arguments += [*_format_flags(flag_values), "-o", "model.embx"]
    return " ".join(map(_quote_argument, arguments))


def _get_active_method(workspace: Workspace) -> Method | None:
    """Return the active model's method or, without an active model, the one that Train would use."""
    if workspace.active_model is not None:
        return workspace.vectors.method
    return None if workspace.opened is None else workspace.method


def _get_reproducible_model_id(workspace: Workspace) -> str:
    """Return the selected language model's id, or the n-gram's if it needs an inactive neural model."""
    model_id = workspace.language_model_id
    method = _get_active_method(workspace)
    if model_id in NETWORK_IDS and (method is None or method.name != NETWORK_IDS[model_id]):
        return NGRAM_MODEL_ID
    return model_id


def _get_model_documents(workspace: Workspace) -> FilteredCorpus | None:
    """Return the active model's documents, or else the filtered ones. A random part raises UserError."""
    entry = workspace.active_model
    if entry is None or entry.is_imported or workspace.documents is None:
        return workspace.documents
    if entry.split is not None and not entry.document_filter.rules:
        raise UserError(
            Message(
                "No rule selects the documents of “{name}”. Save the project to keep it.", name=entry.name
            )
        )
    return workspace.get_training_documents(entry)


def _is_selected_by_rules(documents: FilteredCorpus) -> bool:
    """Return whether the filter's rules give the same documents with the metadata of the original files."""
    unedited = FilteredCorpus(documents.corpus.replace_edited_columns({}), documents.document_filter)
    if documents.document_filter.excluded or not unedited.is_valid():
        return False
    return bool((unedited.mask == documents.mask).all())


def _format_selection(documents: FilteredCorpus) -> str:
    """Return an expression that selects `documents` from the variable `corpus`."""
    if not documents.document_filter:
        return "corpus"
    if _is_selected_by_rules(documents):
        return f"ee.part_of(corpus, {', '.join(map(repr, documents.document_filter.rules))})"
    return f"corpus.select_documents({documents.indices.tolist()})"


def _format_part_flags(workspace: Workspace) -> Iterator[str]:
    documents = _get_model_documents(workspace)
    if documents is None:
        return
    if not _is_selected_by_rules(documents):
        raise UserError(
            Message("A command cannot repeat exclusions or metadata edits. Copy it as Python instead.")
        )
    for rule in documents.document_filter.rules:
        yield from _format_flags({"part": rule})


def _get_origin_example(workspace: Workspace) -> Example:
    """Return the example that `workspace` was opened from, or one that sets nothing."""
    return EXAMPLES.get("".join(workspace.origin), _EMPTY_EXAMPLE)


def _find_file_path(workspace: Workspace, name: str) -> str:
    """Return the path in `origin` that ends with `name`. For a file imported later, only `name` is known."""
    return next((path for path in workspace.origin if path.endswith(name)), str(name))


def _get_explicit_values(settings: Settings, overridden_names: Iterable[str]) -> dict[str, Any]:
    """Return the non-default values of `settings`, and those of `overridden_names`, which others set."""
    names = {*settings.get_changes(), *overridden_names}
    return {name: value for name, value in settings.get_values().items() if name in names}


def _format_source_expression(workspace: Workspace, source: Source) -> str:
    """Return an expression that loads `source` from its origin or, without one, contains its data."""
    corpus = source.as_corpus()
    reading_values = {}
    if corpus is not None:
        reading_values = _get_explicit_values(
            corpus.unresolved_reading, _get_origin_example(workspace).reading
        )
    if workspace.origin:
        arguments = [*map(repr, workspace.origin), *_format_keywords(reading_values)]
        return f"ee.load({', '.join(arguments)})"
    if corpus is not None:
        return _format_corpus_literal(corpus, reading_values)
    table = source.as_table()
    assert table is not None
    counts = f"numpy.array({table.counts.tolist()})"
    return f"ee.CountTable({str(table.name)!r}, {table.rows!r}, {table.columns!r}, {counts})"


def _format_corpus_literal(corpus: Corpus, reading_values: dict[str, Any]) -> str:
    """Return an expression that contains the texts of `corpus`. They are cleaned, so no pattern is passed."""
    texts = extract_documents(corpus).texts if corpus.is_part else corpus.texts
    contents = list(texts.iter_contents())
    if texts.is_single_text:
        arguments = [repr(contents[0])]
    else:
        arguments = [repr(contents), f"names={list(texts.names)!r}", f"metadata={dict(texts.metadata)!r}"]
    arguments += [
        f"{name}={value!r}" for name, value in reading_values.items() if name not in _CLEANING_NAMES
    ]
    return f"ee.Corpus.from_texts({', '.join(arguments)})"


def _format_vectors_expression(workspace: Workspace, corpus_name: str, held_out_argument: str) -> str:
    """Return the expression for the active vectors, fitted to the variable `corpus_name`, or ""."""
    method = _get_active_method(workspace)
    if method is not None:
        arguments = corpus_name + held_out_argument if method.uses_held_out else corpus_name
        return f"{_format_constructor(method)}.fit({arguments})"
    if workspace.active_model is not None:
        if reference := workspace.active_model.reference:
            return f"ee.load({reference.source!r})"
        return f"ee.load_vectors({_find_file_path(workspace, workspace.vectors.name)!r})"
    return ""


def _format_language_model_expression(workspace: Workspace, fit_arguments: str) -> str:
    """Return the expression for the selected language model, or "" if there is none."""
    model_id = _get_reproducible_model_id(workspace)
    if model_id in MIXTURE_IDS:
        return "vectors.language_model"
    if model_id in NETWORK_IDS:
        ngram_model = (
            f"{_format_constructor(workspace.get_language_model_inputs().ngram)}.fit({fit_arguments})"
        )
        return f"ee.Mixture.of(vectors.language_model, {ngram_model})"
    for imported in workspace.imported_language_models:
        if imported.model_id == model_id:
            if imported.reference is not None:
                return f"ee.load({imported.reference.source!r})"
            return f"ee.load_arpa({_find_file_path(workspace, imported.name)!r})"
    if workspace.corpus is not None:
        return f"{_format_constructor(workspace.ngram)}.fit({fit_arguments})"
    return ""


def _format_constructor(settings: Settings) -> str:
    return f"ee.{type(settings).__name__}({', '.join(_format_keywords(settings.get_changes()))})"


def _format_keywords(values: Mapping[str, Any]) -> Iterator[str]:
    """Yield `values` as Python keyword arguments, with a built-in word list given by its name."""
    for name, value in values.items():
        if isinstance(value, Settings):
            yield f"{name}={_format_constructor(value)}"
        elif isinstance(value, tuple) and format_word_list(value, name) in BUILT_IN_LISTS:
            yield f"{name}={format_word_list(value, name)!r}"
        else:
            yield f"{name}={value!r}"


def _format_flags(values: Mapping[str, Any]) -> Iterator[str]:
    """Yield `values` as command-line arguments, omitting those that are None."""
    for name, value in values.items():
        flag_name = name.replace("_", "-")
        if isinstance(value, bool):
            yield f"--{flag_name}" if value else f"--no-{flag_name}"
        elif isinstance(value, Settings):
            yield from (f"--{flag_name}", value.name, *_format_flags(value.get_changes()))
        elif value is not None:
            text = format_word_list(value, name) if isinstance(value, tuple) else str(value)
            if text.startswith("-"):  # as a separate argument, it would be parsed as a flag
                yield f"--{flag_name}={text}"
            else:
                yield from (f"--{flag_name}", text)


def _quote_argument(argument: str) -> str:
    """Quote `argument` for this platform's shell."""
    if sys.platform != "win32":
        return shlex.quote(argument)
    if re.fullmatch(r"[\w.:\\/-]+", argument):
        return argument
    return '"' + argument.replace('"', '\\"') + '"'
