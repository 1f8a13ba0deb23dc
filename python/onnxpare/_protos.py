"""ModelProtos to and from files, one weight at a time.

Serializing a whole model takes twice its size in memory, and protobuf refuses past 2 GB. The
library's reader has no such limit, and takes the fields of a message in any order.
"""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, BinaryIO

from ._errors import ModelError

if TYPE_CHECKING:
    from onnx import ModelProto, TensorProto

# The fields that lead to tensors, by the name of their message. The rest hold little.
TENSOR_FIELDS = {
    "ModelProto": {"graph", "functions"},
    "FunctionProto": {"node"},
    "GraphProto": {"initializer", "node"},
    "NodeProto": {"attribute"},
    "AttributeProto": {"t", "tensors", "g", "graphs"},
    "TensorProto": {"raw_data"},
}
LARGE_TENSOR_ELEMENTS = 1 << 14
LENGTH_DELIMITED = 2
# A length is written last, into a varint that is padded to this size.
LENGTH_BYTES = 7


def _varint(number: int, least_bytes: int = 1) -> bytes:
    count = max(least_bytes, math.ceil(number.bit_length() / 7))
    groups = [number >> 7 * index & 0x7F for index in range(count)]
    return bytes([*(group | 0x80 for group in groups[:-1]), groups[-1]])


def _items(value: Any) -> Any:
    """The one item of a field, or all of a repeated one."""
    return value if hasattr(value, "extend") else [value]


def _may_be_large(message: Any) -> bool:
    kind = message.DESCRIPTOR.name
    if kind == "TensorProto":
        return math.prod(message.dims) >= LARGE_TENSOR_ELEMENTS
    if kind == "NodeProto":
        return any(_may_be_large(attribute) for attribute in message.attribute)
    if kind == "AttributeProto":
        has_several = message.HasField("g") or bool(message.graphs or message.tensors)
        return has_several or _may_be_large(message.t)
    return True


def _write_field(file: BinaryIO, number: int, item: Any) -> None:
    file.write(_varint(number << 3 | LENGTH_DELIMITED))
    if isinstance(item, bytes) or not _may_be_large(item):
        content = item if isinstance(item, bytes) else item.SerializeToString()
        file.write(_varint(len(content)))
        file.write(content)
        return

    file.write(bytes(LENGTH_BYTES))
    start = file.tell()
    _write_message(file, item)
    end = file.tell()
    file.seek(start - LENGTH_BYTES)
    file.write(_varint(end - start, LENGTH_BYTES))
    file.seek(end)


def _has_unknown_fields(message: Any) -> bool:
    from google.protobuf import __version__ as protobuf_version

    if protobuf_version.startswith("3."):
        return len(message.UnknownFields()) > 0
    from google.protobuf.unknown_fields import UnknownFieldSet

    return len(UnknownFieldSet(message)) > 0


def _write_message(file: BinaryIO, message: Any) -> None:
    # Only protobuf can write the fields of a newer ONNX.
    if _has_unknown_fields(message):
        file.write(message.SerializeToString())
        return

    rest = {}
    for field, value in message.ListFields():
        if field.name in TENSOR_FIELDS[message.DESCRIPTOR.name]:
            for item in _items(value):
                _write_field(file, field.number, item)
        elif field.type == field.TYPE_STRING:
            # protobuf gives text that is not UTF-8 as bytes, and does not take those back.
            for item in _items(value):
                _write_field(file, field.number, item.encode() if isinstance(item, str) else item)
        else:
            rest[field.name] = value
    file.write(type(message)(**rest).SerializeToString())


def write(model: ModelProto, path: str) -> None:
    """Writes a file for the library alone, as it may pass 2 GB."""
    with open(path, "wb") as file:
        _write_message(file, model)


def _external_tensors(message: Any) -> Iterator[TensorProto]:
    kind = message.DESCRIPTOR.name
    if kind == "TensorProto":
        if message.data_location == message.EXTERNAL:
            yield message
        return
    for field, value in message.ListFields():
        if field.name in TENSOR_FIELDS[kind]:
            for item in _items(value):
                yield from _external_tensors(item)


def require_weights(model: ModelProto) -> None:
    """A ModelProto does not know the folder that it came from."""
    for tensor in _external_tensors(model):
        raise ModelError(
            f'the model\'s tensor "{tensor.name}" has external data that is not loaded; '
            "give the model's path, or load it with its external data"
        )


def read(path: str) -> ModelProto:
    """Reads a model that the library has written, with its weights."""
    try:
        from onnx import ModelProto
    except ModuleNotFoundError as cause:
        raise ImportError('a ModelProto needs the package onnx; run "pip install onnx"') from cause

    with open(path, "rb") as file:
        model: ModelProto = ModelProto.FromString(file.read())
    places = [
        ({entry.key: entry.value for entry in tensor.external_data}, tensor)
        for tensor in _external_tensors(model)
    ]
    # A weight is in memory twice for a moment, so the largest go first.
    for place, tensor in sorted(places, key=lambda pair: -int(pair[0]["length"])):
        with open(os.path.join(os.path.dirname(path), place["location"]), "rb") as file:
            file.seek(int(place["offset"]))
            tensor.raw_data = file.read(int(place["length"]))
        tensor.ClearField("external_data")
        tensor.ClearField("data_location")
    return model
