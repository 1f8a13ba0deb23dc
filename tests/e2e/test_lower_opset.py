"""--opset to an older opset. The tests take a sample of ONNX's backend tests. Run this file with
opsets as its arguments to take them all."""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import onnx.version_converter
import pytest

import judge
from test_backend_edits import FLOAT_LOWEST, is_valid, read_case

SAMPLE_STRIDE = 17


def masked_alike(value):
    """ONNX Runtime's Attention shows a masked score as the lowest float, not as -inf."""
    if getattr(value, "dtype", None) != np.float32:
        return value
    return np.where(value <= FLOAT_LOWEST / 2, -np.inf, value).astype(np.float32)


def verdict(case, target):
    if not is_valid(target, True) and (is_valid(case.path, True) or not is_valid(target, False)):
        return "invalid"
    if case.outputs is None:
        return "valid"
    try:
        outputs = judge.session(target).run(None, case.feeds)
    except Exception:
        return "does not run"
    want, got = ([masked_alike(value) for value in values] for values in (case.outputs, outputs))
    return "equal" if case.is_random or judge.same(want, got, 1e-4) else "wrong"


def by_onnxpare(case, target, opset):
    done = judge.run(case.path, target, "-q", "--opset", opset, status=None)
    if done.returncode:
        return "refused" if "cannot convert" in done.stderr else "crash"
    assert [entry.version for entry in judge.load(target).opset_import if not entry.domain] == [
        opset
    ]
    return verdict(case, target)


def by_onnx(case, target, opset):
    try:
        onnx.save(onnx.version_converter.convert_version(onnx.load(case.path), opset), target)
    except Exception:
        return "refused"
    return verdict(case, target)


def compare(cases, target, opset):
    newer = [case for case in cases if case.opset > opset]
    ours = {case.path.parent.name: by_onnxpare(case, target, opset) for case in newer}
    theirs = Counter(by_onnx(case, target, opset) for case in newer)
    print(f"--opset {opset}: {Counter(ours.values())}; onnx.version_converter: {theirs}")
    assert not {name: v for name, v in ours.items() if v not in ("equal", "valid", "refused")}
    assert Counter(ours.values())["equal"] >= max(theirs["equal"], 1)


@pytest.fixture(scope="module")
def sample():
    return [read_case(folder) for folder in judge.backend_tests()[::SAMPLE_STRIDE]]


@pytest.mark.parametrize("opset", [11, 13])
def test_as_many_backend_tests_convert_as_with_onnx_and_none_wrongly(sample, target, opset):
    compare(sample, target, opset)


@pytest.mark.parametrize(
    ("inputs", "node", "message"),
    [
        ("float[2] x, int64[1] a", "ReduceSum(x, a)", "axes that are not constant need opset 13"),
        ("float[2] x, int64[2] p", 'Pad<mode = "wrap">(x, p)', 'mode = "wrap" needs opset 19'),
        ("float[1,1,2,2] x, float[1,1,1,2] g", "GridSample(x, g)", "has no such operator"),
        ("bfloat16[2] x", "Cast<to = 1>(x)", 'cannot have the element type of "x"'),
        ("int8[2,2] x, float[2] s", "DequantizeLinear(x, s)", "for each channel needs opset 13"),
    ],
)
def test_the_node_that_prevents_it_is_named(source, target, inputs, node, message):
    judge.save(judge.parse(f"g ({inputs}) => (float[] y) {{ y = {node} }}", 21, 10), source)
    error = judge.run(source, target, "--opset", 11, status=1).stderr
    assert '"y" from opset 21 to 11' in error and message in error
    assert not target.exists()


@pytest.mark.parametrize(("unused", "ir_version"), [("float", 6), ("float8e4m3fn", 9)])
def test_the_ir_version_falls_as_far_as_the_types_allow(source, target, unused, ir_version):
    text = f"g (float[2] x, {unused}[2] unused) => (float[2] y) {{ y = Relu(x) }}"
    judge.run(judge.save(judge.parse(text, 21, 10), source), target, "--opset", 11)
    assert judge.load(target).ir_version == ir_version


@pytest.mark.parametrize("flags", [["--pipeline", "none"], ["--disable", "*"], ["--dtype", "fp32"]])
def test_it_needs_no_other_pass(source, target, flags):
    body = "a = Constant<value_ints = [1]>() b = ReduceMean(x, a) y = Gelu(b)"
    judge.save(judge.parse(f"g (float[2,3] x) => (float[2,1] y) {{ {body} }}", 20, 9), source)
    judge.run(source, target, "--opset", 11, *flags)
    assert judge.load(target).opset_import[0].version == 11
    judge.assert_equivalent(source, target)


def test_a_scatter_that_averages_needs_opset_29(source):
    inputs = "float[2] x, int64[1,1] at, float[1] new"
    text = f'g ({inputs}) => (float[2] y) {{ y = ScatterND<reduction = "mean">(x, at, new) }}'
    judge.save(judge.parse(text, 29, 13), source)
    assert '"mean" needs opset 29' in judge.run(source, "--opset", 21, status=1).stderr


def test_a_variance_of_zero_keeps_the_epsilon_of_opset_29(source, target):
    text = "g (float[2] x) => (float[2] y) { y = MeanVarianceNormalization<axes = [0]>(x) }"
    judge.run(judge.save(judge.parse(text, 29, 13), source), target, "--opset", 21)
    assert judge.session(target).run(None, {"x": np.ones(2, np.float32)})[0].tolist() == [0, 0]


if __name__ == "__main__":
    everything = [read_case(folder) for folder in judge.backend_tests()]
    with tempfile.TemporaryDirectory() as scratch:
        for version in map(int, sys.argv[1:]):
            compare(everything, Path(scratch) / "out.onnx", version)
