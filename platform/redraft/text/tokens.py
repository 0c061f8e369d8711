"""The one tokeniser, for English and Chinese. Index, models and metrics all split text here."""

import re
from functools import lru_cache, partial
from typing import NamedTuple

from redraft.core.deadline import check_deadline

CJK = r"\u3400-\u9fff\uf900-\ufaff"
_LETTER = rf"[^\W{CJK}]"
URL = rf"(?i:https?://|www\.)[^\s<>\"{CJK}\u3000-\u303f\uff00-\uffef]*(?:{_LETTER}|[/=#])"
# The bounds keep a long run of letters from being rescanned at every position.
EMAIL = rf"(?:{_LETTER}|[.+-]){{1,64}}@(?:{_LETTER}|-){{1,63}}(?:\.(?:{_LETTER}|-){{1,63}})+"
# Commands, paths and numbers stay whole (apt-get, sources.list, 1,200.50); a missing space ("done.The") does not join.
_WORD = rf"{_LETTER}+(?:(?:['’/-]|\.(?=[a-z\d])|(?<=\d)[,:](?=\d)){_LETTER}+)*"
# The first branch only saves time: most words are plain, and need not be tried as links and addresses.
_SPOKEN = rf"[A-Za-z]++(?![^ !?,])|{URL}|(?={_LETTER}){EMAIL}|{_WORD}|[{CJK}]"

_WORDS = re.compile(_SPOKEN)
_TOKENS = re.compile(rf"{_SPOKEN}|\S")
_PIECES = re.compile(rf"\s*(?:{_SPOKEN}|\S)|\s+")

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but by can can't could
    did didn't do does doesn't don't for from get good had has have he hello her here hey hi him his how i i'd i'll i'm
    i've if in into is isn't it it's its just let like may me more much must my no nor not now of off ok okay on one
    only or other our out over please she should so some such sure than thank thanks that that's the their them then
    there there's these they this those to too up us very was we we'll we're we've well were what what's when where
    which while who why will with won't would yes you you'd you'll you're you've your yours
    的 了 吗 呢 吧 啊 呀 哦 嗯 是 在 我 你 您 他 她 它 们 这 那 有 和 与 就 都 也
    还 不 很 请 个 么 什 怎 好 给 把 被 会 已
    """.split()
)


class Token(NamedTuple):
    term: str
    start: int
    end: int


_new_token = partial(tuple.__new__, Token)  # at half the cost of the constructor


def fold(text: str) -> str:
    return text.lower().replace("’", "'")


def _folded(found: list[str]) -> list[str]:
    return fold("\n".join(found)).split("\n") if found else []


@lru_cache(maxsize=1 << 16)
def stem(term: str) -> str:
    import snowballstemmer  # slow to import

    check_deadline()
    return str(snowballstemmer.stemmer("english").stemWord(term))  # a stemmer has state, so threads cannot share one


def is_cjk(term: str) -> bool:
    return "\u3400" <= term[0] <= "\u9fff" or "\uf900" <= term[0] <= "\ufaff"


def is_word(term: str) -> bool:
    return len(term) > 1 or term.isalnum() or term == "_"


def tokens(text: str) -> list[Token]:
    """Words and punctuation, folded, with their places in `text`."""
    check_deadline()
    folded = str.lower if text.isascii() else fold
    return [_new_token((folded(match[0]), match.start(), match.end())) for match in _TOKENS.finditer(text)]


def terms(text: str) -> list[str]:
    """Words and punctuation, folded."""
    return _folded(_TOKENS.findall(text))


def written_words(text: str) -> list[str]:
    """Words alone, in their own case. Each Chinese character is a word."""
    return _WORDS.findall(text)


def words(text: str) -> list[str]:
    check_deadline()
    return _folded(_WORDS.findall(text))


def pieces(text: str) -> list[str]:
    """Tokens with their case and leading space, so that joining them gives `text` back. Generators write these."""
    return _PIECES.findall(text)
