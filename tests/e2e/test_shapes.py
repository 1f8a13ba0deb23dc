"""What infer-shapes writes into a model. onnxruntime checks every fact on which that rests."""

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

import facts
import judge

NAMED = "--set", "infer-shapes.dim-names=yes"
ALONE = "--pipeline", "none", "--enable", "infer-shapes", "--trust-dim-names", *NAMED
SIZES = [{"n": 4, "m": 3}, {"n": 1, "m": 5}, {"n": 0, "m": 1}]
HEADER = '<ir_version: 10, opset_import: ["" : 23, "com.microsoft" : 1, "local" : 1]>\n'
IN_FUNCTION = '<domain: "local", opset_import: ["" : 23, "local" : 1]>\n'


def dims_of(value_type):
    """A dim is a number or a name. None stands for an unknown dim or rank."""
    if value_type.HasField("sequence_type"):
        return dims_of(value_type.sequence_type.elem_type)
    if not value_type.tensor_type.HasField("shape"):
        return None
    dims = value_type.tensor_type.shape.dim
    return [dim.dim_value if dim.HasField("dim_value") else dim.dim_param or None for dim in dims]


def declared(graph):
    """The dims of each value that a graph or its subgraphs declare."""
    graphs = [graph] + [a.g for node in judge.nodes(graph) for a in node.attribute]
    values = [value for each in graphs for value in (*each.value_info, *each.output)]
    return {value.name: dims_of(value.type) for value in values}


@pytest.fixture
def infer(optimize, source, target):
    """infer(text) gives the declared dims, once the facts have held at each of the sizes."""

    def run(text, sizes=SIZES, given=None, weights=None):
        model = judge.parse(HEADER + text)
        for name, array in (weights or {}).items():
            model.graph.initializer.append(numpy_helper.from_array(array, name))
        result = optimize(model, *ALONE)
        feeds = [judge.random_feeds(model, dims, given=given) for dims in sizes]
        for comparison in facts.compare(source, feeds):
            assert not comparison.faults
        for feed in feeds:
            assert judge.same(*(judge.session(path).run(None, feed) for path in (source, target)))
        return declared(result.graph)

    return run


def test_dims_are_named_by_their_expressions(infer):
    dims = infer(
        """g (float[n, 6] x, float[m, 6] w) => (float[?, ?] y)
        <int64[2] pairs = {-1, 2}, int64[1] one = {1}, int64[1] end = {3}>
        {
            joined = Concat<axis = 0>(x, w)
            long = Reshape(joined, pairs)
            first, second = Split<num_outputs = 2>(long)
            y = Transpose(joined)
        }""",
        sizes=SIZES[:2],
    )
    assert dims["joined"] == ["m + n", 6]
    assert dims["long"] == ["3*m + 3*n", 2]
    assert dims["first"] == ["(3*m + 3*n + 1)//2", 2]
    assert dims["y"] == [6, "m + n"]


def test_arithmetic_on_sizes_simplifies(infer):
    dims = infer(
        """g (float[n, m, 8] x) => (float[?, ?, ?] y) <int64[1] two = {2}, int64[1] eight = {8}>
        {
            n = Shape<end = 1>(x)
            m = Shape<start = 1, end = 2>(x)
            twice = Mul(n, two)
            a = Div(twice, two)
            sum = Add(n, m)
            b = Sub(sum, m)
            all = Size(x)
            row = Mul(m, eight)
            c = Div(all, row)
            shape = Concat<axis = 0>(a, b, c)
            y = ConstantOfShape(shape)
        }"""
    )
    assert dims["y"] == ["n", "n", "n"]


def test_a_size_that_depends_on_data_is_one_symbol(infer):
    dims = infer(
        """g (float[n, m] x) => (int64[?, ?] y)
        {
            positive = Relu(x)
            a = NonZero(positive)
            b = NonZero(x)
            y = Transpose(a)
        }"""
    )
    assert (dims["a"], dims["b"], dims["y"]) == ([2, "size_0"], [2, "size_1"], ["size_0", 2])


def test_two_unknown_dims_broadcast_to_neither(infer):
    dims = infer(
        "g (float[n] a, float[m] b) => (float[?] y) { y = Add(a, b) }",
        sizes=[{"n": 1, "m": 0}, {"n": 3, "m": 1}, {"n": 2, "m": 2}],
    )
    assert dims["y"] == ["broadcast(m, n)"]


def test_outputs_keep_their_names_unless_a_dim_is_constant(infer):
    dims = infer("g (float[n, 3] x) => (float[rows, columns] y) { y = Concat<axis = 0>(x, x) }")
    assert dims["y"] == ["rows", 3]


def test_a_pinned_dim_replaces_the_name_in_an_output(optimize):
    result = optimize("g (float[n] x) => (float[rows] y) { y = Neg(x) }", "--set-dim", "n=4")
    assert declared(result.graph)["y"] == [4]


def test_a_name_that_looks_like_an_expression_is_not_given_to_that_expression(infer):
    dims = infer(
        """g (float[n] a, float[m] b, float["m + n"] mask) => (float[?] y)
        { y = Concat<axis = 0>(a, b) }"""
    )
    assert dims["y"] == ["size_0"]


def test_stale_declarations_are_inferred_afresh(optimize):
    text = """g (float[n, 3] x) => (float[1, 3] y, int64[2] s) <float[1, 7] t>
        { t = Neg(x) y = Abs(t) s = Shape(t) }"""
    result = optimize(text, *ALONE, "--enable", "fold-shapes")
    assert declared(result.graph) == {"t": ["n", 3], "y": ["n", 3], "s": [2]}
    assert judge.operators(result)["Shape"] == 1


def test_an_unknown_operator_has_the_shape_that_the_file_declares(optimize):
    text = """g (float[n, 3] x) => (float[?, ?] y) <float[n, 7] t>
        { t = local.Mystery(x) y = Transpose(t) }"""
    assert declared(optimize(HEADER + text, *ALONE).graph) == {"t": ["n", 7], "y": [7, "n"]}


@pytest.mark.parametrize(
    ("node", "reason"),
    [
        ("Add(x, w)", "sizes 3 and 4 do not broadcast"),
        ("MatMul(x, w)", "inner sizes"),
        ("Concat<axis = 0>(w, one)", "differ on axis 1"),
        ("Reshape(w, five)", "number of elements"),
        ("Gather<axis = 2>(x, five)", "has no axis 2"),
    ],
)
def test_a_contradiction_is_a_warning_and_leaves_the_value_unknown(source, target, node, reason):
    text = f"""g (float[n, 3] x, float[2, 4] w) => (float[?, ?] y, float[?, ?] z)
        <int64[1] five = {{5}}, float[1, 1] one = {{1}}>
        {{ [culprit] t = {node} y = Neg(t) z = Neg(x) }}"""
    warning = judge.run(judge.save(text, source), target, "-q").stderr
    assert "culprit" in warning and reason in warning
    assert declared(onnx.load(target).graph) == {"y": [None, None], "z": ["n", 3]}


@pytest.mark.parametrize("condition", [False, True])
def test_an_if_has_the_dims_on_which_its_branches_agree(infer, condition):
    dims = infer(
        """g (bool c, float[n, m] x) => (float[?, ?] y, int64[?, ?] z)
        {
            y, z = If(c) <
                then_branch = t () => (float[?, ?] a, int64[?, ?] p)
                    { a = Concat<axis = 1>(x, x) p = NonZero(x) },
                else_branch = e () => (float[?, ?] b, int64[?, ?] q)
                    { b = Neg(x) q = NonZero(b) }>
        }""",
        given={"c": condition},
    )
    assert (dims["y"], dims["z"]) == (["n", "size_0"], [2, "size_1"])


def test_what_a_branch_needs_of_a_size_holds_only_there(infer):
    dims = infer(
        """g (bool c, float[n] x, float[3] w) => (float[?] y, float[?] z)
        {
            y = If(c) <then_branch = t () => (float[?] a) { a = Add(x, w) },
                       else_branch = e () => (float[?] b) { b = Neg(x) }>
            z = Abs(x)
        }""",
        given={"c": False},
    )
    assert (dims["y"], dims["z"]) == (["size_0"], ["n"])


def test_a_loop_keeps_only_the_dims_that_no_iteration_changes(infer):
    dims = infer(
        """g (float[n, 2] x) => (float[?, ?] grown, float[?, ?] kept, float[?, ?] stacked)
        <float[3] row = {1, 2, 3}>
        {
            first = Shape<end = 1>(x)
            trips = Squeeze(first)
            grown, kept, stacked = Loop(trips, , x, x) <body = b (
                int64 i, bool c, float[?, ?] g, float[?, ?] k
            ) => (bool d, float[?, ?] g2, float[?, ?] k2, float[3] s)
            { d = Identity(c) g2 = Concat<axis = 0>(g, k) k2 = Neg(k) s = Neg(row) }>
        }"""
    )
    assert (dims["grown"], dims["kept"], dims["stacked"]) == (["size_0", 2], ["n", 2], ["n", 3])


@pytest.mark.parametrize("length", [2, 3, 6])
def test_a_change_that_takes_several_iterations_to_arrive_is_seen(infer, length):
    """Each carried value takes over the next one, and only the last of them grows."""
    names = range(length)
    moves = " ".join(f"b{i} = Identity(a{i + 1})" for i in names[:-1])
    dims = infer(
        f"""g (int64 trips, float[n] x) => (float[?] y0)
        {{
            {", ".join(f"y{i}" for i in names)} = Loop(trips, , {", ".join("x" for _ in names)})
            <body = b (int64 i, bool c, {", ".join(f"float[?] a{i}" for i in names)})
                => (bool d, {", ".join(f"float[?] b{i}" for i in names)})
            {{ d = Identity(c) {moves} b{length - 1} = Concat<axis = 0>(a{length - 1}, x) }}>
        }}""",
        given={"trips": 7},
    )
    assert dims["y0"] != ["n"]


def test_a_loop_that_can_stop_early_stacks_an_unknown_number_of_results(infer):
    dims = infer(
        """g (float[n] x) => (float[?, ?] y) <int64 five = {5}, int64 two = {2}, bool yes = {1}>
        {
            y = Loop(five, yes) <body = b (int64 i, bool c) => (bool d, float[?] s)
                { d = Less(i, two) s = Neg(x) }>
        }"""
    )
    assert dims["y"] == ["size_0", "n"]


def test_a_scan_moves_the_scanned_axis(infer):
    dims = infer(
        """g (float[m] start, float[m, n] x) => (float[?] last, float[?, ?] all)
        {
            last, all = Scan(start, x) <num_scan_inputs = 1, scan_input_axes = [-1],
                body = b (float[?] sum, float[?] item) => (float[?] next, float[?] shown)
                { next = Add(sum, item) shown = Concat<axis = 0>(item, item) }>
        }""",
        sizes=SIZES[:2],
    )
    assert (dims["last"], dims["all"]) == (["m"], ["n", "2*m"])


def test_each_call_of_a_function_is_inferred_for_its_own_arguments(infer):
    dims = infer(
        f"""g (float[n, 3] x) => (float[?, ?] a, float[?, ?] b, float[?, ?] c)
        {{ a = local.Twice<along = 0>(x) b = local.Twice(x) c = local.Twice<along = 0>(b) }}
        {IN_FUNCTION}
        Twice <along: int = 1> (t) => (u) {{ u = Concat<axis: int = @along>(t, t) }}"""
    )
    assert (dims["a"], dims["b"], dims["c"]) == (["2*n", 3], ["n", 6], ["2*n", 6])


def test_a_call_may_omit_an_input(infer):
    dims = infer(
        f"""g (float[n, 3] x) => (float[?, ?] a, float[?, ?] b) <int64[1] last = {{1}}>
        {{ a = local.Total(x, last) b = local.Total(x) }}
        {IN_FUNCTION}
        Total (t, axes) => (u) {{ u = ReduceSum(t, axes) }}"""
    )
    assert (dims["a"], dims["b"]) == (["n", 1], [1, 1])


def test_two_calls_do_not_share_a_size_that_depends_on_data(infer):
    dims = infer(
        f"""g (float[n, m] x) => (int64[?, ?] a, int64[?, ?] b)
        {{ a, b = local.Both(x) }}
        {IN_FUNCTION}
        Both (t) => (u, v) {{ u = local.Find(t) r = Relu(t) v = local.Find(r) }}
        {IN_FUNCTION}
        Find (t) => (u) {{ u = NonZero(t) }}"""
    )
    assert (dims["a"], dims["b"]) == ([2, "size_0"], [2, "size_1"])


def test_a_name_in_a_sequence_may_be_another_size_in_each_element(optimize, source):
    """As in ONNX's own test of SequenceMap, whose images are all [H, W, C]."""
    result = optimize(
        """g (seq(float[n, 3]) list) => (int64[2] y) <int64 zero = {0}, int64 one = {1}>
        {
            a = SequenceAt(list, zero)
            b = SequenceAt(list, one)
            p = Shape(a)
            q = Shape(b)
            y = Sub(p, q)
        }"""
    )
    feeds = {"list": [np.ones((5, 3), np.float32), np.ones((1, 3), np.float32)]}
    assert judge.session(result).run(None, feeds)[0].tolist() == [4, 0]


def test_a_pool_over_an_empty_axis_is_unknown(infer):
    dims = infer(
        """g (float[0, 1, 0] x) => (float[?, ?, ?] y)
        { y = AveragePool<kernel_shape = [1], strides = [2]>(x) }"""
    )
    assert dims["y"] == [0, 1, "size_0"]


def test_a_resize_that_keeps_the_ratio_along_a_negative_axis_is_unknown(infer):
    dims = infer(
        """g (float[1, 3] x) => (float[?, ?] y) <int64[2] sizes = {1, 4}>
        { y = Resize<axes = [-1, 0], keep_aspect_ratio_policy = "not_smaller">(x, , , sizes) }"""
    )
    assert dims["y"] == ["size_0", "size_1"]


@pytest.mark.parametrize(
    "node",
    [
        'Einsum<equation = "ijk,kji->ijk">(x, x)',
        "ConvTranspose<output_shape = [7], pads = [0, 0]>(line, kernel)",
        "STFT(x, four, , four)",
    ],
)
def test_nothing_is_declared_that_the_checker_would_infer_otherwise(optimize, node):
    model = judge.parse(
        f"""g (float[2, 8, 1] x, float[1, 1, 8] line, float[1, 1, 1] kernel) => (int64 y)
        <int64 four = {{4}}> {{ t = {node} y = Size(t) }}"""
    )
    onnx.checker.check_model(model, full_check=True)
    onnx.checker.check_model(optimize(model, *ALONE), full_check=True)


@pytest.mark.parametrize(("factor", "size"), [(1000003, 3000), (70000, 32000)])
def test_a_product_that_wraps_in_32_bits_has_no_contents(optimize, source, target, factor, size):
    optimize(
        f"""g (float[n] x) => (bool[1] y) <int64[1] factor = {{{factor}}}, int32 zero = {{0}}>
        {{ s = Shape(x) p = Mul(s, factor) narrow = Cast<to = 6>(p) y = Less(narrow, zero) }}"""
    )
    judge.assert_equivalent(source, target, dims={"n": size})


@pytest.mark.parametrize(
    ("operator", "numbers"), [("ReduceSum", [2**53 + 1, 2]), ("ReduceProd", [3**20, 3**19])]
)
def test_a_total_that_runtimes_round_has_no_contents(optimize, operator, numbers):
    text = f"""g () => (int64[1] y) <int64[2] x = {{{numbers[0]}, {numbers[1]}}}>
        {{ y = {operator}(x) }}"""
    assert judge.operators(optimize(text)) == {operator: 1}


def ones(*shape, dtype=np.float32):
    return np.ones(shape, dtype)


HIDDEN = ["n", "m", 32]
CACHE = ["n", 2, "m + p", 16]
LAYERS = {
    "y, a, b = Attention<q_num_heads = 2, kv_num_heads = 2>(x, x, x, , past, past)": [
        HIDDEN,
        CACHE,
        CACHE,
    ],
    "y, a = com.microsoft.Attention<num_heads = 2>(x, projection, bias, , pasts)": [
        HIDDEN,
        [2, *CACHE],
    ],
    "y = com.microsoft.Attention<num_heads = 2, qkv_hidden_sizes = [40, 40, 16]>"
    "(x, projection, bias)": [["n", "m", 16]],
    "y, a, b = com.microsoft.MultiHeadAttention<num_heads = 2>(x, x, x, , , , past, past)": [
        HIDDEN,
        CACHE,
        CACHE,
    ],
    "y = com.microsoft.MultiHeadAttention<num_heads = 2>(x, past, past)": [HIDDEN],
    "y, a, b = com.microsoft.GroupQueryAttention<num_heads = 2, kv_num_heads = 2>"
    "(x, x, x, past, past, lengths, total)": [
        HIDDEN,
        ["n", 2, "size_0", 16],
        ["n", 2, "size_1", 16],
    ],
    "y = com.microsoft.RotaryEmbedding(x, ids64, angles, angles)": [HIDDEN],
    "y = com.microsoft.MatMulNBits<K = 32, N = 5, bits = 4, block_size = 32>(x, packed, scales)": [
        ["n", "m", 5]
    ],
    "y = com.microsoft.Gelu(x)": [HIDDEN],
    "y = com.microsoft.QuickGelu(x)": [HIDDEN],
    "y = com.microsoft.BiasGelu(x, row)": [HIDDEN],
    "y = com.microsoft.FastGelu(x, row)": [HIDDEN],
    "y, a = SimplifiedLayerNormalization(x, row)": [HIDDEN, ["n", "m", 1]],
    'y, "", "", a = com.microsoft.SkipLayerNormalization(x, x, row, row)': [HIDDEN, HIDDEN],
    'y, "", "", a = com.microsoft.SkipSimplifiedLayerNormalization(x, x, row)': [HIDDEN, HIDDEN],
    "y, a, b = com.microsoft.EmbedLayerNormalization(ids, , table, table, , row, row, ids)": [
        HIDDEN,
        ["n"],
        HIDDEN,
    ],
}


@pytest.mark.parametrize("node", LAYERS)
def test_layers_of_transformers(infer, node):
    inputs = """float[n, m, 32] x, float[n, 2, p, 16] past, float[2, n, 2, p, 16] pasts,
        int32[n, m] ids, int64[n, m] ids64, int32[n] lengths, int32 total"""
    weights = {
        "angles": ones(8, 8),
        "bias": ones(96),
        "packed": ones(5, 1, 16, dtype=np.uint8),
        "projection": ones(32, 96),
        "row": ones(32),
        "scales": ones(5),
        "table": ones(8, 32),
    }
    dims = infer(
        f"g ({inputs}) => (float[?, ?, ?] y) {{ {node} }}",
        sizes=[{"n": 3, "m": 1, "p": 4}],
        given={"lengths": [4, 4, 4], "total": 5},
        weights=weights,
    )
    assert [dims[name] for name in "yab" if name in dims] == LAYERS[node]


@pytest.mark.parametrize("count", [2, 65, 600])
def test_values_of_different_inputs_share_no_dim_names(optimize, count):
    inputs = ", ".join(f"float[batch,4] x{i}" for i in range(count))
    outputs = ", ".join(f"float[batch,4] y{i}" for i in range(count))
    towers = " ".join(f"a{i} = Exp(x{i}) y{i} = Sin(a{i})" for i in range(count))

    model = optimize(f"g ({inputs}) => ({outputs}) {{ {towers} }}")

    names = {value.type.tensor_type.shape.dim[0].dim_param for value in model.graph.value_info}
    assert len(names) == count
    assert all(name.startswith("unk__") for name in names - {""})


def test_a_stored_shape_proves_nothing_about_an_input(optimize):
    text = """g (float[n] x) => (float y, int64[1] s) <float[5] t>
        { t = local.Mystery(x) y = MatMul(t, x) s = Shape(x) }"""
    assert "Shape" in judge.operators(optimize(HEADER + text))


@pytest.mark.parametrize("reader", ["Add(t, w)", "Concat<axis = 1>(t, w)"])
def test_a_stored_shape_does_not_prove_that_a_branch_fails(optimize, reader):
    text = f"""g (bool c, float[2, 3] w) => (float[?, ?] y) <float[5, 3] t>
        {{
            t = local.Mystery(w)
            y = If(c) <then_branch = a () => (float[?, ?] p) {{ p = {reader} }},
                       else_branch = b () => (float[?, ?] q) {{ q = Neg(w) }}>
        }}"""
    assert "If" in judge.operators(optimize(HEADER + text))


@pytest.mark.parametrize(("dims", "entries"), [("n, 2, 3", [-1, 6]), ("n, m, 3", [0, 6])])
def test_a_new_target_hides_the_batch_only_if_the_count_gives_it(optimize, dims, entries):
    text = f"""g (float[{dims}] x) => (float[?, 6] y) <int64[1] six = {{6}}>
        {{ batch = Shape<end = 1>(x) target = Concat<axis = 0>(batch, six) y = Reshape(x, target) }}"""
    model = optimize(HEADER + text)
    assert [numpy_helper.to_array(t).tolist() for t in model.graph.initializer] == [entries]
    for batch in (0, 1, 4):
        judge.assert_equivalent(judge.parse(HEADER + text), model, dims={"n": batch, "m": 2})


def test_a_stored_size_that_nothing_proves_is_taken_back_for_onnxruntime(optimize):
    text = "g (float[n, 2] x) => (float[n, 2] y) <float[1, 2] t> { t = Sin(x) y = Cos(t) }"
    model = optimize(HEADER + text, "--pipeline", "onnxruntime")
    assert declared(model.graph)["t"] == [None, 2]
