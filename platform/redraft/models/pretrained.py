"""A pretrained encoder-decoder, fine-tuned to rewrite a prototype.

It reads and writes Redraft's own vocabulary, spelled out as text. So it learns no word that the scrub dropped, and a
draft with a word that the team does not use is left out.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor
from torch.nn import functional

from redraft.conf.schema import TrainConfig
from redraft.models.generator import Decoding, Hypothesis, State, Writer
from redraft.models.hub import Architecture
from redraft.models.items import Item, Targets
from redraft.models.layers import Memory
from redraft.models.settings import BandSettings, PersonaSettings
from redraft.models.vocabulary import END, UNK, Vocabulary, pad
from redraft.slots.template import Slot, escaped, is_slot_piece, parse_template
from redraft.text.tokens import pieces

_MAX_TOKENS = 256
_IGNORED = -100
_TOGETHER = 16  # conversations decoded in one call
_LABEL = re.compile(r"[{<](\S+)[}>]")
_WRITTEN_SLOT = re.compile(r"( ?\[[^\]]+\])")


class PretrainedConfig(BandSettings, PersonaSettings):
    name: str
    learning_rate: PositiveFloat
    batch_size: PositiveInt

    @property
    def is_large(self) -> bool:
        return True

    def training(self, train: TrainConfig) -> TrainConfig:
        return train.model_copy(update={"learning_rate": self.learning_rate, "batch_size": self.batch_size})


class Pretrained(Writer):
    settings = PretrainedConfig
    view = "with_fields"

    def __init__(self, config: PretrainedConfig, vocabulary: Vocabulary) -> None:
        super().__init__()
        self._architecture, self._config = Architecture.model_validate(vocabulary.architecture), config
        self._vocabulary, self._tokenizer = vocabulary, self._architecture.new_tokenizer(_MAX_TOKENS)
        self.network = self._architecture.network()
        self._spellings = ["" if n <= END else _spelled(piece) for n, piece in enumerate(vocabulary.pieces)]
        self._slots: defaultdict[str, dict[int, Slot]] = defaultdict(dict)  # by spelling, commonest first
        for token, piece in enumerate(vocabulary.pieces[: vocabulary.output_size]):
            if is_slot_piece(piece):
                self._slots[self._spellings[token]][token] = parse_template(piece).slots[0]

    def ready_to_train(self) -> "Pretrained":
        self.network = self._architecture.network(weights_from=self._config.name)
        return self

    def encode(self, items: Sequence[Item]) -> State:
        ids_bs, present_bs = self._tokens(list(map(self._source, items)))
        states_bsd = self.network.get_encoder()(input_ids=ids_bs, attention_mask=present_bs).last_hidden_state
        return State((), states_bsd[:, 0, :0], (Memory(states_bsd[:, :, :0], states_bsd, present_bs),))

    def surprisal_from(self, state: State, targets: Targets) -> Tensor:
        """Its own tokens are not Redraft's, so a reply's total is spread evenly over those."""
        ids_bt, present_bt = self._tokens(list(map(self._text, targets)))
        labels_bt, (memory,) = ids_bt.masked_fill(~present_bt, _IGNORED), state.memories
        logits_btv = self.network(
            encoder_outputs=(memory.values_bsd,),
            attention_mask=memory.present_bs,
            decoder_input_ids=self.network.prepare_decoder_input_ids_from_labels(labels_bt),
            use_cache=False,
        ).logits
        totals_b = (
            functional.cross_entropy(logits_btv.flatten(0, 1), labels_bt.flatten(), reduction="none")
            .view_as(labels_bt)
            .sum(dim=1)
        )
        lengths_b = torch.tensor([len(target) + 1 for target in targets], device=self.device)
        return (totals_b / lengths_b).repeat_interleave(lengths_b)

    def write(self, items: Sequence[Item], search: Decoding) -> list[list[Hypothesis]]:
        parts = (items[start : start + _TOGETHER] for start in range(0, len(items), _TOGETHER))
        return [hypotheses for part in parts for hypotheses in self._write(part, search)]

    @torch.no_grad()
    def _write(self, items: Sequence[Item], search: Decoding) -> list[list[Hypothesis]]:
        from transformers.modeling_outputs import BaseModelOutput

        state, beam = self.encode(items), search.beam
        written_nt = self.network.generate(
            encoder_outputs=BaseModelOutput(state.memories[0].values_bsd),
            attention_mask=state.memories[0].present_bs,
            num_beams=beam,
            num_return_sequences=beam,
            do_sample=False,
            early_stopping=beam > 1,
            max_new_tokens=2 * search.max_length,
        )
        drafts = [
            (n // beam, tokens)
            for n, ids in enumerate(written_nt.tolist())
            if self.network.config.eos_token_id in ids[1:]  # a reply is never cut
            and (tokens := self._parsed(self._tokenizer.decode(ids).strip(), items[n // beam].prototypes[0].reply))
        ]
        found: list[list[Hypothesis]] = [[] for _ in items]
        if drafts:
            rows, targets = zip(*drafts, strict=True)
            surprisals = self.surprisal_from(state.keep(torch.tensor(rows)), targets)
            for row, tokens, own in zip(rows, targets, surprisals.split([len(t) + 1 for t in targets]), strict=True):
                found[row].append(Hypothesis(tokens, -float(own.sum())))
        return [hypotheses[: search.keep] for hypotheses in found]

    def _source(self, item: Item) -> str:
        """A source that is too long loses its start."""
        parts = {
            "Persona": [term for sentence in item.persona for term in sentence],
            "Facts": item.fields,
            "Conversation": item.context,
            "Draft": item.prototypes[0].reply,
        }
        return " ".join(
            [
                *(f"{title}: {self._text(part)}" for title, part in parts.items() if part),
                "Rewrite the draft as the reply:",
            ]
        )

    def _text(self, tokens: Sequence[int]) -> str:
        return "".join(self._spellings[token] for token in tokens).strip()

    def _tokens(self, texts: list[str]) -> tuple[Tensor, Tensor]:
        encoded = [self._tokenizer.encode(text) for text in texts]
        ids_bs, present_bs = pad([one.ids for one in encoded]), pad([one.attention_mask for one in encoded])
        return ids_bs.to(self.device), present_bs.bool().to(self.device)

    def _parsed(self, text: str, prototype: Sequence[int]) -> list[int]:
        """Nothing, if it has a word or a slot that the vocabulary lacks."""
        tokens, taken = list[int](), set[tuple[str, int, int]]()
        for n, part in enumerate(_WRITTEN_SLOT.split(text)):
            if n % 2 == 0:
                tokens += self._vocabulary.encode_reply(map(escaped, pieces(part)))
            elif slots := self._slots.get(part):
                # Text does not say whose value it is. The prototype's slot comes first, and none is used twice.
                offered = [*(token for token in prototype if token in slots), *slots]
                places = {token: (slots[token].field, slots[token].record, slots[token].item) for token in offered}
                tokens.append(next((token for token in offered if places[token] not in taken), UNK))
                taken.add(places.get(tokens[-1], ("", 0, 0)))
            else:
                return []
        return [] if UNK in tokens else tokens


def _spelled(piece: str) -> str:
    """Slots and labels go in square brackets, since some tokenizers have no others."""
    text = parse_template(piece).shown if is_slot_piece(piece) and "|" in piece else piece
    return _LABEL.sub(lambda match: f"[{match[1].replace('_', ' ')}]", text)
