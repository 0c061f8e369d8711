"""A build, from files to a model directory."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

from redraft.building.compute import Compute
from redraft.building.foundation import Foundation
from redraft.building.groundwork import final_matcher
from redraft.building.inputs import Inputs
from redraft.building.keys import Keys
from redraft.building.members import train_members
from redraft.building.ranking import list_maker, train_ranking
from redraft.building.report import BuildReport
from redraft.building.state_discovery import record_build
from redraft.building.workspace import open_workspace
from redraft.conf.schema import Config, EncoderConfig
from redraft.conversations.identity import digest
from redraft.knowledge.base import KnowledgeBase
from redraft.models.hub import Architecture
from redraft.models.pretrained import PretrainedConfig
from redraft.process import collecting_rarely, torch_threads
from redraft.retrieval.backends import check_server, open_index
from redraft.retrieval.origins import Origins
from redraft.retrieval.pairs import documents_of, read_pairs
from redraft.state.journal import Journal
from redraft.state.location import attach_state, resolve_state
from redraft.storage.files import check_destination, manifest_of, write_files
from redraft.storage.model import ORIGINS, Learned, facts_index_name, to_files


def build_model(
    inputs: Inputs, out: str | Path, config: Config, compute: Compute, storage: str | Path | None = None
) -> BuildReport:
    with building(inputs, out, config, compute, storage) as base:
        return finish(base, out)


@contextmanager
def building(
    inputs: Inputs, out: str | Path, config: Config, compute: Compute, storage: str | Path | None
) -> Iterator[Foundation]:
    """Checks all that can fail early. If the block is interrupted, its finished stages are there for the next time."""
    check_destination(out)
    check_server(config.index)
    compute.check(config.train)
    _check_pretrained(config)
    with open_workspace(out, storage) as workspace, stage_settings():
        yield Foundation(inputs, Keys(inputs.key, config), workspace, compute)


def _check_pretrained(config: Config) -> None:
    for settings in (config.encoder, *config.generator.values()):
        if isinstance(settings, EncoderConfig | PretrainedConfig):
            Architecture.fetch(settings.name, writes=isinstance(settings, PretrainedConfig))


@contextmanager
def stage_settings() -> Iterator[None]:
    with collecting_rarely(), torch_threads(1), torch.random.fork_rng(devices=[]):
        yield


def finish(base: Foundation, out: str | Path) -> BuildReport:
    """The model is written only when all else has worked."""
    config, faq, facts = base.config, base.inputs.faq, base.inputs.facts
    learned, report = _learn(base) if base.inputs.files else (None, BuildReport())
    report.faq_entries, report.facts = len(faq), len(facts or ())
    files = to_files(config, faq, learned, facts, base.encoder()) | {
        "report.json": report.model_dump_json(indent=2).encode()
    }
    state = base.inputs.state or resolve_state(out, None, None)
    journal, origins = Journal(state.uri), Origins.from_bytes(learned.origins) if learned else None
    key_name, key = journal.get_or_create_key()
    record_build(journal, origins.list_reply_ids() if origins else [], faq)
    if origins:
        files[ORIGINS] = origins.convert(key, decrypt=False).to_bytes()
    data_fingerprint = digest(learned and base.corpus().fingerprint, *faq)
    manifest = manifest_of(files, data_fingerprint, attach_state(out, state, key_name))
    report.state = str(journal.place)
    if learned and config.index.backend != "embedded":
        open_index(config.index, manifest.fingerprint, documents_of(read_pairs(learned.pairs)))
        if facts:
            KnowledgeBase(facts, config.index, facts_index_name(manifest), config.retrieve.facts)
    write_files(out, files, manifest)
    return report


def _learn(base: Foundation) -> tuple[Learned, BuildReport]:
    corpus, pairs, ground = base.corpus(), base.stored_pairs(), base.groundwork()
    members = train_members(base)
    ranker, validation, idle = train_ranking(base, members)
    maker = list_maker(base, members, idle)
    torch.manual_seed(base.config.seed)
    matcher, memory = final_matcher(ground, corpus.examples, base.config.matcher), maker.shortlister.memory
    learned = Learned(
        corpus.rules,
        pairs.parquet,
        pairs.origins,
        matcher,
        ground.chooser,
        ground.statistics,
        ranker,
        maker.drafters,
        memory,
        maker.shortlister.meaning,
    )
    return learned, BuildReport(
        conversations=corpus.conversations,
        replies=pairs.counts["replies"],
        trained_on=len(corpus.examples),
        shortened=pairs.counts["replies"] - pairs.whole_count,
        blanked=pairs.counts["blanked"],
        skipped=corpus.skipped,
        untrained=members.untrained,
        idle=idle,
        validation=validation,
    )
