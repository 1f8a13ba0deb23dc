"""Sizes that differ between the runs of a model.

Each model is run RUNS times. A size is an int if it is the same in all runs, and else a Size. That
is all the generator knows of shapes, so it shares no algebra with the optimizer.
"""

import operator

RUNS = 4


def across_runs(function, mirrored=False):
    if mirrored:
        return lambda size, other: each(function, other, size)
    return lambda size, other: each(function, size, other)


class Size(tuple):
    """One number for each run."""

    __add__ = __radd__ = across_runs(operator.add)
    __mul__ = __rmul__ = across_runs(operator.mul)
    __sub__ = across_runs(operator.sub)
    __rsub__ = across_runs(operator.sub, mirrored=True)
    __floordiv__ = across_runs(operator.floordiv)


def size_of(numbers):
    return int(numbers[0]) if len(set(numbers)) == 1 else Size(map(int, numbers))


def in_runs(size):
    return size if isinstance(size, Size) else (size,) * RUNS


def each(function, *sizes):
    """Apply a function of numbers in every run."""
    return size_of([function(*numbers) for numbers in zip(*map(in_runs, sizes))])


def is_fixed(size):
    """The same in all runs, and not 0."""
    return isinstance(size, int) and size > 0


def at(shape, run):
    return tuple(in_runs(size)[run] for size in shape)


def replaced(shape, axis, *sizes):
    """The shape with these sizes in place of one axis."""
    axis %= len(shape)
    return (*shape[:axis], *sizes, *shape[axis + 1 :])
