"""Forgets replies by their id, their text, their conversation or their customer."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from redraft.errors import DataError
from redraft.knowledge.table import owner_term
from redraft.retrieval.origins import conversation_digest, customer_digest
from redraft.slots.lexicon import Lexicon
from redraft.slots.mentions import read_text
from redraft.slots.scene import Mention, Scene
from redraft.slots.template import Template, is_slot_term, parse_template
from redraft.state.bans import SHOWN_SLOT, BanList, Bans, hash_with_key, is_phrase
from redraft.state.changes import Added, Subject, Taught
from redraft.state.requests import Forget, Forgot
from redraft.state.shelf import Shelf
from redraft.state.teaching import read_forgotten_lesson_ids, remove_inactive_lessons, taught_replies
from redraft.storage.model import ModelDirectory
from redraft.text.dictionary import is_proper_noun
from redraft.text.tokens import STOP_WORDS, is_cjk, words

_REPLY_ID = re.compile("[0-9a-f]{16}")
_MAX_VALUE_CHARS = 200
_KEPT_IDS = 10_000  # of one request; its text is enough for a reply that more conversations had
# A digit that is not a bare number under 100, or the punctuation of an e-mail address, a URL or a handle.
_VALUE_CLUE = re.compile(r"^(?![\s.]*\d\d?[\s.]*$).*\d|@\w|\w\.[a-z]{2}", re.S)


def forget(model: ModelDirectory, request: Forget) -> Forgot:
    """One write commits it. A request that matches nothing raises `DataError`, unless it repeats an earlier one."""
    journal, ban_list = model.journal, BanList()
    earlier, lessons = Bans.read(journal), taught_replies(journal)
    shelf = Shelf(model, journal.read(Added).values(), Bans())
    logged_count = record_count = 0
    if request.conversation or request.customer:
        subject: Subject = "customer" if request.customer else "conversation"
        owner = (customer_digest if request.customer else conversation_digest)(request.get_target())
        logged_count = _ban_owner(model, shelf, ban_list, earlier, subject, owner)
        keys, is_known = journal.read_keys(), earlier.has(subject, owner)
        lessons = [one for one in lessons if one.key and hash_with_key(keys[one.key], owner) in one.source_hashes]
        if request.customer:
            ban_list.add("record_owner", [owner_term(request.customer)])
            facts = model.facts()
            record_count = len(facts.find_rows(ban_list.to_bans().covers_record_owner)) if facts else 0
    elif text := request.text or _find_text_with_id(model, shelf, request.get_target()):
        is_value = bool(request.text) and _is_value_or_name(model, shelf, lessons, text)
        logged_count = _ban_text(model, shelf, ban_list, text, is_value=is_value)
        bans, is_known = ban_list.to_bans(), earlier.covers_text(text)
        lessons = [one for one in lessons if bans.covers_text(one.say) or bans.covers_value_in(one.when)]
    else:  # the id of a lesson, or of a reply that was purged
        lessons = [lesson for lesson in lessons if lesson.id == request.id]
        is_known = request.id in read_forgotten_lesson_ids(journal) or earlier.has("reply", request.get_target())
        if not lessons and not is_known:
            raise DataError("no reply of this model or its state has that id; give a suggestion's source.id")
    faq_ids = [entry.id for entry in filter(ban_list.to_bans().covers_faq_entry, model.faq)]
    ban_list.add("reply", faq_ids)
    has_match = bool(logged_count or record_count or faq_ids or lessons)
    if not (has_match or is_known or request.allow_missing):
        raise DataError(_describe_missing_target(request))
    has_new_bans = (has_match or request.allow_missing) and not ban_list.is_subset_of(earlier)
    if lessons or has_new_bans:
        change = ban_list.to_change(*journal.get_or_create_key())
        change.lesson_ids = [lesson.id for lesson in lessons]
        change.data_fingerprint = model.files.manifest.data_fingerprint
        journal.write(change)
    remove_inactive_lessons(journal)
    # An owner's ban covered all of their replies, even if this model adds ids to it.
    is_repeat = is_known and not lessons and bool(request.customer or request.conversation or not has_new_bans)
    return Forgot(logged=logged_count, faq=len(faq_ids), taught=len(lessons), repeated=is_repeat)


def _describe_missing_target(request: Forget) -> str:
    target = "text" if request.text else "customer" if request.customer else "conversation"
    is_short = request.text and not is_phrase(request.text)
    hint = " (a text under four words must be a whole reply, a value or a name)" if is_short else ""
    return (
        f"nothing in this model or its state matches that {target}{hint}, so nothing was forgotten; "
        "to ban it anyway, give --allow-missing"
    )


def _find_text_with_id(model: ModelDirectory, shelf: Shelf, id: str) -> str | None:
    pairs = map(shelf.stored, shelf.rows_with("reply", id) if _REPLY_ID.fullmatch(id) else ())
    texts = [
        *(parse_template(pair.template).shown for pair in pairs if pair),
        *(e.answer for e in model.faq if e.id == id),
    ]
    return next(iter(texts), None)


def _is_value_or_name(model: ModelDirectory, shelf: Shelf, lessons: list[Taught], text: str) -> bool:
    text, terms = text.strip(), words(text)
    if SHOWN_SLOT.search(text) or not terms or len(text) > _MAX_VALUE_CHARS:
        return False
    if is_phrase(text) and sum(map(str.isalpha, terms)) > 1 and not is_cjk(text):  # "01 23 45 67 89" is still a value
        return False
    if _VALUE_CLUE.search(text):
        return True
    lexicon = model.rules.lexicon if model.has_logs else Lexicon.from_words()
    if is_cjk(text):
        return any(mention.value.kind == "name" for mention in read_text(text, Scene([]), lexicon).mentions)
    if all(map(lexicon.is_ordinary, terms)) and (STOP_WORDS.intersection(terms) or not all(map(is_proper_noun, terms))):
        return False
    # The dictionary cannot tell "Mark" from "mark", or "Priya" from "merci". The team's own spelling can.
    lower_case = re.compile(rf"(?<!\S){re.escape(text.lower())}(?![.@-]?\w)")
    replies = {pair.template for _, pair in shelf.all_stored()}
    replies.update((entry.answer for entry in model.faq), (lesson.say for lesson in lessons))
    lower_case_count = sum(bool(lower_case.search(reply)) for reply in replies)
    return 2 * lower_case_count <= sum(text.lower() in reply.lower() for reply in replies)


def _ban_owner(
    model: ModelDirectory, shelf: Shelf, ban_list: BanList, earlier: Bans, subject: Subject, owner: str
) -> int:
    """A wording that nobody else was given is banned too, so that no generator repeats it."""
    if model.has_logs and not model.origins:
        raise DataError(f"{model.files.location} is too old to know whose replies it has; build it again first")
    model.check_origins_readable()
    ban_list.add(subject, [owner])
    rows = shelf.rows_with(subject, owner)
    ids = [origin.reply for row in rows for origin in shelf.origins(row) if getattr(origin, subject) == owner]
    ban_list.add("reply", ids)
    alone = {pair.reply_terms: pair.template for pair in map(shelf.stored, rows) if pair}
    now = ban_list.to_bans()
    for row, pair in shelf.all_stored():
        if pair.reply_terms in alone and not all(
            now.covers_origin(o) or earlier.covers_origin(o) for o in shelf.origins(row)
        ):
            del alone[pair.reply_terms]
    for template in alone.values():
        ban_list.add_text(parse_template(template).shown, anywhere=False)
    return len(ids)


def _ban_text(model: ModelDirectory, shelf: Shelf, ban_list: BanList, text: str, *, is_value: bool) -> int:
    """The ids of the replies go too, since another build may cut their slots differently."""
    texts = [text, *(template.shown for template in (_filled_as(model, shelf, text) if model.has_logs else ()))]
    for one in texts:
        ban_list.add_text(one, anywhere=True)
    clues = {max(words(SHOWN_SLOT.sub(" ", one)), key=len, default="") for one in texts}
    if is_value:
        ban_list.add_value(text)
        clues = {""}  # its punctuation decides its words, so every reply is tested
        # An answer is what a running model checks, so it is banned if all of its questions have the value.
        value_bans = ban_list.to_bans()
        kept_answers = {entry.answer for entry in model.faq if not value_bans.covers_value_in(entry.question)}
        for answer in {entry.answer for entry in model.faq} - kept_answers:
            ban_list.add_text(answer, anywhere=False)
    covers_text = cache(ban_list.to_bans().covers_text)
    rows = [
        row
        for row, pair in shelf.all_stored()
        if any(clue in pair.reply_terms for clue in clues) and covers_text(parse_template(pair.template).shown)
    ]
    ids = [origin.reply for row in rows for origin in shelf.origins(row)]
    ban_list.add("reply", islice(ids, _KEPT_IDS))
    return len(ids)


def _filled_as(model: ModelDirectory, shelf: Shelf, text: str) -> Iterator[Template]:
    """The templates that give `text` when values fill their slots."""
    said, mentions = set(words(text)), read_text(text, Scene([]), model.rules.lexicon).mentions
    for stored, terms in {pair.template: pair.reply_terms for _, pair in shelf.all_stored()}.items():
        if "{" not in terms or not (own := [term for term in terms.split() if not is_slot_term(term)]):
            continue
        if said.issuperset(own):
            template = parse_template(stored)
            literals = (r"\W*".join(map(re.escape, ["", *words(literal), ""])) for literal in template.literals)
            match = re.fullmatch(rf"(\w.{{0,{_MAX_VALUE_CHARS}}}?)".join(literals), text.replace("’", "'"), re.I)
            if match and all(_is_value(match.span(n + 1), mentions) for n in range(len(template.slots))):
                yield template


def _is_value(span: tuple[int, int], mentions: list[Mention]) -> bool:
    covered = sum(max(0, min(span[1], mention.end) - max(span[0], mention.start)) for mention in mentions)
    return 2 * covered >= span[1] - span[0]
