"""The parts of a model as files, in both directions. There is no pickle: only JSON, Parquet, safetensors and UBJSON."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import safetensors.numpy
import xgboost
from pydantic import TypeAdapter

from redraft.conf.schema import Config, GeneratorConfig
from redraft.conversations.faq import FaqEntry
from redraft.errors import StorageError
from redraft.knowledge.table import FactTable
from redraft.models.drafting import Drafter
from redraft.models.generator import Writer
from redraft.models.hub import Architecture
from redraft.models.mmi import Mmi, MmiWeights, reverse_settings
from redraft.models.registry import new_generator
from redraft.models.vocabulary import Vocabulary
from redraft.persona.memory import ProfileMemory
from redraft.ranking.ranker import Ranker, RankerHead
from redraft.ranking.statistics import Counts, Statistics
from redraft.retrieval.encoder import SentenceEncoder
from redraft.retrieval.matcher import Matcher, MatcherTerms
from redraft.retrieval.meaning import Heads, Meaning, ReplyVectors
from redraft.retrieval.origins import Origins
from redraft.retrieval.pairs import Pair, read_pairs, write_pairs
from redraft.slots.chooser import Chooser
from redraft.slots.guard import Rules
from redraft.slots.sentence_scrub import SentenceCounts
from redraft.state.journal import Journal
from redraft.state.location import (
    StateLocation,
    attach_state,
    check_no_changes_lost,
    follow_links,
    get_default_state_uri,
    resolve_state,
)
from redraft.storage.files import Manifest, ModelFiles, check_destination, manifest_of, write_files
from redraft.storage.migration import migrate_pairs, migrated_config
from redraft.storage.weights import weights_of, with_weights

FAQ, PAIRS, ORIGINS, FACTS = "faq.json", "pairs.parquet", "origins.parquet", "facts.parquet"
REPLY_VECTORS = "encoder-replies.safetensors"

_FAQ = TypeAdapter(list[FaqEntry])


@dataclass(frozen=True)
class Learned:
    """Everything that comes from logs. A model built from an FAQ alone has none of it."""

    rules: Rules
    pairs: bytes  # Parquet
    origins: bytes  # likewise
    matcher: Matcher
    chooser: Chooser
    statistics: Statistics
    ranker: Ranker
    drafters: Sequence[Drafter]
    memory: ProfileMemory | None
    meaning: Meaning | None


def to_files(
    config: Config,
    faq: Sequence[FaqEntry],
    learned: Learned | None,
    facts: FactTable | None,
    encoder: SentenceEncoder | None,
) -> dict[str, bytes]:
    files = {"config.json": config.model_dump_json(indent=2).encode(), FAQ: faq_file(faq)}
    if encoder:
        files |= {
            "encoder.json": encoder.architecture.model_dump_json().encode(),
            "encoder.safetensors": weights_of(encoder),
        }
    if learned is None:
        return files
    tables = {"topics": learned.statistics.topics, "translation": learned.statistics.translation}
    files |= {
        "rules.json": learned.rules.model_dump_json().encode(),
        PAIRS: learned.pairs,
        ORIGINS: learned.origins,
        "matcher.json": learned.matcher.terms.model_dump_json().encode(),
        "matcher.safetensors": weights_of(learned.matcher),
        "chooser.json": _json(learned.chooser.ids.features),
        "chooser.safetensors": weights_of(learned.chooser),
        "statistics.json": learned.statistics.counts.model_dump_json().encode(),
        "statistics.safetensors": safetensors.numpy.save(tables),
        "ranker.json": learned.ranker.head.model_dump_json().encode(),
        "scorer.ubj": bytes(learned.ranker.scorer.save_raw("ubj")),
        "judge.ubj": bytes(learned.ranker.judge.save_raw("ubj")),
    }
    if facts:
        files[FACTS] = facts.to_bytes()
    if learned.memory:
        files |= {"memory.json": _json(learned.memory.words), "memory.safetensors": weights_of(learned.memory)}
    if meaning := learned.meaning:
        files |= {"encoder-heads.safetensors": weights_of(meaning.heads), REPLY_VECTORS: meaning.replies.to_bytes()}
    for drafter in learned.drafters:
        stem = f"generator-{drafter.name}"
        files |= _generator_files(stem, drafter.model, drafter.vocabulary)
        if mmi := drafter.mmi:
            files |= _generator_files(f"{stem}-reverse", mmi.reverse, mmi.vocabulary)
            files[f"{stem}-mmi.json"] = _json(mmi.weights._asdict())
    return files


def facts_index_name(manifest: Manifest) -> str:
    """Models that have the same knowledge base share its index."""
    return f"facts-{manifest.files.get(FACTS)}"


def faq_file(faq: Sequence[FaqEntry]) -> bytes:
    return _FAQ.dump_json(list(faq))


def _generator_files(stem: str, model: Writer, vocabulary: Vocabulary) -> dict[str, bytes]:
    listed = {name: getattr(vocabulary, name) for name in ("written", "read", "speakers", "examples", "architecture")}
    return {f"{stem}.json": _json(listed), f"{stem}.safetensors": weights_of(model)}


def _json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode()


class ModelDirectory:
    """An opened model. Each part is read when first asked for, so a replica holds only what its stage needs."""

    def __init__(self, location: str | Path, overrides: Sequence[str] = (), state: str | Path | None = None) -> None:
        self.location = location if "://" in str(location) else Path(location).absolute()
        self.files, self._overrides, self._state_option = ModelFiles(location), overrides, state
        stored = json.loads(self.files["config.json"])
        self.config = Config.model_validate(migrated_config(stored, self.files.manifest.format_version))
        self.generators = self.files.generators()
        if overrides:
            from redraft.conf.compose import adjust_config  # Hydra is slow to import

            self.config = adjust_config(self.config, overrides)

    def reopen(self, *, with_overrides: bool = True) -> "ModelDirectory":
        """The model that is at this location now."""
        return ModelDirectory(self.location, self._overrides if with_overrides else (), self._state_option)

    @cached_property
    def state(self) -> StateLocation:
        return resolve_state(self.location, self.files.manifest.state, self._state_option)

    @property
    def has_logs(self) -> bool:
        return PAIRS in self.files

    @property
    def index_name(self) -> str:
        return self.files.manifest.fingerprint

    @property
    def facts_index_name(self) -> str:
        return facts_index_name(self.files.manifest)

    @property
    def journal(self) -> Journal:
        """A new one for each caller, who may be on a thread of their own."""
        return Journal(self.state.uri)

    @cached_property
    def faq(self) -> list[FaqEntry]:
        return _FAQ.validate_json(self.files[FAQ])

    @cached_property
    def rules(self) -> Rules:
        return Rules.model_validate_json(self.files["rules.json"])

    @cached_property
    def pairs(self) -> list[Pair]:
        pairs = read_pairs(self.files[PAIRS])
        if pairs[0].state:
            return pairs
        origins = [self.origins.of(row) for row in range(len(pairs))] if self.origins else None
        return migrate_pairs(pairs, origins, SentenceCounts(self.config.scrub.min_customers))

    @cached_property
    def origins(self) -> Origins | None:
        """As stored, so from format 4 on encrypted with `origins_key`. Formats 1 and 2 have none."""
        return Origins.from_bytes(self.files[ORIGINS]) if ORIGINS in self.files else None

    @cached_property
    def origins_key(self) -> bytes | None:
        """From the state in use, or else the one that the model was written with. None if neither has it."""
        if reference := self.files.manifest.state:
            if reference.key_name in self.journal.list_key_names():
                return self.journal.read_key(reference.key_name)
            with suppress(StorageError):
                return Journal(reference.uri).read_key(reference.key_name)
        return None

    @property
    def can_read_origins(self) -> bool:
        return not (self.files.manifest.state and ORIGINS in self.files) or self.origins_key is not None

    def check_origins_readable(self) -> None:
        if (reference := self.files.manifest.state) and not self.can_read_origins:
            raise StorageError(
                f"cannot tell whose replies {self.files.location} has: its key {reference.key_name} cannot be read "
                f"from {reference.uri}; copy that key file into {self.journal.place}, or build the model again"
            )

    def list_reply_ids(self) -> list[str]:
        if self.origins:
            return self.origins.list_reply_ids()
        return [pair.id for pair in self.pairs] if self.has_logs else []

    @cached_property
    def matcher(self) -> Matcher:
        terms = MatcherTerms.model_validate_json(self.files["matcher.json"])
        return with_weights(Matcher(terms, self.config.matcher), self.files["matcher.safetensors"])

    @cached_property
    def chooser(self) -> Chooser:
        return with_weights(Chooser(json.loads(self.files["chooser.json"])), self.files["chooser.safetensors"])

    @cached_property
    def statistics(self) -> Statistics:
        counts = Counts.model_validate_json(self.files["statistics.json"])
        return Statistics(counts, **safetensors.numpy.load(self.files["statistics.safetensors"]))

    @cached_property
    def ranker(self) -> Ranker:
        scorer, judge = (
            xgboost.Booster(model_file=bytearray(self.files[name])) for name in ("scorer.ubj", "judge.ubj")
        )
        return Ranker(RankerHead.model_validate_json(self.files["ranker.json"]), scorer, judge)

    @cached_property
    def memory(self) -> ProfileMemory | None:
        if self.config.memory is None or "memory.json" not in self.files:
            return None
        memory = ProfileMemory(self.config.memory, json.loads(self.files["memory.json"]))
        return with_weights(memory, self.files["memory.safetensors"])

    @cached_property
    def encoder(self) -> SentenceEncoder | None:
        if "encoder.json" not in self.files:
            return None
        architecture = Architecture.model_validate_json(self.files["encoder.json"])
        return with_weights(SentenceEncoder(architecture), self.files["encoder.safetensors"])

    @cached_property
    def meaning(self) -> Meaning | None:
        if REPLY_VECTORS not in self.files or self.encoder is None:
            return None
        heads = with_weights(Heads(self.encoder.size), self.files["encoder-heads.safetensors"])
        return Meaning(self.encoder, heads, ReplyVectors.from_bytes(self.files[REPLY_VECTORS]))

    def facts(self) -> FactTable | None:
        return FactTable.from_bytes(self.files[FACTS]) if FACTS in self.files else None

    def drafter(self, name: str) -> Drafter:
        stem, settings, mmi = f"generator-{name}", self.config.generator[name], None
        if settings.mmi:
            reverse, weights = reverse_settings(settings), MmiWeights(**json.loads(self.files[f"{stem}-mmi.json"]))
            mmi = Mmi(reverse, *self._generator(f"{stem}-reverse", reverse), weights)
        return Drafter(name, settings, *self._generator(stem, settings), self.config.generate, mmi)

    def check_copy_destination(self, out: str | Path) -> None:
        check_destination(out)
        if not self._state_option:
            check_no_changes_lost(follow_links(get_default_state_uri(out)), self.state.uri)

    def write_with(self, changed: Mapping[str, bytes | None], out: str | Path) -> None:
        """A copy in today's format, with some files changed or, if None, removed. `out` may be where the model is, and
        shares its state. Changed origins are given as `Shelf` reads them, and are encrypted here."""
        self.check_copy_destination(out)
        unchanged = {name: self.files[name] for name in self.files.manifest.files if name not in changed}
        files = unchanged | {name: data for name, data in changed.items() if data is not None}
        files["config.json"] = self.config.model_dump_json(indent=2).encode()
        if self.has_logs and PAIRS not in changed and self.files.manifest.format_version < 4:
            files[PAIRS] = write_pairs(self.pairs)
        key_name, key = self.journal.get_or_create_key()
        reference = attach_state(out, self.state, key_name)
        if not self.can_read_origins:  # they stay encrypted with the key that they had
            reference = self.files.manifest.state or reference
        elif ORIGINS in files:
            stored_key = None if ORIGINS in changed else self.origins_key
            origins = Origins.from_bytes(files[ORIGINS]).convert(stored_key, decrypt=True)
            files[ORIGINS] = origins.convert(key, decrypt=False).to_bytes()
        write_files(out, files, manifest_of(files, self.files.manifest.data_fingerprint, reference))

    def _generator(self, stem: str, settings: GeneratorConfig) -> tuple[Writer, Vocabulary]:
        vocabulary = Vocabulary(**json.loads(self.files[f"{stem}.json"]))
        return with_weights(new_generator(settings, vocabulary), self.files[f"{stem}.safetensors"]), vocabulary
