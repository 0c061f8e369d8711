"""Puts the routes together, with their keys, their errors and their metrics."""

import time
from pathlib import Path

from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from redraft.errors import DataError, IndexUnavailableError, RedraftError, StorageError
from redraft_serve.backend import Backend
from redraft_serve.failures import OverloadedError, TooCostlyError, UnavailableError, log
from redraft_serve.http import openai
from redraft_serve.http.access import AdminKey, ApiKey
from redraft_serve.http.bodies import gather_schemas
from redraft_serve.http.curation import curation_routes
from redraft_serve.http.replies import reply_routes
from redraft_serve.metrics import Metrics, exposition

_CONSOLE = Path(__file__).parents[1] / "console"
_POLICY = "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_STATUSES: dict[type, int] = {TooCostlyError: 413, DataError: 422, OverloadedError: 429, UnavailableError: 503}
# Their own messages name places that are no client's business.
_OUTAGES: dict[type, str] = {
    IndexUnavailableError: "the search index is unavailable",
    StorageError: "the state is unavailable",
}


def make_api(backend: Backend) -> FastAPI:
    api = FastAPIOffline(title="Redraft", version="1", redoc_url=None, swagger_ui_parameters={"validatorUrl": None})
    api_key, admin_key = [Depends(ApiKey())], [Depends(AdminKey())]
    api.include_router(reply_routes(backend), dependencies=api_key)
    api.include_router(openai.openai_routes(backend), dependencies=api_key)
    api.include_router(curation_routes(backend), dependencies=admin_key)

    @api.get("/healthz", tags=["operations"])
    async def health() -> dict[str, str]:
        """200 if the stages, the index and the state answer."""
        await backend.check()
        return {"status": "ok"}

    @api.get("/metrics", tags=["operations"], dependencies=api_key, response_class=Response)
    async def metrics() -> Response:
        """For Prometheus, from every replica."""
        return Response(exposition(await backend.metrics_by_replica()), media_type=CONTENT_TYPE_LATEST)

    @api.get("/", include_in_schema=False)
    async def console() -> Response:
        return FileResponse(_CONSOLE / "index.html", headers={"Content-Security-Policy": _POLICY})

    api.mount("/console", StaticFiles(directory=_CONSOLE))
    api.add_exception_handler(RedraftError, _refuse)
    api.add_exception_handler(HTTPException, _refuse)
    api.add_middleware(_Counted, metrics=backend.metrics)
    gather_schemas(api.openapi())
    return api


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, dict(error.headers or {})
    else:
        outage = _OUTAGES.get(type(error))
        status, message = 503 if outage else _STATUSES.get(type(error), 500), outage or str(error)
        headers = {"Retry-After": "5" if outage else "1"} if status in (429, 503) else {}
        if outage:
            log.warning("%s", error)
    if request.url.path in openai.PATHS:
        kind = "invalid_request_error" if status < 429 else "server_error"
        return JSONResponse({"error": {"message": message, "type": kind, "param": None, "code": None}}, status, headers)
    return JSONResponse({"detail": message}, status, headers)


class _Counted:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def counting(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = getattr(scope.get("route"), "path", "other")  # never the client's own path, which has no bound
                self._metrics.requests.labels(route, message["status"]).inc()
                if message["status"] == 200:
                    self._metrics.request_seconds.labels(route).observe(time.perf_counter() - started)
            await send(message)

        await self._app(scope, receive, counting)
