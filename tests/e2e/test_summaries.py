"""What the command shows and reports: tables, JSON, CSV, colour, and names that are not plain."""

import csv
import json
import os
import pty
import re
import subprocess

import pytest

import judge

BRANCHING = """
g (float[n, 4] x, bool c) => (float[n, 2] y, float[n, 2] z) {
    a = Identity(x)
    b = If(c) <then_branch = t () => (float[n, 4] p) { p = Relu(a) },
               else_branch = e () => (float[n, 4] q) { q = Neg(a) }>
    y, z = Split<axis = 1>(b)
}"""
ODD_NAME = '=1+1,"\x1b[2J\n\u202eé😀'


def rows(text):
    return [line.split() for line in text.splitlines()]


def on_terminal(*arguments, **env):
    """What the command writes to a terminal. That must fit in the terminal's buffer."""
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | env
    subprocess.run([judge.ONNXPARE, *arguments], stdout=theirs, stderr=theirs, env=env, check=True)
    shown = b""
    while b"Time" not in shown:
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    return shown


@pytest.fixture
def odd(source):
    """A model whose operator and node have a name with control characters and a stray byte."""
    model = judge.parse("g (float[1] x) => (float[1] y) { y = com.acme.Op(x) }")
    model.opset_import.add(domain="com.acme", version=1)
    model.graph.node[0].op_type = model.graph.node[0].name = ODD_NAME + "STRAY"
    source.write_bytes(model.SerializeToString().replace(b"STRAY", b"\xffTRAY"))
    return source


def test_the_summary_counts_operators_nodes_size_and_passes(source, target):
    table = rows(judge.run(judge.save(BRANCHING, source), target).stdout)
    assert table[0] == ["Before", "After"]
    assert ["Identity", "1", "0"] in table
    assert ["Relu", "1", "1"] in table
    assert ["Nodes", "5", "4"] in table
    assert ["Size", str(source.stat().st_size), "B", str(target.stat().st_size), "B"] in table
    assert ["eliminate-identity", "1"] in table
    assert table[-1][0] == "Time:"


def test_quiet_prints_nothing(source, target):
    done = judge.run(judge.save(BRANCHING, source), target, "-q")
    assert done.stdout + done.stderr == ""


def test_the_report_agrees_with_the_files(source, target, tmp_path):
    judge.run(judge.save(BRANCHING, source), target, "-q", "--report", tmp_path / "r.json")
    report = json.loads((tmp_path / "r.json").read_text())
    for key, path in [("before", source), ("after", target)]:
        assert report[key] == {
            "path": str(path),
            "bytes": path.stat().st_size,
            "nodes": judge.count(path),
            "initializers": 0,
            "operators": judge.operators(path),
        }
    assert report["passes"]["eliminate-identity"] == 1
    assert report["rewrites"] == sum(report["passes"].values())


def test_a_report_never_overwrites_the_new_model(source, tmp_path):
    judge.run(judge.save(BRANCHING, source), "new", "--report", "./new", cwd=tmp_path, status=2)
    judge.assert_equivalent(source, tmp_path / "new")


def test_a_report_that_cannot_be_written_is_an_error(source):
    done = judge.run(judge.save(BRANCHING, source), "--report", "/dev/full", status=1)
    assert "cannot write /dev/full: No space left" in done.stderr


def test_inspect_shows_models_side_by_side(optimize, source, target):
    optimize(BRANCHING)
    table = rows(judge.run("--inspect", source.name, target.name, cwd=source.parent).stdout)
    assert table[0] == [source.name, target.name]
    assert ["Opset", "17", "17"] in table
    assert ["Input", "x", "float[n,", "4]", "float[n,", "4]"] in table
    assert ["Identity", "1", "0"] in table
    assert judge.count(target) == 4


def test_dump_to_disk_lists_each_output_with_its_inferred_shape(source):
    for _ in range(2):
        judge.run(judge.save(BRANCHING, source), "--inspect", "--dump-to-disk", cwd=source.parent)
    with (source.parent / "in.onnx_model_info.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [
            ["NodeName", "OpType", "OutputDtype", "OutputShape"],
            ["a", "Identity", "float", "[n, 4]"],
            ["b", "If", "float", "[n, 4]"],
            ["y", "Split", "float", "[n, 2]"],
            ["", "", "float", "[n, 2]"],
            ["p", "Relu", "float", "[n, 4]"],
            ["q", "Neg", "float", "[n, 4]"],
        ]


def test_names_stay_text_on_the_terminal_and_in_the_csv(odd):
    shown = r'=1+1,"\x1b[2J\x0a\xe2\x80\xaeé😀\xffTRAY'
    done = judge.run(odd, "--inspect", "--dump-to-disk", cwd=odd.parent, encoding="utf-8")
    assert f"com.acme::{shown} " in done.stdout
    with (odd.parent / "in.onnx_model_info.csv").open(newline="", encoding="utf-8") as file:
        assert list(csv.reader(file))[1][:2] == [f"'{shown}", f"com.acme::{shown}"]


def test_names_stay_text_in_the_report(odd, tmp_path):
    judge.run(odd, "--report", tmp_path / "r.json")
    report = json.loads((tmp_path / "r.json").read_bytes())
    assert report["after"]["operators"] == {f"com.acme::{ODD_NAME}\\xffTRAY": 1}
    assert report["after"]["path"] is None


def test_names_stay_text_in_errors():
    assert r"a\x1b[2Jb" in judge.run("a\x1b[2Jb", status=1).stderr


def test_colour_is_only_for_a_terminal_without_no_color(source, target):
    judge.save(BRANCHING, source)
    assert b"\x1b[32m" in on_terminal(source, target)
    assert b"\x1b" not in on_terminal(source, target, NO_COLOR="1")
    assert "\x1b" not in judge.run(source, target).stdout


def test_a_long_run_shows_progress_only_on_a_terminal(source, target):
    flags = "--plugin-dir", judge.TEST_PLUGINS, "--enable", "slow-pass"
    shown = on_terminal(judge.save(BRANCHING, source), target, *flags)
    assert re.search(rb"\r\x1b\[K\w+: \d+ rewrites, [\d.]+ s\r\x1b\[K", shown)
    assert judge.run(source, target, *flags).stderr == ""


def test_inspect_does_not_read_a_terabyte_of_weights(source):
    model = judge.parse("g (float[1] x) => (float[?] y) { y = Add(x, w) }")
    weight = model.graph.initializer.add(name="w", data_type=1, dims=[2**38], data_location=1)
    weight.external_data.add(key="location", value="weights")
    with source.with_name("weights").open("wb") as sparse:
        sparse.truncate(2**40)
    assert ["Add", "1"] in rows(judge.run("--inspect", judge.save(model, source)).stdout)
    source.with_name("weights").unlink()
