"""The package as users meet it: its command, a vendor's wheel, and the snippets of the manual."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import judge
from samples import layers

RUN_PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--no-cache-dir", "-q"]


def python(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)


def test_the_command_finds_onnxruntime_and_keeps_its_exit_status():
    import onnxruntime

    done = python("-m", "onnxpare", judge.save(layers(), "in.onnx"), "out.onnx", "--model-check")
    assert f"passed in ONNX Runtime {onnxruntime.__version__}" in done.stderr
    assert python("-m", "onnxpare", "--no-such-flag").returncode == 2


def test_an_installed_wheel_adds_its_plugin_and_its_pipeline(monkeypatch):
    shutil.copytree(judge.ROOT / "docs/examples/vendor-wheel", "source")
    offline = ["--no-build-isolation", "--no-deps", "--no-index"]
    subprocess.run([*RUN_PIP, "install", *offline, "--target", "site", "./source"], check=True)
    judge.save(layers(), "in.onnx")
    script = "import onnxpare; onnxpare.optimize('in.onnx', 'python.onnx', pipeline='acme-npu')"
    assert 'no pipeline "acme-npu"' in python("-c", script).stderr

    monkeypatch.setenv("PYTHONPATH", f"{os.environ['PYTHONPATH']}:site")
    python("-c", script, check=True)
    python("-m", "onnxpare", "in.onnx", "command.onnx", "--pipeline", "acme-npu", check=True)
    assert judge.operators("python.onnx") == {"Conv": 1, "Swish": 1}
    assert Path("python.onnx").read_bytes() == Path("command.onnx").read_bytes()
    judge.assert_equivalent("in.onnx", "python.onnx")


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/migrating.md"])
def test_the_snippets_of_a_page_run_without_a_warning(page, caplog):
    text = (judge.ROOT / page).read_text()
    snippets = re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    judge.save(layers(), "model.onnx")
    exec("\n".join(snippets), {})
    assert caplog.messages == []
    assert judge.count("out.onnx") < judge.count("model.onnx")
