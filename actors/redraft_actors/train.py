"""Runs the library's training loop on Ray Train."""

import os
import secrets
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

import ray
import ray.train.torch
import torch.distributed
from ray.exceptions import RayError
from ray.train import ControllerError, RunConfig, ScalingConfig, TrainingFailedError
from ray.train.backend import Backend
from ray.train.collective import broadcast_from_rank_zero
from ray.train.torch import TorchConfig, TorchTrainer
from ray.train.v2.api.config import FailureConfig
from ray.util.queue import Queue

from redraft.errors import ClusterError
from redraft.process import torch_threads
from redraft.progress import console
from redraft.training.job import Checkpoint, Job, Validation
from redraft.training.loop import Run
from redraft_actors.cluster import quieten
from redraft_actors.room import Room

_RESTARTS = 3
_MINUTES_WAITED = 20  # for a busy or growing cluster; Ray Train asks for workers once a minute


class _Ungrouped(TorchConfig):
    """Ray's process group has a store that listens on every interface, and asks a DNS server."""

    backend_cls = Backend


def train_on_ray(job: Job, room: Room, on_validation: Callable[[Validation], None]) -> Checkpoint:
    """If a worker dies, all start again from the job's snapshot."""
    assert job.snapshot
    quieten("ray.train")
    room.lanes(job.train)
    workers, use_gpu = job.train.workers, room.uses_gpus(job.train)
    threads = room.threads(workers * job.lanes, job.useful_threads)
    on_loopback = ray.util.get_node_ip_address() == "127.0.0.1"
    unit = "GPU" if use_gpu else "CPU"
    wanted = f"{workers} {unit} worker{'s' * (workers > 1)}"
    if ray.available_resources().get(unit, 0) < workers:
        console.print(f"Training the {job.name} waits for {wanted}.")
    news, results = Queue(actor_options={"num_cpus": 0}), list[Checkpoint]()
    trainer = TorchTrainer(
        _train_on_worker,
        train_loop_config={"job": ray.put(job), "news": news, "threads": threads, "on_loopback": on_loopback},
        torch_config=_Ungrouped() if on_loopback or workers == 1 else TorchConfig(),
        scaling_config=ScalingConfig(
            num_workers=workers, use_gpu=use_gpu, resources_per_worker={"CPU": threads, "GPU": int(use_gpu)}
        ),
        run_config=RunConfig(
            name=secrets.token_hex(4),
            storage_path=f"{job.snapshot.path}.ray",
            storage_filesystem=job.snapshot.store,
            failure_config=FailureConfig(max_failures=_RESTARTS, controller_failure_limit=_MINUTES_WAITED - 1),
        ),
    )

    failures: list[BaseException] = []

    def fit() -> None:
        try:
            trainer.fit()
        except BaseException as error:
            failures.append(error)
        with suppress(RayError):  # an interrupted build has left the cluster
            news.put(None)

    # On the main thread, Ray Train would take over Ctrl-C for good, and answer it with an exit status of 0.
    threading.Thread(target=fit, daemon=True).start()
    for message in iter(news.get, None):
        if isinstance(message, Validation):
            on_validation(message)
        else:
            results.append(message)
    if failures:
        raise _explained(failures[0], job.name, wanted)
    return results[-1]


def _explained(error: BaseException, name: str, wanted: str) -> BaseException:
    if "timed out" in str(error) and isinstance(error, ControllerError):
        return ClusterError(f"the cluster did not give the {name} {wanted} in {_MINUTES_WAITED} minutes")
    return ClusterError(f"training the {name} failed. {error}") if isinstance(error, TrainingFailedError) else error


def _train_on_worker(arguments: dict[str, Any]) -> None:
    context, device = ray.train.get_context(), ray.train.torch.get_device()
    tell = arguments["news"].put if context.get_world_rank() == 0 else lambda _: None
    needs_group = arguments["on_loopback"] and context.get_world_size() > 1
    with _loopback_group(device) if needs_group else nullcontext(), torch_threads(arguments["threads"]):
        tell(Run(ray.get(arguments["job"]), device).finish(tell))


@contextmanager
def _loopback_group(device: torch.device) -> Iterator[None]:
    """Workers on one machine can meet through a file."""
    context = ray.train.get_context()
    os.environ["GLOO_SOCKET_IFNAME"] = os.environ["NCCL_SOCKET_IFNAME"] = "lo"
    if device.type == "cuda":
        torch.cuda.set_device(device)
    with tempfile.TemporaryDirectory(prefix="redraft-group-") as folder:
        torch.distributed.init_process_group(
            "nccl" if device.type == "cuda" else "gloo",
            f"file://{broadcast_from_rank_zero(folder)}/store",
            world_size=context.get_world_size(),
            rank=context.get_world_rank(),
        )
        yield
        torch.distributed.barrier()
        torch.distributed.destroy_process_group()
