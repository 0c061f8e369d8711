"""Conversations in, answers out."""

from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from redraft.batching import BATCH_SIZE
from redraft.conversations import limits
from redraft.conversations.answer import Answer
from redraft.conversations.schema import Conversation, parse_conversation
from redraft.errors import DataError
from redraft_serve.backend import Backend
from redraft_serve.failures import StageError
from redraft_serve.http.bodies import json_response, parse_body, taking


class Refusal(BaseModel):
    """Stands in a batch for a conversation that could not be answered."""

    id: str | int | None
    error: str


def reply_routes(backend: Backend) -> APIRouter:
    routes = APIRouter(tags=["answers"])

    @routes.post(
        "/v1/reply",
        response_model=Answer | list[Answer | Refusal],
        openapi_extra=taking(Conversation | list[Conversation]),
    )
    async def reply(request: Request) -> Response:
        """A conversation in, an answer out. A list of up to 64 gets a list, in the same order."""
        backend.batcher.check_capacity()
        parsed = await parse_body(request, _parse_reply_request)
        if isinstance(parsed, list):
            return json_response(await _reply_to_each(backend, parsed))
        return json_response(await backend.reply(parsed))

    return routes


async def _reply_to_each(backend: Backend, items: list[Conversation | Refusal]) -> list[Answer | Refusal]:
    outcomes = iter(await backend.reply_all([item for item in items if isinstance(item, Conversation)]))
    results: list[Answer | Refusal] = []
    for item in items:
        outcome = next(outcomes) if isinstance(item, Conversation) else item
        if not isinstance(outcome, Answer | Refusal | DataError | StageError):
            raise outcome  # the service's trouble, which a retry of the whole batch may get past
        results.append(Refusal(id=item.id, error=str(outcome)) if isinstance(outcome, Exception) else outcome)
    return results


def _parse_reply_request(body: Any) -> Conversation | list[Conversation | Refusal]:
    if not isinstance(body, list):
        return _parse_item(body)
    if len(body) > BATCH_SIZE:
        raise DataError(f"a batch has at most {BATCH_SIZE} conversations, not {len(body):,}")
    return list(map(_parse_or_refuse_item, body))


def _parse_item(item: Any) -> Conversation:
    return parse_conversation(item if isinstance(item, dict) else [])  # type: ignore[arg-type]


def _parse_or_refuse_item(item: Any) -> Conversation | Refusal:
    try:
        return _parse_item(item)
    except DataError as error:
        return Refusal(id=_id_of(item), error=str(error))


def _id_of(item: Any) -> Any:
    own = item.get("id") if isinstance(item, dict) else None
    return limits.portable(own) if isinstance(own, str | int) else None
