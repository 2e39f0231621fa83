"""The readers for CSV and TSV, with delimiter detection."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice
from typing import Any

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.count_table import CountTable
from embexplorer.corpus.io.input_file import InputFile
from embexplorer.corpus.io.readers.headers import (
    SAMPLE_ROW_COUNT,
    Rows,
    find_header_row,
    has_content,
    is_text_heading,
)
from embexplorer.corpus.io.readers.tabular import parse_table
from embexplorer.corpus.text_buffer import Text

_NO_DELIMITER = "\x1f"  # is not expected in text, so the table has one column
_SAMPLE_LINE_COUNT = 300
_DECLARATION_PATTERN = re.compile(r'"?sep=(.)"?\s*')  # Excel's declaration of the delimiter
_DIGITS_PATTERN = re.compile(r"\d+")

csv.field_size_limit(2**31 - 1)  # a cell may contain a whole book


def read_csv(file: InputFile) -> list[Text] | CountTable:
    """Parse `file` as a delimited table, preferring commas."""
    return parse_table(file, read_rows(file, ",;\t|"))


def read_tsv(file: InputFile) -> list[Text] | CountTable:
    """Parse `file` as a delimited table, preferring tabs."""
    return parse_table(file, read_rows(file, "\t,;|"))


def read_rows(file: InputFile, delimiters: str) -> Rows:
    """Split `file` at the one of `delimiters` that gives the most regular rows. The first wins a tie."""
    remaining_lines = file.iter_lines()
    lines = list(islice(remaining_lines, _SAMPLE_LINE_COUNT))
    if lines and (declaration := _DECLARATION_PATTERN.fullmatch(lines[0])):
        delimiter = declaration[1]
        lines[0] = ""  # kept as a blank line, to preserve the line numbers
    else:
        delimiter = max(delimiters + _NO_DELIMITER, key=lambda candidate: _score_delimiter(lines, candidate))
    lines.extend(remaining_lines)
    # Spreadsheets quote the cells of a TSV file. Scripts usually do not, and then quotes are literal text.
    if delimiter == "\t" and not _has_valid_quoting(lines, delimiter):
        return _parse_lines(file, lines, delimiter, quoting=csv.QUOTE_NONE)
    return _parse_lines(file, lines, delimiter)


def _create_reader(lines: Iterable[str], delimiter: str, **dialect: Any) -> Any:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, **dialect)


def _parse_lines(file: InputFile, lines: list[str], delimiter: str, **dialect: Any) -> Rows:
    """Parse the `lines` of `file`, repairing rows with an unquoted delimiter or a stray quotation mark."""
    header = find_header_row(islice(_create_reader(lines, delimiter, **dialect), SAMPLE_ROW_COUNT))
    width = len(header)
    # The appended line becomes an empty row, unless it is inside an unclosed quoted cell.
    reader = _create_reader(chain(lines, ["\n"]), delimiter, **dialect)
    rows: Rows = []
    end = 0
    for row in reader:
        start = end
        end = reader.line_num
        if end - start > 1:
            is_closed = end <= len(lines)
            if line_rows := _split_merged_rows(lines[start:end], delimiter, width, rows, is_closed):
                file.add_note(Message("stray quotation marks were read as text."))
                rows += line_rows
                continue
            if not is_closed:
                raise UserError(
                    Message(
                        "A quotation mark in the row that begins on line {number:,} is never closed.",
                        number=start + 1,
                    )
                )
            if not _has_valid_quoting(lines[start:end], delimiter):
                file.add_note(
                    Message(
                        "lines {first:,} to {last:,} were read as one row; check their quotation marks.",
                        first=start + 1,
                        last=end,
                    )
                )
        elif len(row) > width > 1 and len(cells := _split_unspaced(lines[start], delimiter)) == width:
            file.add_note(Message("unquoted separators that a space follows were read as text."))
            row = cells
        rows.append(row)
        if len(rows) % 256 == 0:
            file.report_progress(end, len(lines))
    return rows


def _split_unspaced(line: str, delimiter: str) -> list[str]:
    """Split `line` at each `delimiter` that no space follows. One that a space follows is punctuation."""
    fragment_lists: list[list[str]] = []
    for fragment in next(csv.reader([line], delimiter=delimiter), []):
        if fragment_lists and fragment.startswith(" "):
            fragment_lists[-1].append(fragment)
        else:
            fragment_lists.append([fragment])
    return list(map(delimiter.join, fragment_lists))


def _split_merged_rows(
    lines: list[str], delimiter: str, width: int, previous_rows: Rows, is_closed: bool
) -> Rows:
    """Return a row for each of `lines` if a stray quotation mark merged them into one, and otherwise [].

    Each line must fill `width` cells. If the quoting is valid and `is_closed`, the lines could also be one
    cell with line breaks, so their first or last cells must resemble each other or those of `previous_rows`.
    """
    filled_lines = list(filter(str.strip, lines))
    if any(line.count(delimiter) < width - 1 for line in filled_lines):  # the usual case, without parsing
        return []
    rows = []
    for line in filled_lines:
        is_valid = _has_valid_quoting([line], delimiter)
        row = next(
            _create_reader([line], delimiter, quoting=csv.QUOTE_MINIMAL if is_valid else csv.QUOTE_NONE)
        )
        if len(row) > width:
            row = re.split(f"{re.escape(delimiter)}(?! )", line.rstrip("\n"))
        if len(row) < width:
            return []
        rows.append(row)
    if len(rows) < 2 or width not in map(len, rows):
        return []
    if not is_closed or not _has_valid_quoting(lines, delimiter) or delimiter == "\t":
        return rows
    for column in (0, -1):
        shapes = {_DIGITS_PATTERN.sub("0", row[column]) for row in rows}
        previous_cells = (row[column] for row in previous_rows[-_SAMPLE_LINE_COUNT:] if row)
        if all(shapes) and (len(shapes) == 1 or shapes.issubset(previous_cells)):
            return rows
    return []


def _has_valid_quoting(lines: list[str], delimiter: str) -> bool:
    quoted_lines = [line for line in lines if '"' in line]  # no other line opens or closes a cell
    try:
        for _ in _create_reader(quoted_lines, delimiter, strict=True):
            pass
    except csv.Error:
        return False
    return True


def _score_delimiter(lines: list[str], delimiter: str) -> float:
    """Return the fraction of rows that have the most common width, plus a bonus for a text heading.

    _NO_DELIMITER wins only if the first line is a text heading or all other delimiters give irregular rows.
    """
    if delimiter != _NO_DELIMITER and not any(delimiter in line for line in lines):
        return 0
    rows = list(filter(has_content, _create_reader(lines, delimiter)))
    if delimiter == _NO_DELIMITER:
        return 2 if rows and len(rows[0]) == 1 and is_text_heading(rows[0][0]) else 0.45
    score = _score_rows(rows)
    if score >= 1 or not any(len(row) > 1 for row in rows[:10]):
        return score
    return max(score, _score_rows([_split_unspaced(line, delimiter) for line in lines if line.strip()]))


def _score_rows(rows: Rows) -> float:
    width_counts = Counter(len(row) for row in rows if len(row) > 1)
    if not width_counts:
        return 0
    width, row_count = width_counts.most_common(1)[0]
    has_text_heading = any(len(row) > 1 and any(map(is_text_heading, row)) for row in rows[:1]) or any(
        len(row) == width and any(map(is_text_heading, row)) for row in rows[:10]
    )
    return row_count / len(rows) + (0.5 if has_text_heading else 0)
