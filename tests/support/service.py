"""Runs `redraft serve`, and puts it under load."""

import os
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import NamedTuple

import httpx
import psutil

from support.logs import REDRAFT, free_port, talk

API_KEY, ADMIN_KEY = "a-test-key", "an-admin-key"
KEYS = {"REDRAFT_API_KEY": API_KEY, "REDRAFT_ADMIN_KEY": ADMIN_KEY}

_MOST_REQUESTS, _MOST_SECONDS = 20_000, 240  # of one client under load


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def wait_for(condition, seconds=120):
    given_up = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < given_up, "it did not happen in time"
        time.sleep(0.2)
    return result


class Seen(NamedTuple):
    status: int
    reply: str | None
    degraded: list | None
    retry_after: str | None


class Service(httpx.Client):
    """A client with the admin key. A request that hangs is an error."""

    def __init__(self, port, process=None):
        super().__init__(base_url=f"http://127.0.0.1:{port}", headers=bearer(ADMIN_KEY), timeout=60, trust_env=False)
        self.process = process

    def ask(self, prompt):
        response = self.post("/v1/reply", json=prompt)
        answer = response.json() if response.is_success else {}
        return Seen(
            response.status_code, answer.get("reply"), answer.get("degraded"), response.headers.get("Retry-After")
        )

    @contextmanager
    def under_load(self, prompt, clients):
        seen, stop, given_up = [], threading.Event(), time.monotonic() + _MOST_SECONDS

        def client():
            for _ in range(_MOST_REQUESTS):
                seen.append(self.ask(prompt))
                if stop.wait(0.02) or time.monotonic() > given_up:
                    return

        with ThreadPoolExecutor(clients) as threads:
            running = [threads.submit(client) for _ in range(clients)]
            try:
                yield seen
            finally:
                stop.set()
        for one in running:
            one.result()

    def fingerprint(self):
        return self.post("/v1/chat/completions", json=talk("Hello")).json()["system_fingerprint"]

    def roll_out(self, link, model):
        link.unlink()
        link.symlink_to(model)
        self.process.send_signal(signal.SIGHUP)
        return next(line for line in self.process.stdout if line.startswith(("Rolled", "Error")))

    def replicas(self, deployment=""):
        found = []
        for child in psutil.Process(self.process.pid).children(recursive=True):
            with suppress(psutil.Error):
                title = " ".join(child.cmdline())
                found += [child] if "ServeReplica" in title and f":{deployment}" in title else []
        return found


@contextmanager
def serving(*arguments):
    port = free_port()
    command = [REDRAFT, "serve", *map(str, arguments), "--port", str(port)]
    with subprocess.Popen(command, env=os.environ | KEYS, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout.readline().startswith("Serving")
            with Service(port, server) as service:
                yield service
        finally:
            server.terminate()
            assert server.wait(90) == 0
