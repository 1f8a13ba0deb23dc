"""usage: seeds.py TARGET FOLDER

Write the first inputs of a fuzz target, which are made from the project's tests.
"""

import io
import re
import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
import judge
from constant_nodes import MAKERS, Draw
from test_bad_models import BAD
from test_folding import one_node

LARGEST_SEED = 8192
DRAWS = 12

OPTIONS = """[pipeline]
include = self
enable = fuse-*
disable = last
distinct-dims = yes
plugin-dir = .
[group.all]
pass = *
except = rewrite
[stage.mine]
after = simplify
before = finish
repeat = no
pass = all
[pass.fuse-one]
text = a b ; c
flag = yes
int = -3
size = 2MiB
number = 1e-3
list = a
max-growth = 0
[pass.silu]
plugin = rewrite
match = y = Mul(x, Sigmoid(x))
replace = y = com.acme::SiLU(x)
as-function = yes
"""
RULES = [
    "y = Mul(x, Sigmoid(x)) => y = com.acme::SiLU(x)",
    "a! = Mul(x:float:rank2, ~0.5)\ny = Add|Sub(a, w:const) => y = Add(Mul(x, 0.5), w)",
    "a, b = Split<axis = 1>(x) => a = Neg(x)\nb = x",
    'y = Concat(a, rest...) => y = Concat<@y, k = @y.axis, s = "t", l = [1.5]>(rest..., [0, -1])',
    "y = Clip(x, low?, _?) => y = Clip(x, _, low)",
    "y = Relu(x) => y = x",
]


def cases():
    for path in sorted((judge.ROOT / "tests/cases").rglob("*.onnxtxt")):
        yield onnx.parser.parse_model(path.read_text())


def with_raw_data(model):
    """The mutator changes only data of this form."""
    tensors = [a.t for n in judge.nodes(model.graph, constants=True) for a in n.attribute]
    for tensor in [*model.graph.initializer, *tensors]:
        if tensor.data_type not in (onnx.TensorProto.UNDEFINED, onnx.TensorProto.STRING):
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor), tensor.name))
    return model


def single_nodes():
    """A node of each kind that is folded, and ONNX's test of each operator for the others."""
    for maker in MAKERS:
        for seed in range(DRAWS):
            draw = Draw(seed)
            node = maker(draw)
            yield one_node(draw.opset, *node)
    tests = (judge.load(folder / "model.onnx") for folder in judge.backend_tests())
    yield from {(m.graph.node[0].op_type, len(m.graph.input)): m for m in tests}.values()


def passes():
    return [with_raw_data(model).SerializeToString() for model in [*cases(), *single_nodes()]]


def reader():
    return [model.SerializeToString() for model in cases()] + [bad for bad, _ in BAD.values()]


def pattern():
    sources = "".join(path.read_text() for path in (judge.ROOT / "plugins").rglob("*.c"))
    statements = re.findall(r'"([\w!, ]+ = [A-Z].*?\))(?:\\n)?"', sources)
    return [text.encode() for text in RULES + statements]


def pipeline():
    sections = re.split(r"(?m)^(?=\[)", OPTIONS.replace("include = self\n", ""))
    return [text.encode() for text in [OPTIONS, "".join(sections), *sections]]


def npy():
    for version, dtype in [(1, "<f4"), (2, ">i8"), (3, "?")]:
        for array in [np.ones((), dtype), np.ones((2, 3), dtype, order="F")]:
            file = io.BytesIO()
            np.lib.format.write_array(file, array, (version, 0))
            yield file.getvalue()


if __name__ == "__main__":
    target, folder = sys.argv[1:]
    makers = {make.__name__: make for make in [passes, reader, pattern, pipeline, npy]}
    for index, seed in enumerate(makers[target]()):
        if len(seed) <= LARGEST_SEED:
            Path(folder, f"seed-{index}").write_bytes(seed)
