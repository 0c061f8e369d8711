"""General dictionaries. They tell an ordinary word that the logs seldom use from somebody's name."""

import re
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from redraft.core.deadline import check_deadline

SURNAMES = frozenset(
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈姚卢姜崔钟谭陆"
    "汪范金石廖贾夏韦付傅方白邹孟熊秦邱江尹薛闫阎段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向汤常温康施文牛樊葛邢安齐易"
    "乔伍庞颜倪庄聂章鲁岳翟殷詹申欧耿关兰焦俞左柳甘祝包宁尚符舒阮柯纪梅童凌毕单季裴霍涂苗谷盛曲翁冉骆蓝游辛靳管柴蒙鲍华"
    "喻祁蒲房滕屈饶牟艾尤穆卓古吉缪简项芦麦褚娄窦戚岑景党宫费卜冷晏席卫米柏宗瞿桂佟臧闵苟邬卞姬仇栾隋刁沙荣巫寇桑郎甄丛"
    "仲虞敖巩佘池苑邝匡鞠慕司诸皇尉令澹闻楚萧"
)
_BRITISH = [(re.compile(ours), theirs) for ours, theirs in (("our", "or"), ("is(?=[eia])", "iz"), ("tre", "ter"))]


@cache
def _english() -> Any:
    from spylls.hunspell import Dictionary  # a third of a second, so only once a rare word turns up

    return Dictionary.from_files("en_US")


@lru_cache(maxsize=1 << 16)
def is_english(term: str) -> bool:
    """Whether the dictionary has `term` in lower case: "surgery" and "mark", but not "priya"."""
    if len(term) > 40 or not term.replace("'", "").isalpha():
        return False
    check_deadline()
    spellings = {term, *(ours.sub(theirs, term) for ours, theirs in _BRITISH)}
    # The dictionary's only compounds are ordinals ("21st"), and trying them takes most of a failed lookup's time.
    return any(any(_english().lookuper.good_forms(spelling, compound_forms=False)) for spelling in spellings)


def is_proper_noun(term: str) -> bool:
    """Whether the dictionary has `term` with a capital: "priya" is not in it, "garcia" and "mark" are."""
    return bool(_english().dic.homonyms(term.capitalize()))


class Segment(NamedTuple):
    text: str
    start: int
    tag: str  # jieba's part of speech: "nr" is a person, "ns" a place, "nt" an organisation
    is_listed: bool  # in its dictionary, as opposed to guessed


def segment_chinese(text: str) -> list[Segment]:
    import rjieba

    listed, tagged = set(rjieba.cut(text, False)), rjieba.tag(text)
    starts = accumulate((len(word) for word, _ in tagged), initial=0)
    return [Segment(word, start, tag, word in listed) for (word, tag), start in zip(tagged, starts, strict=False)]
