"""Asks a trained generator for candidates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import NamedTuple

import torch

from redraft.conf.schema import GenerateConfig, GeneratorConfig
from redraft.models.beam import BeamSearch
from redraft.models.generator import Hypothesis, Writer, per_target
from redraft.models.items import Item
from redraft.models.mmi import Mmi
from redraft.models.settings import OnePrototype
from redraft.models.views import Prompt, View, view_of
from redraft.models.vocabulary import BLANK, UNK, Vocabulary
from redraft.retrieval.search import Found, Prototype
from redraft.slots.replies import Reply
from redraft.slots.template import Template, parse_template
from redraft.text.overlap import jaccard
from redraft.text.values import Value

RETRIEVAL = "retrieval"
SHOWN_BLANK = "___"
_MMI_LENGTHS = 20


class Draft(NamedTuple):
    template: Template
    by: str
    prototype: Prototype  # for a generator that reads none, the retrieved reply that is most like the draft
    log_probability: float | None = None
    values: tuple[Value, ...] = ()  # from a generator that fills its slots itself
    skeleton: str | None = None
    certainty: float | None = None


class Request(NamedTuple):
    row: int
    found: Found
    prototypes: Sequence[Prototype]
    item: Item


@dataclass(frozen=True)
class Drafter:
    name: str
    settings: GeneratorConfig
    model: Writer
    vocabulary: Vocabulary
    config: GenerateConfig
    mmi: Mmi | None = None

    @cached_property
    def view(self) -> View:
        return view_of(self.settings, self.vocabulary)

    def move_to(self, device: torch.device) -> None:
        for model in (self.model, *([self.mmi.reverse] if self.mmi else ())):
            model.to(device)

    def __call__(self, batch: Sequence[Found | None]) -> list[list[Draft]]:
        requests = self.requests(batch, self.config.prototypes)
        drafts: list[list[Draft]] = [[] for _ in batch]
        for request, (hypotheses, replies) in zip(requests, self.n_best(requests), strict=True):
            templates = [reply.template for reply in replies]
            best = self.mmi.best(request.found.situation, hypotheses, templates) if self.mmi and replies else 0
            if replies and templates[best].pieces:
                drafts[request.row].append(self._draft(request, hypotheses[best], replies[best]))
        return drafts

    def requests(self, batch: Sequence[Found | None], prototypes: int) -> list[Request]:
        """One for each of the first `prototypes` if the model edits one at a time, and else one a conversation."""
        requests, size, one_by_one = [], self.settings.prototypes_per_item, isinstance(self.settings, OnePrototype)
        for row, found in enumerate(batch):
            if not (found and found.prototypes and prototypes):
                continue
            offered = found.prototypes[: prototypes if one_by_one else size]
            short = [one for one in offered if len(one.template.pieces) <= self.settings.max_length]
            groups = [[one] for one in short] if one_by_one else [short] if short or not size else []
            item = self.view.item(Prompt(found.situation, found.scene.voice, found.scene))
            for group in groups:
                exemplars = [self.view.exemplar(prototype.pair) for prototype in group]
                requests.append(Request(row, found, group, item._replace(prototypes=exemplars)))
        return requests

    @torch.inference_mode()
    def n_best(self, requests: Sequence[Request]) -> list[tuple[list[Hypothesis], list[Reply]]]:
        if not requests:
            return []
        search = BeamSearch(self.config.beam, self.settings.max_length, length_penalty=self.settings.length_penalty)
        if self.mmi:  # which weighs length itself, and needs a choice of lengths
            keep = self.settings.mmi
            search = BeamSearch(
                max(search.beam, keep), search.max_length, keep, 0, per_length=ceil(keep / _MMI_LENGTHS)
            )
        written = self.model.write([request.item for request in requests], search)
        return [
            (hypotheses, [self.view.reply(request.item, hypothesis.tokens) for hypothesis in hypotheses])
            for request, hypotheses in zip(requests, written, strict=True)
        ]

    @torch.inference_mode()
    def surprisals(self, batch: Sequence[Found], replies: Sequence[Sequence[Reply]]) -> list[list[tuple[float, int]]]:
        """Each reply's negative log-likelihood and its number of tokens. Nothing where the model would not write."""
        requests = self.requests(batch, 1)
        scored: list[list[tuple[float, int]]] = [[] for _ in batch]
        if requests:
            pairs = [(n, reply) for n, request in enumerate(requests) for reply in replies[request.row]]
            targets = [self.view.target(requests[n].item, reply) for n, reply in pairs]
            state = self.model.encode([request.item for request in requests]).keep(torch.tensor([n for n, _ in pairs]))
            totals = per_target(self.model.surprisal_from(state, targets), targets).tolist()
            for (n, _), total, target in zip(pairs, totals, targets, strict=True):
                scored[requests[n].row].append((total, len(target) + 1))
        return scored

    def _draft(self, request: Request, hypothesis: Hypothesis, reply: Reply) -> Draft:
        words = frozenset(reply.template.words)
        sources = request.prototypes or request.found.prototypes
        return Draft(
            reply.template,
            self.name,
            max(sources, key=lambda prototype: jaccard(words, frozenset(prototype.template.words))),
            round(hypothesis.mean, 2),  # rounded, as the last digits depend on what else was in the batch
            reply.values,
            None if hypothesis.skeleton is None else self._shown(hypothesis.skeleton),
            hypothesis.certainty,
        )

    def _shown(self, skeleton: Sequence[int]) -> str:
        pieces = (f" {SHOWN_BLANK}" if token in (BLANK, UNK) else self.vocabulary.pieces[token] for token in skeleton)
        return parse_template("".join(pieces).strip()).shown
