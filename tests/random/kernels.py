"""Which operators a model may use: those that both its opset and onnxruntime have for a type."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import onnx
from onnxruntime.capi import onnxruntime_pybind11_state as runtime

TYPE_NAMES = {"float32": "float", "float64": "double"}


class Signature(NamedTuple):
    inputs: list[str]
    defaults: dict[str, object]  # for every attribute; None where it has no default


@cache
def kernel_table():
    table = defaultdict(list)
    for kernel in runtime.get_all_opkernel_def():
        if kernel.provider == "CPUExecutionProvider" and kernel.domain == "":
            table[kernel.op_name].append((kernel.version_range, kernel.type_constraints))
    return table


def has_kernel(schema, variable, name):
    # Without a kernel for float16, onnxruntime casts around the one for float32.
    names = {name, "tensor(float)"} if name == "tensor(float16)" else {name}
    kernels = [
        types
        for (first, last), types in kernel_table()[schema.name]
        if first <= schema.since_version <= last
    ]
    if not kernels:
        is_function = schema.has_function or schema.has_context_dependent_function
        return is_function and "tensor(float)" in names
    return any(names & set(types.get(variable, names)) for types in kernels)


def default_of(attribute):
    if not attribute.default_value.type:
        return None
    value = onnx.helper.get_attribute_value(attribute.default_value)
    return value.decode() if isinstance(value, bytes) else value


@cache
def signature(op, opset, dtype):
    """None if the operator cannot run on data of this type. A dtype of None is not checked."""
    if not onnx.defs.has(op, opset):
        return None
    schema = onnx.defs.get_schema(op, opset)
    if schema.deprecated:
        return None
    if dtype:
        data = schema.inputs[1 if op == "Where" else 0]
        name = f"tensor({TYPE_NAMES.get(dtype, dtype)})"
        if name not in data.types or not has_kernel(schema, data.type_str, name):
            return None
    defaults = {name: default_of(attribute) for name, attribute in schema.attributes.items()}
    return Signature([port.name for port in schema.inputs], defaults)
