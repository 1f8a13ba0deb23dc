"""--inputs, --outputs, --input-shapes, --set-dim, --freeze-initializers and --rename."""

import re

import numpy as np
import onnx
import pytest

import judge
import models

NETWORK = """
g (float[batch, 4] x, float[batch, 4] z) => (float[batch, 4] y) <float[4] w = {1, 2, 3, 4}> {
    scaled = Mul(x, w)
    hidden = Relu(scaled)
    [adder] total = Add(hidden, z)
    y = Sigmoid(total)
}"""
FLATTEN = """
g (float[batch, 3, height, width] x) => (float[batch, size] y) <int64[1] rest = {-1}> {
    shape = Shape(x)
    samples = Shape<end = 1>(x)
    target = Concat<axis = 0>(samples, rest)
    area = ReduceProd(shape)
    count = Cast<to = 1>(area)
    flat = Reshape(x, target)
    y = Div(flat, count)
}"""
BRANCHING = """
g (float[n] x, bool condition) => (float[n] y) {
    [first] outer = Abs(x)
    [second] y = If(condition) <
        then_branch = t () => (float[n] root) { inner = Exp(outer)  root = Sqrt(inner) },
        else_branch = e () => (float[n] negated) { negated = Neg(outer) }>
}"""
DEFAULTS = """
g (float[n] x, float[k] w = {2.0}) => (float[n] y) { twice = Add(w, w)  y = Mul(x, twice) }"""
BINARIZER = """
<ir_version: 8, opset_import: ["ai.onnx.ml" : 1]>
g (float[n] x) => (float[n] y) { y = ai.onnx.ml.Binarizer(x) }"""
X = np.array([[1, -2, 3, -4]], np.float32)
HIDDEN = np.array([[1, 0, 9, 0]], np.float32)


def ports(values):
    """As in "x:FLOAT,batchx4 y:INT64,1"."""
    lines = map(onnx.helper.printable_value_info, values)
    return " ".join(re.sub(r"%(.*)\[(.*), (.*)\]", r"\1:\2,\3", line) for line in lines)


def outputs(model, **feeds):
    onnx.checker.check_model(model, full_check=True)
    return judge.session(model).run(None, feeds)


def with_colons(text):
    """The names of a model from TensorFlow."""
    return re.sub(r"\b(x|hidden)\b", r'"\1:0"', text)


def test_outputs_come_in_the_order_given_and_the_rest_goes(optimize):
    model = optimize(NETWORK, "--outputs", "hidden", "scaled")
    assert ports(model.graph.input) == "x:FLOAT,batchx4"
    assert ports(model.graph.output) == "hidden:FLOAT,batchx4 scaled:FLOAT,batchx4"
    assert judge.operators(model) == {"Mul": 1, "Relu": 1}
    assert judge.same([HIDDEN, X * np.float32([1, 2, 3, 4])], outputs(model, x=X))


def test_inputs_come_in_the_order_given_and_the_rest_goes(optimize, source):
    model = optimize(NETWORK, "--inputs", "z", "hidden")
    assert ports(model.graph.input) == "z:FLOAT,batchx4 hidden:FLOAT,batchx4"
    assert not model.graph.initializer
    assert judge.same(outputs(source, x=X, z=X), outputs(model, z=X, hidden=HIDDEN))


def test_a_node_that_is_cut_away_proves_no_size(optimize):
    text = """
    g (float[batch, 4] x) => (float[4] row, int64[2] sizes) <int64[1] zero = {0}> {
        row = Squeeze(x, zero)
        hidden = Relu(x)
        sizes = Shape(hidden)
    }"""
    model = optimize(text, "--inputs", "hidden", "--outputs", "sizes")
    assert ports(model.graph.input) == "hidden:FLOAT,batchx4"
    assert outputs(model, hidden=np.ones((3, 4), np.float32))[0].tolist() == [3, 4]


def test_a_weight_can_become_an_input_or_an_output(optimize):
    model = optimize(NETWORK, "--inputs", "x", "w", "--outputs", "scaled")
    assert judge.same([X * X], outputs(model, x=X, w=X[0]))
    assert judge.same([np.float32([1, 2, 3, 4])], outputs(optimize(NETWORK, "--outputs", "w")))


def test_a_cut_reaches_the_reads_of_subgraphs(optimize):
    model = optimize(BRANCHING, "--inputs", "outer", "condition")
    assert judge.same([-X[0]], outputs(model, outer=X[0], condition=np.array(False)))


@pytest.mark.parametrize(
    ("spelt", "dtype"),
    [("fp16", np.float16), ("fp32", np.float32), ("int32", np.int32), ("bool", np.bool_)],
)
def test_a_port_of_another_type_gets_a_cast(optimize, spelt, dtype):
    model = optimize(NETWORK, "--outputs", f"hidden:{spelt}", "total")
    assert judge.same([HIDDEN.astype(dtype), HIDDEN + X], outputs(model, x=X, z=X))
    model = optimize(NETWORK, "--inputs", f"hidden:{spelt}", f"z:{spelt}", "--outputs", "total")
    given = HIDDEN.astype(dtype)
    assert judge.same([2 * given.astype(np.float32)], outputs(model, hidden=given, z=given))


def test_a_cast_imports_the_standard_operators(optimize):
    model = optimize(BINARIZER, "--outputs", "y:int32")
    assert judge.same([np.int32([1, 0, 1, 0])], outputs(model, x=X[0]))


def test_names_may_hold_colons(optimize):
    text = with_colons(NETWORK)
    model = optimize(text, "--input-shapes", "x:0:1,4", "--outputs", "hidden:0:fp16")
    assert ports([*model.graph.input, *model.graph.output]) == "x:0:FLOAT,1x4 hidden:0:FLOAT16,1x4"
    assert judge.same([HIDDEN], outputs(optimize(text, "--outputs", "hidden:0"), **{"x:0": X}))


def test_a_cut_input_can_be_pinned(optimize):
    model = optimize(NETWORK, "--input-shapes", "total:1,4", "--inputs", "total")
    assert ports(model.graph.output) == "y:FLOAT,1x4"
    assert judge.same([1 / (1 + np.exp(-X))], outputs(model, total=X))


def test_a_pin_may_name_an_input_that_the_cut_leaves_unused(optimize):
    model = optimize(NETWORK, "--input-shapes", "x:1,4", "z:3,4", "--outputs", "hidden")
    assert ports([*model.graph.input, *model.graph.output]) == "x:FLOAT,1x4 hidden:FLOAT,1x4"
    assert judge.same([HIDDEN], outputs(model, x=X))


def test_an_unused_input_goes_only_on_request(optimize):
    text = NETWORK.replace("Add(hidden, z)", "Neg(hidden)")
    assert len(optimize(text).graph.input) == 2
    want = outputs(optimize(text), x=X, z=X)
    model = optimize(text, "--drop-unused-inputs")
    assert ports(model.graph.input) == "x:FLOAT,batchx4"
    assert judge.same(want, outputs(model, x=X))


def test_an_input_that_nothing_needs_gets_a_warning(source):
    done = judge.run(judge.save(NETWORK, source), "--inputs", "total", "z")
    assert 'warning: cut-model: no output depends on the input "z"' in done.stderr


@pytest.mark.parametrize(
    "flags", ["--input-shapes x:2,3,5,4", "--set-dim batch=2 height=5 --input-shapes x:-1,3,-1,4"]
)
def test_pinned_shapes_reach_the_outputs_and_leave_no_arithmetic(optimize, source, flags):
    model = optimize(FLATTEN, *flags.split())
    assert ports([*model.graph.input, *model.graph.output]) == "x:FLOAT,2x3x5x4 y:FLOAT,2x60"
    assert judge.count(model) == 2
    judge.assert_equivalent(source, model, dims={"height": 5, "width": 4})


def test_set_dim_pins_every_input_and_leaves_other_dims(optimize, source):
    assert ports(optimize(NETWORK, "--set-dim", "batch=3").graph.input) == "x:FLOAT,3x4 z:FLOAT,3x4"
    model = optimize(FLATTEN, "--set-dim", "batch=2")
    assert ports(model.graph.output) == "y:FLOAT,2xsize"
    judge.assert_equivalent(source, model, dims={"height": 7})


def test_stale_sizes_do_not_survive_a_pin(optimize):
    text = "g (float[n] x) => (float[1] y) <float[1] a> { a = Abs(x)  y = Neg(a) }"
    model = optimize(text, "--input-shapes", "x:4")
    assert ports([*model.graph.value_info, *model.graph.output]) == "a:FLOAT,4 y:FLOAT,4"
    assert judge.same([-abs(X[0])], outputs(model, x=X[0]))


def test_a_size_that_is_given_beside_a_wildcard_stays_open(optimize, source):
    text = """g (float[3, n] x, int64[1] width) => (float[?, ?] y) <int64[1] rest = {-1}> {
        target = Concat<axis = 0>(rest, width)  y = Reshape(x, target) }"""
    assert "-3" not in ports(optimize(text).graph.output)
    feeds = judge.random_feeds(source, {"n": 4}, given={"width": [2]})
    judge.assert_equivalent(source, optimize(text, "--set-dim", "n=4"), feeds)


def test_freezing_lets_defaults_fold(optimize, source):
    text = DEFAULTS.replace("[k]", "[1]")
    assert judge.count(optimize(text)) == 2
    model = optimize(text, "--freeze-initializers")
    assert ports(model.graph.input) == "x:FLOAT,n"
    assert judge.count(model) == 1
    judge.assert_equivalent(source, model)


def test_rename_reaches_subgraphs_and_spares_the_ports(optimize, source):
    model = optimize(BRANCHING, "--rename")
    names = [name for node in judge.nodes(model.graph) for name in (node.name, *node.output)]
    assert [name for name in names if not re.fullmatch(r"([nv]\d)?", name)] == ["y"]
    assert [value.name for value in model.graph.input] == ["x", "condition"]
    for condition in (True, False):
        judge.assert_equivalent(source, model, {"x": X[0], "condition": np.array(condition)})


def test_new_names_depend_on_the_structure_alone(optimize):
    model = optimize(BRANCHING, "--rename")
    other = BRANCHING.replace("outer", "v3").replace("inner", "v0").replace("first", "n1")
    assert optimize(other, "--rename") == model
    assert optimize(model, "--rename") == model


def test_new_names_avoid_those_of_the_ports(optimize, source):
    text = re.sub(r"\by\b", "v1", re.sub(r"\bx\b", "v0", NETWORK))
    judge.assert_equivalent(source, optimize(text, "--rename"))


def test_a_pipeline_file_can_ask_for_the_edits(optimize, tmp_path):
    flags = "--outputs total --set-dim batch=1 --opset 20 --dtype fp16 --rename".split()
    (tmp_path / "edits.ini").write_text(judge.run("--print-pipeline", *flags).stdout)
    model = optimize(NETWORK, "--pipeline", tmp_path / "edits.ini")
    assert ports(model.graph.output) == "total:FLOAT16,1x4"
    assert model == optimize(NETWORK, *flags)


def test_converted_weights_can_be_saved_as_external_data(optimize, source, target):
    optimize(models.weighted(), "--dtype", "fp16", "--keep-io-types", "--save-as-external-data")
    assert target.with_name("out.onnx.data").stat().st_size == 3 * 4096 * 2
    judge.assert_equivalent(source, target, tolerance=2e-3)


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (NETWORK, "--outputs hiden", 'no tensor "hiden"; did you mean "hidden"?'),
        (NETWORK, "--inputs hiden:fp16", 'no tensor "hiden"; did you mean "hidden"?'),
        (NETWORK, "--outputs adder", 'that is the name of a node; its output is "total"'),
        (NETWORK, "--outputs hidden:half", '"half" is not an element type'),
        (NETWORK, "--outputs y:complex64", "ONNX has no Cast from float to complex64"),
        (NETWORK, "--outputs y:int4", "a Cast of int4 needs opset 21, and the model has 17"),
        (NETWORK, "--inputs x:1,4", "a shape goes to --input-shapes"),
        (with_colons(NETWORK), "--input-shapes x:0", "that is an input's name; add its shape"),
        (NETWORK, "--outputs y y:fp16", "listed twice"),
        (NETWORK, "--inputs hidden", 'leaves "z" with no source, and the output "y" needs it'),
        (NETWORK, "--outputs x:fp16", "both an input and an output"),
        (BRANCHING, "--outputs inner", "it lies inside a subgraph"),
        (NETWORK, "--input-shapes hidden:1,4", 'no input "hidden"; it has "x", "z"'),
        (NETWORK, "--input-shapes 1,4", "give an input's name and its shape"),
        (NETWORK, "--input-shapes x:1x4", '"1x4" is not a shape'),
        (NETWORK, "--input-shapes x:-2,4", '"-2,4" is not a shape'),
        (NETWORK, "--input-shapes x:99999999999999999999,4", "is not a shape"),
        (NETWORK, "--input-shapes x:1,4,1", '"x" has rank 2, but this shape has rank 3'),
        (NETWORK, "--input-shapes x:1,5", 'axis 1 of the input "x" is fixed at 4'),
        (NETWORK, "--input-shapes x:1,4 x:2,4", "given a shape twice"),
        (NETWORK, "--input-shapes x:2,4 z:3,4", 'with these input shapes, Add "adder" cannot run'),
        (NETWORK, "--set-dim bacth=1", 'no input dim named "bacth"; did you mean "batch"?'),
        (NETWORK, "--set-dim batch", "give a dim's name and its size"),
        (NETWORK, "--set-dim batch=-1", "give a dim's name and its size"),
        (NETWORK, "--set-dim batch=1 batch=2", "given a size twice"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_a_bad_edit_says_why_and_keeps_the_output(source, target, text, flags, message):
    target.write_text("precious")
    assert message in judge.run(judge.save(text, source), target, *flags.split(), status=1).stderr
    assert target.read_text() == "precious"


@pytest.mark.parametrize(("flag", "item"), [("--input-shapes", "x:{},3"), ("--set-dim", "n={}")])
def test_a_pin_to_zero_gets_a_note(source, flag, item):
    judge.save("g (float[n, 3] x) => (float[n, 3] y) { y = Relu(x) }", source)
    assert "pins a size to 0" in judge.run(source, flag, item.format(0)).stderr
    assert "pins a size to 0" not in judge.run(source, flag, item.format(1)).stderr
