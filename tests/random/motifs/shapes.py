"""Arithmetic on sizes, and operators that are here for their shape rules."""

import math

import numpy as np

from builder import FLOATS, NUMBERS
from computed import as_list, axis_form, read_dim, shape_of, size_list, size_tensor
from motifs import motif
from ops import cast, expand, fill, slice_, where
from sizes import RUNS, Size, at, each, is_fixed, replaced


def quotient(a, b):
    """ONNX's integer Div truncates."""
    return abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)


ARITHMETIC = {
    "Add": lambda a, b: a + b,
    "Sub": lambda a, b: a - b,
    "Mul": lambda a, b: a * b,
    "Min": min,
    "Max": max,
}
TESTS = {
    "Equal": lambda a, b: a == b,
    "Less": lambda a, b: a < b,
    "Greater": lambda a, b: a > b,
    "GreaterOrEqual": lambda a, b: a >= b,
}


def size_leaf(g):
    if g.chance(0.35):
        number = g.randint(-2, 4)
        return g.constant(number, "int64"), number
    x = g.pick(ranks=range(1, 5))
    if g.chance(0.1):
        return g.node("Size", x, shape=[], dtype="int64"), math.prod(x.shape)
    axis = g.randrange(x.rank)
    return read_dim(g, x, axis, rank=0), x.shape[axis]


def size_test(g, depth):
    """A scalar condition on sizes, and what it is in each run."""
    op, function = g.choice(list(TESTS.items()))
    (a, first), (b, second) = size_expression(g, depth), size_expression(g, 0)
    return g.node(op, a, b, dtype="bool"), each(function, first, second)


def size_expression(g, depth):
    """A scalar that is computed from sizes, and what it is in each run."""
    if depth == 0:
        return size_leaf(g)
    a, first = size_expression(g, depth - 1)
    kind, divisor = g.randrange(12), g.one_of(1, 2, 2, 3, 4, -2)
    if kind < 2:
        return g.node("Div", a, g.constant(divisor, "int64")), each(quotient, first, divisor)
    if kind == 2:
        return g.node("Mod", a, g.constant(divisor, "int64")), each(lambda n: n % divisor, first)
    if kind == 3:
        op, function = g.one_of(("Neg", lambda n: -n), ("Abs", abs))
        return g.node(op, a), each(function, first)
    if kind == 4:
        return cast(g, cast(g, a, g.one_of("int32", "float32", "float64")), "int64"), first
    if kind == 5:
        op, function = g.one_of(("Floor", math.floor), ("Ceil", math.ceil), ("Identity", int))
        up, down = (np.float32(g.one_of(0.5, 1, 2, 3, 7, 0.7)) for _ in range(2))
        product = g.node("Mul", cast(g, a, "float32"), g.constant(up, "float32"))
        scaled = g.node("Div", product, g.constant(down, "float32"))
        sizes = each(lambda size: function(np.float32(size) * up / down), first)
        return cast(g, g.node(op, scaled), "int64"), sizes
    b, second = size_expression(g, g.randrange(depth))
    if kind == 6:
        condition, holds = size_test(g, 0)
        return where(g, condition, a, b), each(lambda c, m, n: m if c else n, holds, first, second)
    op, function = g.choice(list(ARITHMETIC.items()))
    return g.node(op, a, b), each(function, first, second)


@motif(3)
def size_arithmetic(g):
    if g.chance(0.3):
        return size_test(g, g.randint(0, 2))[0]
    return [size_expression(g, g.randint(1, 3))[0] for _ in range(g.randint(1, 2))]


@motif(3)
def computed_extent(g):
    """A tensor with a size that is computed."""
    (a, first), (b, second) = size_expression(g, g.randint(0, 2)), size_expression(g, 1)
    g.require(each(lambda m, n: abs(m) + abs(n) < 60, first, second))
    if g.chance(0.4):
        step = g.one_of(1, 1, 2, -1, -3)
        length = each(lambda start, end: len(range(start, end, step)), first, second)
        return g.node("Range", a, b, g.constant(step, "int64"), shape=[length])
    if g.chance(0.3):
        g.require(each(lambda size: size >= 0, first))
        return g.node("ConstantOfShape", as_list(g, a), shape=[first], dtype="float32")
    x = g.pick(ranks=range(1, 4))
    length = each(lambda size, m, n: len(range(size)[m:n]), x.shape[0], first, second)
    shape = replaced(x.shape, 0, length)
    return g.node("Slice", x, shape=shape, starts=as_list(g, a), ends=as_list(g, b))


@motif(4)
def shape_as_result(g):
    """Shows what inference believes."""
    x = g.pick(ranks=range(1, 7))
    if g.chance(0.5):
        return [x, shape_of(g, x)]
    if g.chance(0.3):
        return slice_(g, shape_of(g, x), {0: (g.randint(-3, 1), g.one_of(-1, 2, 9), 1)})
    if g.chance(0.3):
        return fill(g, "float32", x.shape, 1)
    return g.node("Identity", size_tensor(g, g.choices(x.shape, k=g.randint(1, 4))))


@motif()
def equal_sizes(g):
    """One size, computed in two ways."""
    x = g.pick(where=lambda value: any(isinstance(size, Size) for size in value.shape))
    axis = g.choice([axis for axis, size in enumerate(x.shape) if isinstance(size, Size)])
    dtype = g.one_of("int32", "int32", "int64")
    a, b = (cast(g, read_dim(g, x, axis, rank=0), dtype) for _ in range(2))
    sizes = [g.node("Add", a, a), g.node("Mul", b, g.constant(2 + g.misses(), dtype))]
    return [cast(g, size, "float32") for size in sizes]


@motif(2)
def unknown_rank(g):
    """A value of which inference knows only the element type."""
    x = g.pick(ranks=range(1, 5))
    target = g.input("int64", [x.rank], [at(x.shape, run) for run in range(RUNS)])
    g.inputs[-1].type.tensor_type.shape.dim[0].Clear()
    return g.node("Reshape", x, target)


@motif()
def expand_as_exported(g):
    """x.expand(-1, n): each -1 is turned into a 1 at run time."""
    x = g.pick(ranks=range(1, 4))
    entries = [g.random_size() if size == 1 else g.one_of(-1, size) for size in x.shape]
    target = size_tensor(g, entries)
    ones = fill(g, "int64", [x.rank], 1)
    is_open = g.node("Equal", target, g.node("Mul", ones, g.constant(-1, "int64")), dtype="bool")
    shape = [size if entry == -1 else entry for size, entry in zip(x.shape, entries)]
    y = g.node("Expand", x, where(g, is_open, ones, target), shape=shape)
    return y if g.chance(0.7) else expand(g, y, [2, *shape])


@motif(2)
def other_operator(g):
    x = g.pick(NUMBERS, range(2, 5))
    axis, kind = g.randrange(x.rank), g.randrange(6)
    form = axis_form(g, axis, x.rank)
    if kind == 0:
        return g.node("Trilu", x, g.constant(g.randint(-1, 1), "int64"), upper=g.randint(0, 1))
    if kind == 1:
        axis_value = g.constant(form, "int64")
        return g.node("CumSum", x, axis_value, exclusive=g.randint(0, 1), reverse=g.randint(0, 1))
    if kind == 2 and x.is_exact:
        g.require(each(bool, math.prod(x.shape)))
        count = g.one_of(1, x.shape[axis])
        types = [(dtype, replaced(x.shape, axis, count)) for dtype in (x.dtype, "int64")]
        operand = size_list(g, [count]) if g.opset >= 10 else 1
        g.require(g.opset >= 10 or count == 1)
        return g.choice(g.nodes("TopK", [x], types, k=operand, axis=form))
    if kind == 3 and is_fixed(x.shape[axis]):
        mask = [g.chance(0.6) for _ in range(x.shape[axis])]
        shape = replaced(x.shape, axis, sum(mask))
        return g.node("Compress", x, g.constant(mask, "bool"), shape=shape, axis=form)
    if kind == 4 and x.dtype in FLOATS:
        g.require(each(bool, math.prod(x.shape)))
        other = g.like(x.dtype, [x.shape[-1], 2])
        shape = replaced(x.shape, -1, 2)
        return g.node("Einsum", x, other, shape=shape, equation="...i,ij->...j")
    g.require(each(bool, x.shape[axis]))
    indices = fill(g, "int64", replaced(x.shape, axis, 2), 0)
    return g.node("GatherElements", x, indices, shape=indices.shape, axis=form)


@motif()
def quantized(g):
    x = g.pick(["float32"], where=lambda value: value.is_exact)
    scale, zero = g.constant(0.125, "float32"), g.constant(g.one_of(0, 100), "uint8")
    levels = g.node("QuantizeLinear", x, scale, zero, dtype="uint8")
    return g.node("DequantizeLinear", levels, scale, zero, dtype="float32")
