"""What the chart renders, given to a local Ray cluster in the way that KubeRay gives it."""

import base64
import json
import re

import httpx
import pytest
import yaml

from support.kubernetes import CHART, EXAMPLES, of_kind, pod_templates, render
from support.logs import PROMPTS, SAMPLE, TINY_EDITOR, free_port, read_lines, write_lines
from support.service import Service, bearer, wait_for
from support.two_nodes import running_cluster

SMALL = EXAMPLES[1]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Stands for the claim."""
    data = tmp_path_factory.mktemp("data")
    write_lines(data / "logs.jsonl", read_lines(SAMPLE)[::3])
    return data


@pytest.fixture(scope="module")
def documents(kubernetes_programs, opensearch_url, data):
    build = {"data": ["/data/logs.jsonl"], "arguments": [*TINY_EDITOR, "train.max_epochs=2"]}
    tune = {
        "space": "ranker",
        "data": build["data"],
        "out": "/data/models/tuned",
        "arguments": ["--trials=1", "preset=fast"],
    }
    values = {
        "jobs": {"build": build, "tune": tune},
        "opensearch": {"url": opensearch_url, "trial": {"enabled": False}},
        "serve": {"topology": "split", "replicaCpus": 0.1, "deadlineSeconds": 30},
        "monitoring": {"podMonitor": True},
    }
    return json.loads(json.dumps(render(kubernetes_programs, SMALL, values)).replace("/data/", f"{data}/"))


@pytest.fixture(scope="module")
def secret(documents):
    return {key: base64.b64decode(value).decode() for key, value in of_kind(documents, "Secret")[0]["data"].items()}


@pytest.fixture(scope="module")
def ports():
    return {number: free_port() for number in (8000, 8265, 52365)}


@pytest.fixture(scope="module")
def dashboard(documents, secret, ports):
    head = next(pod_templates(of_kind(documents, "RayService")))["spec"]["containers"][0]
    variables = {v["name"]: v.get("value") or secret[v["valueFrom"]["secretKeyRef"]["key"]] for v in head["env"]}
    node = {
        "num_cpus": 4,
        "include_dashboard": True,
        "dashboard_port": ports[8265],
        "dashboard_agent_listen_port": ports[52365],
    }
    options = {"headers": bearer(secret["auth_token"]), "timeout": 60, "trust_env": False}
    with (
        running_cluster([node], variables | {"RAY_AUTH_TOKEN": secret["auth_token"]}),
        httpx.Client(base_url=f"http://127.0.0.1:{ports[8265]}", **options) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def deployed(documents, dashboard, ports):
    """Before its model exists, as after one install."""
    config = yaml.safe_load(of_kind(documents, "RayService")[0]["spec"]["serveConfigV2"])
    config["http_options"] |= {"host": "127.0.0.1", "port": ports[8000]}
    dashboard.put("/api/serve/applications/", json=config).raise_for_status()


@pytest.mark.parametrize("command", ["build", "tune"])
def test_a_jobs_entrypoint_makes_a_model(command, documents, dashboard, deployed, data):
    (job,) = [one for one in of_kind(documents, "RayJob") if f"-{command}-" in one["metadata"]["name"]]
    wait_for(
        lambda: (
            dashboard.post(
                "/api/jobs/", json={"entrypoint": job["spec"]["entrypoint"], "submission_id": command}
            ).is_success
        )
    )
    status = wait_for(lambda: {dashboard.get(f"/api/jobs/{command}").json()["status"]} - {"PENDING", "RUNNING"}, 400)
    assert status == {"SUCCEEDED"}, dashboard.get(f"/api/jobs/{command}/logs").json()["logs"]
    assert (data / "models" / {"build": "first", "tune": "tuned"}[command] / "manifest.json").is_file()


def test_the_service_answers_with_that_model_and_its_probes_and_metrics_are_there(
    documents, dashboard, deployed, secret, ports, opensearch_url
):
    def status():
        return dashboard.get("/api/serve/applications/").json()["applications"]["redraft"]

    assert wait_for(lambda: {status()["status"]} - {"NOT_STARTED", "DEPLOYING"}, 240) == {"RUNNING"}, status()[
        "message"
    ]
    with Service(ports[8000]) as service:
        assert service.ask(read_lines(PROMPTS)[0]).status == 401
        service.headers.update(bearer(secret["api-key"]))
        answer = service.post("/v1/reply", json=read_lines(PROMPTS)[0]).json()
        assert ("58342" in answer["suggestions"][0]["text"], answer["degraded"]) == (True, [])
        assert httpx.get(f"{opensearch_url}/team_shop-{service.fingerprint()}/_count", trust_env=False).json()["count"]

        (endpoint,) = of_kind(documents, "PodMonitor")[0]["spec"]["podMetricsEndpoints"]
        exported = service.get(
            endpoint["path"], headers=bearer(secret[endpoint["authorization"]["credentials"]["key"]])
        ).text
    for panel in json.loads((CHART / "dashboards" / "redraft.json").read_text())["panels"]:
        for query in (target["expr"] for target in panel["targets"]):
            (name,) = re.findall(r"redraft_\w+", query)
            labels = {label for group in re.findall(r"by \((.*?)\)", query) for label in group.split(", ")}
            assert all(re.search(rf"^{name}{{.*\b{label}=", exported, re.M) for label in {*labels, "replica"}), query

    for pod in pod_templates(of_kind(documents, "RayService")):
        for probe in (
            pod["spec"]["containers"][0][f"{kind}Probe"]["httpGet"] for kind in ("startup", "liveness", "readiness")
        ):
            assert httpx.get(f"http://127.0.0.1:{ports[probe['port']]}{probe['path']}", trust_env=False).is_success, (
                probe
            )
