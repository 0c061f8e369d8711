"""The kinds of change, as the journal stores them."""

from datetime import date
from typing import Literal

from pydantic import BaseModel

from redraft.retrieval.origins import Origin
from redraft.retrieval.pairs import Pair

STATE_VERSION = 2

# What a hash can stand for. A `wording` must be a whole reply; a `phrase` or a `value` may be any part of one.
Subject = Literal["reply", "conversation", "customer", "record_owner", "wording", "phrase", "value"]

PRIVATE_LESSON_FIELDS = {"key", "source_hashes"}  # stored, and left out of listings


class Change(BaseModel):
    format_version: int = STATE_VERSION
    key: str = ""  # the name of the key file that its hashes or its origins need, if any


class Built(Change):
    """Keyed hashes of a sample of a model's reply ids and FAQ ids."""

    hashes: list[str]


class Taught(Change):
    id: str
    when: str
    say: str
    tags: tuple[str, ...]
    time: date
    source_hashes: tuple[str, ...] = ()  # of the conversation that it was written for, and of its customer


class Added(Change):
    """Scrubbed pairs from new logs."""

    pairs: dict[int, Pair]  # by row of the index
    origins: dict[int, list[Origin]]  # encrypted, if there is a `key`
    words: dict[str, int]  # that enough of its customers used, and the model did not know
    proper: list[str]


class Forgotten(Change):
    hashes: dict[Subject, list[str]]
    lengths: list[int]  # of its phrases, in words
    value_lengths: list[int] = []  # of its values, in characters
    lesson_ids: list[str] = []  # inactive from now on, though their files are removed later
    data_fingerprint: str = ""  # of the model whose replies it lists by id
