"""Times the service on loopback, with real prompts of which none is asked twice.

python benchmarks/service.py MODEL PATH/sgd/dev.jsonl.gz [--plain] [KEY=VALUE...]
"""

import asyncio
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import aiohttp
import click

from redraft.conversations.reading import read_conversations
from redraft.evaluation.cases import sample_cases

ALONE, TOGETHER, CLIENTS = 300, 1000, 32


@contextmanager
def running(command: Sequence[str]) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    started = time.perf_counter()
    with subprocess.Popen([*command, "--port", str(port)], stdout=subprocess.PIPE) as server:
        try:
            if not (server.stdout and server.stdout.readline()):
                raise click.ClickException("the service did not start")
            click.echo(f"Starts in {time.perf_counter() - started:.0f} s")
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


async def timings(url: str, bodies: Sequence[bytes], clients: int) -> tuple[list[float], float]:
    """Each request's milliseconds, sorted, and the seconds that all took."""
    remaining, times = iter(bodies), []

    async def client(session: aiohttp.ClientSession) -> None:
        for body in remaining:
            asked = time.perf_counter()
            async with session.post(url, data=body, raise_for_status=True) as response:
                if b'"degraded":["' in await response.read():
                    raise click.ClickException("an answer was degraded")
            times.append(1000 * (time.perf_counter() - asked))

    async with aiohttp.ClientSession() as session:
        started = time.perf_counter()
        await asyncio.gather(*(client(session) for _ in range(clients)))
        return sorted(times), time.perf_counter() - started


def report(label: str, url: str, bodies: Sequence[bytes], clients: int, each: int = 1) -> None:
    times, seconds = asyncio.run(timings(url, bodies, clients))
    click.echo(
        f"{label}: median {statistics.median(times):.1f} ms, 95% {times[int(0.95 * len(times))]:.0f} ms, "
        f"{each * len(times) / seconds:.0f} a second"
    )


@click.command()
@click.argument("model")
@click.argument("data")
@click.argument("overrides", nargs=-1)
@click.option("--plain", is_flag=True, help="Time plain_service.py instead.")
@click.option("--routes", is_flag=True, help="Also time the OpenAI route, batches and long messages.")
def main(model: str, data: str, overrides: tuple[str, ...], plain: bool, routes: bool) -> None:
    prompts = [case.prompt for case in sample_cases(read_conversations([data]), 2 * ALONE + 2 * TOGETHER).cases]
    bodies = (prompt.to_json() for prompt in prompts)

    def take(count: int) -> list[bytes]:
        return [body for _, body in zip(range(count), bodies, strict=False)]

    ours = [str(Path(sys.executable).with_name("redraft")), "serve"]
    command = [sys.executable, str(Path(__file__).with_name("plain_service.py"))] if plain else ours
    with running([*command, model, *overrides]) as url:
        report("One client", f"{url}/v1/reply", take(ALONE), 1)
        report(f"{CLIENTS} clients", f"{url}/v1/reply", take(TOGETHER), CLIENTS)
        if routes:
            report("Chat completions", f"{url}/v1/chat/completions", take(ALONE), 1)
            report("Batches of 64", f"{url}/v1/reply", [b"[%s]" % b",".join(take(64)) for _ in range(10)], 1, each=64)
            words = (
                " ".join(m.content for p in prompts for m in p.messages if m.role == "user").replace('"', "").split()
            )
            texts = (" ".join(words[start : start + 5000]).replace("\\", "") for start in range(0, 50_000, 5000))
            report(
                "5,000 words",
                f"{url}/v1/reply",
                [b'{"messages":[{"role":"user","content":"%s"}]}' % t.encode() for t in texts],
                1,
            )


if __name__ == "__main__":
    main()
