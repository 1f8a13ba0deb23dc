"""Holds what inference has proved of a model against what onnxruntime computes.

The facts come from the test plugin dump-facts. A symbol takes its size from the first axis that
is just that symbol; every other dim, and every known element, is then evaluated and compared.
"""

import operator
import re
from dataclasses import dataclass

import onnx
from onnx import helper

import judge

TENSOR, SEQUENCE = 1, 2
SYMBOL = re.compile(r"1\*(s[0-9a-f]+) \+ 0")
FUNCTIONS = {
    "floordiv": operator.floordiv,
    "mod": operator.mod,
    "min": min,
    "broadcast": lambda a, b: b if a == 1 else a,
}


@dataclass
class Fact:
    """What is known of a tensor, or of each element of a sequence."""

    kind: int
    dims: list[str | None] | None
    contents: list[str | None] | None
    name: str


def expressions(field):
    if field == "None":
        return None
    return [None if text == "None" else text for text in field.split(";")[:-1]]


def read(path):
    """The facts about the inputs and the computed values of a model's main graph, in order."""
    flags = "--pipeline", "none", "--plugin-dir", judge.TEST_PLUGINS, "--enable", "dump-facts"
    facts = []
    for line in judge.run(path, "-q", *flags).stdout.splitlines():
        kind, dims, contents, name = line.split("\t", 3)
        facts.append(Fact(int(kind), expressions(dims), expressions(contents), name))
    return [fact for fact in facts if fact.kind in (TENSOR, SEQUENCE)]


def probed(model, facts):
    """A copy whose outputs show the facts. Of a tensor with no contents, that is just the shape."""
    copy = onnx.ModelProto()
    copy.CopyFrom(model)
    graph = copy.graph
    del graph.output[:], graph.value_info[:]
    for fact in facts:
        name = fact.name
        if fact.kind == TENSOR and not fact.contents:
            name = f"{fact.name}.probe"
            graph.node.append(helper.make_node("Shape", [fact.name], [name]))
        graph.output.append(helper.make_empty_tensor_value_info(name))
    return copy


class Comparison:
    """One run. `checked` counts the dims and elements that were evaluated."""

    def __init__(self, facts, results):
        self.sizes, self.checked, self.faults = {}, 0, []
        for fact, result in zip(facts, results, strict=True):
            if fact.kind == SEQUENCE:
                for element in result if fact.dims is not None else []:
                    self.compare(fact, "shape", fact.dims, list(element.shape))
            elif fact.contents:
                self.compare(fact, "shape", fact.dims, list(result.shape))
                self.compare(fact, "contents", fact.contents, result.ravel().tolist())
            elif fact.dims is not None:
                self.compare(fact, "shape", fact.dims, result.tolist())

    def compare(self, fact, what, texts, found):
        stated = [self.evaluate(text, number) for text, number in zip(texts, found)]
        if len(texts) != len(found) or stated != found:
            self.faults.append(f"the {what} of {fact.name} is {found}, not {stated} = {texts}")

    def evaluate(self, text, found):
        if text is None:
            return found
        symbol = SYMBOL.fullmatch(text)
        if symbol and symbol[1] not in self.sizes:
            return self.sizes.setdefault(symbol[1], found)
        self.checked += 1
        try:
            return eval(text, FUNCTIONS.copy(), self.sizes)
        except (NameError, ZeroDivisionError) as error:
            return str(error)


def compare(path, feeds):
    """A Comparison for each of the feeds."""
    facts = read(path)
    session = judge.session(probed(onnx.load(path), facts))
    return [Comparison(facts, session.run(None, feed)) for feed in feeds]
