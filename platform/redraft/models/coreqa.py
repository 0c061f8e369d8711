"""After COREQA, of He et al. 2017: each word is predicted, copied from the question, or retrieved from the facts."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from redraft.models.copying import CopyingGenerator, CopyingSettings, mean_of
from redraft.models.generator import State, Step
from redraft.models.items import Item
from redraft.models.layers import NEVER, Attention, BiRNN, Memory, advance, first_hidden, recurrent, softmax_over
from redraft.models.vocabulary import PAD, Vocabulary


class CoreQaConfig(CopyingSettings):
    coverage: bool


class CoveredPointer(nn.Module):
    """Scores each cell for copying, knowing how much it has been attended to and how often it has been written."""

    def __init__(self, config: CoreQaConfig) -> None:
        super().__init__()
        self.to_query = nn.Linear(2 * config.hidden, config.hidden)
        self.to_penalties = nn.Linear(2 * config.hidden, 2) if config.coverage else None

    def forward(self, queries_bqd: Tensor, memory: Memory, covered_bqs2: Tensor) -> Tensor:
        scores_bqs: Tensor = self.to_query(queries_bqd) @ memory.values_bsd.mT
        if self.to_penalties:
            scores_bqs = scores_bqs - (4 * self.to_penalties(queries_bqd)[:, :, None] * covered_bqs2.tanh()).sum(dim=3)
        return scores_bqs


class CoreQa(CopyingGenerator):
    settings = CoreQaConfig

    def __init__(self, config: CoreQaConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary, width=config.hidden)
        hidden = config.hidden
        self.encoder = BiRNN(config, hidden)
        self.to_start = nn.Linear(hidden, hidden)
        self.decoder = recurrent(config, config.embedding + 2 * hidden, hidden)
        self.question_attention = Attention(hidden, hidden, hidden // 2)
        self.fact_attention = Attention(2 * hidden, hidden, hidden // 2)
        self.pointers = nn.ModuleList(CoveredPointer(config) for _ in range(2))
        self.readout = nn.Linear(3 * hidden, config.embedding)
        self.modes = nn.Sequential(nn.Linear(3 * hidden + config.embedding, hidden), nn.Tanh(), nn.Linear(hidden, 3))

    def encode(self, items: Sequence[Item]) -> State:
        history, facts = self.cells([item.history for item in items]), self.cells([item.facts for item in items])
        question = self.encoder(history.vectors_bsd, history.present_bs)
        memories = (
            self.question_attention.remember(question.states_bsd, history.present_bs),
            self.fact_attention.remember(facts.vectors_bsd, facts.present_bs),
        )
        emits_bs = torch.cat([history.emits_bs, facts.emits_bs], dim=1)
        covered_bks2 = question.summary_bd.new_zeros(len(items), 1, emits_bs.shape[1], 2)
        hidden_bkld = first_hidden(self.decoder, self.to_start(question.summary_bd))
        return State((hidden_bkld, covered_bks2), question.summary_bd, memories, emits_bs)

    def decode(self, previous_bkt: Tensor, state: State) -> tuple[Step, State]:
        assert state.emits_bs is not None
        question, facts = state.memories
        sizes, steps = [question.present_bs.shape[1], facts.present_bs.shape[1]], previous_bkt.shape[1:]
        embedded_bqd, holds_bqs = self.embed_previous(previous_bkt, state.emits_bs)
        selected = map(mean_of, holds_bqs.split(sizes, dim=2), (question.values_bsd, facts.values_bsd))
        inputs_bktd = torch.cat([embedded_bqd, *selected], dim=2).unflatten(1, steps)
        outputs_bqd, hidden_bkld = advance(self.decoder, inputs_bktd, state.carried[0])

        on_question_bqs = self.question_attention.weights(outputs_bqd, question)
        queries_bqd = torch.cat([outputs_bqd, on_question_bqs @ question.values_bsd], dim=2)
        on_facts_bqs = self.fact_attention.weights(queries_bqd, facts)
        read_bqd = self.dropout(torch.cat([queries_bqd, on_facts_bqs @ facts.values_bsd], dim=2))

        # Attention does not depend on coverage, so coverage is a running sum, and a whole target runs in one call.
        attended_bqs = torch.cat([on_question_bqs, on_facts_bqs], dim=2)
        added_bkts2 = torch.stack([attended_bqs, holds_bqs], dim=3).unflatten(1, steps)
        covered_bkts2 = state.carried[1][:, :, None] + added_bkts2.cumsum(dim=2)
        covered = covered_bkts2.flatten(1, 2).split(sizes, dim=2)

        can_emit = (state.emits_bs != PAD).split(sizes, dim=1)
        is_open_b3 = torch.stack([torch.ones_like(can_emit[0][:, 0]), *(one.any(dim=1) for one in can_emit)], dim=1)
        modes_bq3 = self.modes(torch.cat([read_bqd, embedded_bqd], dim=2))
        _, *shares = modes_bq3.masked_fill(~is_open_b3[:, None], NEVER).softmax(dim=2).split(1, dim=2)
        pointers = [
            share_bq1 * softmax_over(point(queries_bqd, memory, cover), mask_bs)
            for share_bq1, point, memory, cover, mask_bs in zip(
                shares, self.pointers, state.memories, covered, can_emit, strict=True
            )
        ]
        next_state = state._replace(carried=(hidden_bkld, covered_bkts2[:, :, -1]))
        return Step(self.readout(read_bqd), torch.cat(pointers, dim=2)), next_state
