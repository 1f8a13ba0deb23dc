"""Rules in Python, and what they make easy to test: threads and Ctrl-C."""

import os
import pickle
import runpy
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx.parser
import pytest
from onnx import numpy_helper

import judge
import onnxpare
from samples import layers

SCALED = """g (float[n, 2] x) => (float[n, 2] y) <float[2] k = {2.0, 4.0}> {
    a = LeakyRelu(x)  y = Div(a, k) }"""
DIVISION = "y = Div(a, k:const)"
KIT = judge.ROOT / "docs/examples/vendor-kit/acme.py"


def apply(function, pattern=DIVISION, model=SCALED, **flags):
    rule = onnxpare.rule(pattern, name="mine")(function)
    return onnxpare.optimize(judge.parse(model), pipeline="none", rules=[rule], **flags)


@onnxpare.rule(DIVISION)
def multiply_instead(match):
    return match.replace("y = Mul(a, inverse)", inverse=1 / match["k"].numpy())


def test_a_rule_is_a_pass_that_makes_new_constants():
    result = onnxpare.optimize(judge.parse(SCALED), rules=[multiply_instead], model_check=True)
    assert result.report["passes"]["multiply-instead"] == 1
    assert judge.operators(result.model) == {"LeakyRelu": 1, "Mul": 1}
    judge.assert_equivalent(judge.parse(SCALED), result.model)
    skipped = onnxpare.optimize(judge.parse(SCALED), rules=multiply_instead, disable="multiply-*")
    assert "Div" in judge.operators(skipped.model)


def test_a_rule_can_go_to_another_process():
    assert pickle.loads(pickle.dumps(multiply_instead)) is multiply_instead
    undecorated = onnxpare.rule(DIVISION, name="mine", stage="fuse")(print)
    assert vars(pickle.loads(pickle.dumps(undecorated))) == vars(undecorated)


def test_a_rule_sees_types_shapes_and_attributes():
    model = """g (float[n, 3, ?] x) => (float[?, ?, ?] y) <float[1, 3, 2] w = {1, 2, 3, 4, 5, 6}> {
        c = Conv<strides = [2]>(x, w)  l = LeakyRelu<alpha = 0.5>(c)  y = Sum(l, c, c) }"""
    seen = []

    def look(match):
        x, w, c = match["x"], match["w"], match["c"]
        seen.extend([x.name, x.dtype, x.shape, x.op, x.is_constant, w.numpy().shape, c.op])
        seen.extend(c.attribute(name, "none") for name in ("strides", "group", "auto_pad", "x"))
        seen.extend([match["l"].attribute("alpha"), match.get("b"), len(match.get_list("rest"))])

    apply(look, "c! = Conv(x, w, b?)\nl = LeakyRelu(c)\ny = Sum(l, rest...)", model)
    assert seen[:7] == ["x", "float", ("n", 3, None), None, False, (1, 3, 2), "Conv"]
    assert seen[7:14] == [[2], 1, "NOTSET", "none", 0.5, None, 2]


def test_values_are_equal_if_they_are_one():
    model = "g (float[2] p, float[2] q) => (float[2] y) { y = Sum(p, q, p) }"
    seen = []

    def look(match):
        first, second, third = match.get_list("all")
        seen.append((first == second, first == third, len({first, second, third})))

    apply(look, "y = Sum(all...)", model)
    assert seen[0] == (False, True, 2)


def test_an_attribute_that_is_left_to_a_caller_is_not_taken_as_missing():
    model = onnx.parser.parse_model("""<ir_version: 8, opset_import: ["": 17, "local": 1]>
        g (float[2] x) => (float[2] y) { y = local.F<slope = 0.5>(x) }
        <domain: "local", opset_import: ["": 17]>
        F<slope>(p) => (r) { q = LeakyRelu<alpha: float = @slope>(p)  r = Neg(q) }""")

    @onnxpare.rule("y = Neg(x)")
    def look(match):
        assert match["x"].op is None
        match["x"].attribute("alpha", 0.01)

    with pytest.raises(onnxpare.UsageError, match="left to the caller"):
        onnxpare.optimize(model, pipeline="none", rules=[look])


@pytest.mark.parametrize(
    "array",
    [
        np.float32(3),
        np.arange(6, dtype=">f4").reshape(2, 3).T,
        np.array([True, False]),
        np.zeros((0, 2), np.float16),
        np.array([2**63], np.uint64),
    ],
    ids=lambda array: str(array.dtype),
)
def test_a_new_constant_keeps_its_type_and_elements(array):
    result = apply(lambda match: match.replace("y = com.acme::Op(a, text)", text=array))
    (stored,) = map(numpy_helper.to_array, result.model.graph.initializer)
    assert (stored.dtype.name, stored.shape) == (array.dtype.name, array.shape)
    assert np.array_equal(stored, array)


def test_a_rejection_is_explained():
    result = apply(lambda match: match.reject("100%s sure %n"), explain="mine")
    assert result.report["rewrites"] == 0
    assert result.explanations[0].endswith("100%s sure %n")


@pytest.mark.parametrize("exception", [ZeroDivisionError("mine"), KeyboardInterrupt()])
def test_an_exception_stops_the_run_and_reaches_the_caller(exception):
    def fail(match):
        raise exception

    with pytest.raises(type(exception)) as caught:
        apply(fail, output="out.onnx")
    assert caught.value is exception
    assert caught.traceback[-1].name == "fail"
    assert os.listdir() == []


@pytest.mark.parametrize(
    ("function", "kind", "words"),
    [
        (lambda match: "y = a", TypeError, "must return match.replace"),
        (lambda match: match["typo"].shape, onnxpare.Error, "typo"),
        (lambda match: match["a"].numpy(), onnxpare.UsageError, "no constant"),
        (lambda match: match.replace("y = Mul(a, h)", h=0.5), TypeError, "NumPy array"),
        (lambda match: match.replace("y = Mul(a,"), onnxpare.Error, "expected"),
    ],
)
def test_a_mistake_in_a_rule_is_named(function, kind, words):
    with pytest.raises(kind, match=words):
        apply(function)


def test_a_mistake_in_setting_a_rule_up_is_named():
    with pytest.raises(onnxpare.PipelineError, match="mine: pattern line 1"):
        apply(print, "y = Div(a,")
    with pytest.raises(onnxpare.PipelineError, match='"fold-constants" already'):
        onnxpare.optimize(layers(), rules=[onnxpare.rule(DIVISION, name="fold-constants")(print)])
    with pytest.raises(TypeError, match="no rule"):
        onnxpare.optimize(layers(), rules=[print])


def test_a_value_cannot_be_used_after_its_rule():
    kept = []
    apply(lambda match: kept.append(match["k"]))
    with pytest.raises(onnxpare.UsageError, match="after the rule has returned"):
        kept[0].numpy()


def test_the_check_names_a_wrong_rule():
    with pytest.raises(onnxpare.CheckError, match="broke it: mine"):
        apply(lambda match: match.replace("y = Mul(a, k)"), model_check=True)


def test_the_vendors_kit_fuses_and_passes_the_check():
    model = judge.parse("""g (float[1, 16, 5, 5] x) => (float[1, 8, 5, 5] y) {
        a = Conv<pads = [1, 1, 1, 1]>(x, w0)  b = Relu(a)
        c = Conv(b, w1)  d = Add(c, x)  e = Tanh(d)
        f = Conv(e, w2)  y = Relu(f) }""")
    for index, shape in enumerate([(16, 16, 3, 3), (16, 16, 1, 1), (8, 16, 1, 1)]):
        weights = np.random.default_rng(index).normal(size=shape).astype(np.float32) / 8
        model.graph.initializer.append(numpy_helper.from_array(weights, f"w{index}"))
    kit = runpy.run_path(KIT)
    fused = onnxpare.optimize(
        model, pipeline=kit["PIPELINE"], rules=[kit["fuse"]], model_check=True
    )
    assert judge.operators(fused.model) == {"ConvAct": 2, "Conv": 1, "Relu": 1}
    assert [3, 3, 16, 16] in [tensor.dims for tensor in fused.model.graph.initializer]


def test_threads_run_side_by_side():
    """Each waits inside its run for the other."""
    both = threading.Barrier(2, timeout=judge.TIMEOUT_SECONDS)

    def run(factor):
        def meet(match):
            both.wait()
            return match.replace("y = Mul(a, f)", f=np.float32(factor))

        return numpy_helper.to_array(apply(meet).model.graph.initializer[0])

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(run, [3, 5])) == [3, 5]


def test_ctrl_c_stops_the_run_itself():
    count = 2000
    nodes = " ".join(f"v{index + 1} = Neg(v{index})" for index in range(count))
    calls = []

    def dawdle(match):
        if not calls:
            os.kill(os.getpid(), signal.SIGINT)
        calls.append(threading.current_thread())
        time.sleep(0.01)

    with pytest.raises(KeyboardInterrupt):
        apply(
            dawdle,
            "y = Neg(x)",
            f"g (float[1] v0) => (float[1] v{count}) {{ {nodes} }}",
            output="o",
        )
    calls[0].join()
    assert len(calls) < count
    assert os.listdir() == []


def test_ctrl_c_does_not_wait_for_a_call_that_is_stuck():
    is_released = threading.Event()
    was_released = []

    def stick(match):
        os.kill(os.getpid(), signal.SIGINT)
        was_released.append(is_released.wait(judge.TIMEOUT_SECONDS))

    with pytest.raises(KeyboardInterrupt):
        apply(stick)
    assert not was_released
    is_released.set()


def test_the_exit_after_ctrl_c_lets_a_slow_call_remove_its_files():
    script = """if True:
        import os, signal, threading, time, onnxpare

        @onnxpare.rule("y = Sigmoid(x)")
        def linger(match):
            open("temporary", "w").close()
            os.kill(os.getpid(), signal.SIGINT)
            threading.main_thread().join()
            time.sleep(0.2)
            os.remove("temporary")

        onnxpare.optimize("in.onnx", "out.onnx", rules=[linger])"""
    judge.save(layers(), "in.onnx")
    done = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (done.returncode, os.listdir()) == (-signal.SIGINT, ["in.onnx"])
