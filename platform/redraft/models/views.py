"""How a generator reads a conversation and writes a reply: as slotted text, or as raw text that it copies from."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from redraft.conf.schema import GeneratorConfig
from redraft.conversations.voice import Voice
from redraft.models.cells import Cell, read_cells
from redraft.models.copying import CopyingSettings
from redraft.models.items import Cells, Copy, Exemplar, Item, ProfileReading, Terms
from redraft.models.registry import GENERATORS
from redraft.models.vocabulary import PAD, UNK, Vocabulary, pad
from redraft.persona.questions import Questions, meaning_of, question_in
from redraft.retrieval.pairs import Pair
from redraft.retrieval.situation import Situation
from redraft.slots.replies import Reply
from redraft.slots.scene import Scene
from redraft.slots.template import escaped, is_slot_piece, parse_template
from redraft.text.tokens import STOP_WORDS, fold, is_cjk, terms

_OPENING = tuple("([“‘$€£#/-\n")


class Prompt(NamedTuple):
    situation: Situation
    voice: Voice
    scene: Scene | None = None  # training keeps none, unless the view needs it


class View:
    """Slotted text."""

    needs_scene = False

    def __init__(self, config: GeneratorConfig, vocabulary: Vocabulary) -> None:
        self.config, self.vocabulary = config, vocabulary

    def terms_read(self, prompt: Prompt) -> Iterable[str]:
        """What a vocabulary is learned from. A persona's numbers are its own, however many share them."""
        turns = prompt.situation.turns(self.config.message_terms)
        persona = [term for sentence in self._persona(prompt) for term in sentence if not any(map(str.isdigit, term))]
        return [*prompt.situation.last.split(), *(term for turn in turns for term in turn), *persona]

    def pieces_written(self, reply: Reply) -> Iterable[str]:
        return reply.template.pieces

    def item(self, prompt: Prompt) -> Item:
        encode, speaker = self.vocabulary.encode_terms, self.vocabulary.encode_speaker
        turns = prompt.situation.turns(self.config.message_terms)
        replaces_unknown = prompt.scene and GENERATORS[self.config.model].writes_unknown
        return Item(
            turns=list(map(encode, turns)),
            terms=self._terms(prompt.situation),
            persona=list(map(encode, self._persona(prompt))),
            speakers=(speaker(prompt.voice.speaker), speaker(prompt.voice.addressee)),
            copies=[_as_copy(term) for turn in turns for term in turn] if replaces_unknown else (),
        )

    def exemplar(self, pair: Pair) -> Exemplar:
        return Exemplar(self.vocabulary.encode_reply(parse_template(pair.template).pieces), self._terms(pair))

    def target(self, item: Item, reply: Reply) -> list[int]:
        return self.vocabulary.encode_reply(reply.template.pieces)

    def reply(self, item: Item, tokens: Sequence[int]) -> Reply:
        """Its values are those that were copied. Other slots are still to be filled."""
        stored, values = "", []
        for token in tokens:
            if token < self.vocabulary.output_size:
                stored += self.vocabulary.pieces[token]
                continue
            copy = item.copies[token - self.vocabulary.output_size]
            is_joined = not stored or stored.endswith(_OPENING) or is_cjk(copy.text) or stored[-1] >= "\u3000"
            stored += ("" if is_joined else " ") + (str(copy.slot) if copy.slot else escaped(copy.text))
            values += [copy.value] if copy.slot and copy.value else []
        return Reply(parse_template(stored.strip()), tuple(values))

    def _terms(self, context: Situation | Pair) -> Terms:
        return Terms(
            *(self.vocabulary.encode_terms(sorted({*text.split()})) for text in (context.last, context.earlier))
        )

    def _persona(self, prompt: Prompt) -> list[list[str]]:
        return list(map(terms, prompt.voice.sentences(self.config.persona_read)))


def _as_copy(term: str) -> Copy:
    """Labels, punctuation and stop words have no text, and never stand in for an unknown word."""
    return Copy(term if term[0].isalnum() and term not in STOP_WORDS else "")


class FieldsView(View):
    """Slotted text, and the fields of the facts that a reply could still state."""

    def terms_read(self, prompt: Prompt) -> Iterable[str]:
        return [*super().terms_read(prompt), *prompt.situation.unsaid_fields]

    def item(self, prompt: Prompt) -> Item:
        return super().item(prompt)._replace(fields=self.vocabulary.encode_terms(prompt.situation.unsaid_fields))


class RawView(View):
    needs_scene = True

    def terms_read(self, prompt: Prompt) -> Iterable[str]:
        return {feature for memory in self._cells(prompt) for cell in memory for feature in cell.features}

    def pieces_written(self, reply: Reply) -> Iterable[str]:
        return [piece for piece in reply.template.pieces if not _is_filled(piece)]

    def item(self, prompt: Prompt) -> Item:
        history, facts = self._cells(prompt)
        copies: dict[str, Copy] = {}  # of two spellings, a fact's is written
        for copy in (cell.copy for cell in (*facts, *history) if cell.copy):
            if copy.value or self._word_id(copy) == UNK:
                copies.setdefault(fold(copy.text), copy)
        places = {text: number for number, text in enumerate(copies, self.vocabulary.output_size)}

        def encoded(memory: list[Cell]) -> Cells:
            bags = [self.vocabulary.encode_terms(cell.features) for cell in memory]
            known = [[word, *(feature for feature in rest if feature != UNK)] for word, *rest in bags]
            emits = [places.get(fold(c.copy.text)) or self._word_id(c.copy) if c.copy else PAD for c in memory]
            return Cells(pad(known).numpy().astype(np.int32), np.array(emits, np.int32))

        return Item(history=encoded(history), facts=encoded(facts), copies=list(copies.values()))

    def target(self, item: Item, reply: Reply) -> list[int]:
        numbered = list(enumerate(item.copies, self.vocabulary.output_size))
        by_text = {fold(copy.text): number for number, copy in numbered}
        by_key = {copy.value.key: number for number, copy in reversed(numbered) if copy.value}
        values, target = iter(reply.values), []
        for piece, written in zip(reply.template.pieces, super().target(item, reply), strict=True):
            if _is_filled(piece):
                value = next(values)
                target.append(by_text.get(fold(value.text)) or by_key.get(value.key, UNK))
            else:
                target.append(by_text.get(fold(piece.strip()), written))
        return target

    def _cells(self, prompt: Prompt) -> tuple[list[Cell], list[Cell]]:
        assert prompt.scene and isinstance(self.config, CopyingSettings)
        return read_cells(prompt.scene, self.config.history_words, self.config.fact_cells)

    def _word_id(self, copy: Copy) -> int:
        return self.vocabulary.encode_reply([f" {copy.text}"])[0]


def _is_filled(piece: str) -> bool:
    return is_slot_piece(piece) and parse_template(piece).slots[0].origin != "blank"


class ProfileView(View):
    """Slotted text, and the profile, whose values are copied."""

    @cached_property
    def questions(self) -> Questions:
        return Questions(self.vocabulary.examples)

    def terms_read(self, prompt: Prompt) -> Iterable[str]:
        return [*super().terms_read(prompt), *map(_key_term, prompt.voice.profile)]

    def item(self, prompt: Prompt) -> Item:
        profile, scene = prompt.voice.profile, prompt.scene
        message = next(scene.said_by("user"), "") if scene and not scene.fresh_results() else ""
        copies = [Copy(value.strip()) for value in profile.values()]
        return super().item(prompt)._replace(profile=self.reading(question_in(message), profile), copies=copies)

    def reading(self, question: str, profile: Mapping[str, str], questions: Questions | None = None) -> ProfileReading:
        return ProfileReading(
            self.vocabulary.encode_terms(terms(question)),
            self.vocabulary.encode_terms(map(_key_term, profile)),
            (questions or self.questions).signals(question, profile),
            np.array(list(map(meaning_of, profile.values())), np.float32),
        )


def _key_term(key: str) -> str:
    return f"<{key}>"


def view_of(config: GeneratorConfig, vocabulary: Vocabulary) -> View:
    views = {"slotted": View, "with_fields": FieldsView, "raw": RawView, "profile": ProfileView}
    return views[GENERATORS[config.model].view](config, vocabulary)
