"""A model under construction, which knows the type and the shape of each value in each run."""

import itertools
import math
import random
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
from onnx import defs, helper, numpy_helper

import kernels
from sizes import RUNS, Size, at, in_runs, size_of

FLOATS = ("float32",) * 8 + ("float16", "float64")
INTEGERS = ("int64", "int64", "int32", "int32", "int8", "uint8", "int16", "uint32")
NUMBERS = FLOATS * 2 + INTEGERS
ANY = (*NUMBERS, "bool", "bool")
OPSETS = (*range(7, 25), 13, 17, 18, 20, 23, 24, 24, 24, 24, 24)
if defs.onnx_opset_version() >= 28:
    OPSETS = (25, 26, 27, 28, 28, 28)  # the newest onnx is there for these; onnxruntime lacks 29
MOST_ELEMENTS = 1500

# These give the same bits however they are rewritten, also on floats.
EXACT = set(
    """Abs Cast CastLike Ceil Clip Compress Concat ConcatFromSequence ConstantOfShape DepthToSpace
    Dropout Expand Flatten Floor Gather GatherElements GlobalMaxPool Identity Max MaxPool Min Neg
    Pad ReduceMax ReduceMin Relu Reshape Round ScatterND SequenceAt SequenceConstruct
    SequenceInsert Sign Slice SpaceToDepth Split SplitToSequence Squeeze Tile TopK Transpose Trilu
    Unsqueeze Where""".split()
)
# The inputs that took the place of an attribute under another name.
RENAMED = {"value": "constant_value", "k": "K"}


class Unfit(Exception):
    """What was asked for cannot be built here. The nodes made so far stay."""


@dataclass(eq=False)
class Value:
    name: str
    dtype: str
    shape: tuple
    is_exact: bool = True  # no rewrite may round it differently
    is_sequence: bool = False

    @property
    def rank(self):
        return len(self.shape)

    @property
    def is_float(self):
        return self.dtype in FLOATS


@dataclass
class Scope:
    """A graph, or the body of a function."""

    in_function: bool = False
    idle_runs: frozenset = frozenset()  # in which it is not executed, and so need not be valid
    nodes: list = field(default_factory=list)
    initializers: list = field(default_factory=list)
    weights: list = field(default_factory=list)
    values: list = field(default_factory=list)  # all but constants
    results: list = field(default_factory=list)  # those in which a motif ended


def element_type(dtype):
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


class Builder(random.Random):
    def __init__(self, seed, motifs):
        super().__init__(seed)
        # With few motifs, each meets the others and itself more often.
        self.motifs = self.sample(motifs, self.one_of(3, 6, len(motifs)))
        self.numpy = np.random.default_rng(seed)
        self.opset = self.choice(OPSETS)
        self.miss_rate = self.choice([0, 0.02, 0.02, 0.06])
        self.extreme_run = RUNS - 1 if self.chance(0.3) else None
        self.scopes = [Scope()]
        self.inputs, self.functions = [], []
        self.values = {}
        self.has_misleading_names = False
        self.feeds = [{} for _ in range(RUNS)]
        self.runs = set(range(RUNS))  # on which the model is valid, and the promise holds
        self.counter = itertools.count()
        self.draw_dims()

    def draw_dims(self):
        """Size the named dims: all different in the first run, and often 0 or 1 in the others."""
        self.dims = {
            name: Size([first, *map(self.choice, ([1, 1, 2, 6], [0, 0, 1, 3], [0, 1, 2, 4]))])
            for name, first in zip("NMK", self.sample([2, 3, 4, 5, 7], 3))
        }

    def chance(self, probability):
        return self.random() < probability

    def misses(self):
        """Whether to spoil a pattern at this point."""
        return self.chance(self.miss_rate)

    def one_of(self, *options):
        return self.choice(options)

    def require(self, holds):
        """Give up the runs in which a condition, a bool or a Size, does not hold."""
        runs = {run for run in self.runs if in_runs(holds)[run] or run in self.scope.idle_runs}
        if 0 not in runs:
            raise Unfit
        self.runs = runs

    @property
    def scope(self):
        return self.scopes[-1]

    @contextmanager
    def inner_scope(self, is_function=False, executes=True):
        idle_runs = self.scope.idle_runs | {
            run for run in range(1, RUNS) if not in_runs(executes)[run]
        }
        self.scopes.append(Scope(is_function or self.scope.in_function, idle_runs))
        try:
            yield self.scope
        finally:
            self.scopes.pop()

    def visible(self):
        return [value for scope in self.scopes for value in scope.values]

    def new_value(self, dtype, shape, is_exact=True):
        value = Value(f"v{next(self.counter)}", dtype, tuple(shape), is_exact)
        self.values[value.name] = value
        return value

    def random_size(self):
        if self.chance(0.3):
            return self.choice(list(self.dims.values()))
        return 0 if self.chance(0.01) else self.one_of(1, 1, 2, 2, 3, 3, 4, 4, 6)

    def random_array(self, dtype, shape):
        """Small numbers, with zeros and ties among them."""
        if dtype == "bool":
            return np.asarray(self.numpy.random(shape) < 0.5)
        if dtype in FLOATS:
            return np.asarray(self.numpy.integers(-32, 33, shape) / 16, dtype)
        return np.asarray(self.numpy.integers(0 if dtype[0] == "u" else -6, 7, shape), dtype)

    def with_extremes(self, array):
        if array.dtype.kind == "f":
            extremes = [np.nan, np.inf, -np.inf, -0.0, np.finfo(array.dtype).max]
        elif array.dtype.kind in "iu":
            limits = np.iinfo(array.dtype)
            extremes = [limits.min, limits.max, limits.max // 2 + 2, limits.max // 100]
        else:
            return array
        others = self.numpy.choice(np.array(extremes, array.dtype), array.shape)
        return np.where(self.numpy.random(array.shape) < 0.3, others, array)

    def avoid_extremes(self):
        """Give up the run with NaNs, infinities and the largest numbers."""
        self.runs.discard(self.extreme_run)

    def declared_dim(self, size):
        if isinstance(size, int):
            return f"is{size}" if self.chance(0.03) else size
        name = next((name for name, dim in self.dims.items() if dim == size), None)
        return None if self.chance(0.05) else name

    def input(self, dtype, shape, arrays=None):
        value = self.new_value(dtype, shape)
        dims = [self.declared_dim(size) for size in shape]
        self.inputs.append(helper.make_tensor_value_info(value.name, element_type(dtype), dims))
        for run in sorted(self.runs):
            sizes = [max(size, 0) for size in at(shape, run)]
            array = arrays[run] if arrays else self.random_array(dtype, sizes)
            if run == self.extreme_run and not arrays:
                array = self.with_extremes(array)
            self.feeds[run][value.name] = np.asarray(array, dtype)
        if not arrays:
            self.scopes[0].values.insert(0, value)
        return value

    def constant(self, numbers, dtype):
        """An initializer or a Constant node; as a miss, an input that only looks like one."""
        array = np.asarray(numbers).astype(dtype)
        if self.misses() and self.chance(0.3):
            return self.false_constant(array)
        value = self.new_value(dtype, array.shape)
        tensor = numpy_helper.from_array(array, value.name)
        may_be_node = self.opset >= 9 or dtype in FLOATS
        if self.scope.in_function or (may_be_node and self.chance(0.15)):
            self.scope.nodes.append(helper.make_node("Constant", [], [value.name], value=tensor))
        else:
            self.choice(self.scopes).initializers.append(tensor)
        return value

    def false_constant(self, array):
        dtype = array.dtype.name
        if dtype not in FLOATS:
            return self.input(dtype, array.shape, [array] * RUNS)
        value = self.input(dtype, array.shape, [array, *[array * 1.5 + 0.25] * (RUNS - 1)])
        self.inputs[-1] = helper.make_tensor_value_info(
            value.name, element_type(dtype), array.shape
        )
        self.scopes[0].initializers.append(numpy_helper.from_array(array, value.name))
        return value

    def weights(self, dtype, shape):
        """A constant of random numbers, which may have other users."""
        for value in (value for scope in self.scopes for value in scope.weights):
            if (value.dtype, value.shape) == (dtype, tuple(shape)) and self.chance(0.15):
                return value
        self.scope.weights.append(self.constant(self.random_array(dtype, shape), dtype))
        return self.scope.weights[-1]

    def pick(self, dtypes=ANY, ranks=range(5), where=lambda value: True):
        """A value to build on: the latest result, some earlier value, or a new input."""

        def suits(value):
            return (
                value.dtype in dtypes
                and value.rank in ranks
                and where(value)
                and max(in_runs(math.prod(value.shape))) <= MOST_ELEMENTS
            )

        results = [value for scope in self.scopes for value in scope.results]
        for values, probability in (results[-1:], 0.7), (results, 0.5), (self.visible(), 0.5):
            if self.chance(probability) and (suitable := list(filter(suits, values))):
                return self.choice(suitable)
        for _ in range(30):
            shape = [self.random_size() for _ in range(self.choice(ranks))]
            if suits(value := Value("", self.choice(dtypes), tuple(shape))):
                return self.input(value.dtype, value.shape)
        raise Unfit

    def like(self, dtype, shape):
        """A value of this type and shape that is not constant."""
        equal = [v for v in self.visible() if (v.dtype, v.shape) == (dtype, tuple(shape))]
        return self.choice(equal) if equal and self.chance(0.5) else self.input(dtype, shape)

    def node(self, op, *inputs, shape=None, dtype=None, **operands):
        """The only output of a new node; by default, it is like the first input."""
        shape = inputs[0].shape if shape is None else shape
        return self.nodes(op, inputs, [(dtype or inputs[0].dtype, shape)], **operands)[0]

    def nodes(self, op, inputs, types, **operands):
        """The outputs of a new node. Each operand is an attribute or an input, as the opset has it."""
        data = inputs[1 if op == "Where" else 0] if inputs else None
        is_typed = data and not data.is_sequence and op not in ("If", "Loop", "Scan")
        signature = kernels.signature(op, self.opset, data.dtype if is_typed else None)
        if not signature:
            raise Unfit
        inputs, attributes = list(inputs), {}
        for name, operand in operands.items():
            if operand is not None:
                self.place(signature, name, operand, inputs, attributes)

        is_exact = op in EXACT and all(value.is_exact for value in inputs if value)
        outputs = [self.new_value(dtype, shape, is_exact) for dtype, shape in types]
        for output in outputs:
            output.is_exact |= not output.is_float
            output.is_sequence = op in ("SequenceConstruct", "SequenceInsert", "SplitToSequence")
        self.append(op, inputs, outputs, **attributes)
        return outputs

    def append(self, op, inputs, outputs, **attributes):
        names = [[value.name if value else "" for value in values] for values in (inputs, outputs)]
        self.scope.nodes.append(helper.make_node(op, *names, **attributes))
        self.scope.values += [value for value in outputs if not value.is_sequence]

    def place(self, signature, name, operand, inputs, attributes):
        if name in signature.defaults:
            if isinstance(operand, Value) or operand == []:
                raise Unfit
            if operand != signature.defaults[name] or self.chance(0.5):
                attributes[name] = operand
            return
        name = RENAMED.get(name, name)
        if name not in signature.inputs:
            raise Unfit
        if not isinstance(operand, Value):
            dtype = inputs[0].dtype if isinstance(operand, float) else "int64"
            operand = self.constant(operand, dtype)
        index = signature.inputs.index(name)
        inputs += [None] * (index + 1 - len(inputs))
        inputs[index] = operand

    def since(self, opset, operand):
        """An optional operand, if the model's opset has it."""
        return operand if self.opset >= opset else None

    def random_condition(self):
        """A bool for each run, as a size."""
        return size_of([self.chance(0.5) for _ in range(RUNS)])
