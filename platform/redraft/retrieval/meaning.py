"""Matches messages to replies by meaning: the sentence encoder's vectors, through two small trained heads."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import safetensors.numpy
import torch
from torch import Tensor, nn
from torch.nn import functional

from redraft.conversations.identity import digest
from redraft.models.learner import Learner
from redraft.retrieval.encoder import SentenceEncoder
from redraft.retrieval.pairs import Pair
from redraft.retrieval.situation import Situation
from redraft.slots.template import Template
from redraft.text.word_vectors import Vectors

_LOOKED_AT = 200  # the nearest replies, of which some have other tags or are forgotten


def message_text(situation: Situation) -> str:
    return " ".join(situation.recent[2:]).replace("_", " ")


def reply_text(template: Template) -> str:
    return template.shown.replace("_", " ")


class Heads(Learner[Vectors, Vectors]):
    """Each starts as the identity, so that a few examples leave the encoder's own judgement in place."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.sides = nn.ModuleList(
            nn.Sequential(nn.Dropout(0.1), nn.Linear(size, size), nn.GELU(), nn.Linear(size, size, bias=False))
            for _ in range(2)
        )
        for name, weight in self.sides.named_parameters():
            if name.endswith("3.weight"):
                nn.init.zeros_(weight)

    def project(self, vectors: Sequence[Vectors] | Vectors, *, answering: bool) -> Tensor:
        vectors_bd = torch.from_numpy(np.array(vectors, np.float32)).to(self.device)
        return functional.normalize(vectors_bd + self.sides[answering](vectors_bd * vectors_bd.shape[1] ** 0.5) / 16)

    def surprisal(self, items: Sequence[Vectors], targets: Sequence[Vectors]) -> Tensor:
        """Each reply must be told from the others in the batch."""
        cosines_bb = self.project(items, answering=False) @ self.project(targets, answering=True).T
        return functional.cross_entropy(16 * cosines_bb, torch.arange(len(items), device=self.device), reduction="none")


class ReplyVectors(dict[int, Vectors]):
    """The encoder's, by a digest of the stored template. They would take minutes to make on opening."""

    @staticmethod
    def key(template: str) -> int:
        return int(digest(template), 16)

    @classmethod
    def from_bytes(cls, data: bytes) -> "ReplyVectors":
        stored = safetensors.numpy.load(data)
        return cls(zip(stored["keys"].tolist(), stored["vectors"], strict=True))

    def to_bytes(self) -> bytes:
        return safetensors.numpy.save(
            {"keys": np.array([*self], np.uint64), "vectors": np.array([*self.values()], np.float16)}
        )

    def only_of(self, pairs: Iterable[Pair]) -> "ReplyVectors":
        keys = {self.key(pair.template) for pair in pairs}
        return ReplyVectors((key, vector) for key, vector in self.items() if key in keys)


class Sense(NamedTuple):
    """Of a message."""

    encoded: Vectors
    answer: Vectors  # lies near the projected vectors of fitting replies


@dataclass(frozen=True)
class Meaning:
    encoder: SentenceEncoder
    heads: Heads
    replies: ReplyVectors

    @torch.inference_mode()
    def sense_of(self, situation: Situation) -> Sense:
        encoded = self.encoder.vector(message_text(situation))
        return Sense(encoded, self.heads.project([encoded], answering=False)[0].numpy())

    @torch.inference_mode()
    def fits(self, sense: Sense, templates: Sequence[Template]) -> tuple[Vectors, Vectors]:
        """How well each answers the message, and how near it is to the message's own subject."""
        stored = [self.replies.get(ReplyVectors.key(str(template))) for template in templates]
        new = iter(self.encoder.vectors([reply_text(t) for t, v in zip(templates, stored, strict=True) if v is None]))
        vectors = np.array([next(new) if vector is None else vector for vector in stored], np.float32)
        return self.heads.project(vectors, answering=True).numpy() @ sense.answer, vectors @ sense.encoded


class Nearest:
    """Finds the stored replies that answer a message."""

    @torch.inference_mode()
    def __init__(self, meaning: Meaning, pairs: Sequence[Pair], hits: int) -> None:
        self.meaning, self.hits = meaning, hits
        newest = {(pairs[row].template, pairs[row].tags): row for row in reversed(range(len(pairs)))}
        keys = {
            row: key for (template, _), row in newest.items() if (key := ReplyVectors.key(template)) in meaning.replies
        }
        vectors = np.array([meaning.replies[key] for key in keys.values()]).reshape(-1, meaning.encoder.size)
        self._rows, self._vectors = list(keys), meaning.heads.project(vectors, answering=True).numpy()

    def rows(self, sense: Sense) -> Iterator[int]:
        """Best first."""
        return (self._rows[place] for place in np.argsort(-(self._vectors @ sense.answer))[:_LOOKED_AT].tolist())
