"""The registry of bundled example corpora, read from resources/corpora/examples.toml."""

import tomllib
from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.count_table import CountTable
from embexplorer.corpus.io.files import read_paths
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.text_buffer import TextBuffer
from embexplorer.workspace.state_of_the_union import read_state_of_the_union

EXAMPLE_PREFIX = "example:"
DEFAULT_EXAMPLE = EXAMPLE_PREFIX + "sotu"
UNEDITED_DEFAULT_EXAMPLE = DEFAULT_EXAMPLE + "-unedited"  # opens by name, but is not listed

_CORPORA_DIRECTORY = Path(str(files("embexplorer.resources") / "corpora"))


@dataclass(frozen=True)
class Example:
    """A bundled corpus, with the settings and the view (as stored keys) that it opens with."""

    title: Message
    credit: str
    file: str = ""  # empty for the default corpus, which the sotu package supplies
    reading: dict[str, Any] = field(default_factory=dict)
    method: dict[str, Any] = field(default_factory=dict)
    ngram: dict[str, Any] = field(default_factory=dict)
    view: dict[str, Any] = field(default_factory=dict)
    keep_editorial_text: bool = False  # of the default corpus
    is_listed: bool = True  # in the corpus chooser

    def read_content(self, reading: Reading) -> TextBuffer | CountTable:
        """Read the example's texts or counts with the file settings of `reading`."""
        name = str(self.title)
        if not self.file:
            return read_state_of_the_union(name, self.keep_editorial_text)
        content = read_paths([_CORPORA_DIRECTORY / self.file], reading.replace(encoding="utf-8"))
        return replace(content, name=name)


def _load_examples() -> dict[str, Example]:
    tables = tomllib.loads((_CORPORA_DIRECTORY / "examples.toml").read_text(encoding="utf-8"))
    return {
        EXAMPLE_PREFIX + name: Example(
            **{**table, "title": Message(table["title"]), "credit": Message(table["credit"])}
        )
        for name, table in tables.items()
    }


EXAMPLES = _load_examples()


def get_example(name: str) -> Example:
    """Return the example called `name`, such as "example:john"."""
    if name == UNEDITED_DEFAULT_EXAMPLE:
        return replace(EXAMPLES[DEFAULT_EXAMPLE], keep_editorial_text=True)
    if name not in EXAMPLES:
        raise UserError(
            Message("There is no {name}. The examples are {names}.", name=name, names=", ".join(EXAMPLES))
        )
    return EXAMPLES[name]
