"""A bad model gives status 1 and a message with the file and the cause. An old output stays."""

import bz2
import gzip
import lzma
import os
import resource
import select
import signal
import subprocess
import tarfile

import pytest
from onnx import TensorProto, serialization

import judge
import models
from models import copy, field, with_graph

FLOAT, INT64 = TensorProto.FLOAT, TensorProto.INT64
SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
WHOLE = models.weighted().SerializeToString()
LOCAL = '<ir_version: 8, opset_import: ["" : 17, "l" : 1]>\ng (float x) => (float y) { y = l.F(x) }'
FUNCTION = '<domain: "l", opset_import: ["" : 17, "l" : 1]>'


def text(model):
    return judge.parse(model).SerializeToString()


def nodes(body):
    return text(f"g (float x) => (float y) {{ {body} }}")


def tensor(dtype, dims, **data):
    return with_graph(
        field(5, TensorProto(name="w", data_type=dtype, dims=dims, **data).SerializeToString())
    )


def attribute(content):
    return with_graph(field(1, field(4, b"Op") + field(5, field(1, b"a") + content)))


def in_form(form):
    return serialization.registry.get(form).serialize_proto(judge.parse(LOCAL))


BAD = {
    "empty": (b"", "empty"),
    "truncated": (WHOLE[: len(WHOLE) // 2], "truncated"),
    "truncated between fields": (field(1, 8) + field(7, b""), "no opset import"),
    "no graph": (field(1, 8), "no graph"),
    "LFS pointer": (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "Git LFS"),
    "HTML": (b"\n<!DOCTYPE html>\n<html></html>", "HTML"),
    "zip": (b"PK\3\4" + bytes(40), "zip"),
    "JSON": (b'{"error": "not found"}', "not an ONNX model"),
    "onnxtxt": (in_form("onnxtxt"), "ONNX's text form"),
    "onnxtxt after a comment": (b"\xef\xbb\xbf# mine\r\n" + in_form("onnxtxt"), "ONNX's text form"),
    "textproto": (in_form("textproto"), "ONNX's text form"),
    "ONNX's JSON": (in_form("json"), "ONNX's JSON form"),
    "gzip": (gzip.compress(WHOLE), "gzip archive"),
    "bzip2": (bz2.compress(WHOLE), "bzip2 archive"),
    "xz": (lzma.compress(WHOLE), "xz archive"),
    "tar": (tarfile.TarInfo("model.onnx").tobuf() + bytes(1024), "tar archive"),
    "ort": (b"\x14\0\0\0ORTM" + bytes(40), ".ort format"),
    "safetensors": (b'\x08\x01\0\0\0\0\0\0{"w":{"dtype":"F32"' + bytes(300), "safetensors"),
    "zeros": (bytes(100), "not an ONNX model"),
    "two models in a row": (WHOLE + WHOLE, 'second "graph"'),
    "NUL in a name": (with_graph(field(11, field(1, b"x\0y"))), 'NUL after "x"'),
    "cycle": (nodes("a = Add(x, y)\n y = Relu(a)"), "cycle"),
    "undefined value": (nodes("y = Add(x, ghost)"), '"ghost", which is not defined'),
    "undefined output": (nodes("z = Relu(x)"), 'output "y"'),
    "defined twice": (nodes("y = Relu(x)\n y = Abs(x)"), '"y" is defined twice'),
    "input overwritten": (nodes("y = Relu(x)\n x = Abs(y)"), '"x" is defined twice'),
    "initializer twice": (
        text("g () => (float w) <float w = {1}, float w = {2}> {}"),
        '"w" is defined twice',
    ),
    "value of a branch used outside": (
        nodes("y = Op <body = b () => (float p) { p = Relu(x) }> (p)"),
        '"p", which is not defined',
    ),
    "branch that returns a later value": (
        nodes("p = Op <body = b () => (float y) {}> (x)\n y = Relu(p)"),
        'returns "y", which is not defined before it',
    ),
    "recursion": (text(f"{LOCAL} {FUNCTION} F (a) => (b) {{ b = l.F(a) }}"), "calls itself"),
    "mutual recursion": (
        text(
            f"{LOCAL} {FUNCTION} F (a) => (b) {{ b = l.G(a) }}"
            f"{FUNCTION} G (a) => (b) {{ b = l.F(a) }}"
        ),
        "calls itself",
    ),
    "short raw data": (tensor(FLOAT, [3], raw_data=bytes(8)), "too short"),
    "short data on disk": (tensor(FLOAT, [3000], raw_data=bytes(8000)), "too short"),
    "short floats": (tensor(FLOAT, [3], float_data=[1, 2]), "too short"),
    "short varints": (tensor(INT64, [3], int64_data=[1000, 2000]), "too short"),
    "no data": (tensor(INT64, [1 << 40]), "too short"),
    "long raw data": (tensor(FLOAT, [], raw_data=bytes(8)), "too long"),
    "long varints": (tensor(INT64, [1], int64_data=[1, 2]), "too long"),
    "few strings": (tensor(TensorProto.STRING, [2], string_data=[b"a"]), "1 strings"),
    "wrong field": (tensor(FLOAT, [1], int64_data=[1]), "another element type"),
    "two fields": (tensor(FLOAT, [1], float_data=[1], raw_data=bytes(4)), "two different fields"),
    "no element type": (tensor(0, []), "no element type"),
    "negative dim": (tensor(FLOAT, [-1]), "negative dim"),
    "overflow": (tensor(FLOAT, [1 << 32, 1 << 32]), "overflows"),
    "overflow beside a zero": (tensor(FLOAT, [0, 1 << 62, 1 << 62]), "overflows"),
    "attribute of the wrong type": (attribute(field(6, b"") + field(20, 2)), "another type"),
    "attribute with no graph": (attribute(field(20, 5)), "holds no value"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_model_is_refused_with_its_cause(name, source, target):
    content, cause = BAD[name]
    source.write_bytes(content)
    target.write_bytes(b"old")
    message = copy(source, target, status=1).stderr
    assert str(source) in message
    assert cause in message.replace(str(source), "")
    assert models.contents(source.parent) == {source: content, target: b"old"}


@pytest.mark.parametrize(
    ("make", "cause"),
    [(os.mkdir, "it is a folder"), (os.mkfifo, "it is a pipe"), (str, "No such file")],
)
def test_an_input_that_is_no_file_is_refused(make, cause, source, target):
    make(source)
    assert f"{source}: {cause}" in copy(source, target, status=1).stderr


def test_an_output_in_a_missing_folder_is_named(source, tmp_path):
    target = tmp_path / "missing/out.onnx"
    source.write_bytes(WHOLE)
    assert f"{target}: No such file" in copy(source, target, status=1).stderr


@pytest.mark.parametrize("flags", [[], ["--save-as-external-data"]])
def test_running_out_of_space_leaves_the_old_output(flags, source, target):
    """A limit on the size of files fails a write half way, as a full disk does."""
    judge.save(models.weighted(size=100_000), source)
    target.write_bytes(b"old")
    target.with_name("out.onnx.data").write_bytes(b"old data")
    before = models.contents(source.parent)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    done = copy(source, target, *flags, status=1, preexec_fn=limit)
    assert f"cannot write {target}: File too large" in done.stderr
    assert models.contents(source.parent) == before


def test_a_full_disk_is_named(source):
    source.write_bytes(WHOLE)
    assert "cannot write /dev/full: No space left" in copy(source, "/dev/full", status=1).stderr


def hear_signals():
    """Under nohup, or in the background of a shell, the command would inherit ignored signals."""
    for number in SIGNALS:
        signal.signal(number, signal.SIG_DFL)


def disturb_writing(source, pipe, disturb):
    """Write into a pipe, which holds the command in the middle of its output for `disturb`."""
    judge.save(models.weighted(size=500_000), source)
    os.mkfifo(pipe)
    command = [judge.ONNXPARE, source, pipe, "-q", "--pipeline", "none"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=hear_signals
    ) as process:
        # A plain open would wait for ever if the command had ended early.
        with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as stream:
            select.select([stream, process.stderr], [], [])
            os.set_blocking(stream.fileno(), True)
            disturb(process)
            stream.read()
        return process.stderr.read(), process.wait()


@pytest.mark.parametrize("number", SIGNALS)
def test_an_interrupt_while_writing_ends_by_its_signal(number, source, target):
    message, status = disturb_writing(source, target, lambda run: run.send_signal(number))
    assert status == -number
    assert f"cannot write {target}: interrupted" in message


def test_an_input_that_shrinks_is_an_error(source, target):
    message, status = disturb_writing(source, target, lambda _: os.truncate(source, 1000))
    assert status == 1
    assert f"cannot read {source}: the file became shorter" in message


def test_a_model_that_looks_like_another_format_by_chance_is_read(source, target):
    model = models.weighted()
    model.producer_name = "ORTModule"
    assert judge.save(model, source).read_bytes()[4:8] == b"ORTM"
    copy(source, target)
    assert target.read_bytes() == source.read_bytes()
