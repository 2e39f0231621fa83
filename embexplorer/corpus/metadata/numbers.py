"""Parsing of numbers as spreadsheets and people write them."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

_MAX_EXACT_DIGITS = 15  # a longer run of digits is an identifier, which a float would round
_LONG_DIGIT_RUN = re.compile(rf"(?<![\d.,])\d{{{_MAX_EXACT_DIGITS + 1}}}")
_UNIT = re.compile(r"(?:NT|US|HK)?[$€£¥] ?| ?[%€元]$")


def _compile_number_pattern(decimal_mark: str, group_marks: str) -> re.Pattern[str]:
    integer = rf"[1-9]\d{{0,2}}(?:[{group_marks}]\d{{3}})+|\d+"
    return re.compile(rf"([-+]?)(?=[{decimal_mark}]?\d)({integer})?(?:[{decimal_mark}](\d*))?([eE][-+]?\d+)?")


_DECIMAL_POINT = _compile_number_pattern(".", ", '’")
_DECIMAL_COMMA = _compile_number_pattern(",", ". '’")


def parse_numbers(texts: Sequence[str]) -> np.ndarray:
    """Return the value of each of `texts`, or NaN. The decimal mark is the one that parses more of them."""
    numbers = np.array([_parse_number(text, _DECIMAL_POINT) for text in texts], np.float64)
    if not np.isnan(numbers).any():
        return numbers
    comma_numbers = np.array([_parse_number(text, _DECIMAL_COMMA) for text in texts], np.float64)
    return comma_numbers if np.isnan(comma_numbers).sum() < np.isnan(numbers).sum() else numbers


def format_number(number: float) -> str:
    """Return `number` without group marks or rounding noise, or "" for NaN."""
    return "" if np.isnan(number) else f"{number + 0.0:.15g}"  # adding 0.0 removes the sign of -0.0


def _parse_number(text: str, pattern: re.Pattern[str]) -> float:
    if text.isdecimal() and len(text) <= _MAX_EXACT_DIGITS:
        return float(text)
    text = _UNIT.sub("", unicodedata.normalize("NFKC", text).strip()).replace("−", "-")
    match = pattern.fullmatch(text)
    if match is None or _LONG_DIGIT_RUN.search(text):
        return np.nan
    sign, integer, fraction, exponent = match.groups("")
    number = float(f"{sign}{''.join(filter(str.isdecimal, integer))}.{fraction}0{exponent}")
    return number if np.isfinite(number) else np.nan
