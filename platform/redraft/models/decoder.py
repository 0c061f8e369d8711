"""The attention decoder that most generators share."""

from collections.abc import Sequence
from typing import cast

import torch
from torch import Tensor, nn

from redraft.conf.schema import GeneratorConfig
from redraft.models.generator import Generator, State, Step
from redraft.models.layers import Attention, Encoded, advance, first_hidden, recurrent
from redraft.models.vocabulary import Vocabulary


class AttentionDecoder(Generator):
    """Attention does not feed back into the recurrent layers, so a whole target runs in one call."""

    def __init__(
        self,
        config: GeneratorConfig,
        vocabulary: Vocabulary,
        *,
        sources: int,  # memories to attend to
        start: int,  # the width of what the first state is made from
        condition: int = 0,  # the width of a vector that is read at every step
        combined: int | None = None,  # the width of what `combine` gives, if it is overridden
        additive: int = 0,  # how many of the sources get additive attention
    ) -> None:
        super().__init__(config, vocabulary)
        self.attentions = nn.ModuleList(
            Attention(config.hidden, config.hidden, config.hidden // 4 + 1, additive=source < additive)
            for source in range(sources)
        )
        self.to_start = nn.Linear(start, config.hidden)
        self.decoder = recurrent(config, config.embedding + condition, config.hidden)
        self.readout = nn.Linear(config.embedding + (combined or (1 + sources) * config.hidden), config.embedding)

    def attention(self, source: int) -> Attention:
        return cast(Attention, self.attentions[source])

    def begin(self, start_bd: Tensor, sources: Sequence[Encoded], condition_bd: Tensor | None = None) -> State:
        return State(
            (first_hidden(self.decoder, self.to_start(start_bd)),),
            start_bd[:, :0] if condition_bd is None else condition_bd,
            tuple(self.attention(n).remember(source.states_bsd, source.present_bs) for n, source in enumerate(sources)),
        )

    def decode(self, previous_bkt: Tensor, state: State) -> tuple[Step, State]:
        embedded_bqd, queries_bqd, state = self.run(previous_bkt, state)
        reads = [attend(queries_bqd, memory) for attend, memory in zip(self.attentions, state.memories, strict=False)]
        features_bqd = self.readout(self.dropout(torch.cat([embedded_bqd, *self.combine(queries_bqd, reads)], dim=2)))
        return Step(features_bqd, self.point(queries_bqd, state)), state

    def run(self, previous_bkt: Tensor, state: State) -> tuple[Tensor, Tensor, State]:
        """The previous tokens' vectors, the recurrent outputs, and the new state."""
        embedded_bktd = self.embed(previous_bkt)
        condition_bktd = state.condition_bd[:, None, None].expand(*previous_bkt.shape, -1)
        inputs_bktd = torch.cat([embedded_bktd, condition_bktd], dim=3)
        queries_bqd, hidden_bkld = advance(self.decoder, inputs_bktd, state.carried[0])
        return embedded_bktd.flatten(1, 2), queries_bqd, state._replace(carried=(hidden_bkld,))

    def combine(self, queries_bqd: Tensor, reads: list[Tensor]) -> list[Tensor]:
        """What the output layer reads, beside the previous token."""
        return [queries_bqd, *reads]

    def point(self, queries_bqd: Tensor, state: State) -> Tensor | None:
        """`Step.pointers_bqs`, for a model that copies."""
        return None
