"""The real stages, made slow or broken in one place."""

import logging
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

from support.logs import PROMPTS, read_lines, talk
from support.service import wait_for

ARRIVAL = read_lines(PROMPTS)[0]


def hold(stage, method):
    """Makes calls wait until the returned event is set."""
    released, work = threading.Event(), getattr(stage, method)
    setattr(stage, method, lambda *arguments: released.wait(60) and work(*arguments))
    return released


def test_a_slow_generator_is_left_out_until_it_is_back_and_the_answer_says_so(start, shop):
    with start("serve.deadline_seconds=2") as service:
        released = hold(service.generators["editor"], "draft")
        assert [service.ask(ARRIVAL)[:3] for _ in range(3)] == [(200, shop.reply(ARRIVAL).reply, ["editor"])] * 3
        released.set()
        wait_for(lambda: service.ask(ARRIVAL).degraded == [])
        assert 'redraft_degraded_total{generator="editor",replica="only"} 0' not in service.get("/metrics").text


def test_a_broken_generator_degrades_too(service):
    service.generators["editor"].draft = lambda batch: 1 / 0
    assert service.ask(ARRIVAL)[::2] == (200, ["editor"])


def test_a_request_that_breaks_a_stage_fails_alone_and_its_text_is_not_logged(service, caplog):
    retrieve, message = service.retriever.retrieve, "my private matter"

    def fragile(conversations):
        for conversation in conversations:
            if conversation.id == "bad":
                raise KeyError(conversation.messages[0].content)
        return retrieve(conversations)

    service.retriever.retrieve = fragile
    logging.getLogger("ray.serve").addHandler(caplog.handler)
    good, bad = service.post("/v1/reply", json=[ARRIVAL, talk(message, id="bad")]).json()
    logging.getLogger("ray.serve").removeHandler(caplog.handler)
    assert (bool(good["reply"]), "KeyError" in bad["error"], "KeyError" in caplog.text) == (True, True, True)
    assert message not in caplog.text + bad["error"]
    assert service.ask(talk(message, id="bad")).status == 500


def test_the_queue_is_bounded_and_the_excess_is_told_when_to_retry(start):
    with start("serve.max_waiting=3", "serve.deadline_seconds=60") as service, ThreadPoolExecutor(12) as clients:
        released = hold(service.retriever, "retrieve")
        first = clients.submit(service.ask, ARRIVAL)
        wait_for(lambda: 'stage="queue"' in service.get("/metrics").text)
        others = [clients.submit(service.ask, ARRIVAL) for _ in range(10)]
        wait_for(lambda: sum(one.done() for one in others) == 7)
        released.set()
        outcomes = sorted((one.result().status, one.result().retry_after) for one in (first, *others))
    assert outcomes == [(200, None)] * 4 + [(429, "1")] * 7


def test_a_stuck_stage_is_a_503_at_the_deadline(start):
    with start("serve.deadline_seconds=0.3") as service:
        released = hold(service.reranker, "rerank")
        assert service.ask(ARRIVAL)[::3] == (503, "1")
        assert service.get("/healthz").status_code == 503
        released.set()
        wait_for(lambda: service.ask(ARRIVAL).status == 200)


def test_a_lost_state_is_a_503(service, tmp_path):
    service.post("/v1/forget", json={"text": "Some words to forget", "allow_missing": True})
    assert service.ask(ARRIVAL).status == 200
    shutil.rmtree(tmp_path / "state")
    assert (service.ask(ARRIVAL).status, service.get("/healthz").status_code) == (503, 503)
