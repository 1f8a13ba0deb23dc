#!/usr/bin/env python3
"""The operator registry, as the test plugin dump-registry prints it.

Run as a script, this rewrites the tables at the end of docs/operators.md.
"""

import json
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import judge

PAGE = judge.ROOT / "docs/operators.md"
MARK = "<!-- Generated from the registry by tests/e2e/operator_table.py. -->\n"
TRAITS = {
    "commutative": 1,
    "random": 2,
    "elementwise": 4,
    "quantization": 8,
    "quantized kernel": 16,
    "moves elements": 32,
    "reshapes": 64,
    "reads a shape": 128,
    "step": 4096,
    "plain arithmetic": 8192,
}


@dataclass
class Operator:
    signature: list | None = None
    """What the registry knows of an operator in one opset."""

    traits: set = field(default_factory=set)
    defaults: dict = field(default_factory=dict)
    operands: dict = field(default_factory=dict)
    dtypes: int | None = None
    has_shape_rule: bool = False
    has_evaluator: bool = False

    def add(self, entry):
        self.signature = entry.get("signature", self.signature)
        self.traits |= {name for name, bit in TRAITS.items() if entry["traits"] & bit}
        if entry["random_test"]:
            self.traits.add("may be random")
        self.defaults |= entry["defaults"]
        self.operands |= entry["operands"]
        self.dtypes = entry.get("dtypes", self.dtypes)
        self.has_shape_rule |= bool(entry["shape_rule"])
        self.has_evaluator |= bool(entry["evaluator"])


def read_entries():
    with tempfile.TemporaryDirectory() as folder:
        model = judge.save("g (float x) => (float y) { y = Neg(x) }", Path(folder, "model.onnx"))
        flags = "-q", "--plugin-dir", judge.TEST_PLUGINS, "--enable", "dump-registry"
        return [json.loads(line) for line in judge.run(model, model, *flags).stdout.splitlines()]


def merge(entries):
    """{(domain, name): {opset: Operator}}, for the opsets in which each is defined."""
    registry = defaultdict(dict)
    for entry in entries:
        if entry["defines"]:
            for opset in range(entry["first"], entry["last"] + 1):
                registry[entry["domain"], entry["name"]][opset] = Operator()
    for entry in entries:
        for opset, operator in registry.get((entry["domain"], entry["name"]), {}).items():
            if entry["first"] <= opset <= entry["last"]:
                operator.add(entry)
    return dict(registry)


def span(opsets):
    first, last = min(opsets), max(opsets)
    return str(first) if first == last else f"{first}–{last}"


def cell(versions, words_of):
    """The words that hold for an operator, each with its opsets unless that is all of them."""
    opsets = defaultdict(list)
    for opset, operator in sorted(versions.items()):
        for word in words_of(operator):
            opsets[word].append(opset)
    return ", ".join(
        word if len(where) == len(versions) else f"{word} ({span(where)})"
        for word, where in opsets.items()
    )


def row(name, versions):
    cells = [
        name,
        span(versions),
        cell(versions, lambda operator: ["yes"] if operator.has_shape_rule else []),
        cell(versions, lambda operator: ["yes"] if operator.has_evaluator else []),
        cell(versions, lambda operator: sorted(operator.traits)),
        cell(versions, lambda operator: [f"`{operand}`" for operand in operator.operands]),
    ]
    return f"| {' | '.join(cells)} |"


def page(registry):
    """The page as it should be: its own text up to the mark, then a table for each domain."""
    lines = []
    for domain in sorted({domain for domain, _ in registry}):
        lines += ["", f"## {domain or 'The default domain'}", ""]
        lines += ["| Operator | Opsets | Shapes | Folds | Traits | Operands that are inputs |"]
        lines += ["|---|---|---|---|---|---|"]
        names = sorted((name for owner, name in registry if owner == domain), key=str.lower)
        lines += [row(name, registry[domain, name]) for name in names]
    introduction = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    return introduction + MARK + "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(merge(read_entries())), encoding="utf-8")
