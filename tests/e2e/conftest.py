"""Fixtures for the end-to-end tests. Plain helpers are in judge.py."""

import signal

import pytest

import judge

# A shell's background jobs ignore SIGINT, and the command under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def source(tmp_path):
    """The path of a test's input model, which `optimize` writes."""
    return tmp_path / "in.onnx"


@pytest.fixture
def target(tmp_path):
    """The path of a test's output model."""
    return tmp_path / "out.onnx"


@pytest.fixture
def optimize(source, target):
    """optimize(model, *flags) takes text or a ModelProto from `source` to `target`, and loads it."""

    def run(model, *flags):
        judge.run(judge.save(model, source), target, "-q", *flags)
        return judge.load(target)

    return run
