"""--dtype and --keep-io-types."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

import judge

LAYER = """
g (float[n, 2] x) => (float[n, 2] y) <float[2, 2] w = {0.1, 0.2, 0.3, 0.4}> {
    product = MatMul(x, w)
    y = Tanh(product)
}"""
FUNCTIONS = """
<ir_version: 8, opset_import: ["" : 17, "local" : 1]>
g (float[n] x, double[n] z) => (float[n] y, double[n] wide) {
    a = local.Scale<k = 0.3>(x)
    b = local.Square(a)
    y = local.Shift(b)
    wide = local.Square(z)
}
<domain: "local", opset_import: ["" : 17]>
Scale <k> (a) => (b) { c = Constant<value_float: float = @k>()  b = Mul(a, c) }
<domain: "local", opset_import: ["" : 17]>
Square (a) => (b) { b = Mul(a, a) }
<domain: "local", opset_import: ["" : 17]>
Shift (a) => (b) { c = Constant<value_floats = [0.7]>()  b = Add(a, c) }"""
AWKWARD = {
    "layer": LAYER,
    "functions": FUNCTIONS,
    "scales": """g (float[1, 1, 2, 2] x) => (float[1, 1, 4, 4] y, float[4] z)
        <float[4] s = {1, 1, 2, 2}> { y = Resize(x, "", s)  z = Neg(s) }""",
    "computed-scales": """g (float[1, 1, 2, 2] x, float[4] s) => (float[?, ?, ?, ?] y)
        <float[4] one = {1, 1, 1, 1}, float[4] two = {1, 1, 2, 2}> {
        a = Min(s, one)  b = Max(a, two)  y = Resize(x, "", b) }""",
    "no-float16": "g (float[n] x) => (float[n] y) { a = Abs(x)  b = Celu(a)  y = Neg(b) }",
    "scatter-sum": """g (float[4] x, float[2] u) => (float[4] y) <int64[2] i = {1, 1}> {
        y = ScatterElements<reduction = "add">(x, i, u) }""",
    "callers-reduction": """<ir_version: 8, opset_import: ["" : 17, "local" : 1]>
        g (float[2] x) => (float[2] y) <int64[2] i = {1, 1}> { y = local.Put<how = "add">(x, i) }
        <domain: "local", opset_import: ["" : 17]>
        Put <how> (a, i) => (b) { b = ScatterElements<reduction: string = @how>(a, i, a) }""",
    "made-from-nothing": """g (float[n, n] x) => (float[n, n] y) { shape = Shape(x)
        zeros = ConstantOfShape(shape)  eye = EyeLike(x)  y = Sum(x, zeros, eye) }""",
    "noise": """g (float[2] x) => (float[2] y) {
        a = RandomUniform<shape = [2], low = 1.0, high = 1.0001>()
        b = RandomNormalLike<scale = 0.0001>(x)  y = Sum(x, a, b) }""",
    "own-casts": """g (float[n] x, float16[n] z) => (float[n] y, float16[n] narrow) {
        wide = Cast<to = 1>(z)  y = Add(x, wide)  narrow = Cast<to = 10>(y) }""",
    "casts-as-outputs": """g (float[2] x, float16[2] z) => (float16[2] narrow, float[2] x, float[2] y) {
        narrow = Cast<to = 10>(x)  sum = Add(narrow, z)  y = CastLike(narrow, x) }""",
    "input-as-output": "g (float[n] x) => (float[n] x, float[n] y, float[n] y) { y = Neg(x) }",
    "constant-output": "g (float[n] x) => (float[1] w, float[n] y) <float[1] w = {0.3}> "
    "{ y = Mul(x, w) }",
    "default": "g (float[n] x, float[1] w = {0.3}) => (float[n] y) { y = Mul(x, w) }",
    "statistics": """g (float[n, 2] x) => (float[n, 2] y, float[n, 1] mean) <float[2] w = {1, 2}> {
        y, mean = LayerNormalization(x, w) }""",
    "branches": """g (float[n] x, bool c) => (float[n] y) { y = If(c) <
        then_branch = t () => (float[n] p) { p = Celu(x) },
        else_branch = e () => (float[n] q) <float[1] k = {0.3}> { q = Mul(x, k) }> }""",
    "loop": """g (float[2] x) => (float[2] y, float[3, 2] steps) <int64 trips = {3}> {
        y, steps = Loop(trips, "", x) <body = b (int64 i, bool go, float[2] state)
            => (bool more, float[2] next, float[2] step) {
            more = Identity(go)  count = Cast<to = 1>(i)
            step = Add(state, count)  next = Mul(step, x) }> }""",
    "sequence": """g (float[n] x, int64 i) => (float[n] y) { none = SequenceEmpty()
        a = SequenceInsert(none, x)  b = SequenceInsert(a, x)  c = SequenceInsert(b, x)
        y = SequenceAt(c, i) }""",
    "quantized": """g (float[n] x) => (float[n] y) <float s = {0.001}, int8 zero = {0}> {
        a = Tanh(x)  q = QuantizeLinear(a, s, zero)  b = DequantizeLinear(q, s, zero)
        y = Add(x, b) }""",
    "contrib": """<ir_version: 8, opset_import: ["" : 17, "com.microsoft" : 1]>
        g (float[2, 2] x) => (float[2, 2] y) {
        a = com.microsoft.Gelu(x)  y = com.microsoft.Inverse(a) }""",
    "only-ml": """<ir_version: 8, opset_import: ["ai.onnx.ml" : 1]>
        g (float[n] x) => (float[n] y) { y = ai.onnx.ml.Binarizer(x) }""",
}


def ports(model):
    return [*model.graph.input, *model.graph.output]


def port_types(model):
    return [value.type.tensor_type.elem_type for value in ports(model)]


def retyped_ports(model, old, new):
    return [new if dtype == old else dtype for dtype in port_types(model)]


def run_as_float(model, feeds):
    """Feed each input in the type that the model wants, and widen the outputs."""
    onnx.checker.check_model(model, full_check=True)
    types = {value.name: value.type.tensor_type.elem_type for value in model.graph.input}
    feeds = {
        name: array.astype(helper.tensor_dtype_to_np_dtype(types[name]))
        for name, array in feeds.items()
    }
    return judge.retyped(judge.session(model).run(None, feeds), np.float16, np.float32)


def assert_near(before, after, feeds=None):
    before = judge.load(before)
    assert [value.name for value in ports(after)] == [value.name for value in ports(before)]
    feeds = feeds or judge.retyped(judge.random_feeds(before), np.float32, np.float16)
    want, got = run_as_float(before, feeds), run_as_float(after, feeds)
    assert judge.same(want, got, 5e-3), f"expected {want}, found {got}"


@pytest.mark.parametrize("pipeline", ["none", "default"])
@pytest.mark.parametrize("name", AWKWARD)
def test_there_and_back_again(optimize, name, pipeline):
    single = judge.parse(AWKWARD[name])
    half = optimize(single, "--dtype", "fp16", "--pipeline", pipeline, "--verify-each")
    assert port_types(half) == retyped_ports(single, TensorProto.FLOAT, TensorProto.FLOAT16)
    assert_near(single, half)

    back = optimize(half, "--dtype", "fp32", "--pipeline", pipeline, "--verify-each")
    assert port_types(back) == retyped_ports(half, TensorProto.FLOAT16, TensorProto.FLOAT)
    assert_near(single, back)


@pytest.mark.parametrize("name", AWKWARD)
def test_keep_io_types_leaves_the_ports(optimize, name):
    single = judge.parse(AWKWARD[name])
    half = optimize(single, "--dtype", "fp16", "--keep-io-types", "--verify-each")
    assert port_types(half) == port_types(single)
    assert_near(single, half)


def test_casts_stand_only_where_they_must(optimize):
    half = optimize(LAYER, "--dtype", "fp16")
    assert judge.operators(half) == {"MatMul": 1, "Tanh": 1}
    assert half.graph.initializer[0].data_type == TensorProto.FLOAT16
    mixed = optimize(LAYER, "--dtype", "fp16", "--keep-io-types")
    assert [node.op_type for node in mixed.graph.node] == ["Cast", "MatMul", "Tanh", "Cast"]
    assert judge.operators(optimize(mixed, "--dtype", "fp32")) == {"MatMul": 1, "Tanh": 1}
    assert judge.operators(optimize(AWKWARD["no-float16"], "--dtype", "fp16"))["Cast"] == 2


def test_values_out_of_range_are_clamped_and_counted(source, target):
    text = """g (float[5] x) => (float[5] y) <float[5] w = {1e9, -1e30, 1e-12, 0.0, inf}> {
        y = Add(x, w) }"""
    done = judge.run(judge.save(text, source), target, "--dtype", "fp16")
    assert "3 values were clamped to the range of float16: 2 too large, 1 too near" in done.stderr
    weight = numpy_helper.to_array(judge.load(target).graph.initializer[0])
    assert weight.tolist() == [65504, -65504, 2**-24, 0, np.inf]
    assert "0 values were" in judge.run(judge.save(LAYER, source), "--dtype", "fp16").stderr


def test_a_large_weight_is_rounded_as_numpy_rounds(optimize):
    weight = np.random.default_rng(0).normal(size=100_000).astype(np.float32)
    weight[-1] = 1e6
    model = judge.parse("g (float[1] x) => (float[100000] y) { y = Add(x, w) }")
    model.graph.initializer.append(numpy_helper.from_array(weight, "w"))
    found = numpy_helper.to_array(optimize(model, "--dtype", "fp16").graph.initializer[0])
    assert np.array_equal(found, np.minimum(weight, 65504).astype(np.float16))


@pytest.mark.parametrize(
    "body",
    [
        "size = Size(x)  count = Cast<to = 1>(size)  sum = ReduceMax(x)  y = Div(sum, count)",
        """size = Size(x)  positions = Range(zero, size, one)  angles = Cast<to = 1>(positions)
           y = Sin(angles)""",
        """shape = Shape(x)  length = Cast<to = 1>(shape)  third = Mul(length, part)
           whole = Floor(third)  end = Cast<to = 7>(whole)  y = Slice(x, start, end)""",
    ],
    ids=["count", "positions", "size"],
)
def test_floats_that_stand_for_integers_stay_exact(optimize, source, body):
    constants = "int64 zero = {0}, int64 one = {1}, int64[1] start = {0}, float part = {0.3}"
    half = optimize(f"g (float[n] x) => (float[?] y) <{constants}> {{ {body} }}", "--dtype", "fp16")
    assert_near(source, half, {"x": np.full(70_001, 1000, np.float16)})


SCALES = "Constant<value_floats = [1.0, 1.3334]>()"  # 6 becomes 8, but 7 in float16
ACROSS_BORDERS = {
    "into-a-function": f"s = {SCALES}  y = local.Outer(x, s)",
    "out-of-a-function": 's = local.Scales(x)  y = Resize(x, "", s)',
    "out-of-an-if": f"""s = If(c) <then_branch = t () => (float[2] p) {{ p = {SCALES} }},
        else_branch = e () => (float[2] q) {{ q = {SCALES} }}>  y = Resize(x, "", s)""",
    "through-a-loop": f"""first = {SCALES}  trips = Constant<value_int = 2>()
        s = Loop(trips, "", first) <body = b (int64 i, bool go, float[2] old)
            => (bool more, float[2] new) {{ more = Identity(go)  new = Abs(old) }}>
        y = Resize(x, "", s)""",
}


@pytest.mark.parametrize("name", ACROSS_BORDERS)
def test_scales_stay_exact_across_the_borders_of_graphs(optimize, source, name):
    header = '<domain: "local", opset_import: ["" : 17, "local" : 1]>'
    text = f"""<ir_version: 8, opset_import: ["" : 17, "local" : 1]>
        g (float[1, 6] x, bool c) => (float[?, ?] y) {{ {ACROSS_BORDERS[name]} }}
        {header} Inner (a, s) => (b) {{ b = Resize(a, "", s) }}
        {header} Outer (a, s) => (b) {{ b = local.Inner(a, s) }}
        {header} Scales (a) => (s) {{ s = {SCALES} }}"""
    assert_near(source, optimize(text, "--dtype", "fp16", "--pipeline", "none"))


@pytest.mark.parametrize(
    ("body", "dtype"),
    [
        ("size = Size(x)  count = Cast<to = 1>(size)  r = Sqrt(count)  y = Div(x, r)", "float"),
        (
            """shape = Shape(x)  sizes = Cast<to = 1>(shape)  count = ReduceProd(sizes)
               r = Reciprocal(count)  top = ReduceMax(x)  y = Mul(top, r)""",
            "float",
        ),
        ("numbers = Cast<to = 1>(ids)  y = ArgMax<axis = 1>(numbers)", "int64"),
        ("numbers = Cast<to = 1>(ids)  y = local.Wave(numbers)", "float"),
    ],
    ids=["root", "product", "largest", "function"],
)
def test_integers_stay_exact_where_float16_is_really_used(optimize, source, body, dtype):
    """ONNX Runtime's CPU provider would compute in float32, and hide the fault."""
    text = f"""<ir_version: 8, opset_import: ["" : 17, "local" : 1]>
        g (float[n, n] x, int64[1, 2] ids) => ({dtype}[?, ?] y) {{ {body} }}
        <domain: "local", opset_import: ["" : 17]> Wave (a) => (b) {{ b = Sin(a) }}"""
    half = optimize(text, "--dtype", "fp16", "--keep-io-types")
    feeds = {"x": np.full((300, 300), 100, np.float32), "ids": np.array([[49406, 49407]])}
    want = judge.session(source).run(None, feeds)
    assert judge.same(want, ReferenceEvaluator(half).run(None, feeds), 5e-3)


def test_a_loop_that_counts_in_floats_keeps_them(optimize):
    text = """g (float[1] x) => (float[1] y) <float zero = {0}, float one = {1}, float end = {2100},
                                              bool yes = {1}> {
        last, y = Loop("", yes, zero, x) <body = b (int64 i, bool go, float count, float[1] old)
            => (bool more, float next, float[1] new) {
            next = Add(count, one)  more = Less(next, end)  new = Neg(old) }> }"""
    body = optimize(text, "--dtype", "fp16").graph.node[-2].attribute[0].g
    assert body.input[2].type.tensor_type.elem_type == TensorProto.FLOAT


def test_other_float_types_get_a_warning(source):
    judge.save("g (double[n] x) => (double[n] y) { y = Neg(x) }", source)
    assert "the model's double stays" in judge.run(source, "--dtype", "fp32").stderr


def test_a_sequence_that_cannot_change_gets_a_warning(source, target):
    folder = judge.BACKEND_DATA / "node/test_if_opt"
    done = judge.run(folder / "model.onnx", target, "--dtype", "fp16")
    assert 'warning: convert-dtype: "sequence" stays float' in done.stderr
    judge.assert_equivalent(folder / "model.onnx", target, {"cond": np.array(False)})


def test_keep_io_types_alone_gets_a_warning(source):
    done = judge.run(judge.save(LAYER, source), "--keep-io-types")
    assert "warning: --keep-io-types does nothing without --dtype" in done.stderr
