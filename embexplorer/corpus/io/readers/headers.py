"""Heuristics that locate a table's header and choose its text and name columns.

`text_column` is the heading that the user selected for the text, or None.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.io.count_parser import is_numeric
from embexplorer.corpus.tokenising.characters import normalise_text

Rows = list[list[str]]

SAMPLE_ROW_COUNT = 200  # examined by each heuristic

_MAX_HEADER_INDEX = 20
_TEXT_HEADING_WEIGHT = 20
_TEXT_HEADING_PATTERN = re.compile(
    "(full.?)?text|body|contents?|sentence|review|comment|answer|response|message|tweet|abstract|transcript"
    "|內容|内容|內文|正文|文本|句子|評論|评论|留言|回答|意見|意见|摘要|本文"
)
# In order of preference.
_NAME_HEADINGS = (
    "title", "headline", "標題", "标题", "name", "filename", "file", "id", "doc_id", "編號", "编号",
)  # fmt: skip
_LETTER_PATTERN = re.compile(r"[^\W\d_]")
_UNSPACED_LETTER_PATTERN = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
# One ASCII token with a digit, an underscore or an inner capital, or an address: R_h1VqEB, a@b.org.
_IDENTIFIER_PATTERN = re.compile(r"(?=[!-~]*(?:[\d_@/]|[a-z][A-Z]))[!-~]+")
_VALUE_PATTERN = re.compile(r"[-+]?\d[\d\s.,:/+TZ%-]*(?:[AP]M)?")  # a number, a date or a time
_MAX_EXTRA_HEADER_ROWS = 3
_MAX_LABEL_WORDS = 2
_LABEL_WEIGHT = 0.2
_IDENTIFIER_WEIGHT = 0.001
_SURVEY_MARKERS = ('{"ImportId"', "Open-Ended Response")  # in the extra header rows of survey exports


def is_text_heading(cell: str) -> bool:
    """Return whether `cell` is a conventional heading for a text column, such as "body"."""
    return len(cell) < 40 and bool(_TEXT_HEADING_PATTERN.fullmatch(_normalise_heading(cell)))


def has_content(row: Sequence[str]) -> bool:
    """Return whether any cell of `row` is not blank."""
    return any(map(str.strip, row))


def estimate_word_count(cell: str) -> float:
    """Return the number of words in `cell`, at two letters for each word of an unspaced script."""
    unspaced_count = 0 if cell.isascii() else len(_UNSPACED_LETTER_PATTERN.findall(cell))
    return max(len(cell.split()), unspaced_count / 2)


def find_header_row(rows: Iterable[list[str]]) -> list[str]:
    """Return the header among `rows`, the first rows of a table, or [] if they are blank."""
    filled_rows = list(filter(has_content, rows))
    return filled_rows[_find_header_index(filled_rows, None)] if filled_rows else []


def count_extra_header_rows(header: list[str], body: Rows) -> int:
    """Return how many of the first rows of `body` continue `header`, as a survey's question texts do."""
    for index in reversed(range(min(_MAX_EXTRA_HEADER_ROWS, len(body) - 1))):
        if any(cell.startswith(_SURVEY_MARKERS) for cell in body[index]):
            return index + 1
    row_count = 0
    for index, row in enumerate(body[:_MAX_EXTRA_HEADER_ROWS]):
        labels = _get_value_column_labels(row, body[index + 1 : SAMPLE_ROW_COUNT])
        repeats_heading = any(
            cell.strip() and _is_same_heading(cell, heading)
            for heading, cell in zip(header, row, strict=False)
        )
        has_question = any(cell.endswith(("?", "？")) for cell in row)
        # One label alone, or the same one in each column, may stand for a missing value.
        if not labels or not (len(set(labels)) > 1 or repeats_heading or has_question):
            break
        row_count += 1
    return row_count


def find_column_label(cells: Sequence[str]) -> str:
    """Return the question among `cells`, the header rows of one column of a survey export, or ""."""
    heading, *candidates = [" ".join(cell.split()) for cell in cells if cell.strip()] or [""]
    for cell in candidates:
        is_marker = cell == "Response" or cell.startswith(_SURVEY_MARKERS)
        if not is_marker and not _is_same_heading(cell, heading):
            return cell
    return ""


def trim_table(rows: Rows, text_column: str | None = None) -> Rows:
    """Return `rows` from the header onwards, without blank rows or leading blank columns."""
    rows = list(filter(has_content, rows))
    if len(rows) > 1 and rows[0][0].startswith("```") and rows[-1][0] == "```":  # a Markdown code fence
        rows = rows[1:-1]
    if not rows:
        return rows
    rows = rows[_find_header_index(rows[:SAMPLE_ROW_COUNT], text_column) :]
    if first_column := min(_find_filled_columns(row)[0] for row in rows[:SAMPLE_ROW_COUNT]):
        rows = [row[first_column:] or [""] for row in rows]
    header = rows[0]
    body_widths = {len(row) for row in rows[1:SAMPLE_ROW_COUNT]}
    is_corner_missing = header[0].strip() and _normalise_heading(header[0]) not in _NAME_HEADINGS
    if is_corner_missing and body_widths == {len(header) + 1} and rows[1][-1]:
        return [["", *header], *rows[1:]]  # R omits the corner cell, and copying often drops it
    return rows


def is_data_row(first_row: Sequence[str], body: Rows, text_column: str | None) -> bool:
    """Return whether `first_row` is data: it has a number, a sentence, or a value that recurs in `body`."""
    if _has_text_heading(first_row, text_column) or _get_value_column_labels(
        first_row, body[:SAMPLE_ROW_COUNT]
    ):
        return False
    other_rows = [row for row in body[:SAMPLE_ROW_COUNT] if row != first_row]
    body_cells = {(column, row[column]) for row in other_rows for column in _find_filled_columns(row)}
    return any(
        is_numeric(cell) or cell.rstrip().endswith((".", "。", "!", "！")) or (column, cell) in body_cells
        for column, cell in enumerate(first_row)
        if not (len(cell) < 6 and cell.endswith("."))  # an abbreviated heading, such as "No."
    )


def rank_text_columns(cells_by_heading: Mapping[str, list[str]], text_column: str | None) -> list[int]:
    """Return the indices of the columns that contain letters, starting with the one to read as text."""
    headings = list(cells_by_heading)
    scores = [_score_column(heading, cells) for heading, cells in cells_by_heading.items()]
    candidates = [column for column, score in enumerate(scores) if score]
    candidates.sort(key=lambda column: -scores[column])
    if not text_column:
        if not candidates:
            raise UserError(
                Message("None of its columns holds words. A table of counts needs labels down its side.")
            )
        return candidates
    selected = _find_column(headings, text_column)
    return [selected, *(column for column in candidates if column != selected)]


def find_text_column(rows: Rows, text_column: str | None) -> tuple[int, float]:
    """Return the index of the text column of the untrimmed, equally long `rows`, and its score."""
    header = find_header_row(rows[:SAMPLE_ROW_COUNT])
    if not header:
        return 0, 0
    body = rows[rows.index(header) + 1 :]
    scores = []
    for column, heading in enumerate(header):
        score = _score_column(heading, [row[column] for row in body])
        is_selected = text_column and _normalise_heading(text_column) == _normalise_heading(heading)
        scores.append(math.inf if is_selected else score)
    is_note = len(_find_filled_columns(header)) == 1 and len(body) < _MAX_HEADER_INDEX
    weight = _IDENTIFIER_WEIGHT if is_note and not _has_text_heading(header, text_column) else 1
    return scores.index(max(scores)), weight * max(scores)


def find_name_heading(headings: list[str], text_index: int) -> str:
    """Return the heading of the column that names the documents, or "". `text_index` is excluded."""
    keys = [_normalise_heading(heading) for heading in headings]
    for key in _NAME_HEADINGS:
        if key in keys and key != keys[text_index]:
            return headings[keys.index(key)]
    return ""


def _find_column(headings: list[str], text_column: str) -> int:
    """Return the index of `text_column` in `headings`, preferring an exact match, or raise UserError."""
    if text_column in headings:
        return headings.index(text_column)
    for column, heading in enumerate(headings):
        if _normalise_heading(heading) == _normalise_heading(text_column):
            return column
    raise UserError(
        Message(
            "It has no column “{text_column}”. Choose the text column from: {headings}.",
            text_column=text_column,
            headings=", ".join(headings),
        )
    )


def _score_column(heading: str, cells: list[str]) -> float:
    """Estimate the number of letters in the distinct `cells`, weighted for prose and by `heading`."""
    distinct_cells = list(dict.fromkeys(cells))
    step = len(distinct_cells) // SAMPLE_ROW_COUNT + 1
    score = step * sum(_score_cell(cell[:2000]) for cell in distinct_cells[::step])
    field_name = heading.rpartition(".")[2]  # nested JSON fields have dotted headings
    return score * _TEXT_HEADING_WEIGHT if is_text_heading(field_name) else score


def _score_cell(cell: str) -> float:
    """Return the number of letters in `cell`, discounted if it is an identifier or a short label."""
    letter_count = sum(map(str.isalpha, cell))
    if _IDENTIFIER_PATTERN.fullmatch(cell) or _VALUE_PATTERN.fullmatch(cell):
        return letter_count * _IDENTIFIER_WEIGHT
    return (
        letter_count if estimate_word_count(cell[:100]) > _MAX_LABEL_WORDS else letter_count * _LABEL_WEIGHT
    )


def _get_value_column_labels(row: Sequence[str], body: Rows) -> list[str]:
    """Return the cells of `row` above the columns of `body` that hold only numbers or dates.

    Returns [] unless all of these cells are words, as they are in a header.
    """
    labels = []
    for column, cell in enumerate(row):
        values = [other[column].strip() for other in body if column < len(other) and other[column].strip()]
        if cell.strip() and values and all(map(_VALUE_PATTERN.fullmatch, values)):
            if _VALUE_PATTERN.fullmatch(cell.strip()) or not _LETTER_PATTERN.search(cell):
                return []
            labels.append(cell)
    return labels


def _find_header_index(rows: Rows, text_column: str | None) -> int:
    """Return the index of the first row that spans most of the used columns, unlike a title row."""
    filled_by_row = list(map(_find_filled_columns, rows))
    fill_counts = Counter(column for filled_columns in filled_by_row for column in filled_columns)
    common_columns = sorted(column for column, count in fill_counts.items() if 2 * count > len(rows))
    repeated_columns = sorted(column for column, count in fill_counts.items() if count > 1)
    expected_columns = set(common_columns[1:] or repeated_columns[1:])  # a title fills the first column
    for index, row in enumerate(rows[:_MAX_HEADER_INDEX]):
        filled_columns = filled_by_row[index]
        if 2 * len(expected_columns.intersection(filled_columns)) > len(expected_columns):
            return index
        lacks_corner_cell = len(row) > 1 and len(row) + 1 == len(rows[-1]) and len(filled_columns) == len(row)
        if lacks_corner_cell:
            return index
        if _has_text_heading(row, text_column) and (len(filled_columns) > 1 or not expected_columns):
            return index
    return 0


def _has_text_heading(row: Sequence[str], text_column: str | None) -> bool:
    """Return whether a cell of `row` is a conventional text heading or matches `text_column`."""
    if any(map(is_text_heading, row)):
        return True
    return bool(text_column and _normalise_heading(text_column) in map(_normalise_heading, row))


def _find_filled_columns(row: Sequence[str]) -> list[int]:
    return [column for column, cell in enumerate(row) if cell.strip()]


def _is_same_heading(first: str, second: str) -> bool:
    return _normalise_heading(first).replace(" ", "") == _normalise_heading(second).replace(" ", "")


def _normalise_heading(heading: str) -> str:
    return " ".join(map(normalise_text, heading.split()))
