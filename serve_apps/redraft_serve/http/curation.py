"""The routes that change what is answered. Nothing else does: no request is ever learned from."""

from functools import partial
from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel, ConfigDict, Field

from redraft.conversations.schema import Conversation, Label, Text
from redraft.state.changes import PRIVATE_LESSON_FIELDS, Taught
from redraft.state.requests import Forget, Forgot, Gained
from redraft_serve.backend import Backend
from redraft_serve.http.bodies import parse_body, taking, validated


class Teach(BaseModel):
    model_config = ConfigDict(extra="forbid")

    when: Text
    say: Text
    tags: list[Label] = []
    written_for: Conversation | None = Field(None, description="If given, `say` may not state its particulars.")


class Add(BaseModel):
    model_config = ConfigDict(extra="forbid")

    conversations: list[Conversation]


def curation_routes(backend: Backend) -> APIRouter:
    routes = APIRouter(tags=["teaching and forgetting"])

    @routes.post(
        "/v1/teach", response_model=Taught, response_model_exclude=PRIVATE_LESSON_FIELDS, openapi_extra=taking(Teach)
    )
    async def teach(request: Request) -> Any:
        """From the next request on, `say` is the reply to `when` and its near wordings."""
        lesson = await parse_body(request, partial(validated, Teach))
        return await backend.curate("teach", lesson.when, lesson.say, lesson.tags, lesson.written_for)

    @routes.get("/v1/taught", response_model=list[Taught], response_model_exclude={"__all__": PRIVATE_LESSON_FIELDS})
    async def taught() -> Any:
        """Newest first."""
        return await backend.curate("taught")

    @routes.post("/v1/forget", response_model=Forgot, openapi_extra=taking(Forget))
    async def forget(request: Request) -> Any:
        """For good: it holds for every model that is served or built with this state."""
        return await backend.curate("forget", await parse_body(request, partial(validated, Forget)))

    @routes.post("/v1/add", response_model=Gained, openapi_extra=taking(Add))
    async def add(request: Request) -> Any:
        """Scrubs finished conversations, and adds their replies to the index."""
        return await backend.curate("add", (await parse_body(request, partial(validated, Add))).conversations)

    return routes
