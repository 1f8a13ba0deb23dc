"""The command's syntax, exit statuses, and flags that choose or watch passes."""

import json
import os
import re
import signal
import subprocess

import pytest

import judge

CHAIN = """
g (float[n, 4] x) => (float[n, 4] y) <float[1] two = {2.0}> {
    a = Identity(x)
    b = Identity(a)
    four = Add(two, two)
    c = Relu(b)
    y = Pow(c, four)
}"""
GROWING = """
g (float[n] x) => (float[n] y) <int64 zero = {0}, int64 one = {1}, int64 end = {100000},
                                int64 other = {100001}> {
    first = Range(zero, end, one)
    second = Range(zero, other, one)
    index = Cast<to = 7>(x)
    a = Gather(first, index)
    b = Gather(second, index)
    c = Add(a, b)
    y = Cast<to = 1>(c)
}"""
CONV = """
g (float[1, 1, 4, 4] x) => (float[1, 1, 4, 4] y) <float[1, 1, 1, 1] w = {2.0}, float[1] k = {0.5}> {
    c = Conv(x, w)
    y = BatchNormalization(c, k, k, k, k)
}"""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "no model is named"),
        ("a b c", '"c" is a third path'),
        ("--input-shapes x:1 a b", "--input-shapes takes every word after it"),
        ("a b --modelcheck", "no flag --modelcheck; did you mean --model-check?"),
        ("a b -x", "no flag -x"),
        ("a b --skip", "--skip could be --skip-optimizations or --skip-fusion-patterns"),
        ("a b --ver", "--ver could be --verify-each or --verbose or --version"),
        ("a --outputs y b.onnx", '--outputs took "b.onnx" as an item of its list'),
        ("a b --report b.data", "would overwrite the model"),
        ("a b --pipeline", "--pipeline needs a value"),
        ("a b --outputs -q", "--outputs needs a value"),
        ("a b --rename=no", "--rename takes no value"),
        ("a b --dtype int8", '--dtype takes fp16|fp32, not "int8"'),
        ("a b --stop-after -1", '--stop-after takes N, not "-1"'),
        ("a b --set max-growth=1.5", "--set takes PASS.OPTION=VALUE"),
        ("a b --set a.b", "--set takes PASS.OPTION=VALUE"),
        ("a --dump-to-disk", "--dump-to-disk needs --inspect"),
        ("a b --report a", "would overwrite the model"),
    ],
)
def test_bad_usage_exits_with_2(arguments, message):
    done = judge.run(*arguments.split(), status=2)
    assert message in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--enable merge-constant", 'no pass "merge-constant"; did you mean "merge-constants"?'),
        ("--disable merge-constant", 'did you mean "merge-constants"?'),
        ("--set fold-constants.maxgrowth=1", 'did you mean "max-growth"?'),
        ("--skip-fusion-patterns FusionConvBM", 'did you mean "fusionconvbn"?'),
        ("--explain merge-constant", 'did you mean "merge-constants"?'),
        ("--explain fuor", 'did you mean "four"?'),
        ("--plugin-dir /no/such/folder", "cannot read the plugin folder"),
    ],
)
def test_an_unknown_name_exits_with_1_and_keeps_the_output(source, target, flags, message):
    target.write_text("precious")
    done = judge.run(judge.save(CHAIN, source), target, *flags.split(), status=1)
    assert message in done.stderr
    assert target.read_text() == "precious"


def test_a_faulty_pipeline_is_reported_before_its_input(tmp_path):
    source, pipeline = tmp_path / "in.onnx", tmp_path / "mine.ini"
    source.write_text("no model")
    pipeline.write_text("[stage.simplify]\npass = mine\n[pass.mine]\nplugin = rewrite\n")
    message = judge.run(source, "--pipeline", pipeline, status=1).stderr
    assert "mine" in message
    assert "in.onnx" not in message


def test_an_edit_beside_inspect_gets_a_warning(source):
    done = judge.run(judge.save(CHAIN, source), "--inspect", "--dtype", "fp16")
    assert "warning: --dtype does nothing with --inspect" in done.stderr


def test_version():
    assert re.fullmatch(r"onnxpare \d+\.\d+\.\d+\n", judge.run("-v").stdout)


def test_flags_may_be_shortened_joined_or_ended(tmp_path):
    judge.save(CHAIN, tmp_path / "-in.onnx")
    judge.run("--pipe=none", "--qui", "--", "-in.onnx", "-out.onnx", cwd=tmp_path)
    assert judge.count(tmp_path / "-out.onnx") == 5


def test_without_an_output_nothing_is_written(source):
    done = judge.run(judge.save(CHAIN, source), cwd=source.parent)
    assert "nothing is written" in done.stderr
    assert list(source.parent.iterdir()) == [source]


def test_enable_and_disable_apply_in_the_order_typed(optimize, source):
    model = optimize(CHAIN, "--disable", "*", "--enable", "eliminate-identity")
    assert judge.operators(model) == {"Add": 1, "Relu": 1, "Pow": 1}
    judge.assert_equivalent(source, model)
    assert judge.count(optimize(CHAIN, "--enable", "eliminate-identity", "--disable", "*")) == 5


def test_flags_become_passes_in_a_fixed_order():
    flags = "--rename --dtype fp16 --keep-io-types --opset 20 --set-dim n=1 --input-shapes x:0:1,2"
    flags += " y:3 --freeze-initializers --outputs b:fp16 a --inputs c --pipeline none"
    text = judge.run("--print-pipeline", *flags.split()).stdout
    order = "cut-model freeze-initializers pin-shapes convert-opset convert-dtype rename-values"
    assert re.findall("pass = (.*)", text) == order.split()
    assert "input = c\noutput = b:fp16\noutput = a\n" in text
    assert "shape = x:0:1,2\nshape = y:3\ndim = n=1\n" in text
    assert "dtype = fp16\nkeep-io-types = yes\n" in text


def test_an_edit_is_made_even_when_all_passes_are_disabled(optimize):
    model = optimize(CHAIN, "--set-dim", "n=3", "--disable", "*")
    assert model.graph.input[0].type.tensor_type.shape.dim[0].dim_value == 3


def test_no_shape_infer_writes_no_shapes(optimize):
    assert [value.name for value in optimize(CHAIN).graph.value_info] == ["c"]
    assert not optimize(CHAIN, "--no-shape-infer").graph.value_info


def test_what_only_equal_names_prove_stays_unless_they_are_trusted(optimize):
    text = """g (float[n] x, float[n] z) => (float[n] y) {
        sum = Add(x, z)
        shape = Shape(sum)
        negated = Neg(x)
        expanded = Expand(negated, shape)
        y = Relu(expanded)
    }"""
    assert "Expand" in judge.operators(optimize(text))
    assert "Expand" in judge.operators(optimize(text, "--trust-dim-names", "--distinct-dims"))
    assert "Expand" not in judge.operators(optimize(text, "--trust-dim-names"))


def test_size_threshold_limits_each_fold(optimize, source):
    model = optimize(GROWING, "--size-threshold", "1000")
    assert judge.operators(model)["Range"] == 2
    judge.assert_equivalent(source, model)


def test_size_threshold_leaves_conversions_alone():
    text = judge.run("--print-pipeline", "--dtype", "fp32", "--size-threshold", "5").stdout
    assert "[pass.convert-dtype]\ndtype = fp32\n\n" in text
    assert "[pass.fold-constants]\nmax-growth = 5\n" in text


def test_growth_past_the_threshold_gets_a_warning(source, target):
    judge.save(GROWING, source)
    assert "warning: the model grew by 1.5 MiB" in judge.run(source, target, "-q").stderr
    assert judge.run(source, target, "-q", "--size-threshold", "0").stderr == ""
    assert "Range" not in judge.operators(target)


def test_overridable_initializers_get_a_hint(source):
    judge.save("g (float[1] x, float[1] w = {2.0}) => (float[1] y) { y = Mul(x, w) }", source)
    assert "--freeze-initializers" in judge.run(source).stderr
    assert "--freeze-initializers" not in judge.run(source, "--freeze-initializers").stderr


def test_model_check_runs_or_says_how_to_get_it(source):
    done = judge.run(judge.save(CHAIN, source), "--model-check", status=None)
    if os.environ.get("ONNXPARE_MODEL_CHECK") == "no" and done.returncode != 0:
        assert (done.returncode, "pip install onnxruntime" in done.stderr) == (1, True)
    else:
        assert (done.returncode, "the model check passed" in done.stderr) == (0, True)


def test_stop_after_makes_just_that_many_rewrites(optimize, source, tmp_path):
    report = tmp_path / "report.json"
    for limit in range(3):
        model = optimize(CHAIN, "--stop-after", limit, "--verify-each", "--report", report)
        assert json.loads(report.read_text())["rewrites"] == limit
        assert judge.count(model) == 5 - limit
        judge.assert_equivalent(source, model)


def test_verbose_numbers_each_rewrite(source):
    lines = judge.run(judge.save(CHAIN, source), "-q", "--verbose").stdout.splitlines()
    assert lines[0].startswith("1. eliminate-identity: ")
    assert lines[1].startswith("2. eliminate-identity: ")


@pytest.mark.parametrize("name", ["fuse-conv-bn", "FUSE-CONV-BN", "y"])
def test_explain_gives_the_reason_once(source, name):
    judge.save(CONV.replace("y) <", "y, float[1, 1, 4, 4] c) <"), source)
    lines = judge.run(source, "-q", "--explain", name).stdout.splitlines()
    assert len([line for line in lines if line.startswith("fuse-conv-bn: ")]) == 1


def test_explain_says_when_there_is_nothing_to_explain(source):
    done = judge.run(judge.save(CHAIN, source), "-q", "--explain", "fuse-conv-bn")
    assert done.stdout == "fuse-conv-bn: no match was rejected\n"


def test_list_passes_shows_state_stage_and_options():
    text = judge.run("--list-passes").stdout
    assert re.search(r"^fold-constants +on +simplify +\w", text, re.MULTILINE)
    assert re.search(r"^pin-shapes +off +edit +\w.*\n    shape = ITEM", text, re.MULTILINE)
    assert "ops-standard" not in text


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_writing_keeps_the_old_output(tmp_path, source, target, number):
    model = judge.parse("g (float[1] x) => (float[?] y) { y = Add(x, w) }")
    weight = model.graph.initializer.add(name="w", data_type=1, dims=[2**30], data_location=1)
    weight.external_data.add(key="location", value="weights")
    judge.save(model, source)
    with (tmp_path / "weights").open("wb") as sparse:
        sparse.truncate(2**32)
    target.write_text("precious")
    files = set(tmp_path.iterdir())

    command = [judge.ONNXPARE, source, target, "--pipeline", "none"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while set(tmp_path.iterdir()) == files:
            assert process.poll() is None
        process.send_signal(number)
        assert "interrupted" in process.communicate()[1]
    assert process.returncode == -number
    assert set(tmp_path.iterdir()) == files
    assert target.read_text() == "precious"
