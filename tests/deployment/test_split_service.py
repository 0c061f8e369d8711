"""One split service on OpenSearch, through what production does to it. The tests run in order."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import aiohttp
import httpx
import pytest

import redraft
from support.logs import PROMPTS, read_lines, talk
from support.service import API_KEY, bearer, serving, wait_for

ARRIVAL = read_lines(PROMPTS)[0]
KITES = talk("Do you sell kites?")


@pytest.fixture(scope="module")
def link(shop_path, tmp_path_factory):
    (link := tmp_path_factory.mktemp("split") / "model").symlink_to(shop_path)
    return link


@pytest.fixture(scope="module")
def service(link, opensearch_url):
    with serving(
        link,
        "serve.topology=split",
        "serve.deadline_seconds=8",
        "serve.max_waiting=32",
        "index=opensearch",
        f"index.url={opensearch_url}",
    ) as service:
        yield service


def test_it_gives_the_librarys_answers(service, shop_path, opensearch_url):
    library, prompts = redraft.load(shop_path, ["index=opensearch", f"index.url={opensearch_url}"]), read_lines(PROMPTS)
    assert service.post("/v1/reply", json=prompts).json() == [
        json.loads(library.reply(p).model_dump_json()) for p in prompts
    ]
    assert [len(service.replicas(name)) for name in ("ingress", "retriever", "generator-editor", "reranker")] == [1] * 4


def test_at_ten_times_its_capacity_it_refuses_the_excess_and_answers_the_rest(service):
    """Capacity is the rate at which it answers batches. Each request here is one, so the client can outrun it."""
    body = json.dumps([ARRIVAL] * 16)
    seconds = min(service.post("/v1/reply", content=body).elapsed.total_seconds() for _ in range(5)) / 2  # two cores

    async def ask(session, number):
        await asyncio.sleep(number * seconds / 10)
        async with session.post(f"{service.base_url}/v1/reply", data=body) as response:
            return response.status, "Retry-After" in response.headers, "deadline" in await response.text()

    async def flood():
        options = {"connector": aiohttp.TCPConnector(limit=0), "timeout": aiohttp.ClientTimeout(60)}
        async with aiohttp.ClientSession(headers=bearer(API_KEY), **options) as session:
            return await asyncio.gather(*(ask(session, n) for n in range(min(int(50 / seconds), 1500))))

    sizes, outcomes = [], []
    for _ in range(3):
        outcomes += asyncio.run(flood())
        sizes.append(sum(replica.memory_info().rss for replica in service.replicas()))
    # The 503 is that of Serve's own queue. None that was let in may miss its deadline.
    assert set(outcomes) - {(503, True, False)} == {(200, False, False), (429, True, False)}
    assert sizes[2] < 1.05 * sizes[0]


def test_small_requests_and_healthz_succeed_during_a_costly_request(service):
    """The persona is just under the admitted size, and numbers are the slowest text to read."""
    with ThreadPoolExecutor(1) as client:
        costly = client.submit(service.ask, talk("Hello", persona=["1 " * 6000] * 160))
        statuses = set()
        while not costly.done():
            statuses |= {service.ask(ARRIVAL).status, service.get("/healthz").status_code}
    assert (statuses, costly.result().status in (200, 503), service.ask(ARRIVAL).status) == ({200}, True, 200)


def curate(service, acknowledged, numbers):
    number = next(numbers)
    lesson = {"when": f"Is code {number} valid?", "say": f"Code {number} is valid."}
    if service.post("/v1/teach", json=lesson).is_success:
        acknowledged[lesson["when"]] = lesson["say"]
        if number % 2:
            del acknowledged[lesson["when"]]
            if service.post("/v1/forget", json={"text": lesson["say"]}).is_success:
                acknowledged[lesson["when"]] = None
        return True
    return False


def assert_nothing_is_lost(service, acknowledged):
    assert None in acknowledged.values()
    for question, taught in acknowledged.items():
        seen = service.ask(talk(question))
        assert (seen.status, seen.reply == question.replace("Is code", "Code").replace("valid?", "is valid.")) == (
            200,
            bool(taught),
        )


def test_killed_replicas_lose_nothing_and_leave_no_request_hanging(service):
    acknowledged, numbers = {}, count(1000)
    with service.under_load(ARRIVAL, clients=4) as seen:
        service.replicas("generator-editor")[0].kill()
        wait_for(lambda: any(one.degraded == ["editor"] for one in seen))
        assert {one.status for one in seen} == {200}
        for _ in range(3):
            curate(service, acknowledged, numbers)
        service.replicas("retriever")[0].kill()
        wait_for(lambda: curate(service, acknowledged, numbers) and service.ask(ARRIVAL).degraded == [])
    assert all(one.reply or (one.status in (429, 503) and one.retry_after) for one in seen)
    assert_nothing_is_lost(service, acknowledged)


def test_opensearch_down_is_a_503_and_after_its_restart_nothing_is_lost(service, opensearch):
    acknowledged, numbers = {}, count(2000)
    with service.under_load(ARRIVAL, clients=2) as seen:
        opensearch.kill()
        wait_for(lambda: service.get("/healthz").status_code == 503)
        assert service.ask(ARRIVAL)[::3] == (503, "5")
        assert all(curate(service, acknowledged, numbers) for _ in range(4))
        opensearch.start()
        wait_for(lambda: service.get("/healthz").is_success)
        for name in httpx.get(f"{opensearch.url}/redraft-*", trust_env=False).json():  # as if its disk were new
            httpx.delete(f"{opensearch.url}/{name}", trust_env=False).raise_for_status()
        wait_for(lambda: service.ask(ARRIVAL).reply)
    assert all(one.reply or one.status in (429, 503) for one in seen)
    assert_nothing_is_lost(service, acknowledged)


def test_a_model_rolls_out_and_back_with_no_failed_request(service, link, shop_path, plain_shop_path):
    service.post("/v1/teach", json={"when": "Do you sell kites?", "say": "Only in spring."}).raise_for_status()
    first = service.fingerprint()
    with service.under_load(KITES, clients=2) as seen:
        assert service.roll_out(link, plain_shop_path).startswith("Rolled out")
        assert service.fingerprint() != first
        wait_for(lambda: not service.replicas("generator-editor"))
        assert service.roll_out(link, shop_path).startswith("Rolled out")
    assert service.fingerprint() == first
    assert {one[:2] for one in seen} == {(200, "Only in spring.")}
