"""Delivery of import notes as Python warnings."""

import warnings
from collections.abc import Iterable

from embexplorer.core.control_characters import escape_control_characters


class InputWarning(UserWarning):
    """Part of a file was skipped, changed or doubtful."""


def warn_about_input(notes: Iterable[str]) -> None:
    """Issue an InputWarning for each of `notes`, attributed to the caller of the API function."""
    for note in notes:
        warnings.warn(escape_control_characters(note), InputWarning, stacklevel=3)
