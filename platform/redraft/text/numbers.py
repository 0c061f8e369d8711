"""English number words, read and written."""

import re

_UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""".split()
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_VALUES = {word: n for n, word in enumerate(_UNITS)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
_SCALES = {"thousand": 1_000, "million": 1_000_000}

HOUR_WORDS = "|".join(_UNITS[1:13])
_BELOW_100 = rf"(?:(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_UNITS[1:10])})\b)?|{'|'.join(reversed(_UNITS))})\b"
NUMBER_WORDS = (
    rf"(?:{_BELOW_100}|a(?= (?:hundred|thousand|million)\b))"
    rf"(?: (?:hundred|thousand|million)\b(?:(?:,| and)? {_BELOW_100})?){{0,4}}"
)
NUMBER_CLUE = "|".join([*_UNITS[:13], "teen", *_TENS, "hundred", *_SCALES])  # each number has one of these in it


def read_integer(text: str) -> int:
    """Reads digits, or whatever `NUMBER_WORDS` matches."""
    if text.isdecimal():
        return int(text)
    total = group = 0
    for word in re.findall("[a-z]+", text.lower()):
        if word == "hundred":
            group = max(group, 1) * 100
        elif word in _SCALES:
            total, group = total + max(group, 1) * _SCALES[word], 0
        else:
            group += _VALUES.get(word, 0)
    return total + group


def spell(number: int) -> str:
    """Small numbers in words; larger ones read better in digits."""
    return _UNITS[number] if 0 <= number < len(_UNITS) else str(number)


def ordinal(number: int) -> str:
    suffix = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"
