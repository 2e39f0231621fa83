"""Builds a workspace from parsed arguments. Flags override the source's own settings."""

from argparse import Namespace
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from embexplorer.cli.flags import get_flags, get_given_values
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.core.settings import Settings, find_by_name
from embexplorer.corpus.document_filter import DocumentFilter
from embexplorer.corpus.reading import Reading
from embexplorer.language.neural.method import Neural
from embexplorer.language.ngram.model import NGram
from embexplorer.language.ngram.smoothers import SMOOTHERS
from embexplorer.vectors.methods.ppmi import PPMI
from embexplorer.workspace.edits import resolve_method_choice, switch_smoother
from embexplorer.workspace.examples import DEFAULT_EXAMPLE
from embexplorer.workspace.inputs import MIXTURE_IDS, NGRAM_MODEL_ID
from embexplorer.workspace.loading import import_model_file, load_evaluation_text, open_workspace
from embexplorer.workspace.methods import METHODS
from embexplorer.workspace.phrase_edits import join_discovered_phrases
from embexplorer.workspace.word_lists import expand_word_lists
from embexplorer.workspace.workspace import Workspace

SettingsType = TypeVar("SettingsType", bound=Settings)

_FLAGS = get_flags([*METHODS, NGram, *SMOOTHERS])
# Valid with any method: n-gram models have these settings too, and most methods' results ignore the threads.
_COMMON_NAMES = (get_flags(METHODS).keys() & get_flags([NGram]).keys()) | {"threads"}
# Settings of the n-gram model, unless --method names a method that has them.
_UNIT_NAMES = {"unit", "merges"}


def build_workspace(arguments: Namespace) -> Workspace:
    """Open the source and apply the flags. If they describe a model that it lacks, none is active."""
    return apply_flags(open_source(arguments), arguments)


def open_source(arguments: Namespace) -> Workspace:
    """Open the source with the reading settings of `arguments`."""
    reading = expand_word_lists(get_given_values(arguments, [Reading]))
    return open_workspace(arguments.source or [DEFAULT_EXAMPLE], reading)


def apply_flags(workspace: Workspace, arguments: Namespace) -> Workspace:
    """Apply the remaining flags of `arguments` to the opened `workspace`."""
    if arguments.detect_phrases:
        workspace = join_discovered_phrases(workspace)
    if arguments.model:
        workspace = import_model_file(workspace, arguments.model, arguments.encoding)
    if arguments.held_out:
        held_out = load_evaluation_text(
            workspace.require_corpus(Message("--held-out")).reading, arguments.held_out
        )
        workspace = replace(workspace, held_out=held_out)
    if arguments.part:
        workspace = _select_part(workspace, arguments.part)
    workspace = _apply_method_flags(workspace, arguments)
    return _apply_language_model_flags(workspace, arguments)


def find_unused_flags(arguments: Namespace, language_model_id: str = "") -> list[str]:
    """Return the given flags that do not affect that language model or, without one, the vectors."""
    if language_model_id in MIXTURE_IDS.values():
        return []
    method_names = _get_method_values(arguments).keys()
    ngram_names = get_given_values(arguments, [NGram, *SMOOTHERS]).keys()
    names = method_names - ngram_names if language_model_id == NGRAM_MODEL_ID else ngram_names - method_names
    return sorted(_FLAGS[name] for name in names)


def _get_method_values(arguments: Namespace) -> dict[str, Any]:
    """Return the values that `arguments` gives for settings of any method, by Python name."""
    named_methods = [method for method in METHODS if method.name == arguments.method]
    ngram_names = _UNIT_NAMES - get_flags(named_methods).keys()
    return {
        name: value for name, value in get_given_values(arguments, METHODS).items() if name not in ngram_names
    }


def _select_part(workspace: Workspace, rules: Sequence[str]) -> Workspace:
    """Replace the filter with `rules`. A model that was trained on other documents becomes inactive."""
    workspace.require_corpus(Message("--part"))
    workspace = workspace.set_filter(DocumentFilter(tuple(rules)))
    entry = workspace.active_model
    if entry is None or entry.is_imported:
        return workspace
    return workspace.select_method(workspace.method)


def _apply_method_flags(workspace: Workspace, arguments: Namespace) -> Workspace:
    if arguments.mixture and arguments.method not in (None, *MIXTURE_IDS):
        raise UserError(
            Message(
                "--mixture mixes a neural model or transformer with n-grams. Leave out --method {name}.",
                name=arguments.method,
            )
        )
    method_name = arguments.method or (Neural.name if arguments.mixture else None)
    method = resolve_method_choice(workspace, method_name)
    ignored_names = _COMMON_NAMES - method.get_values().keys()
    values = {
        name: value for name, value in _get_method_values(arguments).items() if name not in ignored_names
    }
    if not method_name and not values:
        return workspace
    if arguments.command == "cell":  # it reports PMI whatever the method is
        matrix_values = {name: values.pop(name) for name in get_flags([PPMI]).keys() & values.keys()}
        method = _apply_values(method, values, METHODS, "--method")
        return replace(
            workspace, method=PPMI.from_values(method.get_values() | matrix_values), active_model=None
        )
    return workspace.select_method(_apply_values(method, values, METHODS, "--method"))


def _apply_language_model_flags(workspace: Workspace, arguments: Namespace) -> Workspace:
    ngram_values = get_given_values(arguments, [NGram])
    smoother_values = get_given_values(arguments, SMOOTHERS)
    if arguments.smoother:
        workspace = switch_smoother(workspace, find_by_name(SMOOTHERS, arguments.smoother))
    smoother = _apply_values(workspace.ngram.smoother, smoother_values, SMOOTHERS, "--smoother")
    workspace = replace(workspace, ngram=workspace.ngram.replace(**ngram_values | {"smoother": smoother}))
    if arguments.mixture:
        return workspace.update_view(sentence={"model_id": MIXTURE_IDS[workspace.method.name]})
    if arguments.method in MIXTURE_IDS:
        return workspace.update_view(sentence={"model_id": arguments.method})
    if smoother_values or ngram_values.keys() - (_COMMON_NAMES - _UNIT_NAMES):
        first_flag = _FLAGS[next(iter(smoother_values | ngram_values))]
        workspace.require_corpus(Message("{flag}", flag=first_flag))
        return workspace.update_view(sentence={"model_id": NGRAM_MODEL_ID})
    return workspace


def _apply_values(
    settings: SettingsType, values: Mapping[str, Any], classes: Sequence[type[SettingsType]], class_flag: str
) -> SettingsType:
    """Return `settings` with `values`. If it lacks one, the error names the `classes` that have it."""
    if unsupported_names := values.keys() - settings.get_values().keys():
        name = min(unsupported_names)
        raise UserError(
            Message(
                "{flag} does not apply to {option} {name}. Leave it out, or use {option} {alternatives}.",
                flag=_FLAGS[name],
                option=class_flag,
                name=settings.name,
                alternatives="|".join(cls.name for cls in classes if name in get_flags([cls])),
            )
        )
    return settings.replace(**values)
