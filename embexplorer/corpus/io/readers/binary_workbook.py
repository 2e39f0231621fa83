"""The records of an .xlsb workbook (MS-XLSB) that give its sheets' names, extents and hidden cells."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from embexplorer.core import progress

_ROW_RECORD = 0
_VALUE_RECORDS = range(2, 12)  # each starts with the index of its column
_COLUMNS_RECORD = 60
_SHEET_RECORD = 156
_MERGE_RECORD = 176
_HIDDEN_ROW_FLAG = 0x1000
_HIDDEN_COLUMNS_FLAG = 0x1
_MAX_INTEGER_BITS = 28


class BinarySheet(NamedTuple):
    """The indices, from 0, of a sheet's hidden rows and columns, and of each cell that has a value."""

    hidden_rows: list[range]
    hidden_columns: list[range]
    merged_ranges: list[tuple[tuple[int, int], tuple[int, int]]]  # the first and last (row, column)
    cell_rows: list[int]
    cell_columns: list[int]


def iter_sheet_entries(workbook_part: bytes) -> Iterator[tuple[str, str]]:
    """Yield the name and the relationship id of each sheet that `workbook_part` lists."""
    for record_type, offset in _iter_records(workbook_part):
        if record_type == _SHEET_RECORD:
            relationship_id, offset = _read_string(workbook_part, offset + 8)
            yield _read_string(workbook_part, offset)[0], relationship_id


def scan_sheet(sheet_part: bytes) -> BinarySheet:
    """Return the layout of the worksheet `sheet_part`."""
    sheet = BinarySheet([], [], [], [], [])
    row = 0
    for record_type, offset in _iter_records(sheet_part):
        if record_type in _VALUE_RECORDS:
            sheet.cell_rows.append(row)
            sheet.cell_columns.append(struct.unpack_from("<I", sheet_part, offset)[0])
        elif record_type == _ROW_RECORD:
            progress.check_cancelled()
            row, flags = struct.unpack_from("<I6xH", sheet_part, offset)
            if flags & _HIDDEN_ROW_FLAG:
                sheet.hidden_rows.append(range(row, row + 1))
        elif record_type == _COLUMNS_RECORD:
            first, last, flags = struct.unpack_from("<2I8xH", sheet_part, offset)
            if flags & _HIDDEN_COLUMNS_FLAG:
                sheet.hidden_columns.append(range(first, last + 1))
        elif record_type == _MERGE_RECORD:
            top, bottom, left, right = struct.unpack_from("<4I", sheet_part, offset)
            sheet.merged_ranges.append(((top, left), (bottom, right)))
    return sheet


def _iter_records(part: bytes) -> Iterator[tuple[int, int]]:
    """Yield the type of each record of `part`, and the offset of its payload."""
    offset = 0
    while offset < len(part):
        record_type, offset = _read_integer(part, offset)
        size, offset = _read_integer(part, offset)
        if offset + size > len(part):
            raise ValueError(f"the record at offset {offset} is truncated")
        yield record_type, offset
        offset += size


def _read_integer(part: bytes, offset: int) -> tuple[int, int]:
    """Return the integer at `offset`, which has seven bits in each byte, and the offset after it."""
    value = 0
    for shift in range(0, _MAX_INTEGER_BITS, 7):
        byte = part[offset]
        offset += 1
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return value, offset


def _read_string(part: bytes, offset: int) -> tuple[str, int]:
    """Return the length-prefixed UTF-16 string at `offset`, and the offset after it."""
    start = offset + 4
    end = start + 2 * int.from_bytes(part[offset:start], "little")
    return part[start:end].decode("utf-16-le"), end
