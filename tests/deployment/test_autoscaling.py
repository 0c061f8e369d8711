import json

from support.logs import PROMPTS, read_lines, talk
from support.service import serving, wait_for

SCALING = ["serve.max_replicas=2", "serve.upscale_seconds=1", "serve.downscale_seconds=3", "serve.deadline_seconds=30"]


def is_called(replica):
    """Serve's own port is the one that it opens on every interface."""
    connections = replica.net_connections()
    ports = {one.laddr.port for one in connections if one.status == "LISTEN" and one.laddr.ip in ("::", "0.0.0.0")}
    return any(one.status == "ESTABLISHED" and one.laddr.port in ports for one in connections)


def test_a_busy_stage_gains_a_replica_that_knows_each_lesson_at_once_and_then_loses_it(plain_shop_path, tmp_path):
    long = read_lines(PROMPTS)[0]
    long = json.loads(json.dumps(long).replace("Could you", "I have waited since 3 May for order 7. " * 250))
    with serving(plain_shop_path, "--state", tmp_path, "serve.topology=split", *SCALING) as service:
        (first,) = service.replicas("retriever")
        with service.under_load(long, clients=8) as seen:
            (second,) = wait_for(lambda: [one for one in service.replicas("retriever") if one != first])
            wait_for(lambda: is_called(second))
            for number in range(8):
                service.post(
                    "/v1/teach", json={"when": "Do you sell kites?", "say": f"Yes, {number}."}
                ).raise_for_status()
                assert service.ask(talk("Do you sell kites?")).reply == f"Yes, {number}."
        assert {one.status for one in seen} == {200}
        wait_for(lambda: len(service.replicas("retriever")) == 1)
