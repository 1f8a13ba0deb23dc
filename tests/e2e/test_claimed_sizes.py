"""Sizes that a model only claims: those of inputs, and of tensors without elements.

No pass may try to make a constant of such a size.
"""

import pytest

import judge

# Past any memory, past what a tensor may have by a little, and by far.
SIZES = [1 << 40, 3 << 56, 1 << 62]

EMPTY_RESULTS = {
    "a fill": """
        g () => (int64[?,?] y) <int64[2] s = {0, SIZE}> {
            y = ConstantOfShape<value = int64[1] {1}>(s)
        }""",
    "a list of no sizes": """
        g (float x) => (int64[?,?] y) <int64[2] s = {0, SIZE}> {
            none = Shape(x)
            y = Reshape<allowzero = 1>(none, s)
        }""",
}
FAILING_LOOP = """
    g (float[3] q, float[4] r, int64 n, float[SIZE] w) => (float[?,?] y) {
        y = Loop<body = step (int64 i, bool going) => (bool more, float[SIZE] item) {
            sum = Add(q, r)
            more = Cast<to = 9>(sum)
            item = Neg(w)
        }>(n, "")
    }"""


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("name", EMPTY_RESULTS)
def test_a_model_that_claims_a_size_is_taken(name, size, source, target):
    judge.save(EMPTY_RESULTS[name].replace("SIZE", str(size)), source)
    judge.run(source, target, "-q")
    assert target.stat().st_size < 1000


@pytest.mark.parametrize("rows, columns", [(0, 1 << 40), (1 << 29, 0)])
def test_empty_weights_get_no_table_of_their_size(rows, columns, source, target):
    text = f"""g (int64[2] ids) => (float[?,?] y)
        <float[{rows},{columns}] w = {{}}, int64 depth = {{{rows}}}, float[2] values = {{0, 1}}> {{
            hot = OneHot(ids, depth, values)
            y = MatMul(hot, w)
        }}"""
    judge.run(judge.save(text, source), target, "-q")
    assert [node.op_type for node in judge.load(target).graph.node] == ["OneHot", "MatMul"]


@pytest.mark.parametrize("size", SIZES)
def test_no_zero_point_is_made_for_a_huge_scale(size, source, target):
    text = f"""g (float[1,{size}] x, float[{size}] scale) => (int8[?,?] y) {{
            y = QuantizeLinear<output_dtype = 3>(x, scale)
        }}"""
    judge.save(judge.parse(text, opset=21, ir_version=10), source)
    done = judge.run(source, target, "--opset", "19", status=1)
    assert "its scale has over 16777216 elements" in done.stderr


@pytest.mark.parametrize("size", SIZES)
def test_a_loop_that_must_fail_goes_whatever_it_stacks(size, source, target):
    judge.save(FAILING_LOOP.replace("SIZE", str(size)), source)
    judge.run(source, target, "-q")
    graph = judge.load(target).graph
    assert "Loop" not in [node.op_type for node in graph.node]
    assert [tensor.dims[0] for tensor in graph.initializer] == [0]
