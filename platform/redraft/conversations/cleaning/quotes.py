"""Quoted threads and mail headers in a plain-text body."""

import re
from itertools import islice

# An attribution is a line such as "On Mon, 2 Mar 2026, Ana <ana@x.org> wrote:".
_WROTE = re.compile(r"(?:wrote|schrieb[^\n:]{0,120}|a écrit|escribió|escreveu|ha scritto|写道) ?[:：][ -]*")
_ON = re.compile(r"(?:^|(?<=[.!?] ))[ -]*(?:On |Am |Le |El |Em |Il |在)", re.MULTILINE)
_WHEN_OR_WHO = re.compile(r"\d{4}|\d[:/]\d|@")
_MAX_ATTRIBUTION = 300
_MAX_ATTRIBUTION_CANDIDATES = 200  # each match of `_WROTE` costs a scan of `_MAX_ATTRIBUTION` characters

_HEADER = r"\*?(?:From|To|Cc|Sent|Date|Subject|Von|An|Gesendet|Betreff|De|Envoyé|发件人|收件人|发送时间|主题) ?[:：]"
_MAIL_HEADER = r"\*?(?:Sent|Subject|Gesendet|Betreff|Envoyé|发送时间|主题) ?[:：]"  # a timetable has From and To too
_THREAD_START = re.compile(
    r"^ {0,8}(?:[-_=]{2,80} ?(?:Original|Forwarded|Previous|Ursprüngliche|原始邮件|Message d'origine)"
    r"|Begin forwarded message:"
    r"|(?:[_-]{5,200}\s{1,4})?\*?(?:From|Von|De|发件人) ?[:：]"
    rf"(?:(?=.{{0,200}}@).*\n{_HEADER}|.*\n(?:{_HEADER}.*\n){{0,3}}{_MAIL_HEADER}))",
    re.MULTILINE | re.IGNORECASE,
)
_REPLY_ABOVE = re.compile(r"^.{0,60}(?:reply|write|type).{0,20} above this line.{0,40}$", re.MULTILINE | re.IGNORECASE)
_TOP_HEADERS = re.compile(
    rf"(?:{_HEADER}.*\n){{0,6}}(?:Subject|Betreff|主题|Re|RE|Fwd?|FW) ?[:：].*\n(?:{_HEADER}.*\n){{0,6}}"
)
# A quoted line, with the rest of its sentence if a mail program wrapped that onto a line of its own.
_QUOTED_LINE = re.compile(r"^ {0,3}>(?:[ >].*|[^\W\d].*)?(?:(?<![.!?])\n[a-z].*)?(?:\n|\Z)", re.MULTILINE)
_BLANK_LINES = re.compile(r"\n{3,}")


def without_subject(text: str, subject: str = "") -> str:
    """Removes mail headers, or a repeat of the ticket's subject, from the top of a body."""
    if headers := _TOP_HEADERS.match(text):
        return text[headers.end() :].strip()
    first, _, rest = text.partition("\n")
    return rest.strip() if rest and subject and first.strip() == subject else text


def without_quotes(text: str) -> str:
    """Keeps what was written above a quoted thread, and between or below lines quoted with `>`."""
    original = text
    if "this line" in text.lower() and (marker := _REPLY_ABOVE.search(text)):
        text = text[: marker.start()].strip() or text[marker.end() :]
    if ":" in text or "：" in text or "--" in text:
        if start := _THREAD_START.search(text):
            text = text[: start.start()]
        text = _without_attribution(text)
    if ">" in text and "\n" in text:
        text = _QUOTED_LINE.sub("", text)
    return text if text == original else _BLANK_LINES.sub("\n\n", text).strip()


def _without_attribution(text: str) -> str:
    """Removes the first attribution and, unless `>` shows which lines are quoted, everything after it."""
    for wrote in islice(_WROTE.finditer(text), _MAX_ATTRIBUTION_CANDIDATES):
        start = _attribution_start(text, wrote.start())
        is_marked = text[wrote.end() : wrote.end() + 10].lstrip().startswith(">")
        if start is not None and is_marked:
            return text[:start] + text[wrote.end() :]
        ends_line = text[wrote.end() : wrote.end() + 1] in ("", "\n")
        if (
            start is not None
            and _WHEN_OR_WHO.search(text, start, wrote.end())
            and (ends_line or _ON.match(text, start))
        ):
            return text[:start]
    return text


def _attribution_start(text: str, end: int) -> int | None:
    """It may run on from the sentence before it, or be wrapped over two lines."""
    *earlier, line = text[max(0, end - _MAX_ATTRIBUTION) : end].split("\n")
    if openings := list(_ON.finditer(line)):
        return end - len(line) + openings[-1].start()
    if earlier and _ON.match(earlier[-1]) and not earlier[-1].endswith((".", "!", "?")):
        return end - len(line) - len(earlier[-1]) - 1
    return end - len(line) if len(line) < 100 and ". " not in line and (earlier or "@" in line) else None
