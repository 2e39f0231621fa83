"""The reader for JSON: a list of records or strings, at the top level or inside an object."""

import json
import re
from collections.abc import Iterable
from typing import Any

from embexplorer.core import progress
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.count_table import CountTable
from embexplorer.corpus.io.decoding import replace_surrogates
from embexplorer.corpus.io.input_file import InputFile
from embexplorer.corpus.io.readers.headers import is_text_heading
from embexplorer.corpus.io.readers.tabular import build_row_texts, parse_table
from embexplorer.corpus.text_buffer import Text

_NON_WHITESPACE_PATTERN = re.compile(r"\S")


def _check_cancelled(record: dict[str, Any]) -> dict[str, Any]:
    """An object hook that allows cancellation. As Python code, it also lets other threads take the GIL."""
    progress.check_cancelled()
    return record


# Numbers are kept as written, and strings may contain unescaped line breaks.
DECODER = json.JSONDecoder(object_hook=_check_cancelled, parse_int=str, parse_float=str, strict=False)


def read_json(file: InputFile) -> list[Text] | CountTable:
    """Parse `file`, which holds one JSON value or a sequence of them. A list of lists is a table."""
    values = _decode_values(_strip_code_fence(file.read_text()))
    records = _extract_records(file, values[0]) if len(values) == 1 else values
    if records and all(isinstance(record, list) for record in records):
        return parse_table(file, [list(map(_format_cell, record)) for record in records])
    return build_record_texts(file, records)


def build_record_texts(file: InputFile, records: Iterable[Any]) -> list[Text]:
    """Return a text for each of the `records` of `file`. A nested field is a column such as user.name."""
    headings: dict[str, None] = {}  # an ordered set
    rows = {}
    for row_number, record in enumerate(records, 1):
        progress.check_cancelled()
        fields = _flatten_record(record) if isinstance(record, dict) else {"text": _format_cell(record)}
        headings.update(dict.fromkeys(fields))
        rows[row_number] = {heading: cell for heading, value in fields.items() if (cell := value.strip())}
    if not file.is_only_file:
        file.log.tables[file.name] = rows.values()
    return build_row_texts(file, list(headings), rows)


def _strip_code_fence(text: str) -> str:
    """Return `text` without an enclosing Markdown code fence, and with its line numbers unchanged."""
    if not text.startswith("```"):
        return text
    return "\n" + text.partition("\n")[2].rstrip().removesuffix("```")


def _decode_values(text: str) -> list[Any]:
    """Return the consecutive JSON values in `text`, or raise UserError with the position of an error."""
    values = []
    offset = 0
    while match := _NON_WHITESPACE_PATTERN.search(text, offset):
        try:
            value, offset = DECODER.raw_decode(text, match.start())
        except json.JSONDecodeError as error:
            raise UserError(
                Message(
                    "Line {line:,} is not valid JSON at character {column:,}: {details}.",
                    line=error.lineno,
                    column=error.colno,
                    details=error.msg,
                )
            ) from error
        values.append(value)
    return values


def _extract_records(file: InputFile, value: Any) -> list[Any]:
    """Return the records in the JSON `value`, recognising the common layouts of a data set."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if any(is_text_heading(key) and isinstance(field, str) for key, field in value.items()):
        return [value]
    fields = list(value.values())
    lists = [field for field in fields if _is_list(field)]
    if record_lists := [
        key for key, field in value.items() if _is_list(field) and isinstance(field[0], dict)
    ]:
        return _join_lists(file, value, record_lists)
    if len(fields) == 1 and isinstance(fields[0], dict | list):
        return _extract_records(file, fields[0])
    if lists == fields and len(set(map(len, lists))) == 1:  # one list for each column
        return [dict(zip(value, row, strict=True)) for row in zip(*lists, strict=True)]
    if all(isinstance(field, dict) for field in fields):
        if any(map(is_text_heading, value)):  # one object for each column, as written by pandas
            row_keys = dict.fromkeys(key for cells in fields for key in cells)
            return [{column: cells.get(key) for column, cells in value.items()} for key in row_keys]
        return [{"id": key, **field} for key, field in value.items()]
    if all(isinstance(field, str) for field in fields):
        return [{"id": key, "text": field} for key, field in value.items()]
    list_keys = [key for key, field in value.items() if _is_list(field)]
    return _join_lists(file, value, list_keys) if list_keys else [value]


def _is_list(value: Any) -> bool:
    return isinstance(value, list) and bool(value)


def _join_lists(file: InputFile, value: dict[str, Any], keys: list[str]) -> list[Any]:
    """Return the longest of the lists `value[key]`, with those that have the same fields; log the others."""

    def get_fields(key: str) -> set[str] | None:
        return set(value[key][0]) if isinstance(value[key][0], dict) else None

    longest_key = max(keys, key=lambda key: len(value[key]))
    fields = get_fields(longest_key)
    selected_keys = []
    for key in keys:
        if key == longest_key or (fields and get_fields(key) == fields):
            selected_keys.append(key)
        else:
            location = Message("{name}, list “{key}”", name=file.name, key=replace_surrogates(key))
            file.log.add_skipped(location, Message("It has other fields than the longest list."))
    if len(selected_keys) == 1:
        return value[longest_key]
    return [
        {"list": key, **record} if isinstance(record, dict) else record
        for key in selected_keys
        for record in value[key]
    ]


def _flatten_record(record: dict[str, Any], prefix: str = "") -> dict[str, str]:
    """Return the leaf values of `record` by dotted key, each starting with `prefix`."""
    fields = {}
    for key, value in record.items():
        if isinstance(value, dict):
            fields.update(_flatten_record(value, f"{prefix}{key}."))
        else:
            fields[replace_surrogates(prefix + key).strip() or "column"] = _format_cell(value)
    return fields


def _format_cell(value: Any) -> str:
    """Return the JSON `value` as text. A container's items are joined as sentences or as words."""
    if isinstance(value, str):
        return value if value.isascii() else replace_surrogates(value)
    if isinstance(value, list | dict):
        items = list(map(_format_cell, value.values() if isinstance(value, dict) else value))
        has_sentences = any(" " in item for item in items)
        return ("\n" if has_sentences else " ").join(items)
    return "" if value is None else json.dumps(value)
