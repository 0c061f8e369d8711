"""Finds names and places in Chinese, which has no capitals and whose every character may be common."""

import re
from collections.abc import Iterator, Sequence

from redraft.slots.lexicon import Lexicon
from redraft.text.dictionary import SURNAMES, segment_chinese
from redraft.text.tokens import CJK, STOP_WORDS, Token

_RUN = re.compile(rf"[{CJK}]+")
_TITLE = re.compile(rf"(?<=[《【])[{CJK}]{{1,40}}(?=[》】])")
_HONORIFIC = re.compile("先生|女士|小姐|太太|经理|老师|医生|师傅")
_PLACE = re.compile("(?:[路街巷弄村镇苑]|大道|小区|大厦|胡同|公寓|花园)$")
_TWO_CHARACTER_SURNAME = re.compile(
    "欧阳|司马|上官|诸葛|东方|皇甫|尉迟|公孙|慕容|令狐|司徒|夏侯|南宫|端木|独孤|长孙|宇文"
)


def find_chinese_names(text: str, words: Sequence[Token], lexicon: Lexicon) -> Iterator[tuple[int, int]]:
    """Start and end of each name among `words`."""
    free = {word.start for word in words}
    hidden = _RUN.sub(lambda run: "".join(c if i in free else " " for i, c in enumerate(run[0], run.start())), text)
    yield from (match.span() for match in _TITLE.finditer(hidden))
    for run in _RUN.finditer(hidden):
        named = bytearray(len(run[0]))
        for start, end in _suspects(run[0], lexicon):
            named[start:end] = b"\1" * len(named[start:end])
        yield from ((run.start() + name.start(), run.start() + name.end()) for name in re.finditer(b"\1+", named))


def _suspects(text: str, lexicon: Lexicon) -> Iterator[tuple[int, int]]:
    """Spans, which may overlap, that each of several signs marks."""
    segments = segment_chinese(text)
    ends = {segment.start + len(segment.text) for segment in segments}
    for place, (word, start, tag, is_listed) in enumerate(segments):
        end, rare = start + len(word), not lexicon.is_common_chinese(word)
        if word[0] in STOP_WORDS or word.startswith("谢谢"):
            continue
        is_person = tag.startswith("nr") and (
            len(word) != 2 or not is_listed or word[0] in SURNAMES or word[0] in "小老阿"
        )
        if (rare and (is_person or tag in ("ns", "nt", "x") or (not is_listed and tag[0] == "n"))) or (
            is_person and len(word) > 2 and word[0] in SURNAMES
        ):
            yield start, end

        surname = 2 if _TWO_CHARACTER_SURNAME.match(text, start) else int(word[0] in SURNAMES)
        if surname and (honorific := _HONORIFIC.search(text, start + 1, start + surname + 4)):
            yield start, honorific.start()
        elif surname and (len(word) == surname or is_person or not is_listed or end + 1 in ends):
            # A name that the segmenter did not know, and cut up: 高山/岚, 欧阳/晓岚.
            given = text[start + surname : start + surname + 2]
            last = start + surname + next((i for i, c in enumerate(given) if c in STOP_WORDS), len(given))
            if (last > end or not is_listed) and not lexicon.is_common_chinese(text[start:last]):
                yield start, last

        if _PLACE.search(word) and not (len(word) == 2 and word[1] in "路街" and end < len(text)):  # 原路, 逛街
            street = [
                s for s in segments[max(place - 2, 0) : place] if s.tag[0] not in "vpucdr" and s.text not in STOP_WORDS
            ]
            first = street[0].start if street and street[-1] is segments[place - 1] else start
            if end - first > 2 and not lexicon.is_common_chinese(text[first:end]):
                yield first, end
