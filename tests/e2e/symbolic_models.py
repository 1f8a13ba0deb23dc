"""Seeded models whose dims are symbols, and whose operands are computed from those dims.

Each function in STEPS takes a Program, adds nodes to it and returns its last tensor. Not every
model is valid, and few run at every size.
"""

import numpy as np
from onnx import TensorProto, helper

from constant_nodes import MAKERS
from draws import Program, Tensor

EXTREMES = [2**31 - 1, -(2**31), 2**63 - 1, -(2**63), -(2**63) + 1]
STEPS = []


def step(function):
    STEPS.append(function)
    return function


@step
def arithmetic(p):
    a, b = p.number(3), p.number(2)
    comparison = p.add(p.pick("Equal", "Less", "Greater"), a, b)
    other = p.add("Not", p.add("Cast", p.number(), to=TensorProto.BOOL))
    condition = p.pick(comparison, p.add(p.pick("And", "Or", "Xor"), comparison, other))
    p.add("Where", condition, a, b)
    p.add("Clip", a, p.scalar(-1, 0, 2), p.pick(None, p.scalar(1, 4)))

    narrow = p.pick("INT8", "UINT8", "INT16", "INT32", "UINT32", "UINT64")
    large = p.add("Mul", a, [p.pick(1, 1, 50, 2**30, 2**62)])
    p.add("Cast", p.add("Cast", large, to=getattr(TensorProto, narrow)), to=TensorProto.INT64)


def rearranged(p, x):
    axis = p.axis(2)
    start, end = ([p.pick(*range(-4, 4), *EXTREMES)] for _ in range(2))
    return p.pick(
        lambda: p.add("Add", x, p.add("Reshape", p.number(), [1, 1])),
        lambda: p.add("Concat", x, p.add("Neg", x), axis=axis),
        lambda: p.add("Expand", x, [2, 1, 1]),
        lambda: p.add("Gather", x, p.indices(p.shape(0, 2), 2), axis=axis),
        lambda: p.add("Slice", x, start, end, [axis], [p.pick(1, 2, -1, -2)]),
        lambda: p.add("Split", x, [1, p.pick(1, 2)], axis=axis, outputs=2),
        lambda: p.add("Tile", x, [p.randint(0, 2), 2]),
        lambda: p.add("Transpose", x),
        lambda: p.add(p.pick("ReduceProd", "ReduceSum", "ReduceMin", "ReduceMax"), x),
    )()


@step
def contents(p):
    rearranged(p, rearranged(p, p.add("Reshape", p.numbers(6, 0, 1, -4), [2, 3])))


@step
def slice_(p):
    x = p.data()
    axes = p.axes(x.rank)
    starts, ends = (p.numbers(len(axes), *range(-4, 5), *EXTREMES) for _ in range(2))
    steps = p.pick(None, p.choices([1, 2, 3, -1, -1, -2, 2**63 - 1], k=len(axes)))
    return Tensor(p.add("Slice", x, starts, ends, p.pick(None, axes), steps), x.rank)


@step
def reshape(p):
    """Sizes of 0 go only where the promise covers them: not beside a -1, nor to another axis."""
    x = p.input(p.dims(p.randint(1, 3)))
    allows_zero, is_mixed = p.flag(14), p.random() < 0.7
    axes = p.sample(range(x.rank), x.rank) if allows_zero or is_mixed else range(x.rank)
    items = [p.add("Gather", p.add("Shape", x), [axis]) for axis in axes]
    if is_mixed:
        p.least_size = 1
        odd = p.add("Sub", p.add("Mul", p.size(), [2]), [3])
        for other in p.sample([[-1], [0], [1], [2], odd], p.randint(1, 2)):
            place = p.randint(0, len(items))
            items[place : place + p.randint(0, 2)] = [other]
    target = p.add("Concat", *items, axis=0)
    return Tensor(p.add("Reshape", x, target, allowzero=allows_zero), len(items))


@step
def squeeze(p):
    x = p.data()
    added = p.axes(x.rank + 1)[:1] if p.random() < 0.5 else p.sample(range(-x.rank - 2, 0), 2)
    rank = x.rank + len(added)
    wide = p.with_axes("Unsqueeze", 13, x, added)
    p.add("Flatten", wide, axis=p.randint(-rank, rank))
    p.with_axes("Squeeze", 13, wide, p.pick(None, [], added, p.axes(rank)))
    return Tensor(wide, rank)


@step
def split(p):
    x = p.data()
    axis, count = p.axis(x.rank), p.randint(1, 4)
    if p.opset >= 13 and p.random() < 0.4:
        first = p.numbers(1, 0, 1, 2)
        rest = p.add("Sub", p.add("Gather", p.add("Shape", x), [axis]), first)
        lengths = p.add("Concat", first, rest, axis=0)
        return Tensor(p.add("Split", x, lengths, axis=axis, outputs=2), x.rank)
    stated = count if p.opset >= 18 else None
    return Tensor(p.add("Split", x, axis=axis, num_outputs=stated, outputs=count), x.rank)


@step
def broadcast(p):
    x, y = p.data(0), p.input(p.dims(p.randint(0, 3)))
    rank = max(x.rank, y.rank)
    operator = p.pick("Add", "Sum", "PRelu", "Where", "Expand", "Expand")
    if operator == "Expand":
        return Tensor(p.add("Expand", x, p.numbers(rank or 1, 0, 1, 1, 2)), rank or 1)
    condition = [p.add("Less", y, y)] if operator == "Where" else []
    return Tensor(p.add(operator, *condition, x, y), rank)


@step
def layout(p):
    x = p.data()
    axes = p.pick(None, p.axes(x.rank)) if p.opset >= 18 else None
    pads = p.numbers(2 * len(axes or range(x.rank)), -1, 0, 0, 0, 1, 2)
    name = p.pick(
        lambda: p.add("Concat", x, p.add("Tile", x, [1] * x.rank), axis=p.axis(x.rank)),
        lambda: p.add("Pad", x, pads, None, axes, mode=p.pick(None, None, "edge", "reflect")),
        lambda: p.add("Tile", x, p.numbers(x.rank, 0, 1, 2)),
        lambda: p.add("Transpose", x, perm=p.pick(None, p.sample(range(x.rank), x.rank))),
        lambda: p.add("TopK", x, p.numbers(1, 0, 1), axis=p.axis(x.rank), outputs=2)[:-1] + "0",
    )()
    return Tensor(name, x.rank)


@step
def range_(p):
    delta = p.pick(1, 2, -1, -3, p.add("Reshape", p.add("Add", p.size(), [1]), []))
    numbers = p.add("Range", p.scalar(0, 0, -2, 5), p.scalar(0, 3, -4), delta)
    return Tensor(p.add("Cast", numbers, to=TensorProto.FLOAT), 1)


@step
def selection(p):
    x = p.data()
    axis = p.pick(None, p.axis(x.rank))
    filled = p.input([2, 4])  # an empty axis crashes onnxruntime's Unique
    found = p.add("NonZero", p.add("Relu", x))
    p.pick(
        lambda: p.add("Compress", x, p.input([p.symbols[0]], TensorProto.BOOL), axis=axis),
        lambda: p.add("GatherND", x, p.add("Transpose", found)),
        lambda: p.add("OneHot", found, p.scalar(1, 3), np.float32([0, 1]), axis=p.axis(3)),
        lambda: p.add("Unique", p.add("Round", filled), axis=axis and -1, outputs=4),
    )()


@step
def reduction(p):
    x = p.data()
    name = p.pick("ReduceSum", "ReduceMean", "ReduceMax", "ReduceL2", "ArgMax")
    if name == "ArgMax":
        p.add(name, x, axis=p.axis(x.rank), keepdims=p.flag())
        return
    since = 13 if name == "ReduceSum" else 18
    axes = p.pick(None, [], p.axes(x.rank), p.axes(x.rank))
    p.with_axes(name, since, x, axes, keepdims=p.flag(), noop_with_empty_axes=p.flag(since))


@step
def product(p):
    inner = p.dims(1)
    left = p.input(p.pick(inner, p.dims(p.randint(1, 3)) + inner))
    right = p.input(p.pick(inner, p.dims(p.randint(0, 2)) + inner + p.dims(1)))
    equation = p.pick("...ij,...jk", "...j,...jk->k...", "ij,jk->ki", "ij,ij->ij", "bij,j", "ii,i")
    if p.opset < 12 or p.random() < 0.4:
        p.add("MatMul", left, right)
    else:
        terms = equation.split("->")[0].split(",")
        ranks = [len(term) - ("..." in term) * p.randint(2, 3) for term in terms]
        p.add("Einsum", *(p.input(p.dims(rank)) for rank in ranks), equation=equation)


def window_attributes(p, rank, dilates):
    kernel = p.choices([1, 2, 3, 4], k=rank)
    padding = p.pick(
        {"pads": [p.randrange(size) for size in kernel * 2]},
        {"auto_pad": p.pick("SAME_UPPER", "SAME_LOWER", "VALID", None)},
    )
    return padding | {
        "kernel_shape": kernel,
        "strides": p.pick(None, p.choices([1, 2, 3, 4], k=rank)),
        "dilations": p.pick(None, p.choices([1, 2], k=rank)) if dilates else None,
    }


def image(p, rank):
    """Its batch and its pixels are never both empty."""
    sizes = [p.pick(*p.symbols[:2], p.randint(1, 9)) for _ in range(rank)]
    if p.random() < 0.5:
        return p.input([1, 2, *sizes])
    p.least_size = 1
    return p.input([p.symbols[2], 2, *sizes])


@step
def pool(p):
    rank = p.randint(1, 2)
    name, ceil_since, dilation_since = p.pick(
        ("MaxPool", 10, 10), ("AveragePool", 10, 19), ("LpPool", 18, 18)
    )
    attributes = window_attributes(p, rank, p.opset >= dilation_since)
    return Tensor(p.add(name, image(p, rank), ceil_mode=p.flag(ceil_since), **attributes), rank + 2)


@step
def convolution(p):
    rank = p.randint(1, 2)
    attributes = window_attributes(p, rank, True)
    weights = p.reals([2, 2, *attributes["kernel_shape"]])
    name = p.pick("Conv", "ConvTranspose")
    if name == "ConvTranspose":
        attributes["output_padding"] = p.pick(None, p.choices([0, 1], k=rank))
        attributes["output_shape"] = p.pick(None, None, None, p.choices([3, 5, 8], k=rank))
    if p.random() < 0.5:
        del attributes["kernel_shape"]
    return Tensor(p.add(name, image(p, rank), weights, **attributes), rank + 2)


@step
def resize(p):
    x = p.data(2, 2)
    nothing = np.float32([]) if p.opset < 13 else None
    scales = np.float32(p.choices([0.25, 0.3, 0.5, 0.75, 1, 1.5, 2, 7 / 3], k=2))
    if p.random() < 0.5:
        return Tensor(p.add("Resize", x, nothing, scales), 2)
    attributes = {}
    if p.opset >= 18:
        policy = p.pick(None, "not_larger", "not_smaller")
        attributes = {"axes": p.pick(None, [1, 0], [-1, 0]), "keep_aspect_ratio_policy": policy}
    return Tensor(p.add("Resize", x, nothing, nothing, p.numbers(2, 1, 3, 4), **attributes), 2)


@step
def sequence(p):
    x = p.data()
    lengths = p.pick(None, None, p.scalar(1, 2, 3), p.numbers(2, 1, 2), p.numbers(1, 1, 2))
    pieces = p.add("SplitToSequence", x, lengths, axis=p.axis(x.rank), keepdims=p.flag())
    pieces = p.pick(
        lambda: pieces,
        lambda: p.add("SequenceConstruct", x, p.input(p.dims(x.rank))),
        lambda: p.add("SequenceErase", pieces),
        lambda: p.add("SequenceInsert", pieces, x),
        lambda: p.add("SequenceInsert", p.add("SequenceEmpty"), x),
    )()
    p.add("SequenceLength", pieces)
    p.pick(
        lambda: p.add("SequenceAt", pieces, -1),
        lambda: p.add("ConcatFromSequence", pieces, axis=p.axis(x.rank), new_axis=p.flag()),
    )()


@step
def signal(p):
    p.least_size = 1
    x = p.input([1, p.pick(*p.symbols, 8), p.pick(1, 1, 2)])
    length = p.pick(None, 2, 3, 4)
    if p.random() < 0.5:
        p.add("DFT", x, length, onesided=p.flag(), inverse=p.flag())
    else:
        window = p.pick(None, p.reals([length])) if length else p.reals([4])
        p.add("STFT", x, p.pick(1, 2, 3), window, length, onesided=p.flag())


@step
def any_operator(p):
    """A node of constant_nodes.py, whose first input has symbols for its sizes."""
    operator, (x, *others), attributes = p.choice(MAKERS)(p)
    if x.dtype.kind != "f":
        return any_operator(p)
    dims = [f"{p.prefix}size{size}" for size in x.shape]
    p.pinned = dict(zip(dims, x.shape))
    x = p.input(dims, helper.np_dtype_to_tensor_dtype(x.dtype))
    p.add(operator, x, *others, **attributes)


def program(seed, last_step):
    """A model that ends in `last_step`, with up to two other steps before it."""
    p = Program(seed)
    p.opset = p.pick(12, 13, 17, 18, 19, 22, 24)
    earlier = [broadcast, layout, pool, range_, reshape, slice_, split]
    for each in [*p.choices(earlier, k=p.pick(0, 0, 1, 2)), last_step]:
        p.last = each(p)
    return p
