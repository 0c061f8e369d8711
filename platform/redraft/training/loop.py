"""The training loop of every neural member. It knows nothing of Ray, which calls it like any other caller."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import safetensors.torch
import torch

from redraft.errors import ConfigError
from redraft.process import torch_threads, usable_cores
from redraft.serialization import deserialize_value, serialize_value
from redraft.storage.weights import weights_of
from redraft.training.curves import write_point
from redraft.training.job import Batch, Checkpoint, Job, Validation
from redraft.training.team import Team

_WARM_UP = 0.02
_GAIN_FROM_MIXED = ("cuda",)


def choose_device(setting: str) -> torch.device:
    if setting == "cuda" and not torch.cuda.is_available():
        raise ConfigError("train.device=cuda, but PyTorch finds no CUDA device here.")
    return torch.device("cuda" if setting != "cpu" and torch.cuda.is_available() else "cpu")


def train_here(job: Job, on_validation: Callable[[Validation], None], cores: int | None = None) -> Checkpoint:
    with torch_threads(min(cores or usable_cores(), job.useful_threads)):
        return Run(job, choose_device(job.train.device)).finish(on_validation)


@dataclass
class _Course:
    """Where a run stands. It is the same on every worker."""

    staged: bool  # whether a last stage is still to come
    epoch: int = 0
    step: int = 0  # within the epoch
    seen: int = 0
    seconds: float = 0.0
    progress: float = 0.0
    skipped: float = 0.0  # progress that was jumped, to reach the last stage
    validations: int = 0
    setbacks: int = 0
    lowest: float = math.inf
    best: Checkpoint | None = None
    finished: bool = False


class _Snapshot(NamedTuple):
    course: _Course
    model_weights: bytes  # safetensors
    optimizer_state: dict[int, bytes]  # safetensors, by parameter index


class Run:
    """Resumes from the job's snapshot, if there is one, and then takes the steps that it would have taken."""

    def __init__(self, job: Job, device: torch.device) -> None:
        torch.manual_seed(job.seed)
        self._job, self._team, self._model = job, Team.on(device), job.new_model().to(device)
        self._optimizer = torch.optim.AdamW(
            self._model.parameters(), job.train.learning_rate, (0.9, 0.98), weight_decay=0.05, fused=True
        )
        self._course = _Course(staged=self._model.last_stage > 0)
        if job.snapshot and job.snapshot.is_file():
            with suppress(ValueError):  # a power failure can truncate the file; training then restarts
                self._restore_snapshot(deserialize_value(job.snapshot.read_bytes(), _Snapshot))
        self._synchronised = self._team.synchronised(self._model)
        # cuDNN's recurrent layers may run in float16 whatever is asked for, so gradients are scaled for both types.
        is_mixed = job.train.mixed_precision and device.type in _GAIN_FROM_MIXED
        is_old_gpu = device.type == "cuda" and not torch.cuda.is_bf16_supported(including_emulation=False)
        self._autocast = torch.autocast(
            device.type, torch.float16 if is_old_gpu else torch.bfloat16, is_mixed, cache_enabled=False
        )
        self._scaler = torch.GradScaler(device.type, init_scale=2**10, enabled=is_mixed)

    def finish(self, on_validation: Callable[[Validation], None]) -> Checkpoint:
        """A model with a last stage is not stopped before it, and keeps no weights from before it."""
        job, team, course = self._job, self._team, self._course
        held_out = list(job.data.batches(job.data.validation, 128, job.seed))[team.rank :: team.size]
        batches, started = self._batches(), job.clock() - course.seconds
        while not course.finished:
            torch.manual_seed(hash((job.seed, team.rank, course.validations)))  # so a snapshot needs no random state
            losses = []
            while int(course.progress * job.validations) <= course.validations:
                loss = self._step(next(batches))
                loss, course.seconds = team.mean(loss, job.clock() - started)
                losses.append(loss)
                epochs = course.seen / len(job.data.training)
                spent = max(course.seconds / (60 * job.train.minutes), epochs / job.train.max_epochs)
                course.progress = min(1, spent + course.skipped)
            speed, training_loss = course.seen / course.seconds, sum(losses) / len(losses)
            validation = Validation(course.progress, epochs, speed, self._loss(held_out), training_loss)
            self._judge(validation)
            if team.rank == 0:
                self._save(validation)
            on_validation(validation)
        assert course.best
        return course.best._replace(minutes=course.seconds / 60)

    def _batches(self) -> Iterator[Batch]:
        data, course = self._job.data, self._course
        size = min(self._job.train.batch_size, max(8, len(data.training) // 32))
        while True:
            for batch in islice(data.batches(data.training, size, self._job.seed + course.epoch), course.step, None):
                course.step, course.seen = course.step + 1, course.seen + len(batch[0])
                yield batch
            course.epoch, course.step = course.epoch + 1, 0

    def _step(self, batch: Batch) -> float:
        course, optimizer = self._course, self._optimizer
        # The rate follows the budget, so that a run of any length ends annealed.
        pace = min((course.progress + 1e-3) / _WARM_UP, 1, 1.5 * (1.01 - course.progress))
        optimizer.param_groups[0]["lr"] = self._job.train.learning_rate * pace
        optimizer.zero_grad()
        with self._autocast:
            loss = self._team.loss(self._synchronised.train(), self._model, batch, course.progress)
        self._scaler.scale(loss).backward()
        self._scaler.unscale_(optimizer)
        torch.nn.utils.clip_grad_norm_(self._model.parameters(), 1.0)
        self._scaler.step(optimizer)
        self._scaler.update()
        if course.staged and course.progress >= self._model.last_stage:
            course.staged, course.lowest = False, math.inf
        return float(loss.item())

    @torch.no_grad()
    def _loss(self, batches: list[Batch]) -> float:
        losses = [self._model.eval().validation_losses(*batch) for batch in batches]
        total, count = self._team.mean(sum(float(one.sum()) for one in losses), sum(map(len, losses)))
        return total / count

    def _judge(self, validation: Validation) -> None:
        course = self._course
        course.validations = int(course.progress * self._job.validations)
        if validation.loss < course.lowest or course.lowest == math.inf:
            course.lowest, course.setbacks = validation.loss, 0
            course.best = Checkpoint(validation, weights_of(self._model))
        else:
            course.setbacks += 1
        is_stuck = course.setbacks == self._job.train.patience
        course.finished = course.progress == 1 or (is_stuck and not course.staged)
        if is_stuck:
            course.skipped += max(self._model.last_stage - course.progress, 0)

    def _save(self, validation: Validation) -> None:
        if self._job.curves:
            write_point(self._job.curves, self._course.seen, validation)
        if self._job.snapshot:
            states = self._optimizer.state_dict()["state"]
            optimizer_state = {index: safetensors.torch.save(state) for index, state in states.items()}
            snapshot = _Snapshot(self._course, weights_of(self._model), optimizer_state)
            self._job.snapshot.write_bytes(serialize_value(snapshot, _Snapshot))

    def _restore_snapshot(self, snapshot: _Snapshot) -> None:
        """Parameter groups are not stored: `_step` sets the learning rate, and their other values are constant."""
        states = {index: safetensors.torch.load(state) for index, state in snapshot.optimizer_state.items()}
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": states})
        self._model.load_state_dict(safetensors.torch.load(snapshot.model_weights))
        self._course = snapshot.course
