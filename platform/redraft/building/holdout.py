"""Sets conversations aside for the ranker, which must learn from replies that nothing else was trained on."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from redraft.building.examples import Example, keep_stored
from redraft.conf.schema import HoldoutConfig
from redraft.conversations.identity import content_digest, customer_of, make_anonymous_customer
from redraft.conversations.schema import Conversation
from redraft.errors import DataError

MIN_CUSTOMERS = 12
MIN_REPLIES = 20
# A few equal conversations from nobody in particular are one, exported again. This many are different people.
_STOCK_EXCHANGE = 5


class Split(NamedTuple):
    training: list[Example]  # for the matcher and the generators
    ranking: list[Example]
    validation: list[Example]  # for calibration, and for the build's report


def oldest_first(conversations: Iterable[Conversation]) -> list[Conversation]:
    """Each conversation once. Those of one time, or of none, come in an order that depends on their content alone."""
    by_content: defaultdict[str, dict[object, Conversation]] = defaultdict(dict)
    for number, conversation in enumerate(conversations):
        label = number if conversation.id is None else (conversation.id, conversation.customer)
        by_content[content_digest(conversation)][label] = conversation
    ordered = {}
    for content, copies in by_content.items():
        for place, conversation in enumerate(copies.values()):
            if len(copies) >= _STOCK_EXCHANGE and customer_of(conversation) == make_anonymous_customer(content):
                conversation = conversation.model_copy(
                    update={"customer": make_anonymous_customer(f"{content} {place}")}
                )
            when = conversation.time.timestamp() if conversation.time else float("-inf")
            ordered[when, content, customer_of(conversation), *conversation.tags] = conversation
    return [ordered[key] for key in sorted(ordered)]


def check_enough(conversations: Sequence[Conversation]) -> None:
    answered = [(c, replies) for c in conversations if (replies := c.count_replies())]
    customers, replies = len({customer_of(c) for c, _ in answered}), sum(replies for _, replies in answered)
    if customers < MIN_CUSTOMERS or replies < MIN_REPLIES:
        raise DataError(
            f"too little to learn from: {replies} replies to {customers} customers, where at least {MIN_REPLIES} "
            f"replies to {MIN_CUSTOMERS} customers are needed. Add logs, or give curated answers with --faq."
        )


def split(examples: Sequence[Example], config: HoldoutConfig) -> Split:
    """Holds out the newest conversations, less any reply that an earlier conversation has in the very same context."""
    conversations = [list(group) for _, group in groupby(examples, lambda example: id(example.conversation))]
    wanted, held = min(config.share * len(examples), config.max_replies), list[list[Example]]()
    count = 0
    while len(held) < 4 or (count < wanted and len(held) < len(conversations)):
        held.append(conversations.pop())
        count += len(held[-1])
    training = [example for conversation in conversations for example in conversation]
    if len(keep_stored(training)) < MIN_REPLIES // 2:
        raise DataError(
            "too little to learn from: almost no sentence of these logs was said to enough customers to be stored "
            "(scrub.min_customers; three conversations without a customer id count as one customer). Add logs or "
            "customer ids, or give curated answers with --faq. If the logs are public, set scrub.public_logs=true."
        )
    seen = {example.exchange for example in training}
    parts: list[list[Example]] = []
    for part in ([c for i, c in enumerate(held) if i % 4], held[::4]):
        examples = [example for conversation in part for example in conversation]
        # Logs of a few stock exchanges have nothing new to hold out, and there repeats are what requests will be.
        new = [example for example in examples if example.exchange not in seen]
        parts.append(new if len(new) >= len(examples) / 4 else examples)
        seen |= {example.exchange for example in new}
    return Split(training, *parts)
