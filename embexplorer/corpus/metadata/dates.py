"""Parsing of dates in their usual spellings. A date denotes a period: "2020-06" is the whole month."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    name[:length]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for length in (3, 4, 9)
}
_MINGUO_OFFSET = 1911  # year 1 of Taiwan's calendar is 1912
_CENTURY_PIVOT = 69  # as in POSIX, a two-digit year from 69 is in the 1900s
_MAX_LENGTH = 80

_WEEKDAY = re.compile(r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b\.?,?|\(?(?:星期|週|周)\w\)?")
_TIME = re.compile(
    r"[ t,]*(?:at )?(上午|下午)? ?(?<!\d)(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?(?:([ap])\.?m\b\.?)?"
    r" ?(?:z\b|utc|gmt|[a-z]{1,3}[sde]t\b)? ?(?:[-+]\d\d(?::?\d\d)?)?"
)
_NAMED_MONTH = r"(?P<month>[a-z]{3,9})\.?"
_ORDINAL_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_FORMATS = tuple(
    map(
        re.compile,
        (
            r"(?P<year>\d{4})(?:[-/.](?P<month>\d\d?)(?:[-/.](?P<day>\d\d?))?)?",
            r"(?P<either>\d\d?)[-/](?P<other>\d\d?)[-/](?P<year>\d{4}|\d\d)",
            r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4}|\d\d)",
            r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
            r"(?P<month>\d\d?)[-/](?P<year>\d{4})",
            r"(?P<year>\d{4})[- ]?q(?P<quarter>[1-4])",
            r"q(?P<quarter>[1-4])[- ](?P<year>\d{4})",
            r"(?P<year>\d{4}) ?年(?: ?(?P<month>\d\d?) ?月(?: ?(?P<day>\d\d?) ?[日號号]?)?)?",
            r"(?:(?:中華)?民國 ?|(?=1\d\d))(?P<minguo>\d{1,3}) ?年"
            r"(?: ?(?P<month>\d\d?) ?月(?: ?(?P<day>\d\d?) ?[日號]?)?)?",
            r"(?P<minguo>[01]\d\d)[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
            rf"{_ORDINAL_DAY}(?: of |\.? |[-/])?{_NAMED_MONTH}[-/, ]*(?P<year>\d{{4}}|\d\d)",
            rf"{_NAMED_MONTH}[- ](?:{_ORDINAL_DAY}[-, ]+)?(?P<year>\d{{4}})",
            rf"(?P<year>\d{{4}})[- ]{_NAMED_MONTH}(?:[- ]{_ORDINAL_DAY})?",
        ),
    )
)


class Period(NamedTuple):
    """The time from `start` up to `end`, as written: a time zone is ignored. `text` is its ISO form."""

    start: datetime
    end: datetime
    text: str


Readings = tuple[Period | None, Period | None]  # with the day first, and with the month first


def parse_date(text: str) -> Readings:
    """Return the two readings of `text`, which differ only for a form such as 3/1/2020. None is invalid."""
    if len(text) > _MAX_LENGTH:
        return None, None
    text = _WEEKDAY.sub("", unicodedata.normalize("NFKC", text).lower())
    time = _TIME.search(text) if ":" in text else None
    if time is not None:
        text = f"{text[: time.start()]} {text[time.end() :]}"
    text = " ".join(text.split())
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _FORMATS)), None)
    if match is None:
        return None, None
    fields = match.groupdict("")
    if "either" not in fields:
        period = _create_period(fields, time)
        return period, period
    return (
        _create_period({**fields, "day": fields["either"], "month": fields["other"]}, time),
        _create_period({**fields, "day": fields["other"], "month": fields["either"]}, time),
    )


def resolve_readings(readings: Sequence[Readings]) -> list[Readings]:
    """Apply the order of day and month that a column's `readings` show, if they show exactly one."""
    has_day_first = any(day_first and not month_first for day_first, month_first in readings)
    has_month_first = any(month_first and not day_first for day_first, month_first in readings)
    if has_day_first and not has_month_first:
        return [(day_first, day_first) for day_first, _ in readings]
    if has_month_first and not has_day_first:
        return [(month_first, month_first) for _, month_first in readings]
    return [(day_first or month_first, month_first or day_first) for day_first, month_first in readings]


def create_month_period(year: int, month: int, month_count: int, text: str) -> Period:
    """Return the period called `text` of `month_count` months that starts in `month` (from 1) of `year`."""
    year_count, end_month_index = divmod(month - 1 + month_count, 12)
    return Period(datetime(year, month, 1), datetime(year + year_count, end_month_index + 1, 1), text)


def _create_period(fields: dict[str, str], time: re.Match[str] | None) -> Period | None:
    """Return the period of the named groups `fields` and of `time`, or None if there is no such date."""
    try:
        year = _parse_year(fields)
        if quarter := fields.get("quarter"):
            return create_month_period(year, 3 * int(quarter) - 2, 3, f"{year:04}-Q{quarter}")
        if not fields["month"]:
            return create_month_period(year, 1, 12, f"{year:04}")
        month = _MONTHS.get(fields["month"]) or int(fields["month"])
        if not fields.get("day"):
            return create_month_period(year, month, 1, f"{year:04}-{month:02}")
        day = datetime(year, month, int(fields["day"]))
        if time is None:
            return Period(day, day + timedelta(days=1), day.date().isoformat())
        return _add_time(day, time)
    except (ValueError, OverflowError):
        return None


def _parse_year(fields: dict[str, str]) -> int:
    if "minguo" in fields:
        return int(fields["minguo"]) + _MINGUO_OFFSET
    year = int(fields["year"])
    if len(fields["year"]) > 2:
        return year
    return year + (1900 if year >= _CENTURY_PIVOT else 2000)


def _add_time(day: datetime, time: re.Match[str]) -> Period:
    """Return the minute or second of `day` that `time`, a match of _TIME, denotes."""
    chinese_half, hour_text, minute, second, latin_half = time.groups()
    hour = int(hour_text)
    if half := chinese_half or latin_half:
        hour = hour % 12 + (12 if half in ("下午", "p") else 0)
    start = day.replace(hour=hour, minute=int(minute), second=int(second or 0))
    if second is None:
        return Period(start, start + timedelta(minutes=1), start.isoformat(" ", "minutes"))
    return Period(start, start + timedelta(seconds=1), start.isoformat(" "))
