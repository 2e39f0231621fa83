"""What the spreadsheet library does not report: hidden rows and columns, and a sparse sheet's extent."""

import io
import math
import posixpath
import re
import string
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.io.input_file import InputFile
from embexplorer.corpus.io.readers.binary_workbook import iter_sheet_entries, scan_sheet
from embexplorer.corpus.io.readers.markup import parse_xml

MAX_EMPTY_CELLS = 10_000_000  # among a sheet's filled rows and columns; the library allocates each one
MAX_REPEATED_CELLS = 1_000_000  # filled cells that an .ods file gives only as a repeat count

_MIN_SPARSE_AREA = 100_000
_MAX_AREA_PER_CELL = 20
_COMPOUND_FILE_MAGIC = b"\xd0\xcf\x11\xe0"
_CELL_PATTERN = re.compile(rb"""(<(?:\w+:)?c\s(?:[^<>]*?\s)??r=["'])([A-Z]{1,3})(\d{1,9})""")
_REFERENCE_PATTERN = re.compile(rb"""r=["']([A-Z]{1,3}\d{1,9})""")  # faster, and may match too much
_HIDDEN_PATTERN = re.compile(rb"""<(?:\w+:)?(row|col)\s(?=[^<>]*hidden=["'][1t])([^<>]*)>""")
_ATTRIBUTE_PATTERN = re.compile(rb"""\b(r|min|max)=["'](\d{1,9})""")
_OFFICE_NAMESPACE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TABLE_NAMESPACE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

CellRange = tuple[tuple[int, int], tuple[int, int]]  # the first and last (row, column), from 0


@dataclass
class SheetLayout:
    """The layout of one sheet. Indices count from 0, and are those of the original file."""

    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    merged_ranges: list[CellRange] | None = None  # None if the library reports them
    row_indices: Sequence[int] = range(2**31)  # of each row that the library reads
    column_indices: Sequence[int] = range(2**31)


def read_layouts(file: InputFile) -> tuple[bytes, dict[str, SheetLayout]]:
    """Return the workbook `file` with its sparse sheets compacted, and each sheet's layout by name."""
    if file.data.startswith(_COMPOUND_FILE_MAGIC):
        return file.data, _read_xls_layouts(file.data)
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        if "xl/workbook.xml" in archive.namelist():
            return _read_xlsx_layouts(file.data, archive)
        if "xl/workbook.bin" in archive.namelist():
            return file.data, _read_xlsb_layouts(archive)
        return file.data, _read_ods_layouts(archive.read("content.xml"))


def format_column(index: int) -> str:
    """Return the letters of the column at `index`: "A" for 0 and "AA" for 26."""
    prefix = format_column(index // 26 - 1) if index >= 26 else ""
    return prefix + chr(ord("A") + index % 26)


def _parse_column(letters: bytes) -> int:
    """Invert `format_column`."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number - 1


def _find_related_members(archive: zipfile.ZipFile, workbook_name: str) -> dict[str, str | None]:
    """Return the name in `archive` of each part that `workbook_name` refers to, by relationship id."""
    member_names = {name.lower(): name for name in archive.namelist()}
    return {
        element.get("Id"): member_names.get(
            posixpath.join("xl", element.get("Target", "")).lstrip("/").lower()
        )
        for element in parse_xml(archive.read(f"xl/_rels/{workbook_name}.rels"))
    }


def _validate_area(area: int, cell_count: int) -> None:
    """Raise UserError if a sheet of `cell_count` values would make the library allocate `area` cells."""
    if area > _MAX_AREA_PER_CELL * cell_count + MAX_EMPTY_CELLS:
        raise UserError(
            Message(
                "A sheet has more than {max_count:,} empty cells among its filled ones, which is the limit. "
                "Copy the table to a new workbook.",
                max_count=MAX_EMPTY_CELLS,
            )
        )


def _validate_extent(cell_rows: Sequence[int], cell_columns: Sequence[int]) -> None:
    """Validate the area of the rectangle around the cells at `cell_rows` and `cell_columns`."""
    if cell_rows:
        area = (max(cell_rows) - min(cell_rows) + 1) * (max(cell_columns) - min(cell_columns) + 1)
        _validate_area(area, len(cell_rows))


def _read_xlsb_layouts(archive: zipfile.ZipFile) -> dict[str, SheetLayout]:
    member_names = _find_related_members(archive, "workbook.bin")
    layouts = {}
    for name, relationship_id in iter_sheet_entries(archive.read("xl/workbook.bin")):
        if member_name := member_names.get(relationship_id):
            sheet = scan_sheet(archive.read(member_name))
            _validate_extent(sheet.cell_rows, sheet.cell_columns)
            layouts[name] = SheetLayout(sheet.hidden_rows, sheet.hidden_columns, sheet.merged_ranges)
    return layouts


def _read_xlsx_layouts(data: bytes, archive: zipfile.ZipFile) -> tuple[bytes, dict[str, SheetLayout]]:
    member_names = _find_related_members(archive, "workbook.xml")
    layouts = {}
    compacted_members = {}
    for sheet in parse_xml(archive.read("xl/workbook.xml")).iter("{*}sheet"):
        progress.check_cancelled()
        relationship_id = next((value for key, value in sheet.items() if key.endswith("}id")), "")
        if member_name := member_names.get(relationship_id):
            markup = archive.read(member_name)
            layout = layouts[sheet.get("name")] = _find_hidden_ranges(markup)
            if compacted_markup := _compact_sheet(markup, layout):
                compacted_members[member_name] = compacted_markup
    if not compacted_members:
        return data, layouts
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as compacted_archive:
        for name in dict.fromkeys(archive.namelist()):
            compacted_archive.writestr(name, compacted_members.get(name) or archive.read(name))
    return output.getvalue(), layouts


def _find_hidden_ranges(markup: bytes) -> SheetLayout:
    """Return a layout with the hidden rows and columns of the worksheet `markup`."""
    layout = SheetLayout()
    for tag, attributes in _HIDDEN_PATTERN.findall(markup) if b"hidden=" in markup else ():
        numbers = {name: int(value) for name, value in _ATTRIBUTE_PATTERN.findall(attributes)}
        if tag == b"col":
            layout.hidden_columns.append(range(numbers[b"min"] - 1, numbers[b"max"]))
        else:
            layout.hidden_rows.append(range(numbers[b"r"] - 1, numbers[b"r"]))
    return layout


def _compact_sheet(markup: bytes, layout: SheetLayout) -> bytes | None:
    """Renumber the cells of a sparse worksheet without empty rows and columns, or return None if it is dense.

    The original indices are stored in `layout`.
    """
    references = b" ".join(_REFERENCE_PATTERN.findall(markup))
    cell_count = references.count(b" ") + 1 if references else 0
    row_numbers = set(references.translate(None, string.ascii_uppercase.encode()).split())
    column_letters = set(references.translate(None, string.digits.encode()).split())
    row_indices = sorted(int(number) - 1 for number in row_numbers)
    column_indices = sorted(map(_parse_column, column_letters))
    max_area = _MAX_AREA_PER_CELL * cell_count
    if not cell_count or (row_indices[-1] + 1) * (column_indices[-1] + 1) < max_area + _MIN_SPARSE_AREA:
        return None
    _validate_area(len(row_indices) * len(column_indices), cell_count)
    layout.row_indices = row_indices
    layout.column_indices = column_indices
    new_rows = {index + 1: rank + 1 for rank, index in enumerate(row_indices)}
    new_columns = {index: format_column(rank).encode() for rank, index in enumerate(column_indices)}
    return _CELL_PATTERN.sub(
        lambda cell: b"%s%s%d" % (cell[1], new_columns[_parse_column(cell[2])], new_rows[int(cell[3])]),
        markup,
    )


def _read_xls_layouts(data: bytes) -> dict[str, SheetLayout]:
    import xlrd

    def list_hidden(properties: dict[int, Any]) -> list[range]:
        return [range(index, index + 1) for index, item in properties.items() if item.hidden]

    if "EncryptedPackage".encode("utf-16-le") in data:  # an encrypted .xlsx; the library reports it
        return {}
    workbook = xlrd.open_workbook(
        file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )
    return {
        sheet.name: SheetLayout(list_hidden(sheet.rowinfo_map), list_hidden(sheet.colinfo_map))
        for sheet in workbook.sheets()
    }


def _read_ods_layouts(markup: bytes) -> dict[str, SheetLayout]:
    layouts = {}
    for table in parse_xml(markup).iter(f"{_TABLE_NAMESPACE}table"):
        columns = _locate_elements(table.iter(f"{_TABLE_NAMESPACE}table-column"), "columns")
        rows = _locate_elements(table.iter(f"{_TABLE_NAMESPACE}table-row"), "rows")
        _validate_ods_size(rows)
        merged_ranges = [
            ((row_range.start, cell_range.start), (row_range.start + int(span) - 1, cell_range.start))
            for row, row_range in rows
            for cell, cell_range in _locate_elements(row, "columns")
            if (span := cell.get(f"{_TABLE_NAMESPACE}number-rows-spanned"))
        ]
        layouts[table.get(f"{_TABLE_NAMESPACE}name")] = SheetLayout(
            _select_hidden(rows), _select_hidden(columns), merged_ranges
        )
    return layouts


def _validate_ods_size(rows: list[tuple[Any, range]]) -> None:
    """Raise UserError if the repeat counts in `rows` expand to too many filled or empty cells."""
    blocks = [
        (row_range, cell_range)
        for row, row_range in rows
        for cell, cell_range in _locate_elements(row, "columns")
        if len(cell) or cell.get(f"{_OFFICE_NAMESPACE}value-type")
    ]
    if not blocks:
        return
    # len() fails on a range of more than sys.maxsize items.
    cell_count = sum(math.prod(axis.stop - axis.start for axis in block) for block in blocks)
    if cell_count > _MAX_AREA_PER_CELL * len(blocks) + MAX_REPEATED_CELLS:
        raise UserError(
            Message(
                "A sheet has more than {max_count:,} repeated cells, which is the limit. Save it as CSV.",
                max_count=MAX_REPEATED_CELLS,
            )
        )
    row_count = blocks[-1][0].stop - blocks[0][0].start
    column_count = max(cells.stop for _, cells in blocks) - min(cells.start for _, cells in blocks)
    _validate_area(row_count * column_count, cell_count)


def _locate_elements(elements: Any, axis: str) -> list[tuple[Any, range]]:
    """Pair each of the OpenDocument `elements` with the indices that it repeats over on `axis`."""
    progress.check_cancelled()
    located = []
    start = 0
    for element in elements:
        stop = start + max(int(element.get(f"{_TABLE_NAMESPACE}number-{axis}-repeated", 1)), 0)
        located.append((element, range(start, stop)))
        start = stop
    return located


def _select_hidden(located: list[tuple[Any, range]]) -> list[range]:
    attribute = f"{_TABLE_NAMESPACE}visibility"
    return [indices for element, indices in located if element.get(attribute, "visible") != "visible"]
