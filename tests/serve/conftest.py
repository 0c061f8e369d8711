import threading
from contextlib import contextmanager

import pytest
import uvicorn

from redraft_serve.backend import Backend
from redraft_serve.http.app import make_api
from redraft_serve.settings import Plan
from redraft_serve.stages import fused_stages
from support.logs import free_port
from support.service import KEYS, Service, wait_for


@pytest.fixture
def start(shop_path, tmp_path, monkeypatch):
    """The fused service on a plain HTTP server, which starts a hundred times faster than Ray's."""

    @contextmanager
    def started(*overrides, keys=KEYS):
        for name in KEYS:
            monkeypatch.setenv(name, keys.get(name, ""))
        plan, port = Plan.of(str(shop_path), str(tmp_path / "state"), overrides), free_port()
        api = make_api(Backend(plan, *(stages := fused_stages(plan))))
        server = uvicorn.Server(uvicorn.Config(api, "127.0.0.1", port, loop="asyncio", log_level="warning"))
        (thread := threading.Thread(target=server.run)).start()
        try:
            wait_for(lambda: server.started)
            with Service(port) as service:
                service.api, (service.retriever, service.generators, service.reranker) = api, stages
                yield service
        finally:
            server.should_exit = True
            thread.join()

    return started


@pytest.fixture
def service(start):
    with start() as service:
        yield service
