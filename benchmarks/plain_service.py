"""The same stages composed plainly, for comparison: Serve's defaults, and one call a stage for each request."""

import signal
from typing import Any

import click

from redraft.conversations.schema import parse_conversation
from redraft.pipeline.reranker import Reranker
from redraft.pipeline.retriever import Retriever
from redraft.storage.model import ModelDirectory
from redraft_actors.cluster import ray_cluster


class Retrieve:
    def __init__(self, model: str, overrides: tuple[str, ...]) -> None:
        self._retriever = Retriever(ModelDirectory(model, overrides))

    def __call__(self, conversation: Any) -> Any:
        return self._retriever([conversation])


class Generate:
    def __init__(self, model: str, name: str) -> None:
        self._drafter = ModelDirectory(model).drafter(name)

    def __call__(self, retrieved: Any) -> Any:
        return self._drafter([retrieved[0].found])


class Rerank:
    def __init__(self, model: str) -> None:
        self._reranker = Reranker(ModelDirectory(model))

    def __call__(self, retrieved: Any, *drafts: Any) -> Any:
        return self._reranker(retrieved, drafts)[0]


class Ingress:
    def __init__(self, retriever: Any, generators: list[Any], reranker: Any) -> None:
        self._retriever, self._generators, self._reranker = retriever, generators, reranker

    async def __call__(self, request: Any) -> str:
        retrieved = self._retriever.remote(parse_conversation(await request.body()))
        answer = await self._reranker.remote(
            retrieved, *(generator.remote(retrieved) for generator in self._generators)
        )
        return str(answer.model_dump_json())


@click.command()
@click.argument("model")
@click.argument("overrides", nargs=-1)
@click.option("--port", type=int, required=True)
def main(model: str, overrides: tuple[str, ...], port: int) -> None:
    with ray_cluster():
        from ray import serve

        def bound(target: type, *arguments: Any) -> Any:
            return serve.deployment(target, ray_actor_options={"num_cpus": 0.1}).bind(*arguments)  # or they do not fit

        generators = [bound(Generate, model, name) for name in ModelDirectory(model).generators]
        serve.start(http_options={"host": "127.0.0.1", "port": port})
        serve.run(bound(Ingress, bound(Retrieve, model, overrides), generators, bound(Rerank, model)))
        click.echo("Serving")
        signal.pause()


if __name__ == "__main__":
    main()
