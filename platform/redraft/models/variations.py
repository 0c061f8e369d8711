"""The neural editor as a tool: variations of a sentence, and one pair's edit applied to another sentence."""

import re
from collections.abc import Sequence

import torch

from redraft.errors import DataError
from redraft.models.beam import BeamSearch
from redraft.models.drafting import Drafter
from redraft.models.generator import State
from redraft.models.neural_editor import NeuralEditor
from redraft.models.vocabulary import UNK
from redraft.slots.template import is_slot_piece, parse_template
from redraft.text.tokens import pieces

_SLOT = re.compile(r"(\s*\{\w+\})")
_DRAWS_A_VARIATION = 8  # many draws change nothing, or the same thing


class SentenceEditor:
    def __init__(self, drafter: Drafter) -> None:
        assert isinstance(drafter.model, NeuralEditor)
        self._model, self._vocabulary, self._max_length = drafter.model, drafter.vocabulary, drafter.settings.max_length
        self._search = BeamSearch(drafter.config.beam, self._max_length)
        slots = filter(is_slot_piece, reversed(self._vocabulary.written))
        self._slots = {parse_template(piece).shown: piece for piece in slots}  # the commonest of each name

    @torch.inference_mode()
    def variations(self, sentence: str, count: int = 5, seed: int = 0) -> list[str]:
        """Up to `count` different ones, from edit vectors drawn from the prior."""
        draws = count * _DRAWS_A_VARIATION
        edits_bd = self._model.prior(range(seed * draws, (seed + 1) * draws))
        written = self._written(self._model.editing([self._encoded(sentence)] * draws, edits_bd))
        return [text for text in dict.fromkeys(written) if text != sentence.strip()][:count]

    @torch.inference_mode()
    def apply_edit(self, before: str, after: str, sentence: str) -> str:
        """Changes `sentence` as `before` was changed into `after`."""
        edit_bd = self._model.edits_between([self._encoded(before)], [self._encoded(after)])
        if not edit_bd.any():
            raise DataError("the two sentences of the edit differ in no content word that the model knows")
        written = self._written(self._model.editing([self._encoded(sentence)], edit_bd))
        if not written:
            raise DataError(f"the edited sentence would be longer than {self._max_length} tokens")
        return written[0]

    def _encoded(self, sentence: str) -> list[int]:
        """`{city}` is the slot of that name."""
        parts = _SLOT.split(sentence.strip()[: 100 * self._max_length])
        found = [
            piece
            for n, part in enumerate(parts)
            for piece in ([self._slots.get(part, part)] if n % 2 else pieces(part))
        ]
        if len(found) > self._max_length:
            raise DataError(f"a sentence has more than {self._max_length} tokens")
        tokens = self._vocabulary.encode_reply(found)
        if not set(tokens) - {UNK}:
            raise DataError(f"the model knows no word of {sentence[:80]!r}")
        return tokens

    def _written(self, state: State) -> list[str]:
        found = self._search(self._model, state)
        return [parse_template(self._vocabulary.decode(best[0].tokens).strip()).shown for best in found if best]


def sentence_editor(drafters: Sequence[Drafter]) -> SentenceEditor:
    for drafter in drafters:
        if isinstance(drafter.model, NeuralEditor):
            return SentenceEditor(drafter)
    raise DataError("the model has no neural editor; build it with generator=neural_editor")
