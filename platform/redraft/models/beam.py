"""One batched beam search for every generator."""

from dataclasses import dataclass
from heapq import nlargest
from itertools import groupby

import torch

from redraft.core.deadline import check_deadline
from redraft.models.generator import Generator, Hypothesis, State
from redraft.models.vocabulary import END, PAD, START, UNK

_IMPOSSIBLE = -1e9


@dataclass(frozen=True)
class BeamSearch:
    beam: int
    max_length: int
    keep: int = 1  # the length of the N-best lists
    length_penalty: float = 1.0  # hypotheses are ordered by log-probability over length to this power
    per_length: int | None = None  # the most hypotheses of one length in a list, which short ones would otherwise fill
    sample: bool = False  # with a beam of one, draws each token; totals then mean nothing

    @torch.no_grad()
    def __call__(self, model: Generator, state: State) -> list[list[Hypothesis]]:
        """Each source's finished hypotheses, best first. One that reaches `max_length` is dropped, never cut."""
        size, device = len(state.condition_bd), model.device
        finished: list[list[Hypothesis]] = [[] for _ in range(size)]
        banned = [PAD, START, END] if model.writes_unknown else [PAD, UNK, START, END]
        sources, settled_b = list(range(size)), torch.zeros(size, dtype=torch.bool, device=device)
        tokens_bkt = torch.full((size, 1, 1), START, device=device)
        scores_bk = torch.zeros(size, 1, device=device)
        for length in range(self.max_length + 1):
            check_deadline()
            step, state = model.decode(tokens_bkt[:, :, -1:], state)
            totals_bkv = scores_bk[:, :, None] + model.log_probabilities(step, state)
            if self.sample:
                totals_bkv -= torch.empty_like(totals_bkv).exponential_().log()  # Gumbel noise
            ended_bk = totals_bkv[:, :, END].clone()
            totals_bkv[:, :, banned] = _IMPOSSIBLE
            scores_bk, choices_bk = totals_bkv.flatten(1).topk(min(self.beam, totals_bkv.shape[2]), dim=1)
            if length or model.may_write_nothing:
                for row, k in (ended_bk >= scores_bk[:, -1:].clamp(min=_IMPOSSIBLE / 2)).nonzero().tolist():
                    finished[sources[row]].append(Hypothesis(tokens_bkt[row, k, 1:].tolist(), float(ended_bk[row, k])))
                settled_b |= ended_bk.amax(dim=1) >= scores_bk[:, 0]  # ending beat going on

            parents_bk, next_bk = choices_bk // totals_bkv.shape[2], choices_bk % totals_bkv.shape[2]
            tokens_bkt = torch.cat([tokens_bkt.take_along_dim(parents_bk[:, :, None], 1), next_bk[:, :, None]], dim=2)
            state = state.follow(parents_bk)
            going = [
                row
                for row, (settled, total) in enumerate(zip(settled_b.tolist(), scores_bk[:, 0].tolist(), strict=True))
                if not settled or self._wants_more(finished[sources[row]], Hypothesis([PAD] * (length + 1), total))
            ]
            if not going:
                break
            if len(going) < len(sources):
                going_b = torch.tensor(going, device=device)
                state, sources = state.keep(going_b), [sources[row] for row in going]
                tokens_bkt, scores_bk, settled_b = tokens_bkt[going_b], scores_bk[going_b], settled_b[going_b]
        return list(map(self._listed, finished))

    def _listed(self, finished: list[Hypothesis]) -> list[Hypothesis]:
        by_length = groupby(finished, lambda hypothesis: len(hypothesis.tokens))
        kept = [one for _, same in by_length for one in nlargest(self.per_length or self.keep, same, self._score)]
        return nlargest(self.keep, kept, self._score)

    def _wants_more(self, finished: list[Hypothesis], best_unfinished: Hypothesis) -> bool:
        """Whether to go on although ending once beat going on: for a list, or since a longer reply may overtake."""
        if len(finished) < (self.beam if self.length_penalty > 1 else 1):
            return True
        if self.keep == 1:  # under a strong length penalty, waiting for every reply that might overtake ends in a loop
            return False
        listed = self._listed(finished)
        return len(listed) < self.keep or self._score(best_unfinished) > self._score(listed[-1])

    def _score(self, hypothesis: Hypothesis) -> float:
        return float(hypothesis.total / (len(hypothesis.tokens) + 1) ** self.length_penalty)
