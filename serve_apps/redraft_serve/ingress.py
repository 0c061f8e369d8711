"""The ingress deployment: the HTTP routes, before stages that are its own or are other deployments."""

import asyncio
import time
from collections.abc import Mapping
from functools import partial
from typing import Any

import grpc
from fastapi import FastAPI
from prometheus_client import Metric
from ray import serve
from ray.exceptions import RayError
from ray.serve.exceptions import BackPressureError, RayServeException
from ray.serve.handle import DeploymentHandle

from redraft_serve.backend import Backend
from redraft_serve.failures import OverloadedError, UnavailableError, log
from redraft_serve.http.app import make_api
from redraft_serve.settings import Plan

Handle = DeploymentHandle[Any]

RETRIEVER, RERANKER = "retriever", "reranker"
_ATTEMPTS = 3


def generator_stage(name: str) -> str:
    return f"generator-{name}"


async def _call(name: str, handle: Handle, *arguments: Any, timeout_seconds: float | None = None) -> Any:
    """A handle does not retry when its replica dies. Every method of a stage is safe to repeat."""
    started_at = time.monotonic()
    for attempt in range(_ATTEMPTS):
        remaining_seconds = None if timeout_seconds is None else timeout_seconds - (time.monotonic() - started_at)
        try:
            return await _await_or_cancel(handle.remote(*arguments, timeout_seconds=remaining_seconds))
        except BackPressureError:
            return OverloadedError(f"the {name} is busy; try again shortly")
        except (RayError, RayServeException, grpc.RpcError) as error:
            log.warning("The %s failed a call: %s", name, type(error).__name__)
            await asyncio.sleep(0.1 * attempt)
    return UnavailableError(f"the {name} is down")


async def _await_or_cancel(response: Any) -> Any:
    """Cancelling the task that awaits a `DeploymentResponse` does not by itself cancel the call on the replica."""
    try:
        return await response
    except asyncio.CancelledError:
        response.cancel()
        raise


class _Replicated(Backend):
    async def metrics_by_replica(self) -> dict[str, list[Metric]]:
        context = serve.get_replica_context()
        found = (
            await serve.get_deployment_handle(context.deployment, context.app_name)
            .broadcast("metrics")
            .results_async(timeout_s=self.plan.serve.deadline_seconds, return_exceptions=True)
        )
        return dict(one for one in found if not isinstance(one, BaseException))


class Ingress:
    async def __init__(self, plan: Plan, stages: Mapping[str, Handle]) -> None:  # type: ignore[misc]
        if stages:
            calls = {name: partial(_call, name, handle) for name, handle in stages.items()}
            generators = {name: calls[generator_stage(name)] for name in plan.generators}
            self._backend = _Replicated(plan, calls[RETRIEVER], generators, calls[RERANKER])
            await self._backend.route.check()  # so that a rollout waits for the new model's stages
        else:
            from redraft_serve.stages import fused_stages  # only then does this process need PyTorch

            self._backend = _Replicated(plan, *fused_stages(plan))

    def __serve_build_asgi_app__(self) -> FastAPI:
        return make_api(self._backend)

    async def metrics(self) -> tuple[str, list[Metric]]:
        return serve.get_replica_context().replica_id.unique_id, self._backend.metrics.families()
