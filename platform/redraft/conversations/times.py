"""Times as exports spell them. Without a zone, a time is in UTC."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache

from dateutil import parser

# A time of day or an offset has no date: it puts messages in order, and dates nothing.
UNDATED = datetime(4, 1, 1, tzinfo=UTC)  # a leap year, for "29 Feb"

_MISSING = {"", "-", "na", "n/a", "#n/a", "nan", "nat", "none", "null", "\\n"}
_NUMBER = re.compile(r"\d{1,19}(?:[.,]\d+)?")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?![\d:])")
_CLOCK = re.compile(r"(?<![\d+:])(\d{1,2}):(\d{2})(?::(\d{2}(?:[.,]\d+)?))?(?:\s*([ap])\.?m\b\.?)?", re.IGNORECASE)
_CHINESE_DATE = re.compile(r"(\d{4})年(\d{1,2})月(\d{1,2})日")
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)|\([A-Za-z ]+\)$")  # dateutil reads GMT+2 as two hours behind
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10}
_ZONE_HOURS |= {"AEDT": 11, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


def is_clock(text: str) -> bool:
    return _CLOCK.fullmatch(text) is not None


def date_order_of(texts: Iterable[str]) -> str | None:
    """Whether a column has the day or the month first, if one of its dates shows it."""
    for text in texts:
        if match := _DAY_AND_MONTH.search(text):
            if int(match[3]) > 12:
                return "mdy"
            if int(match[1]) > 12 or match[2] == ".":
                return "dmy"
    return None


def parse_time(text: str, date_order: str | None = None) -> datetime | None:
    """Raises `ValueError`, with the value and the fix, for what is not a time or could be two."""
    if text.lower() in _MISSING:
        return None
    try:
        time = _from_number(text) if _NUMBER.fullmatch(text) else _from_text(text, date_order)
    except _AmbiguousDateError:
        raise ValueError(f"{text!r} could have the day or the month first: pass --date-order dmy or mdy") from None
    except (ValueError, ArithmeticError):
        raise ValueError(
            f"cannot read {text[:60]!r} as a time: write it like 2026-03-01 09:30, or pass --time-column ''"
        ) from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


class _AmbiguousDateError(Exception):
    pass


def _from_number(text: str) -> datetime:
    if text.isdigit() and len(text) in (8, 14) and text.startswith(("19", "20")):
        return datetime.strptime(text.ljust(14, "0"), "%Y%m%d%H%M%S")
    number = float(text.replace(",", "."))
    if 30_000 < number < 70_000:  # days, as a spreadsheet counts them: 1982 to 2091
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if number < 1e8:
        return UNDATED + timedelta(milliseconds=number)
    while number > 1e11:  # milli-, micro- or nanoseconds
        number /= 1000
    return datetime.fromtimestamp(number, UTC)


def _from_text(text: str, date_order: str | None) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        clock = _CLOCK.search(text)
    if clock is None:
        return _midnight(text, date_order)
    # dateutil is slow, so it sees each day once and the clock is added here.
    hour, minute, second = int(clock[1]), int(clock[2]), float((clock[3] or "0").replace(",", "."))
    if hour > 24 or minute > 59 or second > 60:
        raise ValueError(text)
    if clock[4]:
        hour = hour % 12 + (12 if clock[4] in "pP" else 0)
    day = _midnight(f"{text[: clock.start()]}00:00{text[clock.end() :]}", date_order)
    return day + timedelta(hours=hour, minutes=minute, seconds=second)


@lru_cache(maxsize=8192)
def _midnight(text: str, date_order: str | None) -> datetime:
    if len(text) > 100:
        raise ValueError(text)
    if match := _DAY_AND_MONTH.search(text):
        if date_order is None and int(match[1]) != int(match[3]):
            raise _AmbiguousDateError
        day, month = (match[1], match[3]) if date_order == "dmy" else (match[3], match[1])
        year = parser.parserinfo().convertyear(int(match[4]))
        text = text.replace(match[0], datetime(year, int(month), int(day)).date().isoformat())
    text = _NAMED_OFFSET.sub("", _CHINESE_DATE.sub(r"\1-\2-\3 ", text))
    return parser.parse(text, default=UNDATED.replace(tzinfo=None), tzinfos=_zone)


def _zone(name: str | None, offset: int | None) -> tzinfo:
    if offset is not None or not name:
        return timezone(timedelta(seconds=offset or 0))
    if name not in _ZONE_HOURS:
        raise ValueError(name)
    return timezone(timedelta(hours=_ZONE_HOURS[name]))
