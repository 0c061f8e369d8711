"""Finds where a reply says that something was done: "I've refunded you", "Your table is booked", "已为您退款"."""

import re
from functools import lru_cache

from redraft.text.sentences import split_sentences

DONE = "done"  # a claim that names no particular action

# Each action, with the words that report it.
_REPORTS = {
    "book": "booked|rebooked|reserved|secured",
    "schedul": "scheduled|rescheduled|arranged",
    "pay": "paid|charged|billed|debited",
    "purchas": "purchased|bought|ordered|rented",
    "refund": "refunded|reimbursed|credited|waived|reversed",
    "cancel": "cancell?ed|voided|terminated|unsubscribed",
    "transfer": "transferr?ed|deposited|wired",
    "ship": "shipped|dispatched|mailed|posted",
    "deliver": "delivered",
    "send": "sent|resent|e-?mailed|forwarded|shared|texted",
    "updat": "updated|changed|modified|corrected|amended|moved|switched|upgraded|downgraded|renewed|extended",
    "add": "added|created|opened|raised|filed|registered|applied|saved|submitted|logged|issued|escalated",
    "remov": "removed|deleted|erased|blocked|disabled|deactivated|suspended|frozen"
    "|closed(?! (?:on|at|from|for|during|until|over|today))",
    "reset": "reset|unlocked|restored|activated|reactivated|enabled|fixed|resolved|replaced",
    DONE: r"done|made|placed|co[nm]f\w{1,2}rmed|held|completed|processed|approved|finali[sz]ed|finished|initiated"
    "|started|accepted|set",
}
_ACTION_OF = [(action, re.compile(reports)) for action, reports in _REPORTS.items()]
_REPORT = re.compile(rf"\b(?:{'|'.join(_REPORTS.values())})\b")
_THING = (
    r"(?:reservation|booking|appointment|ticket|table|seat|room|ride|order|payment|purchase|refund|transfer|reminder"
    r"|alarm)s?"
)
_SUCCESS = re.compile(
    r"\b(?:suc+es+\w*|succeed\w*|complete|congrat\w*|(?:good|ready) to go|(?:went|gone|goes) through|taken care of"
    r"|took care of|on (?:its|it's|the|their|his|her) way|[ei]n route|under ?way|in progress|(?:is|are|now|all) yours"
    r"|(?:is|now|it's) (?:playing|starting|coming|confirm)|playing now|(?:has|have) begun|in place|squared away"
    r"|(?:i|we)(?:'ve| have)(?: just| now| already)? (?!check|look|search|review|not|tri|test|us|locat|receiv|ask|spott"
    r"|work|play|enjoy|want|lik|lov|attach|includ|list|suggest|recommend|discover|identif|need|mention|learn|watch)\w+ed"
    r"|got you (?:down|in)|got yourself|(?:in|on) your calendar"
    r"|(?:i|we)(?: was| were|'ve been| have been) able (?!to (?:find|locate|see))\w+|managed to (?!find|locate)\w+"
    rf"|(?:you(?: now)? have|(?:you|i|we)(?:'ve| have)? got(?: you)?) (?:\w+ ){{0,2}}{_THING}"
    rf"|{_THING} (?:\w+ ){{0,3}}(?:ready|good|waiting|final|in|through)\s*(?:$|[,;]|and\b|for\b)"
    r"|(?:will|'ll|should) (?:be (?:there|arriving|expecting)|pick you up))"
)
# "Okay, cancelling your order." tells the customer that it is happening.
_UNDER_WAY = re.compile(
    r"(?:^\W*|\b(?:i'm|i am|we're|we are) )(?:now )?(?:booking|reserving|scheduling|setting|sending|refunding"
    r"|cancell?ing|transferring|ordering|updating|adding) "
    r"(?:an?|the|your|you|it|that|up|gps|navigation|route|reminder)\b"
)
_ZH_CLAIM = re.compile(
    r"(?:已经?|帮[你您]|为[你您]|给[你您]).{0,8}?(退款|退回|取消|预[订定约]|订好|支付|付款|扣款|转账|发货|寄|发送|提交|修改|更改|办|下单|处理|重置|删除)"
    r"|(退款|取消|预[订定约]|支付|付款|转账|下单|提交|修改|办理)(?:成功|完成|好了)"
)
_ZH_ACTIONS = {"退": "refund", "取": "cancel", "预": "book", "订": "book", "支": "pay", "付": "pay", "转": "transfer"}

_CLAUSE_BREAK = re.compile(r"[,;:] | - | (?:but|and|so) ")
# What stands before a report in its clause and makes it a question, a wish, a condition or a denial.
_NOT_ASSERTED = re.compile(
    r"^\W*(?:do|does|did|would|should|shall|can|could|may|is|are|was|were|what|which|where|how|who)\b(?! (?:now )?$)"
    r"|\b(?:if|once|when|whether|until|unless|before|after|not|never|cannot|unable|fail\w*|want|need|wish|like"
    r"|(?:to|can|could|must|may|should|will|would) (?:be|get|have)|usually|normally|always|make sure|please)\b"
    r"|n't\b|'ll be\b|\bno (?!problem|worries)|\b(?:to|get|that you|which you) $"
)
# These report an action whatever else the clause says ("Please note that I have ..."), short of a condition.
_PLAINLY_ASSERTED = re.compile(
    r"(?<!\bif )(?<!\bonce )(?<!\bwhen )\b(?:i|we)(?:'ve| have)?(?: (?:just|now|already|\w+ly))? $"
    r"|(?:note|know|advised) (?:that )?(?:\w+ ){1,4}(?:been|is|are|was|were) (?:now )?$"
)
# A rule, not an event: "Refunds are sent to your card."
_GENERAL_RULE = re.compile(
    r"\W*(?:all |most )?(?!your|the|both|these|those)(?:\w+ )?\w+s are (?!(?:book|reserv|purchas|schedul|conf|mad|done"
    r"|set|placed|bought|secur))\w+ (?:to|within|in|on|by|from|at|every|automatically)\b"
)
_CONDITIONAL_RULE = re.compile(  # "You're only charged when it ships."
    r"(?!.*(?:'ve|\b(?:i|we|has|have|been|was|were|now))\b)"
    r".{0,80}(?:'re|\bis|\bare) (?:only )?\w+ (?:when|as soon as|once) .*"
)
# These are as often present tense or adjectives, so they report only after a subject or a helping verb.
_AMBIGUOUS = re.compile("set|reset|shared|closed|opened|fixed|extended|saved|posted|accepted|made|moved|logged")
_REPORTING = re.compile(
    rf"(?:\b(?:i|we|been|is|are|was|were|has|have|all|now|just|successfully|{_THING})|'ve|'s|'re) $"
)


def get_reported_action(word: str) -> str | None:
    """ "refund" for "reimbursed"."""
    return next((action for action, reports in _ACTION_OF if reports.fullmatch(word)), None)


def _before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - 200) : match.start()]


def _english_claims(clause: str) -> set[str]:
    if _CONDITIONAL_RULE.fullmatch(clause):
        return set()
    claims = set()
    for match in _REPORT.finditer(clause):
        before, after = _before(match), clause[match.end() : match.end() + 4]
        describes = (after.startswith(" by ") and "been" not in before) or _GENERAL_RULE.match(clause)  # "made by Sony"
        if (describes or _NOT_ASSERTED.search(before)) and not _PLAINLY_ASSERTED.search(before):
            continue
        if _AMBIGUOUS.fullmatch(match[0]) and not _REPORTING.search(before):
            continue
        claims.add(get_reported_action(match[0]) or DONE)
    if any(not _NOT_ASSERTED.search(_before(match)) for match in _SUCCESS.finditer(clause)):
        claims.add(DONE)
    return claims


@lru_cache(maxsize=1 << 16)
def claimed_actions(text: str) -> frozenset[str]:
    """The actions that `text` reports as done. It errs towards finding one: a missed claim is the worse mistake."""
    claims: set[str] = set()
    for sentence in split_sentences(text.lower().replace("’", "'")):
        for clause in _CLAUSE_BREAK.split(sentence):
            claims |= _english_claims(clause)
        is_announced = "?" not in sentence and "confirm" not in text.lower()
        if is_announced and any(map(_UNDER_WAY.search, _CLAUSE_BREAK.split(sentence))):
            claims.add(DONE)
        for clause in sentence.split("，"):
            if (match := _ZH_CLAIM.search(clause)) and not re.search("[吗？没未]|是否|如果|可以|需要", clause):
                claims.add(_ZH_ACTIONS.get((match[1] or match[2])[0], DONE))
    return frozenset(claims - {DONE} or claims)


def reports_an_action(phrase: str) -> bool:
    """Whether a value, such as the status "refunded", is itself a claim."""
    return bool(_REPORT.fullmatch(phrase.lower()))


def actions_named_in(text: str) -> set[str]:
    """The actions that a tool's own words report, as in `"status": "refunded"` or `"refund_status": "issued"`."""
    text = text.lower().replace("_", " ")
    reported = claimed_actions(text[:1000])
    if not reported or reported & {"remov", "cancel"}:  # a refund that is "blocked" or "voided" did not happen
        return {*reported, *[DONE] * any(re.search(rf"\b{action}", text) for action in reported)}
    return {*reported, DONE, *(action for action in _REPORTS if re.search(rf"\b{action}", text))}
