"""Loading, pruning, and a server behind TLS and a password."""

import base64
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
import trustme

from redraft.conf.compose import compose_config
from redraft.errors import ConfigError, IndexUnavailableError
from redraft.retrieval import opensearch as indexes
from redraft.retrieval.backends import open_index
from redraft.retrieval.index import Documents, Query
from support.logs import run

DOCUMENTS = Documents(["where order"] * 3000, ["here"] * 3000, [""] * 3000)
WHERE = [Query(1, {"where": 1})]


def config(url, *more):
    return compose_config(["index=opensearch", f"index.url={url}", *more]).index


@pytest.fixture
def http(opensearch_url):
    with httpx.Client(base_url=opensearch_url, trust_env=False, timeout=60) as client:
        yield client


def test_of_several_processes_one_loads_the_index(opensearch_url, monkeypatch):
    loads, load = [], indexes.OpenSearchIndex._load
    monkeypatch.setattr(indexes.OpenSearchIndex, "_load", lambda *arguments: loads.append(load(*arguments)))
    with ThreadPoolExecutor(3) as threads:
        opened = list(threads.map(lambda _: open_index(config(opensearch_url), "once", DOCUMENTS), range(3)))
    assert (len(loads), [len(index.search(WHERE)[0]) for index in opened]) == (1, [1, 1, 1])


def test_a_half_loaded_index_does_not_answer_and_is_taken_over(opensearch_url, http, monkeypatch):
    index = open_index(config(opensearch_url), "stalled", DOCUMENTS)
    http.delete("/redraft-stalled")
    http.put("/redraft-stalled", json=indexes._DEFINITION).raise_for_status()
    with pytest.raises(IndexUnavailableError):
        index.search(WHERE)
    monkeypatch.setattr(indexes, "_STALLED_SECONDS", 0.3)
    index.restore()
    assert http.get("/redraft-stalled/_count").json()["count"] == 3000


def test_prune_deletes_only_other_models_indexes(shop, shop_path, opensearch_url, http):
    kept = [f"pruned-{shop.directory.index_name}", "pruned-orders", f"pruned-eu-{'a' * 16}"]
    for name in (*kept, old := f"pruned-{'a' * 16}"):
        http.put(f"/{name}").raise_for_status()
    result = run("prune", shop_path, "index=opensearch", f"index.url={opensearch_url}", "index.prefix=pruned")
    assert result.stdout == f"Deleted {old}.\n"
    assert set(http.get("/pruned-*").json()) == set(kept)


@pytest.fixture
def secured(http, tmp_path):
    """The server's build has no security plugin, so a proxy does that part."""

    class Proxy(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            response = httpx.Response(401)
            if self.headers.get("Authorization") == f"Basic {base64.b64encode(b'redraft:p@ss:word').decode()}":
                response = http.request(
                    self.command, self.path, content=body, headers={"Content-Type": "application/json"}
                )
            self.send_response(response.status_code)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(response.content)

        do_GET = do_HEAD = do_POST = do_PUT = forward

    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever).start()
        yield f"https://127.0.0.1:{server.server_port}", f"index.ca_file={tmp_path / 'ca.pem'}"
        server.shutdown()


def test_tls_is_verified_and_the_password_is_sent_over_nothing_else(secured, opensearch_url, monkeypatch):
    with pytest.raises(IndexUnavailableError, match="401"):
        open_index(config(*secured), "secured", DOCUMENTS)
    monkeypatch.setenv("REDRAFT_OPENSEARCH_USER", "redraft")
    monkeypatch.setenv("REDRAFT_OPENSEARCH_PASSWORD", "p@ss:word")
    assert open_index(config(*secured), "secured", DOCUMENTS).search(WHERE)[0]
    with pytest.raises(IndexUnavailableError, match="TLS"):
        open_index(config(secured[0]), "secured", DOCUMENTS)
    with pytest.raises(ConfigError, match="https"):
        open_index(config(opensearch_url), "secured", DOCUMENTS)
