"""Checks of a command's output path against everything that the command reads."""

from argparse import Namespace
from pathlib import Path

from embexplorer.cli.flags import get_given_values
from embexplorer.corpus.reading import Reading
from embexplorer.storage.destinations import validate_destination
from embexplorer.workspace.project import PROJECT_SUFFIX


def validate_output(path: Path, arguments: Namespace) -> None:
    """Raise UserError if `path` is unwritable or an input. A project may be updated, except with --part."""
    is_project_update = arguments.command == "train" and path.suffix.lower() == PROJECT_SUFFIX
    sources = [] if is_project_update and not arguments.part else arguments.source
    word_lists = [
        value for value in get_given_values(arguments, [Reading]).values() if isinstance(value, str)
    ]
    validate_destination(path, filter(None, [*sources, *word_lists, arguments.model, arguments.held_out]))
