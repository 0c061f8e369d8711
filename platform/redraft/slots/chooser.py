"""Learns which of a conversation's values a slot wants: the record being discussed, the newer time, the destination."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from redraft.models.bags import BagEmbedding, FeatureIds, fit, pack
from redraft.slots.options import Case, Option
from redraft.slots.usage import Usage

WIDTH = 48


class Chooser(nn.Module):
    def __init__(self, features: Iterable[str]) -> None:
        super().__init__()
        self.ids = FeatureIds(features)
        self.embed = BagEmbedding(len(self.ids), WIDTH, dropout=0.1)
        self.mix = nn.Linear(3 * WIDTH, WIDTH)
        self.score = nn.Linear(WIDTH, 1)
        nn.init.zeros_(self.score.weight)

    def forward(self, slots: Sequence[list[str]], options: Sequence[list[Option]]) -> Tensor:
        """Log-probabilities [slots, most options]. Slots may share a list of options, which is then read once."""
        distinct = {id(group): group for group in options}
        flat, starts = list[Option](), {}
        for key, group in distinct.items():
            starts[key] = len(flat)
            flat += group
        vectors = self.embed(pack([self.ids.encode(bag) for bag in (*slots, *(option.features for option in flat))]))
        present_sk = np.arange(max(map(len, options))) < np.array(list(map(len, options)))[:, None]
        slot_p, place_p = present_sk.nonzero()
        option_p = np.array([starts[id(group)] for group in options])[slot_p] + place_p
        prior_p = torch.from_numpy(np.array([option.prior for option in flat], np.float32)[option_p])
        slot_pd, option_pd = (vectors.index_select(0, torch.from_numpy(p)) for p in (slot_p, len(slots) + option_p))
        hidden_pd = self.mix(torch.cat([slot_pd, option_pd, slot_pd * option_pd], dim=1)).relu()
        logits_p = self.score(hidden_pd).view(-1) + prior_p
        return (
            torch.full(present_sk.shape, -torch.inf)
            .masked_scatter(torch.from_numpy(present_sk), logits_p)
            .log_softmax(1)
        )


def train_chooser(cases: Sequence[Case], min_customers: int) -> Chooser:
    usage = Usage((case.customer, [*case.slot, *(f for o in case.options for f in o.features)]) for case in cases)
    chooser = Chooser(usage.shared_by(min_customers))

    def loss_of(rows: list[int]) -> Tensor:
        batch = [cases[row] for row in rows]
        log_probs = chooser([case.slot for case in batch], [case.options for case in batch])
        right = torch.tensor([case.right + [False] * (log_probs.shape[1] - len(case.right)) for case in batch])
        return -torch.logsumexp(log_probs.masked_fill(~right, -torch.inf), dim=1).mean()

    if cases:
        fit(chooser, loss_of, range(len(cases)), epochs=3, description="Learning to fill slots")
    return chooser.eval()
