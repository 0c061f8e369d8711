"""Runs a study's trials on Ray Tune: Optuna proposes them, and ASHA stops the poor ones after a first look."""

import io
import secrets
import tempfile
from contextlib import nullcontext, redirect_stdout
from dataclasses import replace
from functools import cache, partial
from typing import Any

import optuna
import ray
from ray import tune
from ray.tune.experiment import Trial as TuneTrial
from ray.tune.schedulers import ASHAScheduler
from ray.tune.search.optuna import OptunaSearch

from redraft.building.build import stage_settings
from redraft.building.compute import Compute
from redraft.errors import RedraftError
from redraft.tuning.journal import Journal, Trial
from redraft.tuning.space import Point, Space
from redraft.tuning.space_file import Dimension
from redraft.tuning.study import EFFORTS, Score, Study
from redraft_actors.cluster import quieten
from redraft_actors.compute import open_compute
from redraft_actors.room import Room

_RANDOM_TRIALS = 6  # before Optuna models the results
_MOST_AT_ONCE = 32  # an autoscaler may have no limit


def run_search(study: Study, room: Room, trials: int | None, minutes: float | None) -> Journal:
    """It ends at whichever budget is spent first."""
    quieten("ray.tune", "ray.air")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    journal, train, seed = Journal(study), study.widest, study.base.config.seed
    resources: dict[str, float]
    if study.trains and train.workers > 1:  # such a trial only waits for its workers, and must hold nothing they need
        resources, at_once = {"memory": 1}, room.lanes(train)
    elif study.trains:
        resources, at_once = {"CPU": 1, "GPU": int(room.uses_gpus(train))}, room.lanes(train)
    else:
        resources, at_once = {"CPU": 1}, room.most_cpus
    searcher = OptunaSearch(
        partial(_propose, study.space),
        "objective",
        "max",
        points_to_evaluate=journal.earlier or [journal.default],
        # A resumed search must not draw its first points again.
        sampler=optuna.samplers.TPESampler(n_startup_trials=_RANDOM_TRIALS, seed=seed + len(journal.earlier)),
    )
    scheduler = _Scheduler(journal.default)
    workspace = study.base.workspace.copy_for_workers(lambda result: partial(_fetch_object, ray.put(result)))
    # Tune pickles `run_trial` to disk, so it may capture only this reference: the study contains the spill key.
    shared = ray.put(replace(study, base=replace(study.base, workspace=workspace, compute=Compute())))
    # Tune's own state is pickled and a resumed search does not read it, so it stays out of the workspace.
    state_directory = tempfile.TemporaryDirectory(prefix="redraft-tune-", ignore_cleanup_errors=True)

    def run_trial(point: Point) -> None:
        _run_trial(_study_at(shared), point)

    tuner = tune.Tuner(
        tune.with_resources(run_trial, tune.PlacementGroupFactory([resources])),
        tune_config=tune.TuneConfig(
            search_alg=searcher,
            scheduler=scheduler,
            num_samples=trials or -1,
            time_budget_s=minutes and 60 * minutes,
            max_concurrent_trials=min(at_once, _MOST_AT_ONCE),
            reuse_actors=True,
        ),
        run_config=tune.RunConfig(
            name=f"tune-{secrets.token_hex(4)}",
            storage_path=state_directory.name,
            failure_config=tune.FailureConfig(max_failures=1),  # of a process; its trial goes on from its stages
            callbacks=[_Recorder(journal)],
            verbose=0,
        ),
    )
    with state_directory, redirect_stdout(io.StringIO()):  # its banner points to folders that will be gone
        tuner.fit()
    return journal


def _propose(space: Space, trial: optuna.Trial) -> Point:
    def suggest(key: str, dimension: Dimension) -> Any:
        if isinstance(dimension, list):
            return trial.suggest_categorical(key, dimension)
        if dimension.is_whole:
            low, high, step = int(dimension.low), int(dimension.high), int(dimension.step or 1)
            return trial.suggest_int(key, low, high, step=step, log=dimension.log)
        return trial.suggest_float(key, dimension.low, dimension.high, step=dimension.step, log=dimension.log)

    return space.point(suggest)


def _fetch_object(reference: "ray.ObjectRef[Any]") -> Any:
    return ray.get(reference)


@cache
def _study_at(shared: "ray.ObjectRef[Study]") -> Study:
    """One for each process, whose workspace then keeps the index and the models from trial to trial."""
    return ray.get(shared)


def _run_trial(study: Study, point: Point) -> None:
    for effort in EFFORTS:
        try:
            train = study.space.config_at(point).train
            with (
                open_compute(train) if train.workers > 1 else nullcontext(Compute(cores=1)) as compute,
                stage_settings(),
            ):
                score = replace(study, base=replace(study.base, compute=compute)).score(point, effort)
        except Exception as error:
            cause = str(error) if isinstance(error, RedraftError) else repr(error)
            tune.report({"effort": effort, "objective": float("nan"), "error": cause, "done": True})
            return
        tune.report({"effort": effort, "objective": study.objective(score), **score._asdict()})


class _Scheduler(ASHAScheduler):
    """The config's own values always finish, so that the best is never worse than those."""

    def __init__(self, default: Point) -> None:
        super().__init__("effort", "objective", "max", EFFORTS[-1], EFFORTS[0], EFFORTS[-1] // EFFORTS[0])
        self._default = default

    def on_trial_result(self, tune_controller: Any, trial: TuneTrial, result: dict[str, Any]) -> str:
        decision = super().on_trial_result(tune_controller, trial, result)
        return self.CONTINUE if trial.config == self._default and result["effort"] < EFFORTS[-1] else decision


class _Recorder(tune.Callback):
    def __init__(self, journal: Journal) -> None:
        self._journal, self._trials = journal, dict[str, Trial]()

    def __reduce__(self) -> tuple[type[tune.Callback], tuple[()]]:
        """Tune pickles its callbacks, and the journal leads to the whole corpus."""
        return tune.Callback, ()

    def on_trial_start(self, iteration: int, trials: list[TuneTrial], trial: TuneTrial, **info: Any) -> None:
        if trial.trial_id not in self._trials:
            self._trials[trial.trial_id] = self._journal.begin(dict(trial.config))

    def on_trial_result(
        self, iteration: int, trials: list[TuneTrial], trial: TuneTrial, result: dict[str, Any], **info: Any
    ) -> None:
        if "error" in result:
            self._journal.fail(self._trials[trial.trial_id], result["error"])
        else:
            self._journal.record(
                self._trials[trial.trial_id], result["effort"], Score(result["f1"], result["latency_ms"])
            )

    def on_trial_error(self, iteration: int, trials: list[TuneTrial], trial: TuneTrial, **info: Any) -> None:
        self.on_trial_start(iteration, trials, trial)
        self._journal.fail(self._trials[trial.trial_id], "its process died twice, perhaps for lack of memory")
