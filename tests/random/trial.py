"""Optimize a sample, and judge the result by onnx.checker and onnxruntime."""

from dataclasses import dataclass, field

import numpy as np
import onnx
from optimizers import Refusal
from sizes import at

import judge


class Finding(Exception):
    """The optimizer is at fault. The arguments are the kind and the detail."""


@dataclass
class Outcome:
    runs: int = 0  # that were compared
    fired: set[str] = field(default_factory=set)
    finding: tuple[str, str] | None = None
    unusable: str | None = None  # why the original gave nothing to compare with


def reference_runs(sample, session):
    """The outputs of each run that succeeds, and gives the shapes that the specification does."""
    shapes = [sample.values[port.name].shape for port in sample.model.graph.output]
    results, problem = {}, "no run is left"
    for run, feed in sample.feeds.items():
        try:
            outputs = session.run(None, feed)
        except Exception as error:
            problem = str(error)
            continue
        expected = [at(shape, run) for shape in shapes]
        if sample.is_mutant or [output.shape for output in outputs] == expected:
            results[run] = outputs
        else:
            problem = "the shapes are not those of the specification"
    if not results:
        raise ValueError(problem)
    return results


def tolerance_in(sample, run):
    """Relative to the largest magnitude in an output, or to 1. None where sums may overflow."""
    if run == sample.extreme_run:
        return None
    return 3e-2 if any(value.dtype == "float16" for value in sample.values.values()) else 2e-4


def agree(want, got, is_exact, tolerance):
    if (want.dtype, want.shape) != (got.dtype, got.shape):
        return False
    if is_exact:
        return np.array_equal(want, got, equal_nan=want.dtype.kind == "f")
    if tolerance is None or not np.isfinite(want).all():
        return True
    want, got = want.astype(np.float64), got.astype(np.float64)
    return np.abs(want - got).max(initial=0) <= tolerance * np.abs(want).max(initial=1)


def compare(sample, optimized, wanted):
    try:
        onnx.checker.check_model(optimized, full_check=True)
        model = onnx.load_from_string(optimized)
        session = judge.session(model)
    except Exception as error:
        raise Finding("invalid", str(error)) from error
    # Before IR 4 every initializer had to be listed as an input; those may go.
    graph = sample.model.graph
    weights = {tensor.name for tensor in graph.initializer if sample.model.ir_version < 4}
    if interface(model, weights) != interface(sample.model, weights):
        raise Finding("invalid", "the inputs or the outputs changed")

    for run, outputs in wanted.items():
        tolerance = tolerance_in(sample, run)
        try:
            results = session.run(None, sample.feeds[run])
        except Exception as error:
            raise Finding("fails", f"run {run}: {error}") from error
        for port, want, got in zip(model.graph.output, outputs, results):
            if not agree(want, got, sample.values[port.name].is_exact, tolerance):
                raise Finding("wrong", f"run {run}: {port.name} is {got!r}, not {want!r}")


def interface(model, weights):
    outputs = [(port.name, port.type.tensor_type.elem_type) for port in model.graph.output]
    return [port for port in model.graph.input if port.name not in weights], outputs


def trial(sample, optimize):
    data = sample.model.SerializeToString()
    try:
        onnx.checker.check_model(data, full_check=True)
        wanted = reference_runs(sample, judge.session(sample.model))
    except Exception as error:
        return Outcome(unusable=str(error))

    outcome = Outcome(runs=len(wanted))
    try:
        optimized, outcome.fired = optimize(data, sample.flags)
        compare(sample, optimized, wanted)
        again, fired = optimize(optimized, sample.flags)
        if again != optimized:
            raise Finding("unsettled", f"a second run changes the output: {sorted(fired)}")
    except Refusal as refusal:
        outcome.finding = ("crash", str(refusal))
    except Finding as finding:
        outcome.finding = finding.args
    return outcome
