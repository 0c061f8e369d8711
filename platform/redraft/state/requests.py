"""What is asked of the state, and what it answers."""

import operator
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from redraft.conversations.schema import Label, Text, explained

MAX_REPLY_CHARS = 20_000

_Bounded = Field(max_length=MAX_REPLY_CHARS)


class Forget(BaseModel):
    """Exactly one of `id`, `text`, `conversation` and `customer`."""

    model_config = ConfigDict(extra="forbid")

    id: Annotated[Text, _Bounded] | None = None
    text: Annotated[Text, _Bounded] | None = None
    conversation: Annotated[Label, _Bounded] | None = None
    customer: Annotated[Label, _Bounded] | None = None
    allow_missing: bool = Field(False, description="Ban it even if nothing that is stored matches.")

    @model_validator(mode="after")
    def _names_one_thing(self) -> Self:
        given = [value for _, value in self if isinstance(value, str)]
        if len(given) != 1 or not given[0].strip():
            raise ValueError("give exactly one of id, text, conversation and customer")
        return self

    def get_target(self) -> str:
        return self.id or self.text or self.conversation or self.customer or ""

    @classmethod
    def of(cls, **what: Any) -> "Forget":
        try:
            return cls(**what)
        except ValidationError as error:
            raise explained(error) from None


class Forgot(BaseModel):
    """How many replies of each kind it concerned."""

    logged: int = 0
    faq: int = 0
    taught: int = 0
    repeated: bool = Field(False, exclude_if=operator.not_)  # an earlier request had forgotten all of it

    def summary(self) -> str:
        return f"{self.logged:,} logged, {self.faq:,} FAQ and {self.taught:,} taught replies"


class Gained(BaseModel):
    added: int
    known: int  # replies that the model or the state already had
    withheld: int = 0  # replies of which the storage rule left nothing
