"""hits@1: how often a member ranks the logged reply first among 20."""

import random
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from redraft.evaluation.cases import Case
from redraft.evaluation.measures import Measure, mean
from redraft.models.drafting import RETRIEVAL, Draft, Drafter
from redraft.persona.memory import ProfileMemory
from redraft.progress import track
from redraft.ranking.candidates import make_candidates
from redraft.ranking.ranker import Ranker
from redraft.ranking.selection import Shortlister
from redraft.retrieval.search import Found
from redraft.slots.guard import Guard
from redraft.slots.replies import Reply, read_reply

DRAWS = 19
_TOGETHER = 8  # conversations scored in one call


class Contest:
    """Each turn's logged reply is last among its rivals, so that a tie is a miss."""

    def __init__(self, cases: Sequence[Case], founds: Sequence[Found], guard: Guard) -> None:
        rng, pool = random.Random(0), sorted({case.logged for case in cases})
        self._founds, self._replies = founds, list[list[Reply]]()
        for case, found in zip(track(cases, "Reading rival replies"), founds, strict=True):
            drawn = case.candidates or rng.sample(pool, min(DRAWS + 1, len(pool)))
            rivals = [text for text in drawn if text != case.logged][: len(case.candidates) or DRAWS]
            self._replies.append([read_reply(text, found.scene, guard) for text in (*rivals, case.logged)])

    def of_generator(self, drafter: Drafter) -> Measure:
        """By mean log-probability."""
        scores = []
        for start in track(range(0, len(self._founds), _TOGETHER), f"Ranking with {drafter.name}"):
            part = slice(start, start + _TOGETHER)
            scores += [
                [-total / size for total, size in own]
                for own in drafter.surprisals(self._founds[part], self._replies[part])
            ]
        return _hits(scores)

    def of_memory(self, memory: ProfileMemory) -> Measure:
        return _hits(
            [
                [] if found.recalled is None else memory.reply_vectors([r.template.words for r in own]) @ found.recalled
                for found, own in zip(self._founds, self._replies, strict=True)
            ]
        )

    def of_ranker(self, shortlister: Shortlister, ranker: Ranker) -> Measure:
        """All are given one source, so that the ranker has only their text to go by."""
        hits = []
        for found, replies in zip(track(self._founds, "Ranking with the ranker"), self._replies, strict=True):
            drafts = [
                Draft(r.template, RETRIEVAL, source, values=r.values)
                for source in found.prototypes[:1]
                for r in replies
            ]
            candidates = make_candidates(found, drafts, shortlister.chooser, shortlister.guard)
            if candidates:
                ((order, _),) = ranker.rank([ranker.matrix(shortlister.described(found, candidates).features)])
            hits.append(bool(candidates) and candidates[order[0]].draft is drafts[-1])
        return mean(hits)


def _hits(scores: Sequence[ArrayLike]) -> Measure:
    return mean([bool(len(own)) and own.argmax() == len(own) - 1 for own in map(np.asarray, scores)])
