"""Export of tables to spreadsheets, as a CSV file or as clipboard text."""

import codecs
import csv
import io
import math
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from embexplorer.core import progress
from embexplorer.core.messages import translate
from embexplorer.storage.atomic import write_atomically

_FORMULA_PREFIX = re.compile(r"\s*[-=+@＝＋－＠]|[\t\r]")
_NUMBER_PATTERN = re.compile(r"[-+]?(\d[\d,]*\.?\d*|\.\d+)([eE][-+]?\d+)?%?")


class Table(NamedTuple):
    """Column headings, and rows whose cells are strings, messages, numbers or None."""

    columns: Sequence[str]
    rows: Sequence[Sequence[object]]


def write_csv(table: Table, path: Path) -> None:
    """Write `table` to `path` as UTF-8 with a byte-order mark, which Excel needs to detect the encoding.

    Programs read the file, so messages stay in English whatever the interface language.
    """
    with write_atomically(path) as file:
        dump_csv(table, file)


def dump_csv(table: Table, file: IO[bytes]) -> None:
    """Write `table` to the binary `file`, as `write_csv` does."""
    _write_table(table, codecs.getwriter("utf-8-sig")(file), str)


def format_clipboard_text(table: Table) -> str:
    """Return `table` as tab-separated text in the interface language, which spreadsheets paste into cells."""
    buffer = io.StringIO()
    _write_table(table, buffer, translate, delimiter="\t", lineterminator="\n")
    return buffer.getvalue()


def _write_table(table: Table, file: Any, format_text: Callable[[str], str], **dialect: Any) -> None:
    """Write the headings and rows to the text stream `file`. `dialect` is passed to `csv.writer`."""
    writer = csv.writer(file, **dialect)
    writer.writerow(_format_cell(heading, format_text) for heading in table.columns)
    for row_index, row in enumerate(table.rows):
        progress.report_progress(row_index, len(table.rows))
        writer.writerow(_format_cell(value, format_text) for value in row)


def _format_cell(value: object, format_text: Callable[[str], str]) -> str:
    """Return `value` as text: empty for None and NaN, and escaped if a spreadsheet would evaluate it."""
    if value is None or (isinstance(value, float | np.floating) and math.isnan(value)):
        return ""
    if isinstance(value, float | np.floating) and math.isinf(value):
        return "Inf" if value > 0 else "-Inf"  # the spelling that both R and pandas parse
    text = format_text(value) if isinstance(value, str) else str(value)
    if _FORMULA_PREFIX.match(text) and not _NUMBER_PATTERN.fullmatch(text):
        return "'" + text
    return text
