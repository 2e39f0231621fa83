"""The CPU time to read many small files, tables and deeply nested HTML, without tokenising them.

    python benchmarks/reading.py [TABLE...] [--baseline DIRECTORY]

The inputs are made from the default corpus. DIRECTORY is a checkout of release 1.0, which is timed on the
same files.
"""

import argparse
import csv
import itertools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import embexplorer as ee

FILE_COUNT = 5000
ROW_COUNT = 100_000
SHEET_ROW_COUNT = 20_000
TAG_COUNT = 30_000

_TIMING_PROGRAM = """
import pathlib, pkgutil, sys, time, timeit
from embexplorer.corpus.reading import Reading
read = pkgutil.resolve_name(sys.argv[1])
paths = [pathlib.Path(sys.argv[2])]
print(min(timeit.repeat(lambda: read(paths, Reading()), "import gc; gc.enable()", time.process_time, 4, 1)))
"""


def write_inputs(directory: Path) -> list[Path]:
    """Write the inputs to `directory`, and return their paths."""
    import openpyxl

    sentences = [" ".join(words) + "." for words in ee.load("example:sotu").iter_sentences()]
    files = directory / f"{FILE_COUNT} files"
    files.mkdir()
    for index in range(FILE_COUNT):
        (files / f"{index}.txt").write_text(" ".join(sentences[8 * index : 8 * index + 8]), "utf-8")
    rows = [("id", "group", "year", "text")]
    for index, sentence in zip(range(ROW_COUNT), itertools.cycle(sentences)):
        rows.append((str(index), "abcde"[index % 5], str(1900 + index % 100), sentence[:60]))
    table = directory / f"{ROW_COUNT} rows.csv"
    with table.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(rows)
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for row in rows[: SHEET_ROW_COUNT + 1]:
        sheet.append(row)
    spreadsheet = directory / f"{SHEET_ROW_COUNT} rows.xlsx"
    workbook.save(spreadsheet)
    page = directory / f"{TAG_COUNT} stray end tags.html"
    page.write_text("<div>a " * TAG_COUNT + "</span>b " * TAG_COUNT, "utf-8")
    return [files, table, spreadsheet, page]


def measure_reading(checkout: Path, function_name: str, path: Path) -> float:
    """Return the least CPU time in seconds that the function of the package in `checkout` takes on `path`."""
    command = [sys.executable, "-c", _TIMING_PROGRAM, function_name, str(path.absolute())]
    environment = {**os.environ, "PYTHONPATH": str(checkout.absolute())}
    return float(subprocess.check_output(command, cwd=checkout, env=environment))


def main() -> None:
    """Print the times of each input."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", nargs="*", type=Path)
    parser.add_argument("--baseline", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        for path in [*write_inputs(Path(directory)), *arguments.tables]:
            seconds = measure_reading(
                Path(__file__).parents[1], "embexplorer.corpus.io.files:read_paths", path
            )
            line = f"{path.name}: {seconds:.2f} s"
            if arguments.baseline:
                baseline = measure_reading(arguments.baseline, "embexplorer.corpus.files:read", path)
                line += f"; release 1.0: {baseline:.2f} s"
            print(line, flush=True)


if __name__ == "__main__":
    main()
