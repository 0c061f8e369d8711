"""Finds names. They have no fixed shape, so this goes by rarity, capitals, the words around them and dictionaries."""

import re
from collections.abc import Iterator, Sequence

from redraft.slots.chinese_names import find_chinese_names
from redraft.slots.lexicon import Lexicon
from redraft.text.dictionary import is_proper_noun
from redraft.text.tokens import STOP_WORDS, Token, is_cjk

_INTRODUCES_A_NAME = re.compile(
    r"\b(?:hi|hello|hey|dear|thanks|thank you|sorry|mrs?|ms|miss|dr|name is|named|this is|colleague|manager|driver"
    r"|regards|cheers|ask for|(?:spoke|speak|talk|talked) (?:to|with))[,.]?\s+",
    re.I,
)
_BEFORE_A_COMMON_WORD = re.compile(
    r"\b(?:the|an?|your|my|our|their|its|any|no|that|each|every|per|very|too|so) $", re.I
)
_STARTS_A_SENTENCE = re.compile(r"(?:^|[.!?:;\n>*•\"“(-])\s*$")
_JOINS_A_NAME = re.compile(r" (?:(?:of|the|de|la|del|van|von|&) ){0,2}|(?<=\b[A-Z])\. ")


def find_names(text: str, words: Sequence[Token], lexicon: Lexicon) -> Iterator[tuple[int, int]]:
    """Start and end of each name among `words`, which are the words of `text` that no other value has taken."""
    yield from _spelled_names(text, words if text.isascii() else [w for w in words if not is_cjk(w.term)], lexicon)
    if not text.isascii():
        yield from find_chinese_names(text, words, lexicon)


def _follows(pattern: re.Pattern[str], text: str, word: Token) -> bool:
    return bool(pattern.search(text, max(0, word.start - 16), word.start))


def _spelled_names(text: str, words: Sequence[Token], lexicon: Lexicon) -> Iterator[tuple[int, int]]:
    introduced = {match.end(): match[0] for match in _INTRODUCES_A_NAME.finditer(text)}
    common, proper = lexicon.words, lexicon.proper

    def is_capitalised(word: Token) -> bool:
        return text[word.start].isupper() and not text[word.start : word.end].isupper() and word.term[:2] != "i'"

    def is_name(word: Token) -> bool:
        if not lexicon.is_ordinary(word.term):
            return True
        if word.term in STOP_WORDS or len(word.term) < 3:
            greeted = word.start in introduced and text[word.end : word.end + 1] in ",.!\n"  # "Hi Will,"
            return greeted and is_capitalised(word) and is_proper_noun(word.term)
        # What is left are words that can go either way: "mark", "rose", "young".
        rare = word.term not in lexicon.words
        if word.start in introduced:
            return is_proper_noun(word.term) or (rare and not re.search(",|this is|with|for", introduced[word.start]))
        stands_out = rare or (is_capitalised(word) and not _follows(_STARTS_A_SENTENCE, text, word))
        return stands_out and is_proper_noun(word.term) and not _follows(_BEFORE_A_COMMON_WORD, text, word)

    def joins(word: Token) -> bool:
        """Whether `word` is part of a name that stands next to it."""
        if not is_capitalised(word):
            return False
        # Any word has a capital at the start of a sentence.
        return not _follows(_STARTS_A_SENTENCE, text, word) or (
            word.term not in STOP_WORDS and is_proper_noun(word.term)
        )

    run: list[tuple[Token, bool]] = []
    for word in [*words, None]:
        is_plain = word and word.term in common and word.term not in proper and text[word.start].islower()
        if is_plain and not run and word and word.start not in introduced:  # as most words are
            continue
        named = word is not None and is_name(word)
        if word is not None and not named and not joins(word):
            # The rest of a name written in lower case: "zorblat young".
            adjoins = run and run[-1][1] and word.start == run[-1][0].end + 1 and text[run[-1][0].start].islower()
            if not (adjoins and word.term not in STOP_WORDS and is_proper_noun(word.term)):
                continue
        if run and (word is None or not _JOINS_A_NAME.fullmatch(text, run[-1][0].end, word.start)):
            if len(run) > 1 or run[0][1]:
                yield run[0][0].start, run[-1][0].end
            run = []
        if word is not None:
            run.append((word, named))
