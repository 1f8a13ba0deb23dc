"""Inputs whose dims are named misleadingly, and nodes that do or do not prove sizes equal."""

from builder import Unfit
from computed import read_dim, shape_of
from motifs import motif
from motifs.control import as_graph
from ops import concat, reshape
from sizes import each, in_runs


def misnamed(g, shape):
    """A new input that calls each of its dynamic dims N."""
    value = g.input("float32", shape)
    for dim, size in zip(g.inputs[-1].type.tensor_type.shape.dim, shape):
        if not isinstance(size, int):
            dim.dim_param = "N"
    g.has_misleading_names = True
    return value


def tie_by_product(g, a, b):
    g.require(each(lambda m, n: m == n, a.shape[0], b.shape[0]))
    turned = g.node("Transpose", a, shape=a.shape[::-1])
    return g.node("MatMul", turned, b, shape=[a.shape[1], b.shape[1]])


def tie_by_count(g, a, b):
    g.require(each(lambda m, n: m == n, a.shape[0], b.shape[0]))
    return reshape(g, a, [a.shape[1], b.shape[0]])


def tie_by_concat(g, a, b):
    return concat(g, [a, b], 1)


def meet_by_broadcast(g, a, b):
    rows = each(lambda m, n: n if m == 1 else m, a.shape[0], b.shape[0])
    g.require(each(lambda m, n: m == n or 1 in (m, n), a.shape[0], b.shape[0]))
    return g.node("Add", a, b, shape=[rows, a.shape[1]])


def tie_in_a_branch(g, a, b):
    """The product runs only where the sizes are equal."""
    holds = each(lambda m, n: m == n, a.shape[0], b.shape[0])
    condition = g.input("bool", [], list(in_runs(holds)))
    shape = [a.shape[1], b.shape[1]]
    with g.inner_scope(executes=holds) as first:
        turned = g.node("Transpose", a, shape=a.shape[::-1])
        product = g.node("MatMul", turned, b, shape=shape)
    with g.inner_scope(executes=1 - holds) as second:
        other = g.node("Identity", g.like("float32", shape))
    then_branch, else_branch = as_graph(g, first, [], [product]), as_graph(g, second, [], [other])
    return g.nodes(
        "If", [condition], [("float32", shape)], then_branch=then_branch, else_branch=else_branch
    )[0]


@motif(3)
def sizes_of_one_name(g):
    if g.opset < 10:
        raise Unfit
    sizes = list(g.dims.values())
    rows, columns = g.choice(sizes), g.one_of(2, 3, g.choice(sizes))
    meet = g.one_of(tie_by_product, tie_by_count, tie_by_concat, meet_by_broadcast, tie_in_a_branch)
    others = [rows]
    if meet in (meet_by_broadcast, tie_in_a_branch):
        others += [each(lambda holds, n: n if holds else 1, g.random_condition(), rows)] * 3
    a, b = misnamed(g, [rows, columns]), misnamed(g, [g.choice(others), columns])
    results = [meet(g, a, b)]

    # What would go if the sizes were equal.
    common = each(min, a.shape[0], b.shape[0])
    end = read_dim(g, b, 0, rank=1)
    results.append(g.node("Slice", a, shape=[common, columns], starts=[0], ends=end, axes=[0]))
    results.append(g.node("Sub", shape_of(g, a), shape_of(g, b)))
    return results
