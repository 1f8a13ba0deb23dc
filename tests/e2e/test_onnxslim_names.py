"""--skip-optimizations and --skip-fusion-patterns: each name keeps what it keeps in onnxslim."""

import re

import pytest

import judge

CONSTANTS = """
    float[2, 2, 1, 1] w = {1, 2, 3, 4}, float[2] k = {0.5, 2}, float[2, 1, 1] c = {0.5, 2},
    float[2, 2] m = {1, 2, 3, 4}, float[2, 2] same = {1, 2, 3, 4},
    int64[1] zero = {0}, int64[1] one = {1}, int64[1] two = {2}, int64[1] three = {3},
    int64[1] rest = {-1}, int64[2] rows = {2, 9}, int64[3] cube = {3, 2, 3}, int64[2] wide = {6, 3},
    int64[8] pads = {0, 0, 1, 1, 0, 0, 1, 1}"""
# What the model does with x, v or d, and the rank of its result.
OPTIMIZATIONS = {
    "constant_folding": ("a = Neg(k)  y = Max(v, a)", 2),
    "graph_fusion": ("a = Conv(x, w)  y = BatchNormalization(a, k, k, k, k)", 4),
    "dead_node_elimination": ("a = Identity(x)  y = Relu(a)", 4),
    "subexpression_elimination": ("a = Exp(x)  b = Exp(x)  y = Add(a, b)", 4),
    "weight_tying": ("a = Max(v, m)  y = Sub(a, same)", 2),
}
PATTERNS = {
    "EliminationConcat": ("a = Concat<axis = 0>(v, v)  y = Concat<axis = 0>(a, v)", 2),
    "EliminationReshape": ("a = Reshape(x, cube)  y = Reshape(a, rows)", 2),
    "EliminationReshapeAs": (
        """s = Shape(d)  a = Gather(s, zero)  b = Gather(s, one)  t = Concat<axis = 0>(a, b)
           y = ConstantOfShape(t)""",
        2,
    ),
    "EliminationSlice": ("a = Slice(x, one, three, two)  y = Slice(a, one, three, three)", 4),
    "EliminationTranspose": (
        "a = Transpose<perm = [0, 2, 1, 3]>(x)  y = Transpose<perm = [0, 1, 3, 2]>(a)",
        4,
    ),
    "EliminationTransposeViewTranspose": (
        """a = Transpose<perm = [0, 2, 3, 1]>(x)  b = Squeeze(a, zero)
           y = Transpose<perm = [2, 0, 1]>(b)""",
        3,
    ),
    "EliminationUnsqueeze": ("a = Unsqueeze(v, zero)  y = Unsqueeze(a, three)", 4),
    "EliminationTransposeAsReshape": (
        "a = Transpose<perm = [1, 0, 2, 3]>(x)  y = Reshape(a, wide)",
        2,
    ),
    "FusionConcatReshape": (
        "a = Shape<end = 1>(d)  t = Concat<axis = 0>(a, one, rest)  y = Reshape(d, t)",
        3,
    ),
    "FusionConvAdd": ("a = Conv(x, w)  y = Add(a, c)", 4),
    "FusionConvTransposeAdd": ("a = ConvTranspose(x, w)  y = Add(a, c)", 4),
    "FusionConvBN": OPTIMIZATIONS["graph_fusion"],
    "FusionConvTransposeBN": ("a = ConvTranspose(x, w)  y = BatchNormalization(a, k, k, k, k)", 4),
    "FusionConvMul": ("a = Conv(x, w)  y = Mul(a, c)", 4),
    "FusionConvTransposeMul": ("a = ConvTranspose(x, w)  y = Mul(a, c)", 4),
    "FusionGemm": ("a = MatMul(v, m)  y = Add(a, k)", 2),
    "FusionGemmMul": ("a = Gemm(v, m, k)  y = Mul(a, k)", 2),
    "FusionGemmAdd": ("a = Gemm(v, m, k)  y = Add(a, k)", 2),
    "FusionPadConv": ("a = Pad(x, pads)  y = Conv(a, w)", 4),
    "FusionReduce": ("a = ReduceSum<keepdims = 0>(x, one)  y = Unsqueeze(a, one)", 4),
}


def model_of(body, rank):
    inputs = "float[1, 2, 3, 3] x, float[2, 2] v, float[p, q] d"
    return f"g ({inputs}) => (float[{', '.join('?' * rank)}] y) <{CONSTANTS}> {{ {body} }}"


def size(model):
    return judge.count(model), len(model.graph.initializer)


@pytest.mark.parametrize("name", OPTIMIZATIONS | PATTERNS)
def test_a_skipped_name_keeps_its_pattern(optimize, source, name):
    text = model_of(*(OPTIMIZATIONS | PATTERNS)[name])
    flag = "--skip-optimizations" if name in OPTIMIZATIONS else "--skip-fusion-patterns"
    model = optimize(text, flag, name)
    assert judge.operators(model) == judge.operators(source)
    assert size(optimize(text)) < size(model)
    judge.assert_equivalent(source, model)


def test_the_five_optimizations_cover_the_default_pipeline():
    text = judge.run("--print-pipeline", "--skip-optimizations", *OPTIMIZATIONS).stdout
    left = set(re.findall("pass = (.*)", text))
    needed_to_load = {"explicit-operands", "explicit-sizes", "keep-loadable"}
    assert left == {"lift-constants", "eliminate-dead-code", "infer-shapes", *needed_to_load}
