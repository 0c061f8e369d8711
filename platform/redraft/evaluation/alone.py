"""Each generator as its paper measures it: on plain BM25's prototypes, with no matcher, guard or ranker."""

from collections.abc import Sequence
from dataclasses import replace

from redraft.batching import batches
from redraft.evaluation.cases import Case
from redraft.evaluation.measures import Measure, mean, perplexity
from redraft.evaluation.scoring import Output
from redraft.models.drafting import Draft, Drafter
from redraft.progress import track
from redraft.ranking.candidates import retrieved_drafts
from redraft.retrieval.search import Found, Search
from redraft.slots.chooser import Chooser
from redraft.slots.filling import fill_templates
from redraft.slots.guard import Guard
from redraft.slots.replies import Reply, read_reply

_HITS = 100


def plain_bm25(search: Search) -> Search:
    settings = {"hits": _HITS, "candidates": _HITS, "query_words": 0, "order": "search"}
    return replace(search, config=search.config.model_copy(update=settings), recall=None)


class Alone:
    def __init__(self, cases: Sequence[Case], search: Search, chooser: Chooser, guard: Guard) -> None:
        """The guard only tells the team's own values from slots, in the logged replies."""
        self.search, self._chooser = plain_bm25(search), chooser
        prompts = batches(case.prompt for case in track(cases, "Retrieving with BM25"))
        self.founds = [found for batch in prompts for found in self.search(batch)]
        self.logged = [read_reply(c.logged, found.scene, guard) for c, found in zip(cases, self.founds, strict=True)]

    def prototypes(self) -> list[Output]:
        return [self._output(found, [], False) for found in self.founds]

    def generated(self, drafter: Drafter) -> tuple[list[Output], dict[str, Measure]]:
        """Where a generator offers nothing, the prototype stays as it was."""
        drafter = with_one_prototype(drafter)
        drafts = [
            own for batch in batches(track(self.founds, f"Decoding with {drafter.name}")) for own in drafter(batch)
        ]
        measures = {}
        if size := drafter.settings.prototypes_per_item:
            measures["copied"] = mean(
                [
                    not own or any(own[0].template == prototype.template for prototype in found.prototypes[:size])
                    for own, found in zip(drafts, self.founds, strict=True)
                ]
            )
        return [self._output(found, own, size > 0) for found, own in zip(self.founds, drafts, strict=True)], measures

    def perplexity(self, drafter: Drafter) -> Measure:
        pairs, surprisals = zip(self.founds, self.logged, strict=True), []
        for batch in batches(pairs):
            scored = drafter.surprisals([found for found, _ in batch], [[logged] for _, logged in batch])
            surprisals += [own[0] if own else (0.0, 0) for own in scored]
        return perplexity(surprisals)

    def _output(self, found: Found, drafts: list[Draft], edited: bool) -> Output:
        prototypes = retrieved_drafts(found)[:1]
        if not prototypes:
            return Output()
        draft = (drafts or prototypes)[0]
        source = draft.prototype.template
        filled, prototype = fill_templates([draft.template, source], found.scene, self._chooser)
        text = Reply(draft.template, draft.values).text if draft.values else filled.text
        return Output(text, draft.template.indexed, prototype.text if edited else "")


def with_one_prototype(drafter: Drafter) -> Drafter:
    return replace(drafter, config=drafter.config.model_copy(update={"prototypes": 1}))
