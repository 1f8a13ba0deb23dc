"""Small models and raw protobuf fields, for the tests of reading and writing."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

import judge


def copy(source, target, *flags, **options):
    """Read and write a model with no pass between."""
    return judge.run(source, target, "-q", "--pipeline", "none", *flags, **options)


def weighted(count=3, size=4096):
    """x + w0 + w1 + ..., with seeded weights of `size` floats each."""
    names = ["x", *(f"sum{i}" for i in range(count - 1)), "y"]
    nodes = [helper.make_node("Add", [names[i], f"w{i}"], [names[i + 1]]) for i in range(count)]
    generator = np.random.default_rng(0)
    weights = [
        numpy_helper.from_array(generator.random(size, np.float32), f"w{i}") for i in range(count)
    ]
    x, y = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [size]) for name in "xy")
    graph = helper.make_graph(nodes, "weighted", [x], [y], weights)
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])


def holding(tensor):
    """A model whose output is this initializer."""
    output = helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims)
    graph = helper.make_graph([], "holding", [], [output], [tensor])
    return helper.make_model(graph, ir_version=13, opset_imports=[helper.make_opsetid("", 25)])


def save_external(model, path, **options):
    """Write a copy of the model with external data, by default all in weights.bin."""
    clone = onnx.ModelProto.FromString(model.SerializeToString())
    onnx.save(clone, path, save_as_external_data=True, **{"location": "weights.bin"} | options)
    return path


def weights(model):
    """The bytes of each initializer of a ModelProto, or of a file and its external data."""
    model = model if isinstance(model, onnx.ModelProto) else onnx.load(model)
    return {t.name: numpy_helper.to_array(t).tobytes() for t in model.graph.initializer}


def contents(folder):
    """Every file below a folder, hidden ones too, with its bytes."""
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def varint(number):
    encoded = bytearray()
    while number >= 0x80:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*encoded, number])


def field(number, value):
    """One protobuf field that holds an int or bytes."""
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def with_graph(graph):
    """The bytes of a model with these bytes as its graph."""
    return field(1, 8) + field(7, graph) + field(8, field(2, 17))
