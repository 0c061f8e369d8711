import os
import shutil
from pathlib import Path

import pytest
import torch
from hypothesis import settings

import redraft
from support.logs import SAMPLE, TINY_EDITOR
from support.object_store import running_store
from support.opensearch import running_opensearch

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)
# Or Ray's workers starve while the other test process uses the CPU.
os.environ["RAY_worker_niceness"] = "0"  # noqa: SIM112


def pytest_addoption(parser):
    parser.addoption("--require-programs", action="store_true", help="fail, not skip, without a server or Chromium")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share fixtures, and so a process. The longest file starts first."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group(item.path.stem))
    items.sort(key=lambda item: item.path.stem not in ("test_two_nodes", "test_members"))


def give_up(request, reason):
    (pytest.fail if request.config.getoption("--require-programs") else pytest.skip)(reason)


def conda_prefix(request, program):
    variable = f"REDRAFT_TEST_{program.upper()}"
    if not os.environ.get(variable):
        give_up(request, f"set {variable} to a conda prefix that has {program} (see docs/development.md)")
    return os.environ[variable]


@pytest.fixture(scope="session")
def opensearch(request):
    with running_opensearch(conda_prefix(request, "opensearch")) as server:
        yield server


@pytest.fixture(scope="session")
def opensearch_url(opensearch):
    return opensearch.url


@pytest.fixture(scope="session")
def kubernetes_programs(request):
    return Path(conda_prefix(request, "kubernetes"), "bin")


@pytest.fixture(scope="session")
def chromium(request):
    return shutil.which("chromium") or give_up(request, "chromium is not on the PATH")


@pytest.fixture(scope="session")
def object_store(request):
    """Makes `s3://bucket` a local server's, for this process and those it starts."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        with running_store(conda_prefix(request, "seaweedfs")) as variables:
            for name, value in variables.items():
                patch.setenv(name, value)
            yield variables


@pytest.fixture(scope="session")
def shop_path(tmp_path_factory):
    """A model of the bundled sample, with a small editor."""
    path = tmp_path_factory.mktemp("shop") / "model"
    redraft.build(SAMPLE, path, [*TINY_EDITOR, "train.max_epochs=12", "train.learning_rate=0.01"])
    return path


@pytest.fixture(scope="session")
def shop(shop_path):
    return redraft.load(shop_path)


@pytest.fixture(scope="session")
def plain_shop_path(tmp_path_factory):
    """Another model of the same logs, with no generator."""
    path = tmp_path_factory.mktemp("plain") / "model"
    redraft.build(SAMPLE, path, ["preset=fast"])
    return path
