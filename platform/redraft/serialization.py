"""Serializes a typed value as one safetensors file: its structure as JSON, its arrays and bytes as tensors."""

import json
from functools import cache
from typing import Any, TypeVar, cast

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import ConfigDict, TypeAdapter
from pydantic_core import to_jsonable_python

T = TypeVar("T")

# Keys of the JSON objects that refer to a tensor. The NUL prefix distinguishes them from words in a vocabulary.
_ARRAY_KEY, _BYTES_KEY = "\0array", "\0bytes"


def serialize_value(value: T, value_type: type[T]) -> bytes:
    """`value_type` is any type that pydantic validates. It may contain NumPy arrays; dict keys must be scalars."""
    tensors: dict[str, NDArray[Any]] = {}

    def encode_leaf(leaf: object) -> object:
        name = str(len(tensors))
        if isinstance(leaf, bytes):
            tensors[name] = np.frombuffer(leaf, np.uint8)
            return {_BYTES_KEY: name}
        if isinstance(leaf, np.ndarray):
            tensors[name] = np.asarray(leaf, order="C")
            return {_ARRAY_KEY: name}
        return to_jsonable_python(leaf)

    plain_value = _get_adapter(cast(Any, value_type)).dump_python((value,))[0]
    structure = json.dumps(plain_value, default=encode_leaf).encode()
    return safetensors.numpy.save(tensors | {"json": np.frombuffer(structure, np.uint8)})


def deserialize_value(data: bytes, value_type: type[T]) -> T:
    """Raises ValueError if `data` is truncated, is in another format, or does not match `value_type`."""

    def decode_object(fields: dict[str, Any]) -> object:
        if _BYTES_KEY in fields:
            return tensors.pop(fields[_BYTES_KEY]).tobytes()
        return tensors.pop(fields[_ARRAY_KEY]) if _ARRAY_KEY in fields else fields

    try:
        tensors = safetensors.numpy.load(data)
        plain_value = json.loads(tensors["json"].tobytes(), object_hook=decode_object)
    except (safetensors.SafetensorError, KeyError) as error:
        raise ValueError(f"data is not a serialized {value_type}: {error}") from None
    return cast(T, _get_adapter(cast(Any, value_type)).validate_python((plain_value,))[0])


@cache
def _get_adapter(value_type: Any) -> TypeAdapter[Any]:
    """The adapter is for a 1-tuple, because pydantic rejects `config` for a top-level dataclass or model."""
    config = ConfigDict(arbitrary_types_allowed=True, hide_input_in_errors=True)
    return TypeAdapter(tuple[value_type], config=config)
