"""Runs a Ray cluster on loopback, in a process of its own. By default it has two one-CPU nodes."""

import json
import os
import secrets
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil

_ON_LOOPBACK = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_AUTH_MODE": "token",
    "http_proxy": "http://127.0.0.1:9",  # which stops the head's metadata probe
    "no_proxy": "127.0.0.1,localhost",
}


class TwoNodes(NamedTuple):
    address: str
    environment: dict
    process: psutil.Process

    def training_workers(self):
        found = []
        for child in self.process.children(recursive=True):
            try:
                found += [child] if "RayTrainWorker" in "".join(child.cmdline()) else []
            except psutil.Error:
                continue
        return found


@contextmanager
def running_cluster(nodes=({}, {}), variables=None):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = (
        os.environ | _ON_LOOPBACK | {"RAY_AUTH_TOKEN": secrets.token_hex(32), "PATH": path} | (variables or {})
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-P", __file__, json.dumps(nodes)], env=environment, **pipes) as owner:
        yield TwoNodes(owner.stdout.readline().strip(), environment, psutil.Process(owner.pid))


if __name__ == "__main__":
    from ray.cluster_utils import Cluster

    cluster = Cluster()
    usual = {"num_cpus": 1, "object_store_memory": 2**28, "include_dashboard": False}
    for node in json.loads(sys.argv[1]):
        cluster.add_node(**usual | node, node_ip_address="127.0.0.1", dashboard_host="127.0.0.1")
    print(cluster.address, flush=True)
    sys.stdin.read()
    cluster.shutdown()
