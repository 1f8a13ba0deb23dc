"""Models of realistic shapes on which an optimizer can spend far too much.

Each function adds its nodes to a Builder and returns the result. Its arguments give smaller forms.
"""

import numpy as np
import onnx
from onnx import helper, numpy_helper

HALF, FLOAT = onnx.TensorProto.FLOAT16, onnx.TensorProto.FLOAT
BLOCK = 1_000_003  # weights repeat after this many elements; a prime, so no two rows are equal


class Builder:
    """Writes `model.onnx`, with large weights in `weights.bin`. A call adds a node."""

    def __init__(self, folder):
        self.folder, self.graph, self.count = folder, onnx.GraphProto(name="g"), 0
        self.data = (folder / "weights.bin").open("wb")
        self.result_shape = None
        self.random = np.random.default_rng(0)
        self.noise = self.random.standard_normal(2 * BLOCK, np.float32) / 50

    def name(self):
        self.count += 1
        return f"v{self.count}"

    def __call__(self, op, *inputs, **attributes):
        self.graph.node.append(helper.make_node(op, inputs, [name := self.name()], **attributes))
        return name

    def input(self, shape, dtype=FLOAT):
        self.graph.input.append(helper.make_tensor_value_info(name := self.name(), dtype, shape))
        return name

    def constant(self, value, dtype=np.int64):
        name = self.name()
        self.graph.initializer.append(numpy_helper.from_array(np.array(value, dtype), name))
        return name

    def small(self, *shape):
        return self.constant(self.random.standard_normal(shape) / 5, np.float32)

    def large(self, *shape, dtype=FLOAT):
        offset, count = self.data.tell(), int(np.prod(shape))
        block = self.noise[self.random.integers(BLOCK) :][: min(count, BLOCK)]
        block = block.astype(helper.tensor_dtype_to_np_dtype(dtype))
        for done in range(0, count, BLOCK):
            self.data.write(block[: count - done].tobytes())

        tensor = self.graph.initializer.add(name=self.name(), data_type=dtype, dims=shape)
        tensor.data_location = onnx.TensorProto.EXTERNAL
        place = {"location": "weights.bin", "offset": offset, "length": self.data.tell() - offset}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        return tensor.name

    def save(self, result):
        """The result has the element type of the last input."""
        self.data.close()
        dtype = self.graph.input[-1].type.tensor_type.elem_type
        self.graph.output.append(helper.make_tensor_value_info(result, dtype, self.result_shape))
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 3)]
        model = helper.make_model(self.graph, ir_version=9, opset_imports=opsets)
        (self.folder / "model.onnx").write_bytes(model.SerializeToString())


def write(folder, build, **sizes):
    """Returns the path of the model."""
    builder = Builder(folder)
    builder.save(build(builder, **sizes))
    return folder / "model.onnx"


def lm_head(b, words=128256, width=4096):
    """A 1 GB output layer that the exporter left transposed."""
    weight = b("Transpose", b.large(words, width, dtype=HALF))
    return b("MatMul", b.input(["B", "T", width], HALF), weight)


def joined_experts(b, experts=24, inner=4096, width=2048):
    """400 MB of weights, each transposed and scaled, and all side by side in one matrix."""
    parts = [b("Transpose", b.large(inner, width, dtype=HALF)) for _ in range(experts)]
    scaled = [b("Mul", part, b.constant(0.5, np.float16)) for part in parts]
    return b("MatMul", b.input(["B", width], HALF), b("Concat", *scaled, axis=1))


def permuted_weights(b, layers=100):
    """420 MB of weights, each behind Transpose, Reshape, Transpose."""
    x = b.input(["B", "T", 1024])
    for _ in range(layers):
        heads = b("Transpose", b.large(16, 64, 1024), perm=[1, 0, 2])
        weight = b("Reshape", heads, b.constant([1024, 1024]))
        x = b("Tanh", b("MatMul", x, b("Transpose", weight)))
    return x


def unmerged_lora(b, layers=100, width=1024, rank=16):
    """420 MB of weights, each with a product of low rank still to be added."""
    x = b.input(["B", width])
    for _ in range(layers):
        product = b("MatMul", b.large(width, rank), b.large(rank, width))
        weight = b("Add", b.large(width, width), b("Mul", product, b.constant(2, np.float32)))
        x = b("Tanh", b("MatMul", x, b("Transpose", weight)))
    return x


def weight_norm(b, layers=100, width=1024):
    """420 MB of weights, each still to be divided by the lengths of its rows."""
    x = b.input(["B", width])
    for _ in range(layers):
        v = b.large(width, width)
        lengths = b("Sqrt", b("ReduceSum", b("Mul", v, v), b.constant([1])))
        x = b("Tanh", b("MatMul", x, b("Mul", b("Div", v, lengths), b.small(width, 1))))
    return x


def mask_in_each_layer(b, layers=240):
    """Layers that each build the same 1 MB mask."""
    x = b.input([512, 512])
    for _ in range(layers):
        low = numpy_helper.from_array(np.float32([-1e4]))
        fill = b("ConstantOfShape", b.constant([512, 512]), value=low)
        x = b("Softmax", b("Add", x, b("Trilu", fill, b.constant(1))))
    return x


def growing_list(b, steps=6000):
    """`states.append(f(states[-1]))`, again and again."""
    states = b("SequenceConstruct", b.input([8]))
    for _ in range(steps):
        states = b("SequenceInsert", states, b("Tanh", b("SequenceAt", states, b.constant(-1))))
    return b("ConcatFromSequence", states, axis=0, new_axis=1)


def shifts_before_a_layer(b, shifts=1000):
    """Constant shifts that all fold into one Gemm."""
    x = b.input([4, 8])
    for _ in range(shifts):
        x = b("Add", x, b.small(8))
    return b("Gemm", x, b.small(8, 8), b.small(8))


def forest(b, trees=5000):
    """A file of 20 MB, all of it attributes."""
    ids, tree_ids = np.tile(np.arange(127), trees), np.repeat(np.arange(trees), 127)
    leaf = ids >= 63
    lists = {
        "nodes_treeids": tree_ids,
        "nodes_nodeids": ids,
        "nodes_featureids": ids % 10,
        "nodes_values": b.random.random(ids.size),
        "nodes_modes": np.where(leaf, b"LEAF", b"BRANCH_LEQ"),
        "nodes_truenodeids": np.where(leaf, 0, 2 * ids + 1),
        "nodes_falsenodeids": np.where(leaf, 0, 2 * ids + 2),
        "target_treeids": tree_ids[leaf],
        "target_nodeids": ids[leaf],
        "target_ids": 0 * ids[leaf],
        "target_weights": b.random.random(leaf.sum()),
    }
    attributes = {name: values.tolist() for name, values in lists.items()}
    x = b.input(["B", 10])
    return b("TreeEnsembleRegressor", x, domain="ai.onnx.ml", n_targets=1, **attributes)
