"""Finds where a reply commits the team to an action: "I'll refund you", "A replacement will be sent"."""

import re
from functools import lru_cache

from redraft.text.claims import DONE, get_reported_action
from redraft.text.sentences import split_sentences
from redraft.text.tokens import fold

_ADVERBS = r"(?:(?:now|just|also|then|gladly|happily|\w+ly|go ahead and|be sure to|make sure to) ){0,3}"
_FIRST_PERSON_FUTURE = re.compile(
    r"\b(?:(?P<subject>i|we|team|colleague|someone)(?:'ll| will| shall|(?:'m|'re| am| are| is) (?:going|about) to)"
    rf"|let me) {_ADVERBS}(?:be (?=\w+ing\b))?(?P<verb>\w+(?: \w+){{0,2}})"
)
# Any other verb is an action, so that an unusual one is not missed.
_CHANGES_NOTHING = re.compile(
    r"(?:check|look|see|find|search|need|try|help|assist|wait|know|verify|review|track|locate|explain|ask|want|require"
    r"|investigate|double|read|recap|repeat|clarify|confirm|be|not|never)(?:ing)?\b"
    r"|(?:take|have) a (?:\w+ )?(?:look|quick)|let you go|pull (?:\w+ )?up|do (?:my|our) best|make sure i"
)
_PASSIVE_FUTURE = re.compile(rf"(?:'ll|\bwill|\bgoing to) {_ADVERBS}be {_ADVERBS}(?P<verb>\w+)")
_COMPENSATION = re.compile(
    rf"\byou(?:'ll| will|'re going to) {_ADVERBS}(?:get|receive|have|see) (?:\S+ ){{0,3}}"
    r"(?:refund|replacement|credit|voucher|discount|money|compensation)"
    r"|(?:refund|replacement|credit|voucher|money) (?:\S+ ){0,3}will (?:reach|arrive|appear|follow|show)"
    r"|[将会][^，。？]{0,8}(?:退款|退还|补发|赔偿|取消)"
)
_CONDITION = re.compile(r"\b(?:if|once|when|whenever|as soon as|until|unless)\b|如果|若")
_OFFER = re.compile(r"\bif you(?:'d| would)? (?:like|want|wish|prefer)\b")
_ASKS_TO_CONFIRM = re.compile(r"\b(?:please|to|you|kindly) confirm\b|\b(?:correct|right|ok|okay)\?")
# In "Enter your address and we'll send you a link", it is the customer's own step that sends it.
_INSTRUCTION = re.compile(
    r"(?:^|you can )(?:please |just )?"
    r"(?:go to|visit|enter|click|tap|choose|select|fill|submit|e-?mail|write|send|tell|contact|call)\b"
)
_RESPONDS = re.compile(r"(?:send|e-?mail|text|answer|reply|respond|get back)\b")


@lru_cache(maxsize=1 << 16)
def find_promised_actions(text: str) -> frozenset[str]:
    """An offer, a request for confirmation and a description of how things work promise nothing."""
    text, promises, follows_instruction = fold(text), set(), False
    for sentence in () if _ASKS_TO_CONFIRM.search(text) else split_sentences(text):
        follows_instruction |= bool(_INSTRUCTION.search(sentence))
        if _OFFER.search(sentence):
            continue
        is_conditional = bool(_CONDITION.search(sentence))
        for match in _FIRST_PERSON_FUTURE.finditer(sentence):
            is_procedure = match["subject"] == "we" and (is_conditional or follows_instruction)
            is_procedure |= follows_instruction and bool(_RESPONDS.match(match["verb"]))
            if not is_procedure and not _CHANGES_NOTHING.match(match["verb"]):
                promises.add(DONE)
        if not is_conditional and not sentence.endswith("?"):
            verbs = () if follows_instruction else (match["verb"] for match in _PASSIVE_FUTURE.finditer(sentence))
            promises.update(
                filter(None, map(get_reported_action, verbs)), [DONE] * bool(_COMPENSATION.search(sentence))
            )
    return frozenset(promises - {DONE} or promises)
