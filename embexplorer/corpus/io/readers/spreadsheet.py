"""The reader for Excel and OpenDocument spreadsheets."""

import datetime
import io
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.count_table import CountTable
from embexplorer.corpus.io.count_parser import is_count_table
from embexplorer.corpus.io.input_file import InputFile
from embexplorer.corpus.io.readers.headers import (
    SAMPLE_ROW_COUNT,
    Rows,
    find_text_column,
    has_content,
    trim_table,
)
from embexplorer.corpus.io.readers.sheet_layout import SheetLayout, format_column, read_layouts
from embexplorer.corpus.io.readers.tabular import parse_table
from embexplorer.corpus.text_buffer import Text


class _Worksheet(NamedTuple):
    """The visible cells of one sheet."""

    name: str
    rows: Rows
    table: Rows  # `rows` from the header onwards
    score: float  # how much text, or how many counts, it holds
    hidden_labels: list[Message]  # of the hidden rows and columns that have content


def read_spreadsheet(file: InputFile) -> list[Text] | CountTable:
    """Parse the sheet `file.reading.sheet`, or else the one with the most text and those with its header."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    data, layouts = read_layouts(file)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    visibility_by_name = {
        sheet.name: sheet.visible == SheetVisibleEnum.Visible
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
    }
    if file.reading.sheet:
        names = [_find_sheet(list(visibility_by_name), file.reading.sheet)]
    else:
        names = [name for name, is_visible in visibility_by_name.items() if is_visible]
    sheets = [_read_sheet(file, workbook, name, layouts.get(name, SheetLayout())) for name in names]
    selected_sheets = _select_sheets([sheet for sheet in sheets if sheet.table])
    selected_names = [sheet.name for sheet in selected_sheets]
    file.log.sheet_names += [*selected_names, *visibility_by_name]
    empty_names = [sheet.name for sheet in sheets if not sheet.table and not sheet.hidden_labels]
    for name, is_visible in visibility_by_name.items():
        if name not in selected_names and name not in empty_names:
            location = Message("{name}, sheet “{sheet}”", name=file.name, sheet=name)
            file.log.add_skipped(location, _describe_omission(is_visible, selected_names))
    for sheet in selected_sheets:
        for label in sheet.hidden_labels:
            file.log.add_skipped(label, Message("It is hidden. To read it, unhide it and save the workbook."))
    if len(selected_sheets) < 2:
        return parse_table(file, selected_sheets[0].rows) if selected_sheets else []
    merged_rows = [[*row, sheet.name] for sheet in selected_sheets for row in sheet.table[1:]]
    return parse_table(file, [[*selected_sheets[0].table[0], "sheet"], *merged_rows])


def _find_sheet(names: list[str], requested_name: str) -> str:
    """Return the one of `names` that equals `requested_name` but for case, or raise UserError."""
    for name in names:
        if name.strip().casefold() == requested_name.strip().casefold():
            return name
    raise UserError(
        Message(
            "It has no sheet “{sheet}”. Choose the sheet from: {names}.",
            sheet=requested_name,
            names=", ".join(names),
        )
    )


def _select_sheets(sheets: list[_Worksheet]) -> list[_Worksheet]:
    """Return the best of `sheets` and, unless it holds counts, all that have the same header."""
    if not sheets:
        return []
    best_sheet = max(sheets, key=lambda sheet: sheet.score)
    if is_count_table(best_sheet.table):
        return [best_sheet]
    return [sheet for sheet in sheets if sheet.table[0] == best_sheet.table[0]]


def _describe_omission(is_visible: bool, selected_names: list[str]) -> Message:
    if is_visible and selected_names:
        return Message("“{sheet}” was read instead. Choose another with --sheet.", sheet=selected_names[0])
    return Message("It is hidden. To read it, choose it with --sheet.")


def _read_sheet(file: InputFile, workbook: Any, name: str, layout: SheetLayout) -> _Worksheet:
    """Read the sheet `name` of `workbook` without its hidden cells, and repeat merged metadata."""
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=layout.merged_ranges is None)
    if not sheet.height:
        return _Worksheet(name, [], [], 0, [])
    rows = []
    for row in sheet.to_python(preserve_errors=True):
        progress.check_cancelled()
        rows.append([cell if isinstance(cell, str) else _format_cell(cell) for cell in row])
    first_row, first_column = sheet.start
    row_indices = layout.row_indices[first_row : first_row + sheet.height]
    column_indices = layout.column_indices[first_column : first_column + sheet.width]
    hidden_rows = _find_positions(row_indices, layout.hidden_rows)
    hidden_columns = _find_positions(column_indices, layout.hidden_columns)
    location = {"name": file.name, "sheet": name}
    hidden_labels = [
        Message("{name}, sheet “{sheet}”, row {number:,}", **location, number=row_indices[row] + 1)
        for row in sorted(hidden_rows)
        if has_content(rows[row])
    ] + [
        Message(
            "{name}, sheet “{sheet}”, column {letters}",
            **location,
            letters=format_column(column_indices[column]),
        )
        for column in sorted(hidden_columns)
        if any(row[column] for row in rows)
    ]
    for column in hidden_columns:
        for row in rows:
            row[column] = ""
    visible_rows = [row for position, row in enumerate(rows) if position not in hidden_rows]
    sample = trim_table(visible_rows[:SAMPLE_ROW_COUNT], file.reading.text_column)
    text_index, score = find_text_column(visible_rows, file.reading.text_column)
    if is_count_table(sample):
        score = max(score, sum(len(row) - row.count("") for row in visible_rows))
    merged_ranges = sheet.merged_cell_ranges if layout.merged_ranges is None else layout.merged_ranges
    for (top, left), (bottom, _) in merged_ranges:
        positions = sorted(_find_positions(row_indices, [range(top, bottom + 1)]))
        for column in _find_positions(column_indices, [range(left, left + 1)]) - {text_index}:
            for position in positions[1:]:
                rows[position][column] = rows[positions[0]][column]
    if hidden_columns:
        visible_columns = [column for column in range(sheet.width) if column not in hidden_columns]
        visible_rows = [[row[column] for column in visible_columns] for row in visible_rows]
    return _Worksheet(
        name, visible_rows, trim_table(visible_rows, file.reading.text_column), score, hidden_labels
    )


def _find_positions(indices: Sequence[int], ranges: list[range]) -> set[int]:
    """Return the positions in the ascending `indices` of those that are in one of `ranges`."""
    return {
        position
        for index_range in ranges
        for position in range(
            bisect_left(indices, index_range.start), bisect_right(indices, index_range.stop - 1)
        )
    }


def _format_cell(cell: object) -> str:
    """Return the value of `cell` as a spreadsheet program would display it."""
    if isinstance(cell, float):
        return f"{cell:.15g}"
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(getattr(cell, "value", cell))  # only an error cell, such as #DIV/0!, has `value`
