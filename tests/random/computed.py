"""Sizes as values in the graph, in the many ways that exporters compute them."""

import itertools

import numpy as np

from sizes import RUNS, at, in_runs


def axis_form(g, axis, rank):
    """An axis, counted from either end where the opset allows it."""
    return axis - rank if g.opset >= 11 and g.chance(0.35) else axis


def shape_of(g, x):
    return g.node("Shape", x, shape=[x.rank], dtype="int64")


def as_list(g, scalar):
    if g.chance(0.8):
        return g.node("Unsqueeze", scalar, shape=[1], axes=[0])
    return g.node("Reshape", scalar, g.constant([g.one_of(1, -1)], "int64"), shape=[1])


def read_dim(g, x, axis, rank):
    """The size of an axis, as a scalar or as a list of one."""
    if rank == 0 or g.chance(0.4):
        index = g.constant(axis_form(g, axis, x.rank), "int64")
        scalar = g.node("Gather", shape_of(g, x), index, shape=[])
        return as_list(g, scalar) if rank else scalar
    if g.opset >= 15 and g.chance(0.4):
        start = axis_form(g, axis, x.rank)
        return g.node("Shape", x, shape=[1], dtype="int64", start=start, end=axis + 1)
    if g.chance(0.5):
        return g.node("Gather", shape_of(g, x), g.constant([axis], "int64"), shape=[1])
    return g.node("Slice", shape_of(g, x), shape=[1], starts=[axis], ends=[axis + 1])


def size_value(g, size, rank=0):
    """A value that holds the size: read from a tensor, worked out from two, or else an input."""
    places = {}
    for value in g.visible():
        for axis, dim in enumerate(value.shape):
            places.setdefault(dim, []).append((value, axis))

    def leaf(dim):
        if dim in places and (not isinstance(dim, int) or g.chance(0.3)):
            return read_dim(g, *g.choice(places[dim]), rank)
        return g.constant(np.full([1] * rank, dim), "int64")

    if size in places or isinstance(size, int):
        return leaf(size)
    varying = [dim for dim in places if not isinstance(dim, int)]
    for a, b in itertools.product(varying, [*varying, 1, 2, 3, 4, 6]):
        results = {"Mul": a * b, "Add": a + b, "Sub": a - b}
        if isinstance(b, int):
            results["Div"] = a // b
        for op, result in results.items():
            if result == size:
                return g.node(op, leaf(a), leaf(b))
    return g.input("int64", [1] * rank, [np.full([1] * rank, n) for n in in_runs(size)])


def size_list(g, sizes):
    """A list of sizes, as an operand: plain numbers, or a value that computes them."""
    sizes = list(sizes)
    if all(isinstance(size, int) for size in sizes) and (not sizes or g.chance(0.85)):
        return sizes
    whole = [value for value in g.visible() if value.shape == tuple(sizes)]
    if whole and g.chance(0.4):
        return shape_of(g, g.choice(whole))
    if g.misses():
        return g.input("int64", [len(sizes)], [at(sizes, run) for run in range(RUNS)])
    parts = [size_value(g, size, rank=1) for size in sizes]
    return g.node("Concat", *parts, shape=[len(sizes)], axis=0)


def size_tensor(g, sizes):
    """The same, always as a value."""
    operand = size_list(g, sizes)
    return g.constant(operand, "int64") if isinstance(operand, list) else operand
