"""Operators that move elements: reshapes, transposes, cuts, joins and pads."""

import math

import numpy as np

from builder import ANY, FLOATS, NUMBERS
from computed import axis_form, size_list, size_tensor, size_value
from motifs import motif
from motifs.arithmetic import REDUCTIONS, elementwise
from ops import (
    END,
    concat,
    expand,
    flatten,
    gather,
    pad,
    reduction,
    reshape,
    slice_,
    some_axes,
    split,
    squeeze,
    transpose,
    unsqueeze,
)
from sizes import each, is_fixed, replaced

SOME_AXES = range(1, 5)


def regrouped(g, shape):
    """Another shape with as many elements."""
    shape = list(shape)
    for _ in range(g.randint(0, 2)):
        axis = g.randint(0, len(shape))
        size = math.prod(shape[axis : axis + 1])
        if is_fixed(size) and size % 2 == 0 and len(shape) < 5 and g.chance(0.5):
            shape[axis : axis + 1] = g.sample([2, size // 2], 2)
        elif g.chance(0.15):
            g.shuffle(shape)
        else:
            end = axis + g.one_of(0, 2, 2, 3)
            shape[axis:end] = [math.prod(shape[axis:end])]
    return shape


def any_reshape(g, x):
    ones = [axis for axis, size in enumerate(x.shape) if size == 1]
    if ones and g.chance(0.35):
        return squeeze(g, x, sorted(g.sample(ones, min(len(ones), g.one_of(1, 1, 2)))))
    if x.rank < 5 and g.chance(0.3):
        count = g.one_of(1, 1, 2)
        return unsqueeze(g, x, sorted(g.sample(range(x.rank + count), count)))
    if x.rank and g.chance(0.15):
        return flatten(g, x, g.randint(0, x.rank))
    return reshape(g, x, regrouped(g, x.shape))


def any_bounds(g, size):
    if g.opset >= 10 and g.chance(0.15):
        return g.one_of(-1, -1, -2, 1, END, -9), g.one_of(-END, -END, 0, -3), g.one_of(-1, -1, -2)
    start = g.one_of(0, 0, 0, 0, 1, 1, 2, -1, -2, -99, size - 1, size // 2)
    end = g.one_of(END, END, 2**31 - 1, 99, size, size, -1, -1, 1, 2, 3, -2, size - 1, size // 2)
    return start, end, g.one_of(1, 1, 1, 1, 2, 3) if g.opset >= 10 else 1


def any_slice(g, x):
    axes = some_axes(g, x.rank)
    return slice_(g, x, {axis: any_bounds(g, x.shape[axis]) for axis in g.sample(axes, len(axes))})


def any_pad(g, x, mode="constant", value=None):
    amounts = g.one_of([0], [0, 1], [0, 1, 2], [0, 0, 1, 2], [0, 0, 1, -1])
    return pad(g, x, g.choices(amounts, k=x.rank), g.choices(amounts, k=x.rank), mode, value)


def lengths_in(g, size):
    """Lengths that add up to the size."""
    if isinstance(size, int):
        cuts = sorted(g.sample(range(1, size), min(size - 1, g.randint(0, 2)))) if size else []
        cuts = [0, *cuts] if g.chance(0.05) else cuts
        return [end - start for start, end in zip([0, *cuts], [*cuts, size])]
    first = g.one_of(1, size - 1, size // 2)
    g.require(each(lambda first, size: 0 <= first <= size, first, size))
    return [first, size - first]


def pieces(g, x, axis, lengths):
    """Consecutive stretches of an axis, by a Split, Slices or Gathers."""
    if g.chance(0.35):
        return split(g, x, axis, lengths)
    parts, start, size = [], 0, x.shape[axis]
    for length in lengths:
        end = start + length
        if isinstance(start, int) and is_fixed(length) and g.chance(0.2):
            parts.append(gather(g, x, axis, np.arange(start, end)))
        else:
            first = start - size if is_fixed(size - start) and g.chance(0.3) else start
            last = END if end == size and g.chance(0.5) else end + g.misses()
            parts.append(slice_(g, x, {axis: (first, last, 1)}))
        start = end
    return parts


def joined(g, x, axis):
    others = [
        g.like(x.dtype, replaced(x.shape, axis, 0 if g.chance(0.15) else g.random_size()))
        for _ in range(g.one_of(0, 1, 1, 1, 2))
    ]
    parts = g.sample([x, *others], len(others) + 1)
    return concat(g, parts, axis), [part.shape[axis] for part in parts]


@motif(4)
def reshapes(g):
    first = x = g.pick()
    for _ in range(g.randint(1, 3)):
        x = any_reshape(g, x)
        x = elementwise(g, x) if g.chance(0.25) else x
    is_as_large = math.prod(x.shape) == math.prod(first.shape)
    return reshape(g, x, first.shape) if is_as_large and g.chance(0.2) else x


@motif()
def squeezes(g):
    shape = [1, 1, *(g.random_size() for _ in range(g.randint(0, 3)))]
    x = g.like(g.choice(ANY), g.sample(shape, len(shape)))
    for _ in range(2):
        x = squeeze(g, x, [g.choice([axis for axis, size in enumerate(x.shape) if size == 1])])
    return x


@motif()
def unsqueezes(g):
    x = g.pick(ranks=range(4))
    for _ in range(2):
        x = unsqueeze(g, x, [g.randint(0, x.rank)])
    return x


@motif(4)
def shuffles(g):
    x = g.pick(ranks=SOME_AXES)
    for _ in range(g.randint(2, 4)):
        x = transpose(g, x) if g.chance(0.55) else any_reshape(g, x)
    return x


@motif(4)
def other_layout(g):
    """Operators between a Transpose and its inverse."""
    x = g.pick(ranks=(2, 3, 4))
    order = g.sample(range(x.rank), x.rank)
    y = transpose(g, x, order)
    for _ in range(g.randint(1, 3)):
        axis, kind = g.randrange(y.rank), g.randrange(12)
        if kind == 0:
            y = concat(g, [y, transpose(g, g.like(x.dtype, x.shape), order)], axis)
        elif kind == 1:
            y = reduction(g, g.choice(REDUCTIONS[:4]), y, some_axes(g, y.rank))
        elif kind == 2:
            y = g.node("Softmax", g.node("Tanh", y), axis=axis_form(g, axis, y.rank))
        else:
            y = g.one_of(any_slice, any_pad, *[elementwise] * 4)(g, y)
    is_undone = y.rank == x.rank and g.chance(0.8)
    return transpose(g, y, np.argsort(order).tolist() if is_undone else None)


@motif(3)
def slices(g):
    x = any_slice(g, g.pick(ranks=SOME_AXES))
    return [any_slice(g, x) for _ in range(g.one_of(0, 1, 1, 1, 2))] or x


@motif(3)
def pads(g):
    x = g.pick(NUMBERS, SOME_AXES)
    mode = g.one_of("constant", "constant", "edge", "reflect", g.since(19, "wrap") or "edge")
    value = g.one_of(None, 0.0, 2.0)
    for _ in range(g.one_of(1, 2, 2, 2, 3)):
        x = any_pad(g, x, mode, 1.0 if g.misses() else value)
    return x


@motif(3)
def cut_and_join(g):
    x = g.pick(ranks=SOME_AXES)
    axis = g.randrange(x.rank)
    parts = pieces(g, x, axis, lengths_in(g, x.shape[axis]))
    if g.chance(0.25):
        return parts
    if g.chance(0.3):
        order = g.sample(range(x.rank), x.rank)
        return [transpose(g, part, order if g.chance(0.8) else None) for part in parts]
    if g.chance(0.2):
        g.shuffle(parts)
    extra = [g.like(x.dtype, replaced(x.shape, axis, 2))] if g.chance(0.3) else []
    return concat(g, g.one_of(parts + extra, extra + parts), axis)


@motif(4)
def roll(g):
    leading = [g.random_size() for _ in range(g.randint(0, 1))]
    x = g.like(g.choice(ANY), [*leading, g.randint(2, 4), 64])
    parts = pieces(g, x, len(leading), lengths_in(g, x.shape[-2]))
    return concat(g, [parts[-1], *g.choices([*parts, x], k=g.randint(1, 2))], len(leading))


@motif(3)
def join_and_cut(g):
    x = g.pick(ranks=SOME_AXES)
    axis = g.randrange(x.rank)
    y, lengths = joined(g, x, axis)
    if g.chance(0.5):
        return [joined(g, y, axis if g.chance(0.8) else 0)[0] for _ in range(g.randint(1, 2))]
    parts = pieces(g, y, axis, lengths if g.chance(0.8) else lengths[::-1])
    return [g.node("Identity", part) for part in parts]


def counting(g, start, length):
    """The indices from `start` on."""
    if isinstance(start, int) and isinstance(length, int) and g.chance(0.7):
        return g.constant(np.arange(start, start + length), "int64")
    bounds = [size_value(g, bound) for bound in (start, start + length, 1)]
    return g.node("Range", *bounds, shape=[length])


@motif(2)
def gathers(g):
    x = g.pick(ranks=SOME_AXES)
    axis = g.randrange(x.rank)
    size = x.shape[axis]
    if g.chance(0.3):
        return gather(g, x, axis, counting(g, 0, size))
    g.require(each(bool, size))
    reach = size if is_fixed(size) else 1
    shape = g.one_of([], [], [1], [1], [reach], [1, 2])
    y = gather(g, x, axis, g.numpy.integers(-reach if g.opset >= 11 else 0, reach, shape))
    if shape[:1] == [1] and g.chance(0.6):
        return squeeze(g, y, [axis])
    return unsqueeze(g, y, [axis]) if g.chance(0.6) else any_reshape(g, y)


@motif(2)
def assignment(g):
    """x[:, a:b] = y, as exporters write it."""
    x = g.pick(ranks=SOME_AXES)
    depth = g.randint(1, min(x.rank, 3))
    starts, grid = [0] * depth, list(x.shape[:depth])
    for axis in g.sample(range(depth), min(depth, g.one_of(0, 1, 1, 2))):
        starts[axis] = g.randint(0, 1)
        grid[axis] = g.one_of(1, grid[axis] - 1)
        g.require(
            each(lambda a, n, size: 0 <= n <= size - a, starts[axis], grid[axis], x.shape[axis])
        )
    if all(map(is_fixed, grid)) and g.chance(0.5):
        places = np.moveaxis(np.indices(grid), 0, -1) + starts
        indices = g.constant(places[:: -1 if g.misses() else 1], "int64")
    else:
        coordinates = []
        for axis in range(depth):
            counted = counting(g, starts[axis], grid[axis])
            column = reshape(g, counted, [grid[axis]] + [1] * (depth - 1 - axis))
            coordinates.append(unsqueeze(g, expand(g, column, grid), [depth]))
        indices = concat(g, coordinates, depth)
    updates = g.like(x.dtype, [*grid, *x.shape[depth:]])
    mode = g.since(16, "add") if x.dtype == "float32" and g.chance(0.1) else None
    y = g.node("ScatterND", x, indices, updates, reduction=mode)
    y.is_exact &= not mode
    return y


@motif(4)
def repeats(g):
    x = g.pick(ranks=SOME_AXES)
    if g.chance(0.5):
        target = [g.random_size() if size == 1 else g.one_of(size, 1) for size in x.shape]
        return expand(g, x, [2] * g.chance(0.2) + target)
    counts = [g.one_of(1, 1, 1, 1, 1, g.random_size()) for _ in x.shape]
    shape = [size * count for size, count in zip(x.shape, counts)]
    return g.node("Tile", x, size_tensor(g, counts), shape=shape)


@motif(2)
def resize(g):
    x = g.pick(FLOATS[:-1], [4])
    g.require(each(bool, math.prod(x.shape)))
    factors = [1, 1, *(g.one_of(1, 1, 1, 1.25, 2) for _ in range(2))]
    shape = [each(lambda size, by=by: size * by // 1, size) for size, by in zip(x.shape, factors)]
    operands = {"scales": g.constant(factors, "float32")}
    if g.opset >= 13 and g.chance(0.4):
        operands = {"sizes": size_list(g, shape)}
    if g.opset in (11, 12):
        operands["roi"] = g.constant([], "float32")
    mapping = g.one_of("half_pixel", "asymmetric", "align_corners", "pytorch_half_pixel")
    operands["coordinate_transformation_mode"] = g.since(11, mapping)
    op = "Resize" if g.opset >= 10 else "Upsample"
    return g.node(op, x, shape=shape, mode=g.one_of("nearest", "linear"), **operands)
