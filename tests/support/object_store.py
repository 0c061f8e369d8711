"""Runs conda-forge's SeaweedFS on loopback, as an S3 server with one bucket."""

import json
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from pyarrow.fs import S3FileSystem

from support.logs import free_port

_KEY, _SECRET = "test-key", "test-secret"


@contextmanager
def running_store(prefix):
    """Gives the environment variables that lead to it, and nowhere else."""
    ports = {
        f"{part}.port{kind}": free_port() for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
    }
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    with tempfile.TemporaryDirectory(prefix="redraft-store-") as folder:
        work = Path(folder)
        user = {"name": "test", "credentials": [{"accessKey": _KEY, "secretKey": _SECRET}], "actions": ["Admin"]}
        (work / "s3.json").write_text(json.dumps({"identities": [user]}))
        settings = {
            **ports,
            "dir": work,
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "s3": "true",
            "s3.ip.bind": "127.0.0.1",
            "s3.config": work / "s3.json",
            "s3.port.iceberg": 0,
            "master.telemetry": "false",
            "master.raftHashicorp": "true",
            "master.volumeSizeLimitMB": 256,
            "volume.max": 40,
            "volume.minFreeSpace": "10MiB",
        }
        command = [Path(prefix, "bin", "weed"), "server", *(f"-{name}={value}" for name, value in settings.items())]
        with (work / "output").open("w") as output:
            server = subprocess.Popen(command, cwd=work, env={"HOME": folder}, stdout=output, stderr=output)
        try:
            _make_bucket(endpoint, server, work / "output")
            yield {
                "AWS_ENDPOINT_URL": endpoint,
                "AWS_ACCESS_KEY_ID": _KEY,
                "AWS_SECRET_ACCESS_KEY": _SECRET,
                "AWS_REGION": "us-east-1",
                "AWS_EC2_METADATA_DISABLED": "true",
            }
        finally:
            server.kill()
            server.wait()


def _make_bucket(endpoint, server, output):
    store = S3FileSystem(
        access_key=_KEY, secret_key=_SECRET, region="us-east-1", endpoint_override=endpoint, allow_bucket_creation=True
    )
    deadline = time.monotonic() + 90
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError):
            return store.create_dir("bucket")
        time.sleep(0.3)
    raise RuntimeError(f"SeaweedFS did not start:\n{output.read_text()[-3000:]}")
