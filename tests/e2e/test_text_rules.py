"""Rules made of `match` and `replace` lines: what their text means in each opset and type."""

import pytest

import judge

RELU = "g (float[2, 4] x) => (float[2, 4] y) { y = Relu(x) }"
ROW_MAXIMUM = "g (float[2, 4] x) => (float[4] y) { y = ReduceMax<axes = [0], keepdims = 0>(x) }"
MEAN = "g (float[2, 4] x) => (float[2, 1] y) <int64[1] axes = {1}> { y = ReduceMean(x, axes) }"
FIRST_ROWS = "g (float[2, 4] x) => (float[4, 4] y) <int64[4] i = {0, 0, 0, 0}> { y = Gather(x, i) }"


def binary(op, dtype, number):
    return f"g ({dtype}[4] x) => ({dtype}[4] y) <{dtype} c = {{{number}}}> {{ y = {op}(x, c) }}"


@pytest.fixture
def rule(tmp_path):
    """rule(match, replace) gives the flags for a pipeline of that rule alone."""

    def write(match, replace):
        path = tmp_path / "rule.ini"
        head = "[pipeline]\nenable = rule\n[pass.rule]\nplugin = rewrite\n"
        path.write_text(f"{head}match = y = {match}\nreplace = y = {replace}\n")
        return "--pipeline", path

    return write


@pytest.mark.parametrize(
    ("model", "opset", "match", "replace", "made"),
    [
        (RELU, 13, "ai.onnx::Relu(x)", "LeakyRelu<alpha = 0>(x)", "LeakyRelu"),
        (RELU, 10, "Relu(x)", "Clip<min = 0>(x)", "Clip"),
        (RELU, 11, "Relu(x)", "Clip(x, 0)", "Clip"),
        (RELU, 13, "Relu(x)", "Mul(x, Cast<to = float>(Greater(x, 0)))", "Cast"),
        (ROW_MAXIMUM, 13, "ReduceMax(x)", "Max(Gather(x, 0:int64), Gather(x, 1:int64))", "Max"),
        (binary("Mul", "float", 0.1), 13, "Mul(x, 0.1)", "Div(x, 10)", "Div"),
        (binary("Max", "int32", 0), 14, "Max(x, 0:rank0)", "Relu(x)", "Relu"),
    ],
)
def test_a_rule_fires(optimize, rule, source, model, opset, match, replace, made):
    result = optimize(judge.parse(model, opset), *rule(match, replace))

    assert made in judge.operators(result)
    judge.assert_equivalent(source, result)


@pytest.mark.parametrize(
    ("model", "opset", "match", "replace", "reason"),
    [
        (RELU, 10, "Relu(x)", "Clip(x, 0)", "in opset 10, Clip has no input min"),
        (RELU, 11, "Relu(x)", "Clip<min = 0.0>(x)", "in opset 11, Clip takes min as an input"),
        (MEAN, 18, "ReduceMean(x, _?)", "a::Mean<axes = @y.axes>(x)", "axes is an input of"),
        (RELU, 13, "Relu(x)", "Transpose(x)", "has another shape"),
        (RELU, 13, "Relu(x)", "Greater(x, 0)", "has another element type"),
        (RELU, 13, "Relu(x)", "MatMul(x, x)", "the new MatMul cannot run"),
        (RELU, 13, "Relu(x)", "Max(x, 1e-60)", "cannot hold the number 1e-60"),
        (binary("Div", "int32", 2), 13, "Div(x, 2)", "Mul(x, 0.5)", "cannot hold the number 0.5"),
        (binary("Max", "int64", 0), 13, "Max(x, 0)", "Relu(x)", "may lack Relu for int64"),
        (FIRST_ROWS, 13, "Gather(x, 0)", "a::First(x)", "is no scalar"),
    ],
)
def test_a_rule_says_why_it_does_not_fire(
    rule, source, target, model, opset, match, replace, reason
):
    judge.save(judge.parse(model, opset), source)

    done = judge.run(source, target, "--explain", "rule", *rule(match, replace))

    assert reason in done.stdout + done.stderr
    assert judge.operators(target) == judge.operators(source)


def test_a_type_that_the_pattern_names_is_taken_on_trust(optimize, rule):
    result = optimize(binary("Max", "int64", 0), *rule("Max(x:int64, 0)", "Relu(x)"))

    assert judge.operators(result) == {"Relu": 1}


@pytest.mark.parametrize(
    ("match", "replace", "message"),
    [
        ("Relu(x:rank2|rank3)", "x", 'expected "," or ")"'),
        ("Relu(x:rank2:rank3)", "x", '"rank3" is a second rank'),
        ("Relu(x:float|const)", "x", "expected an element type"),
        ("Relu(x:float:int32)", "x", '"int32" is a second type'),
        ("Relu(x)", "com.acme.Op(x)", "expected an operator such as Relu or com.acme::Op"),
        ("Relu(x)", "com.acme::(x)", "expected an operator such as"),
        ("Relu(x)", "Max(x, 0:float|double)", "tests belong in the pattern"),
    ],
)
def test_a_slip_is_an_error(rule, match, replace, message):
    assert message in judge.run("--print-pipeline", *rule(match, replace), status=1).stderr
