"""usage: seeds.py FOLDER

Write the first inputs of each fuzz target to FOLDER/TARGET. They are made from the tests.
"""

import io
import re
import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
import judge
from constant_nodes import MAKERS
from draws import Draw
from test_bad_models import BAD
from test_folding import one_node

LARGEST_SEED = 8192
DRAWS = 12
SETTINGS = {"INT": 1, "INTS": [1, 2], "FLOAT": 0.5, "FLOATS": [1.0, 2.0], "STRINGS": ["a", "b"]}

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
    "y = Concat<axis != 0|1, axis <= 2>(a:[$n, ..., 2], _...)\n$n % 2 >= 0 => y = Mul(a, $n:float)",
    "a, b = Split<axis = $k>(Add?(Mul?(x, h), w))\n$k = $k => a = a::Op<k = $k, o = @a>(Add?(x, w))",
    "s = Sigmoid|Relu(x)\ny = Mul(x, s) => y = @s(Clip(x, @y.alpha, Neg(1:float)))",
    "y = Mul(x, s) => y = a::Op<f = @y>(x, s) => y = a::Op(x, s?) => y = @y.f?<@y>(x, Abs?(s))",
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


def node_of_schema(schema):
    """A node with every operand and every plain attribute. It need not be valid."""
    inputs, outputs = [p.name for p in schema.inputs], [p.name for p in schema.outputs]
    kinds = {name: attribute.type.name for name, attribute in schema.attributes.items()}
    settings = {name: SETTINGS[kind] for name, kind in kinds.items() if kind in SETTINGS}
    node = helper.make_node(schema.name, inputs, outputs, domain=schema.domain, **settings)
    graph = helper.make_graph(
        [node],
        "g",
        [helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, ["N", 2, 4]) for n in inputs],
        [helper.make_empty_tensor_value_info(name) for name in outputs],
    )
    opset = helper.make_opsetid(schema.domain, schema.since_version)
    return helper.make_model(graph, ir_version=8, opset_imports=[opset])


def passes():
    versions = map(node_of_schema, onnx.defs.get_all_schemas_with_history())
    return [with_raw_data(m).SerializeToString() for m in [*cases(), *single_nodes(), *versions]]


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


def write_seeds(make, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for index, seed in enumerate(list(make())[:: judge.STRIDE]):
        if len(seed) <= LARGEST_SEED:
            (folder / f"seed-{index}").write_bytes(seed)


if __name__ == "__main__":
    for make in [passes, reader, pattern, pipeline, npy]:
        write_seeds(make, Path(sys.argv[1], make.__name__))
