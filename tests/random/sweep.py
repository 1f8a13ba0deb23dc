#!/usr/bin/env python3
"""Optimize random models, and judge each result by onnx.checker and onnxruntime.

The status is 1 if there is a finding.
"""

import argparse
import re
import shlex
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
import judge
import optimizers
from generate import generate
from shrink import as_case, shrink
from trial import Outcome, trial

BATCH = 250


def save_case(path, sample, optimize, finding):
    small = shrink(sample, optimize, finding[0])
    outcome = trial(small, optimize)
    why = f"{': '.join(outcome.finding or finding)[:200]}; after {', '.join(sorted(outcome.fired))}"
    path.write_text(as_case(small, why), encoding="utf-8")


def try_seeds(seeds, arguments):
    if arguments.library:
        optimize = optimizers.Library(arguments.library)
    else:
        optimize = partial(optimizers.by_command, more_flags=arguments.flags)
    outcomes = {}
    for seed in seeds:
        try:
            sample = generate(seed)
        except Exception as error:
            outcomes[seed] = Outcome(finding=("the generator failed", repr(error)))
            continue
        outcomes[seed] = trial(sample, optimize)
        if arguments.cases and (finding := outcomes[seed].finding):
            save_case(arguments.cases / f"seed-{seed}.onnxtxt", sample, optimize, finding)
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


def try_safely(seeds, arguments):
    """A crash is traced to its seed, and ends nothing else."""
    if outcomes := in_child(try_seeds, seeds, arguments):
        return outcomes
    if half := len(seeds) // 2:
        return try_safely(seeds[:half], arguments) | try_safely(seeds[half:], arguments)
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
    parser.add_argument("--cases", type=Path, help="a folder for the findings, shrunk to cases")
    parser.add_argument("--all-fire", action="store_true", help="fail if a pass never fires")
    parser.add_argument("--verbose", action="store_true", help="say why a model is unusable")
    way = parser.add_mutually_exclusive_group()
    way.add_argument("--library", help="a libonnxpare.so, to run in place of $ONNXPARE")
    way.add_argument("--flags", type=shlex.split, default=[], help="more flags for $ONNXPARE")
    return parser.parse_args()


def tell(seed, kind, detail):
    print(f"seed {seed}: {kind}: {' '.join(detail.split())[:300]}", flush=True)


def batches(seeds, wants_more):
    """The seeds, and then up to three times as many more for as long as those are wanted."""
    for start in range(0, len(seeds), BATCH):
        yield seeds[start : start + BATCH]
    for start in range(seeds.stop, seeds.stop + 3 * len(seeds), BATCH):
        if wants_more():
            yield range(start, start + BATCH)


def main():
    arguments = parse_arguments()
    seeds = range(arguments.first, arguments.first + arguments.count)
    if arguments.cases:
        arguments.cases.mkdir(parents=True, exist_ok=True)

    models = runs = findings = 0
    fired = Counter(dict.fromkeys(sorted(pipeline_passes()), 0))
    tried = 0
    for batch in batches(seeds, lambda: arguments.all_fire and 0 in fired.values()):
        tried += len(batch)
        for seed, outcome in try_safely(batch, arguments).items():
            fired.update(outcome.fired)
            models += outcome.runs > 0
            runs += outcome.runs
            if outcome.finding:
                findings += 1
                tell(seed, *outcome.finding)
            elif outcome.unusable and arguments.verbose:
                tell(seed, "unusable", outcome.unusable)

    print(f"{tried} seeds, {models} models, {runs} runs compared, {findings} findings")
    rarest = ", ".join(f"{name} {count}" for name, count in fired.most_common()[:-11:-1])
    print(f"models in which the rarest of {len(fired)} passes fired: {rarest}")
    return 1 if findings or (arguments.all_fire and 0 in fired.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
