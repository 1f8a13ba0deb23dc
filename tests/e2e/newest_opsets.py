"""Opsets 28 and 29, judged by onnx's reference evaluator. newest.test runs this with onnx 1.24."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

import judge

FLOAT6 = [TensorProto.FLOAT6E2M3, TensorProto.FLOAT6E3M2]


def parse(text, opset=29):
    return judge.parse(text, opset, ir_version=14)


def results(model, feeds):
    return ReferenceEvaluator(model).run(None, feeds)


def assert_equivalent(before, after, tolerance=1e-5):
    onnx.checker.check_model(after, full_check=True)
    feeds = judge.random_feeds(before)
    assert judge.same(results(before, feeds), results(after, feeds), tolerance)


def gemm(x, y, tail="y = Identity(p)", attributes=""):
    return f"""g (float[{x}] x) => (float[{y}] y)
        <float[2, 2] w = {{1, 2, 3, 4}}, float[2] b = {{1, 2}}, float[2, 1] column = {{5, 7}}>
        {{ p = Gemm{attributes}(x, w, b)  {tail} }}"""


def unary(op, dtype):
    return f"g ({dtype}[1, 2, 2, 2] x) => ({dtype}[A, B, C, D] y) {{ y = {op}(x) }}"


def binary(op, dtype):
    return f"g ({dtype}[2] x, {dtype}[2] z) => ({dtype}[2] y) {{ y = {op}(x, z) }}"


def scatter(op, index_type="int64"):
    return f"""g (float[2, 1] x, float[2, 1] u) => (float[2, 1] y)
        <{index_type}[2, 1] i = {{0, 1}}> {{ y = {op}(x, i, u) }}"""


def gather(index_type):
    return f"g (float[2] x, {index_type}[2, 1] i) => (float[2] y) {{ y = GatherND(x, i) }}"


def window(attributes=""):
    return f"g (int64 n) => (float[N] y) {{ y = HammingWindow{attributes}(n) }}"


def causal_conv(attributes=""):
    return f"""g (float[1, 2, 3] x, float[2, 1, 2] w) => (float[1, 2, 3] y)
        {{ y, state = CausalConvWithState{attributes}(x, w) }}"""


def attention(op, attributes=""):
    return f"""g (float[1, 3, 4] x) => (float[1, 3, 4] y)
        {{ y, state = {op}<q_num_heads = 2, kv_num_heads = 2{attributes}>(x, x, x) }}"""


# An operator, a model with its new form, and one with its older form.
FORMS = [
    ("Attention", attention("Attention", ", left_window_size = 1"), attention("Attention")),
    (
        "BitShift",
        binary('BitShift<direction = "LEFT">', "int8"),
        binary('BitShift<direction = "LEFT">', "uint8"),
    ),
    ("CausalConvWithState", causal_conv("<dilation = 2>"), causal_conv()),
    ("Celu", unary("Celu", "double"), unary("Celu", "float")),
    ("GatherND", gather("int32"), gather("int64")),
    ("Gemm", gemm("2, 2, 2", "2, 2, 2"), gemm("2, 2", "2, 2")),
    ("Gemm", gemm("2", "2"), gemm("N, 2", "N, 2")),
    ("HammingWindow", window(), None),
    (
        "LinearAttention",
        attention("LinearAttention", ", v_num_heads = 2"),
        attention("LinearAttention"),
    ),
    (
        "MeanVarianceNormalization",
        unary("MeanVarianceNormalization<epsilon = 0.1>", "float"),
        unary("MeanVarianceNormalization", "float"),
    ),
    ("Mod", binary("Mod", "float"), binary("Mod<fmod = 1>", "float")),
    (
        "ScatterElements",
        scatter('ScatterElements<reduction = "mean">'),
        scatter('ScatterElements<reduction = "add">'),
    ),
    ("ScatterND", scatter('ScatterND<reduction = "mean">'), scatter("ScatterND")),
    ("ScatterND", scatter("ScatterND", "int32"), scatter("ScatterND")),
    (
        "SpaceToDepth",
        unary('SpaceToDepth<blocksize = 2, mode = "CRD">', "float"),
        unary("SpaceToDepth<blocksize = 2>", "float"),
    ),
]


@pytest.mark.parametrize(("op", "new", "older"), FORMS, ids=[form[0] for form in FORMS])
def test_a_text_rule_matches_only_the_older_form(optimize, tmp_path, op, new, older):
    rule = tmp_path / "rule.ini"
    rule.write_text(
        "[pipeline]\nenable = rule\n[pass.rule]\nplugin = rewrite\n"
        f"match = y = {op}(x, _...)\nreplace = y = com.acme::Seen(x)\n"
    )

    assert "Seen" not in judge.operators(optimize(parse(new), "--pipeline", rule))
    if older:
        assert "Seen" in judge.operators(optimize(parse(older), "--pipeline", rule))


@pytest.mark.parametrize(
    "text",
    [
        gemm("2, 2, 2", "2, 2, 2", "y = Mul(p, column)"),
        gemm("2, 2, 2", "2, 2, 2", "y = Add(p, column)", "<transA = 1>"),
        gemm("2", "2, 2", "y = Add(p, column)"),
        scatter('ScatterND<reduction = "mean">'),
    ],
)
def test_the_shipped_passes_are_right_on_new_forms(optimize, text):
    assert_equivalent(parse(text), optimize(parse(text)))


def test_a_gemm_of_matrices_is_still_fused(optimize):
    model = parse(gemm("N, 2", "N, 2", "y = Mul(p, b)"))
    result = optimize(model)

    assert judge.operators(result) == {"Gemm": 1}
    assert_equivalent(model, result)


def test_equal_nodes_of_a_new_form_are_merged(optimize):
    model = parse(gemm("3, 2, 2", "3, 2, 2", "q = Gemm(x, w, b)  y = Mul(p, q)"))
    result = optimize(model)

    assert judge.operators(result) == {"Gemm": 1, "Mul": 1}
    assert_equivalent(model, result)


def test_a_new_form_can_be_pinned(optimize):
    result = optimize(parse(gemm("N, 2, 2", "N, 2, 2")), "--input-shapes", "x:3,2,2")

    assert result.graph.output[0].type.tensor_type.shape.dim[0].dim_value == 3


def test_shufflenet_comes_out_as_in_opset_27(optimize):
    path = judge.BACKEND_DATA / "light/light_shufflenet.onnx"
    counts = {}
    for opset in (27, 29):
        converted = onnx.version_converter.convert_version(onnx.load(path), opset)
        counts[opset] = judge.count(optimize(converted))

    assert counts[29] == counts[27] <= 173


def test_raising_the_opset_keeps_the_coefficients_of_a_hamming_window(optimize):
    model = judge.parse(window(), 17)
    result = optimize(model, "--opset", 29)

    onnx.checker.check_model(result, full_check=True)
    feeds = {"n": np.array(9)}
    assert result.ir_version == 14
    assert judge.same(judge.session(model).run(None, feeds), results(result, feeds), 1e-6)


def test_a_logarithm_of_integers_cannot_go_to_opset_28(source, target):
    judge.save(unary("ReduceLogSum", "int32"), source)

    assert "takes no integers" in judge.run(source, target, "--opset", 28, status=1).stderr


@pytest.mark.parametrize(
    "text",
    [
        gemm("2, 2, 2", "2, 2, 2"),
        binary("SwiGLU", "float"),
        binary("GeGLU", "float"),
        binary("Mod", "float"),
        unary("Celu", "float"),
        unary("Expm1", "float"),
        unary("LogCumSumExp<axis = 1>", "float"),
        unary("MeanVarianceNormalization<axes = [2, 3], epsilon = 0.1>", "float"),
        scatter('ScatterND<reduction = "mean">'),
        """g (float[2, 1] x) => (float[2, 1, 2] y)
           <float[2, 1, 2] w = {1, 2, 3, 4}, int32[2, 1] i = {1, 0}> { y = GroupedMatMul(x, w, i) }""",
        """g (float[32] x) => (float[32] y)
           <uint8[18] q = {0, 60, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}>
           { w = DequantizePacked<format = "gguf:q4_0", shape = [32]>(q)  y = Add(x, w) }""",
    ],
)
def test_float16_reaches_the_new_operators(optimize, text):
    model = parse(text)
    result = optimize(model, "--dtype", "fp16")

    onnx.checker.check_model(result, full_check=True)
    feeds = judge.random_feeds(model)
    want = judge.retyped(results(model, feeds), np.float32, np.float16)
    assert judge.same(want, results(result, judge.retyped(feeds, np.float32, np.float16)))


def cast_of(tensor, to):
    """y = Cast(tensor), and then to float."""
    nodes = [
        helper.make_node("Cast", [tensor.name], ["c"], to=to),
        helper.make_node("Cast", ["c"], ["y"], to=TensorProto.FLOAT),
    ]
    y = helper.make_tensor_value_info("y", TensorProto.FLOAT, [None])
    return helper.make_model(helper.make_graph(nodes, "g", [], [y], [tensor]))


def assert_folds(optimize, model):
    result = optimize(model, "--set", "fold-constants.max-growth=0")

    assert "Cast" not in judge.operators(result)
    assert results(result, {})[0].tobytes() == results(model, {})[0].tobytes()


@pytest.mark.parametrize("dtype", FLOAT6)
@pytest.mark.parametrize("count", [1, 7, 400_001])
@pytest.mark.parametrize("raw", [True, False])
def test_float6_is_read_in_both_encodings(optimize, dtype, count, raw):
    codes = np.random.default_rng(0).integers(64, size=count, dtype=np.uint8)
    tensor = numpy_helper.from_array(codes.view(helper.tensor_dtype_to_np_dtype(dtype)), "w")
    if not raw:
        tensor.ClearField("raw_data")
        tensor.int32_data.extend(codes.tolist())

    assert_folds(optimize, cast_of(tensor, TensorProto.FLOAT))


@pytest.mark.parametrize("dtype", FLOAT6)
@pytest.mark.parametrize("count", [5, 400_001])
def test_a_cast_to_float6_rounds_and_saturates(optimize, dtype, count):
    numbers = np.resize(np.arange(-2200, 2200, dtype=np.float32) / 64, count)

    assert_folds(optimize, cast_of(numpy_helper.from_array(numbers, "w"), dtype))


@pytest.mark.parametrize("dtype", FLOAT6)
def test_large_float6_weights_are_merged_and_written(optimize, dtype):
    codes = np.random.default_rng(0).integers(64, size=400_001, dtype=np.uint8)
    weights = codes.view(helper.tensor_dtype_to_np_dtype(dtype))
    model = parse("""g (float s, float t) => (float[400001] y)
        { a = DequantizeLinear(v, s)  b = DequantizeLinear(w, t)  y = Add(a, b) }""")
    model.graph.initializer.append(numpy_helper.from_array(weights, "v"))
    model.graph.initializer.add(name="w", data_type=dtype, dims=codes.shape, int32_data=codes)

    assert_equivalent(model, optimize(model), tolerance=0)
