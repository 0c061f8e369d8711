"""Applies the markers of `visibility` to the keys of a JSON message or conversation."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from redraft.conversations import visibility
from redraft.conversations.options import ReadOptions
from redraft.conversations.visibility import Marker, Overrides
from redraft.conversations.vocabulary import is_machine_flag, is_system_type, key, side_of

_CONTENT_KEYS = frozenset({"role", "content", "name", "from", "value", "candidates", "messages", "facts", "profile"})


class Exclusion(NamedTuple):
    reason: str  # a key of `LEFT_OUT`
    name: str  # the key that marks it


def flatten_record(record: Mapping[str, Any]) -> dict[str, Any]:
    """`{"author": {"type": "admin"}}` becomes the field `author.type`. Deeper levels hold no message."""
    flat = {}
    for name, value in record.items():
        if isinstance(value, dict):
            prefix = "" if name == "metadata" else f"{name}."
            flat.update({f"{prefix}{inner}": item for inner, item in value.items() if not isinstance(item, dict)})
        else:
            flat[str(name)] = value
    return flat


def find_message_exclusion(
    message: Mapping[str, Any], side: str | None, options: ReadOptions | None = None
) -> Exclusion | None:
    """Raises `ValueError` for an unknown value: in a file, of any marker; in a request (no `options`), of privacy."""
    if message.keys() <= _CONTENT_KEYS:
        return None
    overrides = options.visibility_overrides if options else {}
    markers = _find_markers(message, overrides, bool(options and options.is_faq))
    if side not in ("user", "assistant"):  # a tool's `status` is its result
        markers = [entry for entry in markers if entry[1].reason == "note"]
    elif machine_key := _find_machine_key(message, side):
        return Exclusion("automatic", machine_key)
    return _find_exclusion(markers, overrides, side == "user", is_strict=options is not None)


def find_conversation_exclusion(record: Mapping[str, Any], options: ReadOptions) -> Exclusion | None:
    """A conversation of an FAQ is an entry. In logs it is a ticket, whose unknown statuses exclude nothing."""
    overrides = options.visibility_overrides
    markers = _find_markers(record, overrides, options.is_faq)
    if not options.is_faq:
        named_fields = {field for field, _ in overrides}
        markers = [
            (name, marker._replace(subject="ticket"), text)
            for name, marker, text in markers
            if marker.subject != "unknown" and (marker.type != "type" or marker.field in named_fields)
        ]
    return _find_exclusion(markers, overrides, is_customer=False, is_strict=True)


def _flatten_metadata(record: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """Each key is flattened alone, so that a key of `metadata` does not replace a top-level one."""
    return [
        field
        for name, value in record.items()
        if name not in _CONTENT_KEYS
        for field in (flatten_record({name: value}) if value else {str(name): value}).items()
    ]


def _find_markers(record: Mapping[str, Any], overrides: Overrides, is_faq: bool) -> list[tuple[str, Marker, str]]:
    named_fields = {field for field, _ in overrides if field}
    markers = []
    for name, value in _flatten_metadata(record):
        marker = visibility.find_marker(name, is_faq)
        if marker is None and named_fields and key(name) in named_fields:
            marker = Marker(key(name), "type")
        if marker is None or (marker.type in ("status", "type") and isinstance(value, dict | list)):
            continue
        text = "" if value is None or value in ([], {}) else str(value)
        is_absent = not text and (marker.type == "status" or (value is None and marker.reason == "note"))
        is_prose = marker.type == "flag" and marker.reason != "note" and visibility.is_prose(text)
        if not is_absent and not is_prose:
            markers.append((name, marker, text))
    return markers


def _find_machine_key(message: Mapping[str, Any], side: str) -> str | None:
    """The key that marks a system line, or a bot's message under the customer's role."""
    for name, value in _flatten_metadata(message):
        if isinstance(value, str | int):
            is_type = visibility.is_type_field(name) or key(name) in ("sendertype", "authortype")
            if is_type and is_system_type(str(value)):
                return name
            is_bot_type = is_type and "bot" in key(str(value)) and side_of(str(value)) == "assistant"
            if side == "user" and (is_bot_type or is_machine_flag(name, str(value))):
                return name
    return None


def _find_exclusion(
    markers: list[tuple[str, Marker, str]], overrides: Overrides, is_customer: bool, is_strict: bool
) -> Exclusion | None:
    fields, unknown = [(marker, text) for _, marker, text in markers], None
    allows_note = visibility.allows_note(fields, overrides)
    for name, marker, text in markers:
        verdict = visibility.get_verdict(marker, text, overrides, is_customer)
        if verdict and not (allows_note and visibility.is_note_type(marker, text)):
            return Exclusion(verdict, name)
        if verdict is None and (is_strict or (marker.reason == "note" and marker.subject != "unknown")):
            unknown = unknown or (name, [text])
    if unknown and is_strict:
        raise ValueError(visibility.describe_unknown_values(*unknown))
    if unknown:  # an error about a request never quotes a value
        raise ValueError(f"cannot tell whether the value of {unknown[0]!r} marks a private note")
    return None
