"""The types of metadata: how the distinct values of a column are compared, ordered and binned."""

import math
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import cached_property, lru_cache, partial
from typing import ClassVar

import numpy as np

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message
from embexplorer.corpus.metadata.dates import Period, create_month_period, parse_date, resolve_readings
from embexplorer.corpus.metadata.numbers import format_number, parse_numbers
from embexplorer.corpus.normalisation import to_natural_sort_key

CASELESS_BIN = "caseless"  # merges categories that differ only in letter case

_MISSING_MARKERS = frozenset({"", "-", "--", "?", "n/a", "na", "nan", "null", "none", "n.d.", "unknown"})
_SAMPLE_SIZE = 200  # the values that decide a column's type
_EXAMPLE_COUNT = 5
_MAX_CATEGORY_COUNT = 5000  # a column with more values is not examined for case variants
_NAMED_WIDTHS = {"year": 1, "decade": 10, "century": 100}
_WIDTH_RANGE = (1e-100, 1e100)  # of a bin; dividing by it must not overflow
_HOST = re.compile(r"(?:[a-z][a-z\d+.-]*:)?(?://)?(?:[^/@\s]*@)?(?:www\.)?([\w-]+(?:\.[\w-]+)+)(?:[:/?#]|$)")
_EPOCH = datetime(1970, 1, 1)
_COMPARISONS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal, "=": np.equal}


class Scale(ABC):
    """The distinct `values` of the column `name`, read as one type. Each array has one item per value."""

    type_id: ClassVar[str]
    title: ClassVar[Message]

    def __init__(self, name: str, values: Sequence[str]) -> None:
        self.name = name
        self.values = values

    @property
    @abstractmethod
    def positions(self) -> np.ndarray | None:
        """The coordinates on an axis, NaN where a value is missing; None if the type has no order."""

    @property
    @abstractmethod
    def is_present(self) -> np.ndarray:
        """Whether each value is valid for the type."""

    @abstractmethod
    def compare_values(self, operator: str, operand: str) -> np.ndarray:
        """Return whether each value satisfies `operator` ("<", "<=", ">", ">=" or "=") with `operand`."""

    @abstractmethod
    def apply_bin(self, bin_name: str) -> Sequence[str]:
        """Return the bin of each value, or "" if it has none. The bin "" gives a canonical spelling."""

    @abstractmethod
    def list_bins(self) -> list[str]:
        """Return the bins that suit the values, from fine to coarse."""

    def get_sort_keys(self) -> np.ndarray:
        """Return keys that sort the values."""
        assert self.positions is not None
        return self.positions

    def label_bin(self, bin_name: str, value: str) -> str:
        """Return the display name of `value`, a result of `apply_bin(bin_name)`."""
        width = _parse_width(bin_name)
        if width is None or width == 1:
            return value
        is_integer = width.is_integer() and self._has_integer_bins
        end = format_number(float(value) + width - (1 if is_integer else 0))
        return f"{value}–{end}"

    @property
    def _has_integer_bins(self) -> bool:
        return True

    def _create_bin_error(self, bin_name: str, examples: Sequence[str]) -> UserError:
        return UserError(
            Message(
                "The bin “{bin_name}” does not apply to “{column}”, which holds {type}. Use {examples}.",
                bin_name=bin_name,
                column=self.name,
                type=self.title,
                examples=", ".join([self.name, *(f"{self.name}:{example}" for example in examples)]),
            )
        )

    def _create_operand_error(self, operand: str, example: str) -> UserError:
        return UserError(
            Message(
                "“{column}” holds {type}. Compare it with a value such as {example}, not “{operand}”.",
                column=self.name,
                type=self.title,
                example=example,
                operand=operand,
            )
        )


class CategoryScale(Scale):
    """Text that is compared for equality."""

    type_id = "category"
    title = Message("categories")

    @property
    def positions(self) -> None:
        return None

    @cached_property
    def is_present(self) -> np.ndarray:
        return np.array([bool(value.strip()) for value in self.values], bool)

    def compare_values(self, operator: str, operand: str) -> np.ndarray:
        if operator != "=":
            raise UserError(
                Message(
                    "“{column}” holds categories, not numbers or dates. Use = or != instead of {operator}. "
                    "Its values include: {values}.",
                    column=self.name,
                    values=", ".join(sorted(filter(None, self.values[:_EXAMPLE_COUNT]))),
                    operator=operator,
                )
            )
        operand = _normalise_category(operand)
        return np.array([value == operand for value in self.apply_bin("")], bool) & self.is_present

    def apply_bin(self, bin_name: str) -> Sequence[str]:
        if not bin_name:
            return list(map(_normalise_category, self.values))
        if bin_name == CASELESS_BIN:
            return self._merge_case_variants()
        if bin_name not in self.list_bins():
            raise self._create_bin_error(bin_name, self.list_bins())
        return list(map(_find_host, self.values))

    def list_bins(self) -> list[str]:
        if _is_majority([bool(_find_host(value)) for value in _sample_values(self.values)]):
            return ["host"]
        if len(self.values) <= _MAX_CATEGORY_COUNT and self._merge_case_variants() != self.apply_bin(""):
            return [CASELESS_BIN]
        return []

    def _merge_case_variants(self) -> list[str]:
        """Return one spelling for the case variants of each value, preferring the first in mixed case."""
        values = self.apply_bin("")
        spellings: dict[str, str] = {}
        for value in sorted(
            values,
            key=lambda value: (
                not unicodedata.is_normalized("NFKC", value),
                value.islower(),
                value.isupper(),
            ),
        ):
            spellings.setdefault(fold_category(value), value)
        return [spellings[fold_category(value)] for value in values]

    def get_sort_keys(self) -> np.ndarray:
        return np.array(list(map(to_natural_sort_key, self.values)), np.dtypes.StringDType())


class NumberScale(Scale):
    """Numbers, which are binned by a width."""

    type_id = "number"
    title = Message("numbers")

    @cached_property
    def positions(self) -> np.ndarray:
        """The numbers. A date among them, as in a column of years, counts as its year."""
        numbers = parse_numbers(self.values)
        for index in np.flatnonzero(np.isnan(numbers)).tolist():
            if period := next(filter(None, parse_date(self.values[index])), None):
                numbers[index] = period.start.year
        return numbers

    @property
    def is_present(self) -> np.ndarray:
        return ~np.isnan(self.positions)

    def compare_values(self, operator: str, operand: str) -> np.ndarray:
        number = parse_numbers([operand])[0]
        if operand in self.values and not np.isnan(number):  # "1.500" is read with the column's decimal mark
            number = self.positions[self.values.index(operand)]
        if np.isnan(number):
            raise self._create_operand_error(operand, format_number(np.nanmax(self.positions)))
        return _COMPARISONS[operator](self.positions, number)

    def apply_bin(self, bin_name: str) -> Sequence[str]:
        if not bin_name:
            return list(map(format_number, self.positions))
        width = _parse_width(bin_name)
        if width is None:
            raise self._create_bin_error(bin_name, self.list_bins() or ["10"])
        # Rounded first, because 0.3 / 0.1 is just below 3.
        return list(map(format_number, np.floor(np.round(self.positions / width, 9)) * width))

    def list_bins(self) -> list[str]:
        extent = np.nanmax(self.positions) - np.nanmin(self.positions)
        if not 0 < extent < np.inf:
            return []
        coarsest = 10.0 ** math.floor(math.log10(extent))
        widths = (coarsest / 10, coarsest)
        return [format_number(width) for width in widths if width > 1 or not self._has_integer_bins]

    @cached_property
    def _has_integer_bins(self) -> bool:
        return not (self.positions[self.is_present] % 1).any()


class DateScale(Scale):
    """Periods of time. If the order of day and month is unknown, a result must hold for both orders."""

    type_id = "date"
    title = Message("dates")

    def __init__(self, name: str, values: Sequence[str]) -> None:
        super().__init__(name, values)
        readings = resolve_readings(list(map(parse_date, values)))
        self._day_first = [day_first for day_first, _ in readings]
        self._month_first = [month_first for _, month_first in readings]
        self._is_ambiguous = self._day_first != self._month_first

    @cached_property
    def positions(self) -> np.ndarray:
        """Fractional years. An ambiguous date lies between its two readings."""
        years = [
            _to_years(first.start + (second.start - first.start) / 2) if first and second else np.nan
            for first, second in zip(self._day_first, self._month_first, strict=True)
        ]
        return np.array(years, np.float64)

    @cached_property
    def is_present(self) -> np.ndarray:
        return np.array([period is not None for period in self._day_first], bool)

    def compare_values(self, operator: str, operand: str) -> np.ndarray:
        """A value matches only if all of its period does, so "2020" is neither < nor >= 2020-06."""
        if operand in self.values:
            index = self.values.index(operand)
            day_first, month_first = self._day_first[index], self._month_first[index]
        else:
            day_first, month_first = resolve_readings([parse_date(operand)])[0]
        if day_first is None or month_first is None:
            raise self._create_operand_error(operand, "2020-06-01")
        day_first_mask = _compare_periods(self._bounds[0], operator, day_first)
        month_first_mask = _compare_periods(self._bounds[-1], operator, month_first)
        differences = np.flatnonzero(day_first_mask != month_first_mask)
        if len(differences) and self._is_ambiguous and day_first == month_first:
            raise self._create_ambiguity_error(differences[0])
        if len(differences):
            raise self._create_operand_error(operand, f"{day_first.text}, {month_first.text}")
        return day_first_mask

    def apply_bin(self, bin_name: str) -> Sequence[str]:
        if bin_name in ("dmy", "mdy"):
            periods = self._day_first if bin_name == "dmy" else self._month_first
            return [period.text if period else "" for period in periods]
        width = _parse_width(bin_name)
        if width is not None and width.is_integer():
            find_bin: Callable[[Period], str] = partial(_find_year_bin, int(width))
        elif bin_name in _DATE_BINS:
            find_bin = _DATE_BINS[bin_name]
        else:
            raise self._create_bin_error(bin_name, ["day", "week", "month", "quarter", "year", "decade"])
        bins = [find_bin(period) if period else "" for period in self._day_first]
        if self._is_ambiguous:
            for index, period in enumerate(self._month_first):
                if period and find_bin(period) != bins[index]:
                    raise self._create_ambiguity_error(index)
        return bins

    def list_bins(self) -> list[str]:
        if self._is_ambiguous:
            return ["dmy", "mdy", "year", "decade"]
        return ["day", "week", "month", "quarter", "year", "decade"]

    @cached_property
    def _bounds(self) -> list[np.ndarray]:
        """For each distinct reading, (values, 2): the start and end in seconds, or NaN."""
        readings = [self._day_first, self._month_first] if self._is_ambiguous else [self._day_first]
        return [np.array(list(map(_to_seconds, periods)), np.float64) for periods in readings]

    def _create_ambiguity_error(self, index: int) -> UserError:
        return UserError(
            Message(
                "In “{column}”, “{value}” is ambiguous: the day or the month may come first. "
                "Use {column}:dmy for the day first, or {column}:mdy for the month first.",
                column=self.name,
                value=self.values[index],
            )
        )


def infer_scale(name: str, values: Sequence[str]) -> Scale:
    """Return the scale of the type that at least half of the distinct `values` of the column `name` have."""
    sample = _sample_values(values)
    is_number = ~np.isnan(parse_numbers(sample))
    is_date = np.array([any(parse_date(value)) for value in sample], bool)
    # A year is both, so a date needs another spelling among the values, or the form 20200601 throughout.
    has_compact_dates = is_date.all() and all(len(value) == 8 for value in sample)
    has_dates = (is_date & ~is_number).any() or has_compact_dates
    if has_dates and _is_majority(is_date) and is_date.sum() >= is_number.sum():
        return DateScale(name, values)
    return NumberScale(name, values) if _is_majority(is_number) else CategoryScale(name, values)


def _sample_values(values: Sequence[str]) -> list[str]:
    evenly_spaced = values[:: len(values) // _SAMPLE_SIZE + 1]
    return [value for value in evenly_spaced if value.strip().lower() not in _MISSING_MARKERS]


def fold_category(value: str) -> str:
    """Return the key that `value` shares with its variants in letter case and character width."""
    return unicodedata.normalize("NFKC", value).casefold()


def _normalise_category(value: str) -> str:
    """Return `value` without surrounding space, and with composed accents."""
    return unicodedata.normalize("NFC", value.strip())


def _is_majority(flags: Sequence[bool] | np.ndarray) -> bool:
    return 0 < len(flags) <= 2 * int(np.count_nonzero(flags))


@lru_cache(64)  # it is called for every group
def _parse_width(bin_name: str) -> float | None:
    """Return the width that `bin_name` gives or names, or None if it is none in _WIDTH_RANGE."""
    width = float(_NAMED_WIDTHS.get(bin_name) or parse_numbers([bin_name])[0])
    return width if _WIDTH_RANGE[0] <= width <= _WIDTH_RANGE[1] else None


def _find_host(url: str) -> str:
    match = _HOST.match(url.strip().lower())
    return match[1] if match else ""


def _to_seconds(period: Period | None) -> tuple[float, float]:
    if period is None:
        return np.nan, np.nan
    return (period.start - _EPOCH).total_seconds(), (period.end - _EPOCH).total_seconds()


def _to_years(time: datetime) -> float:
    return time.year + (time - datetime(time.year, 1, 1)).total_seconds() / (366 * 86_400)


def _compare_periods(bounds: np.ndarray, operator: str, operand: Period) -> np.ndarray:
    starts, ends = bounds.T
    start, end = _to_seconds(operand)
    lower, upper = {
        "<": (-np.inf, start),
        "<=": (-np.inf, end),
        ">": (end, np.inf),
        ">=": (start, np.inf),
        "=": (start, end),
    }[operator]
    return (starts >= lower) & (ends <= upper)


def _find_year_bin(width: int, period: Period) -> str:
    return str(period.start.year // width * width)


def _find_month_bin(month_count: int, period: Period) -> str:
    """Return the month (`month_count` 1) or quarter (3) that contains all of `period`, or ""."""
    year = period.start.year
    index = (period.start.month - 1) // month_count
    text = f"{year:04}-{index + 1:02}" if month_count == 1 else f"{year:04}-Q{index + 1}"
    container = create_month_period(year, index * month_count + 1, month_count, text)
    return text if period.end <= container.end else ""


def _find_day_bin(period: Period, is_week: bool = False) -> str:
    """Return the day of `period`, or with `is_week` its Monday; "" if it is longer than a day."""
    if period.end - period.start > timedelta(days=1):
        return ""
    return (period.start.date() - timedelta(days=period.start.weekday() if is_week else 0)).isoformat()


_DATE_BINS: Mapping[str, Callable[[Period], str]] = {
    "": lambda period: period.text,
    "day": _find_day_bin,
    "week": partial(_find_day_bin, is_week=True),
    "month": partial(_find_month_bin, 1),
    "quarter": partial(_find_month_bin, 3),
}
