"""Loops that are constant or short, and work in them that is the same in each iteration."""

from builder import FLOATS
from computed import size_value
from motifs import motif
from motifs.control import as_graph, loop_inputs, parameter
from ops import add, cast, mul


@motif(2)
def simple_loop(g):
    x = g.pick(FLOATS)
    is_constant = g.chance(0.3)
    first = g.weights(x.dtype, [2]) if is_constant else x
    outer = first if is_constant else g.like(x.dtype, x.shape)
    trips = g.one_of(0, 1, 2, 3, 6, g.random_size())
    count = size_value(g, trips)
    with g.inner_scope(executes=trips) as scope:
        trip, going = loop_inputs(g)
        carried = parameter(g, x.dtype, first.shape, is_exact=False)
        invariant = mul(g, g.node("Tanh", outer), 0.5) if g.chance(0.6) else outer
        step = g.node("Add", carried, invariant)
        if g.chance(0.5):
            step = g.node("Add", step, add(g, cast(g, trip, x.dtype), 1))
        goes_on = g.node("Identity", going)
        if g.opset >= 9 and g.chance(0.3):
            goes_on = g.node("Less", trip, g.constant(1, "int64"), dtype="bool")
    body = as_graph(g, scope, [trip, going, carried], [goes_on, step])
    inputs = [count, g.constant(True, "bool"), first]
    return g.nodes("Loop", inputs, [(x.dtype, step.shape)], body=body)
