"""Seeded choices of operands (Draw), and of the nodes of a graph with symbolic dims (Program)."""

import random
from typing import NamedTuple

import numpy as np
from onnx import TensorProto, helper, numpy_helper

FLOATS = ["float32", "float32", "float64", "float16"]
INTEGERS = ["int8", "int16", "int32", "int64", "int64", "uint8", "uint16", "uint32", "uint64"]
NUMBERS = FLOATS + INTEGERS
EDGE_FLOATS = [0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 1.5, 2.5, 100.0, -100.0, np.inf, -np.inf, np.nan]


class Draw(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.opset = self.choice([9, 10, 11, 12, 13, 17, 18, 19, 21, 23, 24])
        self.has_edges = self.random() < 0.4

    def pick(self, *choices):
        return self.choice(choices)

    def flag(self, since=1):
        return self.pick(None, 0, 1) if self.opset >= since else None

    def shape(self, least=0, most=4):
        sizes = [0] * self.has_edges + [1, 2, 3, 4] * 3
        return [self.choice(sizes) for _ in range(self.randint(least, most))]

    def part_of(self, shape):
        """A shape that broadcasts to this one."""
        return [self.pick(size, size, 1) for size in shape[self.randint(0, len(shape)) :]]

    def axis(self, rank):
        return self.randrange(-rank if self.opset >= 11 else 0, rank)

    def axes(self, rank):
        axes = self.sample(range(rank), self.randint(1, rank))
        return [axis - self.pick(0, rank) if self.opset >= 11 else axis for axis in axes]

    def element(self, dtype):
        is_edge = self.has_edges and self.random() < 0.3
        if dtype.kind == "f":
            return self.choice(EDGE_FLOATS) if is_edge else self.gauss(0, 2)
        if dtype.kind == "b":
            return self.random() < 0.5
        limits = np.iinfo(dtype)
        if is_edge:
            return self.pick(limits.min, limits.max, limits.max - 1, limits.max // 3, 0)
        return self.randint(max(limits.min, -7), 7) or 1

    def tensor(self, shape, dtype=None):
        dtype = np.dtype(dtype or self.choice([*NUMBERS, "bool"]))
        elements = [self.element(dtype) for _ in range(int(np.prod(shape)))]
        return np.array(elements, dtype).reshape(shape)

    def reals(self, shape):
        return self.tensor(shape, "float32")

    def indices(self, shape, size):
        elements = [self.randint(-size, max(size - 1, 0)) for _ in range(int(np.prod(shape)))]
        return ints(elements).reshape(shape)

    def operands(self, since, data, **operands):
        """Inputs and attributes, for operands that are inputs from the opset `since` on."""
        if self.opset < since:
            return [data], operands
        return [data, *(None if value is None else ints(value) for value in operands.values())], {}


def ints(values):
    return np.array(values, np.int64)


class Tensor(NamedTuple):
    name: str
    rank: int


class Program(Draw):
    """A graph under construction. All its names start with its seed."""

    def __init__(self, seed):
        super().__init__(seed)
        self.prefix = f"p{seed}_"
        self.symbols = [self.prefix + letter for letter in "nmk"]
        self.nodes, self.inputs, self.constants = [], [], []
        self.shapes = self.add("Shape", self.input(self.symbols).name)
        self.last = None
        self.least_size = 0
        self.pinned = {}

    def fresh(self):
        return f"{self.prefix}{len(self.nodes) + len(self.inputs) + len(self.constants)}"

    def constant(self, array):
        self.constants.append(numpy_helper.from_array(np.asarray(array), self.fresh()))
        return self.constants[-1].name

    def name_of(self, operand):
        if isinstance(operand, Tensor):
            return operand.name
        if operand is None or isinstance(operand, str):
            return operand or ""
        return self.constant(operand if hasattr(operand, "dtype") else ints(operand))

    def add(self, operator, *operands, outputs=1, **attributes):
        """Add a node and name its last output. Python's numbers and lists become int64."""
        inputs = [self.name_of(operand) for operand in operands]
        while inputs and not inputs[-1]:
            inputs.pop()
        names = [f"{self.fresh()}_{i}" for i in range(outputs)]
        self.nodes.append(helper.make_node(operator, inputs, names, **attributes))
        return names[-1]

    def with_axes(self, operator, since, x, axes, **attributes):
        if self.opset < since:
            return self.add(operator, x, axes=axes or None, **attributes)
        return self.add(operator, x, axes, **attributes)

    def input(self, dims, dtype=TensorProto.FLOAT):
        self.inputs.append(helper.make_tensor_value_info(self.fresh(), dtype, dims))
        return Tensor(self.inputs[-1].name, len(dims))

    def dims(self, rank):
        return [self.pick(*self.symbols, *self.symbols, 1, 1, 2, 3, 6) for _ in range(rank)]

    def data(self, least=1, most=3):
        """The result of the step before if its rank will do, or else a new float tensor."""
        if self.last and least <= self.last.rank <= most:
            return self.last
        rank = self.randint(least, most)
        if rank and self.random() < 0.3:
            return Tensor(self.add("ConstantOfShape", self.numbers(rank, 1, 2, 3)), rank)
        return self.input(self.dims(rank))

    def size(self):
        return self.add("Gather", self.shapes, [self.randrange(-3, 3)])

    def number(self, depth=2):
        """An int64 list of one element, computed from the symbols."""
        if depth == 0 or self.random() < 0.3:
            return self.size() if self.random() < 0.7 else [self.randint(-3, 5)]
        a, b = self.number(depth - 1), self.number(depth - 1)
        operator = self.pick("Add", "Sub", "Sub", "Mul", "Div", "Mod", "Neg", "Abs", "Min", "Max")
        if operator in ("Div", "Mod"):
            b = self.pick([2], [3], [-2], [-3], self.add("Add", self.size(), [1]))
        operands = [a] if operator in ("Neg", "Abs") else [a, b]
        return self.add(operator, *operands, fmod=self.flag() if operator == "Mod" else None)

    def numbers(self, count, *likely):
        """An int64 list, of the likely constants and of computed numbers."""
        items = [
            [self.choice(likely)] if self.random() < 0.5 else self.number(self.randint(0, 2))
            for _ in range(count)
        ]
        return self.add("Concat", *items, axis=0)

    def scalar(self, *likely):
        return self.add("Reshape", self.numbers(1, *likely), [])

    def sizes(self):
        """A size for each symbol."""
        sizes = [size for size in (0, 1, 1, 2, 3, 4, 5, 6, 7) if size >= self.least_size]
        return {symbol: self.choice(sizes) for symbol in self.symbols} | self.pinned

    def model(self):
        outputs = [helper.make_empty_tensor_value_info(self.nodes[-1].output[-1])]
        graph = helper.make_graph(self.nodes, "g", self.inputs, outputs, self.constants)
        opsets = [helper.make_opsetid("", self.opset)]
        return helper.make_model(graph, ir_version=11, opset_imports=opsets)
