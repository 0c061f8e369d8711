"""Rolls a model out on the connected Ray cluster."""

import logging
import threading
import time
from collections.abc import Iterable
from contextlib import suppress

from ray import serve
from ray.exceptions import RayError
from ray.serve.exceptions import RayServeException

from redraft.conversations.identity import digest
from redraft.errors import ClusterError
from redraft_serve.backend import CURATING_SECONDS
from redraft_serve.deployments import INGRESS, LOGGING, ingress_of, stages_of
from redraft_serve.settings import Plan

APPLICATION = "redraft"

_MAX_DRAIN_SECONDS = 3
_STAGE = f"{APPLICATION}-stage-"


def start_proxy(host: str, port: int) -> None:
    logging.getLogger("ray.serve").setLevel(logging.getLogger("ray").level)
    options = {"host": host, "port": port, "request_timeout_s": CURATING_SECONDS + 5}
    serve.start(http_options=options, logging_config=LOGGING)


def roll_out(plan: Plan) -> None:
    """Each plan's stages are applications of their own, which start beside the old ones. An ingress replica knows one
    plan, so a request stays on one model while both answer."""
    stages, present = stages_of(plan), serve.status().applications
    names = {stage: f"{_STAGE}{stage}-{digest(plan)[:8]}" for stage in stages}
    targets = [serve.RunTarget(stages[stage], name, None) for stage, name in names.items() if name not in present]
    try:
        if targets:
            serve.run_many(targets, wait_for_applications_running=APPLICATION in present)
        serve.run(
            ingress_of(plan, {stage: serve.get_app_handle(name) for stage, name in names.items()}), name=APPLICATION
        )
    except RuntimeError as error:
        _delete(target.name for target in targets)
        raise ClusterError(f"the service did not start: {str(error).strip().splitlines()[-1]}") from None
    if old := [name for name in present if name.startswith(_STAGE) and name not in names.values()]:
        _wait_for_old_ingresses()
        _delete(old)


def stop() -> None:
    """Stop taking requests, and wait up to `_MAX_DRAIN_SECONDS` for those in flight."""
    # On a thread, since Serve's calls have no timeout, and a signal to the process group stops its controller too.
    (thread := threading.Thread(target=_drain_application, daemon=True)).start()
    thread.join(_MAX_DRAIN_SECONDS)


def _drain_application() -> None:
    deadline = time.monotonic() + _MAX_DRAIN_SECONDS
    with suppress(RayError, RayServeException):  # the cluster is already down
        _delete([APPLICATION])
        while time.monotonic() < deadline and APPLICATION in serve.status().applications:
            time.sleep(0.1)


def _wait_for_old_ingresses() -> None:
    given_up = time.monotonic() + CURATING_SECONDS
    while time.monotonic() < given_up:
        states = serve.status().applications[APPLICATION].deployments[INGRESS].replica_states
        if not any(count for state, count in states.items() if state == "STOPPING"):
            return
        time.sleep(0.2)


def _delete(names: Iterable[str]) -> None:
    for name in names:
        serve.delete(name, _blocking=False)
