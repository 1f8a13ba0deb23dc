#!/usr/bin/env python3
"""Edit real models and judge the results.

usage: check_edits.py FOLDER [NAME...]

FOLDER is as for check.py. Each model is pinned to the shapes of its first feed, converted to
float16, raised to opset 23, and put through --model-check. An edited model must satisfy
onnx.checker and give the original's outputs in onnxruntime.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
import judge

HALF_TOLERANCE = 2e-2


def edited(source, target, *flags):
    judge.run(source, target, "-q", *flags)
    onnx.checker.check_model(target, full_check=True)
    return judge.session(target)


def check_pinned(source, target, runs):
    feeds, want = runs[0]
    shapes = [f"{name}:{','.join(map(str, array.shape))}" for name, array in feeds.items()]
    got = edited(source, target, "--input-shapes", *shapes).run(None, feeds)
    assert judge.same(want, got), "other outputs"
    left = sum(judge.operators(target)[name] for name in ("Shape", "Size"))
    assert left == 0, f"{left} nodes still read a shape"
    return f"{judge.count(target)} nodes"


def check_half(source, target, runs):
    session = edited(source, target, "--dtype", "fp16")
    errors = [0.0]
    for feeds, want in runs:
        got = session.run(None, judge.retyped(feeds, np.float32, np.float16))
        got, want = (judge.retyped(each, np.float16, np.float32) for each in (got, want))
        for expected, found in zip(want, got):
            if isinstance(expected, np.ndarray) and expected.dtype == np.float32:
                errors.append(np.abs(expected - found).max() / np.abs(expected).max())
        assert judge.same(want, got, HALF_TOLERANCE), f"other outputs, by {max(errors):.2g}"
    casts = judge.operators(target)["Cast"]
    return f"{casts} Casts, largest error {max(errors):.2g} of the largest output"


def check_opset(source, target, runs):
    session = edited(source, target, "--opset", 23)
    assert all(judge.same(want, session.run(None, feeds)) for feeds, want in runs), "other outputs"
    return f"{judge.count(target)} nodes"


def check_own_check(source, target, runs):
    notes = judge.run(source, "--model-check").stderr.splitlines()
    return next(note for note in notes if "passed" in note).split(": ")[-1]


CHECKS = {
    "--input-shapes": check_pinned,
    "--dtype fp16": check_half,
    "--opset 23": check_opset,
    "--model-check": check_own_check,
}


def rounded(array):
    """Numbers that float16 holds exactly, so that a converted model gets the same inputs."""
    return array.astype(np.float16).astype(np.float32) if array.dtype == np.float32 else array


def count_failures(source, target):
    original = judge.session(source)
    runs = []
    for stored in judge.stored_feeds(source):
        feeds = {name: rounded(array) for name, array in stored.items()}
        runs.append((feeds, original.run(None, feeds)))
    failures = 0
    for name, check in CHECKS.items():
        try:
            result = check(source, target, runs)
        except Exception as error:
            result = f"FAILED: {' '.join(str(error).split())[:500]}"
            failures += 1
        print(f"{source.stem:26} {name:15} {result}", flush=True)
    return failures


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    options = parser.parse_args()
    failures = 0
    for source in judge.stored_models(options.folder, options.names):
        with tempfile.TemporaryDirectory() as work:
            failures += count_failures(source, Path(work, "out.onnx"))
    print(f"{failures} failed")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
