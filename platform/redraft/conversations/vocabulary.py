"""The words that exports use for roles and for yes and no. All are compared as `key`s."""

import re
import unicodedata
from functools import lru_cache


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


CUSTOMER_ROLES = word_set(
    "user customer human client enduser requester visitor contact lead guest caller buyer shopper patient prompter"
    " usr inbound incoming in received customermessage 用户 客户 顾客 访客 买家 kunde cliente usuario utilisateur"
)
AGENT_ROLES = word_set(
    "assistant agent gpt chatgpt bot chatbot ai model support supportagent supportteam staff admin administrator"
    " operator teammate team rep representative advisor adviser helpdesk company seller employee moderator csr"
    " customersupport customerservice liveagent humanagent virtualagent bard bing claude outbound outgoing out sent"
    " lightagent agentreply agentbot aiagent virtualassistant 客服 坐席 助手 机器人 卖家 agente soporte mitarbeiter"
)
TOOL_ROLES = word_set("tool function observation functionresponse toolresponse toolresult ipython")
TOOL_CALL_ROLES = word_set("functioncall toolcall")
SYSTEM_ROLES = word_set("system developer 系统")
SYSTEM_TYPES = word_set("systemmessage systemevent systemnotice systemnotification activity 系统消息")
AUTOMATIC_ROLES = word_set(
    "automation trigger autoreply autoresponder autoresponse autoack automated automatic auto workflow rule lineitem"
)
NOTE_ROLES = word_set(
    "note notes private internal privatenote internalnote privatecomment internalcomment agentnote staffnote"
    " whisper 备注 内部 内部备注"
)
YES = word_set("true yes y t 1 10 x checked ✓ ✔ ✅ ☑ 是 wahr vrai verdadero ja oui si sí")  # "10" is the key of 1.0
NO = word_set("false no n f 0 00 unchecked 否 falsch faux falso nein non")

_PLACEHOLDERS = word_set(
    "0 unknown anonymous anon none null nil nan na undefined deleted deleteduser redacted noreply 匿名"
)
_NOT_NAMES = CUSTOMER_ROLES | AGENT_ROLES | TOOL_ROLES | SYSTEM_ROLES | AUTOMATIC_ROLES | _PLACEHOLDERS
_NOT_NAMES -= {"claude", "bing"}  # these are people's names too
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z]+")
_NULLS = word_set("null none nil nan nat na")
_BOT_WORD = re.compile("(?:chat|slack|support|help|answer|auto|agent|service)?bot|autoresponder|automation|system")
_BOT_FLAG = re.compile("(?:sender|author|from|user)?(?:is|from)?(?:bot|system)(?:message|generated)?")
_ADDRESS = re.compile(r"[^\s<>\"',;:]{1,64}@[^\s<>\"',;]{1,255}")
_SIDES = {
    word: side
    for side, words in {
        "user": CUSTOMER_ROLES,
        "assistant": AGENT_ROLES,
        "tool": TOOL_ROLES,
        "system": SYSTEM_ROLES,
        "call": TOOL_CALL_ROLES,
        "automatic": AUTOMATIC_ROLES | SYSTEM_TYPES,
        "note": NOTE_ROLES,
    }.items()
    for word in words
}
# Sides whose messages are left out, with the reason that is reported.
LEFT_OUT = {"note": "private note", "automatic": "automatic message", "call": "tool call"}
LEFT_OUT |= {"draft": "draft or unpublished", "deleted": "archived or deleted"}


@lru_cache(maxsize=4096)
def key(label: str) -> str:
    """A header or a role word without its case, spaces and punctuation: `Ticket ID` and `ticket_id` are one."""
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKC", label).casefold())


def split_words(name: str) -> list[str]:
    """`senderIsBot` and `sender.is_bot` both give sender, is, bot."""
    return [key(word) for word in _WORD.findall(name)]


def normalize_value(text: str) -> str:
    """The `key` of a flag or status. `2.0` is `2`, a null is "", and a check mark or `-1` stays as it is."""
    text = text.strip()[:200]
    if text[:1] == "-" and text[1:].isdigit():
        return text
    value = key(text.removesuffix(".0")) or text.strip("-\ufe0f")
    return "" if value in _NULLS or text == "\\N" else value


def is_machine_name(label: str) -> bool:
    """True for `HelperBot`, `Acme System` and `bot@acme.example`; false for `Talbot`."""
    return any(map(_BOT_WORD.fullmatch, split_words(label[:100].partition("@")[0])))


def is_machine_flag(name: str, text: str) -> bool:
    """Whether the field `name`, with the value `text`, says that a bot or the system wrote a message."""
    value = normalize_value(text)
    if key(name) == "botid":  # Slack's ids; elsewhere the field names the bot that a customer writes to
        return re.fullmatch("B[A-Z0-9]{2,}", text) is not None
    return value in YES and _BOT_FLAG.fullmatch(key(name)) is not None


def is_system_type(text: str) -> bool:
    return key(text) in SYSTEM_TYPES or key(text) in ("system", "系统")


def side_of(word: str) -> str | None:
    """A native role or a key of `LEFT_OUT`, if this is a usual role word."""
    return _SIDES.get(key(word))


def real_name(label: str | None) -> str | None:
    """The label if it names someone, and None if it is a role word or a placeholder."""
    name = (label or "").strip()
    return None if name in ("", "-", "?") or key(name) in _NOT_NAMES else name


def identity(label: str | None) -> str | None:
    """One spelling for one person: `Ana <ANA@x.org>` is `ana@x.org`, and `ANA  Ruiz` is `ana ruiz`."""
    name = real_name(label)
    if name is None:
        return None
    address = _ADDRESS.search(name) if "@" in name else None
    return " ".join((address[0] if address else name).casefold().split())
