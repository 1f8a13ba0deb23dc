"""New nodes get names where others have them, and a note tells which opset would allow more."""

import onnx
import pytest

import judge

NORM_AND_GELU = """
main (float[2,4] x) => (float[2,4] y)
<float two = {2.0}, float tiny = {0.00001}, float root = {1.4142135}, float one = {1.0},
 float half = {0.5}>
{
  mean = ReduceMean<axes = [-1]>(x)
  centred = Sub(x, mean)
  squares = Pow(centred, two)
  variance = ReduceMean<axes = [-1]>(squares)
  padded = Add(variance, tiny)
  deviation = Sqrt(padded)
  normal = Div(centred, deviation)
  narrowed = Div(normal, root)
  erf = Erf(narrowed)
  gate = Add(erf, one)
  gated = Mul(normal, gate)
  y = Mul(gated, half)
}
"""


def node_names(tmp_path, model):
    """Those of a result in which one node has become many."""
    result = tmp_path / "out.onnx"
    judge.run(
        judge.save(model, tmp_path / "in.onnx"), result, "--target-lacks", "HardSwish", "Mish"
    )
    return [node.name for node in onnx.load(result).graph.node]


def activations():
    return judge.parse("main (float[4] x) => (float[4] y) { t = Mish(x) y = HardSwish(t) }", 18)


def test_new_nodes_get_distinct_names_if_any_node_has_one(tmp_path):
    model = activations()
    model.graph.node[0].name = "first"
    names = node_names(tmp_path, model)
    assert len(names) == len(set(names)) == 5
    assert all(names) and "first" in names


def test_new_nodes_get_no_names_in_a_graph_without_any(tmp_path):
    assert node_names(tmp_path, activations()) == [""] * 5


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        ([], "--opset 17 for LayerNormalization, --opset 20 for Gelu"),
        (["--opset", "17"], "--opset 20 for Gelu"),
        (["--target-lacks", "Gelu"], "--opset 17 for LayerNormalization"),
        (["--pipeline", "onnxruntime"], "--opset 17 for LayerNormalization"),
        (["--opset", "20"], None),
        (["--pipeline", "minimal"], None),
    ],
)
def test_one_note_names_the_opsets_that_would_allow_fusions(tmp_path, flags, advice):
    source = judge.save(judge.parse(NORM_AND_GELU, opset=13), tmp_path / "in.onnx")
    done = judge.run(source, tmp_path / "out.onnx", *flags)
    lines = (done.stdout + done.stderr).splitlines()
    notes = [line.partition("more fusions: ")[2] for line in lines if "newer opset" in line]
    assert notes == ([advice] if advice else [])
