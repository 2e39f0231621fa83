"""The built-in word lists for the association test."""

import tomllib
from functools import cache
from importlib import resources
from typing import NamedTuple

from embexplorer.core.messages import Message


class AssociationLists(NamedTuple):
    """Four comma-separated lists: the attributes A and B, and the targets X and Y."""

    title: str
    left: str
    right: str
    left_targets: str
    right_targets: str


@cache
def load_association_lists() -> tuple[AssociationLists, ...]:
    """Return the built-in tests."""
    resource = resources.files("embexplorer.resources") / "word-lists" / "association.toml"
    tests = tomllib.loads(resource.read_text(encoding="utf-8"))["tests"]
    return tuple(AssociationLists(**{**test, "title": Message(test["title"])}) for test in tests)
