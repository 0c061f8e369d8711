"""The matcher predicts a reply's words from its situation. They go into the query, and later into the ranker."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import BaseModel
from torch import Tensor, nn
from torch.nn import functional

from redraft.conf.schema import MatcherConfig
from redraft.models.bags import BagEmbedding, FeatureIds, fit, pack
from redraft.retrieval.situation import Situation
from redraft.slots.template import Template, is_slot_term
from redraft.slots.usage import Usage

SEGMENTS = 4  # of `Situation.features`
SLOT_WEIGHT = 5.0  # a slot stands for rare words, however common the slot itself is
_SHARPNESS = 12.0  # scales cosines into logits
_RESTART = 0.7  # the learning rate of a later round, as a share of the first's


class Exchange(Protocol):
    @property
    def customer(self) -> str: ...
    @property
    def situation(self) -> Situation: ...
    @property
    def template(self) -> Template: ...


class MatcherTerms(BaseModel):
    context_features: list[str]
    reply_features: list[str]
    weights: dict[str, float]  # the words that are predicted, with their IDF


class Encoded(NamedTuple):
    features: list[list[int]]  # a bag for each segment
    words: list[list[int]]  # the predictable words of the last turn, and of the earlier ones


class Prediction(NamedTuple):
    probabilities: NDArray[np.float32]  # of each of `Matcher.words` being in the reply
    vector: NDArray[np.float32]  # lies near the vectors of fitting replies
    mass: float  # the expected weight of the reply's words
    certainty: float  # their mean probability, by weight


def _reply_features(template: Template) -> list[str]:
    return [*template.terms, *(f"{a}+{b}" for a, b in pairwise(["^", *template.terms]))]


class Matcher(nn.Module):
    def __init__(self, terms: MatcherTerms, config: MatcherConfig) -> None:
        super().__init__()
        self.terms = terms
        self.words = FeatureIds(terms.weights)
        self.weights = np.array(list(terms.weights.values()), np.float32)
        self.is_literal = np.array([not is_slot_term(word) for word in terms.weights])
        self.context_ids, self.reply_ids = FeatureIds(terms.context_features), FeatureIds(terms.reply_features)
        self.encode_words = lru_cache(maxsize=1 << 16)(self._encode_words)
        self.encode_reply = lru_cache(maxsize=1 << 16)(self._encode_reply)

        self.embed_context = BagEmbedding(len(self.context_ids), config.width, dropout=0.2)
        self.embed_reply = BagEmbedding(len(self.reply_ids), config.width, dropout=0.1)
        self.encoder = nn.Sequential(
            nn.LayerNorm(SEGMENTS * config.width),
            nn.Linear(SEGMENTS * config.width, config.hidden),
            nn.GELU(),
            nn.Dropout(0.1),
            nn.Linear(config.hidden, config.bottleneck),
            nn.GELU(),
        )
        self.to_words = nn.Linear(config.bottleneck, len(self.words))
        self.to_echo = nn.Linear(config.bottleneck, 2)
        self.echo_by_word = nn.Parameter(torch.zeros(2, len(self.words)))
        self.to_vector = nn.Linear(config.bottleneck, config.width)

    def encode_situation(self, situation: Situation) -> Encoded:
        features = [self.context_ids.encode(bag.split()) for bag in situation.features]
        return Encoded(features, [self._encode_words(situation.last), self._encode_words(situation.earlier)])

    def _encode_words(self, terms: str) -> list[int]:
        return self.words.encode(dict.fromkeys(terms.split()))

    def _encode_reply(self, template: Template) -> list[int]:
        return self.reply_ids.encode(_reply_features(template))

    def forward(self, situations: Sequence[Encoded]) -> tuple[Tensor, Tensor]:
        """Word logits [batch, words] and unit vectors [batch, width]."""
        segments = self.embed_context(pack([bag for situation in situations for bag in situation.features]))
        hidden = self.encoder(segments.reshape(len(situations), -1))
        # A word that was just used is likelier in the reply, even one too rare for the network to have learned.
        used = pack([bag for situation in situations for bag in situation.words])
        ids, owners, size = used.ids.numpy(), used.owners, len(self.words)
        by_word = self.echo_by_word.take(torch.from_numpy(owners % 2 * size + ids))
        by_turn = self.to_echo(hidden).take(torch.from_numpy(owners))
        boosts = by_word.addcmul(by_turn, torch.from_numpy(self.weights[ids] / 5))
        logits = self.to_words(hidden).put(torch.from_numpy(owners // 2 * size + ids), boosts, accumulate=True)
        return logits, functional.normalize(self.to_vector(hidden))

    def reply_vectors(self, features: Sequence[list[int]]) -> Tensor:
        return functional.normalize(self.embed_reply(pack(features)))

    @torch.inference_mode()
    def predict(self, situation: Situation) -> Prediction:
        # One at a time, so that an answer never depends on what it was batched with.
        logits, vectors = self([self.encode_situation(situation)])
        chances = logits.sigmoid().numpy()[0]
        mass = float((expected := chances * self.weights).sum()) + 1e-6
        return Prediction(chances, vectors.numpy()[0], mass, float(chances @ expected) / mass)

    @torch.inference_mode()
    def vectors_of(self, templates: Sequence[Template]) -> NDArray[np.float32]:
        return self.reply_vectors([self.encode_reply(template) for template in templates]).numpy()

    def likeliest_words(self, prediction: Prediction, count: int) -> dict[str, float]:
        chances, count = prediction.probabilities, min(count, len(self.words))
        best = sorted(np.argpartition(-chances, count - 1)[:count].tolist()) if count else []
        return {self.words.features[i]: chance for i, chance in zip(best, chances[best].tolist(), strict=True)}

    def word_ids(self, replies: Sequence[str]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Each predictable word of each reply, and the reply that it is in."""
        ids = list(map(self.encode_words, replies))
        return np.fromiter(chain.from_iterable(ids), np.intp), np.repeat(np.arange(len(ids)), list(map(len, ids)))

    def expected_f1(self, prediction: Prediction, replies: Sequence[str]) -> NDArray[np.float64]:
        """The weighted F1 that each reply, as space-separated terms, would score if the prediction were right."""
        ids, owners = self.word_ids(replies)
        weights, chances = self.weights[ids], prediction.probabilities
        shared, own = (np.bincount(owners, part, len(replies)) for part in (weights * chances[ids], weights))
        return np.asarray(2 * shared / (own + prediction.mass))


def new_matcher(exchanges: Sequence[Exchange], config: MatcherConfig, min_customers: int) -> Matcher:
    contexts = Usage((exchange.customer, " ".join(exchange.situation.features).split()) for exchange in exchanges)
    replies = Usage((exchange.customer, _reply_features(exchange.template)) for exchange in exchanges)
    reply_features = replies.shared_by(min_customers)
    counts = Counter(word for exchange in exchanges for word in dict.fromkeys(exchange.template.words))
    common = [(word, count) for word, count in counts.most_common() if word in reply_features][: config.reply_words]
    terms = MatcherTerms(
        context_features=list(contexts.shared_by(min_customers)),
        reply_features=list(reply_features),
        weights={word: np.log((len(exchanges) + 1) / n) + SLOT_WEIGHT * is_slot_term(word) for word, n in common},
    )
    matcher = Matcher(terms, config)
    with torch.no_grad():  # start from each word's base rate
        matcher.to_words.bias.copy_(torch.tensor([count / (len(exchanges) + 1) for _, count in common]).logit())
    return matcher


def train_matcher(
    matcher: Matcher, exchanges: Sequence[Exchange], epochs: float, *, rate: float = 1.0, rounds: int = 1
) -> None:
    """Of all but tiny logs, the last few exchanges only judge when to stop: open chat is overfitted within an epoch."""
    situations = [matcher.encode_situation(exchange.situation) for exchange in exchanges]
    replies = [(matcher.encode_words(e.template.indexed), matcher.encode_reply(e.template)) for e in exchanges]
    judged = min(len(exchanges) // 12, 1000) if len(exchanges) > 600 else 0
    cut = len(exchanges) - judged

    def word_loss_and_vectors(rows: Sequence[int]) -> tuple[Tensor, Tensor]:
        logits, vectors = matcher([situations[row] for row in rows])
        present = pack([replies[row][0] for row in rows])
        return (functional.softplus(logits).sum() - logits[present.owners, present.ids].sum()) / len(rows), vectors

    def loss_of(rows: list[int]) -> Tensor:
        word_loss, vectors = word_loss_and_vectors(rows)
        # Each situation must also tell its own reply from the others in the batch.
        cosines = vectors @ matcher.reply_vectors([replies[row][1] for row in rows]).T
        return word_loss + 2 * functional.cross_entropy(_SHARPNESS * cosines, torch.arange(len(rows)))

    @torch.no_grad()
    def check() -> float:
        return float(word_loss_and_vectors(range(cut, len(exchanges)))[0])

    for number in range(rounds):
        description, pace = f"Training the matcher{', again' * bool(number)}", rate * (_RESTART if number else 1)
        if not fit(
            matcher,
            loss_of,
            range(cut),
            epochs=epochs,
            rate=pace,
            description=description,
            check=check if judged else None,
        ):
            break
