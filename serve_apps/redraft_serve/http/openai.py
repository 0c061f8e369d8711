"""The part of OpenAI's API that chat clients use."""

import re
import secrets
import time
from collections.abc import Iterator
from typing import Any, Literal

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import to_json

from redraft.conversations.answer import Answer
from redraft.conversations.schema import Conversation, Label, parse_conversation
from redraft.text.tokens import words
from redraft_serve.backend import Backend
from redraft_serve.http.bodies import json_response, parse_body, taking, validated

PATHS = ("/v1/chat/completions", "/v1/models")

_MODEL = "redraft"
_PIECE = re.compile(r"\s*\S+|\s+")


class StreamOptions(BaseModel):
    include_usage: bool = False


class ChatRequest(BaseModel):
    """It may also have any field of a conversation, such as `facts` or `tags`. Sampling settings are ignored."""

    model_config = ConfigDict(extra="allow")

    messages: list[dict[str, Any]] = Field(fail_fast=True)
    model: str | None = None
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    n: Literal[1] | None = None
    user: Label | None = Field(None, description="The customer.")


def openai_routes(backend: Backend) -> APIRouter:
    routes, started = APIRouter(tags=["OpenAI"]), int(time.time())

    @routes.get(PATHS[1])
    async def models() -> dict[str, Any]:
        """The one model, which answers to any name."""
        return {"object": "list", "data": [{"id": _MODEL, "object": "model", "created": started, "owned_by": _MODEL}]}

    @routes.post(PATHS[0], openapi_extra=taking(ChatRequest))
    async def chat_completions(request: Request) -> Response:
        """The reply, or the hand-off text. `redraft` has the whole answer, with the reason for an abstention."""
        backend.batcher.check_capacity()
        chat, conversation = await parse_body(request, _parse_chat_request)
        answer = await backend.reply(conversation)
        text = answer.reply or backend.plan.serve.handoff.replace("{reason}", answer.abstained or "")
        shared = {
            "id": f"chatcmpl-{secrets.token_hex(12)}",
            "created": int(time.time()),
            "model": _MODEL,
            "system_fingerprint": backend.plan.fingerprint,
        }
        usage = _usage(conversation, text)
        if not chat.stream:
            choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
            return json_response(
                shared | {"object": "chat.completion", "choices": [choice], "usage": usage, "redraft": answer}
            )
        # A reply is known only once it is ranked, so every event is ready at once.
        chunks = [
            *_chunks(text, answer),
            *[{"choices": [], "usage": usage}] * bool(chat.stream_options and chat.stream_options.include_usage),
        ]
        events = (to_json(shared | {"object": "chat.completion.chunk"} | chunk) for chunk in chunks)
        return Response(
            b"".join(b"data: %s\n\n" % event for event in (*events, b"[DONE]")), media_type="text/event-stream"
        )

    return routes


def _parse_chat_request(body: Any) -> tuple[ChatRequest, Conversation]:
    chat = validated(ChatRequest, body)
    return chat, parse_conversation({"customer": chat.user, **body})


def _chunks(text: str, answer: Answer) -> Iterator[dict[str, Any]]:
    deltas = [{"role": "assistant", "content": ""}, *({"content": piece} for piece in _PIECE.findall(text))]
    yield from ({"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas)
    yield {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}], "redraft": answer}


def _usage(conversation: Conversation, text: str) -> dict[str, int]:
    """In words."""
    prompt, completion = sum(len(message.content.split()) for message in conversation.messages), len(words(text))
    return {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion}
