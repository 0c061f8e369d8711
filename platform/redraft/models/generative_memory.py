"""The generative profile memory network of Zhang et al. 2018, "Personalizing Dialogue Agents"."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from redraft.models.decoder import AttentionDecoder
from redraft.models.generator import State, Step
from redraft.models.items import Item
from redraft.models.layers import NEVER, Attention, BiRNN
from redraft.models.settings import PersonaSettings
from redraft.models.vocabulary import Vocabulary

_RELUCTANCE = 5.0  # the logit of not copying


class GenerativeProfileMemory(AttentionDecoder):
    settings = PersonaSettings
    word_weights: Tensor

    def __init__(self, config: PersonaSettings, vocabulary: Vocabulary) -> None:
        super().__init__(
            config, vocabulary, sources=1, start=config.hidden, combined=2 * config.hidden + config.embedding
        )
        self.encoder = BiRNN(config, config.embedding)
        self.recall = Attention(config.hidden, config.embedding, config.embedding)
        self.pointer = Attention(2 * (config.hidden + config.embedding), 3 * config.embedding, config.embedding // 2)
        # The vocabulary is in order of use, so Zipf's law gives each word's frequency.
        weights = 1 / (1 + (1e6 / torch.arange(1, len(vocabulary) + 1) ** 1.07).log1p())
        weights[sorted(vocabulary.stop_ids)] = 0
        self.register_buffer("word_weights", weights / weights.max().clamp(min=1e-6))

    def encode(self, items: Sequence[Item]) -> State:
        sentences = max(1, *(len(item.persona) for item in items))
        rows = [item.persona[n] if n < len(item.persona) else [] for item in items for n in range(sentences)]
        words_bpw = self.padded(rows).unflatten(0, (len(items), sentences))
        weights_bpw = self.word_weights[words_bpw]
        words_bpwd = self.embed(words_bpw)
        persona_bpd = (words_bpwd * weights_bpw[..., None]).sum(dim=2)
        source = self.read(self.encoder, [item.context for item in items])
        state = self.begin(source.summary_bd, [source])
        is_copyable_bs = ((weights_bpw > 0) & (words_bpw < self.output_size)).flatten(1)
        # A word is known by itself, by its sentence, and by the word before it.
        before_bpwd = functional.pad(words_bpwd, (0, 0, 1, -1))
        places_bpwd = [words_bpwd, persona_bpd[:, :, None].expand_as(words_bpwd), before_bpwd]
        memories = (
            self.recall.remember(persona_bpd, weights_bpw.any(dim=2)),
            self.pointer.remember(torch.cat(places_bpwd, dim=3).flatten(1, 2), is_copyable_bs),
        )
        return state._replace(memories=(*state.memories, *memories), emits_bs=words_bpw.flatten(1) * is_copyable_bs)

    def decode(self, previous_bkt: Tensor, state: State) -> tuple[Step, State]:
        embedded_bqd, queries_bqd, state = self.run(previous_bkt, state)
        context, sentences, words = state.memories
        reads = [queries_bqd, self.attention(0)(queries_bqd, context), self.recall(queries_bqd, sentences)]
        read_bqd = self.dropout(torch.cat([embedded_bqd, *reads], dim=2))
        # Small logs cannot teach each word's way from the memory to the output layer, so it can also be copied.
        scores_bqs = self.pointer.scores(read_bqd, words).masked_fill(~words.present_bs[:, None], NEVER)
        pointers_bqs = functional.pad(scores_bqs, (1, 0), value=_RELUCTANCE).softmax(dim=2)[:, :, 1:]
        return Step(self.readout(read_bqd), pointers_bqs), state
