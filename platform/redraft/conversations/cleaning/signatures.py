"""Sign-offs, signature blocks and legal footers at the end of a plain-text body."""

import re
from typing import NamedTuple

_SIGN_OFF = re.compile(
    r"(?:(?:with |my |very )?(?:(?:best|kind|kindest|warm|warmest|many|thanks (?:and|&)(?: best| kind)?) )?"
    r"(?:regards|wishes)|(?:many |with )?thanks(?: again| so much| a lot| in advance)?|thank you(?: again)?"
    r"|(?:all the )?best|cheers|warmly|(?:yours )?(?:sincerely|faithfully|truly)|(?:sincerely )?yours|respectfully"
    r"|take care|(?:talk|speak) soon|rgds|br|thx|mit freundlichen grüßen|(?:viele|beste|liebe) grüße|cordialement"
    r"|saludos|atentamente|此致|祝好|顺祝商祺)(?:[,.!，！]? *$|[,，] *(?P<name>.+))",
    re.IGNORECASE,
)
_DELIMITER = re.compile(r"--|__")
_RULE = re.compile(r"[-_=*~—–]{2,}|[—–]")
_FOOTER = re.compile(
    r"(?:sent (?:from|via|with) (?:my )?(?:iphone|ipad|android|samsung|galaxy|phone|mobile|outlook|mail|yahoo|gmail)"
    r".{0,30}$|get outlook for|发自我的|confidentiality (?:notice|note)|(?:disclaimer|confidential): this"
    r"|this (?:e-?mail|message|communication)\b.{0,80}(?:confidential|privileged|intended (?:only|solely))"
    r"|the (?:information|contents?) (?:contained )?(?:in|of) this (?:e-?mail|message)"
    r"|this email is a service from|please consider the environment|how would you rate (?:the|our|my) )",
    re.IGNORECASE,
)
_CONTACT_OR_TITLE = re.compile(
    r"\d[\d ().-]{6,}\d|\w@\w|www\.|https?://|\b(?:support|team|manager|specialist|agent|engineer|advisor|success"
    r"|service|care|representative|director|inc|ltd|llc|gmbh)\b|客服",
    re.IGNORECASE,
)
_AFTER_NAME = re.compile(r" ?[|,(/·•] ?| [-–—] | (?:from|at) ")
_POSTSCRIPT = re.compile(r"P\.? ?S\b", re.IGNORECASE)
_PARTICLES = {"de", "van", "von", "der", "den", "da", "di", "la", "le", "al", "bin", "the", "and", "&", "team"}
_INLINE_SIGN_OFF = re.compile(
    r"(?<=[.!?]) +(?:(?:Best|Kind|Warm) (?:[Rr]egards|wishes)|Regards|Sincerely|Cheers|Best),? (?P<name>[^\n]{1,150})$"
)

_MAX_LINES = 14  # a signature starts this near the end


class Unsigned(NamedTuple):
    text: str
    signer: str | None = None


def without_signature(text: str, author: str | None = None) -> Unsigned | None:
    """The text above its signature, or None if it has none."""
    if "\n" in text and (unsigned := _without_block(text, author)):
        return unsigned
    inline = _INLINE_SIGN_OFF.search(text, max(0, len(text) - 200)) if "," in text else None
    name = _name_in(inline["name"], author) if inline else None
    return Unsigned(text[: inline.start()], name) if inline and name else None


def _without_block(text: str, author: str | None) -> Unsigned | None:
    """Cuts from the first line that starts a signature. The first line is never one, and a P.S. is kept."""
    lines = [line.strip() for line in text.split("\n")]
    filled = [number for number, line in enumerate(lines) if line]
    for place in range(max(1, len(filled) - _MAX_LINES), len(filled)):
        number = filled[place]
        before, block = lines[filled[place - 1]], [lines[later] for later in filled[place:]]
        signer = _signer(block, author, after_gap=not lines[number - 1], is_introduced=before.endswith((":", "：")))
        if signer is not None:
            kept = text.split("\n")[:number]
            while len(kept) > 1 and (not kept[-1].strip() or _RULE.fullmatch(kept[-1].strip())):
                kept.pop()
            if len(kept) > 1 and _is_closing(kept[-1].strip()):
                kept.pop()
            postscripts = [line for line in block if _POSTSCRIPT.match(line)]
            return Unsigned("\n\n".join(["\n".join(kept).rstrip(), *postscripts]), signer or None)
    return None


def _signer(block: list[str], author: str | None, after_gap: bool, is_introduced: bool) -> str | None:
    """If these last lines are a signature, the name in it or "". Otherwise None."""
    first, following = block[0], block[1] if len(block) > 1 else ""
    if _DELIMITER.fullmatch(first) or _FOOTER.match(first.lstrip("*[ ")):
        return _name_in(following, author) or ""
    if sign_off := _SIGN_OFF.match(first):
        if not sign_off["name"] and not following:
            return "" if first.endswith(",") or "regards" in first.lower() else None
        name = _name_in(sign_off["name"] or following, author)
        if sign_off["name"]:
            return None if _is_prose(following) else name  # "Thanks, Ana" in mid-reply thanks the customer
        is_terse = following.count(" ") < 3 or (_CONTACT_OR_TITLE.search(following) and not _is_prose(following))
        return name or ("" if first.endswith(",") and is_terse else None)
    if is_introduced or len(first) > 100:  # "Send it to:" is followed by an address that belongs to the reply
        return None
    name = _name_in(first, author)
    if name is None:
        return None
    is_dashed = first[0] in "-–—~" and len(block) == 1 and after_gap
    if _is_author(name, author) or is_dashed:
        return name
    has_details = len(block) > 1 or name != first
    is_card = after_gap and has_details and first[0].isalpha() and not any(map(_is_prose, block[:3]))
    return name if is_card and any(_CONTACT_OR_TITLE.search(line) for line in block[:4]) else None


def _name_in(line: str, author: str | None) -> str | None:
    """The name that a line such as `Sam Lee | Support` starts with."""
    name = _AFTER_NAME.split(line.lstrip("-–—~*_ "), maxsplit=1)[0].strip("*_ ")
    words = name.split()
    if not 1 <= len(words) <= 5 or _is_prose(line) or any(char.isdigit() or char in ":!?。，？！：" for char in name):
        return None
    if name.endswith(".") and len(words[-1]) > 2 and words[-1] not in ("Inc.", "Ltd.", "Co.", "Jr."):
        return None
    if _is_author(name, author):
        return name
    is_capitalised = all(word[0].isupper() or word in _PARTICLES for word in words)
    return name if is_capitalised or (len(name) <= 4 and "\u4e00" <= name[0] <= "\u9fff") else None


def _is_closing(line: str) -> bool:
    """Whether the line above a name signs off, as "Happy gardening," does."""
    sign_off = _SIGN_OFF.match(line)
    return not sign_off["name"] if sign_off else line.endswith(",") and line.count(" ") < 5


def _is_author(name: str, author: str | None) -> bool:
    return bool(author) and name.casefold().split()[:1] == str(author).casefold().split()[:1]


def _is_prose(line: str) -> bool:
    return line.endswith((".", "!", "?", ":", "。")) and line.count(" ") >= 3 and not _FOOTER.match(line)
