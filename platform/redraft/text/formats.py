"""Writes a value the way a logged reply wrote one like it: `18:45` as `6:45 pm`, `2019-03-01` as `March 1st`."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from redraft.text.numbers import ordinal, spell
from redraft.text.patterns import CURRENCY_SIGNS, MONTHS
from redraft.text.values import Clock, Day, Quantity, Value

VERBATIM = "verbatim"

_HAS_CENTS = re.compile(rf"^[{CURRENCY_SIGNS}].*\.\d\d$")
_OWN_CENTS = "1,000.##"  # with cents if the value has them, as 88.00 does and 88 does not

_CASES: dict[str, Callable[[str], str]] = {
    VERBATIM: str,
    "lower": str.lower,
    "title": lambda text: " ".join(word[:1].upper() + word[1:] for word in text.split(" ")),
    "sentence": str.capitalize,
    "upper": str.upper,
}
# The first format of each type is its default.
_CLOCKS = {
    **{
        f"{shape}{gap}{half}": f"{pattern}{gap}{{{half}}}"
        for shape, pattern in (("6", "{h}{mm_if_any}"), ("6:00", "{h}:{mm}"))
        for gap in (" ", "")
        for half in ("pm", "PM", "p_m_", "p_m")
    },
    "6:00": "{h}:{mm}",
    "18:00": "{H:02}:{mm}",
    "下午6点": "{daypart}{h}点{zh_minutes}",
}
_DAYS = {
    **{
        f"{name}{year_name}": pattern + year
        for name, pattern in {
            "March 1st": "{month} {nth}",
            "March 1": "{month} {d}",
            "March the 1st": "{month} the {nth}",
            "Mar 1st": "{mon} {nth}",
            "Mar 1": "{mon} {d}",
            "1 March": "{d} {month}",
            "1 Mar": "{d} {mon}",
            "1st March": "{nth} {month}",
            "1st of March": "{nth} of {month}",
            "the 1st of March": "the {nth} of {month}",
        }.items()
        for year_name, year in (("", ""), (", 2000", "{comma_year}"), (" 2000", "{space_year}"))
    },
    "the 1st": "the {nth}",
    "3月1日": "{m}月{d}日",
    "2000年3月1日": "{zh_year}{m}月{d}日",
}
_QUANTITIES = ["1000", "1,000", "1,000.00", "1000.00", "words", "Words"]
_QUANTITIES += [
    sign + style for sign in CURRENCY_SIGNS for style in ("1,000", "1000", "1,000.00", "1000.00", _OWN_CENTS)
]


def _write_clock(clock: Clock, format: str) -> str:
    half = "pm" if clock.pm else "am"
    fields = {
        "h": clock.hour or 12,
        "H": clock.hour + 12 * bool(clock.pm),
        "mm": f"{clock.minute:02}",
        "mm_if_any": f":{clock.minute:02}" if clock.minute else "",
        "zh_minutes": f"{clock.minute}分" if clock.minute else "",
        "daypart": "下午" if clock.pm else "上午",
    }
    halves = {"pm": half, "PM": half.upper(), "p_m_": f"{half[0]}.m.", "p_m": f"{half[0]}.m"}
    return _CLOCKS["6:00" if clock.pm is None else format].format(**fields, **halves)


def _write_day(date: Day, format: str) -> str:
    if date.month is None:
        return f"the {ordinal(date.day)}"
    month = MONTHS[date.month - 1]
    years = {"comma_year": f", {date.year}", "space_year": f" {date.year}", "zh_year": f"{date.year}年"}
    years = years if date.year else dict.fromkeys(years, "")
    return _DAYS[format].format(d=date.day, nth=ordinal(date.day), m=date.month, month=month, mon=month[:3], **years)


def _write_quantity(quantity: Quantity, format: str) -> str:
    number, style = abs(quantity.number), format.lstrip(CURRENCY_SIGNS)
    whole = number == number.to_integral_value()
    if style in ("words", "Words") and whole and quantity.number >= 0:
        return spell(int(number)) if style == "words" else spell(int(number)).capitalize()
    sign = (quantity.currency or format[0]) if style != format else ""
    digits = f"{number:,f}" if "," in style else f"{number:f}"
    integer, _, fraction = digits.partition(".")
    # Never round; only trailing zeros come and go.
    has_cents = style.endswith(".00") or (sign and not whole) or (style == _OWN_CENTS and fraction)
    fraction = fraction.rstrip("0").ljust(2 if has_cents else 0, "0")
    return "-" * (quantity.number < 0) + sign + integer + f".{fraction}" * bool(fraction)


@lru_cache(maxsize=1 << 13)
def render(value: Value, format: str) -> str:
    """A format that does not apply to this value leaves it as it was written."""
    if isinstance(value.parsed, Clock) and format in _CLOCKS:
        return _write_clock(value.parsed, format)
    if isinstance(value.parsed, Day) and format in _DAYS:
        return _write_day(value.parsed, format)
    if isinstance(value.parsed, Quantity) and format in _QUANTITIES and not isinstance(value.key, str):
        return _write_quantity(value.parsed, format)
    return _CASES.get(format, str)(value.text)


def format_of(stated: Value, held: Value) -> str:
    """The format that turns `held` into the reply's spelling, `stated`, or failing that comes nearest."""
    typed: Iterable[str] = {Clock: _CLOCKS, Day: _DAYS, Quantity: _QUANTITIES}.get(type(held.parsed), ())
    if isinstance(held.parsed, Quantity) and _HAS_CENTS.search(stated.text):  # "$54.50" also fits "$1,000"
        typed = [*(f"{sign}{_OWN_CENTS}" for sign in CURRENCY_SIGNS), *typed]
    for value in (held, stated):
        for format in (*typed, *(_CASES if value is held else ())):
            if render(value, format) == stated.text:
                return format
    return next(iter(typed), VERBATIM)
