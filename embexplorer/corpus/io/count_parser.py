"""Detection and parsing of count tables in grids of cells."""

import math
import re
import unicodedata
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from embexplorer.core import progress
from embexplorer.core.messages import Message
from embexplorer.corpus.count_table import CountTable, CountTableError

Cells = Sequence[Sequence[str]]

_TOTAL_LABELS = ("total", "totals", "sum", "all", "grand total", "合計", "總計", "合计", "总计")
_MAX_MEAN_LABEL_BYTES = 40  # longer labels indicate documents
_SAMPLE_ROW_COUNT = 200

_NUMERIC_PATTERN = re.compile(r"[-−+]?[.,]?\d[\d.,'’\s]*(?:[eE][-+]?\d+)?")
# Integers that have a thousands separator, by separator.
_GROUPED_PATTERNS = {mark: re.compile(rf"[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+") for mark in ".,"}


def is_numeric(cell: str) -> bool:
    """Return whether `cell` looks like a number in any common notation."""
    return bool(_NUMERIC_PATTERN.fullmatch(cell.strip()))


def is_count_table(cells: Cells) -> bool:
    """Return whether the rows `cells` have short labels in the first column and mostly numbers elsewhere."""
    body = cells[1:_SAMPLE_ROW_COUNT]
    label_bytes = sum(len(row[0].encode(errors="replace")) for row in body)
    if not body or label_bytes > _MAX_MEAN_LABEL_BYTES * len(body):
        return False
    columns = [list(filter(str.strip, column)) for column in zip_longest(*body, fillvalue="")][1:]
    return any(columns) and all(2 * sum(map(is_numeric, column)) >= len(column) for column in columns)


def parse_count_table(name: str, cells: Cells) -> CountTable:
    """Parse the rows `cells` as a table called `name`, or raise CountTableError.

    The first row holds the contexts and the first column the words. An empty cell is 0. Empty rows and
    columns, and a final row or column of totals, are removed.
    """
    rows = [[cell.strip() for cell in row] for row in cells if any(map(str.strip, row))]
    all_columns = zip_longest(*rows, fillvalue="")
    columns = [column for index, column in enumerate(all_columns) if index == 0 or any(column)]
    if len(rows) < 2 or len(columns) < 2:
        raise CountTableError(
            Message(
                "{name} needs words in its first column, contexts in its first row, and counts.", name=name
            )
        )
    words = columns[0][1:]
    contexts = tuple(column[0] for column in columns[1:])
    count_columns = [column[1:] for column in columns[1:]]
    counts = _parse_columns(count_columns)
    invalid_indices = np.argwhere(~(np.isfinite(counts) & (counts >= 0)))
    if len(invalid_indices):
        row_index, column_index = invalid_indices[0]
        cell = count_columns[column_index][row_index]
        raise CountTableError(
            Message(
                "In {name}, row “{word}”, column “{context}” holds “{cell}”. {remedy}",
                name=name,
                word=words[row_index],
                context=contexts[column_index],
                cell=cell,
                remedy=_describe_remedy(cell),
            )
        )
    if _has_total_row(words, counts):
        words = words[:-1]
        counts = counts[:-1]
    if _has_total_row(contexts, counts.T):
        contexts = contexts[:-1]
        counts = counts[:, :-1]
    return CountTable(name, words, contexts, np.ascontiguousarray(counts))


def _parse_columns(columns: Cells) -> np.ndarray:
    """Return the values of `columns` with shape (rows, columns). Each distinct string is parsed once."""
    distinct_cells: set[str] = set()
    for column in columns:
        progress.check_cancelled()
        distinct_cells.update(column)
    decimal_mark = _detect_decimal_mark(distinct_cells)
    values = {cell: _parse_number(cell, decimal_mark) for cell in distinct_cells}
    return np.column_stack([np.fromiter(map(values.__getitem__, column), float) for column in columns])


def _describe_remedy(cell: str) -> Message:
    """Return the advice for correcting the invalid `cell`."""
    if _GROUPED_PATTERNS["."].fullmatch(cell):
        return Message(
            "That value is ambiguous: write {integer} or {decimal}.",
            integer=cell.replace(".", ""),
            decimal=f"{cell}0",
        )
    return Message("A count must be a finite number >= 0.")


def _detect_decimal_mark(cells: set[str]) -> str:
    """Return the decimal mark that one of `cells` uses unambiguously, as in 0.5 or 2,25, or ""."""
    for mark in ".,":
        fraction_pattern = re.compile(rf".*[{mark}]\d+")
        grouped_pattern = _GROUPED_PATTERNS[mark]
        if any(fraction_pattern.fullmatch(cell) and not grouped_pattern.fullmatch(cell) for cell in cells):
            return mark
    return ""


def _parse_number(cell: str, decimal_mark: str) -> float:
    """Return the value of `cell`, or NaN if it is invalid or ambiguous (1.234 with no `decimal_mark`)."""
    text = re.sub(r"[\s'’](?=\d{3}\b)", "", unicodedata.normalize("NFKC", cell))
    if not text:
        return 0.0
    if not decimal_mark and _GROUPED_PATTERNS["."].fullmatch(text):
        return math.nan
    decimal_mark = decimal_mark or "."
    thousands_separator = "." if decimal_mark == "," else ","
    integer_part, _, fraction_part = text.partition(decimal_mark)
    if _GROUPED_PATTERNS[thousands_separator].fullmatch(integer_part):
        integer_part = integer_part.replace(thousands_separator, "")
    try:
        return float(f"{integer_part}.{fraction_part}" if decimal_mark in text else integer_part)
    except ValueError:
        return math.nan


def _has_total_row(labels: Sequence[str], counts: np.ndarray) -> bool:
    """Return whether the last row of `counts` is labelled as a total and equals the sum of the others."""
    has_total_label = len(labels) > 2 and labels[-1].lower() in _TOTAL_LABELS
    return has_total_label and np.allclose(counts[-1], counts[:-1].sum(axis=0))
