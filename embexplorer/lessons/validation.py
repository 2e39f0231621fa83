"""Checks of a lesson file's tables and of its quantities' arguments, and the location that errors name."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message

KeyTypes = Mapping[str, type | tuple[type, ...]]

ItemT = TypeVar("ItemT")

_TYPE_NAMES: dict[type, str] = {
    str: Message("text in quotes"),
    dict: Message("a table in braces"),
    list: Message("a list"),
}


@contextmanager
def prefix_errors(location: str) -> Iterator[None]:
    """Put `location` before the message of any UserError raised in the context."""
    try:
        yield
    except UserError as error:
        raise UserError(Message("{location}: {error}", location=location, error=error.message)) from error


def validate_keys(table: Any, key_types: KeyTypes, required_keys: tuple[str, ...] = ()) -> None:
    """Raise UserError unless `table` has only the keys of `key_types`, and all `required_keys`."""
    if not isinstance(table, dict):
        raise UserError(Message("Expected a table with the keys {keys}.", keys=", ".join(key_types)))
    for key, value in table.items():
        if key not in key_types:
            choices = ", ".join(key_types)
            raise UserError(
                Message("“{key}” is not a key. The keys are {choices}.", key=key, choices=choices)
            )
        expected = key_types[key]
        if not isinstance(value, expected):
            type_name = _TYPE_NAMES[expected[0] if isinstance(expected, tuple) else expected]
            raise UserError(Message("“{key}” must be {expected}.", key=key, expected=type_name))
    for key in required_keys:
        if not table.get(key):
            raise UserError(Message("“{key}” is missing.", key=key))


def require_strings(values: list[Any], key: str) -> tuple[str, ...]:
    """Return `values`, the list under `key`, or raise UserError if one of them is not a string."""
    if not all(isinstance(value, str) for value in values):
        raise UserError(Message("Each item of “{key}” must be text in quotes.", key=key))
    return tuple(values)


def parse_count(text: str, maximum: int = 10**6) -> int:
    """Return the number from 1 to `maximum` that `text` spells."""
    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= maximum):
        raise UserError(
            Message("“{text}” must be a whole number from 1 to {maximum:,}.", text=text, maximum=maximum)
        )
    return int(text)


def parse_index(text: str, length: int = 10**6) -> int:
    """Return the index in range(`length`) that `text` spells."""
    if not (text.isdecimal() and len(text) < 10 and int(text) < length):
        raise UserError(
            Message("“{text}” must be a whole number from 0 to {maximum:,}.", text=text, maximum=length - 1)
        )
    return int(text)


def require_key(values: dict[str, ItemT], key: str) -> ItemT:
    """Return values[key], or raise a UserError that lists the keys."""
    if key not in values:
        raise UserError(Message("“{key}” is not one of {choices}.", key=key, choices=", ".join(values)))
    return values[key]
