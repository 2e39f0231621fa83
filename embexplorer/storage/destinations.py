"""Validation of an output path, which callers run before a long computation."""

import itertools
import os
from collections.abc import Iterable
from pathlib import Path

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message

# Outputs that are never read as text, so they may be replaced inside a corpus's directory.
_NON_TEXT_SUFFIXES = (".embx", ".vec", ".bin", ".arpa", ".png", ".svg")


def validate_destination(path: Path, input_paths: Iterable[str | Path] = ()) -> None:
    """Raise UserError if `path` cannot be written, or would replace a file that `input_paths` include."""
    if not path.parent.is_dir():
        raise UserError(
            Message(
                "Cannot save {path}: there is no directory {directory}. Create it, or save elsewhere.",
                path=str(path),
                directory=str(path.parent),
            )
        )
    if path.is_dir():
        raise UserError(Message("Cannot save {path}: it is a directory. Name a file.", path=str(path)))
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise UserError(Message("Cannot save {path}: it is read-only. Save elsewhere.", path=str(path)))
    if path.is_file() and any(_includes_file(input_path, path) for input_path in input_paths):
        raise UserError(
            Message("Cannot save {path}: that would replace an input. Choose another name.", path=str(path))
        )


def is_same_file(first: str | Path, second: Path) -> bool:
    """Return whether both paths exist and name one file, even through a link or in another letter case."""
    try:
        return Path(first).expanduser().samefile(second)
    except (OSError, RuntimeError, ValueError):  # `first` may be any text, such as a list of words
        return False


def find_unused_path(path: Path) -> Path:
    """Return the first of NAME.png, NAME-2.png, NAME-3.png, ... that does not exist, for `path` NAME.png."""
    numbered_paths = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(other for other in itertools.chain([path], numbered_paths) if not os.path.lexists(other))


def _includes_file(input_path: str | Path, path: Path) -> bool:
    """Return whether reading `input_path`, a file or a directory, reads the file `path`."""
    directories = () if path.suffix.lower() in _NON_TEXT_SUFFIXES else path.resolve().parents
    return any(is_same_file(input_path, candidate) for candidate in (path, *directories))
