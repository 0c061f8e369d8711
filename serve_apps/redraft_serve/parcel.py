"""Carries one stage's result to the next."""

import pickle
from typing import Any, Generic, TypeVar, cast

T = TypeVar("T")


class Parcel(Generic[T]):
    """Within a process it is a reference. Between processes it is bytes, which the ingress passes on unopened."""

    def __init__(self, value: T | None, sealed: bytes | None = None) -> None:
        self._value, self._sealed = value, sealed

    def __reduce__(self) -> tuple[Any, ...]:
        return Parcel, (None, self._sealed or pickle.dumps(self._value, pickle.HIGHEST_PROTOCOL))

    def open(self) -> T:
        return cast(T, self._value if self._sealed is None else pickle.loads(self._sealed))
