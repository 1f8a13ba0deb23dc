"""`as-function` keeps the matched nodes as a local function, so a fused model still runs."""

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
