"""Motifs inside the bodies of If, Loop and Scan, and of local functions."""

import math

import onnx
from onnx import helper

import judge
from builder import FLOATS, NUMBERS, Unfit, element_type
from computed import shape_of, size_value
from motifs import grow, motif
from motifs.shapes import size_test
from ops import cast, concat, unsqueeze
from sizes import each, in_runs, replaced

DEEPEST = 3


def declare(g, value, has_dims=True):
    dims = [size if has_dims and isinstance(size, int) else None for size in value.shape]
    return helper.make_tensor_value_info(value.name, element_type(value.dtype), dims)


def as_graph(g, scope, inputs, outputs):
    return helper.make_graph(
        scope.nodes,
        f"body{next(g.counter)}",
        [declare(g, value, g.chance(0.5)) for value in inputs],
        [declare(g, value, has_dims=False) for value in outputs],
        scope.initializers,
    )


def grown_from(g, x):
    """A value of the current scope, after a few motifs that mostly start from x."""
    if len(g.scopes) > DEEPEST:
        raise Unfit
    g.scope.results.append(x)
    grow(g, g.randint(1, 2))
    y = g.scope.results[-1]
    is_own = any(y.name in node.output for node in g.scope.nodes)
    return y if is_own and g.chance(0.8) else g.node("Identity", y)


def parameter(g, dtype, shape, is_exact=True):
    value = g.new_value(dtype, shape, is_exact)
    g.scope.values.append(value)
    return value


def any_condition(g):
    if g.chance(0.5):
        return size_test(g, g.randint(0, 1))
    if g.chance(0.4):
        holds = g.chance(0.5)
        return g.constant(holds, "bool"), holds
    holds = g.random_condition()
    return g.input("bool", [], list(in_runs(holds))), holds


@motif(4)
def branches(g):
    x = g.pick()
    condition, holds = any_condition(g)
    with g.inner_scope(executes=holds) as first_scope:
        first = grown_from(g, x)
        first_extra = g.one_of(g.node("Identity", x), g.node("Neg", x) if x.is_float else None)
    with g.inner_scope(executes=1 - holds) as second_scope:
        second = grown_from(g, x)
        if second.dtype != first.dtype:
            second = cast(g, second, first.dtype) if first.is_float else None
        # Before opset 11, both branches have one shape.
        if not second or second.rank > first.rank or g.opset < 11:
            second = g.node("Identity", g.like(first.dtype, first.shape))
        if second.rank < first.rank:
            second = unsqueeze(g, second, list(range(first.rank - second.rank)))
        second_extra = g.node("Identity", g.like(x.dtype, x.shape))
    pairs = zip(first.shape, second.shape)
    shape = [each(lambda holds, a, b: a if holds else b, holds, *pair) for pair in pairs]
    count = 2 if first_extra and g.chance(0.4) else 1
    return g.nodes(
        "If",
        [condition],
        [(first.dtype, shape), (x.dtype, x.shape)][:count],
        then_branch=as_graph(g, first_scope, [], [first, first_extra][:count]),
        else_branch=as_graph(g, second_scope, [], [second, second_extra][:count]),
    )[::-1]


def loop_inputs(g):
    return [g.new_value("int64", []), g.new_value("bool", [])]


@motif(2)
def loop(g):
    x = g.pick(FLOATS)
    trips = g.one_of(1, 2, 3, g.random_size())
    count = size_value(g, trips)
    with g.inner_scope(executes=trips) as scope:
        trip, going = loop_inputs(g)
        carried = parameter(g, x.dtype, x.shape, is_exact=False)
        y = grown_from(g, carried)
        step = g.node("Tanh", g.node("Add", carried, cast(g, trip, x.dtype)))
        outputs = [g.node("Identity", going), step, y]
    body = as_graph(g, scope, [trip, going, carried], outputs)
    types = [(x.dtype, x.shape), (y.dtype, [trips, *y.shape])]
    last, stacked = g.nodes("Loop", [count, g.constant(True, "bool"), x], types, body=body)
    if 0 in in_runs(trips):
        # With no trips, the shape of a scan output is left open.
        g.scope.values.remove(stacked)
        return last
    return [last, stacked]


@motif()
def growing_loop(g):
    """The carried value is longer in each trip, so its first shape proves nothing."""
    x = g.pick(NUMBERS, range(1, 4))
    axis, trips = g.randrange(x.rank), g.one_of(0, 1, 2, g.random_size())
    count = size_value(g, trips)
    sizes = g.constant([0] * x.rank, "int64")
    with g.inner_scope() as scope:
        inputs = [*loop_inputs(g), g.new_value(x.dtype, x.shape), g.new_value("int64", [x.rank])]
        total = g.node("Add", inputs[3], shape_of(g, inputs[2]))
        outputs = [g.node("Identity", inputs[1]), concat(g, [inputs[2], x], axis), total]
    body = as_graph(g, scope, inputs, outputs)
    body.input[2].CopyFrom(declare(g, inputs[2], has_dims=False))
    types = [(x.dtype, replaced(x.shape, axis, x.shape[axis] * (trips + 1))), ("int64", [x.rank])]
    return g.nodes("Loop", [count, g.constant(True, "bool"), x, sizes], types, body=body)[::-1]


@motif()
def scan(g):
    x = g.pick(FLOATS, range(1, 5))
    axis = g.randrange(x.rank) if g.opset >= 11 else 0
    g.require(g.opset >= 9 and each(bool, x.shape[axis]))
    # onnxruntime divides by zero when it moves an axis of an empty tensor to the front.
    g.require(axis == 0 or each(bool, math.prod(x.shape)))
    first = g.like(x.dtype, replaced(x.shape, axis))
    with g.inner_scope() as scope:
        state, row = (parameter(g, x.dtype, first.shape, is_exact=False) for _ in range(2))
        y = grown_from(g, row)
        outputs = [g.node("Add", state, row), y]
    return g.nodes(
        "Scan",
        [first, x],
        [(x.dtype, first.shape), (y.dtype, [x.shape[axis], *y.shape])],
        body=as_graph(g, scope, [state, row], outputs),
        num_scan_inputs=1,
        scan_input_axes=[axis],
        scan_input_directions=[g.randint(0, 1)],
    )


def outer_names(body):
    """What the nodes of a body read and do not define."""
    defined, read = set(), {}
    for node in judge.nodes(body, constants=True):
        defined.update(node.output)
        read.update(dict.fromkeys(filter(None, node.input)))
        for attribute in node.attribute:
            defined.update(port.name for port in attribute.g.input)
    return [name for name in read if name not in defined]


def refer_to_caller(g, function):
    """Turn some attributes into references, and return what a caller must pass for them."""
    passed = []
    for node in function.node:
        for attribute in node.attribute:
            if attribute.type != onnx.AttributeProto.GRAPH and g.chance(0.15):
                given = onnx.AttributeProto()
                given.CopyFrom(attribute)
                given.name = f"a{len(passed)}"
                attribute.CopyFrom(
                    onnx.AttributeProto(
                        name=attribute.name, type=given.type, ref_attr_name=given.name
                    )
                )
                passed.append(given)
    function.attribute.extend(attribute.name for attribute in passed)
    return passed


def define(g, scope, result):
    opsets = [helper.make_opsetid("", g.opset), helper.make_opsetid("local", 1)]
    name = f"F{next(g.counter)}"
    function = helper.make_function("local", name, [], [result.name], scope.nodes, opsets)
    function.input.extend(outer_names(function))
    g.functions.append(function)
    return function


@motif()
def unlike_calls(g):
    """One body, whose callers differ in shapes, in attributes, and in the inputs they omit."""
    g.require(g.opset >= 13)
    with g.inner_scope(is_function=True) as scope:
        formal, bound = g.new_value("float32", []), g.new_value("float32", [])
        clipped = g.node("Clip", g.node("Clip", formal, min=-1.0), max=bound)
        gate = g.node("HardSigmoid", clipped, beta=0.5)
        reference = helper.make_attribute_ref("alpha", onnx.AttributeProto.FLOAT)
        reference.ref_attr_name = "slope"
        scope.nodes[-1].attribute.append(reference)
        function = define(g, scope, g.node("Transpose", g.node("Mul", clipped, gate)))
    function.attribute.append("slope")
    if g.opset >= 19 and g.chance(0.5):
        function.attribute.pop()
        function.attribute_proto.append(helper.make_attribute("slope", 0.75))

    results = []
    for x in [g.pick(["float32"]) for _ in range(2)]:
        results.append(g.new_value(x.dtype, x.shape[::-1], is_exact=False))
        inputs = [x, g.constant(0.5, x.dtype) if g.chance(0.5) else None]
        slope = g.one_of(None, 1 / 6, 0.5)
        g.append(function.name, inputs, results[-1:], domain="local", slope=slope)
    return results


@motif(3)
def calls(g):
    g.require(g.opset >= 13)
    x = g.pick()
    with g.inner_scope(is_function=True) as scope:
        y = grown_from(g, x)
    function = define(g, scope, y)
    attributes = refer_to_caller(g, function)

    results = []
    for actual in [x, g.input(x.dtype, x.shape)][: g.randint(1, 2) if x.is_float else 1]:
        inputs = [actual if name == x.name else g.values[name] for name in function.input]
        results.append(g.new_value(y.dtype, y.shape, y.is_exact))
        g.append(function.name, inputs, results[-1:], domain="local")
        g.scope.nodes[-1].attribute.extend(attributes)
    return results
