"""--model-check: what it passes, what it catches, whom it blames, and the inputs that it takes."""

import os
import re

import numpy as np
import pytest

import judge

pytestmark = pytest.mark.skipif(
    os.environ.get("ONNXPARE_MODEL_CHECK") == "no", reason="configured without ONNX Runtime"
)

NETWORK = """
g (float[batch, 4] x) => (float[batch, 4] y, float[1, 4] top) <float[1] two = {2.0}> {
    a = Identity(x)
    b = Identity(a)
    four = Add(two, two)
    c = Mul(b, four)
    [gate] d = Sigmoid(c)
    e = Identity(d)
    y = Tanh(e)
    peak = ReduceMax<axes = [0]>(c)
    top = Neg(peak)
}"""
SIGMOID = "g (float[n] x) => (float[n] y) { y = Sigmoid(x) }"
NOISE = """
g (float[n] x, float[n] level) => (float[n] y) {
    noise = RandomNormalLike(x)
    scaled = Mul(noise, level)
    y = Add(x, scaled)
}"""


@pytest.fixture
def check(source, target, tmp_path):
    """check(text, *flags, status=0, wrong=None) gives the messages. `wrong` is a test plugin."""

    def run(text, *flags, status=0, wrong=None):
        scratch = tmp_path / "scratch"
        scratch.mkdir(exist_ok=True)
        target.write_text("precious")
        if wrong:
            flags += ("--plugin-dir", judge.TEST_PLUGINS, "--enable", wrong)
        arguments = judge.save(text, source), target, "--model-check", *flags
        done = judge.run(*arguments, status=status, env={"TMPDIR": scratch}, cwd=tmp_path)
        assert (target.read_bytes() == b"precious") == (status != 0)
        assert ("the model check passed" in done.stderr) == (status == 0)
        assert not list(scratch.iterdir())
        return done.stderr

    return run


def test_a_right_model_passes_at_several_sizes_and_is_written_as_ever(check, source, target):
    assert "3 runs (batch=2; batch=3; batch=1)" in check(NETWORK)
    judge.assert_equivalent(source, target)
    checked = target.read_bytes()
    judge.run(source, target)
    assert target.read_bytes() == checked


def test_a_wrong_rewrite_is_named_with_its_nodes_and_its_error(check, source, target):
    message = check(NETWORK, wrong="wrong-sigmoid", status=3)
    assert re.search(r'the output "y" differs in \d of 8 elements, by up to 0\.0\d', message)
    number = int(re.search(r"Rewrite (\d+) of \d+ broke it: .*wrong-sigmoid.*gate", message)[1])

    flags = "--plugin-dir", judge.TEST_PLUGINS, "--enable", "wrong-sigmoid", "--stop-after"
    judge.run(source, target, *flags, number - 1)
    judge.assert_equivalent(source, target)
    judge.run(source, target, *flags, number)
    assert "HardSigmoid" in judge.operators(target)


def test_the_first_of_several_wrong_rewrites_is_named(check):
    text = "g (float[n] x) => (float[n] y) { [one] a = Sigmoid(x)  [two] y = Sigmoid(a) }"
    assert re.search("Rewrite 1 of .*one", check(text, wrong="wrong-sigmoid", status=3))


def test_the_difference_shown_is_that_of_the_rewrite_named(check):
    message = check(NETWORK, "--enable", "wrong-operator", wrong="wrong-sigmoid", status=3)
    assert ("no longer loads" in message) == ("wrong-operator" in message)


@pytest.mark.parametrize("fill", [-1e4, -1e9, -3e38])
def test_a_mask_in_an_output_does_not_widen_the_tolerance(check, fill):
    text = f"""g (float[n, 3] x) => (float[n, 3] y) <float[3] fill = {{0, 0, {fill}}}> {{
        a = Sigmoid(x)  y = Add(a, fill) }}"""
    assert "wrong-sigmoid" in check(text, wrong="wrong-sigmoid", status=3)


def test_an_output_with_nothing_to_compare_gets_a_warning(check):
    text = "g (float[n] x) => (float[n] zero, float[n] y) { zero = Sub(x, x)  y = Div(zero, zero) }"
    assert re.findall(r'warning: .* output "(\w+)" were not checked', check(text)) == ["y"]


def test_a_rewrite_that_widens_the_tolerance_is_named(check):
    message = check(SIGMOID, "--dtype", "fp16")
    assert 'lowers the precision: convert-dtype: the graph "g"' in message
    assert "rtol 0.01" in message


def test_a_rewrite_that_is_right_only_for_a_batch_of_one_is_caught(check):
    text = NETWORK.replace("float[1, 4] top", "float[?, 4] top")
    message = check(text, wrong="wrong-batch", status=3)
    assert re.search(r'"top" has the shape \[2, ?4\] instead of \[1, ?4\], at batch=2', message)
    assert "wrong-batch" in message
    check(text, "--model-check-inputs", "x:1,4", wrong="wrong-batch")


def test_a_rewrite_that_stops_the_model_loading_is_caught(check):
    message = check(NETWORK, wrong="wrong-operator", status=3)
    assert re.search("no longer loads the model.*broke it: .*wrong-operator", message)


def test_both_branches_of_an_if_are_run(check):
    text = """g (float[2] x, bool c) => (float[2] y) { y = If(c) <
        then_branch = t () => (float[2] p) { p = Neg(x) },
        else_branch = e () => (float[2] q) { q = Sigmoid(x) }> }"""
    assert "wrong-sigmoid" in check(text, wrong="wrong-sigmoid", status=3)


@pytest.mark.parametrize(
    "flags",
    [
        "--inputs c:fp16 --outputs d --input-shapes c:5,4",
        "--set-dim batch=5 --opset 21 --rename",
        "--dtype fp16",
        "--dtype fp16 --keep-io-types --save-as-external-data",
    ],
)
def test_edits_pass_and_hide_no_fault(check, flags):
    check(NETWORK, *flags.split())
    assert "wrong-sigmoid" in check(NETWORK, *flags.split(), wrong="wrong-sigmoid", status=3)


def test_a_conversion_that_overflows_is_caught(check):
    text = "g (float[n] x) => (float[n] y) <float k = {1e6}> { y = Mul(x, k) }"
    assert re.search("broke it: .*convert-dtype", check(text, "--dtype", "fp16", status=3))


def test_the_output_may_be_the_input(source):
    judge.run(judge.save(NETWORK, source), source, "--model-check")
    judge.assert_equivalent(judge.parse(NETWORK), source)


@pytest.mark.parametrize("flag", ["--model-check-atol", "--model-check-rtol"])
def test_a_tolerance_can_be_set(check, flag):
    check(SIGMOID, flag, 0.5, wrong="wrong-sigmoid")
    check(SIGMOID, flag, 1e-3, wrong="wrong-sigmoid", status=3)


def test_the_seed_decides_the_inputs(check):
    messages = [
        check(SIGMOID, "--model-check-seed", seed, wrong="wrong-sigmoid", status=3)
        for seed in (1, 1, 2)
    ]
    assert messages[0] == messages[1] != messages[2]


@pytest.mark.parametrize(
    "text",
    [
        "g (int64[n] i) => (float[n] y) <float[2] table = {1, 2}> { y = Gather(table, i) }",
        "g (int32[n] a, int32[n] b) => (int32[n] y) { y = Div(a, b) }",
        "g (uint8[n] a, bool[n] b) => (uint8[n] y) { y = Where(b, a, a) }",
        "g (string[n] a) => (string[?] y) { y = Concat<axis = 0>(a, a) }",
        "g (double[n] a, float16[n] b) => (double[n] y, float16[n] z) { y = Sqrt(a)  z = Neg(b) }",
        "g (seq(float[2]) a, float[2] b) => (seq(float[2]) y) { y = SequenceInsert(a, b) }",
        "g (optional(float[2]) a) => (float[2] y) { y = OptionalGetElement(a) }",
        "g () => (float[1] y) <float[1] k = {2}> { y = Add(k, k) }",
    ],
)
def test_inputs_fit_their_types(check, text):
    check(text)


@pytest.mark.parametrize(
    ("name", "status"), [("FLOAT_to_INT4", 0), ("FLOAT_to_UINT2", 1), ("INT2_to_FLOAT", 1)]
)
def test_packed_types_are_exchanged_whole_or_not_at_all(check, name, status):
    check(judge.load(judge.BACKEND_DATA / f"node/test_cast_{name}/model.onnx"), status=status)


def test_a_random_model_is_no_pass_until_its_noise_is_off(check, tmp_path):
    assert 'it is random, as its output "y" differs' in check(NOISE, status=1)
    np.save(tmp_path / "zeros.npy", np.zeros(3, np.float32))
    check(NOISE, "--model-check-inputs", "level:zeros.npy")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            """<ir_version: 8, opset_import: ["com.acme" : 1]>
            g (float[1] x) => (float[1] y) { y = com.acme.Op(x) }""",
            "does not run in ONNX Runtime",
        ),
        (
            "g (float[n] x) => (float[1009] y) <int64[1] s = {1009}> { y = Reshape(x, s) }",
            "give some with --model-check-inputs",
        ),
        (
            "g (float[n] x) => (float[n] y) { zero = Sub(x, x)  y = Div(zero, zero) }",
            "nothing but NaN",
        ),
    ],
    ids=["operator", "size", "nan"],
)
def test_an_original_that_gives_nothing_to_compare_is_no_pass(check, text, cause):
    message = check(text, status=1)
    assert "nothing was checked" in message
    assert cause in message


def test_a_tolerance_alone_gets_a_warning(source):
    done = judge.run(judge.save(SIGMOID, source), "--model-check-atol", 1)
    assert "warning: --model-check-atol does nothing without --model-check" in done.stderr


def spotted(array):
    """A model whose output is 1 only for this very input, and which wrong-sigmoid then changes."""
    numbers = ", ".join(str(float(number)) for number in array.flat)
    return f"""g (float[a, b, c] x) => (float y) <float[2, 3, 4] wanted = {{{numbers}}}> {{
        equal = Equal(x, wanted)
        ones = Cast<to = 1>(equal)
        all = ReduceMin<keepdims = 0>(ones)
        y = Sigmoid(all)
    }}"""


@pytest.mark.parametrize(
    ("dtype", "order", "version"),
    [
        ("<f4", "C", 1),
        ("<f4", "F", 2),
        (">f8", "F", 3),
        ("<f2", "C", 1),
        (">i2", "C", 1),
        ("<i8", "F", 1),
        ("u1", "C", 1),
        ("?", "F", 1),
    ],
)
def test_an_npy_file_arrives_element_for_element(check, tmp_path, dtype, order, version):
    array = np.asarray(np.arange(24).reshape(2, 3, 4) % 7, dtype, order)
    with (tmp_path / "x:1.npy").open("wb") as file:
        np.lib.format.write_array(file, array, (version, 0))
    flags = "--model-check-inputs", "x:x:1.npy"
    assert "is 0.7 instead of 0.731" in check(
        spotted(array), *flags, wrong="wrong-sigmoid", status=3
    )


def npy(header, data=bytes(16)):
    return b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header.encode() + data


GOOD = "{'descr': '<i4', 'fortran_order': False, 'shape': (1, 4), }"


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"", "it is not a .npy file"),
        (b"PK\x03\x04" + bytes(60), "it is not a .npy file"),
        (npy(GOOD).replace(b"Y\x01", b"Y\x09"), "version of the .npy format is not known"),
        (npy(GOOD)[:30], "it is cut short"),
        (npy(GOOD)[:-1], "it is cut short"),
        (npy(GOOD.replace("1, 4", f"{2**62}, 4")), "it is cut short"),
        (npy(GOOD.replace("1, 4", f"{2**70}, 4")), "its header is damaged"),
        (npy(GOOD.replace("1, 4", "-1, 4")), "its header is damaged"),
        (npy(GOOD.replace("1, 4", "1, " * 100)), "too many axes"),
        (npy(GOOD[:-5]), "its header is damaged"),
        (npy("{'descr': '<i4'}"), "its header is damaged"),
        (npy(GOOD.replace("<i4", "|O")), "not booleans, integers or floats"),
        (npy(GOOD.replace("<i4", "<f4")), "holds float, but the input is int8"),
        (npy(GOOD, (300).to_bytes(4, "little") * 4), "holds 300, which int8 cannot"),
        (npy(GOOD.replace("1, 4", "4,")), "has rank 2, but this shape has rank 1"),
        (npy(GOOD.replace("1, 4", "2, 2")), "is fixed at 4, so it cannot be 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_npy_file_is_refused(check, tmp_path, contents, message):
    (tmp_path / "x.npy").write_bytes(contents)
    text = "g (int8[n, 4] x) => (int8[n, 4] y) { y = Neg(x) }"
    assert message in check(text, "--model-check-inputs", "x:x.npy", status=1)


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ("xx:1,4", 'no input "xx"; did you mean "x"?'),
        ("x:1,5", "is fixed at 4"),
        ("x:four", "is not a shape"),
        ("x:missing.npy", "missing.npy: No such file"),
        ("x:./scratch", "Is a directory"),
        (f"x:{2**62},4", "out of memory"),
    ],
)
def test_a_bad_input_is_refused(check, item, message):
    assert message in check(NETWORK, "--model-check-inputs", item, status=1)
