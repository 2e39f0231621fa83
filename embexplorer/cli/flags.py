"""Command-line flags, generated from the declarations of the settings."""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from embexplorer.core.messages import Message, tr, translate
from embexplorer.core.settings import Settings, SettingSpec, get_specs
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.stop_lists import STOP_LISTS
from embexplorer.language.ngram.model import NGram
from embexplorer.language.ngram.smoothers import SMOOTHERS
from embexplorer.workspace.methods import METHODS

SpecsByOwner = dict[str, SettingSpec]  # one setting's declaration in each class that has it

_PATTERN_KEYS = ("split_at", "remove_pattern")


class _AppendLine(argparse.Action):
    """Joins the values of a repeated flag with line breaks."""

    def __call__(
        self, parser: Any, namespace: argparse.Namespace, values: Any, option_string: Any = None
    ) -> None:
        previous = getattr(namespace, self.dest)
        setattr(namespace, self.dest, f"{previous}\n{values}" if previous else values)


def add_setting_flags(parser: argparse.ArgumentParser) -> None:
    """Add a flag for every setting. One that is not given is None, so the source's own value applies."""
    method_specs = _group_specs(METHODS)
    ngram_specs = _group_specs([NGram])
    for name in method_specs.keys() & ngram_specs.keys():
        method_specs[name]["n-grams"] = ngram_specs.pop(name)[NGram.name]

    reading = parser.add_argument_group(tr("reading"))
    _add_flags(reading, _group_specs([Reading]))
    reading.add_argument(
        "--detect-phrases",
        action="store_true",
        help=Message("Count each phrase that the phrases command lists as one word."),
    )
    reading.add_argument(
        "--part",
        metavar="RULE",
        action="append",
        help=Message('Use only some documents, such as "year<1900". Repeat it for several rules.'),
    )

    vectors = parser.add_argument_group(tr("vectors"))
    method_names = [method.name for method in METHODS]
    vectors.add_argument(
        "--method", choices=method_names, help=Message("How vectors are made. Default: svd.")
    )
    vectors.add_argument(
        "--model",
        metavar="FILE",
        type=Path,
        help=Message(
            "Vectors, an ARPA file, a model's directory or pretrained:NAME, to use beside a corpus."
        ),
    )
    _add_flags(vectors, method_specs)

    language = parser.add_argument_group(tr("language model"))
    _add_flags(language, ngram_specs | _group_specs(SMOOTHERS))
    language.add_argument(
        "--held-out", metavar="FILE", type=Path, help=Message("Text to tune on, instead of a sample.")
    )
    language.add_argument(
        "--mixture",
        action="store_true",
        help=Message("Mix the neural model, or the transformer, with the n-gram model."),
    )


def get_flags(classes: Iterable[type[Settings]]) -> dict[str, str]:
    """Return the flag of each setting of `classes`, by the setting's Python name."""
    return {spec.name: spec.flag for cls in classes for spec in get_specs(cls)}


def get_given_values(arguments: argparse.Namespace, classes: Iterable[type[Settings]]) -> dict[str, Any]:
    """Return the values that `arguments` gives for settings of `classes`, by Python name."""
    flags = get_flags(classes)
    return {name: value for name, value in vars(arguments).items() if name in flags and value is not None}


def _group_specs(classes: Iterable[type[Settings]]) -> dict[str, SpecsByOwner]:
    groups: dict[str, SpecsByOwner] = {}
    for cls in classes:
        for spec in get_specs(cls):
            groups.setdefault(spec.name, {})[cls.name] = spec
    return groups


def _add_flags(argument_group: Any, spec_groups: dict[str, SpecsByOwner]) -> None:
    for specs in spec_groups.values():
        spec = next(iter(specs.values()))
        choices = [getattr(choice, "name", choice) for other in specs.values() for choice in other.choices]
        options = _get_argparse_options(spec, list(dict.fromkeys(choices)))
        argument_group.add_argument(spec.flag, dest=spec.name, help=_format_help(specs), **options)


def _get_argparse_options(spec: SettingSpec, choices: list[str]) -> dict[str, Any]:
    """Return the keywords of `add_argument` for `spec`. `const` is the value of a flag given without one."""
    if spec.value_type is bool:
        return {"action": argparse.BooleanOptionalAction}
    if spec.key == "stop_words":
        return {"metavar": "LIST", "nargs": "?", "const": "auto"}
    if spec.key in _PATTERN_KEYS:
        return {"metavar": "PATTERN", "action": _AppendLine}
    if spec.value_type is tuple:
        return {"metavar": "LIST"}
    if "none" in choices:
        first_active_choice = next(choice for choice in choices if choice != "none")
        return {"choices": choices, "nargs": "?", "const": first_active_choice}
    if spec.key == "language":
        return {"choices": choices, "metavar": "CODE"}
    if choices:
        return {"choices": choices}
    return {"type": spec.value_type, "metavar": {int: "N", float: "X"}.get(spec.value_type, "NAME")}


def _format_help(specs: SpecsByOwner) -> str:
    """Join the help of all `specs`. Classes that give a flag the same meaning share one sentence."""
    owners_by_help: dict[str, list[str]] = {}
    for owner, spec in specs.items():
        owners_by_help.setdefault(f"{translate(spec.help)} {_describe_values(spec)}".strip(), []).append(
            owner
        )
    sentences = (
        f"[{', '.join(owners)}] {text}" if any(owners) else text for text, owners in owners_by_help.items()
    )
    return " ".join(sentences).replace("%", "%%")


def _describe_values(spec: SettingSpec) -> str:
    if spec.value_type is tuple:
        if spec.key == "stop_words":
            return tr(
                "LIST is auto (the language's list), {names}, a file with an entry on each line, "
                "or comma-separated entries.",
                names=", ".join(STOP_LISTS),
            )
        return tr("LIST is a file with an entry on each line, or comma-separated entries.")
    if spec.key in _PATTERN_KEYS:
        return tr("It may be repeated.")
    if spec.value_type is bool:
        return ""
    default = Message("automatic") if spec.default is None else getattr(spec.default, "name", spec.default)
    return tr("Default: {default}.", default=default)
