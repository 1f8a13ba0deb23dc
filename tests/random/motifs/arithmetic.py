"""Elementwise operators, activations and reductions."""

import math

from builder import ANY, FLOATS, INTEGERS, NUMBERS
from computed import axis_form
from motifs import motif
from ops import (
    COMPARISONS,
    add,
    binary,
    cast,
    div,
    expand,
    fill,
    mul,
    narrower,
    partner,
    reduction,
    reshape,
    some_axes,
    squeeze,
    sub,
    unsqueeze,
    where,
)
from sizes import each

REDUCTIONS = ("ReduceSum", "ReduceMean", "ReduceMax", "ReduceMin", "ReduceProd")


def is_exact(value):
    """Only such a value may be compared or rounded: on another, a last bit could decide."""
    return value.is_exact


def positive(g, x):
    return g.node("Add", g.node("Abs", x), g.constant(0.5, x.dtype))


def factor(g):
    return g.one_of(0.5, 2, -1, 0.125, 3, -1.5, 0.7)


def clamp(g, x):
    bounds = [-1.0, 0.0, 0.0, 1.0, 2.0, 6.0] if x.dtype[0] != "u" else [0.0, 1.0, 3.0]
    low, high = sorted(g.choices(bounds, k=2), reverse=g.misses())
    op = g.one_of("Relu", "Clip", "Clip", "Max", "Min")
    if op == "Clip":
        return g.node(op, x, min=g.one_of(low, low, None), max=g.one_of(high, high, None))
    return g.node(op, x) if op == "Relu" else binary(g, op, x, low)


def elementwise(g, x):
    """Some operator that leaves the type as it is."""
    if x.dtype == "bool":
        if g.chance(0.4):
            return g.node("Not", x)
        return binary(g, g.one_of("And", "Or", "Xor"), x, partner(g, x))
    if g.chance(0.5):
        op = g.one_of("Add", "Sub", "Mul", "Max", "Min")
        return binary(g, op, x, partner(g, x) if g.chance(0.7) else 2)
    if not x.is_float:
        return g.node(g.one_of("Abs", "Neg", "Identity"), x)
    op = g.one_of("Relu", "Neg", "Abs", "Sigmoid", "Tanh", "Identity", "LeakyRelu", "Elu", "PRelu")
    if op == "PRelu":
        return g.node(op, x, g.like(x.dtype, narrower(g, x.shape)))
    return g.node(op, x, alpha=0.3 if op in ("LeakyRelu", "Elu") else None)


@motif(2)
def any_elementwise(g):
    return elementwise(g, g.pick())


@motif()
def twins(g):
    """Nodes that are equal, or nearly so."""
    x = g.pick(FLOATS)
    y = partner(g, x)
    op = g.one_of("Add", "Sub", "Mul", "Max")
    if g.chance(0.3):
        return [g.node("LeakyRelu", x, alpha=g.one_of(0.01, 0.5, None)) for _ in range(2)]
    return [g.node("Tanh", binary(g, op, *g.sample([x, y], 2))) for _ in range(2)]


@motif(2)
def neutral_operand(g):
    x = g.pick()
    neutrals = {"Add": 0, "Sub": 0, "Mul": 1, "Div": 1}
    if x.dtype == "bool":
        neutrals = {"And": 1, "Or": 0, "Xor": 0}
    elif x.is_float:
        neutrals |= {"Pow": 1, "Sum": 0, "Max": -math.inf, "Min": math.inf}
    op, neutral = g.choice(list(neutrals.items()))
    if g.chance(0.15):
        op = g.one_of("And", "Or", "Xor") if x.dtype == "bool" else g.one_of("Max", "Sum", "Mean")
        return g.node(op, *[x] * (2 if x.dtype == "bool" else g.randint(1, 3)))
    if g.chance(0.4):
        neutral = fill(g, x.dtype, partner(g, x).shape, neutral)
    return binary(g, op, *((neutral, x) if op == "Sub" and g.chance(0.3) else (x, neutral)))


@motif()
def repeated_unary(g):
    x = g.pick(where=is_exact)
    ops = ["Neg", "Abs", "Sign"] + (["Floor", "Ceil", "Round"] if x.is_float else ["BitwiseNot"])
    op = "Not" if x.dtype == "bool" else g.choice(ops)
    return g.node(op if op == "Not" or g.chance(0.6) else g.choice(ops), g.node(op, x))


@motif(2)
def casts(g):
    x = g.pick()
    first = x.dtype
    for _ in range(g.randint(1, 3)):
        allowed = (*FLOATS, "int32", "int64", "bool") if x.is_float else ANY
        allowed = sorted(set(allowed if x.is_exact else FLOATS))
        x = cast(g, x, first if first in allowed and g.chance(0.4) else g.choice(allowed))
    return x


@motif(3)
def choice(g):
    x = g.pick(NUMBERS + INTEGERS, where=is_exact)
    other = partner(g, x)
    if g.chance(0.6) and other.is_exact:
        condition = binary(g, g.choice(COMPARISONS), x, other)
    else:
        condition = fill(g, "bool", partner(g, x).shape, g.chance(0.5))
    if g.chance(0.6):
        condition = g.node("Not", condition)
    return where(g, condition, x, x if g.chance(0.15) else other) if g.chance(0.7) else condition


@motif()
def clamps(g):
    x = g.pick(NUMBERS)
    for _ in range(g.randint(2, 3)):
        x = clamp(g, x)
    return x


@motif(2)
def factors(g):
    x = g.pick(FLOATS * 2 + ("int32", "int64"))
    for _ in range(g.randint(2, 3)):
        amount = factor(g) if x.is_float else g.one_of(2, 3, -3)
        if g.chance(0.2):
            x = g.node("Neg", x)
        elif g.chance(0.3):
            x = mul(g, x, partner(g, x))
        else:
            x = binary(g, g.one_of("Mul", "Div"), x, amount)
    return x


@motif(2)
def inverse_operand(g):
    x = g.pick(NUMBERS)
    other = partner(g, x)
    if not x.is_float or g.chance(0.4):
        return binary(g, g.one_of("Add", "Sub"), *g.sample([x, g.node("Neg", other)], 2))
    return mul(g, x, reciprocal(g, positive(g, other)))


def reciprocal(g, x):
    if g.chance(0.3):
        return binary(g, "Pow", x, g.one_of(-0.5, -0.5, -1))
    return g.node("Reciprocal", x) if g.chance(0.5) else div(g, 1, x)


def gelu_gate(g, x):
    if g.chance(0.4):
        root = math.sqrt(2)
        return add(g, g.node("Erf", div(g, x, root) if g.chance(0.5) else mul(g, x, 1 / root)), 1)
    if g.chance(0.2):
        return sub(g, 1, g.node("Erf", mul(g, x, -math.sqrt(0.5))))
    cube = binary(g, "Pow", x, 3) if g.chance(0.5) else mul(g, mul(g, x, x), x)
    inner = mul(g, add(g, x, mul(g, cube, 0.044715)), math.sqrt(2 / math.pi))
    return add(g, g.node("Tanh", inner), 1)


@motif(5)
def gelu(g):
    x = g.pick(FLOATS)
    if g.chance(0.5):
        x = add(g, x, g.like(x.dtype, x.shape[-1:]) if g.chance(0.8) else partner(g, x))
    if g.opset >= 20 and g.chance(0.2):
        return g.node("Gelu", x, approximate=g.one_of("none", "tanh"))
    a, b, c = g.sample([x, gelu_gate(g, x), 0.5], 3)
    return mul(g, mul(g, a, b), c)


@motif(2)
def hard_gate(g):
    x = g.pick(FLOATS)
    if g.chance(0.4):
        inner = x if g.chance(0.6) else add(g, mul(g, x, factor(g)), 1)
        return mul(g, x, g.node("HardSigmoid", inner, alpha=g.one_of(1 / 6, 1 / 6, None), beta=0.5))
    top = g.one_of(6.0, 6.0, 1.0, 2.0)
    shifted = binary(g, g.one_of("Add", "Add", "Sub", "Mul"), x, 3)
    clipped = g.node("Clip", shifted, min=-1.0 if g.misses() else 0.0, max=top)
    if g.chance(0.5):
        clipped = mul(g, clipped, x if g.chance(0.7) else partner(g, x))
    return div(g, clipped, top) if g.chance(0.5) else mul(g, clipped, 1 / top)


@motif(3)
def smooth_gate(g):
    x = g.pick(FLOATS)
    if g.chance(0.35):
        return mul(g, x, g.node("Tanh", g.node("Softplus", x)))
    return mul(g, x, g.node("Sigmoid", x if g.chance(0.5) else mul(g, x, factor(g))))


@motif(2)
def softmax(g):
    x = g.node("Tanh", g.pick(FLOATS, range(1, 5)))
    axis = g.randrange(x.rank)
    if g.chance(0.3):
        return g.node("Log", g.node("Softmax", x, axis=axis_form(g, axis, x.rank)))

    def reduced(op, value):
        return reduction(g, op, value, some_axes(g, x.rank) if g.misses() else [axis])

    shifted = sub(g, x, reduced("ReduceMax", x))
    powers = g.node("Exp", shifted)
    total = reduced("ReduceSum", powers)
    return div(g, powers, total) if g.chance(0.6) else sub(g, shifted, g.node("Log", total))


@motif()
def vector_norm(g):
    x = g.pick(NUMBERS, range(1, 5))
    axes, keeps = g.one_of(some_axes(g, x.rank), some_axes(g, x.rank), []), g.randint(0, 1)
    if not x.is_float or g.chance(0.3):
        return reduction(g, "ReduceSum", g.node("Abs", x), axes, keeps)
    square = g.node("Mul", x, x) if g.chance(0.5) else binary(g, "Pow", x, 2)
    total = reduction(g, "ReduceSum", square, axes, keeps)
    return g.node("Sqrt", total) if g.chance(0.6) else total


@motif(4)
def reductions(g):
    op, keeps = g.choice(REDUCTIONS), g.randint(0, 1)
    x = g.pick(FLOATS if op == "ReduceProd" else NUMBERS, range(1, 5))
    if op == "ReduceProd":
        x = g.node("Tanh", x)
    if g.chance(0.1):
        return g.node(op, x, noop_with_empty_axes=1, axes=g.one_of([], None), keepdims=keeps)
    for _ in range(g.one_of(1, 2, 2)):
        x = reduction(g, op, x, [] if g.chance(0.1) else some_axes(g, x.rank), keeps)
        if g.misses():
            op, keeps = g.choice(REDUCTIONS[:4]), g.randint(0, 1)
    return x


@motif()
def reduction_and_axes(g):
    x = g.pick(NUMBERS, range(1, 5))
    axes, keeps = some_axes(g, x.rank), g.randint(0, 1)
    if x.is_exact and g.chance(0.3):
        axes = axes[:1]
        g.require(each(bool, x.shape[axes[0]]))
        shape = [*x.shape[: axes[0]], *[1] * keeps, *x.shape[axes[0] + 1 :]]
        form = axis_form(g, axes[0], x.rank)
        y = g.node("ArgMax", x, shape=shape, dtype="int64", axis=form, keepdims=keeps)
    else:
        y = reduction(g, g.one_of(*REDUCTIONS[:4], "ReduceL1", "ReduceSumSquare"), x, axes, keeps)
    if keeps:
        return squeeze(g, y, axes[: g.randint(1, 3)])
    if g.chance(0.3):
        return reshape(g, y, [1 if axis in axes else size for axis, size in enumerate(x.shape)])
    return unsqueeze(g, y, axes if g.chance(0.8) else [0])


@motif(2)
def needless_expand(g):
    x = g.pick(ranks=range(1, 5))
    dtype = g.one_of(x.dtype, x.dtype, "bool")
    target = [1 if g.chance(0.2) else size for size in x.shape]
    y = expand(g, g.like(dtype, narrower(g, x.shape)), g.one_of(target, partner(g, x).shape))
    if dtype != x.dtype and g.chance(0.5):
        return where(g, y, x, partner(g, x))
    y = cast(g, y, x.dtype) if dtype != x.dtype else y
    y = elementwise(g, y) if g.chance(0.3) else y
    return binary(g, "And" if x.dtype == "bool" else g.one_of("Add", "Mul", "Max"), x, y)


@motif(2)
def filled(g):
    x = g.pick()
    y = fill(g, x.dtype, x.shape, g.randint(0, 2))
    if g.chance(0.5):
        return reshape(g, y, x.shape[::-1]) if g.chance(0.5) else expand(g, y, [2, *x.shape])
    if x.dtype == "bool":
        return g.node("Not", y)
    return binary(g, g.one_of("Add", "Mul", "Less"), y, 2) if g.chance(0.7) else elementwise(g, y)


@motif()
def dropout(g):
    x = g.pick(FLOATS)
    types = [(x.dtype, x.shape), ("bool", x.shape)][: g.randint(1, 2) if g.opset >= 12 else 1]
    training = g.constant(False, "bool") if g.opset >= 12 and g.chance(0.5) else None
    outputs = g.nodes("Dropout", [x], types, ratio=g.one_of(0.25, None), training_mode=training)
    return outputs[: g.randint(1, 2)]


@motif(2)
def constant_operand(g):
    """A constant for the next motif to build on, and so for folding."""
    shape = [g.randint(1, 4) for _ in range(g.randint(0, 4))]
    return g.node("Identity", g.weights(g.choice(ANY), shape))
