"""Brings the config and the pairs of an older model directory, or of an older state, up to date."""

from collections.abc import Iterable, Sequence
from typing import Any

from redraft.conversations.identity import make_anonymous_customer
from redraft.retrieval.origins import Origin
from redraft.retrieval.pairs import Pair, replace_template
from redraft.slots.record_state import NO_RECORD, RecordState, make_fresh_state
from redraft.slots.sentence_scrub import SentenceCounts, SentenceScrubber
from redraft.slots.template import parse_template

_MANY_CONVERSATIONS = 500

_FORMAT_1_EDITOR = {
    "model": "editor",
    "layers": 1,
    "cell": "gru",
    "message_terms": 28,
    "length_penalty": 1.0,
    "mmi": 0,
    "only_with": None,
}


def migrated_config(settings: dict[str, Any], format_version: int) -> dict[str, Any]:
    if format_version < 2:
        settings["generator"] = {name: own | _FORMAT_1_EDITOR for name, own in settings["generator"].items()}
        settings["corpus"] = {"max_replies": 120_000}
        settings["train"] |= {"mixed_precision": False, "workers": 1}
        settings["retrieve"] |= {"facts": 8}
        settings["rank"] |= {"negatives": "retrieved", "variety": 0.0}
        settings["answer"] |= {"speaker": None, "persona": [], "partner_persona": [], "profile": {}}
    if format_version < 3:
        settings["retrieve"] |= {"sure_candidates": settings["retrieve"]["candidates"], "common_terms": 40}
        settings["matcher"] |= {"rounds": 1}
        settings["index"] |= {"ca_file": None} if settings["index"]["backend"] == "opensearch" else {}
    if format_version < 4:
        settings["answer"].pop("question_cost", None)
        settings["answer"] |= {"escalate": {}}
        settings["scrub"] |= {"public_logs": False}
    return settings


def migrate_pairs(
    pairs: Sequence[Pair], origins: Sequence[Iterable[Origin]] | None, counts: SentenceCounts
) -> list[Pair]:
    """Applies the storage rule to pairs of format 3 or earlier, and derives their record states.

    `origins` is by pair, and `counts` has the replies that are known to be shared. A pair with no shared sentence keeps
    its row, with an empty template, so that rows still match the origins and an index on a server.
    """
    audiences = (
        _list_customers(origins) if origins else [_invent_customers(pair, counts.min_customers) for pair in pairs]
    )
    for pair, customers in zip(pairs, audiences, strict=True):
        counts.add_reply(parse_template(pair.template), customers)
    scrubber = SentenceScrubber(counts)
    scrubbed = {stored: scrubber.scrub_template(parse_template(stored)) for stored in {pair.template for pair in pairs}}
    return [
        replace_template(
            pair._replace(state=str(_derive_state(pair)), exchange_count=len(group)), scrubbed[pair.template]
        )
        for pair, group in zip(pairs, audiences, strict=True)
    ]


def _list_customers(origins: Sequence[Iterable[Origin]]) -> list[list[str]]:
    """Format 3 does not say which customers had ids. If none of many came back, each was a conversation without one."""
    owners = [{(origin.customer, origin.conversation) for origin in group} for group in origins]
    conversations = set[tuple[str, str]]().union(*owners)
    is_anonymous = len({customer for customer, _ in conversations}) == len(conversations) >= _MANY_CONVERSATIONS
    return [[make_anonymous_customer(one) if is_anonymous else one for one, _ in group] for group in owners]


def _invent_customers(pair: Pair, limit: int) -> list[str]:
    """Formats 1 and 2 only count each wording's customers, so two wordings are taken to have had the same ones."""
    return list(map(str, range(min(pair.uses, limit))))


def _derive_state(pair: Pair) -> RecordState:
    """A pair has the terms of a result that had just come, and nothing of an earlier one."""
    if terms := [term[1:-1] for term in pair.last.split() if term[0] == "<"]:
        return make_fresh_state(terms)
    return RecordState("unknown") if pair.earlier else NO_RECORD
