"""The projections and the heads of attention."""

import math

from builder import FLOATS, Unfit
from motifs import motif
from motifs.arithmetic import factor
from motifs.layers import gemm, has_columns, linear
from ops import (
    add,
    binary,
    concat,
    expand,
    flatten,
    gather,
    matmul,
    mul,
    narrower,
    reshape,
    slice_,
    split,
    squeeze,
    transpose,
    unsqueeze,
)
from sizes import replaced


def scaled(g, x):
    return binary(g, g.one_of("Mul", "Div"), x, factor(g)) if g.chance(0.4) else x


def rotated(g, x, table):
    half = x.shape[-1] // 2 + g.misses()
    first = slice_(g, x, {x.rank - 1: (0, half, 1)})
    second = slice_(g, x, {x.rank - 1: (half, 99, 1)})
    return add(g, x, mul(g, concat(g, [g.node("Neg", second), first], x.rank - 1), table))


@motif(3)
def attention(g):
    x = g.pick(FLOATS, [3], has_columns)
    size = g.one_of(1, 2, 2, 4)
    heads = [g.randint(1, 3)] * 3
    if g.chance(0.3):
        heads[1:] = [1, 1]
    if g.chance(0.3):
        parts = split(g, linear(g, x, sum(heads) * size), 2, [count * size for count in heads])
    else:
        parts = [linear(g, x, count * size) for count in heads]
    if any(part.shape[:-1] != x.shape[:-1] for part in parts):
        raise Unfit
    parts = [reshape(g, part, [*x.shape[:2], count, size]) for part, count in zip(parts, heads)]
    query, key, value = (transpose(g, part, [0, 2, 1, 3]) for part in parts)
    if size > 1 and g.chance(0.4):
        table = g.like(x.dtype, narrower(g, [x.shape[1], size]))
        query, key = rotated(g, query, table), rotated(g, key, table)
    key = transpose(g, key, [*range(key.rank - 2), key.rank - 1, key.rank - 2])
    scores = scaled(g, matmul(g, scaled(g, query), scaled(g, key)))
    return matmul(g, g.node("Tanh", scores), value)


@motif()
def sibling_products(g):
    x = g.pick(FLOATS, (1, 2, 2, 3), has_columns)
    layer = gemm if x.rank == 2 and g.chance(0.6) else linear
    options = {"is_plain": g.chance(0.8)} if layer is gemm else {}
    return [layer(g, x, g.randint(1, 3), **options) for _ in range(g.randint(2, 4))]


@motif(2)
def flattened_product(g):
    x = g.pick(FLOATS, (2, 3, 4), has_columns)
    kept = x.rank - (2 if x.rank > 2 and isinstance(x.shape[-2], int) and g.chance(0.3) else 1)
    shape = [math.prod(x.shape[:kept]), math.prod(x.shape[kept:])]
    rows = flatten(g, x, kept) if g.chance(0.3) else reshape(g, x, shape)
    y = gemm(g, rows, g.randint(1, 4), is_plain=True)
    leading = x.shape[:kept][:: -1 if g.chance(0.1) else 1]
    return reshape(g, y, [*leading, y.shape[1]])


@motif(2)
def repeated_heads(g):
    x = g.pick(ranks=(2, 3, 4))
    axis, times = g.randrange(x.rank - 1), g.one_of(2, 2, 3, g.random_size())
    place = axis + 1 if g.chance(0.8) else axis
    widened = unsqueeze(g, x, [place])
    stretched = expand(g, widened, replaced(widened.shape, place, times))
    return reshape(g, stretched, replaced(x.shape, axis, x.shape[axis] * times))


@motif()
def unbound_heads(g):
    count, heads, size = g.randint(2, 3), g.randint(1, 2), g.randint(1, 2)
    leading = [g.random_size() for _ in range(g.randint(0, 2))]
    x = g.like(g.choice(FLOATS), [*leading, count * heads * size])
    parted = reshape(g, x, [*leading, count, heads, size])
    order = g.sample(range(parted.rank), parted.rank)
    y, axis = transpose(g, parted, order), order.index(len(leading))
    if g.chance(0.5):
        return [squeeze(g, part, [axis]) for part in split(g, y, axis, [1] * count)]
    return [gather(g, y, axis, place) for place in g.sample(range(count), count - g.misses())]
