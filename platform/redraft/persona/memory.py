"""The ranking profile memory network of Zhang et al. 2018, "Personalizing Dialogue Agents"."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from redraft.conf.schema import MemoryConfig
from redraft.conversations.voice import Voice
from redraft.models.bags import FeatureIds, pack
from redraft.models.layers import softmax_over
from redraft.models.learner import Learner
from redraft.retrieval.situation import Situation
from redraft.text.tokens import stem, terms
from redraft.text.word_vectors import FULL_LENGTH, SIZE, word_vector

Text = Sequence[str]

_BUCKETS = 512
_TURNS = 3


class Query(NamedTuple):
    turns: Sequence[Text]  # the last three, oldest first
    persona: Sequence[Text]


def query_of(situation: Situation, voice: Voice, config: MemoryConfig) -> Query:
    return Query(
        [turn.split() for turn in situation.recent[:_TURNS]], list(map(terms, voice.sentences(config.persona)))
    )


@lru_cache(maxsize=1 << 15)
def _fixed_vector(term: str) -> Tensor:
    """What a word means, beside a signed bucket for the word itself, so that words never seen still match."""
    vector = np.zeros(SIZE + _BUCKETS, np.float32)
    if term[0].isalnum():
        vector[:SIZE] = word_vector(term) / FULL_LENGTH
        code = zlib.crc32(stem(term).encode())
        vector[SIZE + code // 2 % _BUCKETS] = np.linalg.norm(vector) ** 2 * (code % 2 * 2 - 1)
    return torch.from_numpy(vector)


class ProfileMemory(Learner[Query, Text]):
    """A text is a bag of word vectors. The query attends to the persona, and replies are ranked by their cosine."""

    def __init__(self, config: MemoryConfig, words: Sequence[str]) -> None:
        super().__init__()
        self.config, self.words, self.ids = config, list(words), FeatureIds(["", *words])
        self.log_weights = nn.Parameter(torch.zeros(len(self.ids)))
        self.learned = nn.Parameter(0.01 * torch.randn(2, len(self.ids), config.width))  # as asked, and as answered
        self.log_scales = nn.Parameter(torch.zeros(2))  # of meaning, and of spelling
        self.turn_weights = nn.Parameter(torch.tensor([0.1, 0.1, 1.0]))
        self.attention = nn.Parameter(torch.tensor([1.0, 0.0, 0.0, 0.0]))  # see `queries`
        self.log_sharpness = nn.Parameter(torch.tensor(2.5))

    def vectors(self, texts: Sequence[Text], *, answering: bool) -> Tensor:
        """Of unit length; zero for an empty text."""
        places = {term: place for place, term in enumerate(dict.fromkeys(chain(["."], *texts)))}
        ids_w = torch.tensor([(self.ids.encode([term]) or [0])[0] for term in places], device=self.device)
        meaning_wd, spelling_wd = (
            torch.stack(list(map(_fixed_vector, places))).to(self.device).split([SIZE, _BUCKETS], 1)
        )
        weights_w2 = (self.log_weights[ids_w, None] + self.log_scales).exp()
        learned_wd = functional.dropout(self.learned[int(answering), ids_w], 0.3, self.training)
        table_wd = torch.cat([meaning_wd * weights_w2[:, :1], spelling_wd * weights_w2[:, 1:], learned_wd], dim=1)
        ids, offsets = (
            one.to(self.device) for one in pack([[places[t] for t in dict.fromkeys(text)] for text in texts])
        )
        return functional.normalize(
            functional.embedding_bag(ids, table_wd, offsets, mode="sum", include_last_offset=True)
        )

    def queries(self, items: Sequence[Query]) -> Tensor:
        counts_b = torch.tensor([len(item.persona) for item in items], device=self.device)
        present_bp = torch.arange(max(int(counts_b.max()), 1), device=self.device) < counts_b[:, None]
        texts = [*(turn for item in items for turn in item.turns), *(one for item in items for one in item.persona)]
        turns_nd, sentences_nd = self.vectors(texts, answering=False).split([_TURNS * len(items), int(counts_b.sum())])
        turns_btd = turns_nd.unflatten(0, (len(items), _TURNS))
        query_bd = self.turn_weights @ turns_btd
        persona_bpd = turns_nd.new_zeros(*present_bp.shape, turns_nd.shape[1]).index_put((present_bp,), sentences_nd)
        # A sentence counts by its likeness to each turn: more if it is asked about, less if it has just been said.
        log_gain, by_turn_t = self.attention[0], 8 * self.attention[1:]
        weights_b1p = softmax_over((by_turn_t @ (turns_btd @ persona_bpd.mT))[:, None], present_bp)
        return functional.normalize(query_bd + log_gain.exp() * (weights_b1p @ persona_bpd)[:, 0])

    def surprisal(self, items: Sequence[Query], targets: Sequence[Text]) -> Tensor:
        """Each reply must be told from the others in the batch."""
        cosines_bb = self.queries(items) @ self.vectors(targets, answering=True).T
        own_b = torch.arange(len(items), device=self.device)
        return functional.cross_entropy(self.log_sharpness.exp() * cosines_bb, own_b, reduction="none")

    @torch.inference_mode()
    def reply_vectors(self, replies: Sequence[Text], *, answering: bool = True) -> np.ndarray:
        chunks = (replies[start : start + 2048] for start in range(0, len(replies), 2048))
        return torch.cat([self.vectors(chunk, answering=answering) for chunk in chunks]).numpy()
