"""`as-function` keeps the matched nodes as a local function, so a fused model still runs."""

from itertools import permutations

import onnx.inliner
import pytest

import judge

SILU = "match = s = Sigmoid(x)\nmatch = y = Mul(x, s)\nreplace = y = com.acme::SiLU(x)"
LEAKY_TANH = "match = r = LeakyRelu(x)\nmatch = y = Tanh(r)\nreplace = y = com.acme::Squash(x)"
SCALED_TANH = "match = r = Mul(x, c:const)\nmatch = y = Tanh(r)\nreplace = y = com.acme::Squash(x)"

TWO_SILUS = """g (float[N, 4] x) => (float[N, 4] y) {
    s = Sigmoid(x)
    a = Mul(x, s)
    t = Sigmoid(a)
    y = Mul(t, a)
}"""


@pytest.fixture
def pipeline(tmp_path):
    """pipeline(rule) gives the flags for the default pipeline and that rule, as a function."""

    def write(rule):
        path = tmp_path / "vendor.ini"
        path.write_text(
            "[pipeline]\ninclude = default\n[stage.vendor]\nafter = simplify\npass = rule\n"
            f"[pass.rule]\nplugin = rewrite\nas-function = yes\n{rule}\n"
        )
        return "--pipeline", path

    return write


def test_matches_with_equal_bodies_share_a_function(optimize, pipeline, source):
    result = optimize(TWO_SILUS, *pipeline(SILU))

    assert judge.operators(result) == {"SiLU": 2}
    assert [(f.domain, f.name) for f in result.functions] == [("com.acme", "SiLU")]
    assert result.ir_version == 8
    judge.assert_equivalent(source, result)


def test_a_second_run_changes_nothing(optimize, pipeline, target, tmp_path):
    optimize(TWO_SILUS, *pipeline(SILU))
    again = tmp_path / "again.onnx"

    judge.run(target, again, "-q", *pipeline(SILU))

    assert again.read_bytes() == target.read_bytes()


def test_an_old_ir_version_is_raised(optimize, pipeline, source):
    result = optimize(judge.parse(TWO_SILUS, opset=11, ir_version=6), *pipeline(SILU))

    assert result.ir_version == 8
    judge.assert_equivalent(source, result)


def test_matches_that_differ_in_attributes_get_overloads(optimize, pipeline, source):
    model = """g (float[N, 4] x) => (float[N, 4] y) {
        a = LeakyRelu<alpha = 0.1>(x)
        b = Tanh(a)
        c = LeakyRelu<alpha = 0.7>(b)
        y = Tanh(c)
    }"""
    result = optimize(model, *pipeline(LEAKY_TANH))

    assert [f.overload for f in result.functions] == ["", "2"]
    assert result.ir_version == 10
    judge.assert_equivalent(source, result)


def test_no_overload_is_called_inside_a_function(optimize, pipeline, source):
    model = """<ir_version: 8, opset_import: ["" : 17, "local" : 1]>
    g (float[9] x) => (float[9] y) { a = LeakyRelu(x)  b = Tanh(a)  y = local.F(b) }
    <domain: "local", opset_import: ["" : 17]>
    F (x) => (y) { a = LeakyRelu<alpha = 0.7>(x)  y = Tanh(a) }"""
    result = optimize(model, *pipeline(LEAKY_TANH))

    assert [function.name for function in result.functions] == ["F", "Squash"]
    judge.assert_equivalent(source, result)


def test_overloads_get_a_warning(pipeline, source):
    model = """g (float[4] x) => (float[4] y) {
        a = LeakyRelu(x)  b = Tanh(a)  c = LeakyRelu<alpha = 0.7>(b)  y = Tanh(c)
    }"""
    done = judge.run(judge.save(model, source), "-q", *pipeline(LEAKY_TANH))

    assert done.stderr.count("com.acme::Squash gets overloads") == 1


@pytest.mark.parametrize("order", list(permutations(["", "<alpha = 0.1>", "<alpha = 0.7>"])))
def test_matches_share_a_function_if_calls_carry_what_differs(optimize, pipeline, source, order):
    body = "".join(f"r{i} = LeakyRelu{a}(x)  y{i} = Tanh(r{i})  " for i, a in enumerate(order))
    model = f"g (float[9] x) => (float[9] y0, float[9] y1, float[9] y2) {{ {body} }}"
    result = optimize(model, *pipeline(LEAKY_TANH.replace("Squash", "Squash<@r>")))

    assert judge.operators(result) == {"Squash": 3}
    assert len(result.functions) == 1
    judge.assert_equivalent(source, result)


def test_a_fusion_of_a_fusion_keeps_its_attributes(optimize, pipeline, source):
    outer = "[stage.vendor]\npass = outer\n[pass.outer]\nplugin = rewrite\nas-function = yes\n"
    outer += "match = y = Sub(com.acme::Squash(a), com.acme::Squash(b))\n"
    outer += "replace = y = com.acme::Gap(a, b)"
    model = """g (float[9] x) => (float[9] y) {
        a = LeakyRelu(x)  b = Tanh(a)  c = LeakyRelu<alpha = 0.7>(x)  d = Tanh(c)  y = Sub(b, d)
    }"""
    result = optimize(model, *pipeline(f"{LEAKY_TANH.replace('Squash', 'Squash<@r>')}\n{outer}"))

    assert [function.name for function in result.functions] == ["Gap"]
    judge.assert_equivalent(source, result)


def test_a_constant_that_the_call_does_not_take_moves_into_the_body(optimize, pipeline, source):
    model = """g (float[N, 4] x) => (float[N, 4] y) <float c = {3}> {
        a = Mul(x, c)
        y = Tanh(a)
    }"""
    result = optimize(model, *pipeline(SCALED_TANH))

    assert [node.op_type for node in result.functions[0].node] == ["Constant", "Mul", "Tanh"]
    assert not result.graph.initializer
    judge.assert_equivalent(source, result)


def test_a_match_in_a_branch_calls_the_same_function(optimize, pipeline, source):
    model = """g (float[N, 4] x, bool which) => (float[N, 4] y) {
        s = Sigmoid(x)
        a = Mul(x, s)
        y = If(which) <
            then_branch = yes () => (float[N, 4] b) { t = Sigmoid(a)  b = Mul(a, t) },
            else_branch = no () => (float[N, 4] c) { c = Neg(a) }>
    }"""
    result = optimize(model, *pipeline(SILU))

    assert judge.operators(result)["SiLU"] == 2
    assert len(result.functions) == 1
    for which in (True, False):
        feeds = judge.random_feeds(source, given={"which": which})
        judge.assert_equivalent(source, result, feeds)


def test_a_replacement_in_the_standard_domain_is_refused(pipeline, source, target):
    rule = SILU.replace("com.acme::SiLU", "Relu")

    done = judge.run(judge.save(TWO_SILUS, source), target, *pipeline(rule), status=1)

    assert "in a domain of its own" in done.stderr
    assert not target.exists()


def test_nodes_that_already_have_the_name_keep_their_meaning(optimize, pipeline):
    model = """<ir_version: 8, opset_import: ["" : 17, "com.acme" : 1]>
    g (float[N, 4] x) => (float[N, 4] y) {
        a = com.acme.SiLU<beta = 3.0>(x)
        s = Sigmoid(a)
        y = Mul(a, s)
    }"""
    result = optimize(model, *pipeline(SILU))

    assert [node.overload for node in result.graph.node] == ["", "2"]
    assert [function.overload for function in result.functions] == ["2"]


def test_another_rule_does_not_call_the_function_by_chance(optimize, pipeline, source):
    other = "[stage.vendor]\npass = other\n[pass.other]\nplugin = rewrite\n"
    other += "match = y = Softsign(x)\nreplace = y = com.acme::SiLU<kind = 2>(x)"
    model = "g (float[4] x) => (float[4] y) { s = Sigmoid(x)  a = Mul(x, s)  y = Softsign(a) }"
    result = optimize(model, *pipeline(f"{SILU}\n{other}"))

    assert judge.operators(result) == {"SiLU": 1, "Softsign": 1}
    judge.assert_equivalent(source, result)


@pytest.mark.parametrize(("opset", "calls"), [(8, 0), (9, 1)])
def test_a_body_holds_integers_only_where_constant_can(optimize, pipeline, source, opset, calls):
    model = """g (float[2, 4] x) => (float[4, 2] y) <int64[2] shape = {4, 2}> {
        a = Reshape(x, shape)
        y = Softmax(a)
    }"""
    rule = "match = y = Softmax(Reshape(x, _:const))\nreplace = y = com.acme::Spread(x)"
    result = optimize(judge.parse(model, opset, ir_version=4), *pipeline(rule))

    assert judge.operators(result)["Spread"] == calls
    judge.assert_equivalent(source, result)


def test_a_random_node_is_not_repeated(optimize, pipeline):
    model = "g (float[4] x) => (float[4] y, float[4] r) { r = RandomUniformLike(x)  y = Add(x, r) }"
    rule = "match = r! = RandomUniformLike(x)\nmatch = y = Add(x, r)\n"

    assert not optimize(model, *pipeline(rule + "replace = y = com.acme::Noise(x)")).functions
    assert optimize(model, *pipeline(rule + "replace = y, r = com.acme::Noise(x)")).functions


@pytest.mark.parametrize(
    ("replacement", "left"),
    [
        ("y = com.acme::Fused(a, b)", {"Add": 1, "Fused": 1}),
        ("y = com.acme::Fused(sum)", {"Add": 1, "Fused": 1}),
        ("y, _, sum, _ = com.acme::Fused(a, b)", {"Fused": 1}),
        ("y = com.acme::Fused(a)", {"Add": 1, "Relu": 1}),
    ],
)
def test_a_body_is_what_lies_between_the_ports(optimize, pipeline, source, replacement, left):
    model = """g (float[4] a, float[4] b) => (float[4] y, float[4] sum) {
        sum = Add(a, b)
        y = Relu(sum)
    }"""
    rule = f"match = sum! = Add(a, b)\nmatch = y = Relu(sum)\nreplace = {replacement}"
    result = optimize(model, *pipeline(rule))

    assert judge.operators(result) == left
    judge.assert_equivalent(source, result)


def test_fusions_in_c_keep_all_they_replace_and_build_on_each_other(optimize, source, target):
    model = """g (float[2, 4, 4] x, float[2, 4, 4] z) => (float[2, 4, 4] y) <float c = {3}> {
        t = Transpose<perm = [0, 2, 1]>(x)
        product = MatMul(t, z)
        y = Mul(product, c)
    }"""
    flags = ["--pipeline", "onnxruntime", "--set", "ort-*.as-function=yes"]
    result = optimize(model, *flags)

    assert judge.operators(result) == {"FusedMatMul": 1}
    assert len(result.functions) == 1
    judge.assert_equivalent(source, onnx.inliner.inline_local_functions(result))
    assert optimize(result, *flags) == result


def test_a_call_gets_no_attribute_that_its_body_ignores(optimize):
    model = """g (float[2, 4, 4] x, float[2, 4, 4] z) => (float[2, 4, 4] y) {
        t = Transpose<perm = [0, 2, 1]>(x)
        y = MatMul(t, z)
    }"""
    fused = optimize(model, "--pipeline", "onnxruntime", "--set", "ort-*.as-function=yes")
    fused.graph.node[0].output[0] = "product"
    fused.graph.node.append(onnx.helper.make_node("Mul", ["product", "c"], ["y"]))
    fused.graph.initializer.append(onnx.helper.make_tensor("c", onnx.TensorProto.FLOAT, [], [3]))

    result = optimize(fused, "--pipeline", "onnxruntime")

    assert judge.operators(result) == {"FusedMatMul": 1, "Mul": 1}
