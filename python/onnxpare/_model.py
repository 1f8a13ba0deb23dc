"""A model that the library has loaded."""

from __future__ import annotations

import contextlib
import os
import sys
import tempfile
import weakref
from collections.abc import Iterator
from typing import TYPE_CHECKING, TypeAlias

from . import _protos
from ._errors import ModelError, WriteError, os_errors_as
from ._interrupt import interruptibly
from ._library import c, call, decode, encode

if TYPE_CHECKING:
    from onnx import ModelProto

FilePath: TypeAlias = "str | os.PathLike[str]"
Source: TypeAlias = "FilePath | bytes | bytearray | memoryview | ModelProto"

SAVE_EXTERNAL_DATA = 1


@contextlib.contextmanager
def _temporary_path() -> Iterator[str]:
    with (
        os_errors_as(WriteError, f"cannot use the temporary folder {tempfile.gettempdir()}"),
        tempfile.TemporaryDirectory(prefix="onnxpare-") as folder,
    ):
        yield os.path.join(folder, "model.onnx")


class Model:
    """It keeps its files open, and its bytes alive, until it is collected."""

    def __init__(self, handle: int, path: str | None = None, content: bytes = b"") -> None:
        self.handle = handle
        self.path = path
        self._content = content
        # At the exit, an interrupted call may still be using it.
        weakref.finalize(self, c.pare_model_free, handle).atexit = False

    def stop(self) -> None:
        c.pare_model_stop(self.handle)

    def size(self) -> int:
        return int(c.pare_model_loaded_size(self.handle))

    def uses_file(self, path: str) -> bool:
        return bool(c.pare_model_uses_file(self.handle, encode(path)))

    def _inputs(self) -> dict[str, int]:
        graph = c.pare_model_graph(self.handle)
        inputs = [c.pare_graph_input(graph, i) for i in range(c.pare_graph_input_count(graph))]
        return {decode(c.pare_value_name(value)): value for value in inputs}

    def input_names(self) -> list[str]:
        """Those that have no default."""
        inputs = self._inputs()
        return [name for name in inputs if not c.pare_value_initializer(inputs[name])]

    def unused_input_names(self) -> list[str]:
        inputs = self._inputs()
        return [name for name in inputs if c.pare_value_use_count(inputs[name]) == 0]

    def output_names(self) -> list[str]:
        graph = c.pare_model_graph(self.handle)
        outputs = [c.pare_graph_output(graph, i) for i in range(c.pare_graph_output_count(graph))]
        return [decode(c.pare_value_name(value)) for value in outputs]

    def to_proto(self) -> ModelProto:
        with _temporary_path() as path:
            interruptibly(
                lambda: call(c.pare_model_save, self.handle, path, SAVE_EXTERNAL_DATA), self.stop
            )
            return _protos.read(path)


def _load_proto(proto: ModelProto) -> Model:
    """The file is removed at once. The library keeps it open, and reads the weights from there."""
    with _temporary_path() as path:
        _protos.write(proto, path)
        try:
            return interruptibly(lambda: Model(call(c.pare_model_load, path)))
        except ModelError as error:
            message = str(error).replace(path, "the model")
    _protos.require_weights(proto)
    raise ModelError(message)


def load(source: Source) -> Model:
    if isinstance(source, str | os.PathLike):
        path = os.fsdecode(source)
        return interruptibly(lambda: Model(call(c.pare_model_load, path), path))
    if isinstance(source, bytes | bytearray | memoryview):
        content = bytes(source)
        return interruptibly(
            lambda: Model(
                call(c.pare_model_load_memory, content, len(content), None), content=content
            )
        )
    # Whoever has a ModelProto has imported onnx.
    if "onnx" in sys.modules and isinstance(source, sys.modules["onnx"].ModelProto):
        return _load_proto(source)
    raise TypeError(f"a model is a path, bytes or an onnx.ModelProto, not {type(source).__name__}")
