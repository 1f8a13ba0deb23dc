"""The shapes inferred for com.microsoft's quantized operators are those that onnxruntime gives."""

import pytest

import facts
import judge

SCALARS = "float s = {0.1}, uint8 z = {0}"
PACKED = "N = 3, K = 16, block_size = 16"
WINDOW = "kernel_shape = [2, 3], strides = [2, 1], pads = [1, 0, 0, 1]"

# The inputs of a model, and its node. The scale `s` and the zero point `z` are constants.
NODES = [
    ("uint8[N,1,4] a, uint8[3,1] b", "y = QLinearAdd(a, s, z, b, s, z, s, z)"),
    ("uint8[4] a, uint8[N,1] b", "y = QLinearMul(a, s, z, b, s, z, s, z)"),
    ("uint8[N,4] a", "y = QLinearSigmoid(a, s, z, s, z)"),
    ("uint8[N,4] a", "y = QLinearLeakyRelu(a, s, z, s, z)"),
    ("uint8[N,4] a", "y = QLinearSoftmax<opset = 13>(a, s, z, s, z)"),
    ("bool[N,1] c, uint8[4] a, uint8[2,1,1] b", "y = QLinearWhere(c, a, s, z, b, s, z, s, z)"),
    ("uint8[2,N] a, uint8[2,4] b", "y = QLinearConcat<axis = -1>(s, z, a, s, z, b, s, z)"),
    ("uint8[N,2,6,7] a", "y = QLinearGlobalAveragePool(a, s, z, s, z)"),
    ("uint8[N,6,7,2] a", "y = QLinearGlobalAveragePool<channels_last = 1>(a, s, z, s, z)"),
    ("uint8[N,2,6,7] a", f"y = QLinearAveragePool<{WINDOW}>(a, s, z, s, z)"),
    ("uint8[N,6,7,2] a", f"y = QLinearAveragePool<{WINDOW}, channels_last = 1>(a, s, z, s, z)"),
    ("uint8[N,6,7,2] a", f"y = NhwcMaxPool<{WINDOW}>(a)"),
    (
        "uint8[N,6,7,2] a, uint8[4,2,2,3] w",
        "y = QLinearConv<channels_last = 1>(a, s, z, w, s, z, s, z)",
    ),
    ("uint8[N,4] a, uint8[3,4] w", "y = QGemm<transB = 1>(a, s, z, w, s, z)"),
    ("uint8[4,N] a, uint8[4,3] w, int32[3] c", "y = QGemm<transA = 1>(a, s, z, w, s, z, c, s, z)"),
    ("float[2,N,4] a, uint8[4,3] w", "y = DynamicQuantizeMatMul(a, w, s, z)"),
    ("uint8[2,N,4] a, uint8[4,3] w", "y = MatMulIntegerToFloat(a, w, s, s, z, z)"),
    (
        "float[N,16] a, uint8[24] w, float[3] m",
        f"y = MatMulBnb4<{PACKED}, quant_type = 1>(a, w, m)",
    ),
    (
        "float[N,2,4] a, uint8[1,4,12] w, uint8[1,3,12] r, float[1] m, uint8[1] p",
        'y, h, c = DynamicQuantizeLSTM<hidden_size = 3>(a, w, r, "", "", "", "", "", m, p, m, p)',
    ),
    (
        "uint8[1,N,4] a, uint8[4,12] w, float[12] b, float[2,1,2,3,2] past",
        'y, present = QAttention<num_heads = 2>(a, w, b, s, s, "", z, z, past)',
    ),
    (
        "uint8[3,16] w, int64[N,2] i, float[3,2] m",
        "y = GatherBlockQuantized<block_size = 16>(w, i, m)",
    ),
    (
        "int32[2,N] i, uint8[3,4] w, uint8[9,4] p, uint8[4] g",
        'y, m = QEmbedLayerNormalization(i, "", w, p, "", g, g, "", s, s, "", s, s, z, z, "", z, z)',
    ),
]


@pytest.mark.parametrize(("inputs", "node"), NODES, ids=[node[:30] for _, node in NODES])
def test_each_dim_is_known_and_right(source, inputs, node):
    model = judge.parse(
        f"""<ir_version: 10, opset_import: ["" : 18, "com.microsoft" : 1]>
        g ({inputs}) => (int64 n) <{SCALARS}>
        {{ {node.replace(" = ", " = com.microsoft.", 1)}  n = Size(y) }}"""
    )
    known = facts.read(judge.save(model, source))
    feeds = judge.random_feeds(model, {"N": 5})

    comparison = facts.Comparison(known, judge.session(facts.probed(model, known)).run(None, feeds))

    assert not comparison.faults
    assert all(fact.dims is not None for fact in known)
    assert list(comparison.sizes.values()) == [5]
