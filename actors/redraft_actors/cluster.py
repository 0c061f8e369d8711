"""Joins a Ray cluster, or starts a private one on this machine that connects to nothing beyond loopback."""

import logging
import os
import secrets
import signal
import socket
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from redraft.errors import ClusterError

# Ray reads some of these when it is imported, so this module must be imported before Ray is.
_DEFAULTS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_AUTO_CONNECT": "0",  # or a thread that outlives the cluster would start another
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "GOMP_SPINCOUNT": "10000",  # PyTorch's threads otherwise spin so long that a busy machine barely trains
    "RAY_TRAIN_HEALTH_CHECK_INTERVAL_S": "0.25",  # the end of a run waits for this check
    "TUNE_DISABLE_SIGINT_HANDLER": "1",  # or an interrupted search would go on to build
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
}
# A head node asks cloud metadata addresses where it runs, even with usage statistics off, and has no setting against
# that. So its processes start behind a proxy that is not there.
_NO_WAY_OUT = {"http_proxy": "http://127.0.0.1:9", "no_proxy": "127.0.0.1,localhost"}
_OBJECT_STORE_BYTES = 512 * 2**20


@contextmanager
def ray_cluster(defaults: Mapping[str, str] | None = None, address: str | None = None) -> Iterator[None]:
    """Uses the cluster that this process is connected to, if there is one. `defaults` are environment variables."""
    for name, value in {**_DEFAULTS, **(defaults or {}), **({} if address else _private_defaults())}.items():
        os.environ.setdefault(name, value)
    import ray

    if ray.is_initialized():
        yield
        return
    verbose = bool(os.environ.get("REDRAFT_RAY_LOGS"))
    quiet = {"log_to_driver": verbose, "logging_level": logging.INFO if verbose else logging.ERROR}
    try:
        if address:
            _join(address, quiet)
        else:
            _start(quiet)
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))  # Ray's handler dumps a stack
        yield
    finally:
        ray.shutdown()


def quieten(*libraries: str) -> None:
    """Ray's libraries set their own log levels when they are imported."""
    for library in libraries:
        logging.getLogger(library).setLevel(logging.INFO if os.environ.get("REDRAFT_RAY_LOGS") else logging.CRITICAL)


def _private_defaults() -> dict[str, str]:
    # Ray would make a token too, but keep it in the home folder and say so.
    token = {} if "RAY_AUTH_TOKEN_PATH" in os.environ else {"RAY_AUTH_TOKEN": secrets.token_hex(32)}
    return token | {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}  # despite its name, it keeps Linux on 127.0.0.1 too


def _start(settings: Mapping[str, Any]) -> None:
    import ray

    own_proxy = {name: os.environ.get(name, os.environ.get(name.upper(), "")) for name in _NO_WAY_OUT}
    with _environment(_NO_WAY_OUT):
        ray.init(
            address="local",
            include_dashboard=False,
            object_store_memory=_OBJECT_STORE_BYTES,
            # Spilled objects would leave unscrubbed logs on disk after a kill. Without spilling, objects that do not
            # fit are memory-mapped from unlinked files.
            _system_config={"automatic_object_spilling_enabled": False},
            runtime_env={"env_vars": own_proxy},  # workers get the user's settings back
            **settings,
        )


def _join(address: str, settings: Mapping[str, Any]) -> None:
    import ray
    from ray.exceptions import AuthenticationError

    if "://" in address:
        raise ClusterError(
            "--address is the head's HOST:PORT, or auto, and the command must run on a node of the cluster. From "
            "elsewhere, submit it with `ray job submit`."
        )
    try:
        if address != "auto":  # Ray would go on trying for minutes
            head = urlsplit(f"//{address}")
            socket.create_connection((head.hostname, head.port or 6379), timeout=10).close()
        ray.init(address=address, **settings)
    except (OSError, ValueError, RuntimeError, AuthenticationError) as error:
        raise ClusterError(f"cannot join the Ray cluster at {address}: {error}") from None


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            os.environ.pop(name)
        os.environ.update({name: before[name] for name in variables if name in before})
