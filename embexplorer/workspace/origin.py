"""The stored form of a workspace's origin, which has no directories and so no user names."""

import os
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

from embexplorer.workspace.examples import EXAMPLE_PREFIX


def strip_directories(origin: Iterable[str]) -> tuple[str, ...]:
    """Return the example names and the last component of each path, whichever system wrote it."""
    return tuple(item if item.startswith(EXAMPLE_PREFIX) else PureWindowsPath(item).name for item in origin)


def locate_origin(origin: Iterable[str], directory: Path) -> tuple[str, ...]:
    """Return `origin` with an absolute path for each name that exists in `directory`, the project's."""
    return tuple(
        str(directory / item) if item and os.path.lexists(directory / item) else item for item in origin
    )
