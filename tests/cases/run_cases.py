#!/usr/bin/env python3
"""Run an ONNX optimizer over text cases and judge what it writes.

usage: run_cases.py FOLDER|CASE... -- COMMAND...    (COMMAND contains {in} and {out})

A case is NAME.onnxtxt, at any depth in a folder: a model in ONNX's text syntax under these lines.

    # why: SENTENCE        what must hold
    # dims: N=1 M=3        one run, with these sizes for the symbolic dims
    # feed: NAME=LITERAL   an input's value in the run above, or in all runs if none is above
    # args: FLAG ...       more arguments for the command; {dir} is the case's folder
    # tolerance: R         for floats, in place of the one that suits their type
    # max-nodes: K         at most K non-Constant nodes remain, counted through subgraphs
    # absent: Op ...       ops that must be gone
    # present: Op Op*2     ops that must remain, with a minimum count
    # max-bytes: B         limit on the size of what the command writes
    # fires: PASS ...      passes that must rewrite something
    # quiet: PASS ...      passes that must not

An input that is not fed keeps its initializer, or else gets seeded random values.
Failures are `crash` (error status, time-out or no file), `invalid` (rejected by the checker
or the runtime, or interface or metadata changed), `wrong` (other results, or an error on an
input that the original takes), `missed` (same results, but an expectation is not met),
`unsettled` (a second run changes the output) and `broken` (the case itself is at fault).

Any optimizer can be judged. If it is onnxpare, it runs with --verify-each, and its --report
answers `fires` and `quiet`.
"""

import ast
import json
import shlex
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import onnx

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
import judge


class Failure(Exception):
    """A case failed. The arguments are the kind and the detail."""


@contextmanager
def blame(kind):
    """Turn any error inside the block into a Failure of the given kind."""
    try:
        yield
    except Exception as error:
        raise Failure(kind, str(error)) from error


@dataclass
class Run:
    dims: dict[str, int] = field(default_factory=dict)
    feeds: dict[str, object] = field(default_factory=dict)


@dataclass
class Case:
    model: onnx.ModelProto
    runs: list[Run] = field(default_factory=list)
    args: list[str] = field(default_factory=list)
    limits: dict[str, int] = field(default_factory=dict)
    absent: list[str] = field(default_factory=list)
    present: dict[str, int] = field(default_factory=dict)
    fires: list[str] = field(default_factory=list)
    quiet: list[str] = field(default_factory=list)
    tolerance: float | None = None


def parse_literal(text):
    try:
        return json.loads(text)
    except json.JSONDecodeError:
        return ast.literal_eval(text)


def load_case(path):
    text = path.read_text(encoding="utf-8")
    case, common = Case(onnx.parser.parse_model(text)), Run()
    for line in text.splitlines():
        if not line.startswith("#"):
            break
        key, _, value = (part.strip() for part in line[1:].partition(":"))
        if key == "dims":
            pairs = (word.split("=") for word in value.split())
            case.runs.append(Run({dim: int(size) for dim, size in pairs}, dict(common.feeds)))
        elif key == "feed":
            name, _, literal = value.partition("=")
            if name not in {port.name for port in case.model.graph.input}:
                raise ValueError(f"feed names no input: {name}")
            (case.runs[-1] if case.runs else common).feeds[name] = parse_literal(literal)
        elif key == "args":
            case.args += [word.replace("{dir}", str(path.parent)) for word in shlex.split(value)]
        elif key == "tolerance":
            case.tolerance = float(value)
        elif key in ("max-nodes", "max-bytes"):
            case.limits[key] = int(value)
        elif key in ("absent", "fires", "quiet"):
            getattr(case, key).extend(value.split())
        elif key == "present":
            for word in value.split():
                op, _, count = word.partition("*")
                case.present[op] = int(count or 1)
        elif key != "why":
            raise ValueError(f"unknown header line: {line}")
    case.runs = case.runs or [common]
    return case


def passes_full_check(path):
    try:
        onnx.checker.check_model(path, full_check=True)
    except onnx.shape_inference.InferenceError:
        return False
    return True


def check_interface(old, new):
    def ports(model):
        # Before IR 4 every initializer had to be listed as an input; those may come and go.
        weights = {t.name for t in model.graph.initializer} if old.ir_version < 4 else set()
        inputs = [value for value in model.graph.input if value.name not in weights]
        return [
            [(value.name, value.type.tensor_type.elem_type) for value in values]
            for values in (inputs, model.graph.output)
        ]

    if ports(old) != ports(new):
        raise Failure("invalid", f"inputs and outputs {ports(old)} became {ports(new)}")
    if lost := [entry.key for entry in old.metadata_props if entry not in new.metadata_props]:
        raise Failure("invalid", f"metadata lost: {lost}")


def compare(label, want, got, tolerance):
    """Stricter than judge.same: each element is held to its own magnitude."""
    if not isinstance(want, np.ndarray):
        if not judge.same(want, got, tolerance or 1e-4):
            raise Failure("wrong", f"{label} is {got}, not {want}")
        return
    if (want.dtype, want.shape) != (got.dtype, got.shape):
        raise Failure("wrong", f"{label} is {got.dtype}{got.shape}, not {want.dtype}{want.shape}")
    if want.dtype.kind == "f":
        rtol, atol = (1e-2, 1e-2) if want.dtype == np.float16 else (1e-4, 1e-5)
        if tolerance:
            rtol, atol = tolerance, tolerance / 10
        same = np.isclose(got, want, rtol=rtol, atol=atol, equal_nan=True)
    else:
        same = np.asarray(got == want)
    if not np.all(same):
        raise Failure("wrong", f"{label} has {got[~same][0]}, not {want[~same][0]}")


def unmet_by_model(case, model, size):
    ops = judge.operators(model)
    measured = {"max-nodes": ops.total(), "max-bytes": size}
    unmet = [
        f"{key} {limit}, found {measured[key]}"
        for key, limit in case.limits.items()
        if measured[key] > limit
    ]
    ops = judge.operators(model, constants=True)
    unmet += [f"{op} remains" for op in case.absent if ops[op]]
    return unmet + [f"{op}*{n} must remain" for op, n in case.present.items() if ops[op] < n]


def unmet_by_report(case, report):
    if not (case.fires or case.quiet):
        return []
    fired = json.loads(report.read_text(encoding="utf-8"))["passes"]
    unmet = [f"{name} did not fire" for name in case.fires if not fired.get(name)]
    return unmet + [f"{name} fired" for name in case.quiet if fired.get(name)]


def optimize(command, source, target):
    """Return the bytes of each file that the command writes."""
    target.parent.mkdir()
    argv = [word.replace("{in}", str(source)).replace("{out}", str(target)) for word in command]
    with blame("crash"):
        done = subprocess.run(
            argv, capture_output=True, text=True, errors="replace", timeout=judge.TIMEOUT_SECONDS
        )
    if done.returncode or not target.exists():
        raise Failure("crash", f"status {done.returncode}: {done.stderr or 'no message'}")
    return {file.name: file.read_bytes() for file in target.parent.iterdir()}


def run_case(path, command, work):
    source, target, report = work / "in.onnx", work / "first/out.onnx", work / "report.json"
    with blame("broken"):
        case = load_case(path)
        onnx.save(case.model, source)
        full_check = passes_full_check(source)
        feeds = [
            judge.random_feeds(case.model, run.dims, seed, run.feeds)
            for seed, run in enumerate(case.runs)
        ]
        original = judge.session(source)
        wanted = [original.run(None, feed) for feed in feeds]

    ours = any(Path(word).name == "onnxpare" for word in command)
    checks = ["--verify-each"] if ours else []
    if ours and (case.fires or case.quiet):
        checks += ["--report", str(report)]
    written = optimize(command + checks + case.args, source, target)
    with blame("invalid"):
        onnx.checker.check_model(target, full_check=full_check)
        model, session = onnx.load(target), judge.session(target)
    check_interface(case.model, model)
    for number, (feed, outputs) in enumerate(zip(feeds, wanted), start=1):
        with blame("wrong"):
            results = session.run(None, feed)
        for value, want, got in zip(case.model.graph.output, outputs, results):
            compare(f"run {number}: {value.name}", want, got, case.tolerance)

    unmet = unmet_by_model(case, model, sum(map(len, written.values())))
    if unmet := unmet + (unmet_by_report(case, report) if ours else []):
        raise Failure("missed", "; ".join(unmet))
    if optimize(command + case.args, target, work / "second/out.onnx") != written:
        raise Failure("unsettled", "a second run changes the output")


def find_cases(place):
    return [place] if place.is_file() else sorted(place.rglob("*.onnxtxt"))


def main(argv):
    split = argv.index("--") if "--" in argv else 0
    found = [find_cases(Path(place)) for place in argv[:split]]
    command = argv[split + 1 :]
    if not (found and all(found) and all(mark in " ".join(command) for mark in ("{in}", "{out}"))):
        print(__doc__, file=sys.stderr)
        return 2
    paths = [path for group in found for path in group]
    failed = 0
    for path in paths:
        try:
            with tempfile.TemporaryDirectory() as work:
                run_case(path, command, Path(work))
        except Failure as failure:
            kind, detail = failure.args
            print(f"{kind}: {path.parent.name}/{path.stem}: {' '.join(detail.split())[:400]}")
            failed += 1
    print(f"{len(paths) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
