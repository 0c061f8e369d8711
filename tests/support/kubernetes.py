"""Renders the chart, and runs conda-forge's etcd and kube-apiserver on loopback."""

import json
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import trustme
import yaml

from support.logs import ROOT, free_port
from support.service import wait_for

CHART = ROOT / "k8s" / "chart"
EXAMPLES = sorted((ROOT / "k8s" / "examples").glob("*.yaml"))


def helm(programs, *arguments, values=None):
    command = [programs / "helm", *arguments, "--values", "-"]
    return subprocess.run(command, input=json.dumps(values or {}), capture_output=True, text=True, timeout=120)


def render(programs, example, values=None):
    result = helm(programs, "template", "shop", CHART, "--namespace", "team", "--values", example, values=values)
    assert result.returncode == 0, result.stderr
    return [document for document in yaml.safe_load_all(result.stdout) if document]


def of_kind(documents, kind):
    return [document for document in documents if document["kind"] == kind]


def pod_templates(node):
    if isinstance(node, dict) and "containers" in node.get("spec", {}):
        yield node
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from pod_templates(child)


class ApiServer:
    def __init__(self, programs, config):
        self.programs, self.config = programs, config

    def kubectl(self, *arguments, documents=()):
        command = [
            self.programs / "kubectl",
            "--kubeconfig",
            self.config,
            "--cache-dir",
            self.config.parent,
            *arguments,
        ]
        return subprocess.run(command, input=yaml.safe_dump_all(documents), capture_output=True, text=True, timeout=120)

    def try_out(self, documents):
        options = ["--dry-run=server", "--validate=strict", "--warnings-as-errors", "--namespace", "team"]
        return self.kubectl("create", *options, "--filename", "-", documents=documents)


@contextmanager
def running_api_server(programs):
    with tempfile.TemporaryDirectory(prefix="redraft-kubernetes-") as folder, ExitStack() as running:
        work, authority, port = Path(folder), trustme.CA(), free_port()
        certificate = authority.issue_cert("127.0.0.1")
        authority.cert_pem.write_to_path(work / "ca.pem")
        certificate.cert_chain_pems[0].write_to_path(work / "server.pem")
        certificate.private_key_pem.write_to_path(work / "key.pem")
        (work / "tokens").write_text("test-token,tester,1,system:masters\n")
        client, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        settings = {
            "etcd": {
                "data-dir": work / "etcd",
                "listen-client-urls": client,
                "advertise-client-urls": client,
                "listen-peer-urls": peer,
                "initial-advertise-peer-urls": peer,
                "initial-cluster": f"default={peer}",
            },
            "kube-apiserver": {
                "etcd-servers": client,
                "bind-address": "127.0.0.1",
                "advertise-address": "127.0.0.1",
                "secure-port": port,
                "endpoint-reconciler-type": "none",
                "service-cluster-ip-range": "10.0.0.0/24",
                "tls-cert-file": work / "server.pem",
                "tls-private-key-file": work / "key.pem",
                "token-auth-file": work / "tokens",
                "service-account-issuer": f"https://127.0.0.1:{port}",
                "service-account-key-file": work / "key.pem",
                "service-account-signing-key-file": work / "key.pem",
                "disable-admission-plugins": "ServiceAccount",  # no controller makes them here
            },
        }
        for program, flags in settings.items():
            output = running.enter_context((work / f"{program}.log").open("w"))
            command = [programs / program, *(f"--{name}={value}" for name, value in flags.items())]
            process = running.enter_context(subprocess.Popen(command, stdout=output, stderr=output))
            running.callback(process.kill)
        cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": str(work / "ca.pem")}
        config = {
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": "test-token"}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        (work / "config").write_text(json.dumps(config))
        server = ApiServer(programs, work / "config")
        wait_for(lambda: server.kubectl("get", "--raw", "/readyz").returncode == 0)
        yield server
