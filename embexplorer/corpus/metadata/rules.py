"""Rules, which select documents by a grouping, an operator and a value: "year<1900", "date:month=2020-06".

After = and !=, "|" separates alternatives. A missing value matches no rule.
"""

import re
from typing import NamedTuple

import numpy as np

from embexplorer.core.cache import cache_result
from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.metadata.column import MetadataColumn, MetadataOwner
from embexplorer.corpus.metadata.grouping import parse_grouping

# Two-character operators come first, so that the rule pattern prefers them.
OPERATOR_SYMBOLS = {"<=": "≤", ">=": "≥", "!=": "≠", "<": "<", ">": ">", "=": "="}
_OPERATORS_BY_SYMBOL = {symbol: operator for operator, symbol in OPERATOR_SYMBOLS.items()}
_MAX_LISTED_VALUES = 8


class Rule(NamedTuple):
    """A parsed rule. `operator` is a key of OPERATOR_SYMBOLS."""

    grouping: str
    operator: str
    value: str


def parse_rule(corpus: MetadataOwner, rule: str) -> Rule:
    """Split `rule` into its parts, without validating them."""
    # The corpus's column names are tried first, because a name may contain an operator.
    names = sorted(corpus.metadata_columns, key=len, reverse=True)
    known_groupings = "".join(rf"{re.escape(name)}(?::[\w.]+)?|" for name in names)
    operators = "|".join([*OPERATOR_SYMBOLS, *_OPERATORS_BY_SYMBOL])
    match = re.fullmatch(rf"\s*({known_groupings}.*?)\s*({operators})(.*)", rule, re.DOTALL)
    if not match:
        raise UserError(
            Message(
                "“{rule}” is no rule. Write a column, an operator and a value, "
                "as in year<1900 or party=Whig.",
                rule=rule,
            )
        )
    return Rule(match[1], _OPERATORS_BY_SYMBOL.get(match[2], match[2]), match[3].strip())


def format_rule(corpus: MetadataOwner, rule: str) -> str:
    """Return `rule` in mathematical notation: "year>=1900" becomes "year ≥ 1900"."""
    grouping, operator, value = parse_rule(corpus, rule)
    return f"{grouping} {OPERATOR_SYMBOLS[operator]} {value}"


def match_rule(corpus: MetadataOwner, rule: str) -> np.ndarray:
    """Return a read-only boolean mask of the documents of `corpus` that satisfy `rule`. It is cached."""
    grouping, operator, value = parse_rule(corpus, rule)
    name, bin_name = parse_grouping(corpus, grouping)
    return _match_column(corpus.get_column(name), bin_name, operator, value)


def create_no_match_error(corpus: MetadataOwner, rule: str) -> UserError:
    """Return the error for a `rule` that matches no document. It lists values that would match."""
    grouping, _, operand = parse_rule(corpus, rule)
    name, bin_name = parse_grouping(corpus, grouping)
    column = corpus.get_column(name).apply_bin(bin_name) if bin_name else corpus.get_column(name)
    codes = np.unique(column.codes)
    codes = codes[np.argsort(column.scale.get_sort_keys()[codes], kind="stable")]
    values = [column.values[code] for code in codes.tolist() if column.values[code]]
    similar_values = [value for value in values if operand.casefold() in value.casefold()]
    if similar_values and column.scale.positions is None:
        return UserError(
            Message(
                "No document has {rule}. Similar values: {values}.",
                rule=format_rule(corpus, rule),
                values=_abbreviate_values(similar_values),
            )
        )
    return UserError(
        Message(
            "No document has {rule}. The column holds: {values}.",
            rule=format_rule(corpus, rule),
            values=_abbreviate_values(values),
        )
    )


def _abbreviate_values(values: list[str]) -> str:
    return ", ".join([*values[:4], "…", *values[-3:]] if len(values) > _MAX_LISTED_VALUES else values)


@cache_result
def _match_column(column: MetadataColumn, bin_name: str, operator: str, value: str) -> np.ndarray:
    if bin_name:
        source_scale = column.scale
        column = column.apply_bin(bin_name)
        labels = {source_scale.label_bin(bin_name, key): key for key in column.values if key}
        value = labels.get(value, value)
    if operator in ("=", "!="):
        alternatives = [value] if value in column.values else [item.strip() for item in value.split("|")]
        is_match = np.logical_or.reduce([_match_value(column, item) for item in alternatives])
        if operator == "!=":
            is_match = ~is_match & column.scale.is_present
    else:
        is_match = column.scale.compare_values(operator, value)
    mask = is_match[column.codes]
    mask.flags.writeable = False
    return mask


def _match_value(column: MetadataColumn, value: str) -> np.ndarray:
    """Return whether each distinct value equals `value`. One such as "n/a" is compared as text."""
    if value and value in column.values:
        code = column.values.index(value)
        if not column.scale.is_present[code]:
            return np.arange(len(column.values)) == code
    return column.scale.compare_values("=", value)
