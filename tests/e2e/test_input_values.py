"""--input-values, and the sizes that a pin leaves in a model."""

import numpy as np
import onnx
import pytest

import judge

SCALED = """
g (float[n] x, int8 rate, float[2, m] table, bool on) => (float[n] y, float[2, m] z, bool off) {
    factor = Cast<to = 1>(rate)
    y = Mul(x, factor)
    z = Neg(table)
    off = Not(on)
}"""
BRANCHING = """
g (float[n, 2] x, bool c) => (float[n, 2] y) {
    outer = Abs(x)
    y = If(c) <then_branch = t () => (float[n, 2] a) { a = Exp(outer) },
               else_branch = e () => (float[?, ?] b) { b = Neg(outer) }>
}"""
X = np.float32([1, 2])


def dims(value):
    return [dim.dim_value or dim.dim_param or None for dim in value.type.tensor_type.shape.dim]


def test_numbers_become_constants_of_the_inputs_types(optimize):
    model = optimize(SCALED, "--input-values", "rate:-3", "table:1,2.5,3,4", "on:true")
    onnx.checker.check_model(model, full_check=True)
    assert [port.name for port in model.graph.input] == ["x"]
    y, z, off = judge.session(model).run(None, {"x": X})
    assert (y.tolist(), z.tolist(), off) == ([-3, -6], [[-1, -2.5], [-3, -4]], False)


def test_one_number_fills_a_pinned_input(optimize):
    model = optimize(SCALED, "--input-values", "table:7", "--set-dim", "m=3", "--outputs", "z")
    assert judge.session(model).run(None, {})[0].tolist() == [[-7] * 3] * 2


def test_a_file_gives_the_shape_too(optimize, tmp_path):
    np.save(tmp_path / "table.npy", np.arange(6).reshape(3, 2).T)
    model = optimize(SCALED, "--input-values", f"table:{tmp_path}/table.npy", "--outputs", "z")
    assert judge.session(model).run(None, {})[0].tolist() == [[0, -2, -4], [-1, -3, -5]]


def test_a_condition_that_is_given_picks_its_branch(optimize):
    assert judge.operators(optimize(BRANCHING, "--input-values", "c:0")) == {"Abs": 1, "Neg": 1}


@pytest.mark.parametrize(
    ("items", "reason"),
    [
        (["rate"], "as in sr:16000"),
        (["rat:1"], "rate"),
        (["rate:1.5"], "neither a value of type int8"),
        (["rate:200"], "neither a value of type int8"),
        (["on:2"], "neither a value of type bool"),
        (["x:1e39"], "neither a value of type float"),
        (["rate:1,2"], "has 1 elements, not 2"),
        (["table:1,2,3"], "a multiple of 2"),
        (["table:missing.npy"], "No such file"),
        (["rate:1", "rate:2"], "twice"),
    ],
)
def test_a_value_that_does_not_fit_is_refused(source, target, items, reason):
    result = judge.run(judge.save(SCALED, source), target, "--input-values", *items, status=1)
    assert reason in result.stderr
    assert not target.exists()


@pytest.mark.parametrize("pipeline", ["default", "none"])
def test_a_pin_reaches_the_outputs_of_branches(optimize, pipeline):
    model = optimize(BRANCHING, "--input-shapes", "x:3,2", "--pipeline", pipeline)
    assert [dims(branch.g.output[0]) for branch in model.graph.node[-1].attribute] == [[3, 2]] * 2


def test_the_dynamic_dims_of_inner_values_have_no_names(optimize):
    assert [dims(value) for value in optimize(BRANCHING).graph.value_info] == [[None, 2]]
