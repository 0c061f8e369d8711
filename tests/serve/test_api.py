import json
import socket

import openai
import pytest
from fastapi.testclient import TestClient

from redraft.errors import ConfigError
from redraft_serve.deployments import stages_of
from redraft_serve.settings import Plan
from support.logs import PROMPTS, read_lines, talk
from support.service import ADMIN_KEY, API_KEY, bearer

ARRIVAL, *_, MOONS = read_lines(PROMPTS)
PUBLIC = {"/", "/console", "/docs", "/docs/oauth2-redirect", "/static-offline-docs", "/openapi.json", "/healthz"}
ADMIN = {"/v1/teach", "/v1/taught", "/v1/forget", "/v1/add"}


def routes_of(router):
    for route in router.routes:
        if included := getattr(route, "original_router", None):
            yield from routes_of(included)
        else:
            yield from ((method, route.path) for method in getattr(route, "methods", None) or ["GET"])


def test_every_route_but_the_public_ones_needs_its_key(service):
    guarded = [(method, path) for method, path in routes_of(service.api) if path not in PUBLIC]
    assert {path for _, path in guarded} > ADMIN | {"/v1/reply", "/metrics"}
    for method, path in guarded:
        keys = ("", "wrong", API_KEY, ADMIN_KEY)
        refused = [
            service.request(method, path, headers={"Authorization": f"Bearer {key}".strip()}).status_code == 401
            for key in keys
        ]
        assert refused == [True, True, path in ADMIN, False], path
    assert service.get("/healthz", headers=bearer("wrong")).json() == {"status": "ok"}


def test_with_no_keys_it_answers_on_loopback_alone_and_cannot_be_taught(start):
    with start(keys={}) as service:
        assert service.ask(ARRIVAL).status == 200
        assert {service.request("GET" if path == "/v1/taught" else "POST", path).status_code for path in ADMIN} == {403}
        in_process = TestClient(service.api, base_url="http://192.0.2.1")  # no socket is opened
        assert in_process.post("/v1/reply", json=ARRIVAL).status_code == 403


def test_a_batch_keeps_its_order_and_a_bad_conversation_fails_alone(service, shop):
    answers = service.post("/v1/reply", json=[ARRIVAL, {"id": 7, "messages": 3}, "text", MOONS]).json()
    assert [answers[0], answers[3]] == [json.loads(shop.reply(one).model_dump_json()) for one in (ARRIVAL, MOONS)]
    assert answers[1] == {"id": 7, "error": "messages: Input should be a valid list"}
    assert "JSON object" in answers[2]["error"]
    assert service.post("/v1/reply", json=[]).json() == []


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("reply", "{broken", 422, "invalid JSON"),
        ("reply", '{"messages": [{"role": "wizard", "content": "Hi"}]}', 422, "messages.0.role"),
        ("reply", json.dumps([{}] * 65), 422, "at most 64"),
        ("reply", "[" * 100_000, 422, "nested"),
        ("reply", iter([b" " * 2**20] * 5), 413, "larger than"),
        ("teach", '{"when": "Hi"}', 422, "say: Field required"),
        ("teach", '{"when": "Hi", "say": " "}', 422, "say: give a text"),
        ("forget", '{"text": "a", "id": "b"}', 422, "exactly one"),
        ("add", '{"conversations": [{}]}', 422, "conversations.0.messages"),
        ("chat/completions", '{"messages": [], "n": 2}', 422, "n: "),
    ],
    ids=range(10),
)
def test_a_bad_request_names_its_cause(service, path, body, status, cause):
    response = service.post(f"/v1/{path}", content=body)
    assert (response.status_code, cause in response.text) == (status, True)


def test_a_body_that_is_declared_too_large_is_refused_before_it_is_sent(service):
    head = f"POST /v1/reply HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {API_KEY}\r\nContent-Length: 9000000\r\n\r\n"
    with socket.create_connection((service.base_url.host, service.base_url.port), timeout=30) as connection:
        connection.sendall(head.encode())
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_teaching_adding_and_forgetting(service):
    taught = service.post("/v1/teach", json={"when": "Do you sell kites?", "say": "Only in spring."}).json()
    assert service.ask(talk("do you sell any kites")).reply == "Only in spring."
    assert service.get("/v1/taught").json() == [taught]
    assert "source_hashes" not in taught
    assert service.post("/v1/forget", json={"id": taught["id"]}).json() == {"logged": 0, "faq": 0, "taught": 1}
    assert service.ask(talk("Do you sell kites?")).reply != "Only in spring."
    assert (
        service.post("/v1/add", json={"conversations": [talk("Hello", "Good day to you.", customer=8)]}).json()["added"]
        == 1
    )
    assert service.post("/v1/forget", json={"customer": 8}).json()["logged"] == 1


def test_forget_that_matches_nothing_is_refused_unless_allowed(service):
    assert service.post("/v1/forget", json={"customer": "nobody"}).status_code == 422
    assert service.post("/v1/forget", json={"customer": "nobody", "allow_missing": True}).status_code == 200
    assert service.post("/v1/forget", json={"customer": "nobody"}).json()["repeated"]


def test_requests_leave_nothing_in_the_state(service, tmp_path):
    assert service.ask(ARRIVAL).status == 200
    assert not (tmp_path / "state").exists()


def test_the_official_openai_client(start, shop):
    asked, result = ARRIVAL["messages"]
    call = {"id": "c1", "type": "function", "function": {"name": "find_order", "arguments": "{}"}}
    messages = [
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": asked["content"]}]},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": result["content"]},
    ]
    with start("serve.handoff=Sorry: I'll get someone ({reason}).") as service:
        client = openai.OpenAI(
            base_url=f"{service.base_url}/v1", api_key=API_KEY, http_client=openai.DefaultHttpxClient(trust_env=False)
        )
        (model,) = client.models.list()
        whole = client.chat.completions.create(model=model.id, messages=messages, temperature=0.3)
        assert whole.choices[0].message.content == shop.reply(ARRIVAL).reply
        with client.chat.completions.stream(
            model="any", messages=messages, stream_options={"include_usage": True}
        ) as stream:
            streamed = stream.get_final_completion()
        assert (streamed.choices[0].message.content, streamed.usage) == (whole.choices[0].message.content, whole.usage)

        chunks = list(client.chat.completions.create(model="any", messages=MOONS["messages"], stream=True))
        assert (
            "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == "Sorry: I'll get someone (unfamiliar)."
        )
        assert chunks[-1].redraft["abstained"] == "unfamiliar"
        with_id = client.chat.completions.create(model="any", messages=messages, extra_body={"id": "c7"})
        assert with_id.redraft["id"] == "c7"
        with pytest.raises(openai.AuthenticationError, match="REDRAFT_API_KEY"):
            client.with_options(api_key="wrong").models.list()


def test_metrics_count_stages_outcomes_and_winners_and_no_clients_own_path(service):
    for prompt in (ARRIVAL, MOONS):
        service.ask(prompt)
    service.get("/no/such/page")
    text = service.get("/metrics").text.replace(',replica="only"', "").replace('replica="only",', "")
    for line in (
        'redraft_answers_total{outcome="unfamiliar"} 1.0',
        'redraft_answers_total{outcome="replied"} 1.0',
        'redraft_stage_seconds_count{stage="generator-editor"} 2.0',
        'redraft_degraded_total{generator="editor"} 0.0',
        'redraft_requests_total{route="other",status="404"} 1.0',
        'redraft_wins_total{member="retrieval"}',
    ):
        assert line in text


def test_the_openapi_document_describes_each_body(service):
    document = service.get("/openapi.json").json()
    references = {part.split('"')[0] for part in json.dumps(document).split("#/components/schemas/")[1:]}
    assert references <= set(document["components"]["schemas"]) > {"Conversation", "Answer"}
    assert all(
        "requestBody" in path["post"] and path["post"]["security"]
        for path in document["paths"].values()
        if "post" in path
    )


def test_generators_alone_get_a_share_of_a_gpu(shop_path):
    stages = stages_of(Plan.of(str(shop_path), "state", ["serve.topology=split", "serve.generator_gpus=0.25"]))
    shares = {name: stage._bound_deployment.ray_actor_options["num_gpus"] for name, stage in stages.items()}
    assert shares == {"retriever": 0, "generator-editor": 0.25, "reranker": 0}


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("serve.topolgy=split", "serve.topology"),
        ("serve.min_replicas=2", "above max"),
        ("serve.generator_gpus=1", "split"),
    ],
)
def test_an_impossible_setting_is_refused(shop_path, override, cause):
    with pytest.raises(ConfigError, match=cause):
        Plan.of(str(shop_path), "state", [override])
