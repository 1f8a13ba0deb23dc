"""What --dtype fp16 leaves in float32: ids, sums of squares, and what --keep-fp32 names.

ONNX Runtime's CPU provider computes float16 in float32 and so hides an overflow. The reference
evaluator does not.
"""

import numpy as np
import onnx
import pytest
from onnx import TensorProto
from onnx.reference import ReferenceEvaluator

import judge

CONSTANTS = "float two = {2}, float epsilon = {1e-12}, float half = {-0.5}"
NORMS = {
    "rms": """p = Pow(x, two)  v = ReduceMean<axes = [1]>(p)  e = Add(v, epsilon)  r = Sqrt(e)
              f = Reciprocal(r)  n = Mul(x, f)""",
    "inverse-root": """p = Mul(x, x)  v = ReduceMean<axes = [1]>(p)  e = Add(v, epsilon)
                       f = Pow(e, half)  n = Mul(f, x)""",
    "layer": """m = ReduceMean<axes = [1]>(x)  c = Sub(x, m)  p = Mul(c, c)
                v = ReduceMean<axes = [1]>(p)  e = Add(v, epsilon)  r = Sqrt(e)  n = Div(c, r)""",
    "difference-of-squares": """m = ReduceMean<axes = [1]>(x)  p = Mul(x, x)  q = Mul(m, m)
        s = ReduceMean<axes = [1]>(p)  v = Sub(s, q)  e = Add(v, epsilon)  r = Sqrt(e)
        c = Sub(x, m)  n = Div(c, r)""",
    "unit-length": "s = ReduceSumSquare<axes = [1]>(x)  e = Add(s, epsilon)  r = Sqrt(e)  n = Div(x, r)",
}
LAYERS = """<ir_version: 8, opset_import: ["" : 17, "local" : 1]>
g (float[1, 2] x) => (float[1, 2] y) <float[2, 2] v = {1, 2, 3, 4}, float[2, 2] w = {4, 3, 2, 1}> {
    [first] a = MatMul(x, v)
    [bend] b = local.Bend(a)
    [second] c = MatMul(b, w)
    y = Softmax(c)
}
<domain: "local", opset_import: ["" : 17]>
Bend (u) => (v) { v = Tanh(u) }"""


def dtypes(model):
    inferred = onnx.shape_inference.infer_shapes(model, strict_mode=True).graph
    found = {value.name: value.type.tensor_type.elem_type for value in inferred.value_info}
    return found | {tensor.name: tensor.data_type for tensor in inferred.initializer}


def floats_of(model, names):
    return {name for name in names if dtypes(model).get(name) == TensorProto.FLOAT}


@pytest.mark.parametrize("pipeline", ["none", "default"])
@pytest.mark.parametrize("name", NORMS)
def test_a_spelled_out_norm_neither_overflows_nor_divides_by_zero(optimize, source, name, pipeline):
    text = f"""g (float[2, 4] x) => (float[2, 4] y) <{CONSTANTS}> {{
        {NORMS[name]}  t = Tanh(n)  y = Neg(t) }}"""
    half = optimize(judge.parse(text, 16), "--dtype", "fp16", "--pipeline", pipeline)
    x = np.array([[3000, -1000, 500, 2000], [0, 0, 0, 0]], np.float32)
    want = judge.session(source).run(None, {"x": x})
    got = ReferenceEvaluator(half).run(None, {"x": x.astype(np.float16)})
    assert judge.same(want, judge.retyped(got, np.float16, np.float32), 5e-3)
    assert dtypes(half)["t"] == TensorProto.FLOAT16


def test_an_input_of_ids_stays_float_with_a_warning(source, target):
    text = """g (float[1, 1] ids, float[1] x) => (int64[1] y, float[1] z) <int64[1] flat = {-1}> {
        row = Reshape(ids, flat)  y = Cast<to = 7>(row)  z = Tanh(x) }"""
    done = judge.run(judge.save(text, source), target, "--dtype", "fp16")
    assert '"ids" stays float: its numbers become integers' in done.stderr
    feeds = {"ids": np.array([[4097]], np.float32), "x": np.zeros(1, np.float16)}
    assert judge.session(target).run(None, feeds)[0].tolist() == [4097]


@pytest.mark.parametrize(
    ("names", "kept"),
    [(["MatMul"], "avcw"), (["first"], "av"), (["second", "Softmax"], "cw"), (["bend"], "b")],
)
def test_keep_fp32_keeps_operators_and_nodes_with_their_weights(optimize, source, names, kept):
    half = optimize(LAYERS, "--dtype", "fp16", "--keep-io-types", "--keep-fp32", *names)
    assert floats_of(half, "abcvw") == set(kept)
    judge.assert_equivalent(source, half, tolerance=1e-2)


def test_keep_fp32_reaches_into_functions(optimize):
    half = optimize(LAYERS, "--dtype", "fp16", "--keep-fp32", "Tanh")
    assert [node.op_type for node in half.functions[0].node] == ["Cast", "Tanh", "Cast"]


@pytest.mark.parametrize(
    ("flags", "warning"),
    [
        (["--dtype", "fp16"], 'the optimized model has no operator or node "Gelu"'),
        (["--dtype", "fp32"], "keep-fp32 does nothing in a conversion to fp32"),
        ([], "--keep-fp32 does nothing without --dtype"),
    ],
)
def test_keep_fp32_warns_when_it_keeps_nothing(source, flags, warning):
    assert warning in judge.run(judge.save(LAYERS, source), *flags, "--keep-fp32", "Gelu").stderr
