"""The commands as a user runs them, on a real Ray cluster."""

import json
import os
import re
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

import redraft
from support.logs import PROMPTS, SAMPLE, read_lines, run, talk, write_lines
from support.service import serving, wait_for


def count_queued_batches(service):
    return sum(map(float, re.findall(r'stage_seconds_count{.*stage="queue".*} (.+)', service.get("/metrics").text)))


def test_members_train_on_ray_quietly_with_no_outside_address_asked_and_are_served(tmp_path):
    logs = write_lines(tmp_path / "logs.jsonl", ({**line, "persona": ["i row."]} for line in read_lines(SAMPLE)[::3]))
    # Ray's metadata probe honours proxies, so this one would be asked if the probe got out.
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        environment = {
            **os.environ,
            "http_proxy": f"http://127.0.0.1:{proxy.getsockname()[1]}",
            "no_proxy": "127.0.0.1,localhost",
        }
        result = run(
            "build", logs, "--out", tmp_path / "model", "generator=profile", "train.max_epochs=1", env=environment
        )
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()
    assert result.returncode == 0, result.stderr
    assert "It would answer" in result.stdout.splitlines()[-2]
    assert all(line.startswith(("Train", "Draft", "Find", "Learn", "Scrub")) for line in result.stderr.splitlines()), (
        result.stderr
    )
    assert re.findall(r"Trained the (\w+)", result.stderr) == ["memory", "profile"]
    prompt = talk("What is your job?", speaker="sam", persona=["i bake."], profile={"job": "baker"})
    with serving(tmp_path / "model") as service:
        answer = service.post("/v1/reply", json=prompt).json()
    assert answer == json.loads(redraft.load(tmp_path / "model").reply(prompt).model_dump_json())


def test_the_fused_service_gives_the_librarys_answers_and_rolls_a_model_out_and_back(
    shop, shop_path, plain_shop_path, tmp_path
):
    (link := tmp_path / "model").symlink_to(shop_path)
    (tmp_path / "model.state").mkdir()  # or the lesson would reach the other tests' model
    prompts = read_lines(PROMPTS) * 4
    with serving(link, "serve.deadline_seconds=600") as service:
        with ThreadPoolExecutor(8) as clients:
            responses = list(clients.map(lambda prompt: service.post("/v1/reply", json=prompt), prompts))
        assert [one.json() for one in responses] == [json.loads(shop.reply(p).model_dump_json()) for p in prompts]
        assert len({one.headers["X-Request-ID"] for one in responses}) == len(prompts)
        assert service.get("/healthz", headers={"X-Request-ID": "mine"}).headers["X-Request-ID"] == "mine"
        assert 'route="/v1/reply",status="200"} 24.0' in service.get("/metrics").text

        service.post("/v1/teach", json={"when": "Do you sell kites?", "say": "Only in spring."}).raise_for_status()
        with service.under_load(talk("Do you sell kites?"), clients=2) as seen:
            assert service.roll_out(link, tmp_path).startswith("Error")
            assert service.roll_out(link, plain_shop_path).startswith("Rolled out")
            assert service.fingerprint() != shop.directory.files.manifest.fingerprint
            assert service.roll_out(link, shop_path).startswith("Rolled out")
        assert service.fingerprint() == shop.directory.files.manifest.fingerprint
        assert {(one.status, one.reply) for one in seen} == {(200, "Only in spring.")}

        # SIGTERM does not wait for a request that has most of a minute's work and ten minutes' deadline left.
        with ThreadPoolExecutor(1) as client:
            queued_batches = count_queued_batches(service)
            costly = client.submit(service.ask, talk("Hello", profile={str(n): "1 " * 6000 for n in range(200)}))
            wait_for(lambda: count_queued_batches(service) > queued_batches)
            service.process.terminate()
            assert service.process.wait(60) == 0
            assert costly.exception() or costly.result().status >= 500


def test_serving_beyond_loopback_needs_a_key(shop_path, monkeypatch):
    monkeypatch.delenv("REDRAFT_API_KEY", raising=False)
    result = run("serve", shop_path, "--host", "0.0.0.0")
    assert (result.returncode, "set REDRAFT_API_KEY" in result.stderr) == (1, True)
