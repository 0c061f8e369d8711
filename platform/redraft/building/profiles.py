"""What the profile model is trained on: the logs with their profiles, and the team's example exchanges."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, starmap

import numpy as np

from redraft.building.examples import Example
from redraft.conversations.faq import FaqEntry
from redraft.conversations.schema import parse_conversation
from redraft.models.items import Item
from redraft.models.views import ProfileView, Prompt
from redraft.models.vocabulary import Vocabulary, as_piece
from redraft.persona.questions import Questions, Signals, meaning_of, question_in
from redraft.preprocessing.reader import SceneReader
from redraft.retrieval.situation import situation_of
from redraft.slots.lexicon import Lexicon
from redraft.slots.template import Template, is_slot_piece
from redraft.text.tokens import STOP_WORDS, fold, terms, words
from redraft.training.data import TrainingData

_SAME_MEANING = 0.7  # the cosine at which a word stands for a value, as "reading" does for "read"
_CURATED_SHARE = 0.12  # of the training rows
_SURELY_ASKS, _LIKELY_ASKS, _MAY_ASK, _COULD_ASK = 0.85, 0.7, 0.35, 0.15  # likenesses of a question to a key
_NO_KEY = -1


def value_position(pieces: Sequence[str], value: str, logged: str) -> tuple[int, int] | None:
    """The position detector: which pieces state `value`. A number or a name has become a blank."""
    wanted, said = words(value), [fold(piece.strip()) for piece in pieces]
    if not wanted:
        return None
    for start in range(len(said)):
        if said[start : start + len(wanted)] == wanted:
            return start, start + len(wanted)
    blanks = [place for place, piece in enumerate(pieces) if is_slot_piece(piece)]
    if len(blanks) == 1 and f" {' '.join(wanted)} " in f" {' '.join(words(logged))} ":
        return blanks[0], blanks[0] + 1
    cosines = [float(meaning_of(word) @ meaning_of(value)) if word.isalpha() else 0.0 for word in said]
    best = int(np.argmax(cosines or [0]))
    return (best, best + 1) if len(wanted) == 1 and said and cosines[best] > _SAME_MEANING else None


def with_curated_words(vocabulary: Vocabulary, curated: Sequence[FaqEntry]) -> Vocabulary:
    """What the team wrote is nobody's secret, however few customers used its words."""
    written = (piece for entry in curated for piece in Template((entry.answer,)).pieces)
    read = (term for entry in curated for term in (*terms(entry.question), f"<{entry.profile_key}>"))
    return Vocabulary(
        list(dict.fromkeys([*vocabulary.written, *written])),
        list(dict.fromkeys([*vocabulary.read, *map(as_piece, read)])),
        examples=[(entry.question, entry.profile_key or "") for entry in curated],
    )


class ProfileLessons:
    def __init__(self, view: ProfileView, curated: Sequence[FaqEntry], lexicon: Lexicon) -> None:
        self._view, self._curated, self._reader = view, curated, SceneReader(lexicon)
        self._known = {entry.profile_key: entry.profile_value or "" for entry in curated if entry.profile_key}
        self._values: defaultdict[str, set[str]] = defaultdict(set)  # the last word of each, by key

    def added_to(self, data: TrainingData, examples: Sequence[Example]) -> TrainingData:
        given = [(entry.profile_key or "", entry.profile_value or "") for entry in self._curated]
        for key, value in chain(given, *(example.voice.profile.items() for example in examples)):
            self._values[key].update(set(words(value)[-1:]) - STOP_WORDS)
        items, targets = list(map(self._logged, data.items, examples)), list(data.targets)
        curated = list(self._from_curated())
        rows = range(len(items), len(items) + len(curated))
        repeats = max(1, round(_CURATED_SHARE * len(data.training) / len(curated))) if curated else 0
        items, targets = items + [item for item, _ in curated], targets + [target for _, target in curated]
        return replace(data, items=items, targets=targets, training=[*data.training, *[*rows] * repeats])

    def _logged(self, item: Item, example: Example) -> Item:
        """The examples' keys are added to every profile, so that each meets all the messages that are not about it."""
        own, question = example.voice.profile, question_in(example.conversation.messages[example.position - 1].content)
        reading = self._view.reading(question, self._known | dict(own))
        keys = list(self._known | dict(own))
        spans = ((key, value_position(example.template.pieces, value, example.logged)) for key, value in own.items())
        stated = next(((keys.index(key), *span) for key, span in spans if span), None)
        asked = self._asked(dict(zip(keys, starmap(Signals, reading.signals_ks), strict=True)), example, stated)
        return item._replace(profile=reading._replace(asked=asked, stated=stated))

    def _asked(self, signals: Mapping[str, Signals], example: Example, stated: tuple[int, ...] | None) -> int | None:
        """People often volunteer a value, so the reply is evidence only if the question is somewhat like the key."""
        said = set(words(example.logged))
        likeness = [max(own.like_examples, own.like_name**0.5) * own.asks for own in signals.values()]
        for place, (key, own) in enumerate(signals.items()):
            has_a_value = likeness[place] >= _MAY_ASK and not own.lead and not said.isdisjoint(self._values[key])
            is_stated = stated is not None and stated[0] == place and likeness[place] >= _COULD_ASK
            if own.asks and (has_a_value or is_stated or own.like_examples >= _SURELY_ASKS):
                return place
        return None if any(own.asks and own.like_examples >= _LIKELY_ASKS for own in signals.values()) else _NO_KEY

    def _from_curated(self) -> Iterator[tuple[Item, list[int]]]:
        """Each is compared with the other examples only, as a new wording will be."""
        view, examples = self._view, self._view.vocabulary.examples
        for entry in self._curated:
            key, pieces = entry.profile_key or "", Template((entry.answer,)).pieces
            scene = self._reader.read(parse_conversation({"messages": [{"role": "user", "content": entry.question}]}))
            others = [example for example in examples if example[0] != entry.question]
            profile: Mapping[str, str] = self._known | {key: entry.profile_value or ""}
            alone = all(other_key != key for _, other_key in others)
            reading = view.reading(question_in(entry.question), profile, None if alone else Questions(others))
            place, span = list(profile).index(key), value_position(pieces, profile[key], entry.answer)
            item = view.item(Prompt(situation_of(scene), scene.voice))
            labelled = reading._replace(asked=place, stated=span and (place, *span))
            yield item._replace(profile=labelled), view.vocabulary.encode_reply(pieces)
