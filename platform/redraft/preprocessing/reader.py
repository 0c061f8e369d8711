"""Reads a conversation into a scene, message by message."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import accumulate

from redraft.conversations.schema import Conversation, Message
from redraft.conversations.vocabulary import real_name
from redraft.conversations.voice import voice_of
from redraft.preprocessing.cleaning import clean_message, remove_salutation
from redraft.preprocessing.spelling import SpellingCorrector
from redraft.slots.lexicon import Lexicon
from redraft.slots.mentions import Reading, read_text
from redraft.slots.records import COUNT, Result, can_be_quoted, extract_record_values, read_facts, read_result
from redraft.slots.relevance import lacks_subject
from redraft.slots.scene import Held, Mention, Record, Scene, Turn
from redraft.slots.template import Origin
from redraft.text.patterns import find_values
from redraft.text.similarity import get_word_weight
from redraft.text.values import Quantity, Value, worded

# These bound the cost of a request. What is left unread is not held, so the guard errs on the safe side.
MAX_MESSAGES = 200  # the last ones
MAX_CHARS = 200_000  # likewise
MAX_MESSAGE_CHARS = 12_000  # its start and its end

_FAMILIARITY_PRIOR = 4.0  # a weight; a message of light words is familiar whatever they are


class SceneReader:
    """Turns logs and requests alike into scenes. Keep one for many conversations: it caches spelling corrections."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._spelling = SpellingCorrector(lexicon.words, lexicon.proper)

    def read(self, conversation: Conversation) -> Scene:
        """The scene in which the next reply is written."""
        scene = self._open(conversation)
        recent = conversation.messages[-MAX_MESSAGES:]
        sizes = accumulate(len(message.content) for message in reversed(recent))
        latest = next((message for message in reversed(recent) if message.role == "user"), None)
        for message in recent[-max(sum(size <= MAX_CHARS for size in sizes), 2) :]:
            self._add(scene, message, is_latest=message is latest)
        self._answer_as(scene, conversation)
        return scene

    def walk(self, conversation: Conversation) -> Iterator[tuple[int, Scene, list[Mention]]]:
        """For each logged reply: its position, the scene before it, and its values. The one scene moves on."""
        scene, replies = self._open(conversation), set(conversation.reply_positions())
        for position, message in enumerate(conversation.messages):
            reading = None
            if position in replies:
                self._answer_as(scene, conversation.prompt_before(position))
                reading = read_text(message.content, scene, self.lexicon)
                yield position, scene, reading.mentions
            self._add(scene, message, reading)

    def _open(self, conversation: Conversation) -> Scene:
        scene = Scene(conversation.tags)
        if conversation.facts:
            self._hold_result(scene, self.lexicon.unfold(read_facts(conversation.facts)), turn=-1)
        voice = voice_of(conversation)
        for text in (*voice.sentences("both"), *voice.profile.values()):
            self._add(scene, Message.model_construct(role="system", content=text))
        return scene

    def _add(self, scene: Scene, message: Message, reading: Reading | None = None, *, is_latest: bool = False) -> None:
        """Only a request's latest message is judged for how familiar it is."""
        turn = len(scene.turns)
        if message.role == "tool":
            result = self.lexicon.unfold(read_result(message.content))
            self._hold_result(scene, result, turn)
            scene.results.append((turn, result))
            scene.turns.append(Turn("tool", result.terms))
            return
        text, signer = (
            (message.content, None) if message.role == "system" else clean_message(message.content, message.name)
        )
        text = _clipped(text)
        scene.texts.append((message.role, text))
        if message.role == "system":
            for span in find_values(text):
                scene.by_key.setdefault(span.value.key, []).append(Held(span.value, "blank", span.value.kind, -1))
            return
        if message.role == "user":
            self._hold_speaker(scene, message.name or real_name(signer), "customer_name")
            text = self._spelling.correct_text(
                remove_salutation(text), is_protected=lambda word: (word,) in scene.by_key
            )
        else:
            self._hold_speaker(scene, message.name, "colleague_name")
        if reading is None or text != message.content:
            reading = read_text(text, scene, self.lexicon)
        for mention in reading.mentions:
            self._hold_mention(scene, mention, "customer" if message.role == "user" else "agent", turn)
        _attend(reading.mentions, scene, turn)
        scene.turns.append(Turn(message.role, reading.labelled(self.lexicon), text, reading.mentions))
        if message.role == "user":
            scene.asked_at, scene.lacks_subject = turn, lacks_subject(reading.mentions, scene)
            scene.asked_ids = [
                mention.value for mention in reading.mentions if mention.value.kind == "id"
            ] or scene.asked_ids
            if is_latest:
                scene.familiarity = reading.familiarity(self.lexicon)
                scene.unknown_words = reading.unknown_words(self.lexicon)
                scene.weighted_familiarity = _weigh_familiarity(scene.turns[-1].terms, self.lexicon)

    def _hold_result(self, scene: Scene, result: Result, turn: int) -> None:
        records = [Record(len(scene.records), position, fields) for position, fields in enumerate(result.records)]
        scene.records.append(records)
        count = Decimal(result.count or 0)
        for record in records:
            scene.texts += [("tool", text) for _, text in record.fields]
            for name, value in extract_record_values(record.fields):
                scene.hold(Held(value, "tool", name, turn, record))
            if count and turn >= 0 and all(field != COUNT for field, _ in record.fields):
                scene.hold(Held(Value("number", str(count), count, Quantity(count, None)), "tool", COUNT, turn, record))

    def _hold_speaker(self, scene: Scene, name: str | None, field: str) -> None:
        given_name = (name or "").partition(" ")[0]
        for text, label in {given_name: field.replace("_name", "_first_name"), name: field}.items():
            if text and can_be_quoted(value := worded("name", text)):
                scene.hold_anew(Held(value, "speaker", label, len(scene.turns)))

    def _answer_as(self, scene: Scene, prompt: Conversation) -> None:
        scene.voice = voice_of(prompt)
        for label in ("agent_name", "agent_first_name"):
            for held in list(scene.by_field.get(("speaker", label), ())):
                scene.release(held)
        self._hold_speaker(scene, prompt.speaker, "agent_name")

    def _hold_mention(self, scene: Scene, mention: Mention, origin: Origin, turn: int) -> None:
        value = mention.value
        scene.last_said[value.key] = turn
        if any(held.origin == "speaker" for held in mention.holders):
            return
        usual_field = next((held.field for held in mention.holders if held.origin == "tool"), "")
        if not usual_field and isinstance(value.key, tuple) and value.kind in ("name", "phrase"):
            usual_field = self.lexicon.phrases.get(" ".join(value.key), "")
        field = (usual_field or value.kind) if value.kind == "phrase" else value.kind
        scene.hold_anew(Held(value, origin, field, turn, cue=(*mention.cue, usual_field)))


def _weigh_familiarity(terms: list[str], lexicon: Lexicon) -> float:
    weights = {term: get_word_weight(term) for term in terms if term.isalpha()}
    known = sum(weight for term, weight in weights.items() if term in lexicon.words)
    return (known + _FAMILIARITY_PRIOR) / (sum(weights.values()) + _FAMILIARITY_PRIOR)


def _clipped(text: str) -> str:
    """Cut between words, so that no number is read in part."""
    if len(text) <= MAX_MESSAGE_CHARS:
        return text
    head, tail = text[: MAX_MESSAGE_CHARS // 2], text[-MAX_MESSAGE_CHARS // 2 :]
    return f"{head.rsplit(' ', 1)[0]}\n{tail.split(' ', 1)[-1]}"


def _attend(mentions: list[Mention], scene: Scene, turn: int) -> None:
    """Marks the records that this turn singled out. A value that all of a result's records share says nothing."""
    for mention in {mention.value.key: mention for mention in mentions}.values():
        records = {held.record for held in mention.holders if held.record and held.field != COUNT}
        results = [record.result for record in records if mention.value.kind != "number"]
        for record in records:
            if 0 < (shared := results.count(record.result)) < max(len(scene.records[record.result]), 2):
                clarity = record.attention[1] if record.attention[0] == turn else record.attention[1] / 10
                record.attention = (turn, clarity + 1 / shared)
