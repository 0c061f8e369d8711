"""One large or costly request neither stops the service nor makes other requests fail."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from redraft.core.deadline import DeadlineExceededError, check_deadline
from redraft_serve.batcher import Batcher
from redraft_serve.cost import estimate_read_seconds
from redraft_serve.failures import OverloadedError
from redraft_serve.http import replies
from redraft_serve.metrics import Metrics
from redraft_serve.settings import Plan
from support.logs import PROMPTS, parsed, read_lines, talk
from support.service import wait_for

ARRIVAL = read_lines(PROMPTS)[0]
LONG_TURNS = ["word " * 2300] * 17


def make_stage_spin(stage, method, should_spin):
    """Make `method` loop on `check_deadline` when `should_spin` accepts its arguments. Returns two events: it has
    started, and the deadline has stopped it."""
    started, stopped, original = threading.Event(), threading.Event(), getattr(stage, method)

    def spin(*arguments):
        if should_spin(*arguments):
            started.set()
            try:
                for _ in range(6000):
                    check_deadline()
                    stopped.wait(0.01)
            except DeadlineExceededError:
                stopped.set()
                raise
        return original(*arguments)

    setattr(stage, method, spin)
    return started, stopped


def has_costly_id(conversations):
    return any(conversation.id == "costly" for conversation in conversations)


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("reply", [talk(*["7 " * 5000] * 19)] * 12),
        ("reply", talk("Hello", persona=["i am " * 1000] * 400)),
        ("chat/completions", talk("Hello", facts=[{"text": "a " * 3000}] * 400)),
    ],
    ids=["messages", "persona", "facts"],
)
def test_request_that_cannot_meet_the_deadline_is_refused_before_any_stage_runs(service, path, body):
    response = service.post(f"/v1/{path}", json=body)
    assert (response.status_code, "serve.deadline_seconds is 5" in response.text) == (413, True)
    assert 'stage="retriever"' not in service.get("/metrics").text
    assert service.ask(ARRIVAL).status == 200


def test_messages_that_the_stages_skip_add_no_cost():
    assert estimate_read_seconds(parsed(*LONG_TURNS * 15)) == estimate_read_seconds(parsed(*LONG_TURNS * 2)) < 1


def test_large_request_gets_the_librarys_answers(start, shop):
    conversations = [talk(*LONG_TURNS[:16], "Can I return this?"), ARRIVAL] * 2
    with start("serve.deadline_seconds=30") as service:
        answers = service.post("/v1/reply", json=conversations).json()
    assert [answer["reply"] for answer in answers] == [answer.reply for answer in shop.reply_all(conversations[:2])] * 2


def test_large_request_is_preempted_for_a_small_one_and_healthz_answers_meanwhile(start):
    with start("serve.deadline_seconds=6") as service, ThreadPoolExecutor(1) as client:
        started, stopped = make_stage_spin(service.retriever, "retrieve", has_costly_id)
        large = client.submit(service.post, "/v1/reply", json=talk(*LONG_TURNS, id="costly"))
        assert started.wait(60)
        assert (service.get("/healthz").status_code, stopped.is_set()) == (200, False)
        assert (service.ask(ARRIVAL).status, stopped.is_set()) == (200, True)
        assert (large.result().status_code, "large request was stopped" in large.result().text) == (503, True)


def test_work_stops_at_its_deadline(start):
    with start("serve.deadline_seconds=0.5") as service:
        _, stopped = make_stage_spin(service.retriever, "retrieve", has_costly_id)
        response = service.post("/v1/reply", json=talk("Hello", id="costly"))
        assert (response.status_code, "deadline of 0.5 s" in response.text, stopped.wait(30)) == (503, True, True)
        wait_for(lambda: service.ask(ARRIVAL).status == 200, seconds=30)


def test_late_generator_stops_decoding(start):
    with start("serve.deadline_seconds=2") as service:
        _, stopped = make_stage_spin(service.generators["editor"], "draft", lambda batch: True)
        assert (service.ask(ARRIVAL)[::2], stopped.wait(30)) == ((200, ["editor"]), True)


def test_parsing_a_large_body_does_not_block_other_requests(service, monkeypatch):
    started, released, parse = threading.Event(), threading.Event(), replies.parse_conversation

    def parse_when_released(item):
        if item.get("id") == "costly":
            started.set()
            assert released.wait(30)
        return parse(item)

    monkeypatch.setattr(replies, "parse_conversation", parse_when_released)
    with ThreadPoolExecutor(1) as client:
        large = client.submit(service.ask, talk(*LONG_TURNS[:7], id="costly"))
        assert started.wait(60)
        assert service.ask(ARRIVAL).status == 200
        released.set()
        assert large.result().status == 200


class VirtualClockLoop(asyncio.SelectorEventLoop):
    """Its clock advances only when a test adds to `now`."""

    now = 0.0

    def time(self):
        return self.now


@pytest.fixture
def run_batcher(shop_path):
    """Runs a coroutine function with a batcher whose large conversations take 1 s, and returns each batch's ids."""
    batches = []

    async def work(conversations, *deadlines):
        batches.append([conversation.id for conversation in conversations])
        await asyncio.sleep(0)
        asyncio.get_running_loop().now += sum(1 if len(one.messages) > 1 else 0.001 for one in conversations)
        return batches[-1]

    def run(scenario):
        with asyncio.Runner(loop_factory=VirtualClockLoop) as runner:
            runner.run(scenario(Batcher(work, Plan.of(str(shop_path), "state", []).serve, 1, Metrics("test"))))
        return batches

    return run


def test_small_request_shares_no_batch_with_a_large_one_and_waits_for_at_most_one(run_batcher):
    async def send_both(batcher):
        large = [parsed(*LONG_TURNS, id=f"large {index}") for index in range(3)]
        await asyncio.gather(batcher(large), batcher([parsed("Hello", id="small")]))

    assert run_batcher(send_both) == [["large 0"], ["small"], ["large 1"], ["large 2"]]


def test_large_requests_are_limited_by_their_own_cost_and_do_not_limit_small_ones(run_batcher):
    large, small = parsed(*LONG_TURNS, id="large"), parsed("Hello", id="small")

    async def send_large_then_both(batcher):
        for _ in range(15):
            await batcher([large])
        outcomes = await asyncio.gather(*(batcher([one]) for one in [large] * 4 + [small] * 60), return_exceptions=True)
        assert (outcomes[0], type(outcomes[3]), outcomes[4:]) == (["large"], OverloadedError, [["small"]] * 60)

    run_batcher(send_large_then_both)
