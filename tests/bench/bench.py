#!/usr/bin/env python3
"""Measure onnxpare against cp and other optimizers. Each command prints a Markdown table.

The binary is $ONNXPARE: name an installed one. Time is that of the whole process, the median of
--repeat runs with the input in the page cache; memory is its peak resident size, by GNU time.
A peer is not run again once its runs on a model have taken two seconds.
"""

import argparse
import math
import os
import shlex
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import onnx
import onnxruntime

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
import generate
import judge
import peers

TIMEOUT_SECONDS = 900
PEER_SECONDS = 2
OURS = [judge.ONNXPARE, "-q"]


@dataclass
class Result:
    seconds: float
    megabytes: float
    nodes: int = 0
    verdict: str = ""


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(*cells):
    print_row(*cells)
    print("|---" * len(cells) + "|")


def measure(command, folder, repeat, enough_seconds=math.inf):
    """Run a command that writes into `folder`, which is emptied first. None if it fails.

    GNU time stands between, because a child of this process would inherit its peak memory.
    """
    times, peaks = [], []
    while len(times) < repeat and sum(times) < enough_seconds:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        os.sync()
        start = time.perf_counter()
        process = subprocess.Popen(
            ["time", "-f", "\n%M", *command],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        try:
            messages = process.communicate(timeout=TIMEOUT_SECONDS)[1]
        except BaseException as error:
            os.killpg(process.pid, signal.SIGKILL)
            if not isinstance(error, subprocess.TimeoutExpired):
                raise
        times.append(time.perf_counter() - start)
        if process.wait():
            return None
        peaks.append(int(messages.split()[-1]) * 1024 / 1e6)
    return Result(statistics.median(times), max(peaks))


def outputs(model, feeds):
    session = judge.session(model)
    return [session.run(None, feed) for feed in feeds]


def verdict(source, target, feeds, wanted):
    try:
        onnx.checker.check_model(target)
        if not judge.same(wanted, outputs(target, feeds)):
            return "wrong"
    except Exception:
        return "invalid"
    old, new = ({n.domain for n in judge.nodes(judge.load(m).graph)} for m in (source, target))
    return "right" if new <= old | {""} else "other domains"


def optimize(command, source, work, repeat, feeds=None, wanted=None):
    target = work / "out/out.onnx"
    enough_seconds = math.inf if command is OURS else PEER_SECONDS
    result = measure([*command, source, target], target.parent, repeat, enough_seconds)
    if result:
        result.nodes = judge.count(target)
        result.verdict = verdict(source, target, feeds, wanted) if feeds else "not run"
    return result


def print_result(model, tool, result):
    if result is None:
        print_row(model, tool, "", "", "", "fails")
        return
    figures = f"{result.seconds:.3f}", f"{result.megabytes:.0f}", result.nodes
    print_row(model, tool, *figures, result.verdict)


def compare(source, feeds, tools, work, repeat):
    """Print a row for cp and for each tool, and return the results by name."""
    files = [source, *source.parent.glob(f"{source.name}.data")]
    results = {"cp": measure(["cp", *files, work / "out"], work / "out", repeat)}
    results["cp"].nodes = judge.count(source)
    print_result(source.stem, "cp", results["cp"])
    wanted = outputs(source, feeds)
    for name, command in tools.items():
        results[name] = optimize(command, source, work, repeat, feeds, wanted)
        print_result(source.stem, name, results[name])
    return results


def print_summary(models):
    """Speed counts every peer that finishes; nodes count only those whose result is right."""
    over_slim, over_fastest, nodes = {}, {}, {}
    for model, results in models.items():
        ours = results["onnxpare"]
        finished = {name: results[name] for name in peers.PEERS if results.get(name)}
        right = [result.nodes for result in finished.values() if result.verdict == "right"]
        if ours and "onnxslim" in finished:
            over_slim[model] = finished["onnxslim"].seconds / ours.seconds
        if ours and finished:
            over_fastest[model] = min(r.seconds for r in finished.values()) / ours.seconds
        if ours and right:
            nodes[model] = ours.nodes / min(right)
    print()
    print_heading("Ratio", "Models", "Geometric mean", "Worst")
    for title, ratios, pick in (
        ("onnxslim's time to ours", over_slim, min),
        ("the fastest peer's time to ours", over_fastest, min),
        ("our nodes to the best right peer's", nodes, max),
    ):
        if ratios:
            mean, worst = statistics.geometric_mean(ratios.values()), pick(ratios, key=ratios.get)
            print_row(title, len(ratios), f"{mean:.2f}", f"{ratios[worst]:.2f} ({worst})")


def bench_corpus(options, work):
    """real models, beside cp and the peers"""
    tools = {"onnxpare": OURS}
    if options.peers:
        tools |= {name: [options.peers, peers.__file__, name] for name in options.only}
    print_heading("Model", "Tool", "Seconds", "Peak MB", "Nodes", "Result")
    models = {
        source.stem: compare(source, judge.stored_feeds(source), tools, work, options.repeat)
        for source in judge.stored_models(options.folder, options.names)
    }
    if options.peers:
        print_summary(models)


def bench_large(options, work):
    """a generated model with gigabytes of external data, beside cp"""
    source = work / "large.onnx"
    generate.write_large(source, options.gigabytes)
    print_heading("Model", "Tool", "Seconds", "Peak MB", "Nodes", "Result")
    compare(source, [judge.random_feeds(source)], {"onnxpare": OURS}, work, options.repeat)


def bench_scaling(options, work):
    """generated graphs of growing size; onnxruntime judges the smallest of each shape"""
    print_heading("Shape", "Nodes", "Left", "Seconds", "Peak MB", "Growth of both", "Result")
    for shape in options.shapes:
        make, last = generate.SHAPES[shape], None
        for size in options.sizes:
            source = judge.save(make(size), work / "in.onnx")
            feeds = [judge.random_feeds(source)] if size == min(options.sizes) else None
            wanted = feeds and outputs(source, feeds)
            now = optimize(OURS, source, work, options.repeat, feeds, wanted)
            if now is None:
                print_row(shape, size, "", "", "", "", "fails")
                break
            growth = ""
            if last:
                growth = f"{now.seconds / last.seconds:.1f}x, {now.megabytes / last.megabytes:.1f}x"
            figures = f"{now.seconds:.3f}", f"{now.megabytes:.0f}"
            print_row(shape, size, now.nodes, *figures, growth, now.verdict)
            last = now


def time_pairs(sessions, feed, pairs):
    """CPU seconds for each session, in pairs of runs that take turns at going first."""
    times = [], []
    for pair in range(-2, pairs):
        for index in (0, 1) if pair % 2 else (1, 0):
            start = time.thread_time()
            sessions[index].run(None, feed)
            if pair >= 0:
                times[index].append(time.thread_time() - start)
    return times


def optimizing_session(model, ignores_shapes):
    """onnxruntime reuses buffers and fuses skip connections only where it knows the shapes."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    options.enable_mem_reuse = not ignores_shapes
    disabled = ["SkipLayerNormFusion"] if ignores_shapes else []
    return onnxruntime.InferenceSession(model, options, disabled_optimizers=disabled)


def bench_runtime(options, work):
    """how fast onnxruntime, at its default level, runs each model before and after"""
    print_heading("Model", "Before, ms", "After, ms", "After/before", "Quartiles", "Result")
    target, ratios = work / "out.onnx", []
    for source in judge.stored_models(options.folder, options.names):
        judge.run(source, target, "-q", *options.flags)
        sessions = [optimizing_session(model, options.ignore_shapes) for model in (source, target)]
        times = time_pairs(sessions, judge.stored_feeds(source)[0], options.pairs)
        low, middle, high = statistics.quantiles(after / before for before, after in zip(*times))
        result = "slower" if low > 1 else "faster" if high < 1 else "within noise"
        medians = (f"{1000 * statistics.median(seconds):.2f}" for seconds in times)
        print_row(source.stem, *medians, f"{middle:.3f}", f"{low:.3f} to {high:.3f}", result)
        ratios.append(middle)
    print_row("Geometric mean", "", "", f"{statistics.geometric_mean(ratios):.3f}", "", "")


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)

    def command(name, bench):
        subparser = commands.add_parser(name, help=bench.__doc__)
        subparser.set_defaults(bench=bench)
        return subparser

    corpus, runtime = command("corpus", bench_corpus), command("runtime", bench_runtime)
    large, scaling = command("large", bench_large), command("scaling", bench_scaling)
    for subparser in (corpus, runtime):
        subparser.add_argument("folder", type=Path, help="holds NAME.onnx and NAME.feedsN.npz")
        subparser.add_argument("names", nargs="*")
    for subparser in (corpus, large, scaling):
        subparser.add_argument("--repeat", type=int, default=3)
    corpus.add_argument("--peers", metavar="PYTHON", help="a Python that has the peers")
    corpus.add_argument("--only", nargs="+", choices=peers.PEERS, default=peers.PEERS)
    runtime.add_argument("--pairs", type=int, default=30)
    runtime.add_argument("--flags", type=shlex.split, default=[], help="more flags for $ONNXPARE")
    runtime.add_argument("--ignore-shapes", action="store_true", help=optimizing_session.__doc__)
    large.add_argument("--gigabytes", type=float, default=5)
    scaling.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    scaling.add_argument("--shapes", nargs="+", choices=generate.SHAPES, default=generate.SHAPES)
    return parser.parse_args()


if __name__ == "__main__":
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        arguments.bench(arguments, Path(scratch))
