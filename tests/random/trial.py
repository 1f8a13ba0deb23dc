"""Optimize a sample, and judge the result by onnx.checker and onnxruntime."""

from dataclasses import dataclass, field

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator
from onnx.reference.op_run import OpRun

import judge
from optimizers import Refusal
from sizes import at

EXTREMA = ("ReduceMin", "ReduceMax")
NAN_HIDERS = ("Softmax", "GRU", "LSTM", *EXTREMA)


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


def distance(a, b):
    return np.abs(a.astype(np.float64) - b.astype(np.float64)).max(initial=0)


def rounding_noise(sample, run, index, epsilon):
    """How far an output of the original moves when its inputs change in the last place."""
    generator, session = np.random.default_rng(0), judge.session(sample.model)

    def jittered(array):
        if array.dtype.kind != "f":
            return array
        return np.asarray(
            array * generator.uniform(1 - epsilon, 1 + epsilon, array.shape), array.dtype
        )

    feed = sample.feeds[run]
    feeds = [feed, *({name: jittered(array) for name, array in feed.items()} for _ in range(4))]
    first, *others = (session.run(None, feed)[index] for feed in feeds)
    return max(distance(first, other) for other in others)


def hides_nan(sample, run, operators):
    """Whether one of these operators reads a NaN in the original, or, for a Softmax, gives one.

    The promise leaves out both.
    """
    model = onnx.ModelProto()
    model.CopyFrom(sample.model)
    nodes = [node for node in model.graph.node if node.op_type in operators]
    names = [node.output[0] if node.op_type == "Softmax" else node.input[0] for node in nodes]
    outputs = {port.name for port in model.graph.output}
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in set(names) - outputs)
    arrays = judge.session(model).run(names, sample.feeds[run]) if names else []
    return any(np.isnan(array).any() for array in arrays)


def agree(sample, run, index, want, got):
    if (want.dtype, want.shape) != (got.dtype, got.shape):
        return False
    if sample.values[sample.model.graph.output[index].name].is_exact:
        is_equal = np.array_equal(want, got, equal_nan=want.dtype.kind == "f")
        return is_equal or hides_nan(sample, run, EXTREMA)
    if run == sample.extreme_run or not np.isfinite(want).all():
        return True
    is_coarse = any(value.dtype == "float16" for value in sample.values.values())
    tolerance, epsilon = (2e-2, 2**-10) if is_coarse else (1e-4, 2**-23)
    excess = distance(want, got) - tolerance * np.abs(want).max(initial=1)
    if excess <= 0 or excess <= 8 * rounding_noise(sample, run, index, epsilon):
        return True
    return hides_nan(sample, run, NAN_HIDERS)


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
    is_pinned = "--input-shapes" in sample.flags
    if not is_pinned and interface(model, weights) != interface(sample.model, weights):
        raise Finding("invalid", "the inputs or the outputs changed")

    for run, outputs in wanted.items():
        try:
            results = session.run(None, sample.feeds[run])
        except Exception as error:
            raise Finding("fails", f"run {run}: {error}") from error
        for index, (port, want, got) in enumerate(zip(graph.output, outputs, results)):
            if not agree(sample, run, index, want, got):
                raise Finding("wrong", f"run {run}: {port.name} is {got!r}, not {want!r}")


def interface(model, weights):
    outputs = [(port.name, port.type.tensor_type.elem_type) for port in model.graph.output]
    return [port for port in model.graph.input if port.name not in weights], outputs


class Concat(OpRun):
    """The reference evaluator's own also lets ranks differ, which the specification forbids."""

    def _run(self, *parts, axis=None):
        return (np.concatenate(parts, axis),)


def is_sound(sample, wanted):
    """Whether onnx's reference evaluator runs it too, and gives the same shapes.

    onnxruntime lets an empty operand of a Concat have any shape, and may then give unset memory. Its
    Squeeze takes an empty list of axes for all of them.
    """
    try:
        evaluator = ReferenceEvaluator(sample.model, new_ops=[Concat])
        return all(
            np.shape(result) == want.shape
            for run, outputs in wanted.items()
            for result, want in zip(evaluator.run(None, sample.feeds[run]), outputs)
        )
    except Exception:
        return False


def is_empty_attention(sample, wanted, finding):
    """The promise leaves it out, and so do the motifs. But a blind change may make one."""
    kind, detail = finding.args
    if kind != "fails" or "running Attention node" not in detail:
        return False
    evaluator = ReferenceEvaluator(sample.model)
    products = [node.output[0] for node in sample.model.graph.node if node.op_type == "MatMul"]
    runs = (evaluator.run(None, sample.feeds[run], intermediate=True) for run in wanted)
    return any(values[name].size == 0 for values in runs for name in products)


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
        if sample.is_mutant and not is_sound(sample, wanted):
            return Outcome(unusable="the reference evaluator disputes this mutant")
        if sample.is_mutant and is_empty_attention(sample, wanted, finding):
            return Outcome(unusable="the promise leaves out this mutant")
        outcome.finding = finding.args
    return outcome
