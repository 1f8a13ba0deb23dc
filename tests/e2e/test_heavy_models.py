"""Small forms of the heavy models of tests/bench. Reads, bytes and memory are counted, not time."""

import os
import pty
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

import judge

sys.path.insert(0, str(judge.ROOT / "tests/bench"))
import heavy_models as heavy
from llama import llama
from test_limits import IS_SANITIZED

# The kernel adds what a child has read and written to its parent's counts.
MEASURE = """
import resource, subprocess, sys
def counts():
    return [int(line.split()[1]) for line in open("/proc/self/io")][:3]
before = counts()
subprocess.run(sys.argv[1:], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(*(new - old for old, new in zip(before, counts())), peak)
"""


class Run:
    def __init__(self, folder: Path, build, *flags, **sizes):
        self.source, self.target = heavy.write(folder, build, **sizes), folder / "out.onnx"
        command = [judge.ONNXPARE, "-q", self.source, self.target, *flags]
        counts = subprocess.check_output([sys.executable, "-S", "-c", MEASURE, *command])
        self.bytes_read, self.bytes_written, self.reads, kilobytes = map(int, counts.split())
        self.megabytes = 0 if IS_SANITIZED else kilobytes / 1024
        self.weight_bytes = (folder / "weights.bin").stat().st_size
        self.operators = judge.operators(self.target)

    def assert_right(self, tolerance=1e-4):
        judge.assert_equivalent(self.source, self.target, tolerance=tolerance)


@pytest.mark.parametrize(
    ("build", "sizes"),
    [
        (heavy.lm_head, {"words": 70_001, "width": 512}),
        (heavy.lm_head, {"words": 16, "width": 500_000}),
        (heavy.joined_experts, {"experts": 5, "inner": 2048, "width": 4096}),
    ],
)
def test_a_transposition_reads_each_weight_at_most_twice(build, sizes, tmp_path):
    run = Run(tmp_path, build, **sizes)
    assert run.operators == {"MatMul": 1}
    assert run.bytes_read < 2.1 * run.weight_bytes
    assert run.reads < run.weight_bytes / 1024
    assert run.megabytes < 96
    run.assert_right(1e-2)


def shuffled_columns(b, rows, columns, times):
    weight = b.large(rows, columns)
    for _ in range(times):
        order = b.constant(b.random.permutation(columns))
        weight = b("Mul", b("Gather", weight, order, axis=1), b.small(columns))
    return b("Add", b.input([1]), weight)


@pytest.mark.parametrize(
    ("rows", "columns", "times"), [(2000, 500, 1), (1000, 4096, 1), (100, 3000, 3)]
)
def test_shuffled_columns_are_read_row_by_row(rows, columns, times, tmp_path):
    run = Run(tmp_path, shuffled_columns, rows=rows, columns=columns, times=times)
    assert run.operators == {"Add": 1}
    assert run.bytes_read < 4 * run.weight_bytes
    assert run.reads < run.weight_bytes / 1024
    run.assert_right(0)


def split_columns(b, parts):
    names = [b.name() for _ in range(parts)]
    b.graph.node.append(heavy.helper.make_node("Split", [b.large(256, 4096)], names, axis=1))
    return b("Max", b.input([1]), *names)


def test_a_narrow_slice_reads_only_its_own_columns(tmp_path):
    run = Run(tmp_path, split_columns, parts=32)
    assert "Split" not in run.operators
    assert run.bytes_read < 4 * run.weight_bytes
    run.assert_right(0)


def growing_table(b, steps, axis):
    part = (2, 2048) if axis == 0 else (2048, 2)
    table = b.large(*part)
    for step in range(steps):
        parts = [table, b.large(*part)]
        table = b("Concat", *(parts if step % 3 else parts[::-1]), axis=axis)
    return b("Add", b.input([1]), table)


@pytest.mark.parametrize("axis", [0, 1])
def test_a_table_that_grows_part_by_part_is_written_once(axis, tmp_path):
    run = Run(tmp_path, growing_table, steps=600, axis=axis)
    assert run.operators == {"Add": 1}
    assert run.bytes_written < 1.1 * run.weight_bytes
    assert run.megabytes < 16
    run.assert_right(0)


@pytest.mark.parametrize("build", [heavy.permuted_weights, heavy.unmerged_lora, heavy.weight_norm])
def test_folded_weights_do_not_stay_in_memory(build, tmp_path):
    run = Run(tmp_path, build, layers=8)
    assert sum(run.operators.values()) == 16
    assert run.megabytes < 28
    run.assert_right()


def test_weights_that_are_computed_at_once_keep_to_the_budget(tmp_path):
    run = Run(tmp_path, heavy.unmerged_lora, layers=48, width=500, rank=2)
    assert sum(run.operators.values()) == 96
    assert run.megabytes < 40
    run.assert_right()


def test_equal_masks_are_computed_once(tmp_path):
    run = Run(tmp_path, heavy.mask_in_each_layer, layers=40)
    assert run.operators == {"Add": 40, "Softmax": 40}
    assert run.bytes_written < 2 << 20
    assert run.megabytes < 20
    run.assert_right()


def test_a_growing_sequence_is_not_written_out_at_each_step(tmp_path):
    run = Run(tmp_path, heavy.growing_list, steps=2000)
    assert run.operators == {"Tanh": 2000, "SequenceConstruct": 1, "ConcatFromSequence": 1}
    assert run.megabytes < 32
    run.assert_right()


def test_a_chain_that_shrinks_settles_in_one_round(tmp_path):
    once = tmp_path / "once.ini"
    once.write_text(
        "[stage.simplify]\nrepeat = no\npass = fuse-input-affine\npass = infer-shapes\n"
    )
    run = Run(tmp_path, heavy.shifts_before_a_layer, "--pipeline", once)
    assert run.operators == {"Gemm": 1}
    run.assert_right()


def test_lists_of_attributes_take_little_memory(tmp_path):
    run = Run(tmp_path, heavy.forest, trees=1000)
    assert run.megabytes < 45
    assert judge.load(run.target).graph.node == judge.load(run.source).graph.node


def test_a_raw_export_of_a_llama_keeps_no_transposed_weight(tmp_path):
    run = Run(tmp_path, llama, layers=2, words=500, width=256, inner=512, heads=8, key_heads=2)
    graph = judge.load(run.target).graph
    weights = {tensor.name for tensor in graph.initializer}
    assert not any(n.op_type == "Transpose" and n.input[0] in weights for n in graph.node)
    run.assert_right(2e-2)


def test_a_long_save_shows_its_progress_on_a_terminal(tmp_path):
    """The save lasts, because nobody empties the pipe until it has been slow for long enough."""
    source = heavy.write(tmp_path, heavy.lm_head, words=1000, width=1000)
    ours, theirs = pty.openpty()
    command = [judge.ONNXPARE, source, "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs) as process:
        process.stdout.read(1)
        time.sleep(0.7)
        process.stdout.read()
    shown = os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert re.search(rb"\r\x1b\[Ksaving: \d of 2 MB, [\d.]+ s\r\x1b\[K", shown)
