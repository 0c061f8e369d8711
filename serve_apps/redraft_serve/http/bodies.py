"""Reads a request's body after its key has been checked, and never past the limit."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from fastapi import HTTPException, Request, Response
from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import to_json

from redraft.conversations import limits
from redraft.conversations.schema import explained
from redraft.errors import DataError

M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")

_TOO_LARGE = f"the body is larger than {limits.MAX_CONVERSATION_BYTES:,} bytes"
_MAX_INLINE_BYTES = 64 * 2**10  # a smaller body parses in milliseconds, and must not wait behind a large one
_PARSING_THREAD = ThreadPoolExecutor(1)  # more would only compete with the event loop for the GIL


async def parse_body(request: Request, parse: Callable[[Any], T]) -> T:
    """Apply `parse` to the body's JSON. A large body is decoded and parsed off the event loop."""
    if int(request.headers.get("content-length", 0)) > limits.MAX_CONVERSATION_BYTES:
        raise HTTPException(413, _TOO_LARGE)
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limits.MAX_CONVERSATION_BYTES:
            raise HTTPException(413, _TOO_LARGE)
    if len(body) <= _MAX_INLINE_BYTES:
        return parse(_decode_json(body))
    return await asyncio.wrap_future(_PARSING_THREAD.submit(lambda: parse(_decode_json(body))))


def _decode_json(body: bytearray) -> Any:
    try:
        return limits.load_json(bytes(body))
    except ValueError as error:
        raise DataError(f"invalid JSON: {error}") from None


def validated(kind: type[M], data: Any) -> M:
    if not isinstance(data, dict):
        raise DataError("the body must be a JSON object")
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        raise explained(error) from None


def json_response(value: object) -> Response:
    return Response(to_json(value), media_type="application/json")


def taking(kind: Any) -> dict[str, Any]:
    """Describes the body of a route that reads its own. `gather_schemas` puts the definitions in their place."""
    schema = TypeAdapter(kind).json_schema(ref_template="#/components/schemas/{model}")
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


def gather_schemas(document: dict[str, Any]) -> None:
    for operation in (operation for path in document["paths"].values() for operation in path.values()):
        if body := operation.get("requestBody"):
            document["components"]["schemas"] |= body["content"]["application/json"]["schema"].pop("$defs", {})
