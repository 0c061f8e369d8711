"""Finds the few standing facts that matter to a conversation."""

from collections.abc import Sequence

from redraft.conf.schema import EmbeddedConfig, OpenSearchConfig
from redraft.conversations.schema import Conversation, Message
from redraft.knowledge.table import COMMON, FactTable, owner_term, search_terms
from redraft.retrieval.backends import open_index
from redraft.retrieval.index import Documents, Query

_MESSAGES, _MESSAGE_CHARS, _TERMS = 4, 2000, 64  # of a conversation's end
_COMMON_TERMS = 4  # a search costs as much as its terms have records, so only the rarest few of these are used
_NEAR_BEST = 0.6  # a record that scores under this share of the best is about something else
_OWNED_ANYWAY = 1e-3  # "where is my order?" names no record, and still finds the customer's own


class KnowledgeBase:
    def __init__(self, facts: FactTable, index: EmbeddedConfig | OpenSearchConfig, name: str, records: int) -> None:
        terms, owners = (facts.table[column].to_pylist() for column in ("terms", "owner"))
        self.index = open_index(index, name, Documents(context=terms, reply=owners, tags=owners))
        self._facts, self._records, self._is_owned, self._common = facts, records, bool(owners[0]), facts.common_terms()

    def informed(self, prompts: Sequence[Conversation]) -> list[Conversation]:
        """Each prompt, with the records that it may be told and that bear on it added to its facts."""
        return list(map(self._with, prompts, self._rows([(prompt.customer, prompt.messages) for prompt in prompts])))

    def informed_throughout(self, logged: Conversation) -> Conversation:
        """A logged conversation, with what each of its replies would have been given."""
        found = self._rows([(logged.customer, logged.messages[:position]) for position in logged.reply_positions()])
        return self._with(logged, list(dict.fromkeys(row for rows in found for row in rows)))

    def _with(self, conversation: Conversation, rows: Sequence[int]) -> Conversation:
        return conversation.model_copy(update={"facts": [*conversation.facts, *map(self._facts.record, rows)]})

    def _rows(self, asks: Sequence[tuple[str | None, Sequence[Message]]]) -> list[list[int]]:
        found = self.index.search([self._query(*ask) for ask in asks])
        return [[hit.row for hit in hits if hit.score >= _NEAR_BEST * hits[0].score] for hits in found]

    def _query(self, customer: str | None, messages: Sequence[Message]) -> Query:
        spoken = [message for message in messages[-2 * _MESSAGES :] if message.role in ("user", "assistant")]
        boosts: dict[str, float] = {}
        for age, message in enumerate(reversed(spoken[-_MESSAGES:])):
            for term in reversed(search_terms(message.content[-_MESSAGE_CHARS:])):
                boosts.setdefault(term, 1.0 if age else 2.0)
        by_rarity = sorted([*boosts][:_TERMS], key=lambda term: self._common.get(term, COMMON))
        kept = sum(term not in self._common for term in by_rarity) + _COMMON_TERMS
        wanted = {term: boosts[term] for term in by_rarity[:kept]}
        if not self._is_owned:
            return Query(self._records, wanted)
        # No record has an empty owner, so a request without a customer finds nothing.
        owner = owner_term(customer or "")
        return Query(self._records, wanted, {owner: _OWNED_ANYWAY}, [owner])
