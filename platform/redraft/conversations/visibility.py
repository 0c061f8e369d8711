"""Which fields and values mark a message or an FAQ entry as private, a draft, archived or deleted.

A verdict is a key of `LEFT_OUT`, "" if the value excludes nothing, or None if its meaning is unknown.
"""

import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import Literal, NamedTuple

from redraft.conversations.vocabulary import NO, NOTE_ROLES, YES, key, normalize_value, split_words, word_set

# (field, value) -> whether it is private, from --private and --public. The field "" and the value "*" match any.
Overrides = Mapping[tuple[str, str], bool]
MarkerType = Literal["flag", "inverse_flag", "date", "inverse_date", "label", "status", "type"]


class Marker(NamedTuple):
    """How to interpret the values of a column or JSON key. An inverse flag or date excludes when it is not set."""

    field: str  # as a `key`
    type: MarkerType
    reason: str = "note"
    # What the field describes. "message" includes an FAQ entry; None is a name that does not say, such as `status`.
    subject: Literal["message", "ticket", "unknown"] | None = None


_FLAG_SUFFIX = "(?:note|comment|reply|message|article|only|flag|yn|status|c)?"  # Salesforce appends `__c`
_DATE_SUFFIX = "(?:at|on|date|time|timestamp|datetime)(?:utc|gmt|c)?"
_STATUS = "(?:status|state|statut|estado|状态)(?:name|label|value|code|id|c)?"
_DELETED = "deleted|removed|trashed|discarded|archived|retired|gelöscht|archiviert|supprimé|archivé|eliminado|已删除"
_PUBLICATION_STATUS = "(?:publish(?:ed|ing)?|publication|draft|moderation)(?:status|state)c?"
_PATTERNS: list[tuple[MarkerType, str, str]] = [
    ("status", "draft", _PUBLICATION_STATUS),
    ("flag", "draft", f"(?:draft|(?:un|not)published|unsent|entwurf|brouillon|borrador|草稿){_FLAG_SUFFIX}"),
    ("flag", "draft", "contextonly"),  # QnA Maker: valid only as a follow-up to another answer
    ("flag", "deleted", f"(?:{_DELETED}|spam){_FLAG_SUFFIX}"),
    ("flag", "note", f"(?:private|internal(?:use)?|hidden|confidential|restricted|whisper|isnote){_FLAG_SUFFIX}"),
    ("flag", "note", f"(?:staff|agents?|admins?)only{_FLAG_SUFFIX}|usersegmentids?"),  # Zendesk's restricted articles
    ("inverse_flag", "draft", f"(?:publish(?:ed)?|sent|veröffentlicht|publié|publicado|已发布){_FLAG_SUFFIX}"),
    ("inverse_flag", "note", f"(?:public|external|(?:customer|client|publicly)(?:visible|facing)){_FLAG_SUFFIX}"),
    ("inverse_flag", "note", f"visible(?:to.+ers?|topublic|inpkb)?{_FLAG_SUFFIX}"),
    ("date", "deleted", f"(?:{_DELETED}|deletion|unpublished)(?:{_DATE_SUFFIX}|by)|date(?:{_DELETED})"),
    ("date", "draft", "draftmode"),  # Front: null once the message is sent
    ("date", "automatic", "automationruleid"),
    ("inverse_date", "draft", f"(?:first|last)?(?:publish(?:ed)?|publication){_DATE_SUFFIX}|datepublished"),
    ("status", "draft", f"(?:workflow|lifecycle|review|approval|delivery|send)?{_STATUS}"),
    ("type", "note", "type|kind|stage|folder|mailbox"),  # most of their values (email, chat) exclude nothing
]
# In logs, these describe a user or a ticket.
_FAQ_PATTERNS: list[tuple[MarkerType, str, str]] = [
    ("flag", "deleted", f"(?:inactive|disabled|obsolete|deprecated|expired){_FLAG_SUFFIX}"),
    ("inverse_flag", "draft", f"(?:active|enabled|approved|live|online){_FLAG_SUFFIX}"),
    ("label", "note", "access(?:level)?"),
]
_LABEL = re.compile(".*visibility.*|privacy|audience|visibleto|publicprivate")
_PRIVACY_FIELD = re.compile("private|internal|public(?!at|ad)|visib")
_MESSAGE_PREFIX = re.compile(
    "(?:message|msg|comment|thread|(?:conversation)?part|post|reply|answer|article|entry|faq|kb|knowledge|note|row)*"
)
_NEUTRAL_PREFIX = re.compile(
    "(?:(?:content)?attributes|fields|meta(?:data)?|properties|flags|data|sys|record|item|event|activity|response)?"
)
_COPULA = re.compile("(?:is|hasbeen|marked(?:as)?)?(?:soft)?$|^is")
_TICKET_PREFIX = re.compile("ticket|conversation|case|chat|session|issue")
OTHER_SUBJECTS = word_set(
    "user author sender from to recipient customer contact requester client agent assignee owner by account profile"
    " organization company team group channel inbox order invoice payment refund product subscription shipping"
    " attachment file has had allow can ai"
)
_MAX_NAME_CHARS = 80

PUBLIC_WORDS = word_set(
    "public publicreply publiccomment publicnote external everyone all customer customers visible reply message"
    " comment 公开"
)
PUBLISHED_WORDS = word_set("published publish live online final sent delivered veröffentlicht publié publicado 已发布")
TICKET_STATUSES = word_set("open opened closed solved resolved reopened assigned unassigned snoozed onhold escalated")
_VALID_STATUSES = (PUBLISHED_WORDS | PUBLIC_WORDS | TICKET_STATUSES) | word_set(
    "active enabled approved current read unread seen received edited answered replied ok success succeeded"
    " complete completed done finishedsuccessfully true yes"
)
_PRIVATE_WORDS = NOTE_ROLES | word_set("hidden confidential restricted staffonly agentonly agentsonly")
_NOTE = re.compile("(?:private|internal)(?:note|comment|reply|memo|only)|^noteand|^noteadded")
_EXCLUDED_WORDS = dict.fromkeys(
    word_set("draft drafts autodraft unpublished notpublished unsent notsent entwurf brouillon borrador 草稿 未发布"),
    "draft",
) | dict.fromkeys(word_set("deleted removed trash trashed spam junk gelöscht supprimé eliminado 已删除"), "deleted")
# A ticket with one of these statuses still holds replies that were sent.
_EXCLUDED_MESSAGE_STATUSES = dict.fromkeys(
    word_set(
        "review inreview underreview pendingreview needsreview pendingapproval awaitingapproval unapproved rejected"
        " scheduled future failed undelivered bounced discarded incomplete unlisted false no"
    ),
    "draft",
) | dict.fromkeys(
    word_set("archived archive retired obsolete outdated deprecated expired inactive disabled offline"), "deleted"
)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_ANY_DATE = re.compile(r"\d[-/.:]\d+[-/.:]\d|\d{9}|\b(?:19|20)\d\d\b")
_NULL_DATE = re.compile("000[01]-0[01]-0[01]")  # MySQL's and .NET's


@lru_cache(maxsize=1024)
def find_marker(name: str, is_faq: bool = False) -> Marker | None:
    """The marker for a column or key called `name`, or None if it cannot exclude a message."""
    if len(name) > _MAX_NAME_CHARS:
        return None
    field = key(name)
    if _LABEL.fullmatch(field):
        return Marker(field, "label")
    fallback = None
    for marker_type, reason, pattern in _PATTERNS + _FAQ_PATTERNS if is_faq else _PATTERNS:
        if match := re.search(f"(?:{pattern})$", field):
            marker, prefix = Marker(field, marker_type, reason), _COPULA.sub("", field[: match.start()])
            if _NEUTRAL_PREFIX.fullmatch(prefix):
                return marker._replace(subject="message") if pattern == _PUBLICATION_STATUS else marker
            if _MESSAGE_PREFIX.fullmatch(_NEUTRAL_PREFIX.sub("", prefix)):
                return marker._replace(subject="message")
            if _TICKET_PREFIX.fullmatch(prefix) and marker_type != "type":
                return marker._replace(subject="ticket")
            is_weak = marker_type in ("label", "type") or match[0].startswith(("external", "visible", "sent"))
            if not is_weak and _has_unknown_subject(name, match.start()):
                fallback = fallback or marker._replace(subject="unknown")
    return fallback


def _has_unknown_subject(name: str, prefix_length: int) -> bool:
    """True for `cms_draft`. False for `sender_deleted`, and for `overdraft`, whose prefix is not a whole word."""
    for word in split_words(name):
        if word in OTHER_SUBJECTS or prefix_length <= 0:
            return prefix_length == 0
        prefix_length -= len(word)
    return False


def is_type_field(name: str) -> bool:
    marker = find_marker(name)
    return marker is not None and marker.type == "type"


def get_word_verdict(value: str) -> str:
    """The verdict on a normalized value that means the same in any field, such as `draft` or `internalnote`."""
    return "note" if value in _PRIVATE_WORDS or _NOTE.search(value) else _EXCLUDED_WORDS.get(value, "")


def get_override(marker: Marker, value: str, overrides: Overrides) -> bool | None:
    """Whether an option makes the normalized `value` private. `--private 1` does not invert a boolean flag."""
    is_boolean = marker.type not in ("label", "status") and (value in YES or value in NO)
    candidates = [(marker.field, value), (marker.field, "*"), *([] if is_boolean else [("", value)])]
    return next((overrides[candidate] for candidate in candidates if candidate in overrides), None)


def get_verdict(marker: Marker, text: str, overrides: Overrides, is_customer: bool = False) -> str | None:
    """The verdict on one value. `is_customer` says that a customer wrote the message, which needs no publishing."""
    value = normalize_value(text)
    if (is_private := get_override(marker, value, overrides)) is not None:
        return marker.reason if is_private else ""
    if is_customer and not value:
        return ""
    if marker.type == "inverse_flag" and marker.field.endswith("sent") and (is_customer or value not in NO):
        return ""  # `sent` may also hold the direction or the time
    if marker.type in ("date", "inverse_date"):
        verdict = _get_date_verdict(marker, text, value)
    elif marker.type == "status":
        verdict = _get_status_verdict(marker, value, is_customer)
    else:
        verdict = _get_flag_verdict(marker, text, value)
    if marker.subject == "unknown":  # the value may describe something other than the message
        return None if verdict and (marker.type != "status" or get_word_verdict(value) == "draft") else ""
    if marker.subject == "ticket" and marker.type != "label":
        return "" if "archiv" in marker.field or marker.type == "inverse_date" else verdict or ""
    return verdict


def _get_date_verdict(marker: Marker, text: str, value: str) -> str | None:
    is_set = bool(value) and value not in NO and not _NULL_DATE.match(text)
    if marker.type == "date":
        return marker.reason if is_set else ""
    is_future = _ISO_DATE.match(text) and text[:10] > datetime.now(UTC).date().isoformat()
    return marker.reason if is_future or not is_set else get_word_verdict(value)


def _get_status_verdict(marker: Marker, value: str, is_customer: bool) -> str | None:
    if verdict := get_word_verdict(value):
        return verdict
    if marker.subject == "ticket" or value in _VALID_STATUSES:
        return ""
    verdict_by_status = _EXCLUDED_MESSAGE_STATUSES.get(value)
    return "" if is_customer and verdict_by_status != "deleted" else verdict_by_status


def _get_flag_verdict(marker: Marker, text: str, value: str) -> str | None:
    if verdict := get_word_verdict(value):
        return verdict
    if marker.type == "type" or value in PUBLIC_WORDS or value in PUBLISHED_WORDS:
        return ""
    if marker.type == "label":
        return "" if not value and marker.field.startswith("ticket") else None
    if marker.reason != "note" and _ANY_DATE.search(text):  # `published` or `deleted` may hold a date
        return _get_date_verdict(marker._replace(type="date" if marker.type == "flag" else "inverse_date"), text, value)
    if value in YES or value in NO or (not value and marker.type == "flag"):
        return marker.reason if (value in YES) == (marker.type == "flag") else ""
    return None


def is_prose(text: str) -> bool:
    """Whether a field such as `Internal note` or `draft` holds the text itself, and so is no flag."""
    return text.count(" ") > 3 and not (len(text) < 40 and _ANY_DATE.search(text))


def is_note_type(marker: Marker, text: str) -> bool:
    return marker.type == "type" and normalize_value(text) == "note"


def allows_note(fields: Iterable[tuple[Marker, str]], overrides: Overrides) -> bool:
    """Whether one of a message's `fields` states that the customer saw it, which outranks the type `note`."""
    return not any(is_private for (_, value), is_private in overrides.items() if value == "note") and any(
        marker.subject in (None, "message")
        and _PRIVACY_FIELD.search(marker.field)
        and normalize_value(text)
        and get_verdict(marker, text, overrides) == ""
        for marker, text in fields
    )


def describe_unknown_values(name: str, values: Iterable[str]) -> str:
    """The error message for `values` of the column or key `name` that have no verdict."""
    shown = [value[:40] for value in dict.fromkeys(values)][:12]
    example = f"'{name}={shown[0]}'"
    return (
        f"cannot tell whether {', '.join(map(repr, shown))} in {name!r} marks a private note, a draft or a deleted"
        f" entry. For each value, pass --private {example} to leave it out or --public {example} to keep it;"
        f" --public '{name}=*' keeps every value"
    )
