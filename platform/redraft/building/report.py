"""What a build says of its model at the end."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from pydantic import BaseModel, Field

from redraft.building.lists import Trial
from redraft.conf.schema import Config
from redraft.policy.proposal import propose_logged_reply
from redraft.policy.rules import SendPolicy
from redraft.ranking.selection import Ranked
from redraft.slots.lexicon import Lexicon


class MemberReport(BaseModel):
    wins: float  # share of validation turns
    gain: float  # in mean IDF-weighted F1, over the best that the others offered


class ValidationReport(BaseModel):
    turns: int
    f1: float  # IDF-weighted, of the first suggestion
    answered: float
    close: float | None  # of those answered
    generators: dict[str, MemberReport]

    def lines(self) -> Iterator[str]:
        for name, member in self.generators.items():
            yield f"The {name} wins {member.wins:.0%} of validation turns, for {100 * member.gain:+z.1f} points of F1."
        close = "" if self.close is None else f", and {self.close:.0%} of those were close to the agent's reply"
        yield f"It would answer {self.answered:.0%} of {self.turns:,} validation turns{close}."


class BuildReport(BaseModel):
    conversations: int = 0
    replies: int = 0
    trained_on: int = 0  # the newest replies, which the models learned from; all are indexed
    skipped: dict[str, int] = {}  # records of the logs, by reason
    blanked: int = 0  # replies that lost a value from outside their conversation
    shortened: int = 0  # replies that lost some or all of their sentences to the storage rule
    faq_entries: int = 0
    facts: int = 0
    untrained: list[str] = []  # generators that had nothing to learn from
    idle: list[str] = []  # and those that were trained, and gained nothing
    validation: ValidationReport | None = None
    state: str | None = Field(None, exclude=True)  # its location, which is not part of the model's files

    def lines(self) -> Iterator[str]:
        for reason, count in self.skipped.items():
            yield f"Skipped {count:,}: {reason}."
        if self.faq_entries:
            yield f"{self.faq_entries:,} FAQ entries are kept word for word."
        if self.facts:
            yield f"{self.facts:,} records make the knowledge base."
        if self.replies:
            yield f"Learned from {self.replies:,} replies in {self.conversations:,} conversations."
            if self.trained_on < self.replies:
                yield f"All are indexed, and the models trained on {self.trained_on:,}; corpus.max_replies sets that."
            yield f"Blanked values in {self.blanked:,} replies, for privacy; --faq keeps answers whole."
            if self.shortened:
                yield f"Removed sentences that too few customers got from {self.shortened:,} replies."
        for name in self.untrained:
            yield f"The {name} is left out: too few replies are short and alike enough to train it."
        if self.validation:
            yield from self.validation.lines()
        for name in self.idle:
            yield f"The {name} is left out of serving, since it gains nothing."
        if self.state:
            yield f"It uses the state at {self.state}."


def validate(
    trials: Sequence[Trial],
    rankings: Sequence[list[Ranked]],
    turns: int,
    generators: Sequence[str],
    config: Config,
    lexicon: Lexicon,
) -> ValidationReport:
    policy = SendPolicy(config.answer, lexicon)
    total, closes, wins, gains = 0.0, [], dict.fromkeys(generators, 0), dict.fromkeys(generators, 0.0)
    for trial, ranked in zip(trials, rankings, strict=True):
        grades = {
            candidate.text: grade for candidate, grade in zip(trial.shortlist.candidates, trial.grades, strict=True)
        }
        best = ranked[0].candidate
        total += grades[best.text].f1
        scene = trial.found.scene
        if not policy.decide(scene, propose_logged_reply(scene, ranked, trial.found.hits)).abstained:
            closes.append(grades[best.text].is_close(config.rank.close_f1))
        if best.draft.by in wins:
            others = (grades[rival.candidate.text].f1 for rival in ranked if rival.candidate.draft.by != best.draft.by)
            wins[best.draft.by] += 1
            gains[best.draft.by] += grades[best.text].f1 - next(others, 0.0)
    return ValidationReport(
        turns=turns,
        f1=total / turns,
        answered=len(closes) / turns,
        close=fmean(closes) if closes else None,
        generators={name: MemberReport(wins=wins[name] / turns, gain=gains[name] / turns) for name in generators},
    )
