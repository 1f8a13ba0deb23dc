"""Whole attention blocks: rotary embeddings, caches, grouped heads, masks and the Softmax."""

import numpy as np

from builder import Unfit
from motifs import motif
from motifs.layers import linear
from ops import (
    add,
    concat,
    expand,
    gather,
    matmul,
    mul,
    narrower,
    reshape,
    slice_,
    split,
    sub,
    transpose,
    unsqueeze,
    where,
)
from sizes import each, replaced

LOWEST = float(np.finfo(np.float32).min)
SWAP_HEADS = [0, 2, 1, 3]


def stacked(g, first, second):
    columns = [unsqueeze(g, part, [part.rank]) for part in (first, second)]
    shape = replaced(first.shape, first.rank - 1, 2 * first.shape[-1])
    return reshape(g, concat(g, columns, first.rank), shape)


def rotated(g, x, angles, is_interleaved):
    last, count = x.rank - 1, angles.shape[-1]
    if 2 * count < x.shape[last]:
        turned, rest = split(g, x, last, [2 * count, x.shape[last] - 2 * count])
        return concat(g, [rotated(g, turned, angles, is_interleaved), rest], last)

    def joined(first, second):
        if is_interleaved != g.misses():
            return stacked(g, first, second)
        return concat(g, [first, second], first.rank - 1)

    bounds = [(0, 99, 2), (1, 99, 2)] if is_interleaved else [(0, count, 1), (count, 99, 1)]
    a, b = (slice_(g, x, {last: bound}) for bound in bounds[:: -1 if g.misses() else 1])
    if g.chance(0.3):
        cos, sin = g.node("Cos", angles), g.node("Sin", angles)
        real = sub(g, mul(g, a, cos), mul(g, b, sin))
        return joined(real, add(g, mul(g, b, cos), mul(g, a, sin)))
    doubled = joined(angles, g.like(angles.dtype, angles.shape) if g.misses() else angles)
    swapped = joined(g.node("Neg", b), a)
    return add(g, mul(g, x, g.node("Cos", doubled)), mul(g, swapped, g.node("Sin", doubled)))


def repeated(g, x, times):
    if g.chance(0.3):
        return gather(g, x, 1, np.repeat(range(x.shape[1]), times))
    place = 1 if g.misses() else 2
    widened = unsqueeze(g, x, [place])
    stretched = expand(g, widened, replaced(widened.shape, place, times))
    return reshape(g, stretched, replaced(x.shape, 1, x.shape[1] * times))


@motif()
def product_with_moved_copies(g):
    """The axes of the copies change places before the copies join the heads."""
    sizes = [g.random_size(), g.randint(1, 2), g.randint(2, 3), g.random_size(), g.randint(2, 3)]
    stretched = expand(g, g.input("float32", replaced(sizes, 2, 1)), sizes)
    first, *last = g.sample([0, 3, 4], 3)
    moved = transpose(g, stretched, [first, *([2, 1] if g.misses() else [1, 2]), *last])
    shape = [sizes[first], sizes[1] * sizes[2], *(sizes[axis] for axis in last)]
    left = g.input("float32", [*shape[:2], 2, shape[2]])
    return matmul(g, left, reshape(g, moved, shape))


@np.errstate(over="ignore")  # as a miss, the lowest float is made larger
def masked(g, scores):
    shape = narrower(g, scores.shape)
    if g.chance(0.3):
        return add(g, scores, g.like(scores.dtype, shape))
    keep = g.like("bool", shape)
    filling = g.constant(g.one_of(LOWEST, LOWEST, -1e9), scores.dtype)
    if g.chance(0.5):
        return where(g, keep, scores, filling)
    lowest, zero = (g.constant(number, scores.dtype) for number in (LOWEST, 0))
    return add(g, scores, where(g, keep, zero, lowest))


def attend(g, query, key, value):
    scores = matmul(g, query, transpose(g, key, [0, 1, 3, 2]))
    if g.chance(0.6):
        scores = mul(g, scores, g.one_of(0.5, 0.5, 0.25, 0.25, -0.5))
    if g.chance(0.1):
        scores = mul(g, g.node("Tanh", scores), 2)
    for _ in range(g.one_of(0, 1, 1, 2)):
        scores = masked(g, scores)
    return matmul(g, g.node("Softmax", scores, axis=2 if g.misses() else 3), value)


def batch_and_length(g):
    """The promise leaves out empty batches and sequences, and scores that are not finite."""
    g.avoid_extremes()
    batch, length = g.random_size(), g.random_size()
    g.require(each(bool, batch * length))
    return batch, length


def side_by_side(g, heads):
    mixed = transpose(g, heads, SWAP_HEADS)
    return reshape(g, mixed, [*mixed.shape[:2], mixed.shape[2] * mixed.shape[3]])


@motif(3)
def encoder_block(g):
    batch, length = batch_and_length(g)
    count, size = g.randint(2, 3), g.one_of(2, 4)
    x = g.input("float32", [batch, length, 4])
    rows = matmul(g, x, g.weights(x.dtype, [4, 3 * count * size]))
    if g.chance(0.7):
        rows = g.node("Add", rows, g.weights(x.dtype, rows.shape[-1:]))
    heads = transpose(g, reshape(g, rows, [batch, length, 3 * count, size]), SWAP_HEADS)
    return side_by_side(g, attend(g, *g.sample(split(g, heads, 1, [count] * 3), 3)))


@motif(4)
def attention_block(g):
    batch, length = batch_and_length(g)
    size, shared, times = g.one_of(2, 4, 4), g.randint(1, 2), g.one_of(1, 1, 2, 3)
    x = g.input("float32", [batch, length, 4])
    parts = []
    for count in shared * times, shared, shared:
        rows = linear(g, x, count * size)
        if rows.shape != (batch, length, count * size):
            raise Unfit
        parts.append(transpose(g, reshape(g, rows, [batch, length, count, size]), SWAP_HEADS))

    if g.chance(0.9 if g.opset >= 23 else 0.3):
        angles = g.input("float32", [g.one_of(1, batch), 1, length, g.one_of(1, size // 2)])
        is_interleaved = g.chance(0.4)
        parts[:2] = [rotated(g, part, angles, is_interleaved) for part in parts[:2]]
    caches = []
    if g.chance(0.5):
        shape = [batch, shared, g.random_size(), size]
        caches = [concat(g, [g.input("float32", shape), part], 2) for part in parts[1:]]
        parts[1:] = caches
    if times > 1:
        parts[1:] = [repeated(g, part, times) for part in parts[1:]]

    return [*caches, side_by_side(g, attend(g, *parts))]
