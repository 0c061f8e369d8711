"""Runs the service on a private cluster, or rolls a model out on someone else's."""

import os
import queue
import shutil
import signal
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import click

from redraft.errors import RedraftError
from redraft.storage.files import ModelFiles
from redraft.storage.places import Place
from redraft_actors.cluster import ray_cluster
from redraft_serve.preflight import check_address, check_plan
from redraft_serve.settings import SERVE_ENVIRONMENT, Plan

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def serve_on_cluster(model: str, state: str, overrides: Sequence[str], host: str, port: int, address: str) -> None:
    check_plan(plan := Plan.of(model if "://" in model else os.path.realpath(model), state, overrides))
    with ray_cluster(address=address):
        from redraft_serve import service

        service.start_proxy(host, port)
        service.roll_out(plan)
    click.echo(f"Rolled out {Place.at(model)} ({plan.fingerprint}), with the state at {Place.at(state)}.")


def serve_here(model: str, state: str, overrides: Sequence[str], host: str, port: int) -> None:
    signals: queue.SimpleQueue[int] = queue.SimpleQueue()
    check_address(host, port)
    with tempfile.TemporaryDirectory(prefix="redraft-serve-") as copies:
        plan = _plan_from_copy(model, state, overrides, Path(copies))
        with ray_cluster(SERVE_ENVIRONMENT):
            from redraft_serve import service

            service.start_proxy(host, port)
            service.roll_out(plan)
            with suppress(KeyboardInterrupt):  # raised by either stop signal, so that it interrupts a rollout too
                signal.signal(signal.SIGHUP, lambda number, _: signals.put(number))
                for number in _STOP_SIGNALS:
                    signal.signal(number, signal.default_int_handler)
                click.echo(f"Serving {Place.at(model)} at http://{host}:{port}, with the state at {Place.at(state)}.")
                while signals.get():
                    try:
                        service.roll_out(new := _plan_from_copy(model, state, overrides, Path(copies)))
                    except RedraftError as error:
                        click.echo(f"Error: {error}. Still serving {plan.fingerprint}.")
                        continue
                    if new.model != plan.model:
                        shutil.rmtree(plan.model)
                    plan = new
                    click.echo(f"Rolled out {plan.fingerprint}.")
            for number in _STOP_SIGNALS:  # a second signal must not interrupt the clean-up
                signal.signal(number, signal.SIG_IGN)
            service.stop()


def _plan_from_copy(model: str, state: str, overrides: Sequence[str], copies: Path) -> Plan:
    """A replica may start at any time, and by then a build may have replaced the model."""
    files = ModelFiles(model)
    if not (copy := copies / files.manifest.fingerprint).exists():
        files.copy_to(copy)
    check_plan(plan := Plan.of(str(copy), state, overrides))
    return plan
