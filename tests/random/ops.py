"""One node each, in a random one of its forms, with the shape that the specification gives it."""

import math
from functools import reduce

import numpy as np
from onnx import numpy_helper

from builder import INTEGERS, Unfit, Value, element_type
from computed import axis_form, size_list, size_tensor
from sizes import Size, each, is_fixed, replaced

END = 2**63 - 1
COMMUTATIVE = ("Add", "Mul", "Max", "Min", "Sum", "And", "Or", "Xor", "Equal")
COMPARISONS = ("Less", "Greater", "LessOrEqual", "GreaterOrEqual", "Equal")


def broadcast(g, *shapes):
    def join(a, b):
        if a == b or b == 1:
            return a
        if a == 1:
            return b
        g.require(each(lambda m, n: m == n or 1 in (m, n), a, b))
        return each(lambda m, n: n if m == 1 else m, a, b)

    rank = max(map(len, shapes))
    padded = [(1,) * (rank - len(shape)) + tuple(shape) for shape in shapes]
    return tuple(reduce(join, sizes) for sizes in zip(*padded))


def number(g, x, amount):
    """A constant to go with x. As a miss it is a little off, or broadcasts x."""
    shape = [1] * g.randint(0, x.rank) if g.chance(0.15) else []
    if g.misses():
        shape = g.one_of([1] * (x.rank + 1), [2] + [1] * x.rank)
    if g.misses() and math.isfinite(amount):
        amount = amount * 1.05 + 0.01 if x.is_float else amount + 1
    return g.constant(np.full(shape, amount), x.dtype)


def binary(g, op, a, b):
    """Either operand may be a number. As a miss, a sum or a product is of something else."""
    if op in ("Add", "Sub", "Mul") and g.misses():
        if isinstance(a, Value) and a.is_float and g.chance(0.5):
            a = g.like(a.dtype, a.shape)
        elif (a if isinstance(a, Value) else b).is_float:
            op, a, b = g.one_of("Add", "Sub", "Mul"), b, a
    a = a if isinstance(a, Value) else number(g, b, a)
    b = b if isinstance(b, Value) else number(g, a, b)
    if op in COMMUTATIVE and g.chance(0.4):
        a, b = b, a
    if g.opset < 8 and op in ("Max", "Min", "Sum", "Mean") and a.shape != b.shape:
        raise Unfit
    dtype = "bool" if op in COMPARISONS else a.dtype
    return g.node(op, a, b, shape=broadcast(g, a.shape, b.shape), dtype=dtype)


def add(g, a, b):
    return binary(g, "Add", a, b)


def sub(g, a, b):
    return binary(g, "Sub", a, b)


def mul(g, a, b):
    return binary(g, "Mul", a, b)


def div(g, a, b):
    return binary(g, "Div", a, b)


def where(g, condition, a, b):
    shape = broadcast(g, condition.shape, a.shape, b.shape)
    return g.node("Where", condition, a, b, shape=shape, dtype=a.dtype)


def narrower(g, shape):
    """A shape that broadcasts into this one."""
    return [1 if g.chance(0.3) else size for size in shape[g.randint(0, len(shape)) :]]


def partner(g, x, dtype=None):
    """A constant or not, which mostly broadcasts into x, and sometimes the other way."""
    shape = list(x.shape) if g.chance(0.4) else narrower(g, x.shape)
    if g.chance(0.15):
        shape = [g.random_size() if size == 1 else size for size in x.shape]
    if g.chance(0.4):
        return g.weights(dtype or x.dtype, [size if is_fixed(size) else 1 for size in shape])
    return g.like(dtype or x.dtype, shape)


def cast(g, x, dtype):
    if x.is_float and dtype in INTEGERS:
        # A float that is out of an integer's range has no defined result.
        g.avoid_extremes()
    if g.opset >= 15 and g.chance(0.15):
        return g.node("CastLike", x, g.like(dtype, []), dtype=dtype)
    return g.node("Cast", x, dtype=dtype, to=element_type(dtype))


def axes_form(g, axes, rank):
    axes = [axis_form(g, axis, rank) for axis in axes]
    return g.sample(axes, len(axes)) if g.opset >= 11 and g.chance(0.3) else axes


def some_axes(g, rank):
    return sorted(g.sample(range(rank), min(rank, g.one_of(1, 1, 1, 2, 2, 3))))


def transpose(g, x, order=None):
    order = list(order or g.sample(range(x.rank), x.rank))
    is_default = order == list(range(x.rank))[::-1] and (not order or g.chance(0.5))
    shape = [x.shape[axis] for axis in order]
    return g.node("Transpose", x, shape=shape, perm=None if is_default else order)


def reshape(g, x, shape):
    entries = list(shape)
    allows_zero = g.opset >= 14 and g.chance(0.8 if 0 in entries else 0.15)
    copies = not allows_zero and g.chance(0.5)
    # A 0 that copies must be a constant, and could else be read from an empty tensor's shape.
    copies = copies and not any(0 in value.shape for value in g.visible())
    for axis, size in enumerate(shape[: x.rank]):
        if copies and size == x.shape[axis] and g.chance(0.8):
            entries[axis] = 0
    if entries and g.chance(0.45):
        varying = [axis for axis, entry in enumerate(entries) if isinstance(entry, Size)]
        axis = g.choice(varying or range(len(entries)))
        g.require(each(bool, math.prod(replaced(shape, axis))))
        entries[axis] = -1
    if not allows_zero:
        # The promise leaves out runs in which a size of 0 copies another.
        for size, entry, own in zip(shape, entries, x.shape + (1,) * len(shape)):
            g.require(each(lambda size, entry, own: entry != 0 or size == own, size, entry, own))
    target = size_tensor(g, entries)
    return g.node("Reshape", x, target, shape=shape, allowzero=1 if allows_zero else None)


def flatten(g, x, axis):
    shape = [math.prod(x.shape[:axis]), math.prod(x.shape[axis:])]
    form = axis_form(g, axis, x.rank) if axis < x.rank else axis
    return g.node("Flatten", x, shape=shape, axis=form)


def unsqueeze(g, x, axes):
    shape = list(x.shape)
    for axis in sorted(axes):
        shape.insert(axis, 1)
    return g.node("Unsqueeze", x, shape=shape, axes=axes_form(g, axes, len(shape)))


def squeeze(g, x, axes):
    shape = [size for axis, size in enumerate(x.shape) if axis not in axes]
    if all(is_fixed(size) and size > 1 for size in shape) and g.chance(0.2):
        return g.node("Squeeze", x, shape=shape)
    return g.node("Squeeze", x, shape=shape, axes=axes_form(g, axes, x.rank))


def expand(g, x, target):
    return g.node("Expand", x, size_tensor(g, target), shape=broadcast(g, x.shape, target))


def fill(g, dtype, shape, amount):
    if g.opset < 9 or g.chance(0.3):
        return expand(g, g.constant(amount, dtype), shape)
    is_default = dtype == "float32" and amount == 0 and g.chance(0.5)
    value = None if is_default else numpy_helper.from_array(np.array([amount]).astype(dtype))
    return g.node("ConstantOfShape", size_tensor(g, shape), shape=shape, dtype=dtype, value=value)


def concat(g, parts, axis):
    if len({(part.rank, replaced(part.shape, axis)) for part in parts}) > 1:
        raise Unfit
    shape = replaced(parts[0].shape, axis, sum(part.shape[axis] for part in parts))
    return g.node("Concat", *parts, shape=shape, axis=axis_form(g, axis, len(shape)))


def split(g, x, axis, lengths):
    types = [(x.dtype, replaced(x.shape, axis, length)) for length in lengths]
    form = axis_form(g, axis, x.rank)
    if len(set(lengths)) == 1 and is_fixed(lengths[0]) and g.chance(0.5):
        return g.nodes("Split", [x], types, axis=form, num_outputs=g.since(18, len(lengths)))
    return g.nodes("Split", [x], types, axis=form, split=size_list(g, lengths))


def slice_length(size, start, end, step):
    start, end = (bound + size if bound < 0 else bound for bound in (start, end))
    if step > 0:
        return len(range(min(max(start, 0), size), min(max(end, 0), size), step))
    return len(range(min(max(start, 0), size - 1), min(max(end, -1), size - 1), step))


def slice_(g, x, bounds):
    """`bounds` maps axes to (start, end, step)."""
    shape = x.shape
    for axis, bound in bounds.items():
        shape = replaced(shape, axis, each(slice_length, x.shape[axis], *bound))
    starts, ends, steps = zip(*bounds.values())
    operand = size_list if g.opset >= 10 else lambda g, sizes: list(sizes)
    if g.opset < 10 and any(isinstance(bound, Size) for bound in starts + ends):
        raise Unfit
    has_axes = list(bounds) != list(range(len(bounds))) or g.chance(0.7)
    has_steps = set(steps) != {1} or (g.opset >= 10 and g.chance(0.5))
    return g.node(
        "Slice",
        x,
        shape=shape,
        starts=operand(g, starts),
        ends=operand(g, ends),
        axes=[axis_form(g, axis, x.rank) for axis in bounds] if has_axes else None,
        steps=list(steps) if has_steps else None,
    )


def gather(g, x, axis, indices):
    if not isinstance(indices, Value):
        indices = g.constant(indices, g.one_of("int64", "int64", "int32"))
    shape = replaced(x.shape, axis, *indices.shape)
    return g.node("Gather", x, indices, shape=shape, axis=axis_form(g, axis, x.rank))


def pad(g, x, before, after, mode="constant", value=None):
    shape = [size + first + last for size, first, last in zip(x.shape, before, after)]
    for size, first, last in zip(x.shape, before, after):
        left = size + min(first, 0) + min(last, 0)
        least = {"constant": 0, "edge": 1}.get(mode, max(first, last, 0) + 1)
        g.require(each(lambda left, least: left >= least, left, least))
    axes = None
    if g.opset >= 18 and g.chance(0.3):
        axes = [a for a in g.sample(range(x.rank), x.rank) if before[a] or after[a]] or [0]
        before, after = [before[a] for a in axes], [after[a] for a in axes]
        axes = [axis_form(g, axis, x.rank) for axis in axes]
    return g.node("Pad", x, shape=shape, pads=[*before, *after], mode=mode, value=value, axes=axes)


def reduction(g, op, x, axes, keeps=1):
    """No axes means all."""
    reduced = axes or range(x.rank)
    if not x.is_float and op not in ("ReduceMax", "ReduceMin"):
        # onnxruntime rounds and saturates large sums of integers, so their order would count.
        g.avoid_extremes()
    if op not in ("ReduceSum", "ReduceL1", "ReduceL2", "ReduceSumSquare", "ReduceProd"):
        g.require(each(bool, math.prod(x.shape[axis] for axis in reduced)))
    shape = [1 if a in reduced else size for a, size in enumerate(x.shape)]
    shape = [size for axis, size in enumerate(shape) if keeps or axis not in reduced]
    form = axes_form(g, axes, x.rank) if axes else None
    return g.node(op, x, shape=shape, axes=form, keepdims=keeps)


def matmul(g, a, b):
    batch = broadcast(g, a.shape[:-2], b.shape[:-2])
    columns = b.shape[-1:] if b.rank > 1 else ()
    return g.node("MatMul", a, b, shape=batch + a.shape[-2:-1] + columns)
