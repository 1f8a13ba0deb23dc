"""Operators that a pipeline file declares, and the check of a fusion against their bodies."""

import onnx
import pytest

import judge
from rules import RESIDUAL_BLOCK, lines, only_node, write_rule

KIT = judge.ROOT / "docs/examples/vendor-kit/acme.ini"


def declare(folder, call, body="", more=""):
    path = folder / "operator.ini"
    head = "[pipeline]\ninclude = default\nenable = op\n[pass.op]\nplugin = operator\n"
    path.write_text(f"{head}call = {call}\n{lines('body', body)}{more}")
    return "--pipeline", path


def with_acme(text):
    model = judge.parse(text)
    model.opset_import.append(onnx.helper.make_opsetid("acme", 1))
    return model


def test_the_kit_fuses_lowers_and_passes_the_check(optimize, source):
    result = optimize(RESIDUAL_BLOCK, "--pipeline", KIT, "--model-check")

    assert judge.operators(result)["ConvAct"] == 3
    assert not {"Conv", "Transpose", "HardSwish"} & set(judge.operators(result))
    assert [3, 3, 16, 16] in [list(weight.dims) for weight in result.graph.initializer]
    judge.assert_equivalent(source, result, tolerance=1e-3)


def test_the_check_names_a_rule_that_permutes_its_weights_wrongly(source, target, tmp_path):
    wrong = tmp_path / "wrong.ini"
    wrong.write_text(KIT.read_text().replace("[2, 3, 1, 0]", "[2, 3, 0, 1]"))
    flags = ["--pipeline", wrong, "--model-check"]
    done = judge.run(judge.save(RESIDUAL_BLOCK, source), target, *flags, status=3)
    assert "fuse-conv-act" in done.stderr.splitlines()[-1]


def test_without_as_function_the_body_still_gives_the_shapes(optimize):
    result = optimize(RESIDUAL_BLOCK, "--pipeline", KIT, "--set", "fuse-conv-act.as-function=no")

    (info,) = (info for info in result.graph.value_info if info.name == "last")
    assert not result.functions
    assert [dim.dim_value for dim in info.type.tensor_type.shape.dim[1:]] == [16, 3, 3]


def test_shapes_flow_through_a_node_that_the_model_came_with(optimize, tmp_path):
    model = with_acme("g (float[2, 3] x) => (int64[2] y) { d = acme.Double(x) y = Shape(d) }")
    result = optimize(
        model, *declare(tmp_path, "y = acme::Double(x)", "y = Concat<axis = 1>(x, x)")
    )
    assert onnx.numpy_helper.to_array(result.graph.initializer[0]).tolist() == [2, 6]


def test_a_declared_trait_lets_transposes_cancel(optimize, tmp_path):
    model = with_acme("""g (float[2, 3] x) => (float[2, 3] y)
        { t = Transpose(x) s = acme.Square(t) y = Transpose(s) }""")
    flags = declare(tmp_path, "y = acme::Square(x)", "y = Mul(x, x)", "trait = elementwise\n")
    assert judge.operators(optimize(model, *flags)) == {"Square": 1}


def test_declared_types_let_the_operator_become_float16(optimize, tmp_path):
    model = with_acme("g (float[2] x) => (float[2] y) { y = acme.Square(x) }")
    flags = declare(
        tmp_path, "y = acme::Square(x)", "y = Mul(x, x)", "type = float\ntype = float16\n"
    )
    assert only_node(optimize(model, *flags, "--dtype", "fp16"), "Square").input == ["x"]


def fusion(folder, call, body, match, replace, more=""):
    rule = f"[pass.rule]\nplugin = rewrite\nas-function = yes\n{lines('match', match)}"
    rule += f"{lines('replace', replace)}[pipeline]\nenable = rule\n"
    return declare(folder, call, body, more + rule)


@pytest.mark.parametrize(("op", "operands"), [("Sub", "p, q"), ("Sum", "all...")])
def test_a_value_at_two_inputs_does_not_change_the_function(
    optimize, source, tmp_path, op, operands
):
    model = f"g (float[2] a, float[2] b) => (float[2] y) {{ t = {op}(a, a) y = {op}(t, b) }}"
    call, body = f"y = acme::Op({operands})", f"y = {op}({operands})"
    result = optimize(model, *fusion(tmp_path, call, body, body, call))

    (function,) = result.functions
    assert function.node[0].input == function.input
    judge.assert_equivalent(source, result)


def test_the_types_are_checked_at_every_place_of_a_function(optimize, tmp_path):
    model = "g (float[2] a, double[2] b) => (float[2] y, double[2] z) { y = Neg(a) z = Neg(b) }"
    call, body = "y = acme::Op(x)", "y = Neg(x)"
    result = optimize(model, *fusion(tmp_path, call, body, body, call, "type = float\n"))
    assert [node.op_type for node in result.graph.node] == ["Op", "Neg"]


def test_the_shapes_are_checked_at_every_place_of_a_function(optimize, tmp_path):
    model = """g (float[2, 2] a, float[2, 3] b) => (float[2, 2] y, float[2, 3] z)
        { y = Neg(a) z = Neg(b) }"""
    call = "y = acme::Op(x)"
    result = optimize(model, *fusion(tmp_path, call, "y = Transpose(x)", "y = Neg(x)", call))
    assert [node.op_type for node in result.graph.node] == ["Op", "Neg"]


def test_a_new_node_without_a_body_gets_a_warning(source, tmp_path):
    model = "g (float[2] x) => (float[2] y) { t = Sin(x) y = Neg(t) }"
    call, replace = "y = acme::Op(x)", "y = acme::Op(acme::Sine(x))"
    flags = fusion(tmp_path, call, "y = Neg(x)", "y = Neg(Sin(x))", replace)
    assert "acme::Sine has no body" in judge.run(judge.save(model, source), *flags).stderr


@pytest.mark.parametrize(
    ("attributes", "body"),
    [
        ("axes = [1]", "y = ReduceSum<@y>(x)"),
        ("kernel_shape = [2], dilations = [2]", "y = AveragePool<@y>(x)"),
    ],
)
def test_a_body_tells_no_shape_if_its_opset_lacks_an_attribute(
    optimize, tmp_path, attributes, body
):
    model = with_acme(f"""g (float[2, 3, 4] x) => (int64[3] y)
        {{ t = acme.Op<{attributes}>(x) y = Shape(t) }}""")
    result = optimize(model, *declare(tmp_path, "y = acme::Op(x)", body))
    assert judge.operators(result) == {"Op": 1, "Shape": 1}


@pytest.mark.parametrize(("op", "count"), [("RandomNormalLike", 2), ("Sin", 1)])
def test_twins_with_a_random_body_are_not_merged(optimize, tmp_path, op, count):
    model = with_acme("""g (float[2] x) => (float[2] y)
        { a = acme.Op(x) b = acme.Op(x) y = Div(a, b) }""")
    flags = declare(tmp_path, "y = acme::Op(x)", f"y = Add(x, {op}(x))")
    assert judge.operators(optimize(model, *flags))["Op"] == count


@pytest.mark.parametrize(
    ("body", "more", "products"),
    [("y = Sin(x)", "", 1), ("y = Round(x)", "", 2), ("", "trait = step\n", 2)],
)
def test_factors_stay_apart_before_a_step(optimize, tmp_path, body, more, products):
    model = with_acme("""g (float[2] x) => (float[2] y) <float a = {0.3}, float b = {0.7}>
        { p = Mul(x, a) q = Mul(p, b) y = acme.Op(q) }""")
    flags = declare(tmp_path, "y = acme::Op(x)", body, more)
    assert judge.operators(optimize(model, *flags))["Mul"] == products


def test_a_function_that_ignores_an_input_gets_a_warning(source, tmp_path):
    replace = "y = acme::Packed<@y>(x, Transpose(w))"
    flags = write_rule(tmp_path, "y = Conv(x, w:const, _?)", replace, "as-function = yes\n")
    done = judge.run(judge.save(RESIDUAL_BLOCK, source), *flags)
    assert "the function of Packed ignores its input 2" in done.stderr


@pytest.mark.parametrize(
    ("call", "body", "more", "message"),
    [
        ("y = Op(x)", "", "", ":6:12: op: expected one operator with its domain"),
        ("y = a::Op(x)", "y = a::Op(x)", "", ":7:12: op: a body holds only standard operators"),
        ("y, z = a::Op(x)", "y = Neg(x)", "", '"z" is an output, but the body does not compute it'),
        ("y = a::Op(x)", "y = Neg(w)", "", '"w" is not in the pattern'),
        ("y = a::Op(x)", "", "trait = fast\n", ':7: op: no trait "fast"'),
        ("y = a::Op(x)", "", "type = real\n", ':7: op: no element type "real"'),
    ],
)
def test_a_wrong_declaration_is_refused(tmp_path, call, body, more, message):
    flags = declare(tmp_path, call, body, more)
    assert message in judge.run("--print-pipeline", *flags, status=1).stderr
