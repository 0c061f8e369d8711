"""The sentence splitter."""

import re

from redraft.text.tokens import words

_ABBREVIATIONS = "mr mrs ms dr prof st ave vs e.g i.e approx".split()
_AFTER_ABBREVIATION = "".join(rf"(?<!\b(?i:{re.escape(word)}))" for word in _ABBREVIATIONS)
_SENTENCE_END = re.compile(
    rf"(?:{_AFTER_ABBREVIATION}(?<!^\d)(?<!: \d)\.(?<![ap]\.m\.(?= [a-z\d]))|[!?])[.!?\"”')]{{0,8}}(?:\s+|$)"
    r"|[。！？]+[”」）]?\s*|\n\s*",
    re.MULTILINE,
)
_QUESTION = re.compile(
    r"[?？]|^\W*(?:\w+ ,? ?)?(?:what|where|which|how|who|when|do you|are you|have you|any|tell me|describe|name)\b"
    r"|[吗呢]|什么|哪|多[少大]|几",
    re.I,
)


def partition_sentences(text: str) -> list[str]:
    """The sentences of `text`, each with its trailing white space, so that joining them gives `text`."""
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    return [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True) if start < end]


def split_sentences(text: str) -> list[str]:
    """The sentences of `text` that contain a word, stripped."""
    return [sentence.strip() for sentence in partition_sentences(text) if words(sentence)]


def is_question(sentence: str) -> bool:
    return bool(_QUESTION.search(sentence))
