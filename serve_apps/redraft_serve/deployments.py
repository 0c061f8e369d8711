"""The deployments, with their limits and their autoscaling."""

import time
from collections.abc import Mapping
from typing import Any

from ray import serve

from redraft.state.location import check_state_exists, create_state
from redraft.storage.files import MANIFEST, ModelFiles
from redraft.storage.places import Place
from redraft_serve.ingress import RERANKER, RETRIEVER, Handle, Ingress, generator_stage
from redraft_serve.settings import Plan
from redraft_serve.stages import GeneratorStage, RerankerStage, RetrieverStage

INGRESS = "ingress"
LOGGING = {"log_level": "WARNING", "enable_access_log": False}

_REQUESTS_AN_INGRESS = {"fused": 12, "split": 48}  # ongoing, above which it scales
_BATCHES_A_STAGE = 1.0  # likewise: one at work, and so none waiting


def application(arguments: Mapping[str, Any]) -> serve.Application:
    """For a Serve config file. The arguments are `model`, `state` and a list of `overrides`, and perhaps
    `wait_hours`, for a model that is still being built, and `create_state`, for one that was built elsewhere."""
    given_up = time.monotonic() + 3600 * arguments.get("wait_hours", 0)
    while time.monotonic() < given_up and not (Place.at(arguments["model"]) / MANIFEST).is_file():
        time.sleep(2)
    plan = Plan.of(arguments["model"], arguments["state"], arguments.get("overrides", ()))
    if arguments.get("create_state"):
        create_state(plan.state, ModelFiles(plan.model).manifest.state)
    check_state_exists(plan.state)
    return ingress_of(plan, stages_of(plan))


def stages_of(plan: Plan) -> dict[str, serve.Application]:
    if plan.serve.topology == "fused":
        return {}

    def stage(target: type, name: str, *arguments: str, gpus: float = 0) -> serve.Application:
        limits = {"max_ongoing_requests": 4, "max_queued_requests": 16}
        bound: serve.Application = _deployment(target, name, plan, _BATCHES_A_STAGE, gpus, **limits).bind(
            plan, *arguments
        )
        return bound

    generators = {
        generator_stage(name): stage(GeneratorStage, generator_stage(name), name, gpus=plan.serve.generator_gpus)
        for name in plan.generators
    }
    return {RETRIEVER: stage(RetrieverStage, RETRIEVER), **generators, RERANKER: stage(RerankerStage, RERANKER)}


def ingress_of(plan: Plan, stages: Mapping[str, serve.Application | Handle]) -> serve.Application:
    ingress = _deployment(
        serve.ingress()(Ingress),
        INGRESS,
        plan,
        _REQUESTS_AN_INGRESS[plan.serve.topology],
        max_ongoing_requests=2 * plan.serve.max_waiting,  # so that it refuses the excess itself, and says why
        max_queued_requests=plan.serve.max_waiting,
        backpressure_config={"status_code": 503, "retry_after_s": 1},
    )
    bound: serve.Application = ingress.bind(plan, dict(stages))
    return bound


def _deployment(target: Any, name: str, plan: Plan, ongoing: float, gpus: float = 0, **options: Any) -> Any:
    config = plan.serve
    window = min(max(config.upscale_seconds, 2), 30)
    scaling = {
        "min_replicas": config.min_replicas,
        "max_replicas": config.max_replicas,
        "target_ongoing_requests": ongoing,
        "upscale_delay_s": config.upscale_seconds,
        "downscale_delay_s": config.downscale_seconds,
        "look_back_period_s": window,
        "metrics_interval_s": window / 4,
    }
    is_fixed = config.min_replicas == config.max_replicas
    return serve.deployment(
        target,
        name=name,
        ray_actor_options={"num_cpus": config.replica_cpus, "num_gpus": gpus},
        logging_config=LOGGING,
        max_surge_percent=100,  # an old replica answers until its successor is ready
        health_check_period_s=2,
        graceful_shutdown_wait_loop_s=0.5,
        **({"num_replicas": config.min_replicas} if is_fixed else {"autoscaling_config": scaling}),
        **options,
    )
