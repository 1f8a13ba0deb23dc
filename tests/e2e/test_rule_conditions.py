"""Conditions in pattern text, optional nodes, and what a replacement can take from its match."""

import numpy as np
import onnx
import pytest

import judge
from rules import only_node, weights, write_rule


def conv(attributes="", dims=(4, 4, 3, 3), x="N, 4, 8, 8"):
    return f"""g (float[{x}] x) => (float[?, ?, ?, ?] y) <{weights("w", *dims)}>
        {{ y = Conv{attributes}(x, w) }}"""


def unary(call, x="2, 3, 4", constants=""):
    return f"g (float[{x}] x) => (float y) {constants} {{ y = {call} }}"


PLAIN = conv()
GROUPED = conv("<group = 2>", (4, 2, 3, 3))
DEPTHWISE = conv("<group = 4, strides = [2, 1]>", (4, 1, 3, 3))
IS_DEPTHWISE = "y = Conv<group = $g>(x:[_, $g, ...], w:[$g, 1, ...])"
NOT_LAST = "y = Softmax<axis = $a>(x)\n$a != -1"
LAST_AXIS = "<int64[1] axes = {2}>"


def attributes_of(node):
    return {item.name: onnx.helper.get_attribute_value(item) for item in node.attribute}


@pytest.mark.parametrize(
    ("match", "hit", "miss"),
    [
        ("y = Conv<group > 1>(x, w)", GROUPED, PLAIN),
        ("y = Conv<group <= 2, group >= 2>(x, w)", GROUPED, DEPTHWISE),
        ("y = Conv<group != 1|2>(x, w)", DEPTHWISE, GROUPED),
        ("y = Conv<group = 1|4>(x, w)", DEPTHWISE, GROUPED),
        ("y = Conv<strides < 2>(x, w)", PLAIN, DEPTHWISE),
        ("y = Conv<strides = [1, 1]>(x, w)", PLAIN, DEPTHWISE),
        ("y = Conv<kernel_shape = [3, 3]>(x, w)", PLAIN, conv(dims=(4, 4, 1, 1))),
        ("y = Conv<pads = [0, 0, 0, 0]>(x, w)", PLAIN, conv('<auto_pad = "SAME_UPPER">')),
        (IS_DEPTHWISE, DEPTHWISE, GROUPED),
        ("y = Conv(x, w:[$c, ...])\n$c % 4 = 0", PLAIN, conv(dims=(6, 4, 1, 1))),
        ("$h > $c\ny = Conv(x:[_, $c, $h, _], w)", PLAIN, conv(x="N, 4, H, 8")),
        ("y = Conv(x:[..., $s, $s], w)", PLAIN, conv(x="N, 4, H, W")),
        ("y = Relu(x:[2, ..., 4])", unary("Relu(x)", "2, 4"), unary("Relu(x)", "2")),
        ("y = Softmax<axis = -1>(x)", unary("Softmax<axis = 2>(x)"), unary("Softmax<axis = 1>(x)")),
        ("y = Softmax<axis != 2>(x)", unary("Softmax<axis = -2>(x)"), unary("Softmax(x)")),
        (NOT_LAST, unary("Softmax<axis = 1>(x)"), unary("Softmax<axis = 2>(x)")),
        (
            "y = Softmax<axis = $a>(x)\n$a < 2",
            unary("Softmax<axis = -2>(x)"),
            unary("Softmax<axis = -1>(x)"),
        ),
        ("y = Conv<strides != [1, 1]>(x, w)", DEPTHWISE, PLAIN),
        ("y = Conv<group != 1.0>(x, w)", GROUPED, PLAIN),
        ("y = Transpose<perm = [1, 0]>(x)", unary("Transpose(x)", "2, 3"), unary("Transpose(x)")),
        ("y = Elu<alpha > 0.5>(x)", unary("Elu(x)"), unary("Elu<alpha = 0.5>(x)")),
        (
            "y = ReduceSum(x, [-1])",
            unary("ReduceSum(x, axes)", constants=LAST_AXIS),
            unary("ReduceSum(x, axes)", "2, 3, 4, 5", LAST_AXIS),
        ),
        (
            "y = Unsqueeze(x, [-1])",
            unary("Unsqueeze(x, axes)", "2, 3", LAST_AXIS),
            unary("Unsqueeze(x, axes)", constants=LAST_AXIS),
        ),
    ],
)
def test_a_condition_tells_models_apart(optimize, tmp_path, match, hit, miss):
    flags = write_rule(tmp_path, match, "y = acme::Hit(x)")
    assert "Hit" in judge.operators(optimize(hit, *flags))
    assert "Hit" not in judge.operators(optimize(miss, *flags))


def test_the_replacement_gets_what_the_pattern_named(optimize, tmp_path):
    flags = write_rule(tmp_path, "y = Softmax<axis = -1>(x)", "y = a::Op<@y, last = @y.axis>(x)")
    node = only_node(optimize(unary("Softmax<axis = 2>(x)"), *flags), "Op")
    assert attributes_of(node) == {"axis": -1, "last": -1}

    match = "y = Conv<strides = [1, 1], kernel_shape = $k>(x, w:[$out, ...])"
    flags = write_rule(tmp_path, match, "y = a::Op<@y, k = $k, out = $out, op = @y>(x, w)")
    node = only_node(optimize(PLAIN, *flags), "Op")
    assert attributes_of(node) == {"strides": [1, 1], "k": [3, 3], "out": 4, "op": b"Conv"}


def test_a_variable_holds_an_axis_as_counted_from_the_front(optimize, tmp_path):
    match = "y = Softmax<axis = $a>(ReduceMax<axes = [2], keepdims = 0>(Softmax<axis = $a>(x)))"
    flags = write_rule(tmp_path, match, "y = a::Op<axis = $a>(x)")
    model = """g (float[2, 3, 4] x) => (float[2, 3] y) {
        s = Softmax<axis = FIRST>(x)
        m = ReduceMax<axes = [2], keepdims = 0>(s)
        y = Softmax<axis = -1>(m)
    }"""
    node = only_node(optimize(model.replace("FIRST", "-2"), *flags), "Op")
    assert attributes_of(node) == {"axis": 1}
    assert "Op" not in judge.operators(optimize(model.replace("FIRST", "-1"), *flags))


def test_an_axis_of_an_unknown_rank_is_not_known_to_differ(optimize, tmp_path):
    model = """g (float[6] z, int64[N] shape) => (float y)
        { x = Reshape(z, shape) y = Softmax<axis = 2>(x) }"""
    flags = write_rule(tmp_path, NOT_LAST, "y = a::Op(x)")
    assert "Op" not in judge.operators(optimize(model, *flags))


def test_a_list_is_not_unequal_to_a_number(optimize, tmp_path):
    flags = write_rule(tmp_path, "y = Conv<strides != 1>(x, w)", "y = a::Strided(x, w)")
    assert judge.operators(optimize(PLAIN, *flags)) == {"Conv": 1}


@pytest.mark.parametrize("copied", ["@p", "@p, dilations = @p.dilations"])
def test_a_default_is_not_copied_to_a_node_that_takes_none(optimize, source, tmp_path, copied):
    model = """g (float[1, 1, 4, 4] x) => (float[1, 1, 3, 3] y)
        { p = AveragePool<kernel_shape = [2, 2]>(x) y = Neg(p) }"""
    match = "p = AveragePool<dilations = [1, 1]>(x)\ny = Neg(p)"
    result = optimize(model, *write_rule(tmp_path, match, f"y = AveragePool<{copied}>(Neg(x))"))

    assert [node.op_type for node in result.graph.node] == ["Neg", "AveragePool"]
    judge.assert_equivalent(source, result)


def test_a_dynamic_size_is_no_attribute(optimize, tmp_path):
    flags = write_rule(tmp_path, "y = Conv(x:[$n, ...], w)", "y = a::Op<n = $n>(x, w)")
    assert judge.operators(optimize(PLAIN, *flags)) == {"Conv": 1}


@pytest.mark.parametrize(
    ("call", "match", "replace", "made"),
    [
        ("LeakyRelu<alpha = 0.25>(x)", "y = LeakyRelu(x)", "y = Max(x, Mul(x, @y.alpha))", "Mul"),
        ("LeakyRelu(x)", "y = LeakyRelu<alpha = $a>(x)", "y = PRelu(x, $a)", "PRelu"),
        ("Sin(x)", "y = Sin|Tanh(x)", "y = Neg(@y(Neg(x)))", "Neg"),
    ],
)
def test_attributes_and_operators_can_be_reused(
    optimize, source, tmp_path, call, match, replace, made
):
    model = f"g (float[2, 3] x) => (float[2, 3] y) {{ y = {call} }}"
    flags = write_rule(tmp_path, match, replace, "[stage.simplify]\nrepeat = no\n")
    result = optimize(model, *flags, "--stop-after", "1")
    assert made in judge.operators(result)
    judge.assert_equivalent(source, result)


CHAIN = """
    c = Conv(x, w)
    n = BatchNormalization?<epsilon = $e>(c, s, o, m, v)
    $e < 1
    a = Add?(n, r)
    y = Relu|Sigmoid(a)"""


@pytest.mark.parametrize(
    ("middle", "inputs"),
    [
        ("y = Relu(c)", ["x", "w"]),
        ("a = Add(r, c) y = Sigmoid(a)", ["x", "w", "", "r"]),
        ("n = BatchNormalization(c, k, k, k, k) y = Relu(n)", ["x", "w", "k"]),
        ("n = BatchNormalization(c, k, k, k, k) a = Add(n, r) y = Relu(a)", ["x", "w", "k", "r"]),
    ],
)
def test_one_pattern_matches_with_and_without_its_optional_nodes(
    optimize, tmp_path, middle, inputs
):
    model = f"""g (float[1, 4, 2, 2] x, float[1, 4, 2, 2] r) => (float[1, 4, 2, 2] y)
        <{weights("w", 4, 4, 1, 1)}, {weights("k", 4)}> {{ c = Conv(x, w) {middle} }}"""
    result = optimize(model, *write_rule(tmp_path, CHAIN, "y = a::Op<e = @n.epsilon>(x, w, s, r)"))

    (node,) = result.graph.node
    assert node.input == inputs
    assert ("e" in attributes_of(node)) == ("k" in inputs)


def test_an_optional_node_whose_result_is_used_elsewhere_is_not_taken(optimize, tmp_path):
    model = f"""g (float[1, 4, 2, 2] x) => (float[1, 4, 2, 2] y, float[1, 4, 2, 2] a)
        <{weights("w", 4, 4, 1, 1)}> {{ c = Conv(x, w) a = Add(c, x) y = Relu(a) }}"""
    result = optimize(model, *write_rule(tmp_path, CHAIN, "y = a::Op(x, w, r)"))
    assert "Op" not in judge.operators(result)


RELAID = "y = a::Op(x, Mul(Transpose<perm = [2, 3, 1, 0]>(w), 2))"


def test_constant_arithmetic_is_computed(optimize, source, tmp_path):
    result = optimize(GROUPED, *write_rule(tmp_path, "y = Conv(x, w)", RELAID, "max-growth = 1\n"))

    (old,), (new,) = onnx.load(source).graph.initializer, result.graph.initializer
    assert judge.operators(result) == {"Op": 1}
    expected = onnx.numpy_helper.to_array(old).transpose(2, 3, 1, 0) * 2
    np.testing.assert_array_equal(onnx.numpy_helper.to_array(new), expected)


def test_arithmetic_that_would_pass_max_growth_stays_and_is_told(source, target, tmp_path):
    model = PLAIN.replace("y)", "y, float[4, 4, 3, 3] z)").replace("w) }", "w) z = Neg(w) }")
    flags = write_rule(tmp_path, "y = Conv(x, w)", RELAID, "max-growth = 100\n")
    done = judge.run(judge.save(model, source), target, *flags)

    assert "rule: max-growth kept the replacement's constants" in done.stderr
    assert "Transpose" in judge.operators(judge.load(target))


def test_a_rule_that_max_growth_holds_back_says_so(source, tmp_path):
    flags = write_rule(tmp_path, "y = Relu(x)", "y = a::Op(x, [1, 2, 3])", "max-growth = 8\n")
    done = judge.run(judge.save(unary("Relu(x)"), source), *flags)
    assert "rule: max-growth held the rule back; --set rule.max-growth=0" in done.stderr


@pytest.mark.parametrize(
    ("match", "replace", "message"),
    [
        ("y = Relu?(x)", "y = x", "rule.ini:5:13: rule: the last node cannot be optional"),
        (
            "y = Relu(x)\n$c > 1",
            "y = x",
            'rule.ini:6:9: rule: "$c" is bound to no attribute or dim',
        ),
        ("y = Elu<alpha > $a>(x)", "y = x", "compare the two names on a line of their own"),
        ("y = Elu<alpha > 1|2>(x)", "y = x", "compare with one number"),
        ("y = Relu(x:[..., 1, ...])", "y = x", 'at most one "..."'),
        ("y = Relu(x)", "y = Elu<alpha = $a>(x)", '"$a" is not in the pattern'),
        ("y = Relu(x)", "y = Elu<alpha > 1>(x)", "tests belong in the pattern"),
        ("$c = 1", "y = x", "expected a node"),
    ],
)
def test_text_that_means_nothing_is_refused(tmp_path, match, replace, message):
    flags = write_rule(tmp_path, match, replace)
    assert message in judge.run("--print-pipeline", *flags, status=1).stderr
