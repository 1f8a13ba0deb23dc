"""Whichever call fails, there is an error that names the cause, and no file has changed.

inject.c does the work. Only under AddressSanitizer does each allocation in an arena reach malloc.
"""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "bench"))
import heavy_models
import judge
import models

PROGRAMS = judge.ONNXPARE.parent / "tests/faults"
CASES = sorted((judge.ROOT / "tests/cases").rglob("fire-*.onnxtxt"))
CASE_STRIDE = int(os.environ.get("ONNXPARE_FAULT_STRIDE", "100"))

MODEL = """<ir_version: 8, opset_import: ["" : 17, "local" : 1]>
g (float[N, 8] x, bool c) => (float[N, 512] y, float[20000] kept, float[N, 8] z)
  <float scale = {2}, int64[1] first = {0}, int64[1] rest = {-1}> {
    turned = Transpose(w)
    product = MatMul(x, turned)
    sum = Add(product, b)
    scaled = Mul(sum, scale)
    shape = Shape(scaled)
    batch = Gather(shape, first)
    target = Concat <axis = 0> (batch, rest)
    y = Reshape(scaled, target)
    kept = Mul(large, noise)
    noise = RandomUniform <shape = [1]> ()
    z = If(c) <then_branch = a () => (float[N, 8] p) { p = local.Twice(x) },
               else_branch = b () => (float[N, 8] q) { s = Sigmoid(x) q = Mul(x, s) }>
}
<domain: "local", opset_import: ["" : 17]>
Twice (a) => (b) { same = Identity(a) b = Add(same, a) }"""

PIPELINE = """[pipeline]
include = default
enable = mine
[group.mine]
pass = silu
[pass.silu]
plugin = rewrite
match = y = Mul(x, Sigmoid(x))
replace = y = com.acme::SiLU(x)
as-function = yes
"""


def run(program, *arguments, folder):
    """The number that one of the programs here prints."""
    command = [PROGRAMS / program, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stderr
    return int(done.stdout)


@pytest.fixture
def folder(tmp_path):
    """inside.onnx, outside.onnx with its external data, an old output and a pipeline."""
    model = judge.parse(MODEL)
    generator = np.random.default_rng(0)
    for name, shape in {"w": [512, 8], "b": [512], "large": [20000]}.items():
        weight = generator.random(shape, np.float32)
        model.graph.initializer.append(numpy_helper.from_array(weight, name))
    judge.save(model, tmp_path / "inside.onnx")
    models.save_external(model, tmp_path / "outside.onnx", location="outside.onnx.data")
    (tmp_path / "old.onnx").write_text("old")
    (tmp_path / "old.onnx.data").write_text("old data")
    (tmp_path / "mine.ini").write_text(PIPELINE)
    return tmp_path


@pytest.mark.parametrize("fault", ["read", "disk", "interrupt", "shrink"])
@pytest.mark.parametrize("target", ["new.onnx", "old.onnx", "the input"])
@pytest.mark.parametrize("source", ["inside.onnx", "outside.onnx"])
def test_each_call_on_a_file_may_fail(fault, source, target, folder):
    target = source if target == "the input" else target
    assert run("inject", fault, 1, "default", source, target, folder=folder) > 0


def weights_for_a_second_thread(b):
    """Enough that a thread writes them. Some are computed, and the kernel may copy the others."""
    result = b.input([1, 512])
    for _ in range(2):
        result = b("MatMul", result, b("Transpose", b.large(512, 512)))
        result = b("MatMul", b("Relu", result), b.large(512, 512))
    b.result_shape = [1, 512]
    return result


@pytest.fixture(params=["inside", "outside"])
def large_source(request, tmp_path):
    source = heavy_models.write(tmp_path, weights_for_a_second_thread)
    if request.param == "inside":
        onnx.save(onnx.load(source), source)
    return source


@pytest.mark.parametrize("fault", ["read", "disk", "interrupt"])
def test_each_call_may_fail_while_a_thread_writes(fault, large_source):
    arguments = fault, judge.STRIDE, "default", large_source, "out.onnx"
    assert run("inject", *arguments, folder=large_source.parent) > 0


def test_a_save_does_without_a_thread_that_cannot_start(large_source):
    arguments = "unsupported", 1, "default", large_source, "out.onnx"
    assert run("inject", *arguments, folder=large_source.parent) == 0


def test_two_threads_of_the_command_keep_the_weights_in_order(large_source, tmp_path):
    judge.run(large_source, tmp_path / "out.onnx")
    feeds = judge.random_feeds(large_source)
    want, got = (judge.session(m).run(None, feeds) for m in (large_source, tmp_path / "out.onnx"))
    assert judge.same([want], [got])


def chain_past_the_budget(b):
    """A lazy tensor this deep is computed at once, and is too large to stay in memory."""
    weight = b.large(1, 4_300_000)
    for _ in range(12):
        weight = b("Pad", weight, b.constant([0, 0, 0, 1]), b.small())
    return b("Add", b.input([1]), weight)


@pytest.mark.parametrize(("fault", "stride"), [("read", 53), ("disk", 89), ("memory", 307)])
def test_calls_on_the_scratch_file_may_fail(fault, stride, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    source = heavy_models.write(tmp_path, chain_past_the_budget)
    assert run("inject", fault, stride, "default", source, "out.onnx", folder=tmp_path) > 0


def test_a_full_disk_under_the_tiles_is_named_and_a_missing_folder_does_no_harm(tmp_path):
    source = heavy_models.write(tmp_path, heavy_models.lm_head, words=8200)

    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20 << 20, 20 << 20))

    def written(folder, **options):
        done = judge.run(source, tmp_path / "out.onnx", env={"TMPDIR": str(folder)}, **options)
        return done.stderr if done.returncode else (tmp_path / "out.onnx.data").read_bytes()

    message = written(tmp_path, status=1, preexec_fn=limit_files)
    assert f"cannot write the scratch file in {tmp_path}: File too large" in message
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.onnx", "weights.bin"]
    assert written(tmp_path / "missing") == written(tmp_path)


def test_a_file_system_may_lack_fsync_links_and_locks(folder):
    assert (
        run("inject", "unsupported", 1, "none", "outside.onnx", "outside.onnx", folder=folder) == 0
    )


def test_each_allocation_may_fail(folder):
    assert run("inject", "memory", 1, "mine.ini", "outside.onnx", "old.onnx", folder=folder) > 0


def test_each_allocation_may_fail_while_a_pipeline_loads(tmp_path):
    (tmp_path / "mine.ini").write_text(PIPELINE.replace("default", "minimal"))
    assert run("inject", "memory", judge.STRIDE, "mine.ini", folder=tmp_path) > 0


@pytest.mark.parametrize(
    "case", CASES[::CASE_STRIDE], ids=lambda case: f"{case.parent.name}/{case.stem}"
)
def test_each_allocation_of_a_pass_may_fail(case, tmp_path):
    judge.save(onnx.parser.parse_model(case.read_text()), tmp_path / "in.onnx")
    assert run("inject", "memory", 1, "onnxruntime", "in.onnx", "out.onnx", folder=tmp_path) > 0


def test_two_threads_write_what_one_does(folder):
    paths = [folder / "inside.onnx", folder / "outside.onnx"]
    for index, case in enumerate(CASES[:: judge.STRIDE]):
        paths.append(
            judge.save(onnx.parser.parse_model(case.read_text()), folder / f"{index}.onnx")
        )
    assert run("threads", "onnxruntime", *paths, folder=folder) == len(paths)
