"""Real candidate lists for held-out replies, graded against what the agent sent."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile
from typing import NamedTuple

import numpy as np

from redraft.batching import batches
from redraft.building.examples import Example
from redraft.conversations.schema import Conversation
from redraft.models.drafting import RETRIEVAL, Draft, Drafter
from redraft.progress import track
from redraft.ranking.candidates import make_candidates
from redraft.ranking.grading import Grade, Grader
from redraft.ranking.ranker import GradedList
from redraft.ranking.selection import Shortlist, Shortlister
from redraft.retrieval.search import Found, Search
from redraft.slots.lexicon import Lexicon
from redraft.text.tokens import STOP_WORDS, words

_WITHOUT_ANSWERS = 10  # one list in this many is also shown with its right answers removed
_OFF_TOPIC = 12  # and one prompt in this many with its subject changed
_NEGATIVES = 3
_SUBJECTS = "kayak violin lantern saddle compost quilt telescope beehive pottery glacier harpoon tapestry".split()
_WORTHLESS = Grade(0.0, 0.0, wrong_value=False)


class Trial(NamedTuple):
    found: Found
    shortlist: Shortlist
    grades: list[Grade]
    logged: Sequence[str] = ()


@dataclass
class ListMaker:
    search: Search
    drafters: Sequence[Drafter]
    shortlister: Shortlister
    close_f1: float

    def trials(self, prompts: Sequence[tuple[Conversation, str]], description: str) -> Iterator[Trial]:
        """From prompts with their logged replies. A prompt that finds nothing has no trial."""
        for batch in batches(track(prompts, description)):
            founds = self.search([prompt for prompt, _ in batch])
            shortlists = self.shortlister(founds, [drafter(founds) for drafter in self.drafters])
            for found, shortlist, (_, logged) in zip(founds, shortlists, batch, strict=True):
                if shortlist:
                    grader = Grader(logged, found.scene, self.search.lexicon, self.shortlister.statistics)
                    yield Trial(found, shortlist, list(map(grader, shortlist.candidates)), words(logged))

    def graded(self, trial: Trial) -> GradedList:
        columns = trial.shortlist.features
        merits = np.array([grade.merit for grade in trial.grades], np.float32)
        close = np.array([grade.is_close(self.close_f1) for grade in trial.grades])
        features, wordings = (
            np.stack(list(columns.values()), axis=1),
            [words(c.text) for c in trial.shortlist.candidates],
        )
        return GradedList(tuple(columns), features, merits, close, wordings, trial.logged)

    def real_lists(self, examples: Sequence[Example], description: str) -> list[GradedList]:
        """Some come a second time, without their right answers."""
        lists = []
        for number, trial in enumerate(self.trials(prompts_of(examples), description)):
            lists.append(self.graded(trial))
            wrong = [i for i, grade in enumerate(trial.grades) if not grade.is_close(self.close_f1)]
            if number % _WITHOUT_ANSWERS == 0 and 0 < len(wrong) < len(trial.grades):
                shortlist = self.shortlister.described(trial.found, [trial.shortlist.candidates[i] for i in wrong])
                lists.append(self.graded(Trial(trial.found, shortlist, [trial.grades[i] for i in wrong])))
        return lists

    def hopeless_lists(self, examples: Sequence[Example], seed: int) -> list[GradedList]:
        """With little or nothing good in them, so that the best of a bad lot earns no confidence."""
        # Having a record about the customer's order does not answer all that a tool was needed for.
        unaided = [
            (_before_tools(p), logged)
            for p, logged in prompts_of(examples)
            if p.facts and p.messages[-1].role == "tool"
        ]
        lists = list(map(self.graded, self.trials(unaided, "Drafting without tools")))

        rng, vocabulary = random.Random(seed), [word for word in self.search.lexicon.words if word not in STOP_WORDS]
        sample = rng.sample(prompts_of(examples), max(len(examples) // _OFF_TOPIC, min(len(examples), 40)))
        changed = [(other, "") for prompt, _ in sample if (other := _off_topic(prompt, vocabulary, rng))]
        openings = [prompt for prompt, _ in prompts_of(examples) if len(prompt.messages) == 1]
        changed += [
            (other, "") for prompt in openings[::2] if (other := _on_a_new_subject(prompt, self.search.lexicon))
        ]
        for trial in self.trials(changed, "Drafting for off-topic messages"):
            lists.append(self.graded(trial._replace(grades=[_WORTHLESS] * len(trial.grades))))
        return lists

    def sampled_lists(self, examples: Sequence[Example], seed: int) -> list[GradedList]:
        """Each has the logged reply, graded one, and a few random replies, graded zero."""
        rng, lists = random.Random(seed), []
        for batch in batches(track(examples, "Sampling negatives")):
            for example, found in zip(batch, self.search([prompt for prompt, _ in prompts_of(batch)]), strict=True):
                if not found.prototypes:
                    continue
                templates = [example.template, *(rng.choice(examples).template for _ in range(_NEGATIVES))]
                drafts = [Draft(template, RETRIEVAL, found.prototypes[0]) for template in templates]
                candidates = make_candidates(found, drafts, self.shortlister.chooser, self.shortlister.guard)
                grades = [Grade(1.0, 1.0, wrong_value=False), *[_WORTHLESS] * (len(candidates) - 1)]
                lists.append(self.graded(Trial(found, self.shortlister.described(found, candidates), grades)))
        return lists


def prompts_of(examples: Sequence[Example]) -> list[tuple[Conversation, str]]:
    return [(example.conversation.prompt_before(example.position), example.logged) for example in examples]


def _before_tools(prompt: Conversation) -> Conversation:
    kept = list(dropwhile(lambda message: message.role == "tool", reversed(prompt.messages)))
    return prompt.model_copy(update={"messages": kept[::-1]})


def _off_topic(prompt: Conversation, vocabulary: list[str], rng: random.Random) -> Conversation | None:
    """The same prompt, with each content word of its last message swapped for a random or an unknown one."""
    *earlier, last = prompt.messages
    said = words(last.content)
    if last.role != "user" or STOP_WORDS.issuperset(said) or not vocabulary:
        return None
    swapped = [
        word if word in STOP_WORDS else rng.choice([rng.choice(vocabulary)] * 2 + [f"q{word}q"]) for word in said
    ]
    return prompt.model_copy(update={"messages": [*earlier, last.model_copy(update={"content": " ".join(swapped)})]})


def _on_a_new_subject(opening: Conversation, lexicon: Lexicon) -> Conversation | None:
    """A first message in the usual wording, about something that the logs never met."""
    (message,) = opening.messages
    subjects = [word for word in message.content.rstrip(".?!").split() if word.islower() and word not in STOP_WORDS]
    subjects = sorted((word for word in subjects if word in lexicon.words), key=lexicon.words.__getitem__)
    new = (word for word in _SUBJECTS[len(message.content) % len(_SUBJECTS) :] if word not in lexicon.words)
    content = message.content
    for old, word in zip(subjects[: (len(subjects) + 1) // 2], new, strict=False):
        content = content.replace(old, word)
    changed = opening.model_copy(update={"messages": [message.model_copy(update={"content": content})]})
    return changed if content != message.content else None
