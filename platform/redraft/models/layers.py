"""Encoders and attention. Tensor names end in their shapes: batch, hypotheses k, source, target, and width d."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from redraft.conf.schema import GeneratorConfig

NEVER = -1e4  # the score of what is absent; finite, so that an empty memory gives no NaN


class Encoded(NamedTuple):
    states_bsd: Tensor
    summary_bd: Tensor
    present_bs: Tensor


class Memory(NamedTuple):
    """What attention reads. Keys are projected once, not at each decoding step."""

    keys_bsd: Tensor
    values_bsd: Tensor
    present_bs: Tensor


def recurrent(config: GeneratorConfig, inputs: int, outputs: int) -> nn.RNNBase:
    cell = nn.LSTM if config.cell == "lstm" else nn.GRU
    return cell(inputs, outputs, config.layers, batch_first=True, dropout=config.dropout if config.layers > 1 else 0)


def first_hidden(rnn: nn.RNNBase, start_bd: Tensor) -> Tensor:
    """The state of one hypothesis a source [batch, 1, layers, width]; an LSTM's cells follow its outputs."""
    parts = [start_bd.tanh()] * rnn.num_layers + [start_bd] * rnn.num_layers * isinstance(rnn, nn.LSTM)
    return torch.stack(parts, dim=1)[:, None]


def advance(rnn: nn.RNNBase, inputs_bktd: Tensor, hidden_bkld: Tensor) -> tuple[Tensor, Tensor]:
    """Runs every hypothesis at once. Gives the outputs [batch, hypotheses * steps, width] and the new state."""
    hidden_lnd = hidden_bkld.flatten(0, 1).transpose(0, 1).contiguous()
    is_lstm = isinstance(rnn, nn.LSTM)
    outputs_ntd, after = rnn(inputs_bktd.flatten(0, 1), hidden_lnd.chunk(2) if is_lstm else hidden_lnd)
    after_nld = (torch.cat(after) if is_lstm else after).transpose(0, 1)
    return outputs_ntd.reshape(len(inputs_bktd), -1, rnn.hidden_size), after_nld.unflatten(0, inputs_bktd.shape[:2])


def last_of(states_bsd: Tensor, present_bs: Tensor) -> Tensor:
    last_b = (present_bs.sum(dim=1) - 1).clamp(min=0)
    return states_bsd.take_along_dim(last_b[:, None, None], dim=1)[:, 0]


class BiRNN(nn.Module):
    """Two one-way stacks, with rows flipped within their lengths. On a CPU that trains much faster than packing."""

    def __init__(self, config: GeneratorConfig, inputs: int) -> None:
        super().__init__()
        self.ahead = recurrent(config, inputs, config.hidden // 2)
        self.behind = recurrent(config, inputs, config.hidden // 2)

    def forward(self, inputs_bsd: Tensor, present_bs: Tensor) -> Encoded:
        batch, length = present_bs.shape
        last_b = (present_bs.sum(dim=1) - 1).clamp(min=0)
        flip_bs = (last_b[:, None] - torch.arange(length, device=last_b.device)).clamp(min=0)
        flip_n = (flip_bs + length * torch.arange(batch, device=last_b.device)[:, None]).flatten()

        def flipped(states_bsd: Tensor) -> Tensor:  # index_select, as its gradient is the cheapest
            return states_bsd.flatten(0, 1).index_select(0, flip_n).view(batch, length, -1)

        ahead_bsd, behind_bsd = self.ahead(inputs_bsd)[0], flipped(self.behind(flipped(inputs_bsd))[0])
        summary_bd = torch.cat([last_of(ahead_bsd, present_bs), behind_bsd[:, 0]], dim=1)
        return Encoded(torch.cat([ahead_bsd, behind_bsd], dim=2), summary_bd, present_bs)


def softmax_over(scores_bts: Tensor, present_bs: Tensor) -> Tensor:
    """All zero where nothing is present."""
    return scores_bts.masked_fill(~present_bs[:, None], NEVER).softmax(dim=2) * present_bs[:, None]


class Attention(nn.Module):
    """Scores by `v . tanh(W [value; query])` if `additive`, or else by the cheaper bilinear product."""

    def __init__(self, query: int, value: int, width: int, *, additive: bool = False) -> None:
        super().__init__()
        self.to_key = nn.Linear(value, width, bias=False)
        self.to_query = nn.Linear(query, width)
        self.to_score = nn.Linear(width, 1, bias=False) if additive else None

    def remember(self, values_bsd: Tensor, present_bs: Tensor) -> Memory:
        return Memory(self.to_key(values_bsd), values_bsd, present_bs)

    def scores(self, queries_btd: Tensor, memory: Memory) -> Tensor:
        queries_btd = self.to_query(queries_btd)
        if self.to_score is None:
            return torch.mul(queries_btd @ memory.keys_bsd.mT, queries_btd.shape[2] ** -0.5)
        return torch.squeeze(self.to_score((queries_btd[:, :, None] + memory.keys_bsd[:, None]).tanh()), 3)

    def weights(self, queries_btd: Tensor, memory: Memory) -> Tensor:
        return softmax_over(self.scores(queries_btd, memory), memory.present_bs)

    def forward(self, queries_btd: Tensor, memory: Memory) -> Tensor:
        """The weighted mean of the values for each query; zero where the memory is empty."""
        return self.weights(queries_btd, memory) @ memory.values_bsd
