"""Finds the values that have a recognisable shape in English or Chinese: times, dates, numbers, addresses, ids."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import cache

from redraft.core.deadline import check_deadline
from redraft.text.numbers import HOUR_WORDS, NUMBER_CLUE, NUMBER_WORDS, read_integer
from redraft.text.tokens import CJK, EMAIL, STOP_WORDS, URL
from redraft.text.values import Clock, Day, Kind, Quantity, Span, Value, worded

MONTHS = "January February March April May June July August September October November December".split()
CURRENCY_SIGNS = "$€£¥￥₹"

_START, _END = rf"(?<![^\W{CJK}])", rf"(?![^\W{CJK}])"
_MONTH = "(?:" + "|".join([*MONTHS, "sept", *(month[:3] for month in MONTHS)]) + ")"
_MONTH_NUMBERS = {month[:3].lower(): number for number, month in enumerate(MONTHS, 1)}
_DAY, _NTH, _YEAR = r"(?:3[01]|[12]\d|0?[1-9])", "(?:st|nd|rd|th)", r"(?:19|20)\d\d"
_WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_DAYPART = "(?:morning|afternoon|evening|night)"
_ZH_DAYPART = "(?:凌晨|早上|上午|中午|下午|晚上)"
_ZH_DIGIT = "[零〇一二两三四五六七八九十百千万]"
_HOUR = rf"(?:2[0-3]|[01]?\d|{HOUR_WORDS})"
_HALF = rf"(?: ?[ap](?:\.m\.(?= (?-i:[a-z])|[,?])|\.?m{_END})| (?:in the|at) {_DAYPART})"
_OCLOCK = "(?: ?o['’\"]? ?clock)"
_STREET = "street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|drive|dr|court|ct|place|pl|way|terrace|close|square|row"
_NOT_IN_A_STREET = "|".join([*sorted(w for w in STOP_WORDS if w.isascii()), r"(?:mile|minute|hour|day|star)s?|[ap]m"])
_STREET_WORD = rf"(?!(?:{_NOT_IN_A_STREET})\b)[a-z\d][a-z'’]{{1,20}}"
_STREET_NAME = rf"{_STREET_WORD} (?:street|avenue|boulevard|lane){_END}"
_CURRENCY_WORD = re.compile(r" ?(?:(?:dollar|buck|euro|pound|cent)s?\b|(?:usd|eur|gbp)\b|[€元块])", re.I)
# "One" and "today" are mostly not values: "a nice one", "anything else today?".
_COUNTS_ONE = re.compile(r"\b(?:for|found|have|got|is|only|just|with|want|need|about|book\w*|reserv\w+|buy) $", re.I)
_NOT_ONE = re.compile(r" (?:of|moment|second|sec|more|thing|that|which|last|in|you|i|is)\b", re.I)
_DATES_TODAY = re.compile(r"\b(?:for|on|later|by|is|it|due|(?:leav|arriv|start|depart|return|ship|deliver)\w*) $", re.I)


def _time(match: re.Match[str]) -> Value | None:
    text = match[0].lower()
    hour, *rest = map(read_integer, re.findall(rf"\d+|\b(?:{HOUR_WORDS})", text) or ["12"])
    minutes = 60 * hour + (rest[0] if rest else 0)
    if "half" in text or "半" in text:
        minutes += 30
    elif "quarter" in text:
        minutes += -15 if " to " in text else 15
    pm = None
    if re.search(r"a\.?m|morning|midnight|凌晨|早上|上午", text):
        pm = False
    elif re.search(r"p\.?m|noon|evening|night|中午|下午|晚上", text) or hour > 12:
        pm = True
    elif text.startswith("0"):
        pm = False
    if pm is not None and hour % 12 == 0 and " to " in text:
        pm = not pm
    clock = Clock(minutes // 60 % 12, minutes % 60, pm)
    return Value("time", match[0], ("time", clock.hour, clock.minute), clock)


def _day(text: str, day: int, month: int | None, year: int | None) -> Value:
    return Value("date", text, ("day", day), Day(day, month, year))


def _numeric_date(match: re.Match[str]) -> Value:
    year, month, day = map(int, re.findall(r"\d+", match[0]))
    return _day(match[0], day, month, year) if 1 <= month <= 12 else worded("date", match[0])


def _chinese_date(match: re.Match[str]) -> Value:
    day, month, *year = map(int, reversed(re.findall(r"\d+", match[0])))
    return _day(match[0], day, month, year[0] if year else None) if 1 <= month <= 12 else worded("date", match[0])


def _spoken_date(match: re.Match[str]) -> Value:
    day, *year = map(int, re.findall(r"\d+", match[0]))
    month = re.search(_MONTH, match[0], re.I | re.A)
    return _day(match[0], day, _MONTH_NUMBERS[month[0][:3].lower()] if month else None, year[0] if year else None)


def _relative_date(match: re.Match[str]) -> Value | None:
    text = match[0].lower()
    if text in ("today", "tonight") and match[0] != match.string and not _follows(_DATES_TODAY, match):
        return None
    weekday = re.search(_WEEKDAY, text)
    return Value("date", match[0], (weekday[0], "next" in text) if weekday else text.removeprefix("the "))


def _digits(match: re.Match[str]) -> Value | None:
    text, before = match[0], match.string[max(0, match.start() - 4) : match.start()]
    marks_a_list = len(text) <= 2 and match.string[match.end() : match.end() + 2] in (". ", ") ")
    if marks_a_list and (before.rstrip(" ").endswith(("\n", ":")) or not before):
        return None
    digits = re.sub(r"[^\d.-]", "", text)
    sign = next((character for character in text if character in CURRENCY_SIGNS), None)
    return _quantity(match, Decimal(digits), sign, is_id=len(text) >= 4 and text.isdecimal())


def _spelled(match: re.Match[str]) -> Value | None:
    counts = _follows(_COUNTS_ONE, match) and not _NOT_ONE.match(match.string, match.end())
    return _quantity(match, Decimal(read_integer(match[0]))) if counts or match[0].lower() != "one" else None


def _quantity(match: re.Match[str], number: Decimal, sign: str | None = None, *, is_id: bool = False) -> Value:
    kind: Kind = "amount" if sign or _CURRENCY_WORD.match(match.string, match.end()) else "id" if is_id else "number"
    # Leading zeros make an id a different id.
    key = match[0] if is_id and match[0].startswith("0") else number
    return Value(kind, match[0], key, Quantity(number, sign))


def _phone(match: re.Match[str]) -> Value:
    return Value("phone", match[0], Decimal(re.sub(r"\D", "", match[0])))


def _as(kind: Kind) -> Callable[[re.Match[str]], Value]:
    return lambda match: worded(kind, match[0])


def _follows(pattern: re.Pattern[str], match: re.Match[str]) -> bool:
    return bool(pattern.search(match.string, max(0, match.start() - 16), match.start()))


# Tried in order at each word's start: longer and more particular shapes come first.
_SHAPES: list[tuple[str, Callable[[re.Match[str]], Value | None]]] = [
    (URL, _as("url")),
    (EMAIL, _as("email")),
    (rf"{_YEAR}[-/]\d\d?[-/]\d\d?(?!\d)", _numeric_date),
    (r"(?:\d{4}年)?\d\d?月\d\d?[日号]", _chinese_date),
    (rf"\d\d?/\d\d?/\d\d(?:\d\d)?{_END}|\d\d?\.\d\d?\.{_YEAR}{_END}|\d{{4}}年(?:\d\d?月)?", _as("date")),
    (rf"{_MONTH}\.? (?:the )?{_DAY}{_NTH}?{_END}(?!:\d|{_HALF})(?:,? {_YEAR}{_END})?", _spoken_date),
    (rf"(?:the )?{_DAY}{_NTH}? (?:of )?(?:{_MONTH}{_END}(?:,? {_YEAR}{_END})?|this month)", _spoken_date),
    (rf"(?:the )?{_DAY}{_NTH}{_END}(?! (?:{_STREET}|floor)\b)", _spoken_date),
    (rf"(?:(?:next|this) )?{_WEEKDAY}(?: (?:next|this) week)?{_END}", _relative_date),
    (rf"(?:(?:(?:the )?day after )?tomorrow|today|tonight){_END}", _relative_date),
    (rf"(?:half|(?:a )?quarter) (?:past|to) {_HOUR}{_END}{_HALF}?", _time),
    (rf"{_ZH_DAYPART}?\d\d?(?:点(?:半|[0-5]?\d分)?|：[0-5]\d)|{_ZH_DAYPART}\d\d?:[0-5]\d", _time),
    (rf"{_DAYPART} {_HOUR}(?::[0-5]\d)?{_END}{_HALF}?", _time),
    (rf"{_HOUR}(?::[0-5]\d(?::[0-5]\d)?(?:{_HALF}|{_END})|{_OCLOCK}{_HALF}?|(?:\.[0-5]\d)?{_HALF})", _time),
    (rf"\d{{1,6}}[a-z]?,? (?:{_STREET_WORD}\.? ){{1,4}}(?:{_STREET}){_END}", _as("address")),
    (r"(?:\+\d{1,3}[ .-]?)?(?:\(\d{1,4}\) ?|\d{1,5}[ .-]){1,4}\d{3,8}(?<=[\d ().-]{8})(?![.,]?\d)" + _END, _phone),
    (rf"-?[{CURRENCY_SIGNS}] ?\d{{1,15}}(?:,\d{{3}}){{0,4}}(?:\.\d{{1,8}})?", _digits),
    (rf"-?\d{{1,24}}(?:,\d{{3}}){{0,4}}(?:\.\d{{1,8}})?{_END}(?![./:_]\d|-\d{{3}})", _digits),
    (NUMBER_WORDS, _spelled),
    (rf"{_ZH_DIGIT}{{1,12}}(?=多?[元块岁])|{_ZH_DIGIT}{{4,20}}", _as("amount")),
    (r"(?:[a-z]{1,12}[-_]){0,3}[a-z]{0,24}\d[a-z\d]*(?:[-_./:]?(?:\d|(?<=[-_])[a-z])[a-z\d]*)*", _as("id")),
    (_STREET_NAME, _as("address")),
]
_RARE_SHAPES = (URL, EMAIL, _STREET_NAME)  # these would be tried at every word, and take half of the time
_CLUE_TO_RARE = re.compile(r"@|://|www\.|street|avenue|boulevard|lane")
# Every shape has one of these, in lower case, and they are many times cheaper to look for than the shapes are.
_CLUE = re.compile(rf"\d|day|tomorrow|tonight|{_CLUE_TO_RARE.pattern}|{NUMBER_CLUE}|{_ZH_DIGIT}")


@cache
def _any_shape(*, with_rare: bool) -> re.Pattern[str]:
    shapes = (shape if with_rare or shape not in _RARE_SHAPES else "(?!)" for shape, _ in _SHAPES)
    start = rf"(?=\S)(?:{_START}|(?=[{CJK}{CURRENCY_SIGNS}]))"
    return re.compile(start + "(?:" + "|".join(f"({shape})" for shape in shapes) + ")", re.I)


def find_values(text: str) -> list[Span]:
    """Every shaped value in `text`, left to right, without overlaps."""
    check_deadline()
    text = text.replace("\u00a0", " ").replace("\u202f", " ")  # as mail programs and phones write "6 pm"
    if not _CLUE.search(lower := text.lower()):
        return []
    shapes = _any_shape(with_rare=bool(_CLUE_TO_RARE.search(lower)))
    found = ((match, _SHAPES[(match.lastindex or 1) - 1][1](match)) for match in shapes.finditer(text))
    return [Span(*match.span(), value) for match, value in found if value]
