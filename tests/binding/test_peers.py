"""slim and simplify, called as the users of onnxslim and onnxsim call them."""

import os
from pathlib import Path

import numpy as np
import onnx
import pytest

import judge
import models
import onnxpare
from samples import WRONG_RULE, dims, layers, loose_ends, names

GEMM = """g (float[2, 2] x) => (float[2, 2] y) <float[2, 2] m = {1, 2, 3, 4}, float[2] k = {1, 2}> {
    a = MatMul(x, m)  y = Add(a, k) }"""
# Small beside its output, but larger than the limit on growth.
GROWING = """g (float[1] x) => (float[1000000] y) <int64[1] n = {500000}, float[2] k = {1, 2}> {
    a = Tile(k, n)  y = Add(x, a) }"""


def test_slim_freezes_defaults_and_drops_unused_inputs():
    model = loose_ends()
    slimmed = onnxpare.slim(model)
    assert names(slimmed.graph.input) == ["x"]
    assert judge.operators(slimmed) == {"Add": 1, "Relu": 1}
    assert model == loose_ends()


def test_slim_also_drops_the_inputs_that_rewrites_leave_unused():
    model = judge.parse("""g (float[2] x, float[n] dead, float[1, 2] like) => (float[1, 2] y) {
        unused = Relu(dead)  shape = Shape(like)  y = Reshape(x, shape) }""")
    slimmed = onnxpare.slim(model, model_check=True)
    assert names(slimmed.graph.input) == ["x"]
    assert judge.session(slimmed).run(None, {"x": np.float32([1, 2])})[0].tolist() == [[1, 2]]
    onnxpare.slim(model, "out.onnx")
    assert onnx.load("out.onnx") == slimmed == onnxpare.slim(slimmed)
    assert len(onnxpare.slim(model, drop_unused_inputs=False).graph.input) == 3


def test_slim_with_an_output_path_prints_and_returns_none(capsys):
    assert onnxpare.slim(judge.save(layers(), "in.onnx"), "out.onnx") is None
    assert onnxpare.slim("in.onnx", output_model="other.onnx", model_check=True) is None
    assert "BatchNormalization" in capsys.readouterr().out
    judge.assert_equivalent("in.onnx", "out.onnx")
    assert Path("other.onnx").read_bytes() == Path("out.onnx").read_bytes()


def test_what_slim_returns_can_be_saved_over_a_model_with_external_data():
    models.save_external(models.weighted(), "in.onnx")
    slimmed = onnxpare.slim("in.onnx")
    os.remove("weights.bin")
    onnx.save(slimmed, "in.onnx")
    assert models.weights("in.onnx") == models.weights(models.weighted())


def test_slim_takes_all_of_onnxslims_arguments():
    slimmed = onnxpare.slim(
        layers(),
        input_shapes=["x:1,3,4,4"],
        inputs=None,
        outputs=["features"],
        dtype="fp16",
        model_check=True,
        model_check_inputs=None,
        no_shape_infer=True,
        skip_optimizations=["weight_tying"],
        skip_fusion_patterns=None,
        size_threshold=1024,
        save_as_external_data=False,
        inspect=False,
        dump_to_disk=False,
        verbose=False,
    )
    (output,) = slimmed.graph.output
    assert (output.name, dims(output)) == ("features", [1, 1, 4, 4])
    assert output.type.tensor_type.elem_type == onnx.TensorProto.FLOAT16


def test_slim_is_as_lenient_with_types_as_onnxslim():
    slimmed = onnxpare.slim(judge.parse(GROWING), size_threshold=1e9, dtype="", outputs="")
    assert judge.operators(slimmed) == {"Add": 1}
    blank = dict.fromkeys(
        ["input_shapes", "dtype", "skip_fusion_patterns", "size_threshold"], False
    )
    assert onnxpare.slim(layers(), **blank) == onnxpare.slim(layers())


@pytest.mark.parametrize("shapes", [["x:5,2", "idle:1"], {"x": (5, 2), "idle": (1,)}])
def test_slims_check_takes_the_shape_of_an_input_that_is_dropped(shapes, caplog):
    with caplog.at_level("INFO"):
        slimmed = onnxpare.slim(loose_ends(), model_check=True, model_check_inputs=shapes)
    assert names(slimmed.graph.input) == ["x"]
    assert "the model check passed" in caplog.text


def test_slim_returns_none_after_a_failed_check(caplog):
    assert onnxpare.slim(layers(), model_check=True, enable="rewrite", set=WRONG_RULE) is None
    assert "broke it" in caplog.text


def test_slim_shows_a_list_of_models(capsys):
    assert onnxpare.slim([judge.save(layers(), "in.onnx"), loose_ends()]) is None
    assert capsys.readouterr().out.split()[:2] == ["in.onnx", "OnnxModel"]
    with pytest.raises(onnxpare.UsageError, match="dump_to_disk"):
        onnxpare.slim(["in.onnx"], dump_to_disk=True)


def test_the_peers_names_skip_passes_and_an_unknown_one_only_warns(caplog):
    model = judge.parse(GEMM)
    assert judge.operators(onnxpare.slim(model)) == {"Gemm": 1}
    slimmed = onnxpare.slim(model, skip_fusion_patterns=["FusionGemm", "FusionMagic"])
    skipped = ["fuse_matmul_add_bias_into_gemm", "fuse_qkv", "nop", "fuse_magic"]
    simplified, _ = onnxpare.simplify(model, skipped_optimizers=skipped)
    assert judge.operators(slimmed) == judge.operators(simplified) == judge.operators(model)
    assert [message.split('"')[1] for message in caplog.messages] == ["FusionMagic", "fuse_magic"]


def test_both_keep_the_limit_on_growth_unless_given_one():
    model = judge.parse(GROWING)
    assert "Tile" in judge.operators(onnxpare.slim(model))
    assert "Tile" in judge.operators(onnxpare.simplify(model)[0])
    assert "Tile" not in judge.operators(onnxpare.slim(model, size_threshold=1 << 30))
    assert "Tile" not in judge.operators(onnxpare.simplify(model, tensor_size_threshold="1.5GB")[0])


def test_simplify_freezes_defaults_but_keeps_unused_inputs():
    model, is_ok = onnxpare.simplify(judge.save(loose_ends(), "in.onnx"))
    assert (names(model.graph.input), is_ok) == (["x", "idle"], True)
    model, _ = onnxpare.simplify("in.onnx", mutable_initializer=True, unused_output=["y"])
    assert (names(model.graph.input)[0::2], names(model.graph.output)) == (["x", "idle"], ["z"])


@pytest.mark.parametrize("name", ["x", None])
def test_simplify_reads_a_zero_in_a_shape_as_dynamic(name):
    model, _ = onnxpare.simplify(layers(), overwrite_input_shapes={name: [0, 3, 4, 4]})
    assert dims(model.graph.input[0]) == ["batch", 3, 4, 4]


@pytest.mark.parametrize(
    ("arguments", "left"),
    [
        ({}, set()),
        ({"providers": [("CPUExecutionProvider", {})]}, set()),
        ({"skip_fuse_bn": True}, {"BatchNormalization"}),
        ({"perform_optimization": False}, {"BatchNormalization"}),
        ({"skip_constant_folding": True, "skip_fuse_bn": True}, {"BatchNormalization", "Abs"}),
    ],
)
def test_simplify_skips_what_it_is_told_to(arguments, left):
    model = layers()
    model.graph.node[1].input[1] = "scale"
    model.graph.node.insert(0, onnx.helper.make_node("Abs", ["k"], ["scale"]))
    simplified, _ = onnxpare.simplify(model, **arguments)
    assert set(judge.operators(simplified)) == {"Conv", "Sigmoid", "Mul"} | left


def test_simplify_checks_on_the_given_data(caplog):
    data = {"x": np.ones((1, 3, 6, 7), np.float32)}
    with caplog.at_level("INFO"):
        model, is_ok = onnxpare.simplify(layers(), 3, input_data=data, dynamic_input_shape=False)
    assert is_ok
    assert "the model check passed" in caplog.text
    judge.assert_equivalent(layers(), model, data)


def test_simplifys_check_allows_for_rounding_unless_given_a_tolerance():
    """Of many large outputs, a few lie near 0, where onnxsim's atol is less than one rounding."""
    model = judge.parse("""g (float[1, 1, 300, 300] x) => (float[1, 1, 300, 300] y)
        <float[1, 1, 1, 1] w = {1234.567}, float[1] k = {0.7}, float[1] mean = {1000.0}> {
        c = Conv(x, w)  y = BatchNormalization(c, k, k, mean, k) }""")
    assert onnxpare.simplify(model, 1)[1]
    assert not onnxpare.simplify(model, 1, check_rtol=1e-4, check_atol=1e-5)[1]


def test_simplify_returns_the_original_after_a_failed_check(monkeypatch):
    monkeypatch.setenv("ONNXPARE_PLUGIN_PATH", str(judge.TEST_PLUGINS))
    model, is_ok = onnxpare.simplify(
        layers(), 1, extra_optimizers=["wrong-sigmoid"], output_path="o"
    )
    assert (judge.operators(model), is_ok) == (judge.operators(layers()), False)
    assert os.listdir() == []


@pytest.mark.parametrize(("threshold", "files"), [("1MB", 1), ("1 kb", 2)])
def test_simplify_writes_external_data_past_its_threshold(threshold, files):
    model, _ = onnxpare.simplify(
        models.weighted(),
        output_path="o",
        external_data_threshold=threshold,
        target_opset_version=21,
    )
    assert len(os.listdir()) == files
    assert (models.weights(model), model.opset_import[0].version) == (models.weights("o"), 21)


@pytest.mark.parametrize(
    "argument",
    [
        {"custom_rewriter": print},
        {"initializers_as_constants": False},
        {"providers": ["CUDAExecutionProvider"]},
        {"profile": ""},
        {"certify": True},
        {"extra_optimizers": ["quantize_fp8"]},
        {"tensor_size_threshold": "big"},
        {"unused_output": ["nope"]},
        {"overwrite_input_shapes": {None: [1, 2]}},
    ],
    ids=lambda argument: next(iter(argument)),
)
def test_an_argument_that_cannot_be_honoured_is_named(argument):
    with pytest.raises(onnxpare.UsageError, match=next(iter(argument))):
        onnxpare.simplify(loose_ends(), **argument)
