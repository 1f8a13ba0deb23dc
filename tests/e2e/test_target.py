"""A target that lacks operators. The lowerings are judged by ONNX's published outputs."""

import onnx
import pytest
from onnx import numpy_helper

import judge

# The names that the backend tests of each lowered operator start with.
LOWERED = {
    "attention": "Attention",
    "batchnorm": "BatchNormalization",
    "castlike_FLOAT_to_DOUBLE": "CastLike",
    "celu": "Celu",
    "einsum": "Einsum",
    "gelu": "Gelu",
    "greater_equal": "GreaterOrEqual",
    "group_normalization": "GroupNormalization",
    "hardsigmoid": "HardSigmoid",
    "hardswish": "HardSwish",
    "instancenorm": "InstanceNormalization",
    "l1normalization": "LpNormalization",
    "l2normalization": "LpNormalization",
    "layer_normalization": "LayerNormalization",
    "less_equal": "LessOrEqual",
    "mish": "Mish",
    "mvn": "MeanVarianceNormalization",
    "rms_normalization": "RMSNormalization",
    "rotary_embedding": "RotaryEmbedding",
    "swish": "Swish",
    "tri": "Trilu",
}
ERF = "g (float[2] x) => (float[2] y) { y = Erf(x) }"


def stored(folder, kind):
    files = sorted(folder.glob(f"test_data_set_0/{kind}_*.pb"))
    return [numpy_helper.to_array(onnx.load_tensor(file)) for file in files]


def pipeline(tmp_path, text):
    path = tmp_path / "device.ini"
    path.write_text(f"[pipeline]\ninclude = default\n{text}\n")
    return path


@pytest.mark.parametrize(("prefix", "operator"), LOWERED.items())
def test_a_lowering_gives_the_published_outputs(target, prefix, operator):
    folders = sorted(judge.BACKEND_DATA.glob(f"node/test_{prefix}*"))
    folders = [f for f in folders if "expanded" not in f.name and "diagonal" not in f.name]
    assert folders
    for folder in folders[:: judge.STRIDE]:
        judge.run(folder / "model.onnx", target, "--target-lacks", operator)
        assert operator not in judge.operators(target), folder.name
        onnx.checker.check_model(target, full_check=True)
        session = judge.session(target)
        feeds = dict(zip((port.name for port in session.get_inputs()), stored(folder, "input")))
        assert judge.same(stored(folder, "output"), session.run(None, feeds), 2e-4), folder.name


def test_what_cannot_be_lowered_is_named_in_a_warning(source, target):
    done = judge.run(judge.save(ERF, source), target, "--target-lacks", "erf", "Erf")
    assert done.stderr.count('the target lacks Erf, and the node "y" could not be lowered') == 1
    assert target.exists()


def test_a_strict_target_makes_that_an_error(tmp_path, source, target):
    strict = pipeline(tmp_path, "[target]\nlacks = Erf\nstrict = yes")
    done = judge.run(judge.save(ERF, source), target, "--pipeline", strict, status=1)
    assert "the target lacks Erf" in done.stderr
    assert not target.exists()


def test_an_empty_value_clears_the_list(tmp_path, source):
    cleared = pipeline(tmp_path, "[target]\nlacks = Erf\nlacks =\nstrict = yes")
    assert "lacks" not in judge.run(judge.save(ERF, source), "--pipeline", cleared).stderr


@pytest.mark.parametrize("operator", ["Tanh", "com.acme::Curve"])
def test_a_text_rule_adds_no_lacked_operator(tmp_path, source, target, operator):
    rule = (
        f"enable = r\n[pass.r]\nplugin = rewrite\nmatch = y = Erf(x)\nreplace = y = {operator}(x)"
    )
    arguments = [judge.save(ERF, source), target, "--pipeline", pipeline(tmp_path, rule)]
    judge.run(*arguments)
    assert "Erf" not in judge.operators(target)
    judge.run(*arguments, "--target-lacks", operator)
    assert judge.operators(target) == {"Erf": 1}


def test_a_lacked_operator_that_stays_can_still_change_its_opset(source, target):
    judge.save(judge.parse("g (float[2,3] x) => (float[2,3] y) { y = Softmax(x) }", 11), source)
    judge.run(source, target, "--opset", 17, "--target-lacks", "Softmax")
    judge.assert_equivalent(source, target)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lacks = Mesh", '4: no standard operator "Mesh"; did you mean "Mish"?'),
        ("lacks = Mish, Gelu", "a list repeats its key, one name a line"),
        ("lack = Mish", 'did you mean "lacks"?'),
    ],
)
def test_a_mistake_in_the_section_is_an_error(tmp_path, line, message):
    path = pipeline(tmp_path, f"[target]\n{line}")
    assert message in judge.run("--pipeline", path, "--print-pipeline", status=1).stderr


def test_a_printed_pipeline_keeps_the_target(tmp_path, source, target):
    flags = ["--target-lacks", "HardSwish", "Celu", "--disable", "lower-celu", "--opset", 13]
    printed = tmp_path / "printed.ini"
    printed.write_text(judge.run(*flags, "--print-pipeline").stdout)
    judge.save("g (float[2] x) => (float[2] y) { a = HardSwish(x) y = Celu(a) }", source)
    judge.run(source, target, "--pipeline", printed)
    assert judge.operators(target) == {"HardSigmoid": 1, "Mul": 1, "Celu": 1}
    assert judge.load(target).opset_import[0].version == 13


def test_the_lowerings_are_loaded_only_for_a_target(tmp_path, source):
    (tmp_path / "lower-broken.so").write_text("no plugin")
    arguments = [judge.save(ERF, source), "--plugin-dir", tmp_path]
    judge.run(*arguments)
    assert "lower-broken" in judge.run(*arguments, "--target-lacks", "Mish", status=1).stderr
