"""Mends the seams between a template and the values that fill it."""

import re

from redraft.slots.filling import Filled
from redraft.slots.records import COUNT
from redraft.slots.scene import Held
from redraft.slots.template import Slot, Template
from redraft.text.dictionary import is_english
from redraft.text.numbers import HOUR_WORDS
from redraft.text.tokens import STOP_WORDS, is_cjk

_ARTICLE = re.compile(r"\b([Aa])n? $")
_THERE_IS = re.compile(r"\b([Tt]here) (?:is|are) $")
_VOWEL_SOUND = re.compile(r"(?!eu|one\b|once|u[bknrst][aeiou]|u[a-z]?\b)[aeiou]|hour|honest|8|1[18](?![\d,])", re.I)
_SPELLED_OUT = re.compile(r"[A-Z]{2}|[A-Z]\b")  # whether "an HDMI" or "a NASA" is right depends on how it is said
_SLIPPED_SHIFT = re.compile(r"\b[A-Z]{2}[a-z]+\b|\bDO(?= you\b)")
_TIME_IN_WORDS = re.compile(rf"half|quarter|\b(?:{HOUR_WORDS})\b", re.I)
_PLURAL = re.compile(r"^( [a-z]{2,}[^\Waiosu])s\b")
_COUNTS_NEXT_WORD = re.compile(r"\b(?:are|is|has|have|with|want|need|for|found|book|buy|confirm:?) $")
_CURRENCIES = {"$": "dollars", "€": "euros", "£": "pounds"}
_OPENING, _CLOSING = "《【“", "》】”"
_ENDINGS = "。！？.!?"


def polished(filled: Filled) -> Filled:
    template = filled.template
    literals, fillings = [_SLIPPED_SHIFT.sub(_recased, literal) for literal in template.literals], filled.fillings[:]
    for n, (slot, held, filling) in enumerate(zip(template.slots, filled.values, filled.fillings, strict=True)):
        if held and filling:
            fillings[n] = filling = _spelling(slot, held, filling, template)
            if filling == "1" and _COUNTS_NEXT_WORD.search(literals[n]):  # unlike "Route 1 leaves"
                literals[n + 1] = _PLURAL.sub(_make_singular, literals[n + 1])
            literals[n], literals[n + 1] = _before(literals[n], filling, slot), _after(filling, literals[n + 1])
    mended = template if tuple(literals) == template.literals else Template(tuple(literals), template.slots)
    return Filled(mended, filled.values, fillings, filled.probabilities)


def _recased(match: re.Match[str]) -> str:
    return match[0].capitalize() if match[0].lower() in STOP_WORDS else match[0]


def _make_singular(match: re.Match[str]) -> str:
    return match[1] if is_english(match[1].strip()) else match[0]


def _spelling(slot: Slot, held: Held, filling: str, template: Template) -> str:
    value = held.value
    # A time or a sum that the customer put in words stays in them, so that a misreading is never sent.
    if value.kind == "time" and held.origin == "customer" and _TIME_IN_WORDS.search(value.text):
        return value.text
    if value.kind == "amount" and held.origin == "customer" and value.text[0].isalpha() and filling[0] in _CURRENCIES:
        return f"{value.text} {_CURRENCIES[filling[0]]}"
    # One agent's careless capitals are not worth copying into a sentence that has its own.
    is_careless = slot.format in ("lower", "sentence") and value.kind == "name" and template.literals[0][:1].isupper()
    return value.text if is_careless and not value.text.isupper() else filling


def _before(literal: str, filling: str, slot: Slot) -> str:
    if filling[0] in _OPENING and literal.endswith(filling[0]):
        return literal[:-1]
    if (slot.field == COUNT or filling == "1") and filling.isdecimal() and literal.endswith(("here is ", "here are ")):
        return _THERE_IS.sub(r"\1 is " if filling == "1" else r"\1 are ", literal)
    if not literal.endswith(("a ", "an ", "A ", "An ")) or _SPELLED_OUT.match(filling):
        return literal
    return _ARTICLE.sub(r"\1n " if _VOWEL_SOUND.match(filling) else r"\1 ", literal)


def _after(filling: str, literal: str) -> str:
    """Without what the value already ends in: its full stop, or the "appointment" of "dentist appointment"."""
    last = filling[-1]
    if last in _ENDINGS:
        return literal[1:] if literal[:1] in ("。", ".") and literal[:2] != ".." else literal
    if last in _CLOSING:
        return literal.removeprefix(last) if filling[0] in _OPENING else literal
    if is_cjk(last):
        return literal[1:] if literal[:1] == last and (len(literal) == 1 or not is_cjk(literal[1])) else literal
    word = " " + filling.rpartition(" ")[2].lower()
    repeats = len(word) > 3 and literal.lower().startswith(word) and not literal[len(word) : len(word) + 1].isalnum()
    return literal[len(word) :] if repeats else literal
