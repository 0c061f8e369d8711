"""Puts one of the persona's own sentences where a retrieved reply speaks of its speaker, or could."""

import re
from collections.abc import Iterator

import numpy as np

from redraft.models.drafting import RETRIEVAL, Draft
from redraft.persona.memory import ProfileMemory
from redraft.retrieval.search import Found
from redraft.slots.template import Template
from redraft.text.sentences import split_sentences
from redraft.text.tokens import words

_FIRST_PERSON = re.compile(r"\s*(?:(?:i|my)\b|我)", re.I)
_REPLIES, _SENTENCES = 8, 2


def spliced_drafts(found: Found, memory: ProfileMemory) -> Iterator[Draft]:
    """A sentence that is not in the first person, such as an instruction, is never said."""
    own = [sentence.strip() for sentence in found.scene.voice.sentences("own") if _FIRST_PERSON.match(sentence)]
    plain = [prototype for prototype in found.prototypes if not prototype.template.slots]
    if not own or not plain or found.recalled is None:
        return
    fits = memory.reply_vectors([*map(words, own), *(one.template.words for one in plain)]) @ found.recalled
    replies = {*range(min(_REPLIES // 2, len(plain))), *np.argsort(-fits[len(own) :])[: _REPLIES // 2].tolist()}
    for prototype in (plain[place] for place in sorted(replies)):
        for place in np.argsort(-fits[: len(own)])[:_SENTENCES]:
            yield Draft(Template((spliced(prototype.template.literals[0], own[place]),)), RETRIEVAL, prototype)


def spliced(reply: str, sentence: str) -> str:
    """The reply keeps its opening and its questions, and its other statements give way to `sentence`."""
    first, *rest = split_sentences(reply) or [""]
    questions = [part for part in rest if part.endswith(("?", "？"))]
    parts = [sentence, first] if first.endswith(("?", "？")) else [first, sentence, *questions]
    return " ".join(part + "." * (part[-1].isalnum() and part is not parts[-1]) for part in parts if part)
