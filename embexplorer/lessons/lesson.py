"""Parsing of lesson files. They are only ever read as data; docs/teaching.md gives the format."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message, get_language
from embexplorer.corpus.reading import Reading
from embexplorer.language.ngram.model import NGram
from embexplorer.lessons.claims import Claim
from embexplorer.lessons.embedded import EMBEDDED_PREFIX, EmbeddedCorpus
from embexplorer.lessons.template import Template
from embexplorer.lessons.validation import KeyTypes, prefix_errors, require_strings, validate_keys
from embexplorer.storage.pretrained.catalogue import get_pretrained_model
from embexplorer.vectors.model import Method
from embexplorer.workspace.examples import EXAMPLE_PREFIX, get_example
from embexplorer.workspace.methods import deserialise_method
from embexplorer.workspace.view import View

BOARD_IDS = ("counting", "training")
PANEL_IDS = ("matrix", "map", "neighbours", "sentence", "explain", "passages")

_LESSON_DIRECTORY = Path(str(files("embexplorer.resources") / "lessons"))
_LESSON_KEY_TYPES: KeyTypes = {"title": str, "step": list, "corpora": dict}
_CONTENT_KEY_TYPES: KeyTypes = {"text": str, "try": str, "answer": str, "view": dict, "claims": list}
_STEP_KEY_TYPES: KeyTypes = {
    **dict.fromkeys(("title", "corpus", "board"), str),
    **_CONTENT_KEY_TYPES,
    **dict.fromkeys(("reading", "method", "ngram"), dict),
    "part": (str, list),
    "pretrained": (str, dict),
}


@dataclass(frozen=True)
class StepSetup:
    """A step's corpus and settings. Later steps inherit them, until one names another corpus."""

    corpus: str
    reading: Mapping[str, Any] = field(default_factory=dict)
    part: tuple[str, ...] = ()  # rules that must all hold
    method: Method | None = None  # None keeps the corpus's own
    ngram: NGram | None = None  # likewise
    embedded: EmbeddedCorpus | None = None  # the content, if `corpus` names one in the lesson file
    pretrained: str = ""  # the name of a downloaded model to activate; never inherited


@dataclass(frozen=True)
class Step:
    """One step of a lesson."""

    location: str  # the file name and the step number, for error messages
    title: str
    text: Template
    exercise: Template
    answer: Template
    claims: tuple[Claim, ...]
    setup: StepSetup
    view: Mapping[str, Any]  # by stored key
    board: str  # one of BOARD_IDS, or "" for the panels
    pretrained_step: "Step | None" = None  # this step with the pretrained model that it offers


@dataclass(frozen=True)
class Lesson:
    """A titled sequence of steps."""

    title: str
    steps: tuple[Step, ...]
    path: Path


def list_built_in_lessons(language: str | None = None) -> dict[str, Path]:
    """Return the path of each built-in lesson by name, in teaching order: 06-svd.toml is named svd.

    A file in the subdirectory `language` (by default the interface's) replaces the English one.
    """
    translations = _index_files(_LESSON_DIRECTORY / (language or get_language()))
    return {name: translations.get(name, path) for name, path in _index_files(_LESSON_DIRECTORY).items()}


def find_lesson(reference: str, language: str | None = None) -> tuple[Lesson, int]:
    """Return the lesson and the step index that `reference` names: 'svd', 'svd:3' or 'mine.toml:3'."""
    name, _, suffix = reference.rpartition(":")
    if name and suffix.isdecimal():
        step_number = int(suffix)
    else:
        name = reference
        step_number = 1
    built_in_paths = list_built_in_lessons(language)
    if name not in built_in_paths and not name.lower().endswith(".toml"):
        raise UserError(
            Message(
                "There is no lesson “{name}”. Give a .toml file, or one of {choices}.",
                name=name,
                choices=", ".join(built_in_paths),
            )
        )
    lesson = read_lesson(built_in_paths.get(name) or Path(name).expanduser())
    if not 1 <= step_number <= len(lesson.steps):
        raise UserError(
            Message(
                "“{title}” has steps 1 to {count}, and no step {number}.",
                title=lesson.title,
                count=len(lesson.steps),
                number=step_number,
            )
        )
    return lesson, step_number - 1


def read_lesson(path: Path) -> Lesson:
    """Parse and validate the lesson file at `path`."""
    return parse_lesson(read_lesson_data(path), path)


def read_lesson_data(path: Path) -> dict[str, Any]:
    """Return the TOML tables of the file at `path`, without validating them."""
    with prefix_errors(path.name):
        try:
            return tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except OSError as error:
            raise UserError(Message("It cannot be read ({reason}).", reason=error.strerror)) from error
        except (ValueError, RecursionError) as error:  # also invalid UTF-8, and an overlong integer
            raise UserError(Message("This is not TOML in UTF-8: {reason}.", reason=str(error))) from error


def parse_lesson(data: dict[str, Any], path: Path) -> Lesson:
    """Validate and convert `data`, the tables of the lesson file at `path`."""
    with prefix_errors(path.name):
        validate_keys(data, _LESSON_KEY_TYPES, required_keys=("title", "step"))
    corpora = {}
    for name, table in data.get("corpora", {}).items():
        with prefix_errors(Message("{file}, corpus “{name}”", file=path.name, name=name)):
            corpora[EMBEDDED_PREFIX + name] = EmbeddedCorpus.parse(name, table)
    steps: list[Step] = []
    for number, table in enumerate(data["step"], 1):
        location = Message("{file}, step {number}", file=path.name, number=number)
        with prefix_errors(location):
            if not isinstance(table, dict):
                raise UserError(Message("Begin each step with the line [[step]]."))
            validate_keys(table, _STEP_KEY_TYPES, required_keys=("title", "text"))
            setup = parse_setup(table, steps[-1].setup if steps else None, path.parent, corpora)
            steps.append(parse_step(location, table, setup))
    return Lesson(data["title"], tuple(steps), path.absolute())


def _index_files(directory: Path) -> dict[str, Path]:
    return {path.stem.lstrip("0123456789-"): path for path in sorted(directory.glob("*.toml"))}


def parse_step(location: str, table: Mapping[str, Any], setup: StepSetup) -> Step:
    """Convert the step `table`, whose keys have been validated. `location` names it in later errors."""
    if table.get("answer") and not table.get("try"):
        raise UserError(Message("“answer” needs a question in “try”."))
    view = table.get("view", {})
    for panel_id in View.from_json(view).layout.enlarged.split():
        if panel_id not in PANEL_IDS:
            choices = ", ".join(PANEL_IDS)
            raise UserError(
                Message(
                    "There is no panel “{name}”. The panels are {choices}.", name=panel_id, choices=choices
                )
            )
    board = table.get("board", "")
    if board and board not in BOARD_IDS:
        choices = ", ".join(BOARD_IDS)
        raise UserError(
            Message("There is no board “{name}”. The boards are {choices}.", name=board, choices=choices)
        )
    return Step(
        location=location,
        title=table["title"],
        text=Template.parse(table["text"]),
        exercise=Template.parse(table.get("try", "")),
        answer=Template.parse(table.get("answer", "")),
        claims=tuple(Claim.parse(str(claim)) for claim in table.get("claims", ())),
        setup=setup,
        view=view,
        board=board,
        pretrained_step=_parse_pretrained_step(location, table, setup),
    )


def _parse_pretrained_step(location: str, table: Mapping[str, Any], setup: StepSetup) -> Step | None:
    """Return the step `table` with the replacements under its key "pretrained", or None if it has none."""
    if "pretrained" not in table:
        return None
    offer = table["pretrained"]
    if isinstance(offer, str):
        offer = {"name": offer}
    validate_keys(offer, {"name": str, **_CONTENT_KEY_TYPES}, required_keys=("name",))
    # The step's claims, its board and its choice of language model concern its own model.
    content = {key: table[key] for key in ("title", "text", "try", "answer") if key in table}
    view = {key: value for key, value in table.get("view", {}).items() if key != "predictor"}
    content |= {**offer, "view": view | offer.get("view", {})}
    return parse_step(location, content, replace(setup, pretrained=get_pretrained_model(offer["name"]).name))


def parse_setup(
    table: Mapping[str, Any], setup: StepSetup | None, directory: Path, corpora: Mapping[str, EmbeddedCorpus]
) -> StepSetup:
    """Apply a step's `table` to the inherited `setup`. A corpus path is relative to `directory`."""
    corpus = table.get("corpus", "")
    if corpus.startswith(EXAMPLE_PREFIX):
        get_example(corpus)  # validates the name
        setup = StepSetup(corpus)
    elif corpus in corpora:
        setup = StepSetup(corpus, embedded=corpora[corpus])
    elif corpus.startswith(EMBEDDED_PREFIX):
        name = corpus.removeprefix(EMBEDDED_PREFIX)
        raise UserError(Message("The file has no table [corpora.{name}].", name=name))
    elif corpus:
        setup = StepSetup(str(directory / corpus))
    if setup is None:
        raise UserError(Message('The first step needs a corpus, such as corpus = "example:pets".'))
    changes: dict[str, Any] = {}
    if "reading" in table:
        Reading.from_json(table["reading"])  # validates the settings
        changes["reading"] = table["reading"]
    if "part" in table:
        rules = [table["part"]] if isinstance(table["part"], str) else table["part"]
        changes["part"] = tuple(filter(None, require_strings(rules, "part")))
    if "method" in table:
        _require_name(table["method"], "method", "svd")
        changes["method"] = deserialise_method(table["method"])
    if "ngram" in table:
        if "smoother" in table["ngram"]:
            _require_name(table["ngram"]["smoother"], "smoother", "katz")
        changes["ngram"] = NGram.from_json(table["ngram"])
    return replace(setup, **changes)


def _require_name(table: Any, key: str, example_name: str) -> None:
    if not isinstance(table, dict) or not isinstance(table.get("name"), str):
        example = f'{key} = {{ name = "{example_name}" }}'
        raise UserError(Message("The {key} needs a name, as in {example}.", key=key, example=example))
