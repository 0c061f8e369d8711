"""A generator's vocabulary: the pieces that it can write, then the terms that it can only read."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np
import torch
from torch import Tensor

from redraft.conversations.identity import digest
from redraft.text.tokens import STOP_WORDS, fold, is_word

PAD, UNK, START, END = range(4)
BLANK = START  # stands for what a skeleton leaves out; no source holds it otherwise
_SPECIALS = ("<pad>", "<unk>", "<start>", "<end>")


def as_piece(term: str) -> str:
    """A context term shares its vector with the same word in the middle of a reply."""
    return f" {term}"


def speaker_digest(name: str) -> str:
    return digest("speaker", name.strip().casefold())


class Vocabulary:
    def __init__(
        self,
        written: Sequence[str],
        read: Sequence[str],
        speakers: Sequence[str] = (),
        examples: Sequence[Sequence[str]] = (),
        architecture: Mapping[str, Any] | None = None,
    ) -> None:
        self.architecture = architecture  # of a pretrained model, with its own tokenizer
        self.examples = examples  # curated questions, each with the key of the profile that it asks for
        self.written, self.read, self.speakers = list(written), list(read), list(speakers)
        self.output_size = len(_SPECIALS) + len(written)
        self.pieces = list(dict.fromkeys([*_SPECIALS, *written, *read]))
        self._ids = {piece: number for number, piece in enumerate(self.pieces)}
        self._terms = {piece[1:]: number for piece, number in self._ids.items() if piece[0] == " "}
        self._speakers = {speaker: number for number, speaker in enumerate(speakers, 1)}

    def __len__(self) -> int:
        return len(self.pieces)

    @cached_property
    def stop_ids(self) -> frozenset[int]:
        """Stop words, punctuation and the special tokens."""
        terms = (fold(piece.strip()) for piece in self.pieces)
        return frozenset(n for n, term in enumerate(terms) if n <= END or term in STOP_WORDS or not is_word(term))

    def encode_reply(self, pieces: Iterable[str]) -> list[int]:
        return [number if (number := self._ids.get(piece, UNK)) < self.output_size else UNK for piece in pieces]

    def encode_terms(self, terms: Iterable[str]) -> list[int]:
        return [self._terms.get(term, UNK) for term in terms]

    def encode_speaker(self, name: str | None) -> int:
        return self._speakers.get(speaker_digest(name), 0) if name and self._speakers else 0

    def decode(self, ids: Iterable[int]) -> str:
        return "".join(self.pieces[number] for number in ids)


def pad(rows: Sequence[Sequence[int]]) -> Tensor:
    """[rows, longest], and at least one column wide."""
    columns = list(zip_longest(*rows, fillvalue=PAD)) or [(PAD,) * len(rows)]
    return torch.from_numpy(np.array(columns, np.int64).T.copy())
