"""What the logs teach about their own words: which are common, which are names, and which are fields' values."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from pydantic import BaseModel

from redraft.conversations.identity import customer_of, estimate_customers, is_anonymous
from redraft.conversations.schema import Conversation
from redraft.slots.records import COUNT, Result, field_values, read_facts, read_result
from redraft.slots.unfolding import unfolded
from redraft.slots.usage import StoredSet, Usage, shared_by
from redraft.text.dictionary import is_english
from redraft.text.phrases import Phrases
from redraft.text.tokens import CJK, STOP_WORDS, fold, is_cjk, words, written_words

_CAPITALISED_MID_SENTENCE = re.compile(r"(?<=[a-zA-Z,] )[A-Z][\w'’-]+")
_CJK_BIGRAM = re.compile(rf"(?=([{CJK}]{{2}}))")
_TECHNICAL_TERM = re.compile(r"(?:https?://|www\.).*|\d?[a-z/_-]{2,}\d{1,2}[a-z]*")  # a link, mp3, ipv6
_MAX_PHRASE_WORDS = 8
_MAX_STATES = 5  # a field with no more distinct values than this is a state of its record


class Lexicon(BaseModel):
    """Everything here was used by at least `scrub.min_customers` customers."""

    customers: int
    words: dict[str, int]  # customers by word, Chinese character and pair of characters
    proper: StoredSet  # the words among those that are written as names
    fields: StoredSet
    phrases: dict[str, str]  # a value that tools often return, and its usual field
    unfolds: bool = False  # whether `fields` are those of unfolded results, which in format 1 they are not
    state_fields: StoredSet = set()  # the fields among `fields` that have a few worded values

    @classmethod
    def from_words(cls, words: Iterable[str] = ()) -> "Lexicon":
        """For a model that has no logs."""
        return cls(customers=0, words=dict.fromkeys(words, 1), proper=set(), fields=set(), phrases={})

    def unfold(self, result: Result) -> Result:
        return unfolded(result) if self.unfolds else result

    @cached_property
    def known_phrases(self) -> Phrases:
        return Phrases(tuple(phrase.split(" ")) for phrase in self.phrases)

    def has_phrase(self, text: str) -> bool:
        """Whether tools often return `text` as a field's value."""
        return " ".join(words(text)) in self.phrases

    def is_ordinary(self, term: str) -> bool:
        """Whether `term` is common here or in the dictionary, and is not known as a name."""
        if term in self.words:
            return term not in self.proper
        if is_cjk(term) or term in STOP_WORDS or len(term) == 1 or is_english(term):
            return True
        parts = re.split("[-/]", term.removesuffix("'s"))
        return parts != [term] and all(self.is_ordinary(part) for part in parts if part)

    def is_common_chinese(self, text: str) -> bool:
        return all(unit in self.words for unit in _CJK_BIGRAM.findall(text) or text)


@dataclass
class WordCounts:
    """Those of logs that share no customer can be added up."""

    customers: int = 0
    words: Counter[str] = field(default_factory=Counter)  # these five count customers
    anonymous_words: Counter[str] = field(default_factory=Counter)
    nicknames: Counter[str] = field(default_factory=Counter)
    fields: Counter[str] = field(default_factory=Counter)
    values: Counter[tuple[str, str]] = field(default_factory=Counter)
    spellings: Counter[str] = field(default_factory=Counter)  # and these count uses
    capitalised: Counter[str] = field(default_factory=Counter)
    stated: Counter[str] = field(default_factory=Counter)  # capitals in replies
    echoed: Counter[str] = field(default_factory=Counter)  # those that the conversation had before

    def add(self, other: "WordCounts") -> None:
        self.customers += other.customers
        for name, counter in vars(self).items():
            if isinstance(counter, Counter):
                counter.update(getattr(other, name))


def count_words(conversations: Iterable[Conversation]) -> WordCounts:
    word_use, anonymous_word_use, nickname_use = Usage[str](), Usage[str](), Usage[str]()
    field_use, value_use = Usage[str](), Usage[tuple[str, str]]()
    counts, customers = WordCounts(), set()
    for conversation in conversations:
        customers.add(customer := customer_of(conversation))
        results, seen = [read_facts(conversation.facts)], set[str]()
        for message in conversation.messages:
            if message.role == "tool":
                results.append(read_result(message.content))
            elif message.role != "system":
                written = written_words(message.content)
                counts.spellings.update(written)
                capitals = _CAPITALISED_MID_SENTENCE.findall(message.content)
                counts.capitalised.update(capitals)
                if message.role == "assistant":
                    counts.stated.update(capitals)
                    counts.echoed.update(word for word in capitals if fold(word) in seen)
                seen.update(map(fold, written), _CJK_BIGRAM.findall(message.content))
        word_use.add(customer, seen)
        if is_anonymous(customer):
            anonymous_word_use.add(customer, seen)
        nickname_use.add(customer, seen & {word for m in conversation.messages for word in words(m.name or "")})
        _count_results(list(map(unfolded, results)), customer, field_use, value_use)
    counts.customers, counts.nicknames = len(customers), nickname_use.counts()
    counts.fields, counts.values = field_use.counts(), value_use.counts()
    # Ids and numbers are most of a large corpus's distinct words.
    counts.words, counts.anonymous_words, counts.spellings = (
        Counter({word: count for word, count in counter.items() if _is_storable(word)})
        for counter in (word_use.counts(), anonymous_word_use.counts(), counts.spellings)
    )
    return counts


def lexicon_from(counts: WordCounts, min_customers: int) -> Lexicon:
    common = {
        word: count
        for word, count in shared_by(counts.words, min_customers).items()
        if counts.nicknames[word] < count / 2 or word in STOP_WORDS
    }
    proper = {
        fold(word)
        for word, count in counts.capitalised.items()
        if fold(word) in common
        and count > counts.spellings[fold(word)]
        and not is_english(fold(word))
        and fold(word) not in STOP_WORDS
        # An acronym is a customer's detail ("NYC") if agents only ever repeat it, and otherwise jargon ("USB").
        and (not word.isupper() or counts.echoed[word] >= 0.8 * counts.stated[word] > 0)
    }
    # A name is a name whether or not it is listed, so one that may be a single customer's is left out.
    for word, count in list(common.items()):
        anonymous_count = counts.anonymous_words[word]
        if estimate_customers(count - anonymous_count, anonymous_count) < min_customers and (
            word in proper or (counts.spellings[word.capitalize()] > counts.spellings[word] and not is_english(word))
        ):
            proper.discard(word)
            del common[word]
    phrases: dict[str, str] = {}
    for phrase, usual_field in shared_by(counts.values, min_customers):
        phrases.setdefault(phrase, usual_field)
    fields = {*shared_by(counts.fields, min_customers), COUNT}
    value_counts = Counter(name for _, name in counts.values)
    return Lexicon(
        customers=counts.customers,
        words=common,
        proper=proper,
        fields=fields,
        phrases=phrases,
        unfolds=True,
        state_fields={name for name in fields if 0 < value_counts[name] <= _MAX_STATES},
    )


def _count_results(results: list[Result], customer: str, fields: Usage[str], values: Usage[tuple[str, str]]) -> None:
    for pair in {pair for result in results for record in result.records for pair in record}:
        found = field_values(*pair)
        fields.add(customer, [pair[0], *(name for name, _ in found)])
        for name, value in found[:1]:
            is_wording = value.kind in ("name", "phrase") and not re.search(r"\d", value.text)
            if is_wording and isinstance(value.key, tuple) and len(value.key) <= _MAX_PHRASE_WORDS:
                values.add(customer, [(" ".join(value.key), name)])


def _is_storable(word: str) -> bool:
    """Numbers and addresses are values however many customers share them."""
    return not re.search(r"[\d@]", word) or bool(_TECHNICAL_TERM.fullmatch(word))
