"""The limits of docs/limits.md, and small inputs that ask for endless work.

Every run has a cap on its memory and its processor time, and the system ends one that passes it.
"""

import os
import resource

import pytest
from onnx import TensorProto

import judge
import models
from models import field, with_graph

MEGABYTES, SECONDS = 400, 10
IS_SANITIZED = "sanitize" in os.environ.get("CFLAGS", "")
HEADER = '<ir_version: 8, opset_import: ["" : 17, "l" : 1]>'
FUNCTION = '<domain: "l", opset_import: ["" : 17, "l" : 1]>'
MANY = 30_000


def cap():
    """A sanitizer reserves terabytes of addresses, and is several times slower."""
    seconds = SECONDS * (6 if IS_SANITIZED else 1)
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
    if not IS_SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (MEGABYTES << 20, MEGABYTES << 20))


@pytest.fixture
def capped(source, target):
    """capped(model, *flags) takes text or bytes, and returns what the command has said."""

    def run(model, *flags, status=0):
        source.write_bytes(
            judge.parse(model).SerializeToString() if isinstance(model, str) else model
        )
        return judge.run(source, target, "-q", *flags, status=status, preexec_fn=cap).stderr

    return run


def node(operator, inputs=(), outputs=(), rest=b""):
    ports = [field(1, name.encode()) for name in inputs] + [field(2, n.encode()) for n in outputs]
    return field(1, b"".join(ports) + field(4, operator.encode()) + rest)


def body(name, graph):
    return field(5, field(1, name.encode()) + field(6, graph) + field(20, 5))


def integer(name, number):
    return field(5, field(1, name.encode()) + field(3, number) + field(20, 2))


def output(name):
    return field(12, field(1, name.encode()))


def tensor_input(name, dims=()):
    shape = b"".join(field(1, field(1, size)) for size in dims)
    kind = field(1, field(1, TensorProto.FLOAT) + field(2, shape))
    return field(11, field(1, name.encode()) + field(2, kind))


def nested_graphs(depth):
    graph = b""
    for _ in range(depth):
        graph = node("Op", rest=body("g", graph))
    return with_graph(graph)


def nested_types(depth):
    kind = field(1, field(1, TensorProto.FLOAT))
    for _ in range(depth - 1):
        kind = field(4, field(1, kind))
    return with_graph(field(11, field(1, b"x") + field(2, kind)))


def nested_calls(depth, statements="b = l.NEXT(a)"):
    bodies = [statements.replace("NEXT", f"F{i + 1}") for i in range(depth - 1)] + ["b = Neg(a)"]
    functions = "".join(f"{FUNCTION} F{i} (a) => (b) {{ {text} }}" for i, text in enumerate(bodies))
    return f"{HEADER} g (float[2] x) => (float[2] y) {{ y = l.F0(x) }} {functions}"


def tensor_of_rank(rank):
    tensor = TensorProto(name="w", data_type=TensorProto.FLOAT, dims=[1] * rank, float_data=[1])
    return with_graph(field(5, tensor.SerializeToString()))


def attributes(count):
    """Two equal nodes, whose attributes are compared."""
    settings = b"".join(integer(f"a{i}", 1) for i in range(count))
    twins = b"".join(node("Relu", "x", name, settings) for name in "ab")
    return with_graph(tensor_input("x") + twins + node("Add", "ab", "y") + output("y"))


def opset_imports(count):
    imports = (field(8, field(1, b"d%d" % i) + field(2, 1)) for i in range(count - 1))
    return with_graph(b"") + b"".join(imports)


@pytest.mark.parametrize(
    ("make", "limit", "far", "cause"),
    [
        (nested_graphs, 64, 5000, "subgraphs are nested more than 64 deep"),
        (nested_types, 64, 5000, "types are nested more than 64 deep"),
        (nested_calls, 64, 5000, "functions call each other more than 64 deep"),
        (tensor_of_rank, 32, 1_000_000, "the limit is 32"),
        (attributes, 1024, MANY, "the limit is 1024"),
        (opset_imports, 4096, MANY, "the limit is 4096"),
    ],
)
def test_a_model_is_taken_up_to_a_limit_and_refused_past_it(make, limit, far, cause, capped):
    capped(make(limit))
    assert cause in capped(make(limit + 1), status=1)
    assert cause in capped(make(far), status=1)


def test_a_model_of_two_gigabytes_without_weights_is_refused_unread(source, target):
    source.write_bytes(with_graph(b"") + models.varint(6 << 3 | 2) + models.varint(1 << 31))
    os.truncate(source, source.stat().st_size + (1 << 31))
    assert "larger than 2 GB" in judge.run(source, target, status=1, preexec_fn=cap).stderr


def test_a_pipeline_line_has_8192_bytes(capped, tmp_path):
    path = tmp_path / "long.ini"
    for length, status in [(8192, 0), (8193, 1), (10_000_000, 1)]:
        path.write_text("[pipeline]\n" + "disable = fuse-".ljust(length, "*"))
        message = capped(with_graph(b""), "--pipeline", path, status=status)
        assert ("long.ini:2: the line is longer than 8192 bytes" in message) == bool(status)


def test_includes_nest_64_deep(capped, tmp_path):
    for i in range(65):
        include = f"include = {i - 1}.ini\n" * 2 * (i > 0)
        (tmp_path / f"{i}.ini").write_text(f"[pipeline]\n{include}")
    capped(with_graph(b""), "--pipeline", tmp_path / "63.ini")
    assert "more than 64 deep" in capped(
        with_graph(b""), "--pipeline", tmp_path / "64.ini", status=1
    )


def test_a_declared_rank_past_the_limit_is_carried(capped, target):
    dims = [1] * 33
    capped(with_graph(tensor_input("x", dims) + node("Shape", ["x"], ["y"]) + output("y")))
    graph = judge.load(target).graph
    assert judge.operators(target) == {"Shape": 1}
    assert len(graph.input[0].type.tensor_type.shape.dim) == 33


def repeated(first, step, count, inputs="float[N, M] x", constants=""):
    """v0 is `first`; `step` makes {b} from {a}, again and again."""
    steps = "\n".join(step.format(a=f"v{i}", b=f"v{i + 1}") for i in range(count))
    return f"g ({inputs}) => (v{count}) <{constants or 'float one = {1}'}> {{ {first}\n{steps} }}"


def nested_loops(depth):
    """Each body changes the shape of what it carries, so its inference is repeated."""
    graph = node("Neg", [f"x{depth}"], [f"y{depth}"])
    for level in range(depth, 0, -1):
        ports = [field(11, field(1, f"{name}{level}".encode())) for name in "icx"]
        grow = node("Concat", [f"y{level}"] * 2, [f"z{level}"], integer("axis", 0))
        results = [output(f"c{level}"), output(f"z{level}")]
        loop = body("body", b"".join([*ports, graph, grow, *results]))
        graph = node("Loop", ["", "", f"x{level - 1}"], [f"y{level - 1}"], loop)
    return with_graph(tensor_input("x0", [2]) + graph + output("y0"))


def wide(operator, rest=b""):
    names = [f"x{i}" for i in range(MANY)]
    inputs = b"".join(tensor_input(name, [1]) for name in names)
    return with_graph(inputs + node(operator, names, ["y"], rest) + output("y"))


def many_outputs():
    names = [f"y{i}" for i in range(MANY)]
    outputs = b"".join(map(output, names))
    return with_graph(tensor_input("x", [MANY]) + node("Split", ["x"], names) + outputs)


TWO_CALLS = "t = l.NEXT(a) b = l.NEXT(t)"
BILLION = "int64[1] n = {1000000000}, int64 zero = {0}, int64 top = {1000000000}, int64 one = {1}"
ENDLESS = {
    "calls that double": lambda: nested_calls(36, TWO_CALLS),
    "loops in loops": lambda: nested_loops(64),
    "a constant that doubles": lambda: repeated(
        "v0 = Identity(w)",
        "{b} = Concat <axis = 0> ({a}, {a})",
        100,
        constants="float[2] w = {1, 2}",
    ),
    "a size that doubles": lambda: repeated(
        "v0 = Neg(x)", "{b} = Concat <axis = 0> ({a}, {a})", 1000
    ),
    "a size that is squared": lambda: repeated(
        "s = Shape(x) v0 = ReduceSum(s)", "{b}t = Add({a}, s) {b} = Mul({a}, {b}t)", 1000
    ),
    "sizes in quotients and maxima": lambda: repeated(
        "s = Shape(x) v0 = Add(s, s)",
        "{b}q = Div({a}, s) {b}m = Mod({a}, {b}q) {b} = Max({b}m, {b}q)",
        1000,
    ),
    "a rank that grows": lambda: repeated(
        "v0 = Neg(x)", "{b} = Unsqueeze({a}, axes)", 100, constants="int64[1] axes = {0}"
    ),
    "a huge fill": lambda: repeated(
        "v0 = ConstantOfShape(n)", "{b} = ReduceSum({a})", 1, constants=BILLION
    ),
    "a huge range": lambda: repeated(
        "v0 = Range(zero, top, one)", "{b} = CumSum({a}, zero)", 1, constants=BILLION
    ),
    "a huge tiling": lambda: repeated(
        "v0 = Tile(n, n)", "{b} = Expand({a}, n)", 1, constants=BILLION
    ),
    "fusions far from a step": lambda: repeated(
        "v0 = Neg(x)",
        "{b}r = Reciprocal({a}) {b}q = Mul(x, {b}r) {b} = Tanh({b}q)",
        MANY // 3,
    ),
    "fusions that all reach one step": lambda: repeated(
        "v0 = Neg(x)", "{b}r = Reciprocal({a}) {b} = Mul(x, {b}r)", MANY // 2
    ).replace(f"v{MANY // 2} = Mul(x, ", f"v{MANY // 2} = Less(x, "),
    "many operands of Sum": lambda: wide("Sum"),
    "many operands of Concat": lambda: wide("Concat", integer("axis", 0)),
    "many operands that must agree in size": lambda: repeated(
        "v0 = Neg(x)", "{b} = Max(" + ", ".join(["{a}"] * 5 * MANY) + ")", 1, "float[N, 4] x"
    ),
    "many outputs": many_outputs,
}


@pytest.mark.parametrize("name", ENDLESS)
def test_work_and_output_stay_in_proportion_to_the_input(name, capped, source, target):
    capped(ENDLESS[name]())
    assert target.stat().st_size < 10 * source.stat().st_size + (4 << 20)


def test_inlining_calls_that_double_is_refused(capped):
    message = capped(nested_calls(36, TWO_CALLS), "--enable", "inline-functions", status=1)
    assert "more than 1000000 nodes" in message
