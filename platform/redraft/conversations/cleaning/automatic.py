"""Messages that nobody wrote to this customer: automatic replies, and notes that say they are notes."""

import re

# All patterns are matched on lower-case text.
_NOTE = re.compile(
    r"[\[(*#]{1,3} ?(?:internal|private)(?: note| comment| only)? ?[\])*:]"
    r"|(?:internal(?: note| comment| only)?|private (?:note|comment)|内部备注) ?(?:[:：]|- )"
)
_ROBOT = re.compile(r"no-?reply|do-?not-?reply|mailer-daemon|postmaster|auto-? ?(?:reply|responder|response|ack)")
_SAYS_SO = re.compile(
    r"this is an auto(?:mat(?:ed|ic)|matically generated|-generated|-? ?reply|-? ?response)(?! (?:pay|renew|charge))"
    r"|this (?:message|e-?mail|reply|response) (?:was|is|has been) (?:(?:generated|sent) automatically|automat|auto-)"
    r"|^\W{0,3}(?:auto(?:mat(?:ed|ic))?[- ]?(?:reply|response|acknowledge?ment)|out of office) ?[:\]\n-]"
    r"|^\W{0,3}自动回复|[此这]是.{0,6}自动(?:回复|发送)|系统自动(?:回复|发送)"
)
_TICKET = r"(?:support )?(?:request|ticket|message|e-?mail|[ie]nquiry|case|query)"
_RECEIPT = re.compile(
    rf"(?:received|got|logged) your {_TICKET}|(?:created|opened) a {_TICKET}|{_TICKET} received"
    rf"|{_TICKET} (?:\S{{1,20}} ){{0,3}}(?:has been|was) (?:received|created|logged|opened)|已收到您的|工单已创建"
)
_PROMISE = re.compile(
    r"get back to you|be in touch|with you (?:shortly|soon)|(?:respond|reply|answer|review it|contact you)\b.{0,30}"
    r"(?:shortly|soon|within|as quickly)|being reviewed|(?:reference|ticket) (?:number|id)|尽快"
)
_MAX_RECEIPT_WORDS = 80


def is_marked_note(text: str) -> bool:
    return _NOTE.match(text[:40].lower()) is not None


def is_automatic(text: str, author: str | None, is_first_answer: bool) -> bool:
    """By its sender, by its own account, or as a short first answer that only confirms receipt."""
    lowered = text.lower()
    if author and _ROBOT.search(author.lower()):
        return True
    if ("auto" in lowered or "office" in lowered or "自动" in lowered) and _SAYS_SO.search(lowered):
        return True
    if not is_first_answer or lowered.count(" ") > _MAX_RECEIPT_WORDS or "?" in lowered:
        return False
    return bool(_RECEIPT.search(lowered) and _PROMISE.search(lowered))
