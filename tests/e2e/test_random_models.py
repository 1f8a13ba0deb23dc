"""A slice of the random models of tests/random, and proof that the sweep can find a fault."""

import shlex
import subprocess
import sys

import judge

SWEEP = judge.ROOT / "tests/random/sweep.py"
RUN_CASES = judge.ROOT / "tests/cases/run_cases.py"
SEEDS = 500


def python(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)


def test_every_pass_fires_and_no_result_is_wrong():
    done = python(SWEEP, SEEDS // judge.STRIDE, *["--all-fire"] * (judge.STRIDE == 1))
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_wrong_pass_is_found_and_shrunk_to_a_case(tmp_path):
    flags = ["--plugin-dir", str(judge.TEST_PLUGINS), "--enable", "wrong-sigmoid"]
    options = ["--cases", tmp_path, f"--flags={shlex.join(flags)}"]
    sweeps = (python(SWEEP, 20, "--first", first, *options) for first in range(0, SEEDS, 20))
    assert any(": wrong: " in done.stdout and done.returncode == 1 for done in sweeps)
    case = min(tmp_path.iterdir())
    assert judge.count(judge.parse(case.read_text(encoding="utf-8"))) <= 3

    command = [RUN_CASES, case, "--", judge.ONNXPARE, "-q", "{in}", "{out}"]
    assert python(*command).returncode == 0
    assert python(*command, *flags).stdout.startswith("wrong: ")
