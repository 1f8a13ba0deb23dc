"""Normalizations, as operators and spelled out."""

import math

import numpy as np

from builder import FLOATS
from computed import axis_form
from motifs import motif
from motifs.arithmetic import reciprocal
from motifs.layers import affine, batch_norm, bias, has_channels, has_columns
from ops import add, binary, cast, div, mul, reduction, sub
from sizes import each, is_fixed


@motif(6)
def spelled_out_norm(g):
    x = g.pick((*FLOATS, "float16"), (1, 2, 3, 3, 3, 4), has_columns)
    if g.chance(0.4):
        x = add(g, affine(g, x, -1, most=1), g.like(x.dtype, x.shape))
    narrow = x.dtype
    x = cast(g, x, "float32") if narrow == "float16" and g.chance(0.7) else x
    axes = list(range(x.rank))[-g.one_of(1, 1, 1, 2) :]

    def mean(value):
        return reduction(g, "ReduceMean", value, [0] if g.misses() else axes)

    centre = mean(x) if g.chance(0.3 if g.opset >= 23 else 0.8) else None
    centred = sub(g, x, centre) if centre else x
    if centre and g.chance(0.5):
        residual = mean(centred)
        excess = sub(g, mean(mul(g, centred, centred)), mul(g, residual, residual))
        variance = binary(g, "Max", excess, 0)
    elif g.chance(0.4):
        variance = mean(g.node("Mul", centred, centred))
    else:
        variance = mean(binary(g, "Pow", centred, 2))
    deviation = g.node("Sqrt", add(g, variance, g.one_of(0.01, 0.25)))
    scale, shift = (g.weights(x.dtype, [x.shape[-1]]) for _ in range(2))
    if g.chance(0.25):
        gain = mul(g, reciprocal(g, deviation), scale)
        if not centre or g.chance(0.4):
            return mul(g, centred, gain)
        return add(g, mul(g, x, gain), sub(g, shift, mul(g, centre, gain)))
    y = div(g, centred, deviation) if g.chance(0.6) else mul(g, centred, reciprocal(g, deviation))
    if y.dtype != narrow:
        return affine(g, cast(g, y, narrow), -1)
    return add(g, mul(g, y, scale), shift) if g.chance(0.6) else affine(g, y, -1)


@motif(2)
def layer_norm(g):
    x = g.pick(FLOATS, range(1, 5), has_columns)
    axis = x.rank - (2 if x.rank > 1 and is_fixed(x.shape[-2]) and g.chance(0.3) else 1)
    shape = x.shape[axis:]
    op = "RMSNormalization" if g.opset >= 23 and g.chance(0.5) else "LayerNormalization"
    operands = [g.constant(np.ones(shape), x.dtype) if g.chance(0.5) else bias(g, x.dtype, shape)]
    types = [(x.dtype, x.shape)]
    if op == "LayerNormalization":
        operands += [bias(g, x.dtype, shape)] if g.chance(0.4) else []
        types += [("float32", x.shape[:axis] + (1,) * len(shape))] * g.one_of(0, 0, 0, 1, 2)
    y = g.nodes(op, [x, *operands], types, axis=axis_form(g, axis, x.rank), epsilon=0.05)[0]
    return g.one_of(add, mul)(g, y, g.like(x.dtype, shape)) if g.chance(0.3) else affine(g, y, -1)


@motif(4)
def residual_norm(g):
    x = g.pick(FLOATS, [3], has_columns)
    row = [x.shape[-1]]
    total = add(
        g, add(g, x, bias(g, x.dtype, row)) if g.chance(0.5) else x, g.like(x.dtype, x.shape)
    )
    operands = [g.weights(x.dtype, row) for _ in range(g.randint(1, 2))]
    y = g.node("LayerNormalization", total, *operands, epsilon=0.05)
    return add(g, y, total) if g.chance(0.5) else y


@motif()
def widened_norm(g):
    x = g.pick(["float16"], range(1, 4), has_columns)
    op = "RMSNormalization" if g.opset >= 23 and g.chance(0.5) else "LayerNormalization"
    scale = g.constant(np.full(x.shape[-1], 1 + g.misses()), "float32")
    return cast(g, g.node(op, cast(g, x, "float32"), scale, epsilon=0.05), x.dtype)


@motif()
def channel_norm(g):
    x = g.pick(FLOATS, (2, 3, 4), has_channels)
    if x.rank == 2 or g.chance(0.5):
        return affine(g, batch_norm(g, x), 1)
    g.require(each(bool, math.prod(x.shape[2:])))
    operands = [g.weights(x.dtype, [x.shape[1]]) for _ in range(2)]
    return affine(g, g.node("InstanceNormalization", x, *operands, epsilon=0.05), 1)
