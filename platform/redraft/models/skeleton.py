"""Skeleton-to-Response, of Cai et al. 2019: blank what does not fit in a retrieved reply, and write from the rest."""

from collections.abc import Collection, Sequence
from itertools import groupby
from typing import Literal

import torch
from rapidfuzz.distance import LCSseq
from torch import Tensor, nn
from torch.nn import functional

from redraft.conf.schema import GeneratorConfig, Share
from redraft.models.beam import BeamSearch
from redraft.models.decoder import AttentionDecoder
from redraft.models.editor import EditVector
from redraft.models.generator import Decoding, Generator, Hypothesis, State, per_target
from redraft.models.items import Item, Targets
from redraft.models.layers import BiRNN, Encoded
from redraft.models.settings import BandSettings
from redraft.models.vocabulary import BLANK, Vocabulary

_CRITIC_ROWS = 16  # of each batch, before the critic has generated replies to judge


class SkeletonConfig(BandSettings):
    integration: Literal["joint", "cascaded", "whole"]
    policy_share: Share


def proxy_labels(prototype: Sequence[int], reply: Sequence[int], stop_ids: Collection[int]) -> list[bool]:
    """A token is kept if it is on the longest common subsequence and is no stop word."""
    common = {block.a + n for block in LCSseq.editops(prototype, reply).as_matching_blocks() for n in range(block.size)}
    return [place in common and token not in stop_ids for place, token in enumerate(prototype)]


def blanked(prototype: Sequence[int], kept: Sequence[bool]) -> list[int]:
    runs = groupby(zip(prototype, kept, strict=False), lambda pair: pair[1])
    return [token for is_kept, run in runs for token in ([token for token, _ in run] if is_kept else [BLANK])]


class SkeletonGenerator(nn.Module):
    def __init__(self, config: GeneratorConfig) -> None:
        super().__init__()
        self.encoder = BiRNN(config, config.embedding)
        self.edit_vector = EditVector(config, None)
        self.from_edit = nn.Linear(2 * config.embedding, config.hidden // 2)
        self.from_state = nn.Linear(config.hidden, config.hidden // 2)
        self.to_keep = nn.Linear(config.hidden // 2, 1)

    def forward(self, items: Sequence[Item], owner: Generator) -> tuple[Encoded, Tensor]:
        """The states on which each token's fate is decided, and its logit of being kept [batch, source]."""
        prototype = owner.read(self.encoder, [item.prototypes[0].reply for item in items])
        edit_bd = self.edit_vector(prototype.summary_bd, items, owner)
        deciding_bsd = (self.from_state(prototype.states_bsd) + self.from_edit(edit_bd)[:, None]).relu()
        states_bsd = prototype.states_bsd + deciding_bsd.repeat(1, 1, 2)
        return prototype._replace(states_bsd=states_bsd), self.to_keep(deciding_bsd)[..., 0]


class Critic(nn.Module):
    def __init__(self, config: GeneratorConfig) -> None:
        super().__init__()
        self.query_encoder, self.reply_encoder = BiRNN(config, config.embedding), BiRNN(config, config.embedding)
        self.to_reply = nn.Linear(config.hidden, config.hidden, bias=False)

    def forward(self, items: Sequence[Item], logged: Targets, generated: Targets, owner: Generator) -> Tensor:
        """The log-probability [batch, 3] that the logged, the generated, or another item's reply is the logged one."""
        wanted_bd = self.to_reply(owner.read(self.query_encoder, [item.context for item in items]).summary_bd)
        logged_bd, generated_bd = owner.read(self.reply_encoder, [*logged, *generated]).summary_bd.chunk(2)
        replies_bkd = torch.stack([logged_bd, generated_bd, logged_bd.roll(1, dims=0)], dim=1)
        judged_bk: Tensor = (replies_bkd * wanted_bd[:, None]).sum(dim=2).log_softmax(dim=1)
        return judged_bk


class SkeletonToResponse(AttentionDecoder):
    settings = SkeletonConfig

    def __init__(self, config: SkeletonConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary, sources=2, start=config.hidden, combined=config.hidden)
        self.stop_ids = vocabulary.stop_ids
        self.query_encoder = BiRNN(config, config.embedding)
        self.masker = SkeletonGenerator(config) if config.integration != "whole" else None
        self.skeleton_encoder = BiRNN(config, config.embedding) if config.integration != "joint" else None
        self.critic = Critic(config) if config.integration == "cascaded" else None
        self.last_stage = 1 - config.policy_share if self.critic and config.policy_share else 0.0
        self.gate = nn.Linear(3 * config.hidden, config.hidden)
        self.from_query = nn.Linear(2 * config.hidden, config.hidden)

    def combine(self, queries_bqd: Tensor, reads: list[Tensor]) -> list[Tensor]:
        query_bqd, skeleton_bqd = reads
        gate_bqd = self.gate(torch.cat([queries_bqd, *reads], dim=2)).sigmoid()
        return [torch.lerp(skeleton_bqd, self.from_query(torch.cat([queries_bqd, query_bqd], dim=2)), gate_bqd)]

    def encode(self, items: Sequence[Item]) -> State:
        return self._predicted(items)[0]

    def write(self, items: Sequence[Item], search: Decoding) -> list[list[Hypothesis]]:
        state, skeletons = self._predicted(items)
        return [
            [hypothesis._replace(skeleton=skeleton) for hypothesis in found]
            for found, skeleton in zip(search(self, state), skeletons, strict=True)
        ]

    def _predicted(self, items: Sequence[Item]) -> tuple[State, list[list[int]]]:
        states, logits_bs = self.masker(items, self) if self.masker else (None, None)
        skeletons = self._skeletons(items, None if logits_bs is None else logits_bs > 0)
        return self._responding(items, skeletons, states), skeletons

    def _skeletons(self, items: Sequence[Item], kept_bs: Tensor | None) -> list[list[int]]:
        prototypes = [list(item.prototypes[0].reply) for item in items]
        return prototypes if kept_bs is None else list(map(blanked, prototypes, kept_bs.tolist()))

    def _responding(self, items: Sequence[Item], skeletons: Targets, states: Encoded | None) -> State:
        """A joint model reads the masker's states. The others read the skeleton as text."""
        query = self.read(self.query_encoder, [item.context for item in items])
        skeleton = self.read(self.skeleton_encoder, skeletons) if self.skeleton_encoder else states
        assert skeleton is not None
        return self.begin(query.summary_bd, [query, skeleton])

    def forward(self, items: Sequence[Item], targets: Targets, progress: float = 0.0) -> Tensor:
        if self.masker is None:
            return self.surprisal(items, targets).mean()
        states, logits_bs = self.masker(items, self)
        labels = [proxy_labels(i.prototypes[0].reply, t, self.stop_ids) for i, t in zip(items, targets, strict=True)]
        labels_bs = self.padded(labels).bool()
        # Proxy skeletons are never wrong, so the generator is weaned off them.
        is_proxy_b1 = torch.rand(len(items), 1, device=self.device) > 2 * progress
        skeletons = self._skeletons(items, torch.where(is_proxy_b1, labels_bs, logits_bs > 0))
        loss = self.surprisal_from(self._responding(items, skeletons, states), targets).mean()
        loss = loss + _balanced_loss(logits_bs[states.present_bs], labels_bs[states.present_bs])
        if self.critic is None:
            return loss
        if 0 < self.last_stage <= progress:
            return loss + self.policy_loss(items, targets, logits_bs, states.present_bs)
        items, targets = items[:_CRITIC_ROWS], targets[:_CRITIC_ROWS]
        judged_bk: Tensor = self.critic(items, targets, [item.prototypes[0].reply for item in items], self)
        return loss - judged_bk[:, 0].mean()

    def policy_loss(self, items: Sequence[Item], targets: Targets, logits_bs: Tensor, present_bs: Tensor) -> Tensor:
        """Draws a skeleton and a reply, and moves both models towards those that the critic takes for logged ones."""
        assert self.critic is not None
        kept_bs = torch.bernoulli(logits_bs.detach().sigmoid())
        state = self._responding(items, self._skeletons(items, kept_bs.bool()), None)
        drawn = BeamSearch(1, max(map(len, targets)) + 4, sample=True)(self, state)
        replies = [found[0].tokens if found else [] for found in drawn]
        judged_bk: Tensor = self.critic(items, targets, replies, self)
        reward_b = judged_bk[:, 1].detach().exp()
        masking_bs = functional.binary_cross_entropy_with_logits(logits_bs, kept_bs, reduction="none") * present_bs
        surprisal_b = per_target(self.surprisal_from(state, replies), replies) + masking_bs.sum(dim=1)
        policy = ((reward_b - reward_b.mean()) * surprisal_b).sum() / self.weight_of(replies)
        return policy - judged_bk[:, 0].mean()


def _balanced_loss(logits_n: Tensor, labels_n: Tensor) -> Tensor:
    """Kept and dropped tokens weigh the same in all, however few are kept."""
    weights_n = 0.5 / torch.where(labels_n, labels_n.sum(), (~labels_n).sum())
    return functional.binary_cross_entropy_with_logits(logits_n, labels_n.float(), weights_n, reduction="sum")
