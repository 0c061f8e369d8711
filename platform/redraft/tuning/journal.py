"""The trials of a search. A search that is run again replays them, and their stages make that quick."""

import json
from dataclasses import dataclass, field

from redraft.errors import ConfigError
from redraft.progress import console
from redraft.tuning.space import Point, as_override
from redraft.tuning.study import EFFORTS, Score, Study


@dataclass
class Trial:
    number: int
    point: Point
    scores: dict[int, Score] = field(default_factory=dict)  # by effort
    error: str | None = None

    @property
    def first_look(self) -> Score | None:
        return self.scores.get(EFFORTS[0])

    @property
    def final(self) -> Score | None:
        return self.scores.get(EFFORTS[-1])

    @property
    def outcome(self) -> str:
        return f"failed: {self.error}" if self.error else "finished" if self.final else "stopped early"


class Journal:
    def __init__(self, study: Study) -> None:
        self._study, self._place = study, study.base.workspace.get_journal_path(study.key)
        self.earlier: list[Point] = json.loads(self._place.read_bytes()) if self._place.is_file() else []
        self.default = study.space.default_point()
        self.trials: list[Trial] = []

    def begin(self, point: Point) -> Trial:
        self.trials.append(Trial(len(self.trials) + 1, point))
        points = [trial.point for trial in self.trials]
        self._place.write_bytes(json.dumps([*points, *self.earlier[len(points) :]]).encode())
        return self.trials[-1]

    def record(self, trial: Trial, effort: int, score: Score) -> None:
        trial.scores[effort] = score
        settings = " ".join(as_override(*entry) for entry in trial.point.items())
        look = "in full" if trial.final else "at a first look"
        console.print(f"Trial {trial.number}, {look}: F1 {score.f1:.2f} in {score.latency_ms:.1f} ms, with {settings}")

    def fail(self, trial: Trial, error: str) -> None:
        trial.error = error
        console.print(f"Trial {trial.number} failed: {error}")

    def ranked(self) -> list[Trial]:
        """Best first. Scores compare only at one effort, so finished trials come before the others."""

        def merit(trial: Trial) -> tuple[bool, bool, int, float]:
            if not trial.scores:
                return False, False, 0, 0.0
            effort, score = max(trial.scores.items())
            return not trial.error, self._study.is_fast_enough(score), effort, self._study.objective(score)

        return sorted(self.trials, key=merit, reverse=True)

    def best(self) -> Trial:
        usable = [trial for trial in self.ranked() if trial.scores and not trial.error]
        if not usable:
            errors = [trial.error for trial in self.trials if trial.error]
            raise ConfigError(f"no trial succeeded: {errors[0] if errors else 'the time ran out; give more --minutes'}")
        score = max(usable[0].scores.items())[1]
        if not self._study.is_fast_enough(score):
            raise ConfigError(f"no trial answers within --max-latency; the fastest took {score.latency_ms:.1f} ms")
        return usable[0]
