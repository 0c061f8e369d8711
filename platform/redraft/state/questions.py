"""Tells a message that can be understood alone from one that only continues its conversation, such as "Go ahead"."""

import re

from redraft.text.patterns import find_values
from redraft.text.tokens import STOP_WORDS, fold, is_cjk, words

_CONFIRMATIONS = frozenset(
    """yes yeah yea yep yup ya aye y ok okay k kk sure alright right correct exactly indeed absolutely definitely
    certainly course fine great perfect cool nice awesome excellent lovely brilliant wonderful agreed agree understood
    noted got done confirm confirmed proceed continue ahead go sounds sound please pls plz no n nope nah not nothing
    never mind nevermind maybe really wrong both either neither same first second last again
    oui ouais non d'accord bien sûr voilà exactement parfait allez-y vas-y plaît
    sí si vale claro adelante acuerdo favor correcto perfecto ja nein genau gerne bitte einverstanden
    sim não pode certo sì va bene
    네 예 응 아니요 아니오 맞아요 맞습니다 좋아요 좋습니다
    알겠습니다 알겠어요 그래요 해주세요 진행해주세요""".split()
)
_FILLERS = frozenset(
    """works work looks look seems makes sense carry keep going let's lets that'd that'll it'd it'll thing things
    problem worries else already still yet anyway actually guess think suppose need want love happy help helps try
    oh ah um hmm lol haha tell long many thx cheers see know fair enough take
    c'est ça ca s'il vous te de le por eso es das ist gut isso ser merci gracias danke obrigado grazie""".split()
)
_GREETINGS = frozenset("hi hello hey thanks thank thx cheers merci gracias danke obrigado grazie".split())
_ANAPHORS = frozenset("it it's its that that's this these those them they one".split())
_QUESTION_WORDS = frozenset("what what's when where which who why how".split())
_AUXILIARIES = frozenset("is are was were do does did can could will would should".split())
# Words that only introduce a value: "my order number is 58342".
_VALUE_LABELS = frozenset(
    """order number no id ref reference code account ticket invoice booking tracking confirmation email e-mail address
    phone zip postcode name here's pm am commande numéro pedido número bestellnummer""".split()
)
_CHINESE_CONFIRMATION = re.compile(
    r"(?:可以|没问题|没错|确认|确定|同意|继续|麻烦|不用|不要|知道|明白|[好是对行嗯不哦])"
)
_CHINESE_FILLER = re.compile(r"订单|单号|号码|谢谢|[号我你您的了吧啊呀请就这那样]")
_STARTS_AS_ANSWER = re.compile(r"\W*(?:(?:yes|yeah|yep|yup|nope|go ahead|oui)\b|(?:no|sure)[,.!])", re.I)
_SELF_INTRODUCTION = re.compile(r"(?i:\bname is|\bname's|\bi['’]m|\bi am|\bit['’]s|\bthis is)(?: [A-Z][a-z]+){1,3}")


def has_own_subject(message: str) -> bool:
    """False for a confirmation, a bare value and a message about "it". A greeting or thanks stands alone."""
    text = message
    for span in reversed(find_values(message)):
        text = f"{text[: span.start]} {text[span.end :]}"
    text = _SELF_INTRODUCTION.sub(" ", text)
    has_value = text != message
    terms = words(text)
    if terms and all(map(is_cjk, terms)):
        remainder = _CHINESE_FILLER.sub("", _CHINESE_CONFIRMATION.sub("", "".join(terms)))
        return bool(remainder) or (not has_value and "".join(terms).startswith(("你好", "您好", "谢谢")))
    is_question = bool(_QUESTION_WORDS.intersection(terms) or _AUXILIARIES.intersection(terms[:1]))
    if _STARTS_AS_ANSWER.match(text) and not is_question and "?" not in text:  # "yes, send a new one"
        return False
    ignored = STOP_WORDS | _CONFIRMATIONS | _FILLERS | (_VALUE_LABELS if has_value and not is_question else set())
    content = [term for term in terms if term not in ignored]
    if len(content) == 1 and not is_question:  # "cancel it" has a verb and no object
        return not re.search(rf"{re.escape(content[0])} (?:it|that|them|this one)\b", fold(text))
    if content or "help" in terms:
        return True
    if _CONFIRMATIONS.intersection(terms) or _ANAPHORS.intersection(terms):
        return False
    if has_value:
        return is_question  # "What is E42?"
    return bool(_GREETINGS.intersection(terms)) or (is_question and "you" in terms)  # "Who are you?"
