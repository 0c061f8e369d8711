"""Decides whether a message asks about the profile, and for which key."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from redraft.models.items import ProfileReading, Targets
from redraft.models.layers import NEVER
from redraft.models.vocabulary import PAD, UNK
from redraft.persona.questions import Signals

_PRIOR = Signals(like_examples=8, lead=6, like_name=4, topical=3, stray=-2, asks=7, addresses=4)
_PRIOR_BIAS = -13.5
_BUCKETS, _PRIME = 1 << 17, 1_000_003
_PACE = 5.0  # each weight is met seldom, so it must move faster than the decoders'
_SHRINKAGE = 3e-4
_ASKED_WEIGHT = 10.0  # people often pass over a question, so many of the messages labelled as not asking do ask


class ProfileDetector(nn.Module):
    """A few examples a key cannot teach wordings, so it starts from pretrained likenesses, and the logs correct that:
    each word, and each pair of neighbours, learns to speak for or against each key."""

    def __init__(self) -> None:
        super().__init__()
        self.word_weights = nn.Parameter(torch.zeros(_BUCKETS))

    def forward(self, readings: Sequence[ProfileReading], padded: Callable[[Targets], Tensor]) -> Tensor:
        """Log-probabilities [batch, 1 + keys]; the first is for no key."""
        words_bs, keys_bk = padded([one.question for one in readings]), padded([one.keys for one in readings])
        pairs_bs = (words_bs[:, :-1] * _PRIME + words_bs[:, 1:]) * (words_bs[:, 1:] > UNK)
        grams_b1s = torch.cat([words_bs, pairs_bs], dim=1)[:, None]
        buckets_bks = (grams_b1s + keys_bk[:, :, None] * 7919 * _PRIME) % _BUCKETS
        said_bk = (self.word_weights[buckets_bks] * (grams_b1s > UNK)).sum(dim=2)

        priors_bk = np.zeros(keys_bk.shape)
        for row, reading in enumerate(readings):
            priors_bk[row, : len(reading.keys)] = reading.signals_ks @ _PRIOR + _PRIOR_BIAS
        logits_bk = torch.from_numpy(priors_bk).to(said_bk) + _PACE * said_bk
        return functional.pad(logits_bk.masked_fill(keys_bk == PAD, NEVER), (1, 0)).log_softmax(dim=1)

    def loss(self, readings: Sequence[ProfileReading], padded: Callable[[Targets], Tensor]) -> Tensor:
        log_chances_bk = self(readings, padded)
        labels = [-100 if one.asked is None else one.asked + 1 for one in readings]
        labels_b = torch.tensor(labels, device=log_chances_bk.device)
        losses_b = functional.nll_loss(log_chances_bk, labels_b, reduction="none")
        penalty = _SHRINKAGE * (_PACE * self.word_weights).square().sum()
        return (losses_b * torch.where(labels_b > 0, _ASKED_WEIGHT, 1)).mean() + penalty
