"""What a rule sees of the model, and what it answers."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _tensors
from ._errors import UsageError
from ._library import Dim, c, decode, encode

if TYPE_CHECKING:
    from numpy.typing import NDArray

ATTRIBUTE_TENSOR = 4
LONGEST_DIM_TEXT = 256


class Outcome(NamedTuple):
    """What a rule returns: the result of Match.replace or Match.reject."""

    text: str
    constants: Mapping[str, object] | None  # None for a rejection, whose text is the reason


def _size(dim: Dim) -> int | str | None:
    number = ctypes.c_int64()
    if c.pare_dim_is_constant(dim, ctypes.byref(number)):
        return number.value
    text = ctypes.create_string_buffer(LONGEST_DIM_TEXT)
    return decode(text.value) if c.pare_dim_format(dim, text, len(text)) else None


class Value:
    """A value that a pattern has bound. It can be used until the rule returns."""

    def __init__(self, match: Match, handle: int) -> None:
        self._match = match
        self._value = handle

    @property
    def _handle(self) -> int:
        self._match._require_open()
        return self._value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Value) and self._value == other._value

    def __hash__(self) -> int:
        return hash(self._value)

    @property
    def name(self) -> str:
        return decode(c.pare_value_name(self._handle))

    @property
    def dtype(self) -> str | None:
        """The element type as pattern text has it, such as "float"; None if it is not known."""
        dtype = c.pare_value_dtype(self._handle)
        return decode(c.pare_dtype_name(dtype)) if dtype else None

    @property
    def shape(self) -> tuple[int | str | None, ...] | None:
        """Each dim as a size, as text such as "batch", or as None. None if the rank is not known."""
        rank = c.pare_value_rank(self._handle)
        dims = c.pare_value_dims(self._handle)
        return None if rank < 0 else tuple(_size(dims[axis]) for axis in range(rank))

    @property
    def is_constant(self) -> bool:
        return bool(c.pare_value_constant(self._handle))

    @property
    def op(self) -> str | None:
        """The operator that computes it, such as "Relu" or "com.acme::Op".

        None if no node does, or one that no pattern matches, as it may mean something else.
        """
        node = c.pare_value_producer(self._handle)
        if not node or c.pare_node_is_opaque(node):
            return None
        domain, op = decode(c.pare_node_domain(node)), decode(c.pare_node_op(node))
        return f"{domain}::{op}" if domain else op

    def attribute(self, name: str, fallback: Any = None) -> Any:
        """An attribute of the node that computes it; else its fixed default; else `fallback`."""
        node = c.pare_value_producer(self._handle)
        tensor = c.pare_node_tensor(node, encode(name))
        stored = c.pare_node_attribute(node, encode(name))
        if stored and not tensor:
            raise UsageError(
                f'the attribute {name} of the node that computes "{self.name}" is no number, text '
                "or tensor, or it is left to the caller of a function"
            )
        if not tensor:
            return fallback
        if stored and c.pare_attribute_kind_of(stored) == ATTRIBUTE_TENSOR:
            return _tensors.to_array(tensor)
        return _tensors.to_values(tensor)

    def numpy(self) -> NDArray[Any]:
        """A copy of a constant's elements."""
        if not self.is_constant:
            raise UsageError(f'"{self.name}" is no constant; put :const in the pattern')
        return _tensors.to_array(c.pare_value_constant(self._handle))


class Match:
    """One place where a rule's pattern fits."""

    def __init__(self, handle: int) -> None:
        self._handle: int | None = handle

    def _require_open(self) -> int:
        if self._handle is None:
            raise UsageError("a match and its values cannot be used after the rule has returned")
        return self._handle

    def get(self, name: str) -> Value | None:
        """The value with this name in the pattern; None for an optional one that is not there."""
        value = c.pare_bound(self._require_open(), encode(name))
        return Value(self, value) if value else None

    def __getitem__(self, name: str) -> Value:
        value = self.get(name)
        if value is None:
            raise KeyError(f"{name} has matched nothing; use get() for an optional name")
        return value

    def get_list(self, name: str) -> list[Value | None]:
        """The values of `name...`."""
        count = ctypes.c_size_t()
        values = c.pare_bound_list(self._require_open(), encode(name), ctypes.byref(count))
        return [Value(self, value) if value else None for value in values[: count.value]]

    def reject(self, reason: str) -> Outcome:
        """Return this to leave the match as it is. `explain` shows the reason."""
        return Outcome(reason, None)

    def replace(self, text: str, /, **constants: object) -> Outcome:
        """Return this to emit the nodes of `text`, which can read the arrays by their keywords."""
        return Outcome(text, constants)

    def _conclude(self, outcome: Outcome) -> int:
        handle = self._require_open()
        if outcome.constants is None:
            return int(c.pare_reject(handle, b"%s", encode(outcome.text)))
        for name, array in outcome.constants.items():
            constant = c.pare_new_constant(handle, _tensors.from_array(handle, name, array))
            c.pare_bind(handle, encode(name), constant)
        c.pare_emit(handle, encode(outcome.text))
        return int(c.pare_commit(handle))

    def _close(self) -> None:
        self._handle = None
