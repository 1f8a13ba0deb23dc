#!/usr/bin/env python3
"""Hold the largest and the oddest models to their limits of time and memory.

The binary is $ONNXPARE. Time is processor time, the least of --repeat runs. The exit status is 1
if a model is past a limit, keeps too many nodes, or computes something else.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
import heavy_models as models
import judge
import peers
from bench import print_heading, print_row
from llama import llama


@dataclass
class Case:
    build: Callable
    nodes: int  # the most that may be left
    megabytes: int
    copies: float | None = None  # the most time, in units of copying the weights
    flags: tuple = ()


CASES = [
    Case(models.lm_head, 1, 128, copies=6),
    Case(models.joined_experts, 1, 128),
    Case(models.permuted_weights, 200, 128, copies=8),
    Case(models.unmerged_lora, 200, 128),
    Case(models.weight_norm, 200, 128),
    Case(models.mask_in_each_layer, 480, 64),
    Case(models.growing_list, 6002, 64),
    Case(models.shifts_before_a_layer, 1, 64),
    Case(models.forest, 1, 192),
    Case(llama, 1100, 128, copies=4),
    Case(llama, 800, 128, copies=4, flags=("--opset", "23")),
]


@dataclass(order=True)
class Cost:
    seconds: float
    elapsed: float
    megabytes: float


def cost(folder, repeat, *command):
    """Of a command that writes out.* in the folder. None if it fails."""
    costs = []
    for _ in range(repeat):
        for output in folder.glob("out.*"):
            output.unlink()
        start = time.perf_counter()
        if subprocess.run(["time", "-f%U %S %M", "-o", "cost", *command], cwd=folder).returncode:
            return None
        elapsed = time.perf_counter() - start
        user, system, kilobytes = map(float, (folder / "cost").read_text().split())
        costs.append(Cost(user + system, elapsed, kilobytes / 1024))
    return min(costs)


def is_right(source, target):
    feeds = judge.random_feeds(source)
    want, got = (judge.session(model).run(None, feeds)[0] for model in (source, target))
    return np.allclose(got, want, rtol=0, atol=1e-2 * np.abs(want).max())


def verdict(case, folder, ours, copy):
    if judge.count(folder / "out.onnx") > case.nodes:
        return "too many nodes"
    if not is_right(folder / "model.onnx", folder / "out.onnx"):
        return "wrong"
    if ours.megabytes > case.megabytes:
        return "too much memory"
    return "too slow" if case.copies and ours.seconds > case.copies * copy.seconds else "good"


def print_cost(name, tool, spent, nodes="", result=""):
    if spent:
        figures = f"{spent.seconds:.2f}", f"{spent.elapsed:.2f}", f"{spent.megabytes:.0f}"
        print_row(name, tool, *figures, nodes, result)
    else:
        print_row(name, tool, "", "", "", "", "fails")


def try_case(case, folder, options):
    name = " ".join([case.build.__name__, *case.flags])
    source, target = models.write(folder, case.build), folder / "out.onnx"
    copy = cost(folder, options.repeat, "cp", "--reflink=never", "weights.bin", "out.bin")
    print_cost(name, "cp", copy)
    ours = cost(folder, options.repeat, judge.ONNXPARE, "-q", source, target, *case.flags)
    result = ours and verdict(case, folder, ours, copy)
    print_cost(name, "onnxpare", ours, ours and judge.count(target), result)

    for peer in peers.PEERS if options.peers and not case.flags else ():
        command = [options.peers.absolute(), peers.__file__, peer, source, target, "out.data"]
        theirs = cost(folder, 1, *command)
        print_cost(name, peer, theirs, theirs and judge.count(target))
    return result == "good"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="of the models; by default all")
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("--peers", metavar="PYTHON", type=Path, help="a Python that has the peers")
    options = parser.parse_args()
    unknown = set(options.names) - {case.build.__name__ for case in CASES}
    if unknown:
        parser.error(f"there is no model {', '.join(sorted(unknown))}")

    print_heading("Model", "Tool", "Processor, s", "Elapsed, s", "MB", "Nodes", "Result")
    results = []
    for case in CASES:
        if case.build.__name__ in options.names or not options.names:
            with tempfile.TemporaryDirectory() as folder:
                results.append(try_case(case, Path(folder), options))
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
