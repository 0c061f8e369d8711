"""Finds a forgotten value or name in a text, however it is punctuated. Stored hashes depend on these results."""

import re
import unicodedata
from collections.abc import Iterator, Set

from redraft.text.tokens import CJK

_CURRENCIES = {
    word: sign
    for sign, words in {"$": "dollar dollars usd", "€": "euro euros eur", "£": "pound pounds gbp", "¥": "元"}.items()
    for word in words.split()
}
_SIGNS = "$€£¥₹"
# "1,200.50" and "27,10" are one token each. The groups of "555.0142" and "01.23.45" are separate ones.
_NUMBER = r"(?<!\d[.,])(?P<whole>\d++(?:,\d{3})*+)(?:[.,](?P<fraction>\d\d?))?(?![.,]?\d)"
_TOKEN = re.compile(rf"{_NUMBER}|\d+|[^\W\d_{CJK}]+|[{CJK}{_SIGNS}]|\{{\w+\}}")
_URL_PREFIX = re.compile(r"^\W*(?:https?://)?(?:www\.)?(?=\w)", re.I)


def _tokenize(text: str) -> list[str]:
    """Runs of letters or digits, currency signs and slots. A word has a leading space, so "am I" is not "Ami"."""
    tokens = []
    for match in _TOKEN.finditer(unicodedata.normalize("NFKC", text).casefold()):
        token = _CURRENCIES.get(match[0], match[0])
        if match["whole"]:
            token = f"{match['whole'].replace(',', '')}.{(match['fraction'] or '').rstrip('0')}".rstrip(".")
        tokens.append(f" {token}" if token.isalpha() else token)
    return tokens


def list_value_forms(value: str) -> list[str]:
    """The normal forms that `value` is banned under."""
    tokens = _tokenize(_URL_PREFIX.sub("", value) if re.search(r"://|www\.", value, re.I) else value)
    if len(tokens) == 2 and (signs := [token for token in tokens if token in _SIGNS]):
        number = tokens[1 - tokens.index(signs[0])]
        return [signs[0] + number, number + signs[0], *[number] * ("." in number)]  # a bare "15" is not "$15"
    return ["".join(tokens)] if tokens else []


def iterate_value_forms(text: str, lengths: Set[int]) -> Iterator[str]:
    """The normal form of each run of whole tokens in `text`, if its length in characters is one of `lengths`."""
    tokens, max_length = _tokenize(text), max(lengths)
    for start in range(len(tokens)):
        form = ""
        for token in tokens[start : start + max_length]:
            if len(form := form + token) > max_length:
                break
            if len(form) in lengths:
                yield form
