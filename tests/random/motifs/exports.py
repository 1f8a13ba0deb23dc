"""The roundabout spellings that PyTorch, Keras and JAX export."""

import math

from builder import FLOATS, NUMBERS, Unfit
from computed import size_tensor
from motifs import motif
from ops import (
    add,
    cast,
    concat,
    matmul,
    pad,
    partner,
    reshape,
    slice_,
    squeeze,
    transpose,
    unsqueeze,
)
from sizes import each, is_fixed, replaced


@motif()
def repeated_scatter(g):
    x = g.pick(NUMBERS, range(1, 4), lambda x: is_fixed(x.shape[0]) and x.shape[0] > 2)
    indices = g.constant([[2], [0]], "int64")
    updates = g.like(x.dtype, replaced(x.shape, 0, 2))
    first = g.node("ScatterND", x, indices, updates)
    if g.misses():
        indices = g.constant([[1], [0]], "int64")
    return g.node("ScatterND", first, indices, g.like(x.dtype, updates.shape))


@motif()
def assigned_columns(g):
    y = g.pick(ranks=range(1, 4), where=lambda x: is_fixed(x.shape[-1]) and x.shape[-1] > 2)
    axis, size = y.rank - 1, y.shape[-1]
    for place in g.sample(range(size), 3):
        head = [slice_(g, y, {axis: (0, place, 1)})] if place > 0 else []
        tail = [slice_(g, y, {axis: (place + 1, size, 1)})] if place + 1 < size else []
        y = concat(g, [*head, g.like(y.dtype, replaced(y.shape, axis, 1)), *tail], axis)
    return y


@motif(2)
def extremes(g):
    y = g.pick(FLOATS, range(1, 5), lambda x: is_fixed(x.shape[-1]) and x.shape[-1] > 1)
    op = g.one_of("Min", "Max")
    for _ in range(g.randint(2, 3)):
        if g.opset >= 8 and g.chance(0.85):
            other = g.weights(y.dtype, y.shape[-1:])
        else:
            other = g.like(y.dtype, y.shape)
        y = g.node("Max" if g.misses() else op, *g.sample([y, other], 2))
    return y


@motif()
def built_optional(g):
    x = g.pick(FLOATS)
    if g.opset < 15:
        raise Unfit
    optional = g.new_value(x.dtype, x.shape)
    optional.is_sequence = True  # so that no other motif takes it for a tensor
    g.append("Optional", [x], [optional])
    has, element = g.new_value("bool", []), g.new_value(x.dtype, x.shape, x.is_exact)
    g.append("OptionalHasElement", [optional], [has])
    g.append("OptionalGetElement", [optional], [element])
    return [has, element]


@motif(2)
def resize_to_multiple(g):
    if g.opset < 13:
        raise Unfit
    x = g.pick(FLOATS[:-1], [4], lambda x: not all(map(is_fixed, x.shape)))
    g.require(each(bool, math.prod(x.shape)))
    shape = [*x.shape[:2], *(size * g.randint(1, 3) + int(g.misses()) for size in x.shape[2:])]
    return g.node(
        "Resize",
        x,
        shape=shape,
        sizes=size_tensor(g, shape),
        mode=g.one_of("nearest", "linear"),
        coordinate_transformation_mode=g.one_of("half_pixel", "asymmetric", "align_corners"),
    )


@motif()
def flat_batch(g):
    a = g.pick(FLOATS, [4])
    g.require(each(bool, math.prod(a.shape)))
    *batch, rows, inner = a.shape
    if g.chance(0.5):
        b = reshape(g, g.like(a.dtype, [*batch, inner, 2]), [math.prod(batch), inner, 2])
    else:
        b = g.like(a.dtype, [inner, 2])
    product = matmul(g, reshape(g, a, [math.prod(batch), rows, inner]), b)
    return reshape(g, product, [*(batch[::-1] if g.misses() else batch), rows, 2])


@motif()
def conv_1d(g):
    x = g.pick(["float32"], [3], lambda x: is_fixed(x.shape[1]) and x.shape[1] > 0)
    g.require(each(bool, math.prod(x.shape)))
    weights = g.weights(x.dtype, [3, x.shape[1], 1, 1])
    shape = [x.shape[0], 3, 1, x.shape[2]]
    y = squeeze(g, g.node("Conv", unsqueeze(g, x, [2]), weights, shape=shape), [2])
    if g.chance(0.5):
        return g.node(g.one_of("Add", "Mul"), y, g.weights(x.dtype, [3, 1]))
    return g.node("Add", transpose(g, y, [0, 2, 1]), g.weights(x.dtype, [3]))


@motif()
def padded_between_reshapes(g):
    x = g.pick(FLOATS, range(1, 4))
    g.require(each(bool, math.prod(x.shape)))
    wide = unsqueeze(g, x, [g.randint(0, x.rank)])
    before, after = ([g.one_of(0, 0, 1, 2) for _ in wide.shape] for _ in range(2))
    y = pad(g, wide, before, after)
    return g.one_of(unsqueeze(g, y, [0]), reshape(g, y, [y.shape[0], math.prod(y.shape[1:])]))


@motif()
def einsum_projection(g):
    x = g.pick(["float32"], [3, 4], lambda x: all(is_fixed(n) and n > 0 for n in x.shape[2:]))
    g.require(each(bool, math.prod(x.shape)))
    summed, made = "cd"[: x.rank - 2], "ef"[: g.randint(1, 2)]
    sizes = {"e": 3, "f": 2, **dict(zip(summed, x.shape[2:]))}
    own = "".join(g.sample(summed + made, len(summed + made)))
    weights = g.weights(x.dtype, [sizes[label] for label in own])
    shape = [*x.shape[:2], *(sizes[label] for label in made)]
    y = g.node("Einsum", x, weights, shape=shape, equation=f"ab{summed},{own}->ab{made}")
    bias = g.weights(x.dtype, shape[2:]) if g.chance(0.7) else partner(g, y)
    return y if g.chance(0.3) else add(g, y, bias)


@motif(2)
def one_hot_product(g):
    ids = g.pick(["int64"], range(1, 3))
    depth = g.randint(2, 4)
    shape = [*ids.shape, depth]
    if g.chance(0.5):
        classes = g.constant([place + g.misses() for place in range(depth)], "int64")
        hot = g.node("Equal", unsqueeze(g, ids, [ids.rank]), classes, shape=shape, dtype="bool")
    else:
        operands = g.constant(depth, "int64"), g.constant([0, 1], "int64")
        hot = g.node("OneHot", ids, *operands, shape=shape)
    g.require(each(bool, math.prod(ids.shape)))
    return matmul(g, cast(g, hot, "float32"), g.weights("float32", [depth, 3]))
