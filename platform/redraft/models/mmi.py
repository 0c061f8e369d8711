"""Reranks N-best lists by mutual information (Li et al. 2016): a reply should also predict the message it answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from redraft.conf.schema import GeneratorConfig
from redraft.models.generator import Hypothesis, Writer, per_target
from redraft.models.items import Item
from redraft.models.settings import PersonaSettings
from redraft.models.vocabulary import Vocabulary, as_piece
from redraft.retrieval.situation import Situation
from redraft.slots.template import Template


class MmiWeights(NamedTuple):
    reverse: float = 0.0
    length: float = 0.0


def reverse_settings(config: GeneratorConfig) -> PersonaSettings:
    """A plain seq2seq model of the same size, which knows no speaker."""
    shared = {name: getattr(config, name) for name in GeneratorConfig.model_fields}
    return PersonaSettings.model_validate(shared | {"model": "seq2seq", "mmi": 0, "persona": "none"})


def message_pieces(situation: Situation, config: GeneratorConfig) -> list[str]:
    return [as_piece(term) for term in situation.turns(config.message_terms)[-1][1:]]


def reverse_item(reply: Template, vocabulary: Vocabulary) -> Item:
    return Item(turns=[vocabulary.encode_terms(reply.terms)])


@dataclass(frozen=True)
class Mmi:
    config: GeneratorConfig
    reverse: Writer
    vocabulary: Vocabulary
    weights: MmiWeights = MmiWeights()  # noqa: RUF009

    @torch.inference_mode()
    def describe(
        self, situation: Situation, hypotheses: Sequence[Hypothesis], replies: Sequence[Template]
    ) -> NDArray[np.float64]:
        """For each hypothesis: log p(reply | message), log p(message | reply), and its words.

        Words, since a reward for tokens is earned by a row of dots.
        """
        targets = [self.vocabulary.encode_reply(message_pieces(situation, self.config))] * len(replies)
        items = [reverse_item(reply, self.vocabulary) for reply in replies]
        backward = (-per_target(self.reverse.surprisal(items, targets), targets)).tolist()
        return np.array([[one.total for one in hypotheses], backward, [len(reply.words) for reply in replies]]).T

    def best(self, situation: Situation, hypotheses: Sequence[Hypothesis], replies: Sequence[Template]) -> int:
        return int(np.argmax(self.describe(situation, hypotheses, replies) @ (1, *self.weights)))
