"""A result loads though folding or a pin shows that a node in a branch cannot run."""

import numpy as np
import pytest

import judge

# The original hides the sizes of x, and the lists, which are computed from their negations.
LISTS = {"zero": [0], "nine": [9], "ones": [1, 1], "zeros": [0, 0, 0, 0], "flat": [-1]}
MODEL = """
g (float[a, b, c] x, bool is_safe) => (float y)
<{negations}, float[1, 1, 1, 1] image = {{2}}, float[2] pair = {{1, 2}}> {{
    {lists}
    unranked = Slice(flat, zero, nine)
    vector = Reshape(x, unranked)
    y = If(is_safe) <
        then_branch = t () => (float p) {{ p = ReduceSum<keepdims = 0>(x) }},
        else_branch = e () => (float r) {{ {node}  r = ReduceSum<keepdims = 0>(q) }}>
}}"""
FAILING_NODES = [
    "q = BatchNormalization(x, pair, pair, pair, pair)",
    "q = ConvTranspose(vector, image)",
    "q = DepthToSpace<blocksize = 2>(vector)",
    "q = Det(x)",
    "q = EyeLike(vector)",
    "q = GatherND(vector, ones)",
    "q = Gemm(vector, vector)",
    "q = GridSample(vector, image)",
    "q = MaxPool<kernel_shape = [2, 2]>(vector)",
    "q = Reshape(x, zeros)",
    'q = Resize(vector, "", "", ones)',
    "q = Slice(x, zero, nine, zero, zero)",
    "q = Slice(x, zero, ones)",
    "q = Slice(x, ones, ones, ones)",
    "q = Softmax<axis = 2>(vector)",
    "q, rest = Split(x, nine)",
    "pieces = SplitToSequence<axis = 1>(x, ones)  q = ConcatFromSequence<axis = 0>(pieces)",
    "q, places = TopK(x, nine)",
    "q = Trilu(vector)",
    "q = Unsqueeze(x, ones)",
    "scalar = ReduceSum<keepdims = 0>(x)  two = Squeeze(x)  q = MatMul(two, scalar)",
]


def model_with(node):
    negations = ", ".join(
        f"int64[{len(items)}] minus_{name} = {{{', '.join(str(-item) for item in items)}}}"
        for name, items in LISTS.items()
    )
    lists = "  ".join(f"{name} = Neg(minus_{name})" for name in LISTS)
    return judge.parse(MODEL.format(negations=negations, lists=lists, node=node))


@pytest.mark.parametrize("node", FAILING_NODES)
def test_the_branch_goes(optimize, node):
    before = model_with(node)
    after = optimize(before, "--input-shapes", "x:2,3,4")
    assert "If" not in judge.operators(after)
    feeds = {"x": np.ones((2, 3, 4), np.float32), "is_safe": np.array(True)}
    judge.assert_equivalent(before, after, feeds)
