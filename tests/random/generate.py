"""From a seed to a model, the inputs to run it on, and the way to optimize it."""

import importlib
import pkgutil
from dataclasses import dataclass

import onnx
from onnx import helper

import motifs
from builder import Builder, Value
from motifs.control import declare
from mutations import mutate
from pinned import grow_pinned
from variants import vary

PINNED_SHARE = 25  # one seed in this many gives a model that is pinned and converted

for module in pkgutil.iter_modules(motifs.__path__):
    importlib.import_module(f"motifs.{module.name}")


@dataclass
class Sample:
    model: onnx.ModelProto
    flags: tuple[str, ...]
    feeds: dict[int, dict]  # for each run that the promise covers
    values: dict[str, Value]  # what the generator knows, by name
    extreme_run: int | None  # in which only exact values are compared
    is_mutant: bool  # and so may have other shapes than `values` says


def choose_outputs(g):
    """The results that nothing reads, and a few values from inside the patterns."""
    read = {name for node in g.scope.nodes for name in node.input}
    made = {name for node in g.scope.nodes for name in node.output}
    outputs = [value for value in g.scope.results if value.name not in read or g.chance(0.2)]
    outputs += [value for value in g.scope.values if g.misses()]
    outputs += [value for value in g.scope.weights if g.misses()]
    return [value for value in dict.fromkeys(outputs) if value.name in made or g.chance(0.2)]


def grow_outputs(g):
    while True:
        motifs.grow(g, g.randint(2, 6))
        if outputs := choose_outputs(g):
            return outputs
        g.motifs = motifs.MOTIFS


def choose_flags(g):
    flags = ("--pipeline", "onnxruntime") if g.chance(0.4) else ()
    flags += ("--enable", "ort-skip-layer-norm") if flags else ()
    flags += ("--enable", "inline-functions") if g.functions and g.chance(0.4) else ()
    trusts_names = g.chance(0.4) and not g.has_misleading_names
    return flags + (("--trust-dim-names",) if trusts_names else ())


def make_model(g, outputs):
    graph = helper.make_graph(
        g.scope.nodes,
        "random",
        g.inputs,
        [declare(g, value, has_dims=False) for value in outputs],
        g.scope.initializers,
    )
    opsets = [helper.make_opsetid("", g.opset)]
    ir_version = max(helper.find_min_ir_version_for(opsets), 8 if g.functions else 4)
    opsets += [helper.make_opsetid("local", 1)] if g.functions else []
    return helper.make_model(
        graph, opset_imports=opsets, functions=g.functions, ir_version=ir_version
    )


def generate(seed):
    g = Builder(seed, motifs.MOTIFS)
    if seed % PINNED_SHARE == PINNED_SHARE - 1:
        outputs, flags = grow_pinned(g)
        return Sample(make_model(g, outputs), flags, {0: g.feeds[0]}, g.values, None, False)

    outputs = grow_outputs(g)
    if g.chance(0.1):
        # Exports misuse names, so a second part has other sizes under the same ones.
        g.scope.values, g.scope.results = [], []
        g.draw_dims()
        outputs += grow_outputs(g)

    model = make_model(g, outputs)
    is_mutant = g.chance(0.3) and mutate(g, model)
    vary(g, model)
    feeds = {run: g.feeds[run] for run in sorted(g.runs)}
    return Sample(model, choose_flags(g), feeds, g.values, g.extreme_run, is_mutant)
