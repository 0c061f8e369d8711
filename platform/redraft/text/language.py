"""Tells whether a text is in a language that Redraft has rules for: English or Chinese."""

from collections.abc import Container

from redraft.text.dictionary import is_english
from redraft.text.sentences import split_sentences
from redraft.text.tokens import STOP_WORDS, fold, is_cjk, written_words

_MAX_FOREIGN_SHARE = 0.4  # of a sentence's words; typos, slang and jargon stay below it


def is_supported_language(text: str, known_words: Container[str] = ()) -> bool:
    """False if over 40% of a sentence's words are in no dictionary. One such word in ASCII may be jargon, and passes.

    Numbers, capitalised words inside a sentence and `known_words` are not counted, since they may be names.
    """
    for sentence in split_sentences(text):
        first, *others = written_words(sentence)
        counted = [fold(word) for word in (first, *(word for word in others if not word[0].isupper()))]
        counted = [word for word in counted if word.replace("'", "").isalpha() and word not in known_words]
        foreign = [word for word in counted if not _is_known(word)]
        if len(foreign) > _MAX_FOREIGN_SHARE * len(counted) and (len(foreign) > 1 or not foreign[0].isascii()):
            return False
    return True


def _is_known(word: str) -> bool:
    return word in STOP_WORDS or is_cjk(word) or is_english(word) or is_english(word.capitalize())  # "Mondays"
