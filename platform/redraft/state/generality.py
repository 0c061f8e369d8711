"""Checks that a reply written for one conversation can be given word for word to every customer."""

import re

from redraft.conversations.schema import Conversation
from redraft.errors import DataError
from redraft.preprocessing.reader import SceneReader
from redraft.slots.lexicon import Lexicon
from redraft.slots.mentions import read_text
from redraft.slots.scene import Mention, Scene
from redraft.state.bans import SHOWN_SLOT
from redraft.storage.model import ModelDirectory
from redraft.text.tokens import CJK, words

# What stands before and after a person's name: a greeting, a title, an introduction, a relation, or a signature.
_GREETING = r"\b(?:hi|hello|hey|dear|thanks|thank you|sorry|apologies|welcome|regards|cheers|bonjour|hola)[,.!]?\s+"
_BEFORE_PERSON = (
    r"\b(?:mrs?|ms|miss|dr|name is|name's|named|i['’]m|i am|this is|ask|tell|told|colleague|agent|manager|driver"
    r"|(?:spoke|speak|talk|talked|chatted) (?:to|with)|wife|husband|partner|son|daughter|mother|mum|mom|father|dad"
    r"|sister|brother|friend|neighbou?r|je suis|m['’]appelle)[,.]?\s+|我叫|我是"
)
_VERB = r" (?:is|are|was|has|does|can|will|wo)(?:n?['’]t|not)?\b"  # "Sorry, Klarna is not accepted" greets nobody
_PERSON_FIELD = re.compile(r"customer|recipient|contact|holder|(?:first|last|full)_?name")
_AFTER_PERSON = r"\s*(?:here\b|said\b|told\b|promised\b|先生|女士|小姐)"
_THIRD_PERSON = re.compile(r"\b(?:he|she|him|her|his)\b", re.I)
# The customer's own case, as opposed to a hypothetical one: "I paid $27.10", but not "Can I pay $50 in cash?".
_OWN_CASE = re.compile(r"\b(?:my|mine|me|our|(?<!\bcan )(?<!\bdo )(?<!\bif )(?<!\bmay )(?<!\bcould )i)\b|我", re.I)
_RECORD_LABELS = frozenset("order ticket invoice account booking reference ref number no id tracking parcel".split())


def check_reply_is_general(model: ModelDirectory, when: str, say: str, conversation: Conversation) -> None:
    """Raises `DataError` for a person's name, and for a value that is neither the team's nor the subject of `when`."""
    if SHOWN_SLOT.search(say):
        raise DataError("say: a taught reply is given word for word, so it cannot have a blank")
    lexicon = model.rules.lexicon if model.has_logs else Lexicon.from_words()
    scene = SceneReader(lexicon).read(conversation.merged())
    for mention in read_text(say, scene, lexicon).mentions:
        is_speaker = any(held.origin == "speaker" for held in mention.holders)
        if not is_speaker and _is_team_value(model, mention):
            continue
        if is_speaker or (mention.value.kind == "name" and _is_person(mention, say, scene)):
            problem = "is a person's name, which belongs to this conversation"
        elif _is_common_word(mention) or _is_subject(mention, when, lexicon):
            continue
        elif mention.holders:
            problem = "belongs to this conversation"
        else:
            problem = "is not a value that the team's logs or FAQ give to everyone"
        raise DataError(
            f"say: {mention.value.text!r} {problem}, and every customer would be told it. "
            "If that is meant, teach it with `redraft teach`."
        )


def _is_person(mention: Mention, say: str, scene: Scene) -> bool:
    name = rf"(?<![^\W{CJK}]){re.escape(mention.value.text)}(?![^\W{CJK}])"
    text = "\n".join([say, *scene.said_by("user"), *scene.said_by("assistant")])
    if re.search(rf"{_GREETING}{name}(?!{_VERB})|(?:{_BEFORE_PERSON}){name}|{name}{_AFTER_PERSON}", text, re.I):
        return True
    if _THIRD_PERSON.search(say, mention.end) or any(_PERSON_FIELD.search(held.field) for held in mention.holders):
        return True
    is_between_commas = re.search(rf"(?:^|[.!?]\s+){name},|,\s*{name}\s*(?:[.!?,]|$)", say)
    is_place_or_list_item = re.search(rf"{name},? (?:and|or)\b|\b(?:to|in|from) (?:\w+, )?{name}", text, re.I)
    return bool(is_between_commas and not is_place_or_list_item)


def _is_common_word(mention: Mention) -> bool:
    """Any word that the logs and the dictionary lack is read as a name, though most in lower case are not."""
    kind, text = mention.value.kind, mention.value.text
    is_from_tool = any(held.origin == "tool" for held in mention.holders)
    return not is_from_tool and (kind == "phrase" or (kind == "name" and text.islower() and not mention.holders))


def _is_team_value(model: ModelDirectory, mention: Mention) -> bool:
    if model.has_logs and mention in model.rules.constants:
        return True
    # A number means something only with its unit, so the FAQ's "30 days" does not allow "30 items".
    unit = mention.cue[2].strip("_") if mention.value.kind == "number" else ""
    wording = f" {' '.join(words(f'{mention.value.text} {unit}'))} "
    is_particular = mention.value.kind != "name" and any(held.origin == "tool" for held in mention.holders)
    return not is_particular and any(
        mention.value.text.lower() in entry.answer.lower() and wording in f" {' '.join(words(entry.answer))} "
        for entry in model.faq
    )


def _is_subject(mention: Mention, when: str, lexicon: Lexicon) -> bool:
    """Whether `when` asks about this value in general: "Do you ship to Norway?", "Does it fit the S24?"."""
    kind, text = mention.value.kind, mention.value.text
    if kind in ("name", "phrase"):
        return f" {' '.join(words(text))} " in f" {' '.join(words(when))} "
    if kind in ("phone", "email", "address") or any(held.origin == "tool" for held in mention.holders):
        return False
    for asked in read_text(when, Scene([]), lexicon).mentions:
        if asked.value.same_as(mention.value):
            if kind == "id":  # a product's name has a short number, and a record's has a long one or a label
                return sum(map(str.isdigit, text)) < 5 and not _RECORD_LABELS.intersection(asked.cue[:2])
            return not _OWN_CASE.search(when)
    return False
