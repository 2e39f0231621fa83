"""Word lists as one argument: a built-in list's name, a file path, or comma-separated entries."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.core.settings import get_specs
from embexplorer.corpus.io.files import read_word_list
from embexplorer.corpus.reading import Reading
from embexplorer.corpus.stop_lists import LANGUAGE_STOP_LIST, STOP_LISTS

BUILT_IN_LISTS = {
    **STOP_LISTS,
    "+".join(STOP_LISTS): sum(STOP_LISTS.values(), ()),
    "auto": (LANGUAGE_STOP_LIST,),
}

_UNESCAPED_COMMA = re.compile(r"(?<!\\),")
_PATH_PATTERN = re.compile(r"[^,]*(/[^,]*|\.(txt|csv|tsv|lst|dic|gz))", re.IGNORECASE)


def expand_word_lists(reading: Mapping[str, Any]) -> dict[str, Any]:
    """Return `reading`, fields of Reading, with each list that is given as a string or path parsed."""
    list_names = {spec.name for spec in get_specs(Reading) if spec.value_type is tuple}
    expanded = dict(reading)
    for name, value in reading.items():
        if name in list_names and isinstance(value, str | Path):
            expanded[name] = parse_word_list(str(value), name)
    return expanded


def parse_word_list(argument: str, setting_name: str) -> tuple[str, ...]:
    r"""Return the entries that `argument` gives for `setting_name`: 'a, b\,c' becomes ('a', 'b,c')."""
    if setting_name == "stop_words" and argument in BUILT_IN_LISTS:
        return BUILT_IN_LISTS[argument]
    if argument and os.path.exists(argument):  # noqa: PTH110 - Path.exists raises for an overlong name
        return read_word_list(Path(argument))
    if _PATH_PATTERN.fullmatch(argument):
        raise UserError(
            Message(
                "There is no file called {path}. Check the name; to list it as an entry, add a comma.",
                path=argument,
            )
        )
    entries = (entry.replace("\\,", ",").strip() for entry in _UNESCAPED_COMMA.split(argument))
    return tuple(entry for entry in entries if entry)


def format_word_list(entries: Sequence[str], setting_name: str) -> str:
    """Return the argument that `parse_word_list` parses into `entries` for `setting_name`."""
    if setting_name == "stop_words":
        for name, words in BUILT_IN_LISTS.items():
            if set(words) == set(entries):
                return name
    argument = ",".join(entry.replace(",", "\\,") for entry in entries)
    # Without a comma, a single entry could be parsed as a path or as the name of a built-in list.
    return argument if len(entries) > 1 else argument + ","
