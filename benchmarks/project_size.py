"""The size of a project after a split by party on the default corpus, and its times to save and to open.

    python benchmarks/project_size.py [--baseline DIRECTORY]

DIRECTORY is the source tree of release 1.0.1. Each side runs in its own process; times are the best of 5.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

from embexplorer.workspace import splitting
from embexplorer.workspace.project import open_project, save_project

RULES = ("party=Democratic", "party=Republican")


def build_workspace() -> Any:
    """Return the default corpus with its default model and the four models of the split."""
    if hasattr(splitting, "add_split"):
        from embexplorer.workspace.loading import open_workspace

        workspace = open_workspace(["example:sotu"])
        workspace = workspace.add_model(workspace.train_model(workspace.method))
        return splitting.add_split(
            workspace, splitting.train_split(workspace.opened, workspace.method, RULES)
        )
    from embexplorer.workspace.opening import open_workspace  # release 1.0.1

    workspace = open_workspace(["example:sotu"]).trained()
    return splitting.with_split(workspace, splitting.train_split(workspace.opened, workspace.method, RULES))


def format_times(function: Callable[[], object]) -> str:
    """Return the least wall-clock time and the least CPU time of `function`."""
    wall_seconds = min(timeit.repeat(function, number=1, repeat=5))
    cpu_seconds = min(timeit.repeat(function, timer=time.process_time, number=1, repeat=5))
    return f"{wall_seconds:.3f} s (CPU {cpu_seconds:.3f} s)"


def main() -> None:
    """Measure the importable release, and then the baseline."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--baseline", type=Path)
    arguments = parser.parse_args()
    workspace = build_workspace()
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "split.embx"
        print(Path(splitting.__file__).parents[2])
        print(f"  Save {format_times(lambda: save_project(workspace, path))}")
        print(f"  Open {format_times(lambda: open_project(path))}")
        print(f"  Size {path.stat().st_size / 1e6:.1f} MB", flush=True)
    if arguments.baseline:
        environment = os.environ | {"PYTHONPATH": str(arguments.baseline)}
        subprocess.run([sys.executable, __file__], env=environment, check=True)


if __name__ == "__main__":
    main()
