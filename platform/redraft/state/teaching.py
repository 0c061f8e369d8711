"""Teaches a reply, which is then given word for word."""

import secrets
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from redraft.conversations.limits import encodable
from redraft.conversations.schema import Conversation
from redraft.errors import DataError
from redraft.retrieval.origins import conversation_digest, customer_digest
from redraft.state.bans import hash_with_key, wording_of
from redraft.state.changes import Forgotten, Taught
from redraft.state.journal import Journal
from redraft.state.questions import has_own_subject
from redraft.state.requests import MAX_REPLY_CHARS

MAX_QUESTION_CHARS, MAX_TAGS = 4000, 20


def teach(
    journal: Journal, when: str, say: str, tags: Sequence[str] = (), written_for: Conversation | None = None
) -> Taught:
    """It replaces what was taught for the same words and tags."""
    for name, text, limit in (("when", when, MAX_QUESTION_CHARS), ("say", say, MAX_REPLY_CHARS)):
        if not text.strip() or len(text) > limit:
            raise DataError(f"{name}: give a text of 1 to {limit:,} characters")
    if len(tags) > MAX_TAGS:
        raise DataError(f"tags: give at most {MAX_TAGS}")
    if not has_own_subject(when):
        raise DataError(
            "when: this message has no subject of its own, so the lesson would answer it in every conversation; "
            "teach the question that it follows"
        )
    journal.read_keys()  # a state with a damaged key answers nothing, so it accepts no lesson
    taught = Taught(
        id=f"taught-{secrets.token_hex(8)}",
        when=encodable(when.strip()),
        say=encodable(say.strip()),
        tags=tuple(sorted({encodable(tag).strip().casefold() for tag in tags})),
        time=datetime.now(UTC).date(),
    )
    if written_for:
        taught.key, key = journal.get_or_create_key()
        digests = conversation_digest(written_for), customer_digest(written_for)
        taught.source_hashes = tuple(hash_with_key(key, digest) for digest in digests)
    journal.write(taught)
    remove_inactive_lessons(journal)
    return taught


def taught_replies(journal: Journal) -> list[Taught]:
    """The active lessons, newest first: the newest for each question, unless it is forgotten."""
    newest, forgotten_ids = _select_newest(journal.read(Taught)), read_forgotten_lesson_ids(journal)
    return [lesson for lesson in newest.values() if lesson.id not in forgotten_ids]


def remove_inactive_lessons(journal: Journal) -> None:
    """No removal changes what `taught_replies` returns: replaced lessons go before the one that hides them."""
    forgotten_ids, lessons = read_forgotten_lesson_ids(journal), journal.read(Taught)
    newest = _select_newest(lessons)
    for name in [*lessons.keys() - newest.keys(), *(name for name in newest if newest[name].id in forgotten_ids)]:
        journal.remove(name)


def _select_newest(lessons: Mapping[str, Taught]) -> dict[str, Taught]:
    """By file name, newest first. Concurrent writers may each have left a lesson for one question."""
    names = {(*wording_of(lesson.when), lesson.tags): name for name, lesson in lessons.items()}
    return {name: lessons[name] for name in sorted(names.values(), reverse=True)}


def read_forgotten_lesson_ids(journal: Journal) -> set[str]:
    return {id for change in journal.read(Forgotten).values() for id in change.lesson_ids}
