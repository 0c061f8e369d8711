"""Runs conda-forge's OpenSearch on loopback."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from support.logs import free_port


class OpenSearch:
    def __init__(self, prefix, work):
        home, port = Path(prefix, "libexec", "opensearch"), free_port()
        self.url, self._work, self._account, self._process = f"http://127.0.0.1:{port}", work, {}, None
        (home / "plugins").mkdir(exist_ok=True)
        shutil.copytree(home / "config", work / "config")
        (work / "config" / "jvm.options").write_text(
            "-Xms512m\n-Xmx512m\n-XX:+UseSerialGC\n-XX:TieredStopAtLevel=1\n" + _other_options(home)
        )
        if os.geteuid() == 0:  # it refuses to run as root
            self._account = {"user": "nobody", "group": 65534, "extra_groups": []}
            for path in (work, *work.rglob("*")):
                shutil.chown(path, "nobody")
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": free_port(),
            "path.data": work / "data",
            "path.logs": work / "logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        self._environment = {
            "PATH": os.environ["PATH"],
            "OPENSEARCH_JAVA_HOME": str(Path(prefix, "lib", "jvm")),
            "OPENSEARCH_PATH_CONF": str(work / "config"),
            "OPENSEARCH_TMPDIR": str(work),
        }
        self._command = [home / "bin" / "opensearch", *(f"-E{name}={value}" for name, value in settings.items())]

    def start(self):
        with (self._work / "output").open("w") as output:
            options = {"env": self._environment, "stdout": output, "stderr": output}
            self._process = subprocess.Popen(self._command, **options, **self._account)
        _wait_until_up(self.url, self._process, self._work / "output")

    def kill(self):
        self._process.kill()
        self._process.wait()


@contextmanager
def running_opensearch(prefix):
    with tempfile.TemporaryDirectory(prefix="redraft-opensearch-") as folder:
        server = OpenSearch(prefix, Path(folder))
        try:
            server.start()
            yield server
        finally:
            server.kill()


def _other_options(home):
    """The shipped options, less those that size the heap, choose a collector or log into the installation."""
    dropped = ("-Xm", "GC", "G1", "HeapOccupancy", "logs/", "Dump")
    lines = (home / "config" / "jvm.options").read_text().splitlines()
    return "\n".join(line for line in lines if not any(word in line for word in dropped))


def _wait_until_up(url, server, output):
    deadline = time.monotonic() + 180
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if httpx.get(f"{url}/_cluster/health?wait_for_status=yellow", trust_env=False).is_success:
                return
        time.sleep(0.3)
    raise RuntimeError(f"OpenSearch did not start:\n{output.read_text()[-3000:]}")
