"""From keywords with Python's types to the text of flags. The library knows what each means."""

from __future__ import annotations

import difflib
import functools
import io
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias, TypedDict

from ._errors import UsageError
from ._library import c, decode
from ._model import FilePath

Names: TypeAlias = "str | Iterable[str]"
Paths: TypeAlias = "FilePath | Iterable[FilePath]"
# Gives bytes a name by which a flag can refer to them as to a file.
FileAdder: TypeAlias = Callable[[bytes], str]


class Flags(TypedDict, total=False):
    """The flags of the command. None, or False for a switch, is a flag that is not given."""

    target_lacks: Names | None
    plugin_dir: Paths | None
    enable: Names | None
    disable: Names | None
    set: Mapping[str, object] | Names | None
    distinct_dims: bool
    trust_dim_names: bool
    size_threshold: int | str | None
    no_shape_infer: bool
    skip_optimizations: Names | None
    skip_fusion_patterns: Names | None

    inputs: Mapping[str, object] | Names | None
    outputs: Mapping[str, object] | Names | None
    freeze_initializers: bool
    input_shapes: Mapping[str, Sequence[int | None]] | Names | None
    set_dim: Mapping[str, int] | Names | None
    input_values: Mapping[str, object] | Names | None
    drop_unused_inputs: bool
    opset: int | None
    dtype: object
    keep_io_types: bool
    keep_fp32: Names | None
    rename: bool
    save_as_external_data: bool

    model_check: bool
    model_check_inputs: Mapping[str, object] | Names | None
    model_check_rtol: float | None
    model_check_atol: float | None
    model_check_seed: int | None
    custom_lib: Paths | None
    benchmark: bool
    explain: str | None
    stop_after: int | None
    verify_each: bool

    quiet: bool
    verbose: bool
    report: FilePath | None


TAKE_ARRAYS = {"input_values", "model_check_inputs"}
TAKE_DTYPES = {"inputs", "outputs"}
DTYPE_NAMES = {"float16": "fp16", "float32": "fp32"}


@functools.cache
def value_forms() -> dict[str, str | None]:
    """For each keyword, how the command's help shows its value; None for a switch."""
    flags = itertools.takewhile(bool, map(c.pare_flag_at, itertools.count()))
    return {
        decode(flag[0].name).replace("-", "_"): flag[0].value and decode(flag[0].value)
        for flag in flags
    }


def _is_one(value: object) -> bool:
    is_number = getattr(value, "ndim", None) == 0
    return is_number or isinstance(value, str | bytes) or not isinstance(value, Iterable)


def listed(value: Any) -> list[Any]:
    """Several values, one or none, as a list."""
    if value is None:
        return []
    return [value] if _is_one(value) else list(value)


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, bytes | os.PathLike):
        return os.fsdecode(value)
    if _is_one(value):
        return "-1" if value is None else str(value)
    return ",".join(map(_text, listed(value)))


def _dtype_text(dtype: object) -> str:
    """Takes "fp16", "float16", numpy.float16 and its numpy.dtype."""
    name = getattr(dtype, "__name__", str(dtype))
    return DTYPE_NAMES.get(name, name)


def _npy(label: str, value: object) -> bytes:
    import numpy

    array = numpy.asarray(value)
    if array.dtype.kind not in "biuf":
        raise UsageError(f"{label} must hold numbers or booleans, not {array.dtype}")
    file = io.BytesIO()
    numpy.save(file, array)
    return file.getvalue()


def _is_array(value: object) -> bool:
    """Nested lists have a shape too, which their text would lose."""
    return hasattr(value, "__array__") or not all(map(_is_one, listed(value)))


def _entries(keyword: str, mapping: Mapping[str, object], add_file: FileAdder) -> Iterator[str]:
    separator = "=" if "=" in (value_forms()[keyword] or "") else ":"
    for name, given in mapping.items():
        value = list(given) if isinstance(given, Iterator) else given
        if keyword == "set":
            yield from (f"{name}={_text(item)}" for item in listed(value))
        elif keyword in TAKE_DTYPES:
            yield name if value is None else f"{name}:{_dtype_text(value)}"
        elif keyword in TAKE_ARRAYS and _is_array(value):
            yield f"{name}:{add_file(_npy(f'{keyword}[{name!r}]', value))}"
        elif value is None:
            raise UsageError(f"{keyword}[{name!r}] is None")
        elif keyword == "input_values" and None in listed(value):
            raise UsageError(f"{keyword}[{name!r}] holds None")
        else:
            yield f"{name}{separator}{_text(value)}"


def values_of(keyword: str, value: object, add_file: FileAdder) -> list[str | None]:
    """One value for each time that the command would be given the flag; None for a switch."""
    if keyword not in value_forms():
        nearest = difflib.get_close_matches(keyword, Flags.__annotations__, n=1)
        advice = f"; did you mean {nearest[0]!r}?" if nearest else ""
        raise TypeError(f"onnxpare has no argument {keyword!r}{advice}")
    if value_forms()[keyword] is None:
        return [None] if value else []
    if keyword == "dtype" and value is not None:
        return [_dtype_text(value)]
    if isinstance(value, Mapping):
        return list(_entries(keyword, value, add_file))
    return [_text(item) for item in listed(value)]
