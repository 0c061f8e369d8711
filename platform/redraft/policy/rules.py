"""The send policy. Nothing else decides whether a suggestion is sent."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from redraft.conf.schema import AnswerConfig
from redraft.policy.coverage import count_questions, names_a_speaker
from redraft.policy.escalation import EscalationDetector
from redraft.policy.evidence import Evidence
from redraft.policy.precedents import is_established_wording
from redraft.policy.proposal import Proposal
from redraft.policy.questions import asks_same_question
from redraft.policy.relevance import is_unfamiliar
from redraft.policy.subject import is_about_other_record
from redraft.slots.guard import ACTION
from redraft.slots.lexicon import Lexicon
from redraft.slots.scene import Held, Scene, Turn
from redraft.slots.template import split_template
from redraft.text.language import is_supported_language
from redraft.text.patterns import find_values
from redraft.text.similarity import embed_words
from redraft.text.tokens import words

ESCALATE, NOTHING_TO_ANSWER, NO_MATCH = "escalate", "nothing_to_answer", "no_match"
UNFAMILIAR, LOW_CONFIDENCE = "unfamiliar", "low_confidence"

_RIVALS = 6
_REPEAT_COSINE = 0.8
_MIN_VALUE_PROBABILITY, _MIN_NAME_PROBABILITY = 0.8, 0.95
_MIN_PRECEDENTS = 2  # one may be an exception, or a mistake


class Decision(NamedTuple):
    """`abstained` names the rule that stopped the reply, and is None if it may be sent."""

    abstained: str | None
    escalation: str | None = None  # the topic, where `abstained` is "escalate"


def _is_unfamiliar(evidence: Evidence) -> bool:
    return evidence.proposal.filled is not None and is_unfamiliar(evidence.proposal.scene)


def _is_in_unsupported_language(evidence: Evidence) -> bool:
    """The guard and the escalation detector cannot read it."""
    proposal = evidence.proposal
    reply = " ".join(proposal.filled.template.literals) if proposal.filled else proposal.suggestion.text
    message = proposal.scene.last_message
    names = {word for mention in message.mentions if mention.holders for word in words(mention.value.text)}
    return not (is_supported_language(reply) and is_supported_language(message.text, names))


def _has_wrong_record(evidence: Evidence) -> bool:
    scene, filled = evidence.proposal.scene, evidence.proposal.filled
    rests_on_record = filled and (scene.fresh_results() or any(value and value.record for value in filled.values))
    return bool(rests_on_record) and is_about_other_record(scene, evidence.records, evidence.lexicon)


def _needs_agent(evidence: Evidence) -> bool:
    # When most of the best candidates claim an action, one that seems not to is likely a wording the guard missed.
    claims = [ACTION in rival.candidate.needs for rival in evidence.proposal.rivals[:_RIVALS]]
    return bool(evidence.proposal.suggestion.needs) or sum(claims) > len(claims) / 2


def _has_uncertain_value(evidence: Evidence) -> bool:
    """Whether the slot model is unsure which of the conversation's values a slot takes."""
    filled = evidence.proposal.filled
    return filled is not None and any(
        probability < (_MIN_NAME_PROBABILITY if _is_typed_name(held, evidence.lexicon) else _MIN_VALUE_PROBABILITY)
        for held, probability in zip(filled.values, filled.probabilities, strict=True)
    )


def _is_typed_name(held: Held | None, lexicon: Lexicon) -> bool:
    """Nothing but its neighbouring words says whose name this is."""
    return bool(held and held.cue and held.value.kind == "name" and not lexicon.has_phrase(held.value.text))


def _is_repeated(evidence: Evidence) -> bool:
    """Whether the agent has already said this, in any wording, with the same values."""
    text, filled = evidence.proposal.suggestion.text, evidence.proposal.filled
    vector, values = embed_words(words(text)), [span.value.text for span in find_values(text)]
    values += filter(None, filled.fillings if filled else ())
    return any(
        all(value in earlier for value in values)
        and (text in earlier or float(embed_words(words(earlier)) @ vector) >= _REPEAT_COSINE)
        for earlier in evidence.proposal.scene.said_by("assistant")
    )


def _has_unseen_state(evidence: Evidence) -> bool:
    return bool(evidence.same_replies) and not evidence.same_states


def _lacks_precedent(evidence: Evidence) -> bool:
    proposal = evidence.proposal
    if proposal.filled:
        return sum(pair.exchange_count for pair in evidence.precedents) < _MIN_PRECEDENTS
    message = proposal.scene.last_message
    return bool(proposal.questions) and not any(asks_same_question(message, one) for one in proposal.questions)


def _is_partial_answer(evidence: Evidence) -> bool:
    filled = evidence.proposal.filled
    if filled and evidence.records and filled.template.slots:  # each question needs a value or a sentence of its own
        statement_count = sum(len(sentence.slots) or 1 for sentence in split_template(filled.template))
        if statement_count < count_questions(evidence.proposal.scene.last_message):
            return True
    return evidence.leaves_clause_uncovered()


def _has_unseen_wording(evidence: Evidence) -> bool:
    filled = evidence.proposal.filled
    return filled is not None and not is_established_wording(filled.template, evidence.proposal.hits)


# In order. Each stops a reply, and its name is then the answer's `abstained`.
RULES: Sequence[tuple[str, Callable[[Evidence], bool]]] = (
    (UNFAMILIAR, _is_unfamiliar),
    ("wrong_record", _has_wrong_record),
    ("needs_agent", _needs_agent),
    ("unsupported_language", _is_in_unsupported_language),
    ("uncertain_value", _has_uncertain_value),
    ("repeated", _is_repeated),
    ("unseen_state", _has_unseen_state),
    ("no_precedent", _lacks_precedent),
    ("partial_answer", _is_partial_answer),
    ("unseen_wording", _has_unseen_wording),
)


class SendPolicy:
    """Decides whether a request's first suggestion is sent without a person, whatever its source."""

    def __init__(self, config: AnswerConfig, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._threshold, self._escalation = config.threshold, EscalationDetector(config.escalate)

    def decide(self, scene: Scene | None, proposal: Proposal | None) -> Decision:
        """`scene` is None if the conversation awaits no reply, and `proposal` if there is no suggestion."""
        if scene is None:
            return Decision(NOTHING_TO_ANSWER)
        # Every message counts: a conversation that was once for a person stays with that person.
        messages = (_mask_known_names(turn, self._lexicon) for turn in reversed(scene.turns) if turn.role == "user")
        if topic := next(filter(None, map(self._escalation.find_topic, messages)), None):
            return Decision(ESCALATE, topic)
        if proposal is None:
            return Decision(UNFAMILIAR if self._lexicon.customers and is_unfamiliar(scene) else NO_MATCH)
        evidence = Evidence(proposal, self._lexicon)
        if name := next((name for name, stops_reply in RULES if stops_reply(evidence)), None):
            return Decision(name)
        # Last, so that it names only replies that a lower threshold would send.
        return Decision(LOW_CONFIDENCE if proposal.suggestion.confidence < self._threshold else None)


def _mask_known_names(message: Turn, lexicon: Lexicon) -> str:
    """A film called "Die Hard" and a customer called Sue are no reason to escalate."""
    text = message.text
    for mention in reversed(message.mentions):
        is_returned = any(held.record for held in mention.holders) or lexicon.has_phrase(mention.value.text)
        if (
            mention.value.kind == "name"
            and mention.value.text[0].isupper()
            and (is_returned or names_a_speaker(mention, message.text))
        ):
            text = f"{text[: mention.start]}it{text[mention.end :]}"
    return text
