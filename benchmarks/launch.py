"""Time and peak memory from launch to four filled panels, beside an earlier release.

    python benchmarks/launch.py [CORPUS] [--baseline DIRECTORY] [--first] [--runs N] [--repeat-corpus N]
        [--vocabulary N] [--cache DIRECTORY]

It needs a display, such as `xvfb-run -a -s "-screen 0 1920x1080x24"`. Each figure is the median of the runs,
with the CPU time in brackets. Python's bytecode is compiled beforehand, as it is by an installation.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from embexplorer.corpus.io.compression import open_decompressed

PROBE_PATH = Path(__file__).with_name("launch_probe.py")
EVENTS = {"visible": "Visible window", "usable": "Accepts input", "filled": "Four filled panels"}


def launch_program(source_tree: Path, directory: Path, cache: Path, sources: list[str]) -> dict[str, float]:
    """Launch the program in `source_tree` with the kernel cache `cache`, and return its measurements."""
    with tempfile.TemporaryDirectory() as preferences:
        environment = os.environ | {
            "PYTHONPATH": str(source_tree),
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": str(directory / "bytecode"),
            "NUMBA_CACHE_DIR": str(cache),
            "XDG_CONFIG_HOME": preferences,
            "XDG_STATE_HOME": preferences,
        }
        command = [sys.executable, PROBE_PATH, str(time.time()), *sources]
        return json.loads(subprocess.check_output(command, env=environment, cwd=preferences))


def repeat_corpus(path: Path, repeat_count: int, output_path: Path) -> None:
    """Write the text of `path` to `output_path` `repeat_count` times."""
    with open_decompressed(path) as file:
        text = file.read()
    with output_path.open("wb") as output:
        output.writelines([text] * repeat_count)


def write_random_corpus(word_count: int, output_path: Path) -> None:
    """Write `word_count` words, each 6 times, in random order: the worst case for the SVD."""
    words = [f"w{index}" for index in range(word_count)] * 6
    random.Random(0).shuffle(words)
    lines = (" ".join(words[start : start + 20]) for start in range(0, len(words), 20))
    output_path.write_text("\n".join(lines), encoding="utf-8")


def print_medians(name: str, runs: list[dict[str, float]]) -> None:
    """Print the median of each measurement of `runs`, under the heading `name`."""
    medians = {key: statistics.median(run[key] for run in runs) for key in runs[0]}
    print(name)
    for key, label in EVENTS.items():
        print(f"  {label:<20} {medians[key]:6.2f} s ({medians[f'{key}_cpu']:.2f} s)")
    print(f"  {'Longest frame':<20} {1000 * medians['longest_frame']:6.0f} ms")
    print(f"  {'Peak memory':<20} {medians['peak_bytes'] / 1e9:6.2f} GB", flush=True)


def main() -> None:
    """Launch each side in turn, after one launch that is not measured."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", nargs="?", type=Path, help="a text file; by default, the default corpus")
    parser.add_argument("--baseline", type=Path, help="the source tree of the release to compare with")
    parser.add_argument("--first", action="store_true", help="start each run with an empty kernel cache")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--repeat-corpus", type=int, default=1, help="open this many copies of CORPUS")
    parser.add_argument("--vocabulary", type=int, help="open this many distinct words instead of CORPUS")
    parser.add_argument("--cache", type=Path, help="a directory that keeps compiled code between commands")
    arguments = parser.parse_args()
    source_trees = [Path(__file__).parents[1], *filter(None, [arguments.baseline])]
    with tempfile.TemporaryDirectory() as temporary_name:
        temporary_directory = Path(temporary_name)
        directory = (arguments.cache or temporary_directory).absolute()
        sources = []
        if arguments.corpus:
            sources.append(str(temporary_directory / "corpus.txt"))
            repeat_corpus(arguments.corpus, arguments.repeat_corpus, Path(sources[0]))
        elif arguments.vocabulary:
            sources.append(str(temporary_directory / "corpus.txt"))
            write_random_corpus(arguments.vocabulary, Path(sources[0]))
        for source_tree in map(Path.absolute, source_trees):
            cache = directory / source_tree.name
            launch_program(source_tree, directory, cache, [])
            runs = []
            for _ in range(arguments.runs):
                if arguments.first:
                    cache = Path(tempfile.mkdtemp(dir=temporary_directory))
                runs.append(launch_program(source_tree, directory, cache, sources))
            print_medians(str(source_tree), runs)


if __name__ == "__main__":
    main()
