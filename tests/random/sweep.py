#!/usr/bin/env python3
"""Optimize random models, and judge each result by onnx.checker and onnxruntime.

The status is 1 if there is a finding, or if a pass of the pipelines never fired.
"""

import argparse
import re
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
import optimizers
from shrink import as_case, shrink
from trial import Outcome, trial

import judge
from generate import generate

BATCH = 250


def try_seeds(seeds, library, folder):
    optimize = optimizers.Library(library) if library else optimizers.by_command
    outcomes = {}
    for seed in seeds:
        sample = generate(seed)
        outcomes[seed] = trial(sample, optimize)
        if folder and outcomes[seed].finding:
            small = shrink(sample, optimize, outcomes[seed].finding[0])
            outcome = trial(small, optimize)
            why = f"{sorted(outcome.fired)} {': '.join(outcome.finding)}"
            (folder / f"seed-{seed}.onnxtxt").write_text(as_case(small, why), encoding="utf-8")
    return outcomes


def try_original(seed):
    return trial(generate(seed), lambda data, flags: (data, set()))


def in_child(function, *arguments):
    """The function's result, or None if its process dies."""
    try:
        with ProcessPoolExecutor(1) as child:
            return child.submit(function, *arguments).result()
    except BrokenProcessPool:
        return None


def try_safely(seeds, *arguments):
    """A crash is traced to its seed, and ends nothing else."""
    if outcomes := in_child(try_seeds, seeds, *arguments):
        return outcomes
    if half := len(seeds) // 2:
        return try_safely(seeds[:half], *arguments) | try_safely(seeds[half:], *arguments)
    if in_child(try_original, seeds[0]):
        return {seeds[0]: Outcome(finding=("crash", "the process died"))}
    return {seeds[0]: Outcome(unusable="onnxruntime dies on the original")}


def pipeline_passes():
    text = judge.run("--print-pipeline", "--pipeline", "onnxruntime").stdout
    return {*re.findall(r"^pass = (\S+)", text, re.MULTILINE), "inline-functions"}


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, help="how many seeds to try")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--library", help="a libonnxpare.so, to run in place of $ONNXPARE")
    parser.add_argument("--cases", type=Path, help="a folder for the findings, shrunk to cases")
    parser.add_argument("--verbose", action="store_true", help="say why a model was unusable")
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    seeds = range(arguments.first, arguments.first + arguments.count, judge.STRIDE)
    if arguments.cases:
        arguments.cases.mkdir(parents=True, exist_ok=True)

    totals, fired = Counter(), Counter(dict.fromkeys(sorted(pipeline_passes()), 0))
    for start in range(0, len(seeds), BATCH):
        outcomes = try_safely(seeds[start : start + BATCH], arguments.library, arguments.cases)
        for seed, outcome in outcomes.items():
            fired.update(outcome.fired)
            totals.update(models=outcome.runs > 0, runs=outcome.runs, found=bool(outcome.finding))
            note = outcome.finding or (
                arguments.verbose and outcome.unusable and ("unusable", outcome.unusable)
            )
            if note:
                print(f"seed {seed}: {note[0]}: {' '.join(note[1].split())[:300]}", flush=True)

    print(f"{len(seeds)} seeds, {totals['models']} models, {totals['runs']} runs compared")
    print("fired least:", ", ".join(f"{name} {n}" for name, n in fired.most_common()[:-11:-1]))
    print(f"{totals['found']} findings")
    some_never_fired = judge.STRIDE == 1 and 0 in fired.values()
    return 1 if totals["found"] or some_never_fired else 0


if __name__ == "__main__":
    sys.exit(main())
