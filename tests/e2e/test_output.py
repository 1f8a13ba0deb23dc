"""Where the model goes: the standard output, and files whose names promise another form."""

import json
import signal
import subprocess

import pytest

import judge
import models

MODEL = "g (float[n] x) => (float[n] y) { a = Identity(x)  y = Relu(a) }"


def run(*arguments, stdout=subprocess.PIPE, **options):
    command = [judge.ONNXPARE, *arguments]
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, **options)


@pytest.mark.parametrize("name", ["-", "/dev/stdout", "/dev/fd/1"])
def test_the_standard_output_gets_the_model_and_nothing_else(name, source, target, tmp_path):
    judge.run(judge.save(MODEL, source), target)
    done = run(source, name, "--verbose", "--report", "report.json", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, target.read_bytes())
    assert b"1. eliminate-identity" in done.stderr
    assert b"Nodes" in done.stderr
    assert json.loads((tmp_path / "report.json").read_text())["after"]["bytes"] == len(done.stdout)
    assert not (tmp_path / "-").exists()


@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_a_redirected_standard_output_is_written_to_as_it_is(name, source, target):
    models.save_external(models.weighted(size=50_000), source)
    with target.open("w+b") as file:
        assert run(source, name, "--pipeline", "none", stdout=file).returncode == 0
        file.seek(0)
        assert file.read() == target.read_bytes()
    assert models.weights(judge.load(target)) == models.weights(source)


def test_the_standard_output_may_not_lead_into_the_input(source):
    before = judge.save(MODEL, source).read_bytes()
    with source.open("ab") as file:
        assert b"leads into the input" in run(source, "-", stdout=file).stderr
    assert source.read_bytes() == before


def test_the_standard_output_has_no_external_data(source):
    done = run(judge.save(models.weighted(), source), "-", "--save-as-external-data")
    assert (done.returncode, done.stdout) == (1, b"")
    assert b"needs a regular file" in done.stderr


def test_a_reader_that_leaves_ends_the_command_by_sigpipe(source):
    command = [judge.ONNXPARE, judge.save(models.weighted(size=500_000), source), "-", "-q"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdout.close()
    assert process.returncode == -signal.SIGPIPE


@pytest.mark.parametrize("ending", [".json", ".onnxtxt", ".ort", ".ORT", ".onnx", ".pb"])
def test_a_name_that_promises_another_form_gets_a_warning(ending, source, target):
    message = judge.run(judge.save(MODEL, source), target.with_suffix(ending), "-q").stderr
    assert ("binary form" in message) == (ending not in (".onnx", ".pb"))
