"""Messages as lines of JSON. An array is its shape and its little-endian doubles in base64."""

import base64
import json
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


class NotNumbers(Exception):
    """The message says what came in their place."""


def encode(message: Mapping[str, Any]) -> bytes:
    return _ENCODER.encode(message).encode() + b"\n"


def unpack(packed: Mapping[str, Any]) -> Array:
    """Languages without base64 send "data", a flat list, in place of "bytes"."""
    if "data" in packed:
        return np.array(packed["data"], dtype=float).reshape(packed["shape"])
    doubles = np.frombuffer(base64.b64decode(packed["bytes"]), "<f8")
    return doubles.astype(float).reshape(packed["shape"])


def as_numbers(value: Any) -> Array:
    """Any ordinary container of numbers: nested, ragged by wrappers, labelled or lazy."""
    if value is None:
        raise NotNumbers("None")
    if isinstance(value, str | bytes | set):
        raise NotNumbers(f"a {type(value).__name__}")
    if isinstance(value, Mapping):
        return _stack(value.values())
    if hasattr(value, "toarray"):
        value = value.toarray()
    if hasattr(value, "__array__") or not isinstance(value, Iterable):
        return _real(value)
    return _stack(value)


def _stack(items: Iterable[Any]) -> Array:
    items = list(items)
    if all(isinstance(item, float) for item in items):
        return np.array(items, dtype=float)
    parts = [as_numbers(item).squeeze() for item in items]
    if len({part.shape for part in parts}) > 1:
        shapes = ", ".join(str(part.shape) for part in parts[:6])
        raise NotNumbers(f"{len(parts)} parts with the unequal shapes {shapes}")
    return np.array(parts)


def _real(value: Any) -> Array:
    array = np.asarray(value)
    if array.dtype.kind == "c":  # Eigenvalue routines leave rounding in the imaginary part.
        if np.abs(array.imag).max(initial=0) > 1e-8 * np.abs(array.real).max(initial=0):
            raise NotNumbers("complex numbers")
        array = array.real
    try:
        return array.astype(float, copy=False)
    except (TypeError, ValueError):
        raise NotNumbers(f"a {type(value).__name__} that does not hold numbers") from None


def _pack(value: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return value.item()
    doubles = value.astype("<f8", copy=False).tobytes()
    return {"shape": value.shape, "bytes": base64.b64encode(doubles).decode()}


_ENCODER = json.JSONEncoder(default=_pack)
