"""Trains the neural members that a build's config names and its logs call for, within one time budget."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cache
from math import ceil
from multiprocessing.pool import ThreadPool
from typing import NamedTuple, TypeVar

from redraft.building.codecs import Codec, make_drafter_codec, make_heads_codec, make_member_codec, make_memory_codec
from redraft.building.foundation import Foundation
from redraft.building.generators import GeneratorTrainer
from redraft.building.keys import ENCODER, MEMORY
from redraft.building.meaning import learn_meaning
from redraft.building.memory import train_memory
from redraft.models.drafting import Drafter
from redraft.persona.memory import ProfileMemory
from redraft.persona.recall import Recall
from redraft.retrieval.meaning import Heads, Meaning, Nearest, ReplyVectors
from redraft.retrieval.search import Search
from redraft.training.job import Checkpoint, Job, Trainer, Validation

T = TypeVar("T")


@dataclass(frozen=True)
class Members:
    search: Search  # with the memory and the encoder, where there are such
    drafters: list[Drafter]
    untrained: list[str]


class _Turn(NamedTuple):
    name: str
    minutes: float
    lanes: int = 1


def wanted_members(base: Foundation) -> list[str]:
    present, config = base.groundwork().present, base.config
    memory = [MEMORY] if config.memory and config.memory.only_with in present else []
    return [*memory, *(name for name, settings in config.generator.items() if settings.only_with in present)]


def train_members(base: Foundation, left_out: Collection[str] = ()) -> Members:
    """Time that a member leaves unused goes to those after it. One that is `left_out` keeps its share, untrained."""
    config, search, names = base.config, base.search(), wanted_members(base)
    minutes = config.train.minutes
    if MEMORY in names:
        search, spent = _with_memory(base, search, _Turn(MEMORY, minutes / len(names)), left_out)
        minutes, names = minutes - spent, names[1:]
    trained = _train_generators(base, search, names, minutes, left_out)
    drafters = [replace(one, settings=config.generator[n], config=config.generate) for n, one in trained.items() if one]
    return Members(_with_meaning(base, search, left_out), drafters, [name for name, one in trained.items() if not one])


def _with_memory(base: Foundation, search: Search, turn: _Turn, left_out: Collection[str]) -> tuple[Search, float]:
    settings = base.config.memory
    assert settings

    def make(trainer: Trainer) -> ProfileMemory | None:
        return train_memory(base.training(), settings, base.config, trainer, turn.minutes)

    memory, spent = _train(base, turn, left_out, make, make_memory_codec(settings))
    if memory is None:
        return search, spent
    recall = base.workspace.memoize_result("recall", base.keys.member(MEMORY), lambda: Recall(memory, search.pairs))
    return replace(search, recall=recall), spent


def _with_meaning(base: Foundation, search: Search, left_out: Collection[str]) -> Search:
    """The encoder's heads train in seconds, outside the members' budget."""
    encoder, settings = base.encoder(), base.config.encoder
    if encoder is None or settings is None:
        return search

    def make(trainer: Trainer) -> tuple[Heads, ReplyVectors]:
        held_out = base.corpus().examples[base.groundwork().trained :]
        return learn_meaning(base.training(), held_out, encoder, base.config, trainer)

    learned, _ = _train(base, _Turn(ENCODER, 1), left_out, make, make_heads_codec(encoder.size))
    return replace(search, nearest=learned and Nearest(Meaning(encoder, *learned), search.pairs, settings.hits))


def _train_generators(
    base: Foundation, search: Search, names: list[str], minutes: float, left_out: Collection[str]
) -> dict[str, Drafter | None]:
    """In waves, of as many as there is room for."""
    config, curated = base.config, [entry for entry in base.inputs.faq if entry.profile_key]
    paths = {name: base.workspace.get_stage_path(name, base.keys.member(name)) for name in names}
    pending = {name for name, path in paths.items() if name not in left_out and not path.is_file()}
    generators = cache(lambda: GeneratorTrainer(base.training(), search, config, curated, base.neighbours))
    lanes = 1
    if pending and len(names) > 1:
        lanes = base.compute.lanes(config.train)
        generators()  # before there are threads

    def train(turn: _Turn) -> tuple[Drafter | None, float]:
        settings = config.generator[turn.name]
        codec = make_drafter_codec(turn.name, settings, config.generate)
        return _train(base, turn, left_out, lambda t: generators().train(turn.name, settings, turn.minutes, t), codec)

    trained, waves = dict[str, Drafter | None](), ceil(len(names) / lanes)
    for wave in range(waves):
        together = names[wave * len(names) // waves : (wave + 1) * len(names) // waves]
        turns = [_Turn(name, minutes / (waves - wave), len(pending.intersection(together))) for name in together]
        drafters, spent = zip(*_side_by_side(train, turns), strict=True)
        trained |= zip(together, drafters, strict=True)
        minutes -= max(spent)
    return trained


def _side_by_side(train: Callable[[_Turn], T], turns: list[_Turn]) -> list[T]:
    if len(turns) == 1:
        return [train(turns[0])]
    with ThreadPool(len(turns)) as threads:  # an executor's threads would hold up an interrupted build
        return threads.map(train, turns)


def _train(
    base: Foundation, turn: _Turn, left_out: Collection[str], make: Callable[[Trainer], T | None], codec: Codec[T]
) -> tuple[T | None, float]:
    """The member, unless there was too little to learn from, and how much of its turn it took."""
    if turn.name in left_out:
        return None, turn.minutes
    key, effort, spent = base.keys.member(turn.name), base.keys.effort_of(turn.name), []

    def trainer(job: Job, on_validation: Callable[[Validation], None]) -> Checkpoint:
        limits = {"minutes": effort * job.train.minutes, "max_epochs": ceil(effort * job.train.max_epochs)}
        job = replace(
            job,
            train=job.train.model_copy(update=limits),
            snapshot=base.workspace.get_stage_path(f"snapshot {job.name}", key),
            curves=base.workspace.curves / f"{job.name}-{key[:8]}",
            lanes=max(turn.lanes, 1),
        )
        checkpoint = base.compute.train(job, on_validation)
        spent.append(checkpoint.minutes / effort)
        return checkpoint

    member, minutes = base.workspace.load_or_compute(
        turn.name, key, lambda: (make(trainer), sum(spent)), make_member_codec(codec)
    )
    return member, min(minutes, turn.minutes)
