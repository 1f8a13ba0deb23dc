#!/usr/bin/env python3
"""Optimize real models and judge the results.

usage: check.py [--count] FOLDER [NAME...] [-- FLAG...]

FOLDER holds NAME.onnx and its inputs NAME.feedsN.npz, as export_models.py and download_models.py
write them. The command is $ONNXPARE, and FLAGs go to it. Each model gets a line: nodes before and
after, seconds, whether onnx.checker accepts the result, whether onnxruntime gives equal outputs
at every feed, and whether a second run leaves the bytes alone. --count stops after the seconds.
"""

import argparse
import filecmp
import sys
import tempfile
import time
from pathlib import Path

import onnx

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
import judge


def check_valid(source, target, flags):
    onnx.checker.check_model(target)


def check_equal(source, target, flags):
    feeds = judge.stored_feeds(source)
    assert feeds, "the model has no feeds"
    original, optimized = judge.session(source), judge.session(target)
    for number, feed in enumerate(feeds):
        same = judge.same(original.run(None, feed), optimized.run(None, feed))
        assert same, f"other outputs at feed {number}"


def check_settled(source, target, flags):
    again = target.parent / "again" / target.name
    again.parent.mkdir()
    judge.run(target, again, "-q", *flags)
    assert filecmp.cmp(target, again, shallow=False), "a second run changes the output"


CHECKS = {"valid": check_valid, "equal": check_equal, "settled": check_settled}


def report(source, target, flags, checks):
    """Print the model's line. Return its nodes before and after, and whether all is well."""
    start = time.perf_counter()
    done = judge.run(source, target, "-q", *flags, status=None)
    seconds = time.perf_counter() - start
    before = judge.count(source)
    if done.returncode:
        print(f"{source.stem:26} FAILED with status {done.returncode}: {done.stderr.strip()}")
        return before, before, False
    after, verdicts, good = judge.count(target), [], True
    for name, check in checks.items():
        try:
            check(source, target, flags)
            verdicts.append(name)
        except Exception as error:
            verdicts.append(f"NOT {name.upper()} ({' '.join(str(error).split())[:300]})")
            good = False
    print(f"{source.stem:26} {before:6} -> {after:6} {seconds:7.3f} s ", *verdicts, flush=True)
    return before, after, good


def main(argv):
    split = argv.index("--") if "--" in argv else len(argv)
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--count", action="store_true")
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    options = parser.parse_args(argv[:split])
    rows = []
    for source in judge.stored_models(options.folder, options.names):
        with tempfile.TemporaryDirectory() as work:
            checks = {} if options.count else CHECKS
            rows.append(report(source, Path(work, "out.onnx"), argv[split + 1 :], checks))
    before, after, good = map(sum, zip(*rows))
    print(f"{'total':26} {before:6} -> {after:6}; {good} passed, {len(rows) - good} failed")
    return int(good < len(rows))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
