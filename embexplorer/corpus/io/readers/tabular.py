"""Conversion of the rows of any tabular format to texts or to a count table."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from embexplorer.core import progress
from embexplorer.core.messages import Message
from embexplorer.corpus.count_table import CountTable
from embexplorer.corpus.io.count_parser import is_count_table, is_numeric, parse_count_table
from embexplorer.corpus.io.input_file import InputFile
from embexplorer.corpus.io.readers.headers import (
    SAMPLE_ROW_COUNT,
    Rows,
    count_extra_header_rows,
    estimate_word_count,
    find_column_label,
    find_name_heading,
    has_content,
    is_data_row,
    is_text_heading,
    rank_text_columns,
    trim_table,
)
from embexplorer.corpus.text_buffer import Text

Record = dict[str, str]  # the non-blank cells of one row, by heading

_CANCELLATION_INTERVAL = 64  # rows
_MAX_MEAN_LABEL_WORDS = 3
_MAX_SPARSE_COLUMNS = 200  # metadata is stored densely, so more columns must be at least a tenth full
# "None" and "無" are answers, so they are not listed.
_MISSING_VALUE_CODES = frozenset(
    {"N/A", "n/a", "N/a", "#N/A", "N.A.", "n.a.", "NA", "NULL", "NaN", "-99", "-999"}
)
_ENTITY_PATTERN = re.compile(r"&(?:amp;){0,3}(#?\w{1,32};)")
_COLOUR_CODE_PATTERN = re.compile(r"\x1b\[[\d;]*m")
_TAG_PATTERN = re.compile(
    r"</?(?:(br|p|div|li|ul|ol|h[1-6]|blockquote)|a|b|i|u|em|strong|span|font|img)"
    r"""(?:\s+[\w-]+=(?:"[^"<>]*"|'[^'<>]*'))*\s*/?>"""
)
_EXTRA_CELLS_REASON = Message(
    "It has more cells than the header. Put quotation marks around text with separators."
)


def parse_table(file: InputFile, rows: Rows) -> list[Text] | CountTable:
    """Return the `rows` of `file` as a count table if they look like one, otherwise as one text each."""
    text_column = file.reading.text_column
    table = trim_table(rows, text_column)
    if not table:
        return []
    header = table[0]
    body = table[1:]
    if not file.is_only_file:
        file.log.tables[file.name] = _iter_records(_name_columns(header), body)
    first_row = next(filter(has_content, rows))
    if first_row[-1:] != header[-1:]:  # trimming can change the start of a row, but not its end
        file.add_note(Message("the rows above the header were left out."))
    if not text_column:
        if not is_text_heading(header[0]) and is_count_table(table):
            if not _has_sentence_labels(table):
                return _parse_counts(file, table)
            file.add_note(
                Message(
                    "read as documents; for a table of counts, clear the heading “{heading}”.",
                    heading=header[0].strip(),
                )
            )
        if (heading := _find_annotation_heading(table)) is not None:
            file.add_note(
                Message(
                    "read as documents; for a table of counts, remove column “{heading}” or put it first.",
                    heading=heading,
                )
            )
    if first_row == header[1:] and not header[0] and len(first_row) < len(body[0]):
        file.add_note(Message("each row has one cell more than the header; the first was read as its label."))
    if extra_count := count_extra_header_rows(header, body):
        file.add_note(Message("the first {count} rows were read as the header.", count=extra_count + 1))
        columns = list(zip_longest(header, *body[:extra_count], fillvalue=""))
        header = [next(filter(str.strip, cells), "") for cells in columns]
        labels = zip(_name_columns(header), map(find_column_label, columns), strict=True)
        file.log.column_labels |= {heading: label for heading, label in labels if label}
        body = body[extra_count:]
    elif is_data_row(header, body, text_column):
        file.add_note(Message("the table has no header, so its columns are numbered."))
        column_count = max(map(len, table[:SAMPLE_ROW_COUNT]))
        return _convert_rows(file, [""] * column_count, table)
    return _convert_rows(file, header, body)


def build_row_texts(file: InputFile, headings: list[str], records: dict[int, Record]) -> list[Text]:
    """Return a text for each of the `records` of `file`, by row number. Other columns become metadata."""
    if not records:
        return []
    cells_by_heading: dict[str, list[str]] = {heading: [] for heading in headings}
    for row_number, record in records.items():
        if row_number % _CANCELLATION_INTERVAL == 0:
            progress.check_cancelled()
        for heading, cell in record.items():
            cells_by_heading[heading].append(cell)
    text_indices = rank_text_columns(cells_by_heading, file.reading.text_column)
    text_heading = headings[text_indices[0]]
    name_heading = find_name_heading(headings, text_indices[0])
    retained_headings = _select_columns(file, cells_by_heading, len(records)) | {text_heading}
    file.log.text_columns += [
        headings[index] for index in text_indices if headings[index] in retained_headings
    ]
    names = []
    contents = []
    metadata_rows = []
    omitted_headings = {heading for heading, cells in cells_by_heading.items() if cells} - retained_headings
    for row_number, record in records.items():
        if row_number % _CANCELLATION_INTERVAL == 0:
            progress.check_cancelled()
        metadata = record.copy()
        if omitted_headings:
            metadata = {heading: cell for heading, cell in record.items() if heading in retained_headings}
        content = metadata.pop(text_heading, "")
        if content in _MISSING_VALUE_CODES:
            reason = Message("Its text is “{code}”, a code for a missing answer.", code=content)
            file.log.add_skipped(_name_row(file, row_number), reason)
            continue
        contents.append(_strip_markup(content))
        metadata_rows.append(metadata)
        names.append(" ".join(metadata.get(name_heading, "").split()) or f"Row {row_number}")
    if metadata_rows:  # a buffer orders its columns by first appearance, and a record omits blank cells
        filled_headings = set().union(*metadata_rows)
        metadata_rows[0] = {
            heading: "" for heading in headings if heading in filled_headings
        } | metadata_rows[0]
    return list(map(Text, _make_unique(names), contents, metadata_rows))


def _parse_counts(file: InputFile, table: Rows) -> CountTable:
    """Parse `table` as counts, and note a row or column of totals that this removes."""
    counts = parse_count_table(file.name, table)
    last_context = [heading.strip() for heading in table[0] if heading.strip()][-1]
    if table[-1][0].strip() != counts.rows[-1] or last_context != counts.columns[-1]:
        file.add_note(Message("the totals were left out."))
    return counts


def _convert_rows(file: InputFile, header: list[str], rows: Rows) -> list[Text]:
    """Return a text for each of `rows` that fits `header`, and log the others as skipped."""
    width = len(header)
    last_cells = [row[-1].strip() for row in rows[:SAMPLE_ROW_COUNT] if len(row) == width]
    # An extra separator shifts a value into an empty last column, and leaves only a blank cell beyond it.
    first_extra_column = width - 1 if 2 * last_cells.count("") > len(last_cells) else width
    headings = _name_columns(header)
    records = {}
    for row_number, (row, record) in enumerate(zip(rows, _iter_records(headings, rows), strict=True), 1):
        if row_number % _CANCELLATION_INTERVAL == 0:
            progress.check_cancelled()
        if row == header:
            reason = Message("It repeats the header.")
        elif len(row) > width and has_content(row[first_extra_column:]):
            reason = _EXTRA_CELLS_REASON
        else:
            records[row_number] = record
            continue
        file.log.add_skipped(_name_row(file, row_number), reason)
    return build_row_texts(file, headings, records)


def _name_row(file: InputFile, row_number: int) -> Message:
    return Message("{name}, row {number:,}", name=file.name, number=row_number)


def _name_columns(header: Sequence[str]) -> list[str]:
    """Return a unique, non-empty heading for each cell of `header`."""
    return _make_unique(
        [" ".join(cell.split()) or f"column {number}" for number, cell in enumerate(header, 1)]
    )


def _iter_records(headings: list[str], rows: Rows) -> Iterator[Record]:
    for row in rows:
        record = dict(zip(headings, map(str.strip, row), strict=False))
        yield record if all(record.values()) else {heading: cell for heading, cell in record.items() if cell}


def _select_columns(file: InputFile, cells_by_heading: dict[str, list[str]], row_count: int) -> set[str]:
    """Return the headings to retain: all but the emptiest, if there are very many sparse columns."""
    fill_counts = Counter({heading: len(cells) for heading, cells in cells_by_heading.items() if cells})
    max_count = max(_MAX_SPARSE_COLUMNS, 10 * fill_counts.total() // row_count)
    if len(fill_counts) > max_count:
        omitted_count = len(fill_counts) - max_count
        file.add_note(Message("almost empty columns were left out ({count:,}).", count=omitted_count))
    return {heading for heading, _ in fill_counts.most_common(max_count)}


def _strip_markup(cell: str) -> str:
    """Return `cell` without the HTML tags, entities and terminal colour codes that exports contain."""
    if "<" in cell:
        cell = _TAG_PATTERN.sub(lambda match: "\n" if match[1] else "", cell)
    if "\x1b" in cell:
        cell = _COLOUR_CODE_PATTERN.sub("", cell)
    if "&" in cell:
        cell = _ENTITY_PATTERN.sub(lambda match: html.unescape(f"&{match[1]}"), cell)
    return cell


def _has_sentence_labels(table: Rows) -> bool:
    """Return whether the first column has a heading and holds short texts rather than row labels.

    Short texts with numeric ratings resemble counts. An empty corner cell marks a real count table.
    """
    heading, *cells = (row[0] for row in table[:SAMPLE_ROW_COUNT])
    word_count = sum(map(estimate_word_count, cells))
    return bool(heading.strip()) and word_count > _MAX_MEAN_LABEL_WORDS * len(cells)


def _find_annotation_heading(table: Rows) -> str | None:
    """Return the heading of a column of short labels if only it prevents `table` from being counts."""
    columns = list(zip_longest(*table[:SAMPLE_ROW_COUNT], fillvalue=""))
    non_numeric_columns = [
        column for column in columns[1:] if not all(is_numeric(cell) for cell in column[1:] if cell.strip())
    ]
    if len(columns) < 4 or len(non_numeric_columns) != 1:
        return None
    heading, *cells = non_numeric_columns[0]
    has_short_cells = all(len(cell.split()) <= 2 and len(cell) < 20 for cell in cells)
    return heading if has_short_cells and not is_text_heading(heading) else None


def _make_unique(names: list[str]) -> list[str]:
    """Number the repeated `names`: ["a", "a"] becomes ["a", "a (2)"]."""
    used_names = set(names)
    if len(used_names) == len(names):
        return names
    counts: Counter[str] = Counter()
    unique_names = []
    for name in names:
        counts[name] += 1
        while counts[name] > 1 and f"{name} ({counts[name]})" in used_names:
            counts[name] += 1
        unique_names.append(name if counts[name] == 1 else f"{name} ({counts[name]})")
    return unique_names
