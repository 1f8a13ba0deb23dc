"""The model check and its runtime: how it is found, custom operators, ranges and --benchmark."""

import json
import os
import re
import subprocess
from pathlib import Path

import onnxruntime
import pytest

import judge

pytestmark = pytest.mark.skipif(
    os.environ.get("ONNXPARE_MODEL_CHECK") == "no", reason="configured without ONNX Runtime"
)

SOURCES = judge.ROOT / "tests/onnxruntime"
WHEEL_LIBRARY = next(Path(onnxruntime.__file__).parent.glob("capi/libonnxruntime.so.*"))
RELU = "g (float[n] x) => (float[n] y) { a = Identity(x)  y = Relu(a) }"


def compile_with_header(*arguments):
    prefix = os.environ.get("ONNXRUNTIME_PREFIX")
    prefix = Path(prefix) if prefix else Path(os.environ["ONNXPARE_ONNXRUNTIME"]).parents[1]
    folder = next((prefix / "include").rglob("onnxruntime_c_api.h")).parent
    compiler = os.environ.get("CC", "cc").split()
    includes = ["-isystem", folder, "-I", judge.ROOT / "plugins"]
    subprocess.run([*compiler, "-std=c11", *includes, *arguments], check=True)


def check(model, source, *flags, **options):
    return judge.run(judge.save(model, source), "--model-check", *flags, **options).stderr


def rule(match, replacement):
    return (
        "--enable=rewrite",
        f"--set=rewrite.match={match}",
        f"--set=rewrite.replace={replacement}",
    )


def test_the_declared_api_is_that_of_the_real_header():
    compile_with_header("-fsyntax-only", SOURCES / "same-api.c")


def test_the_variable_may_name_the_library_of_a_wheel(source):
    message = check(RELU, source, env={"ONNXPARE_ONNXRUNTIME": WHEEL_LIBRARY})
    assert f"passed in ONNX Runtime {onnxruntime.__version__}" in message


def test_the_option_goes_before_the_variable(source):
    option = f"--set=model-check.runtime={WHEEL_LIBRARY}"
    assert "passed" in check(RELU, source, option, env={"ONNXPARE_ONNXRUNTIME": "absent.so"})


@pytest.mark.parametrize(("file", "cause"), [("absent.so", "cannot load"), ("libm.so.6", "is not")])
def test_a_wrong_library_is_named_with_advice(source, file, cause):
    message = check(RELU, source, env={"ONNXPARE_ONNXRUNTIME": file}, status=1)
    assert f"{cause} ONNX Runtime" in message
    assert "pip install onnxruntime" in message


def test_a_custom_library_runs_the_operator_of_a_vendor(source, tmp_path):
    compile_with_header(
        "-shared", "-fPIC", SOURCES / "custom-operator.c", "-o", tmp_path / "acme.so"
    )
    model = "g (float[n] x) => (float[n] y) {{ y = {}(x, x) }}"
    flags = "--pipeline=none", *rule("y = Mul|Add(x, x)", "y = com.acme::Square(x)")
    assert "no longer loads" in check(model.format("Mul"), source, *flags, status=3)

    flags += "--custom-lib", "acme.so"
    assert "passed" in check(model.format("Mul"), source, *flags, "--benchmark", cwd=tmp_path)
    message = check(model.format("Add"), source, *flags, cwd=tmp_path, status=3)
    assert re.search('"y" differs .* broke it: rewrite', message)


def test_a_missing_custom_library_is_named(source):
    assert "custom operators of absent.so" in check(
        RELU, source, "--custom-lib=absent.so", status=1
    )


def test_functions_with_overloads_pass(source, target):
    model = """g (float[n] x) => (float[n] y) <float two = {2}, float three = {3}> {
        a = Mul(x, two)  b = Sin(a)  c = Mul(b, three)  y = Sin(c) }"""
    flags = *rule("y = Sin(Mul(x, k))", "y = com.acme::Wave(x)"), "--set=rewrite.as-function=yes"
    assert "passed" in check(model, source, target, *flags)
    assert [function.overload for function in judge.load(target).functions] == ["", "2"]


@pytest.mark.parametrize(("factor", "status"), [(0.3, 0), (0.301, 3)])
def test_the_steps_of_a_sigmoid_near_zero_raise_no_alarm(source, factor, status):
    """The rule changes only the rounding, or else is wrong where the results are large enough."""
    model = f"""g (float[20000] x) => (float[20000] y)
        <float a = {{3}}, float b = {{0.1}}, float k = {{{factor}}}, float shift = {{-11}}> {{
        p = Mul(x, a)  q = Mul(p, b)  r = Add(q, shift)  s = Add(r, k)  y = Sigmoid(s) }}"""
    model = model.replace("-11", "-11" if status == 0 else "-7")
    wrong = "y = Add(Add(Mul(x, k), k), shift)"
    flags = "--pipeline=none", *rule("y = Add(Add(Mul(Mul(x, a), b), shift), k)", wrong)
    assert "largest error 0," not in check(model, source, *flags, status=status)


@pytest.mark.parametrize("scale", [1e-7, 1e-20])
def test_a_fault_in_a_small_output_is_caught(source, scale):
    model = (
        f"g (float[n] x) => (float[n] y) <float k = {{{scale}}}> {{ s = Sigmoid(x) y = Mul(s, k) }}"
    )
    flags = "--plugin-dir", judge.TEST_PLUGINS, "--enable", "wrong-sigmoid"
    assert "wrong-sigmoid" in check(model, source, *flags, status=3)


HIDDEN_OVERFLOW = """g (float[n, 8] x) => (float[n, 8] y) <float k = {5000}, float c = {-60}> {
    [scale] fits = Mul(x, k)  wide = Abs(fits)  shift = Add(x, c)
    [grow] low = Mul(wide, shift)  [flip] high = Abs(low)  y = Div(high, shift) }"""


def overflows(message):
    return re.findall(r'warning: model-check: the tensor "(\w+)"', message)


@pytest.mark.parametrize("flags", [[], ["--keep-io-types"]])
def test_each_tensor_past_the_range_of_float16_is_reported(source, flags):
    message = check(HIDDEN_OVERFLOW, source, "--pipeline=none", "--dtype=fp16", *flags, status=None)
    assert overflows(message) == ["low", "high"]
    assert 'from Mul "grow", reaches -' in message


def test_a_tensor_that_stays_float32_is_not_reported(source):
    assert overflows(check(HIDDEN_OVERFLOW, source)) == []
    model = """g (float[n] x, int64[n] i) => (float[n] y, int64[n] j) <float k = {1e6}> {
        y = Relu(x)  f = Cast<to = 1>(i)  large = Mul(f, k)  j = Cast<to = 7>(large) }"""
    assert overflows(check(model, source, "--dtype=fp16")) == []


def test_benchmark_adds_its_figures_to_the_summary_and_the_report(source, tmp_path):
    report = tmp_path / "report.json"
    judge.run(judge.save(RELU, source), "--report", report)
    plain = json.loads(report.read_text())
    done = judge.run(source, "--benchmark", "--model-check-inputs", "x:9", "--report", report)
    timed = json.loads(report.read_text())
    figures = timed.pop("benchmark")
    assert timed.keys() == plain.keys()
    assert 0 < figures["ratio_low"] <= figures["ratio"] <= figures["ratio_high"]
    assert min(figures["seconds_before"], figures["seconds_after"]) > 0
    assert f"{figures['ratio']:.2f} of the original's" in done.stdout
    assert f"{figures['pairs']} pairs" in done.stdout
    assert "warning" not in done.stderr
