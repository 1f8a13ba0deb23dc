"""Lays the package out as its wheel does, with links into the build tree, and imports it from there."""

import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
import judge

SITE = tempfile.TemporaryDirectory()
package = Path(SITE.name, "onnxpare")
shutil.copytree(judge.ROOT / "python/onnxpare", package, ignore=shutil.ignore_patterns("installed"))
(package / "installed").mkdir()
(package / "installed/bin").symlink_to(judge.ONNXPARE.parent)
(package / "installed/lib").symlink_to(judge.ONNXPARE.parent / ".libs")
(package / "installed/include").symlink_to(judge.ROOT / "include")
sys.path.insert(0, SITE.name)
os.environ["PYTHONPATH"] = SITE.name

# The package must find the library in the wheel of onnxruntime by itself.
os.environ.pop("ONNXPARE_ONNXRUNTIME", None)
# A shell's background jobs ignore SIGINT.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_unconfigure():
    SITE.cleanup()


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
