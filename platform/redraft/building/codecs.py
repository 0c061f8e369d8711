"""Converts the results of stages to bytes and back."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from redraft.conf.schema import GenerateConfig, GeneratorConfig, MemoryConfig
from redraft.models.drafting import Drafter
from redraft.models.generator import Writer
from redraft.models.mmi import Mmi, MmiWeights, reverse_settings
from redraft.models.registry import new_generator
from redraft.models.vocabulary import Vocabulary
from redraft.persona.memory import ProfileMemory
from redraft.retrieval.meaning import Heads, ReplyVectors
from redraft.serialization import deserialize_value, serialize_value
from redraft.storage.weights import weights_of, with_weights

T = TypeVar("T")
Record = TypeVar("Record")


@dataclass(frozen=True)
class Codec(Generic[T]):
    """The stored format of one type. `decode` raises ValueError for corrupt data."""

    encode: Callable[[T], bytes]
    decode: Callable[[bytes], T]


def make_codec(value_type: type[T]) -> Codec[T]:
    """For plain data, whose format is derived from `value_type`."""
    return Codec(partial(serialize_value, value_type=value_type), partial(deserialize_value, value_type=value_type))


def make_record_codec(
    record_type: type[Record], to_record: Callable[[T], Record], from_record: Callable[[Record], T]
) -> Codec[T]:
    """For an object, such as a network, that is stored as plain data of `record_type`."""
    codec = make_codec(record_type)
    return Codec(lambda value: codec.encode(to_record(value)), lambda data: from_record(codec.decode(data)))


class _GeneratorRecord(NamedTuple):
    vocabulary: dict[str, Any]  # the arguments of `Vocabulary`
    weights: bytes

    @classmethod
    def from_model(cls, model: Writer, vocabulary: Vocabulary) -> "_GeneratorRecord":
        arguments = {name: getattr(vocabulary, name) for name in inspect.signature(Vocabulary).parameters}
        return cls(arguments, weights_of(model))

    def load_model(self, settings: GeneratorConfig) -> tuple[Writer, Vocabulary]:
        vocabulary = Vocabulary(**self.vocabulary)
        return with_weights(new_generator(settings, vocabulary), self.weights), vocabulary


class _DrafterRecord(NamedTuple):
    generator: _GeneratorRecord
    mmi: tuple[_GeneratorRecord, MmiWeights] | None


def make_drafter_codec(name: str, settings: GeneratorConfig, config: GenerateConfig) -> Codec[Drafter]:
    def to_record(drafter: Drafter) -> _DrafterRecord:
        mmi = drafter.mmi
        mmi_record = (_GeneratorRecord.from_model(mmi.reverse, mmi.vocabulary), mmi.weights) if mmi else None
        return _DrafterRecord(_GeneratorRecord.from_model(drafter.model, drafter.vocabulary), mmi_record)

    def from_record(record: _DrafterRecord) -> Drafter:
        mmi = None
        if record.mmi:
            (reverse, weights), reverse_config = record.mmi, reverse_settings(settings)
            mmi = Mmi(reverse_config, *reverse.load_model(reverse_config), weights)
        return Drafter(name, settings, *record.generator.load_model(settings), config, mmi)

    return make_record_codec(_DrafterRecord, to_record, from_record)


def make_memory_codec(config: MemoryConfig) -> Codec[ProfileMemory]:
    return make_record_codec(
        tuple[list[str], bytes],
        lambda memory: (memory.words, weights_of(memory)),
        lambda record: with_weights(ProfileMemory(config, record[0]), record[1]),
    )


def make_heads_codec(vector_size: int) -> Codec[tuple[Heads, ReplyVectors]]:
    return make_record_codec(
        tuple[bytes, bytes],
        lambda trained: (weights_of(trained[0]), trained[1].to_bytes()),
        lambda record: (with_weights(Heads(vector_size), record[0]), ReplyVectors.from_bytes(record[1])),
    )


def make_member_codec(codec: Codec[T]) -> Codec[tuple[T | None, float]]:
    """For a member, or None if it had too little training data, with the minutes that its training took."""
    return make_record_codec(
        tuple[bytes | None, float],
        lambda result: (None if result[0] is None else codec.encode(result[0]), result[1]),
        lambda record: (None if record[0] is None else codec.decode(record[0]), record[1]),
    )
