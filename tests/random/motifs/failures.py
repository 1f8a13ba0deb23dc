"""Branches that no run takes, since they would fail, and nodes that only folding shows as wrong."""

from builder import FLOATS, Unfit
from computed import read_dim
from motifs import motif
from motifs.control import as_graph
from ops import unsqueeze
from sizes import RUNS, is_fixed


def hidden(g, numbers):
    """A list that only folding shows."""
    less = g.constant([number - 1 for number in numbers], "int64")
    return g.node("Add", less, g.constant([1] * len(numbers), "int64"))


def impossible(g, x):
    """A node that cannot run on x, whose last size is fixed and above 1."""
    wider = [1] * (x.rank - 1) + [x.shape[-1] + 1]
    kind = g.randrange(4)
    if kind == 3 and x.rank > 1:
        padded = g.node("Pad", x, hidden(g, [0] * (2 * x.rank - 1) + [1]))
        return g.node("Concat", x, padded, axis=0)
    if kind == 0:
        return g.node("Expand", x, hidden(g, wider))
    if kind == 1:
        zeros = g.node("ConstantOfShape", hidden(g, wider), shape=wider, dtype="float32")
        return g.node("Add", x, zeros)
    return g.node("ReduceSum", x, axes=hidden(g, [x.rank]))


def either(g, condition, taken, other, result):
    """An If that takes the first of two bodies; `condition` gives a value for a truth."""
    holds = g.chance(0.5)
    first, second = (taken, other) if holds else (other, taken)
    types = [(result.dtype, result.shape)]
    return g.nodes("If", [condition(holds)], types, then_branch=first, else_branch=second)[0]


def negated_or(g, x, untaken):
    """An If on a new input, which always takes the branch with Neg(x)."""
    with g.inner_scope() as taken:
        y = g.node("Neg", x)
    with g.inner_scope(executes=0) as other:
        never = untaken(x)

    def condition(holds):
        return g.input("bool", [], [holds] * RUNS)

    return either(g, condition, as_graph(g, taken, [], [y]), as_graph(g, other, [], [never]), y)


@motif(2)
def failing_branch(g):
    if g.opset < 13:
        raise Unfit
    x = g.pick(["float32"], range(1, 4), lambda x: is_fixed(x.shape[-1]) and x.shape[-1] > 1)
    return negated_or(g, x, lambda x: impossible(g, x))


@motif()
def failing_by_a_stored_rank(g):
    """No rank is proved. One is stored if the value is an output, of the model or of a branch.

    It stays out of bodies, as a stored rank that goes into a Loop's stack cannot be hidden.
    """
    if g.opset < 13 or len(g.scopes) > (2 if g.scope.in_function else 1):
        raise Unfit
    target = g.input("int64", [1], [[6]] * RUNS)
    g.inputs[-1].type.tensor_type.shape.dim[0].dim_param = target.name
    flat = g.node("Reshape", g.input("float32", [2, 3]), target, shape=[6])
    if g.chance(0.5):
        flat = negated_or(g, flat, lambda x: g.node("Abs", x))
    return [flat, negated_or(g, flat, lambda x: g.node("ReduceSum", x, axes=hidden(g, [1])))]


@motif()
def gemm_of_a_vector(g):
    """The specification forbids it, but ONNX Runtime runs it while it does not see the rank."""
    if g.opset < 13:
        raise Unfit
    row = g.input("float32", [1, 3])
    vector = g.node("Squeeze", row, shape=[3], axes=hidden(g, [0]))
    g.scope.values.remove(vector)
    return g.node("Gemm", vector, g.weights("float32", [3, 2]), shape=[1, 2])


@motif(2)
def squeeze_if_one(g):
    """How torch exports `squeeze` on a dynamic axis. The Transpose takes only one of the ranks."""
    if g.opset < 13 or g.scope.in_function:
        raise Unfit
    x = g.input(g.choice(FLOATS), [g.random_size(), 1, g.random_size()])
    g.inputs[-1].type.tensor_type.shape.dim[1].dim_param = x.name
    with g.inner_scope() as taken:
        y = g.node("Squeeze", x, shape=x.shape[::2], axes=[1])
    with g.inner_scope(executes=0) as other:
        kept = g.node("Identity", x)

    def condition(holds):
        is_one = g.node("Equal", read_dim(g, x, 1, 0), g.constant(1, "int64"), dtype="bool")
        return is_one if holds else g.node("Not", is_one)

    y = either(g, condition, as_graph(g, taken, [], [y]), as_graph(g, other, [], [kept]), y)
    g.scope.values.remove(y)
    if g.chance(0.5):
        return g.node("Transpose", y, shape=y.shape[::-1], perm=[1, 0])
    return transpose_after_a_step(g, y)


def transpose_after_a_step(g, y):
    wider = unsqueeze(g, y, [0])
    g.scope.values.remove(wider)
    return g.node("Transpose", wider, shape=wider.shape[::-1], perm=[2, 1, 0])
