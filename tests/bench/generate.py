"""Generated models: one that is huge in bytes, and four shapes that are huge in nodes.

Every shape has work for the optimizer all through it, and about `size` nodes.
"""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

WIDTH = 4


def port(name, shape=("batch", WIDTH), dtype=TensorProto.FLOAT):
    return helper.make_tensor_value_info(name, dtype, shape)


def new_model(name, inputs, output):
    graph = helper.make_graph([], name, inputs, [output])
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])


def add(graph, op, inputs, output, **attributes):
    """Append a node, and return the name of its output."""
    node = graph.node.add(op_type=op, input=inputs, output=[output])
    node.attribute.extend(helper.make_attribute(*item) for item in attributes.items())
    return output


def deep_chain(size):
    """Each node reads the one before, and every other one is an Identity."""
    model, value = new_model("chain", [port("x")], port("y")), "x"
    for index in range(size):
        value = add(model.graph, ("Sin", "Identity")[index % 2], [value], f"v{index}")
    add(model.graph, "Tanh", [value], "y")
    return model


def huge_fan_out(size):
    """All nodes read one value, which is replaced. Each has a twin that computes the same."""
    model = new_model("fan-out", [port("x")], port("y"))
    hub = add(model.graph, "Identity", ["x"], "hub")
    spokes = [
        add(model.graph, "LeakyRelu", [hub], f"v{index}", alpha=(index // 2 + 1) / size)
        for index in range(size)
    ]
    add(model.graph, "Max", spokes, "y")
    return model


def many_constants(size):
    """Each node has a constant of the same size. They differ only at the end, and come in pairs."""
    model, value = new_model("constants", [port("x")], port("y")), "x"
    for index in range(size):
        data = np.array([0.5] * (WIDTH - 1) + [(index // 2 + 1) / size], np.float32)
        model.graph.initializer.append(numpy_helper.from_array(data, f"c{index}"))
        value = add(model.graph, ("PRelu", "Sub")[index % 2], [value, f"c{index}"], f"v{index}")
    add(model.graph, "Tanh", [value], "y")
    return model


def many_subgraphs(size):
    """A chain of Ifs, whose branches read the value before them and hold an Identity."""
    model = new_model("subgraphs", [port("x"), port("which", [], TensorProto.BOOL)], port("y"))
    value = "x"
    for index in range(size // 5):
        branches = {}
        for name, op in (("then_branch", "Sin"), ("else_branch", "Tanh")):
            branch = branches[name] = helper.make_graph([], name, [], [port(f"{op}{index}")])
            add(branch, op, [add(branch, "Identity", [value], f"{op}{index}.in")], f"{op}{index}")
        value = add(model.graph, "If", ["which"], f"v{index}", **branches)
    add(model.graph, "Tanh", [value], "y")
    return model


SHAPES = {
    "chain": deep_chain,
    "fan-out": huge_fan_out,
    "constants": many_constants,
    "subgraphs": many_subgraphs,
}


def write_large(path, gigabytes):
    """A stack of linear layers, with distinct weights of 64 MiB in PATH.data."""
    side = 4096
    weight = np.random.default_rng(0).normal(0, side**-0.5, (side, side)).astype(np.float32)
    model = new_model("large", [port("x", ("batch", side))], port("y", ("batch", side)))
    value = "x"
    with open(f"{path}.data", "wb") as data:
        for index in range(int(np.ceil(gigabytes * 1e9 / weight.nbytes))):
            tensor = model.graph.initializer.add(name=f"w{index}", dims=weight.shape)
            tensor.data_type, tensor.data_location = TensorProto.FLOAT, TensorProto.EXTERNAL
            place = {
                "location": f"{path.name}.data",
                "offset": data.tell(),
                "length": weight.nbytes,
            }
            for key, entry in place.items():
                tensor.external_data.add(key=key, value=str(entry))
            np.roll(weight, index).tofile(data)
            value = add(model.graph, "MatMul", [value, tensor.name], f"product{index}")
            value = add(model.graph, "Identity", [value], f"copy{index}")
            value = add(model.graph, "Tanh", [value], f"active{index}")
    add(model.graph, "Identity", [value], "y")
    onnx.save(model, path)
