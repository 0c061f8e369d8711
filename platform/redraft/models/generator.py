"""What every generator must do, and what follows from that: likelihoods, with or without copying."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Literal, NamedTuple, Protocol, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from redraft.conf.schema import GeneratorConfig
from redraft.models.items import Item, Targets
from redraft.models.layers import Encoded, Memory
from redraft.models.learner import Learner
from redraft.models.vocabulary import END, PAD, START, UNK, Vocabulary, pad

_TINY = 1e-12


class State(NamedTuple):
    """A decoder's state for several hypotheses of each source. Hypotheses share all but `carried`."""

    carried: tuple[Tensor, ...]  # each [batch, hypotheses, ...]; the recurrent state is first
    condition_bd: Tensor
    memories: tuple[Memory, ...] = ()
    emits_bs: Tensor | None = None  # for a model that copies, the token at each place that it can point to

    def follow(self, parents_bk: Tensor) -> "State":
        """Each hypothesis takes over from its parent."""
        sources_b1 = torch.arange(len(parents_bk), device=parents_bk.device)[:, None]
        return self._replace(carried=tuple(tensor[sources_b1, parents_bk] for tensor in self.carried))

    def keep(self, sources: Tensor) -> "State":
        return State(
            tuple(tensor[sources] for tensor in self.carried),
            self.condition_bd[sources],
            tuple(Memory(*(tensor[sources] for tensor in memory)) for memory in self.memories),
            None if self.emits_bs is None else self.emits_bs[sources],
        )


class Step(NamedTuple):
    """What predicts the next token, for q = hypotheses * steps."""

    features_bqd: Tensor
    pointers_bqs: Tensor | None = None  # the probability of copying from each place; the vocabulary has the rest


class Hypothesis(NamedTuple):
    tokens: list[int]
    total: float  # the log-probability of its tokens and its end
    skeleton: list[int] | None = None
    certainty: float | None = None  # from a model that knows when it has the answer

    @property
    def mean(self) -> float:
        return self.total / (len(self.tokens) + 1)


class Decoding(Protocol):
    """A search with its settings chosen."""

    @property
    def beam(self) -> int: ...
    @property
    def max_length(self) -> int: ...
    @property
    def keep(self) -> int: ...
    def __call__(self, model: "Generator", state: State) -> list[list[Hypothesis]]: ...


class Writer(Learner[Item, Sequence[int]]):
    """What a drafter needs of a model."""

    settings: ClassVar[type[GeneratorConfig]]
    view: ClassVar[Literal["slotted", "with_fields", "raw", "profile"]] = "slotted"
    writes_unknown = False
    knows_speakers = False

    def ready_to_train(self) -> Self:
        """With the weights that its training starts from."""
        return self

    @abstractmethod
    def encode(self, items: Sequence[Item]) -> State:
        """The state before the first token, with one hypothesis a source."""

    @abstractmethod
    def write(self, items: Sequence[Item], search: Decoding) -> list[list[Hypothesis]]:
        """Each item's hypotheses, best first."""

    @abstractmethod
    def surprisal_from(self, state: State, targets: Targets) -> Tensor:
        """Of each target token and each end, in order."""

    def surprisal(self, items: Sequence[Item], targets: Targets) -> Tensor:
        return self.surprisal_from(self.encode(items), targets)

    def weight_of(self, targets: Targets) -> int:
        return sum(len(target) + 1 for target in targets)


class Generator(Writer):
    """Writes a token at a time, for the one beam search."""

    may_write_nothing = False

    def __init__(self, config: GeneratorConfig, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.output_size = vocabulary.output_size
        self.embedding = nn.Embedding(len(vocabulary), config.embedding)
        self.dropout = nn.Dropout(config.dropout)
        self.output_bias = nn.Parameter(torch.zeros(self.output_size))
        nn.init.normal_(self.embedding.weight, std=config.embedding**-0.5)

    @abstractmethod
    def decode(self, previous_bkt: Tensor, state: State) -> tuple[Step, State]:
        """Predicts the token after each of `previous_bkt`."""

    def write(self, items: Sequence[Item], search: Decoding) -> list[list[Hypothesis]]:
        return search(self, self.encode(items))

    def surprisal_from(self, state: State, targets: Targets) -> Tensor:
        previous_bkt, wanted_bt = self.shifted(targets)
        step, real_bt = self.decode(previous_bkt, state)[0], wanted_bt != PAD
        wanted_n = wanted_bt[real_bt]
        written_n = self.surprisal_of_writing(step.features_bqd[real_bt], wanted_n)
        if step.pointers_bqs is None or state.emits_bs is None:
            return written_n
        copied_n = (step.pointers_bqs * (state.emits_bs[:, None] == wanted_bt[:, :, None])).sum(dim=2)[real_bt]
        writing_n = (1 - step.pointers_bqs.sum(dim=2)[real_bt]).clamp(min=0) * (wanted_n < self.output_size)
        return -(writing_n * (-written_n).exp() + copied_n + _TINY).log()

    def surprisal_of_writing(self, features_nd: Tensor, wanted_n: Tensor) -> Tensor:
        """For real tokens only, since the softmax is the main cost."""
        return functional.cross_entropy(self._logits(features_nd), self.writable(wanted_n), reduction="none")

    def log_probabilities(self, step: Step, state: State) -> Tensor:
        """[batch, q, the vocabulary and then the copies]"""
        logits_bqv = self._logits(step.features_bqd)
        if step.pointers_bqs is None or state.emits_bs is None:
            return logits_bqv.log_softmax(dim=2)
        written_bqv = logits_bqv.softmax(dim=2) * (1 - step.pointers_bqs.sum(dim=2, keepdim=True)).clamp(min=0)
        widened_bqv = functional.pad(written_bqv, (0, max(int(state.emits_bs.max()) + 1 - self.output_size, 0)))
        places_bqs = state.emits_bs[:, None].expand_as(step.pointers_bqs)
        return (widened_bqv.scatter_add(2, places_bqs, step.pointers_bqs) + _TINY).log()

    def _logits(self, features: Tensor) -> Tensor:
        return functional.linear(features, self.embedding.weight[: self.output_size], self.output_bias)

    def writable(self, tokens: Tensor) -> Tensor:
        return tokens.masked_fill(tokens >= self.output_size, UNK)

    def shifted(self, targets: Targets) -> tuple[Tensor, Tensor]:
        """The decoder's inputs [batch, 1, steps], and what it should predict [batch, steps]."""
        tokens_bt = self.padded([[START, *target, END] for target in targets])
        return tokens_bt[:, None, :-1], tokens_bt[:, 1:]

    def padded(self, rows: Targets) -> Tensor:
        return pad(rows).to(self.device)

    def embed(self, ids: Tensor) -> Tensor:
        # The table is also the output layer, which wants small vectors; the recurrent layers want entries near one.
        embedded: Tensor = self.dropout(self.embedding(ids) * (self.embedding.embedding_dim**0.5 / 2))
        return embedded

    def read(self, encoder: nn.Module, rows: Targets) -> Encoded:
        ids_bs = self.padded(rows)
        encoded: Encoded = encoder(self.embed(ids_bs), ids_bs != PAD)
        return encoded


def per_target(surprisal_n: Tensor, targets: Targets) -> Tensor:
    """Sums each target's tokens and its end."""
    lengths_b = torch.tensor([len(target) + 1 for target in targets], device=surprisal_n.device)
    return surprisal_n.new_zeros(len(targets)).index_add(0, torch.repeat_interleave(lengths_b), surprisal_n)
