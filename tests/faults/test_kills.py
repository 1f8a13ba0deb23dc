"""A model never meets other weights, wherever a save is killed or another one comes between."""

import itertools
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import onnx
import pytest
from onnx import numpy_helper

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
import judge
import models

INJECT = judge.ONNXPARE.parent / "tests/faults/inject"


def variant(number):
    """A model whose weights fit every other variant's, but differ from them and lie elsewhere."""
    model = models.weighted(size=512)
    for weight in model.graph.initializer:
        weight.CopyFrom(
            numpy_helper.from_array(numpy_helper.to_array(weight) + number, weight.name)
        )
    order = list(model.graph.initializer)
    del model.graph.initializer[:]
    model.graph.initializer.extend(order[number:] + order[:number])
    return model


def store(model, path):
    models.save_external(model, path, location=f"{path.name}.data")


def start(fault, call, source, folder):
    command = [INJECT, fault, str(call), "default", source, "out.onnx"]
    return subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True)


def data_file(path):
    entries = judge.load(path).graph.initializer[0].external_data
    return path.parent / next(entry.value for entry in entries if entry.key == "location")


def state_of(path, old, new):
    """Which model is there. One that lacks its data must be the new one, and easy to mend."""
    is_whole = data_file(path).exists()
    if not is_whole:
        assert "give its .data file this name" in judge.run(path, status=1).stderr
        path.with_name("out.onnx.data").rename(data_file(path))
    found = models.weights(path)
    assert found == new or (is_whole and found == old)
    return "missing data" if not is_whole else "new" if found == new else "old"


@pytest.mark.parametrize("source", ["out.onnx", "in.onnx"])
def test_a_kill_at_each_call_leaves_a_model_with_its_own_weights(source, tmp_path):
    before, work = tmp_path / "before", tmp_path / "work"
    before.mkdir()
    old = variant(0)
    # The pipeline removes this weight, so that the others move in the data file.
    unused = onnx.TensorProto()
    unused.CopyFrom(old.graph.initializer[1])
    unused.name = "unused"
    old.graph.initializer.insert(0, unused)
    store(old, before / "out.onnx")
    store(variant(1), before / "in.onnx")
    new = models.weights(variant(1 if source == "in.onnx" else 0))

    states = []
    for call in itertools.count():
        shutil.rmtree(work, ignore_errors=True)
        shutil.copytree(before, work)
        with start("kill", call, source, work) as process:
            status = process.wait()
        states.append(state_of(work / "out.onnx", models.weights(old), new))
        if status == 0:
            break
        assert status == -signal.SIGKILL
        # What the kill has left behind does not hinder the next run.
        models.copy(work / "out.onnx", work / "out.onnx")
        assert data_file(work / "out.onnx").name == "out.onnx.data"
    assert [state for state, _ in itertools.groupby(states)] == [
        "old",
        "new",
        "missing data",
        "new",
    ]


def has_stopped(process):
    event = os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
    return event.si_code == os.CLD_STOPPED


def wait_until_done_or_locked_out(process):
    """The kernel lists those who wait for a lock. Where it does not, a second is ample."""
    locks = Path("/proc/locks")
    for _ in range(500):
        lines = locks.read_text().splitlines() if locks.exists() else []
        is_waiting = any({"->", str(process.pid)} <= set(line.split()) for line in lines)
        if is_waiting or process.poll() is not None:
            return
        time.sleep(0.002)


@pytest.mark.parametrize("first", ["one.onnx", "out.onnx"])
def test_a_second_run_on_one_output_may_come_at_each_call(first, tmp_path):
    wanted = [models.weights(variant(1 if first == "one.onnx" else 0)), models.weights(variant(2))]
    store(variant(1), tmp_path / "one.onnx")
    store(variant(2), tmp_path / "two.onnx")
    winners = set()
    for call in itertools.count():
        for path in tmp_path.glob("out.*"):
            path.unlink()
        store(variant(0), tmp_path / "out.onnx")
        with start("stop", call, first, tmp_path) as held:
            if not has_stopped(held):
                break
            command = [judge.ONNXPARE, "two.onnx", "out.onnx", "-q", "--pipeline", "none"]
            with subprocess.Popen(command, cwd=tmp_path) as second:
                try:
                    wait_until_done_or_locked_out(second)
                finally:
                    held.send_signal(signal.SIGCONT)
            assert second.returncode == 0
            assert held.wait() == 0 or "replaced while it was in use" in held.stderr.read()
        winners.add(wanted.index(models.weights(tmp_path / "out.onnx")))
        assert not list(tmp_path.glob(".*"))
    assert 1 in winners
