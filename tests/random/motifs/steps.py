"""Float arithmetic that ends in a step, where another last bit gives another integer."""

import numpy as np

from computed import read_dim
from motifs import motif
from ops import cast
from sizes import Size

COUNT = 24


def float_sizes(g):
    """Many positive whole numbers that depend on one dynamic size."""
    x = g.pick(ranks=range(1, 5), where=lambda value: isinstance(value.shape[0], Size))
    size = cast(g, read_dim(g, x, 0, rank=1), "float32")
    offsets = g.constant(g.numpy.integers(1, 60, COUNT), "float32")
    return g.node("Add", offsets, size)


def nearly_whole(g, n):
    """A whole number but for rounding, in a form that some pass would reorder."""
    k = g.constant(g.one_of(7, 25, 41, 49, 0.3), "float32")
    kind = g.randrange(4)
    if kind == 0:
        return g.node("Mul", n, g.node("Mul", g.node("Reciprocal", n), k))
    if kind == 1:
        return g.node("Mul", g.node("Mul", n, k), g.node("Reciprocal", n))
    first, second = ("Mul", "Div") if kind == 2 else ("Div", "Mul")
    return g.node(second, g.node(first, n, k), k)


def passed_on(g, x):
    kind = g.randrange(5)
    if kind == 0:
        return g.node("Unsqueeze", x, shape=(1, *x.shape), axes=[0])
    if kind == 1:
        return g.node("Max", x, g.node("Neg", x))
    if kind == 2:
        return g.node("Sub", x, g.constant(1, "float32"))
    return g.node("Relu", x) if kind == 3 else x


@motif(2)
def sizes_before_a_step(g):
    n = float_sizes(g)
    x = nearly_whole(g, n)
    for _ in range(g.randint(0, 5)):
        x = passed_on(g, x)
    if g.chance(0.25):
        return g.node(g.one_of("Less", "Greater"), x, n, dtype="bool")
    return cast(g, g.node(g.one_of("Floor", "Ceil", "Identity"), x), "int64")


def positions_before_a_step(g, x):
    """Positions that a pin of `x` makes a constant, which float16 would round. Such a model is
    converted to float16, so this is no motif for the others."""
    zero, one = g.constant(0, "int64"), g.constant(1, "int64")
    length = read_dim(g, x, 0, rank=0)
    numbers = g.node(
        "Cast", g.node("Range", zero, length, one, shape=x.shape), dtype="float32", to=1
    )
    if g.chance(0.5):
        numbers = g.node("Mul", numbers, g.constant(g.one_of(0.7, 1.5, 3), "float32"))

    start = g.one_of("int64", "float32")
    past = g.input(start, [1], [np.array([g.randint(2049, 9000)])] * len(g.feeds))
    x = g.node("Add", numbers, g.node("Cast", past, dtype="float32", to=1))
    for _ in range(g.randint(0, 3)):
        x = passed_on(g, x)
    if g.chance(0.4):
        return g.node(g.one_of("Sin", "Cos"), x)
    return g.node("Cast", g.node(g.one_of("Floor", "Identity"), x), dtype="int64", to=7)
