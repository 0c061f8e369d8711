"""Who a conversation belongs to, and short stable digests."""

from collections.abc import Collection
from hashlib import blake2b
from itertools import accumulate

from redraft.conversations.schema import Conversation

# Without customer ids, one person may have written several conversations.
ANONYMOUS_CONVERSATIONS_PER_CUSTOMER = 3
_ANONYMOUS = "anonymous:"


def digest(*parts: object) -> str:
    return blake2b("\x1f".join(map(str, parts)).encode(errors="replace"), digest_size=8).hexdigest()


def _plain_texts(conversation: Conversation) -> list[str]:
    return [" ".join(message.content.lower().split()) for message in conversation.messages]


def content_digest(conversation: Conversation) -> str:
    """Equal for copies of one conversation, whatever their ids, case and spacing."""
    return digest(*_plain_texts(conversation))


def running_digests(conversation: Conversation) -> list[str]:
    """For each message, a digest of it and of all before it."""
    return list(accumulate(_plain_texts(conversation), digest, initial=""))[1:]


def customer_of(conversation: Conversation) -> str:
    """The stated customer, or else the user's name, or else the conversation itself, so that copies count once."""
    name = next((message.name for message in conversation.messages if message.role == "user" and message.name), None)
    return (conversation.customer or name or make_anonymous_customer(content_digest(conversation))).strip().casefold()


def make_anonymous_customer(conversation_label: str) -> str:
    return _ANONYMOUS + conversation_label


def is_anonymous(customer: str) -> bool:
    return customer.startswith(_ANONYMOUS)


def estimate_customers(identified_count: int, anonymous_count: int) -> float:
    return identified_count + anonymous_count / ANONYMOUS_CONVERSATIONS_PER_CUSTOMER


def count_customers(customers: Collection[str]) -> float:
    """How many people the distinct results of `customer_of` are taken to be."""
    anonymous_count = sum(map(is_anonymous, customers))
    return estimate_customers(len(customers) - anonymous_count, anonymous_count)


def compute_reply_id(conversation: Conversation, exchange_digest: str) -> str:
    """The same in every build that has this conversation. `exchange_digest` is the reply's, from `running_digests`."""
    return digest(conversation.id, exchange_digest)
