"""On seeded models with symbolic dims, whatever is inferred is what onnxruntime produces."""

import os

import onnx
import pytest

import facts
import judge
from symbolic_models import STEPS, program

DRAWS = int(os.environ.get("ONNXPARE_SHAPE_DRAWS", "40"))
RUNS = 6


def read_facts(programs, path):
    """The facts of each program. One run of the command serves all of an opset."""
    found = {}
    for opset in {p.opset for p in programs}:
        first, *others = (p.model() for p in programs if p.opset == opset)
        for other in others:
            first.graph.MergeFrom(other.graph)
        for fact in facts.read(judge.save(first, path)):
            found.setdefault(fact.name.split("_")[0] + "_", []).append(fact)
    return [found[p.prefix] for p in programs]


def comparisons(p, known):
    """One for each run that onnxruntime can make."""
    model = p.model()
    try:
        session = judge.session(facts.probed(model, known))
    except Exception:
        return
    for _ in range(RUNS):
        try:
            results = session.run(None, judge.random_feeds(model, p.sizes()))
        except Exception:
            continue
        yield facts.Comparison(known, results)


def assert_facts_hold(programs, path):
    judged, faults = 0, []
    for p, known in zip(programs, read_facts(programs, path)):
        runs = list(comparisons(p, known))
        judged += bool(runs)
        faults += [
            f"{run.faults[0]} in {onnx.printer.to_text(p.model())}" for run in runs if run.faults
        ]
    assert not faults, f"{len(faults)} runs differ, such as: {min(faults, key=len)}"
    assert judged >= len(programs) // 5


@pytest.mark.parametrize("step", STEPS, ids=lambda step: step.__name__)
def test_rules_hold_for_computed_operands(source, step):
    first = STEPS.index(step) * DRAWS
    assert_facts_hold([program(seed, step) for seed in range(first, first + DRAWS)], source)
