"""The chart, against a real kube-apiserver."""

import json
import os
import re
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml

from redraft_serve.settings import SERVE_ENVIRONMENT, Plan
from support.kubernetes import CHART, EXAMPLES, helm, of_kind, pod_templates, render, running_api_server
from support.logs import ROOT

GPU, SMALL = EXAMPLES
each_example = pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)


@pytest.fixture(scope="module")
def api(kubernetes_programs):
    with running_api_server(kubernetes_programs) as server:
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "team", "labels": labels}}
        assert server.kubectl("create", "--filename", "-", documents=[namespace]).returncode == 0
        yield server


@pytest.fixture(scope="module")
def kuberay(api):
    folder = os.environ.get("REDRAFT_TEST_KUBERAY", "")
    if not (folder and Path(folder, "ray.io_rayservices.yaml").is_file()):
        pytest.skip("set REDRAFT_TEST_KUBERAY to a folder with KubeRay's CRDs (see docs/development.md)")
    for arguments in (
        ("apply", "--server-side", "--filename", folder),
        ("wait", "crd", "--all", "--for=condition=Established"),
    ):
        assert (result := api.kubectl(*arguments)).returncode == 0, result.stderr
    return api


@each_example
def test_strict_validation_accepts_it(kuberay, kubernetes_programs, example):
    documents = [one for one in render(kubernetes_programs, example) if one["kind"] != "PodMonitor"]
    assert (result := kuberay.try_out(documents)).returncode == 0, result.stderr
    (service,) = of_kind(documents, "RayService")
    service["spec"]["rayClusterConfig"]["enableAutoscaling"] = True
    assert "unknown field" in kuberay.try_out([service]).stderr


def test_an_upgrade_keeps_the_keys_and_gives_a_new_model_a_new_cluster(kuberay, kubernetes_programs):
    def installed(values):
        options = ["--kubeconfig", kuberay.config, "--namespace", "team", "--values", SMALL]
        result = helm(kubernetes_programs, "upgrade", "--install", "other", CHART, *options, values=values)
        assert result.returncode == 0, result.stderr
        secret, service = json.loads(
            kuberay.kubectl("get", "secret/other", "rayservice/other", "-n", "team", "-ojson").stdout
        )["items"]
        return secret["data"], service["spec"]["rayClusterConfig"]

    keys, cluster = installed({})
    assert len(set(keys.values())) == 3
    assert installed({"serve": {"maxReplicas": 9}}) == (keys, cluster)
    later_keys, later_cluster = installed({"model": {"uri": "/data/models/second"}})
    assert (later_keys == keys, later_cluster == cluster) == (True, False)


@each_example
def test_every_pod_passes_the_restricted_level(api, kubernetes_programs, example):
    pods = []
    for number, template in enumerate(pod_templates(render(kubernetes_programs, example))):
        spec = template["spec"]
        if spec["containers"][0]["name"] == "opensearch":  # which its claim template would give it
            spec["volumes"] = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
        pods.append(
            {"apiVersion": "v1", "kind": "Pod", "metadata": template["metadata"] | {"name": f"p{number}"}, "spec": spec}
        )
        assert all(container["resources"]["limits"] for container in spec["containers"])
    assert len(pods) >= 6
    assert (result := api.try_out(pods)).returncode == 0, result.stderr
    del pods[0]["spec"]["securityContext"]
    assert "violates PodSecurity" in api.try_out(pods[:1]).stderr


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"serve": {"maxReplica": 2}}, "maxReplica"),
        ({"workers": {"cpu": {"resources": {"memroy": "1Gi"}}}}, "memroy"),
        ({"serve": {"topology": "splitt"}}, "topology"),
        ({"storage": {"claim": ""}}, "state must outlive"),
        ({"image": {"repository": ""}}, "repository"),
        ({"serve": {"generatorGpus": 0.5}}, "workers.gpu.max"),
        ({"networkPolicy": {"enabled": False}}, "no password"),
        ({"jobs": {"build": {"data": ["/data/my logs"]}}}, "pattern"),
        ({"opensearch": {"url": "https://me:secret@search.example.com"}}, "pattern"),
    ],
)
def test_a_wrong_value_fails(kubernetes_programs, values, cause):
    result = helm(kubernetes_programs, "template", "shop", CHART, "--values", SMALL, values=values)
    assert (result.returncode, cause in result.stderr) == (1, True), result.stderr


@each_example
def test_keys_come_from_secrets_and_only_the_api_is_open(kubernetes_programs, example):
    documents = render(kubernetes_programs, example)
    variables = [v for pod in pod_templates(documents) for c in pod["spec"]["containers"] for v in c.get("env", [])]
    secret = [variable for variable in variables if re.search("KEY|PASSWORD|TOKEN", variable["name"])]
    assert secret and all("secretKeyRef" in variable["valueFrom"] for variable in secret)
    (policy,) = of_kind(documents, "NetworkPolicy")
    assert [rule for rule in policy["spec"]["ingress"] if "from" not in rule] == [{"ports": [{"port": 8000}]}]
    selected = policy["spec"]["podSelector"]["matchLabels"].items()
    assert all(selected <= pod["metadata"]["labels"].items() for pod in pod_templates(documents))
    assert all(job["spec"]["shutdownAfterJobFinishes"] for job in of_kind(documents, "RayJob"))


def test_the_chart_agrees_with_the_code(kubernetes_programs, shop_path):
    (service,) = of_kind(render(kubernetes_programs, GPU), "RayService")
    overrides = yaml.safe_load(service["spec"]["serveConfigV2"])["applications"][0]["args"]["overrides"]
    config = Plan.of(str(shop_path), "state", overrides).serve
    assert (config.generator_gpus, config.handoff) == (0.25, yaml.safe_load(GPU.read_text())["serve"]["handoff"])
    cluster = service["spec"]["rayClusterConfig"]
    variables = {v["name"]: v.get("value") for v in next(pod_templates(cluster))["spec"]["containers"][0]["env"]}
    assert SERVE_ENVIRONMENT.items() - variables.items() == {("RAY_SERVE_LOG_TO_STDERR", "0")}
    assert f"\nray=={cluster['rayVersion']}\n" in (ROOT / "k8s" / "constraints.txt").read_text()
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == version("redraft")
