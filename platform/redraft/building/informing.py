"""Shows the logs as they would have been with the knowledge base, so that a model learns when its records matter."""

import json
import random
from collections.abc import Sequence

from redraft.conf.schema import Config, EmbeddedConfig
from redraft.conversations.schema import Conversation, Message
from redraft.knowledge.base import KnowledgeBase
from redraft.knowledge.records import Record
from redraft.knowledge.table import FactTable
from redraft.progress import track
from redraft.slots.records import read_facts

_SAMPLE = 200  # records


def informed(conversations: Sequence[Conversation], table: FactTable, config: Config) -> list[Conversation]:
    """The base has today's records, which old logs may never mention. So half of the look-ups that found records like
    its own become facts, and half of the conversations left with none get a record that they do not need."""
    base, rng = KnowledgeBase(table, EmbeddedConfig(backend="embedded"), "", config.retrieve.facts), random.Random(0)
    sample = [table.record(row) for row in rng.sample(range(len(table)), min(len(table), _SAMPLE))]
    fields, shown = set(read_facts(sample).fields), []
    for logged in track(conversations, "Looking up facts"):
        known = base.informed_throughout(_without_look_ups(logged, fields) if rng.random() < 0.5 else logged)
        is_bare = not known.facts and rng.random() < 0.5
        shown.append(known.model_copy(update={"facts": [_stand_in(known, rng.choice(sample))]}) if is_bare else known)
    return shown


def _stand_in(logged: Conversation, record: Record) -> Record:
    """`record`, but about whatever the conversation's tools looked up."""
    found = {
        field: value for message in logged.messages for one in _records_in(message) for field, value in one.items()
    }
    return {field: found.get(field, value) for field, value in record.items()}


def _without_look_ups(logged: Conversation, fields: set[str]) -> Conversation:
    messages, facts = list[Message](), list(logged.facts)
    for message in logged.messages:
        records = _records_in(message) if messages and messages[-1].role == "user" else []
        own = set(read_facts(records).fields)
        if 2 * len(own & fields) > len(own):
            facts += records
        else:
            messages.append(message)
    return logged.model_copy(update={"messages": messages, "facts": facts})


def _records_in(message: Message) -> list[Record]:
    try:
        result = json.loads(message.content) if message.role == "tool" else []
    except ValueError:
        return []
    return [record for record in (result if isinstance(result, list) else [result]) if isinstance(record, dict)]
