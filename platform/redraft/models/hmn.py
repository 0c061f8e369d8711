"""Heterogeneous Memory Networks (Lin et al. 2019), or with one context-free memory, Mem2Seq (Madotto et al.)."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import torch
from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from redraft.models.copying import CellBatch, CopyingGenerator, CopyingSettings, mean_of
from redraft.models.generator import State, Step
from redraft.models.items import Item, Targets
from redraft.models.layers import NEVER, BiRNN, Memory, advance, first_hidden, last_of, recurrent
from redraft.models.vocabulary import PAD, Vocabulary

_SURE = 0.05  # nats
_HEDGE = 0.05  # the probability left to the sources that were not chosen, so that every reply has a likelihood


class HmnConfig(CopyingSettings):
    hops: PositiveInt
    memories: Literal["heterogeneous", "context_free", "one"]


class GatedBiRNN(nn.Module):
    """Lets each cell take in as much of its neighbours as a gate allows."""

    def __init__(self, config: HmnConfig) -> None:
        super().__init__()
        self.encoder = BiRNN(config, config.hidden)
        self.gate = nn.Linear(config.hidden, config.hidden)

    def forward(self, cells_bsd: Tensor, present_bs: Tensor) -> Tensor:
        context_bsd = self.encoder(cells_bsd, present_bs).states_bsd
        mixed_bsd: Tensor = cells_bsd + self.gate(context_bsd).sigmoid() * context_bsd
        return mixed_bsd


class Hops(NamedTuple):
    query_bqd: Tensor  # after the last hop
    first_read_bqd: Tensor
    pointer_bqs: Tensor  # the last hop's attention, as log-probabilities; the first place is the sentinel


def hop(query_bqd: Tensor, memory: Memory) -> Hops:
    """A memory's keys are its tables side by side, one more than there are hops. Each hop reads the next one's keys."""
    tables, reads = memory.keys_bsd.split(query_bqd.shape[2], dim=2), []
    for keys_bsd, values_bsd in pairwise(tables):
        pointer_bqs = (query_bqd @ keys_bsd.mT).masked_fill(~memory.present_bs[:, None], NEVER).log_softmax(dim=2)
        reads.append(pointer_bqs.exp() @ values_bsd)
        query_bqd = query_bqd + reads[-1]
    return Hops(query_bqd, reads[0], pointer_bqs)


class HeterogeneousMemoryNetwork(CopyingGenerator):
    settings = HmnConfig

    def __init__(self, config: HmnConfig, vocabulary: Vocabulary) -> None:
        tables = config.hops + 1
        super().__init__(config, vocabulary, width=tables * config.hidden)
        self.config = config
        self.contextualiser = GatedBiRNN(config) if config.memories == "heterogeneous" else None
        self.sentinels = nn.Parameter(0.1 * torch.randn(2, tables * config.hidden))
        self.first_query = nn.Parameter(0.1 * torch.randn(config.hidden))
        self.controller = recurrent(config, config.embedding + config.hidden, config.hidden)
        self.to_query = nn.Linear(config.hidden, config.hidden)
        self.readout = nn.Linear(2 * config.hidden, config.embedding)

    def encode(self, items: Sequence[Item]) -> State:
        history, facts = self.cells([item.history for item in items]), self.cells([item.facts for item in items])
        if self.contextualiser:  # every hop's table in one call
            tables = history.vectors_bsd.split(self.config.hidden, dim=2)
            aware = self.contextualiser(torch.cat(tables), history.present_bs.repeat(len(tables), 1))
            history = history._replace(vectors_bsd=torch.cat(aware.chunk(len(tables)), dim=2))
        parts = [history, facts]
        if self.config.memories == "one":
            parts = [CellBatch(*(torch.cat(pair, dim=1) for pair in zip(history, facts, strict=True)))]
        memories = []
        for cells, sentinel_d in zip(parts, self.sentinels, strict=False):
            vectors_bsd = torch.cat([sentinel_d.expand(len(items), 1, -1), cells.vectors_bsd], dim=1)
            present_bs = functional.pad(cells.present_bs, (1, 0), value=True)
            memories.append(Memory(vectors_bsd, vectors_bsd[:, :, : self.config.hidden], present_bs))
        query_bd = self.first_query + last_of(history.vectors_bsd, history.present_bs)[:, -self.config.hidden :]
        summary_bd = hop(query_bd[:, None], memories[0]).query_bqd[:, 0]
        emits_bs = torch.cat([functional.pad(cells.emits_bs, (1, 0)) for cells in parts], dim=1)
        return State((first_hidden(self.controller, summary_bd),), summary_bd[:, :0], tuple(memories), emits_bs)

    def _read(self, previous_bkt: Tensor, state: State) -> tuple[Tensor, list[Tensor], State]:
        """The vocabulary's features, each memory's pointer, and the new state."""
        assert state.emits_bs is not None
        embedded_bqd, holds_bqs = self.embed_previous(previous_bkt, state.emits_bs)
        copied_bqd = mean_of(holds_bqs, torch.cat([memory.values_bsd for memory in state.memories], dim=1))
        inputs_bktd = torch.cat([embedded_bqd, copied_bqd], dim=2).unflatten(1, previous_bkt.shape[1:])
        outputs_bqd, hidden_bkld = advance(self.controller, inputs_bktd, state.carried[0])
        read = [hop(self.to_query(outputs_bqd), state.memories[0])]
        read += [hop(read[0].query_bqd, facts) for facts in state.memories[1:]]
        features_bqd = self.readout(self.dropout(torch.cat([outputs_bqd, read[0].first_read_bqd], dim=2)))
        return features_bqd, [hops.pointer_bqs for hops in read], state._replace(carried=(hidden_bkld,))

    def decode(self, previous_bkt: Tensor, state: State) -> tuple[Step, State]:
        """Of the memories that do not point at their sentinels, the surer writes. If all do, the vocabulary writes."""
        features_bqd, pointers, state = self._read(previous_bkt, state)
        assert state.emits_bs is not None
        can_emit = (state.emits_bs != PAD)[:, None].split([pointer.shape[2] for pointer in pointers], dim=2)
        pointed = [pointer.exp() * mask for pointer, mask in zip(pointers, can_emit, strict=True)]
        surest_bqm = torch.stack([one.amax(dim=2) for one in pointed], dim=2)
        surest_bqm = surest_bqm * (surest_bqm > torch.stack([one[:, :, 0].exp() for one in pointers], dim=2))
        chosen_bqm = functional.one_hot(surest_bqm.argmax(dim=2), len(pointers)) * (surest_bqm > 0)
        shares = [
            one * ((1 - _HEDGE) * chosen_bq1 / one.sum(dim=2, keepdim=True).clamp(min=1e-9) + _HEDGE / 3)
            for one, chosen_bq1 in zip(pointed, chosen_bqm.split(1, dim=2), strict=True)
        ]
        return Step(features_bqd, torch.cat(shares, dim=2)), state

    def forward(self, items: Sequence[Item], targets: Targets, progress: float = 0.0) -> Tensor:
        """The vocabulary's loss and each memory's. A memory that lacks the word must point at its sentinel."""
        previous_bkt, wanted_bt = self.shifted(targets)
        features_btd, pointers, state = self._read(previous_bkt, self.encode(items))
        assert state.emits_bs is not None
        real_bt = wanted_bt != PAD
        loss_n = self.surprisal_of_writing(features_btd[real_bt], wanted_bt[real_bt])
        is_known_n1 = loss_n.detach()[:, None] < _SURE  # such a word need not be pointed at, even if it is held
        is_known_n1 &= wanted_bt[real_bt][:, None] < self.output_size
        holds_ns = (state.emits_bs[:, None] == wanted_bt[:, :, None])[real_bt]
        for pointer_bts, right_ns in zip(pointers, holds_ns.split([p.shape[2] for p in pointers], dim=1), strict=True):
            right_ns = torch.cat([is_known_n1 | ~right_ns.any(dim=1, keepdim=True), right_ns[:, 1:]], dim=1)
            loss_n = loss_n - pointer_bts[real_bt].masked_fill(~right_ns, NEVER).logsumexp(dim=1)
        return loss_n.mean()
