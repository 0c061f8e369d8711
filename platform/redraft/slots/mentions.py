"""Finds every value in a text: those the conversation already holds, those with a shape, and names."""

from typing import NamedTuple

from redraft.slots.lexicon import Lexicon
from redraft.slots.names import find_names
from redraft.slots.scene import Mention, Scene
from redraft.text.claims import reports_an_action
from redraft.text.patterns import find_values
from redraft.text.tokens import STOP_WORDS, Token, is_cjk, is_word, tokens
from redraft.text.values import Span, Value, worded


class Reading(NamedTuple):
    tokens: list[Token]
    mentions: list[Mention]

    def labelled(self, lexicon: Lexicon) -> list[str]:
        """Terms with each value as a label. Common words of a name stay too, as they tell the topic."""
        labelled: list[str] = []
        remaining = self.mentions[::-1]
        for token in self.tokens:
            while remaining and remaining[-1].end <= token.start:
                remaining.pop()
            if not remaining or token.end <= remaining[-1].start:
                labelled.append(token.term)
                continue
            mention = remaining[-1]
            holder = next((held for held in reversed(mention.holders) if held.origin in ("tool", "speaker")), None)
            if token.start <= mention.start:
                labelled.append(f"{{{holder.field if holder and not mention.value.parsed else mention.value.kind}}}")
            if mention.value.kind in ("name", "phrase") and not holder and token.term in lexicon.words:
                labelled.append(token.term)
        return labelled

    def familiarity(self, lexicon: Lexicon) -> float:
        """The share of content words that the logs know. A value is known, unless it is a name new to the agent."""
        known = [m for m in self.mentions if m.value.kind != "name" or any(h.origin != "customer" for h in m.holders)]
        words = [token.term for token in _outside([t for t in self.tokens if is_word(t.term)], known)]
        content = [word for word in words if word not in STOP_WORDS] or words
        return (sum(word in lexicon.words for word in content) + len(known)) / max(len(content) + len(known), 1)

    def unknown_words(self, lexicon: Lexicon) -> int:
        """Ordinary words that the logs lack. One is enough to make it a request for something new."""
        return sum(t.term.isalpha() and t.term not in lexicon.words for t in _outside(self.tokens, self.mentions))


def read_text(text: str, scene: Scene, lexicon: Lexicon) -> Reading:
    """The tokens of `text`, and its values. Where two values overlap, the longer wins."""
    all_tokens = tokens(text)
    words = [token for token in all_tokens if is_word(token.term)]
    known = ((start, end, scene.by_key[key]) for start, end, key in scene.phrases.find(words))
    spans = [_quoted(text, start, end, holders[-1].value) for start, end, holders in known if holders]
    spans = _longest(spans + [span for span in find_values(text) if not _is_jargon(span.value, lexicon)])
    free = _outside(words, spans)
    names = [Span(start, end, worded("name", text[start:end])) for start, end in find_names(text, free, lexicon)]
    covered = bytearray(len(text))  # 1 for each character of a span in `names`
    for start, end, _ in names:
        covered[start:end] = b"\1" * (end - start)
    for start, end, phrase in lexicon.known_phrases.find(free):
        is_name = (is_cjk(phrase[0]) and len(phrase) > 2) or covered.find(1, start, end) >= 0
        names.append(Span(start, end, Value("name" if is_name else "phrase", text[start:end], phrase)))
        covered[start:end] = b"\1" * (end - start)
    spans = _longest(spans + [span for span in names if span.value.key]) if names else spans
    # In "I've cancelled it" the verb is the agent's claim, for the guard to check, and no slot for any status.
    spans = [span for span in spans if not reports_an_action(span.value.text)]
    return Reading(all_tokens, _mentions(words, spans, scene))


def _is_jargon(value: Value, lexicon: Lexicon) -> bool:
    return value.kind in ("id", "url") and value.text.lower() in lexicon.words


def _quoted(text: str, start: int, end: int, held: Value) -> Span:
    """A match by words, widened to take in the value's own punctuation ("Mamma Mia!") where the text has it too."""
    inner = held.text.lower().find(text[start:end].lower())
    if 0 <= inner <= start and text[start - inner : start - inner + len(held.text)].lower() == held.text.lower():
        start, end = start - inner, start - inner + len(held.text)
    return Span(start, end, Value(held.kind, text[start:end], held.key))


def _longest(spans: list[Span]) -> list[Span]:
    if len(spans) < 2:
        return spans
    kept, taken = [], bytearray(max(span.end for span in spans))
    for span in sorted(spans, key=lambda span: span.start - span.end):
        if taken.find(1, span.start, span.end) < 0:
            taken[span.start : span.end] = b"\1" * (span.end - span.start)
            kept.append(span)
    return sorted(kept, key=lambda span: span.start)


def _outside(words: list[Token], spans: list[Span] | list[Mention]) -> list[Token]:
    """The words that are not wholly inside a span."""
    if not spans:
        return words
    taken = set[int]().union(*[range(span[0], span[1]) for span in spans])
    return [word for word in words if word.start not in taken or word.end - 1 not in taken]


def _mentions(words: list[Token], spans: list[Span], scene: Scene) -> list[Mention]:
    if not spans:
        return []
    placed = sorted(
        [(span.start, "_") for span in spans] + [(word.start, word.term) for word in _outside(words, spans)]
    )
    around = ["", "", *(term for _, term in placed), ""]
    places = {start: i for i, (start, term) in enumerate(placed, 2) if term == "_"}
    # The mentions of a repeated value share one list.
    holders = {value: scene.holders(value) for value in {span.value for span in spans}}
    return [
        Mention(*span, holders[span.value], (around[i - 2], around[i - 1], around[i + 1]))
        for span in spans
        for i in [places[span.start]]
    ]
