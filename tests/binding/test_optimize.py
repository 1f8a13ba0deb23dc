"""onnxpare.optimize: its models, its flags, its result and its errors."""

import json
import logging
import os
import pickle
import re
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

import judge
import models
import onnxpare
from samples import WRONG_RULE, dims, layers, loose_ends, names


def by_command(model, *flags):
    judge.run(judge.save(model, Path("given.onnx")), "command.onnx", *flags)
    return Path("command.onnx").read_bytes()


def weights_everywhere():
    """Large tensors as an initializer, in a typed field, in a Constant and in a subgraph."""
    model = judge.parse("""g (float[20000] x, bool c) => (float[20000] y) {
        k = Constant<value = float[1] {0}>()
        a = Max(x, raw, typed, k)
        y = If(c) <then_branch = t () => (float[20000] p) { p = Add(a, inner) },
                   else_branch = e () => (float[20000] q) { q = Neg(a) }> }""")
    raw, typed, constant, inner = np.random.default_rng(0).random((4, 20000), np.float32)
    model.graph.initializer.append(numpy_helper.from_array(raw, "raw"))
    model.graph.initializer.append(helper.make_tensor("typed", 1, [20000], typed))
    model.graph.node[0].attribute[0].t.CopyFrom(numpy_helper.from_array(constant))
    model.graph.node[2].attribute[0].g.initializer.append(numpy_helper.from_array(inner, "inner"))
    helper.set_model_props(model, {"author": "é"})
    return model


@pytest.mark.parametrize("make", [layers, weights_everywhere])
@pytest.mark.parametrize("form", ["path", "Path", "bytes", "memoryview", "proto"])
def test_each_form_of_model_gives_the_bytes_of_the_command(make, form):
    model, expected = make(), by_command(make())
    content = model.SerializeToString()
    forms = {"path": "given.onnx", "Path": Path("given.onnx"), "bytes": content, "proto": model}
    onnxpare.optimize(forms.get(form, memoryview(content)), "out.onnx")
    assert Path("out.onnx").read_bytes() == expected
    assert model.SerializeToString() == content
    assert sorted(os.listdir()) == ["command.onnx", "given.onnx", "out.onnx"]


@pytest.mark.parametrize("output", [None, "out.onnx"])
def test_the_result_has_a_whole_model(output):
    result = onnxpare.optimize(weights_everywhere(), output, save_as_external_data=True)
    assert result.model is result.model
    assert result.model.metadata_props[0].value == "é"
    assert not any(tensor.HasField("data_location") for tensor in result.model.graph.initializer)
    for branch in (True, False):
        feeds = judge.random_feeds(result.model, given={"c": branch})
        judge.assert_equivalent(weights_everywhere(), result.model, feeds)


def test_the_fields_of_a_newer_onnx_are_kept():
    model = models.weighted(size=20000)
    unknown = models.field(999, b"from the future")
    model.graph.initializer[0].MergeFromString(unknown)
    assert unknown in onnxpare.optimize(model).model.SerializeToString()


def test_text_that_is_not_utf8_is_kept():
    model = layers()
    model.doc_string = "@@@@"
    content = model.SerializeToString().replace(b"@@@@", b"\xff\xfe\xfd\xfc")
    result = onnxpare.optimize(onnx.ModelProto.FromString(content))
    assert b"\xff\xfe\xfd\xfc" in result.model.SerializeToString()


def test_a_result_never_gives_the_model_of_a_later_run():
    first = onnxpare.optimize(layers(), "out.onnx")
    onnxpare.optimize(loose_ends(), "out.onnx")
    with pytest.raises(onnxpare.ModelError, match="out.onnx no longer holds this result"):
        _ = first.model


def test_a_result_never_gives_weights_from_a_data_file_that_has_changed():
    result = onnxpare.optimize(models.weighted(), "out.onnx", save_as_external_data=True)
    Path("out.onnx.data").write_bytes(b"other weights")
    with pytest.raises(onnxpare.ModelError, match="out.onnx.data no longer holds this result"):
        _ = result.model


def test_a_result_has_its_model_if_the_output_is_a_device():
    assert onnxpare.optimize(layers(), os.devnull).model == onnxpare.optimize(layers()).model


@pytest.mark.parametrize("output", [None, "out.onnx"])
def test_a_result_can_go_to_another_process(output):
    result = onnxpare.optimize(layers(), output, pipeline=None)
    copy = pickle.loads(pickle.dumps(result))
    assert (str(copy), copy.report, copy.model) == (str(result), result.report, result.model)
    assert judge.count(copy.model) == 3


def test_a_model_is_built_even_after_its_input_is_replaced():
    result = onnxpare.optimize(judge.save(models.weighted(), "in.onnx"))
    os.remove("in.onnx")
    assert models.weights(result.model) == models.weights(models.weighted())


def test_results_leave_no_file_open():
    path = judge.save(layers(), "in.onnx")
    before = len(os.listdir("/dev/fd"))
    results = [onnxpare.optimize(path, "out.onnx"), onnxpare.optimize(layers())]
    assert results[1].model.graph.node
    assert len(os.listdir("/dev/fd")) == before


def test_the_report_and_the_summary_are_those_of_the_command():
    path = judge.save(layers(), "in.onnx")
    printed = judge.run(path, "out.onnx", "--report", "command.json").stdout
    result = onnxpare.optimize(path, "out.onnx", report="python.json")
    assert str(result).splitlines()[:-1] == printed.splitlines()[:-1]
    assert result.report == json.loads(Path("python.json").read_text())
    expected = json.loads(Path("command.json").read_text())
    assert result.report | {"seconds": 0} == expected | {"seconds": 0}


@pytest.mark.parametrize("report", ["in.onnx", "./out.onnx"])
def test_a_report_never_overwrites_a_model(report):
    with pytest.raises(onnxpare.UsageError, match="overwrite"):
        onnxpare.optimize(judge.save(layers(), "in.onnx"), "out.onnx", report=report)


def test_each_flag_of_the_command_is_a_typed_keyword():
    flags = re.findall(r"^  (?:-., )?--([a-z0-9-]+)", judge.run("--help").stdout, re.MULTILINE)
    modes = {"inspect", "dump-to-disk", "list-passes", "print-pipeline", "help", "version"}
    keywords = {"pipeline", *onnxpare._flags.Flags.__annotations__}
    assert keywords == {flag.replace("-", "_") for flag in set(flags) - modes}


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({"input_shapes": {"x": (1, 3, None, 8)}}, "--input-shapes x:1,3,-1,8"),
        ({"input_shapes": {"x": np.array([1, 3, 8, 8])}}, "--input-shapes x:1,3,8,8"),
        ({"input_shapes": ["x:1,3,8,8"]}, "--input-shapes x:1,3,8,8"),
        ({"set_dim": {"batch": 2, "width": np.int64(4)}}, "--set-dim batch=2 width=4"),
        ({"outputs": {"c": np.float16, "s": None}}, "--outputs c:fp16 s"),
        ({"outputs": "features"}, "--outputs features"),
        ({"dtype": np.dtype("float16"), "keep_io_types": True}, "--dtype fp16 --keep-io-types"),
        ({"opset": np.int64(21), "rename": False, "enable": None}, "--opset 21"),
        ({"disable": ("fuse-*",), "size_threshold": 0}, "--disable fuse-* --size-threshold 0"),
        ({"stop_after": 0}, "--stop-after 0"),
        ({"set": {"infer-shapes.dim-names": True}}, "--set infer-shapes.dim-names=yes"),
        ({"pipeline": "minimal"}, "--pipeline minimal"),
        ({"pipeline": "[pipeline]\ninclude = minimal"}, "--pipeline minimal"),
    ],
)
def test_a_keyword_means_what_its_flag_does(keywords, flags):
    onnxpare.optimize(layers(), "out.onnx", **keywords)
    assert Path("out.onnx").read_bytes() == by_command(layers(), *flags.split())
    assert Path("out.onnx").read_bytes() != by_command(layers())


def test_a_path_is_a_pipeline_file_whatever_its_name():
    Path("minimal").write_text("[pipeline]\ninclude = default\n")
    assert onnxpare.optimize(layers(), pipeline=Path("minimal")).report["after"]["nodes"] == 3


@pytest.mark.parametrize("value", [np.array([3, 4], np.float32), [3, 4.0], np.array([4, 3])[::-1]])
def test_a_pinned_value_is_an_array_or_a_list(value):
    model = onnxpare.optimize(loose_ends(), input_values={"k": value}).model
    feeds = {"x": np.zeros((1, 2), np.float32), "idle": np.zeros(1, np.float32)}
    assert judge.session(model).run(["y"], feeds)[0].tolist() == [[-3, -4]]
    assert os.listdir() == []


def test_nested_lists_keep_their_shape():
    model = judge.parse("g (float[2, n] x) => (float[2, n] y) { y = Sigmoid(x) }")
    pinned = onnxpare.optimize(model, input_values={"x": [[0, 0, 0], [0, 0, 0]]}).model
    assert judge.session(pinned).run(None, {})[0].tolist() == [[0.5] * 3] * 2
    with pytest.raises(onnxpare.Error, match="fixed at 2, so it cannot be 3"):
        onnxpare.optimize(model, input_values={"x": [[0, 0], [0, 0], [0, 0]]})

    # The wrong rule is right at 0.
    flags = {"enable": "rewrite", "set": WRONG_RULE, "model_check": True}
    checked = onnxpare.optimize(model, model_check_inputs={"x": [[0], [0]]}, **flags)
    assert "largest error 0," in checked.report["notes"][-1]


def test_the_check_runs_on_the_arrays_that_it_is_given():
    model = judge.parse("g (float[n] x) => (float[n] y) { y = Sigmoid(x) }")
    flags = {"enable": "rewrite", "set": WRONG_RULE, "model_check": True}
    onnxpare.optimize(model, model_check_inputs={"x": np.zeros(3)}, **flags)
    with pytest.raises(onnxpare.CheckError, match="broke it: rewrite"):
        onnxpare.optimize(model, "out.onnx", model_check_inputs={"x": np.ones(3)}, **flags)
    assert os.listdir() == []


def test_the_check_uses_the_wheel_of_onnxruntime():
    import onnxruntime

    result = onnxpare.optimize(layers(), model_check=True, model_check_inputs={"x": (1, 3, 5, 5)})
    assert f"passed in ONNX Runtime {onnxruntime.__version__}" in result.report["notes"][-1]
    assert dims(result.model.graph.input[0])[0] == "batch"
    with pytest.raises(onnxpare.Error, match="/my/runtime.so"):
        onnxpare.optimize(layers(), model_check=True, set={"model-check.runtime": "/my/runtime.so"})


@pytest.mark.parametrize(
    ("arguments", "kind", "words"),
    [
        ({"model": "gone.onnx"}, FileNotFoundError, "gone.onnx"),
        ({"output": "gone/out.onnx"}, FileNotFoundError, "gone/out.onnx"),
        ({"pipeline": "gone.ini"}, FileNotFoundError, "gone.ini"),
        ({"model": b"not a model"}, onnxpare.ModelError, "not an ONNX model"),
        ({"model": onnx.ModelProto()}, onnxpare.ModelError, "^the model: "),
        ({"model": "."}, onnxpare.ModelError, "folder"),
        ({"output": "/dev/full"}, onnxpare.WriteError, "No space"),
        ({"report": "/dev/full"}, onnxpare.WriteError, "/dev/full: No space"),
        ({"pipeline": "minimall"}, onnxpare.PipelineError, 'mean "minimal"'),
        ({"pipeline": "[pipeline]\nenable = nope"}, onnxpare.PipelineError, "<pipeline>:2"),
        ({"disable": "100%s"}, onnxpare.PipelineError, "100%s"),
        ({"opset": "new"}, onnxpare.UsageError, "--opset takes N"),
        ({"outputs": "a\0b"}, onnxpare.UsageError, "NUL"),
        ({"input_values": {"x": np.array(["a"])}}, onnxpare.UsageError, "must hold numbers"),
        ({"input_values": {"x": [1, None]}}, onnxpare.UsageError, "holds None"),
        ({"outputs": "a\x1b"}, onnxpare.Error, r"a\\x1b"),
        ({"input_shape": {}}, TypeError, "did you mean 'input_shapes'"),
        ({"model": 3}, TypeError, "not int"),
    ],
)
def test_an_error_has_its_kind_and_names_the_cause(arguments, kind, words):
    with pytest.raises(kind, match=words) as caught:
        onnxpare.optimize(**{"model": layers()} | arguments)
    assert caught.type is kind
    assert issubclass(onnxpare.Error, RuntimeError)


def test_a_proto_that_does_not_fit_the_temporary_folder_gives_a_write_error():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(onnxpare.WriteError, match="temporary folder .*: File too large"):
            onnxpare.optimize(weights_everywhere())
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_proto_without_its_external_data_is_refused():
    models.save_external(models.weighted(), "in.onnx")
    with pytest.raises(onnxpare.ModelError, match="give the model's path"):
        onnxpare.optimize(judge.load("in.onnx"))
    assert names(onnxpare.optimize("in.onnx").model.graph.initializer) == ["w0", "w1", "w2"]


def test_messages_go_to_logging_and_nothing_is_printed(caplog, capfd):
    with caplog.at_level(logging.DEBUG, "onnxpare"):
        onnxpare.optimize(loose_ends(), model_check_seed=1)
        onnxpare.optimize(layers())
    heard = {record.levelname: record.getMessage() for record in reversed(caplog.records)}
    assert "does nothing without --model-check" in heard["WARNING"]
    assert "initializer is also an input" in heard["INFO"]
    assert re.match(r"\d+\. [a-z-]+: ", heard["DEBUG"])
    assert capfd.readouterr() == ("", "")


def test_a_path_needs_no_other_package():
    judge.save(layers(), "in.onnx")
    script = (
        "import onnxpare; print(onnxpare.optimize('in.onnx', 'out.onnx'), onnxpare.__version__)"
    )
    printed = subprocess.check_output([sys.executable, "-S", "-c", script], text=True)
    assert printed.split()[-1] == judge.run("--version").stdout.split()[-1]
    assert judge.count("out.onnx") == 3
