"""Convolutions, products and pools, with what stands before and after them."""

import math

import numpy as np

from builder import FLOATS, Unfit
from motifs import motif
from motifs.arithmetic import clamp, factor
from motifs.layout import pieces
from ops import add, binary, concat, fill, gather, matmul, mul, pad, partner, transpose
from sizes import each, is_fixed


def has_channels(value):
    return is_fixed(value.shape[1])


def has_columns(value):
    return is_fixed(value.shape[-1])


def scales(g, dtype, shape):
    """Constants that are far from 0."""
    return g.constant(g.numpy.choice([-2, -0.75, 0.5, 1, 1.25, 3], shape), dtype)


def bias(g, dtype, shape):
    if g.chance(0.15):
        return fill(g, dtype, shape, 0) if g.chance(0.3) else g.constant(np.zeros(shape), dtype)
    return g.like(dtype, shape) if g.chance(0.1) else g.weights(dtype, shape)


def batch_norm(g, x):
    channels = [x.shape[1]]
    variance = g.constant(g.numpy.choice([0.25, 1, 2.5], channels), x.dtype)
    operands = [g.weights(x.dtype, channels) for _ in range(3)]
    return g.node("BatchNormalization", x, *operands, variance, epsilon=g.one_of(None, 0.1))


def affine(g, x, axis, most=2):
    """Up to `most` constant steps for each channel; sometimes along another axis."""
    for _ in range(g.randint(0, most)):
        if x.rank > 1 and has_channels(x) and g.chance(0.25):
            x = batch_norm(g, x)
            continue
        along = g.randrange(x.rank) if x.rank and g.chance(0.1) else axis
        shape = []
        if x.rank and is_fixed(x.shape[along]) and g.chance(0.75):
            shape = [x.shape[along]] + [1] * (x.rank - 1 - along % x.rank)
        shape = [1] * g.randint(0, x.rank - len(shape) + g.misses()) + shape
        op = g.one_of("Add", "Add", "Sub", "Mul", "Mul", "Div", "Neg")
        operands = [x, scales(g, x.dtype, shape)][:: g.one_of(1, -1) if op == "Sub" else 1]
        x = g.node(op, x) if op == "Neg" else binary(g, op, *operands)
    return x


def pool_input(g):
    # The maximum of a window that holds a NaN is not defined, and arithmetic may make one.
    g.avoid_extremes()
    return g.pick(FLOATS, (3, 4, 4), lambda value: has_channels(value) and value.is_exact)


def padded(g, x, values):
    def amounts():
        return [int(g.misses()), 0, *(g.randint(-g.misses(), 2) for _ in x.shape[2:])]

    if g.misses():
        return pad(g, x, amounts(), amounts(), "edge")
    return pad(g, x, amounts(), amounts(), value=g.choice(values))


def window(g, x, kernel, dilates=True, ceil_mode=None):
    """The attributes of a sliding window, and the spatial sizes that it leaves."""
    strides = [g.one_of(1, 1, 1, 2, 3) for _ in kernel]
    mode = None if ceil_mode else g.one_of(None, None, None, "VALID", "SAME_UPPER", "SAME_LOWER")
    is_same = mode in ("SAME_UPPER", "SAME_LOWER")
    if is_same and not g.misses():
        # A longer stride can need a negative pad, which onnxruntime mostly refuses.
        strides = list(map(min, strides, kernel))
    dilations = [g.one_of(1, 1, 1, 2) if dilates and not is_same else 1 for _ in kernel]
    has_pads = not mode and g.chance(0.5)
    pads = [g.randrange(size) if has_pads else 0 for size in kernel * 2]

    def slide(axis, size):
        if is_same:
            return -(-size // strides[axis])
        room = size + sum(pads[axis :: len(kernel)]) - (kernel[axis] - 1) * dilations[axis] - 1
        if room < 0 or size == 0:
            return 0
        if not ceil_mode:
            return room // strides[axis] + 1
        count = -(-room // strides[axis]) + 1
        # Opsets differ on a last window that starts in the padding.
        return count if (count - 1) * strides[axis] < size + pads[axis] else 0

    sizes = [each(slide, axis, size) for axis, size in enumerate(x.shape[2:])]
    g.require(each(bool, math.prod(sizes)))
    attributes = {
        "auto_pad": mode,
        "strides": strides if max(strides) > 1 or g.chance(0.5) else None,
        "dilations": dilations if max(dilations) > 1 else None,
        "pads": pads if has_pads else None,
    }
    return attributes, sizes


def spreading_window(g, x, kernel):
    """The same for a ConvTranspose."""
    stride, dilation, crop = g.randint(1, 2), g.one_of(1, 1, 2), g.one_of(0, 0, 1)
    extra = g.randrange(stride)
    sizes = [
        (size - 1) * stride + (reach - 1) * dilation + 1 + extra - crop
        for size, reach in zip(x.shape[2:], kernel)
    ]
    g.require(each(lambda *all_sizes: min(all_sizes) > 0, *x.shape[2:], *sizes))
    entries = {"strides": stride, "dilations": dilation, "output_padding": extra}
    attributes = {name: [entry] * len(kernel) for name, entry in entries.items()}
    return attributes | {"pads": [crop] * len(kernel) + [0] * len(kernel)}, sizes


def convolve(g, x):
    channels = x.shape[1]
    groups = g.one_of(1, 1, channels, 2 - channels % 2)
    width = g.randint(1, 3)
    kernel = [g.randint(1, 3) for _ in x.shape[2:]]
    if g.chance(0.25):
        op, shape = "ConvTranspose", [channels, width, *kernel]
        attributes, sizes = spreading_window(g, x, kernel)
    else:
        op, shape = "Conv", [groups * width, channels // groups, *kernel]
        attributes, sizes = window(g, x, kernel)
    operands = [g.weights(x.dtype, shape)] + [bias(g, x.dtype, [groups * width])][: g.randint(0, 1)]
    attributes |= {"group": groups, "kernel_shape": g.one_of(kernel, None)}
    return g.node(op, x, *operands, shape=[x.shape[0], groups * width, *sizes], **attributes)


@motif(5)
def convolution(g):
    x = g.pick(FLOATS[:-1], (3, 4, 4), has_channels)
    x = padded(g, x, [None, None, 0.0, 1.0]) if g.chance(0.3) else affine(g, x, 1, most=1)
    if x.rank < 3 or not has_channels(x):
        raise Unfit
    y = affine(g, convolve(g, x), 1)
    if g.chance(0.6):
        return y
    return clamp(g, y) if g.chance(0.5) else g.node(g.one_of("Tanh", "LeakyRelu", "HardSigmoid"), y)


@motif(2)
def channel_swap(g):
    x = g.like(g.choice(FLOATS[:-1]), [g.random_size(), g.randint(2, 4), 4, 4])
    channels = x.shape[1]
    order = g.sample(range(channels), channels)
    if g.misses():
        order[0] = order[1]
    if g.chance(0.5):
        swapped = gather(g, x, 1, np.array(order))
    else:
        parts = pieces(g, x, 1, [1] * channels)
        swapped = concat(g, [parts[index] for index in order], 1)
    return convolve(g, swapped)


@motif()
def integer_convolution(g):
    x = padded(g, g.pick(["uint8"], [4], has_channels), [None, 3.0])
    attributes, sizes = window(g, x, [2, 2])
    operands = [g.weights("uint8", [2, x.shape[1], 2, 2])]
    operands += [g.constant(g.one_of(0, 3), "uint8")] if g.chance(0.6) else []
    shape = [x.shape[0], 2, *sizes]
    return g.node("ConvInteger", x, *operands, shape=shape, dtype="int32", **attributes)


@motif(2)
def padded_pool(g):
    x = g.node("Relu", pool_input(g))
    amounts = [0, 0] + [g.randint(0, 1) for _ in x.shape[2:]]
    x = pad(g, x, amounts, amounts, value=g.one_of(None, 0.0, 0.0, 0.5))
    kernel = [g.randint(2, 3) for _ in x.shape[2:]]
    attributes, sizes = window(g, x, kernel, dilates=False)
    op, counts = g.one_of(("MaxPool", None), ("AveragePool", 0), ("AveragePool", 1))
    attributes |= {"kernel_shape": kernel, "count_include_pad": counts}
    return g.node(op, x, shape=[*x.shape[:2], *sizes], **attributes)


@motif(3)
def pool(g):
    x = pool_input(g)
    if g.chance(0.1):
        g.require(each(bool, math.prod(x.shape[2:])))
        shape = x.shape[:2] + (1,) * (x.rank - 2)
        return g.node(g.one_of("GlobalMaxPool", "GlobalAveragePool"), x, shape=shape)
    x = g.node("Relu", x) if g.chance(0.3) else x
    is_padded = g.chance(0.6)
    x = padded(g, x, [None, 0.0, 0.0, -math.inf, -1.0]) if is_padded else x
    kernel = (
        [1] * (x.rank - 2) if g.chance(0.25) else [g.one_of(2, 3, 3, 4, 5) for _ in x.shape[2:]]
    )
    is_max, ceil_mode = g.chance(0.5), g.since(10, g.one_of(None, None, None, 1))
    attributes, sizes = window(g, x, kernel, g.opset >= (10 if is_max else 19), ceil_mode)
    attributes |= {"kernel_shape": kernel, "ceil_mode": ceil_mode}
    shape = [*x.shape[:2], *sizes]
    if is_max:
        types = [(x.dtype, shape), ("int64", shape)]
        has_indices = g.opset >= 8 and x.is_exact and g.chance(0.2)
        y, *indices = g.nodes("MaxPool", [x], types[: 1 + has_indices], **attributes)
        g.scope.results += indices if g.chance(0.5) else []
    else:
        y = g.node("AveragePool", x, shape=shape, count_include_pad=g.randint(0, 1), **attributes)
    if not is_padded:
        return y
    # onnxruntime's maximum of a window of -inf may be finite, so the infinities stop here.
    g.scope.values.remove(x)
    g.scope.values.remove(y)
    return g.node("Tanh", y)


def gemm(g, x, columns, is_plain=False):
    flips = [0 if is_plain else int(g.chance(0.2)), g.randint(0, 1)]
    rows, depth = x.shape[:: -1 if flips[0] else 1]
    shape = [depth, columns][:: -1 if flips[1] else 1]
    is_constant = is_fixed(depth) and g.chance(0.85)
    operands = [g.weights(x.dtype, shape) if is_constant else g.like(x.dtype, shape)]
    if g.opset < 11 or g.chance(0.6):
        shapes = [[columns]] * 3 + [[], [1, columns]] + [[rows, 1]] * is_fixed(rows)
        operands.append(bias(g, x.dtype, g.choice(shapes)))
    alpha, beta = (1.0 if is_plain else g.one_of(1.0, 1.0, 0.5, -2.0, 0.0) for _ in range(2))
    attributes = {"transA": flips[0], "transB": flips[1], "alpha": alpha or 1.0, "beta": beta}
    return g.node("Gemm", x, *operands, shape=[rows, columns], **attributes)


def linear(g, x, columns):
    y = matmul(g, x, g.weights(x.dtype, [x.shape[-1], columns]))
    return add(g, y, bias(g, x.dtype, [columns])) if g.chance(0.6) else y


@motif(4)
def dense(g):
    x = affine(g, g.pick(FLOATS, (1, 2, 2, 2, 3, 4), has_columns), -1, most=1)
    layer = gemm if x.rank == 2 and g.chance(0.6) else linear
    return affine(g, layer(g, x, g.randint(1, 4)), -1)


@motif(3)
def product(g):
    def disguised(x):
        if x.rank > 1 and g.chance(0.4):
            swap = [*range(x.rank - 2), x.rank - 1, x.rank - 2]
            x = transpose(g, x, None if g.misses() else swap)
        return mul(g, x, factor(g)) if x.is_float and g.chance(0.3) else x

    a = disguised(g.pick((*FLOATS, "int32", "int64"), (1, 2, 2, 2, 3, 4)))
    shape = [*a.shape[:-2][g.randint(0, 2) :], a.shape[-1], g.random_size()]
    if g.chance(0.4):
        swap = [*range(len(shape) - 2), len(shape) - 1, len(shape) - 2]
        b = transpose(g, g.like(a.dtype, [shape[axis] for axis in swap]), swap)
    else:
        b = g.like(a.dtype, shape if g.chance(0.9) else a.shape[-1:])
    y = matmul(g, a, mul(g, b, 2) if g.chance(0.2) else b)
    return g.one_of(add, add, mul)(g, y, partner(g, y) if g.chance(0.7) else 3)


@motif()
def recurrent(g):
    x = g.pick(["float32"], [3], has_columns)
    steps, batch, depth = x.shape
    g.require(each(bool, steps * batch))
    op, gates = g.one_of(("RNN", 1), ("GRU", 3), ("LSTM", 4))
    ways, hidden = g.randint(1, 2), 2
    state = [ways, batch, hidden]
    operands = [g.weights(x.dtype, [ways, gates * hidden, size]) for size in (depth, hidden)]
    types = [(x.dtype, [steps, *state]), (x.dtype, state)]
    outputs = g.nodes(
        op,
        [x, *operands],
        types,
        B=bias(g, x.dtype, [ways, 2 * gates * hidden]),
        initial_h=fill(g, x.dtype, state, g.one_of(0, 0, 1)),
        hidden_size=hidden,
        direction="bidirectional" if ways == 2 else g.one_of("forward", "reverse"),
    )
    return g.choice(outputs)
