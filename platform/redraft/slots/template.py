"""A template is a reply with its values taken out: `I found {count} in {city}`."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from string import Formatter
from typing import Literal, NamedTuple, cast

from redraft.text.sentences import partition_sentences
from redraft.text.tokens import is_word, pieces, terms

# Where a value comes from. Facts count as "tool". A "blank" came from outside the conversation, and is never filled.
Origin = Literal["tool", "customer", "agent", "speaker", "blank"]


class Slot(NamedTuple):
    origin: Origin
    field: str  # a record's field, or else the kind of value
    format: str = ""
    record: int = 0  # slots with the same number are filled from one record
    item: int = 0  # slots of one field get the same value if and only if they have the same number

    @property
    def term(self) -> str:
        """Stands for the slot in the index and in features."""
        return f"{{{self.origin}.{self.field}}}"

    def __str__(self) -> str:
        return f"{{{self.field}:{self.origin}|{self.format}|{self.record}|{self.item}}}"


def is_slot_term(term: str) -> bool:
    return len(term) > 1 and term[0] == "{"


def is_slot_piece(piece: str) -> bool:
    return piece[-1] == "}" and not piece.endswith("}}")


def escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


@dataclass(frozen=True)
class Template:
    """`literals` has one more entry than `slots`; they alternate."""

    literals: tuple[str, ...]
    slots: tuple[Slot, ...] = ()

    def __str__(self) -> str:
        """The stored form, which `parse_template` reads."""
        return escaped(self.literals[0]) + "".join(
            f"{slot}{escaped(literal)}" for slot, literal in zip(self.slots, self.literals[1:], strict=True)
        )

    def join(self, fillings: list[str | None]) -> str:
        """The reply, with `{field}` wherever a filling is missing."""
        parts = zip(self.slots, fillings, self.literals[1:], strict=True)
        return self.literals[0] + "".join((filling or f"{{{slot.field}}}") + rest for slot, filling, rest in parts)

    @cached_property
    def shown(self) -> str:
        return self.join([None] * len(self.slots))

    @cached_property
    def terms(self) -> list[str]:
        """Folded words, punctuation and slot terms."""
        found = terms(self.literals[0])
        for slot, literal in zip(self.slots, self.literals[1:], strict=True):
            found += [slot.term, *terms(literal)]
        return found

    @cached_property
    def words(self) -> list[str]:
        return [term for term in self.terms if is_word(term)]

    @cached_property
    def indexed(self) -> str:
        return " ".join(self.words)

    @cached_property
    def cues(self) -> list[tuple[str, str, str]]:
        """For each slot, the two terms before it and the one after."""
        padded = ["", "", *self.terms, ""]
        return [(padded[i - 2], padded[i - 1], padded[i + 1]) for i, term in enumerate(padded) if is_slot_term(term)]

    @cached_property
    def pieces(self) -> list[str]:
        """What a generator writes. Joined, they are the stored form."""
        found = [escaped(piece) for piece in pieces(self.literals[0])]
        for slot, literal in zip(self.slots, self.literals[1:], strict=True):
            space = found.pop() if found and found[-1].isspace() else ""
            found += [f"{space}{slot}", *map(escaped, pieces(literal))]
        return found


@lru_cache(maxsize=1 << 16)
def parse_template(stored: str) -> Template:
    literals, slots = [""], []
    for literal, field, spec, _ in Formatter().parse(stored):
        literals[-1] += literal
        if field and spec:
            origin, format, record, item = spec.split("|")
            slots.append(Slot(cast(Origin, origin), field, format, int(record), int(item)))
            literals.append("")
    return Template(tuple(literals), tuple(slots))


def split_template(template: Template) -> list[Template]:
    """One template for each sentence, with its trailing white space."""
    stand_in, slots = "\0", iter(template.slots)
    text = stand_in.join(literal.replace(stand_in, "") for literal in template.literals)
    sentences = (sentence.split(stand_in) for sentence in partition_sentences(text))
    return [Template(tuple(literals), tuple(next(slots) for _ in literals[1:])) for literals in sentences]


def join_templates(sentences: Iterable[Template]) -> Template:
    literals, slots = [""], list[Slot]()
    for sentence in sentences:
        literals[-1:] = literals[-1] + sentence.literals[0], *sentence.literals[1:]
        slots += sentence.slots
    return Template((*literals[:-1], literals[-1].rstrip()), tuple(slots))
