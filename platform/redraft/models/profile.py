"""The profile model of Qian et al. 2018, "Assigning Personality/Profile to a Chatting Machine"."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from redraft.conf.schema import GeneratorConfig, Share
from redraft.models.decoder import AttentionDecoder
from redraft.models.generator import Decoding, Hypothesis, State
from redraft.models.items import Item, ProfileReading, Targets
from redraft.models.layers import BiRNN
from redraft.models.profile_detector import ProfileDetector
from redraft.models.vocabulary import END, UNK, Vocabulary
from redraft.text.word_vectors import SIZE, unit, word_vector


class ProfileConfig(GeneratorConfig):
    general_share: Share


class Writer(AttentionDecoder):
    """Writes on from an anchor, in one direction, given the message and what is already written."""

    may_write_nothing = True

    def __init__(self, config: GeneratorConfig, vocabulary: Vocabulary) -> None:
        super().__init__(
            config, vocabulary, sources=1, start=config.hidden + config.embedding, condition=config.embedding
        )
        self.encoder = BiRNN(config, config.embedding)
        self.from_anchor = nn.Linear(SIZE, config.embedding)

    def encode(self, items: Sequence[Item]) -> State:
        """With nothing to write on from."""
        anchors_bd = torch.zeros(len(items), SIZE, device=self.device)
        return self.anchored([item.turns[-1] for item in items], anchors_bd, [UNK] * len(items))

    def anchored(self, sources: Targets, anchors_bd: Tensor, keys: Sequence[int]) -> State:
        anchor_bd = self.from_anchor(4 * anchors_bd) + self.embed(self.padded([keys])[0])
        source = self.read(self.encoder, sources)
        return self.begin(torch.cat([source.summary_bd, anchor_bd], dim=1), [source], anchor_bd)


class ProfileModel(AttentionDecoder):
    """It is itself the ordinary decoder, for messages that do not ask about the profile."""

    settings = ProfileConfig
    view = "profile"

    def __init__(self, config: ProfileConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary, sources=1, start=config.hidden)
        self.last_stage, self._vocabulary = config.general_share, vocabulary
        self.encoder = BiRNN(config, config.embedding)
        self.detector = ProfileDetector()
        self.backwards, self.forwards = Writer(config, vocabulary), Writer(config, vocabulary)

    @cached_property
    def _word_vectors(self) -> np.ndarray:
        return unit(np.stack([word_vector(piece.strip().lower() or ".") for piece in self._vocabulary.pieces]))

    def encode(self, items: Sequence[Item]) -> State:
        source = self.read(self.encoder, [item.context for item in items])
        return self.begin(source.summary_bd, [source])

    def write(self, items: Sequence[Item], search: Decoding) -> list[list[Hypothesis]]:
        chances_b, choices_b = self.detector(list(map(_reading, items)), self.padded).exp().max(dim=1)
        asking = [row for row, choice in enumerate(choices_b.tolist()) if choice and chances_b[row] > 0.5]
        others = [row for row in range(len(items)) if row not in asking]
        written = dict(
            zip(others, super().write([items[row] for row in others], search) if others else [], strict=True)
        )
        if asking:
            entries = [int(choices_b[row]) - 1 for row in asking]
            for row, found in zip(asking, self._around([items[row] for row in asking], entries, search), strict=True):
                written[row] = [one._replace(certainty=round(float(chances_b[row]), 2)) for one in found]
        return [written[row] for row in range(len(items))]

    def _around(self, items: Sequence[Item], entries: Sequence[int], search: Decoding) -> list[list[Hypothesis]]:
        """From each entry's value back to the start of the reply, and then on to its end."""
        readings = list(zip(map(_reading, items), entries, strict=True))
        anchors = self._tensor([one.values_kd[entry] for one, entry in readings]), [one.keys[n] for one, n in readings]
        heads = search(self.backwards, self.backwards.anchored([item.turns[-1] for item in items], *anchors))
        sources = [
            [*item.turns[-1], END, *(head[0].tokens[::-1] if head else [])]
            for item, head in zip(items, heads, strict=True)
        ]
        tails = search(self.forwards, self.forwards.anchored(sources, *anchors))
        return [
            [
                Hypothesis([*h.tokens[::-1], self.output_size + entry, *t.tokens], h.total + t.total)
                for h in head[:1]
                for t in tail
            ]
            for head, tail, entry in zip(heads, tails, entries, strict=True)
        ]

    def forward(self, items: Sequence[Item], targets: Targets, progress: float = 0.0) -> Tensor:
        """First every reply teaches writing both ways, from a random word. Then only those that state a value do."""
        readings = list(map(_reading, items))
        loss = self.surprisal(items[::2], targets[::2]).mean() + self.detector.loss(readings, self.padded)
        splits = []
        draws = torch.rand(len(items), 2).tolist()
        for item, reading, target, (coin, where) in zip(items, readings, targets, draws, strict=True):
            if reading.stated:
                entry, start, end = reading.stated
                hidden = coin < 0.5  # so that the key alone can carry a value unlike any in training
                splits.append(
                    (item, target[:start], target[end:], reading.values_kd[entry] * (not hidden), reading.keys[entry])
                )
            elif progress < self.last_stage and target and coin < 0.5:
                place = int(where * len(target))
                splits.append((item, target[:place], target[place + 1 :], self._word_vectors[target[place]], UNK))
        if not splits:
            return loss
        chosen, heads, tails, vectors, keys = zip(*splits, strict=True)
        anchors = self._tensor(vectors), keys
        backwards = self.backwards.anchored([item.turns[-1] for item in chosen], *anchors)
        forwards = self.forwards.anchored(
            [[*i.turns[-1], END, *h] for i, h in zip(chosen, heads, strict=True)], *anchors
        )
        both = (
            self.backwards.surprisal_from(backwards, [h[::-1] for h in heads]),
            self.forwards.surprisal_from(forwards, tails),
        )
        return loss + torch.cat(both).mean()

    def _tensor(self, vectors: Sequence[np.ndarray]) -> Tensor:
        return torch.from_numpy(np.stack(vectors)).to(self.device)


def _reading(item: Item) -> ProfileReading:
    assert item.profile
    return item.profile
