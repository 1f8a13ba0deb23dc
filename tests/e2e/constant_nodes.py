"""Seeded nodes whose inputs are all constant, with edge values among their elements.

Each function in MAKERS takes a Draw and returns (operator, inputs, attributes). An attribute that
is None is left out, and "outputs" is the number of outputs. Not every node is valid.
"""

import numpy as np
from onnx import helper

from draws import NUMBERS, ints

MAKERS = []


def maker(function):
    MAKERS.append(function)
    return function


@maker
def unary(d):
    name = d.choice(
        """Abs Acos Acosh Asin Asinh Atan Atanh BitwiseNot Ceil Celu Cos Cosh Elu Erf Exp Floor Gelu
        HardSigmoid HardSwish IsInf IsNaN LeakyRelu Log Mish Neg Not Reciprocal Relu Round Selu
        Shrink Sigmoid Sign Sin Sinh Softplus Softsign Sqrt Swish Tan Tanh ThresholdedRelu""".split()
    )
    attributes = {
        "Celu": {"alpha": 0.7},
        "Elu": {"alpha": 0.7},
        "Gelu": {"approximate": "tanh"},
        "HardSigmoid": {"alpha": 0.3, "beta": 0.4},
        "IsInf": {"detect_negative": d.flag(), "detect_positive": d.flag()},
        "LeakyRelu": {"alpha": 1.5},
        "Selu": {"alpha": 2.0, "gamma": 3.0},
        "Shrink": {"bias": 0.25, "lambd": 1.5},
        "Swish": {"alpha": 0.7},
        "ThresholdedRelu": {"alpha": 0.5},
    }.get(name, {})
    return name, [d.tensor(d.shape(), d.pick("float32", None))], d.pick({}, attributes)


@maker
def binary(d):
    name = d.choice(
        """Add And BitShift BitwiseAnd BitwiseOr BitwiseXor Div Equal Greater GreaterOrEqual Less
        LessOrEqual Max Mean Min Mod Mul Or Pow PRelu Sub Sum Xor""".split()
    )
    shape = d.shape()
    a = d.tensor(d.part_of(shape), "bool" if name in ("And", "Or", "Xor") else None)
    b = d.tensor(d.part_of(shape), d.choice(NUMBERS) if name == "Pow" else a.dtype)
    if name in ("Div", "Mod") and a.dtype.kind != "f":
        b = np.where((b == 0) | (b.astype(np.int64) == -1), b.dtype.type(3), b)  # these trap
    more = [d.tensor(shape, a.dtype)] if name in ("Max", "Mean", "Min", "Sum") else []
    attributes = {"BitShift": {"direction": d.pick("LEFT", "RIGHT")}, "Mod": {"fmod": d.flag()}}
    return name, [a, b, *d.pick([], more)], attributes.get(name, {})


@maker
def ternary(d):
    x = d.tensor(d.shape())
    if d.random() < 0.5:
        condition = d.tensor(d.part_of(x.shape), "bool")
        return "Where", [condition, x, d.tensor(d.part_of(x.shape), x.dtype)], {}
    if d.opset < 11:
        return "Clip", [x], {"min": d.pick(None, -1.0), "max": d.pick(None, 0.5)}
    return "Clip", [x, *(d.pick(None, d.tensor([], x.dtype)) for _ in range(2))], {}


@maker
def cast(d):
    to = helper.np_dtype_to_tensor_dtype(np.dtype(d.choice([*NUMBERS, "bool"])))
    return "Cast", [d.tensor(d.shape())], {"to": to}


@maker
def reduction(d):
    name = d.choice("L1 L2 LogSum LogSumExp Max Mean Min Prod Sum SumSquare".split())
    x = d.tensor(d.shape(1), d.pick("float32", "int64", None))
    since = 13 if name == "Sum" else 18
    inputs, attributes = d.operands(since, x, axes=d.pick(None, d.axes(x.ndim)))
    attributes |= {"keepdims": d.flag(), "noop_with_empty_axes": d.flag(since)}
    return f"Reduce{name}", inputs, attributes


@maker
def along_axis(d):
    x = d.tensor(d.shape(1), d.pick("float32", None))
    axis = d.axis(x.ndim)
    arg = {"axis": axis, "keepdims": d.flag(), "select_last_index": d.flag(12)}
    top = {"axis": axis, "largest": d.flag(11), "outputs": 2}
    return d.pick(
        (d.pick("ArgMax", "ArgMin"), [x], arg),
        (d.pick("Hardmax", "LogSoftmax", "Softmax"), [x], {"axis": d.pick(None, axis)}),
        ("CumSum", [x, ints(axis)], {"exclusive": d.flag(), "reverse": d.flag()}),
        ("LpNormalization", [x], {"axis": axis, "p": d.pick(1, 2)}),
        ("TopK", [x, ints([d.randint(0, x.shape[axis])])], top),
    )


@maker
def slice_(d):
    x = d.tensor(d.shape(1))
    axes = d.axes(x.ndim)
    bounds = [*range(-6, 6), 2**31 - 1, 2**63 - 1, -(2**63)]
    operands = {"starts": d.choices(bounds, k=len(axes)), "ends": d.choices(bounds, k=len(axes))}
    steps = d.choices([1, 1, 2, 3, -1, -2], k=len(axes)) if d.opset >= 10 else None
    return "Slice", *d.operands(10, x, **operands, axes=d.pick(None, axes), steps=steps)


@maker
def pad(d):
    x = d.tensor(d.shape(1), d.pick("float32", None))
    axes = d.pick(None, d.axes(x.ndim)) if d.opset >= 18 else None
    pads = [d.randint(-2 * d.has_edges, 3) for _ in range(2 * len(axes or x.shape))]
    mode = d.pick(None, "edge", "reflect", "wrap" if d.opset >= 19 else "constant")
    if d.opset < 11:
        return "Pad", [x], {"pads": pads, "mode": mode, "value": d.pick(None, 1.5)}
    value = d.pick(None, d.tensor([], x.dtype))
    return "Pad", [x, ints(pads), value, axes and ints(axes)], {"mode": mode}


@maker
def movement(d):
    x = d.tensor(d.shape(1))
    axis = d.axis(x.ndim)
    cut = d.randint(0, x.shape[axis])
    parts, split = d.operands(13, x, split=[cut, x.shape[axis] - cut])
    blocks = {"blocksize": 2, "mode": d.pick(None, "CRD") if d.opset >= 11 else None}
    return d.pick(
        ("CenterCropPad", [x, ints([d.randint(1, 6) for _ in x.shape])], {}),
        ("Concat", [x, x.take([0] * cut, axis), x], {"axis": axis}),
        ("DepthToSpace", [d.reals([2, 8, 2, 3])], blocks),
        ("Expand", [d.tensor(d.part_of(x.shape)), ints(d.part_of(x.shape))], {}),
        ("Flatten", [x], {"axis": axis}),
        ("Reshape", [x, ints([0, -1])], {}),
        ("SpaceToDepth", [d.reals([2, 3, 4, 6])], {"blocksize": 2}),
        ("Split", parts, split | {"axis": axis, "outputs": 2}),
        ("Split", [x], {"axis": axis, "num_outputs": 2 if d.opset >= 18 else None, "outputs": 2}),
        ("Tile", [x, ints([d.randint(0, 3) for _ in x.shape])], {}),
        ("Transpose", [x], {"perm": d.pick(None, d.sample(range(x.ndim), x.ndim))}),
        ("Trilu", [x, d.pick(None, ints(d.randint(-3, 3)))], {"upper": d.flag()}),
        ("Unsqueeze", *d.operands(13, x, axes=d.axes(x.ndim))),
    )


@maker
def indexing(d):
    x = d.tensor(d.shape(1))
    axis = d.axis(x.ndim)
    each = d.indices([d.randint(min(size, 1), size) for size in x.shape], x.shape[axis])
    batch = d.randrange(x.ndim) if d.opset >= 12 and d.random() < 0.3 else 0
    end = d.randint(batch + 1, x.ndim)
    outer = [*x.shape[:batch], *d.shape(0, 2)]
    tuples = np.stack([d.indices(outer, size) for size in x.shape[batch:end]], -1)
    reduce = {"reduction": d.pick(None, "add", "mul", "max", "min") if d.opset >= 18 else None}
    lengths = ints([d.randint(0, 3) for _ in range(3)])
    time = d.pick(0, 1)
    return d.pick(
        ("Compress", [x, d.tensor([d.randint(0, 3)], "bool")], {"axis": d.pick(None, axis)}),
        ("Gather", [x, d.indices(d.shape(0, 2), x.shape[axis])], {"axis": axis}),
        ("GatherElements", [x, each], {"axis": axis}),
        ("GatherND", [x, tuples], {"batch_dims": batch or None}),
        ("NonZero", [x], {}),
        ("OneHot", [d.indices(x.shape, 5), ints(4), d.reals([2])], {"axis": axis}),
        (
            "ReverseSequence",
            [d.reals([3, 3, 2]), lengths],
            {"time_axis": time, "batch_axis": 1 - time},
        ),
        ("ScatterElements", [x, each, d.tensor(each.shape, x.dtype)], reduce | {"axis": axis}),
        ("ScatterND", [x, tuples, d.tensor([*outer, *x.shape[end:]], x.dtype)], reduce),
    )


@maker
def unique(d):
    d.opset = max(d.opset, 11)
    shape = d.choices([1, 2, 3, 5], k=d.randint(1, 3))
    x = d.indices(shape, d.pick(1, 3)).astype(d.pick("float32", "int8", "int64"))
    axis = d.pick(None, d.axis(x.ndim))
    return "Unique", [x], {"axis": axis, "sorted": d.flag(), "outputs": d.randint(1, 4)}


@maker
def cache_update(d):
    d.opset = 24
    shape = d.shape(2)
    axis = d.randrange(1, len(shape))
    update = [d.randint(0, size) if i == axis else size for i, size in enumerate(shape)]
    starts = d.pick(None, ints([d.pick(0, 1, 2, 5) for _ in range(shape[0])]))
    attributes = {"axis": axis - d.pick(0, len(shape)), "mode": d.pick(None, "circular")}
    return "TensorScatter", [d.reals(shape), d.reals(update), starts], attributes


@maker
def generator(d):
    dtype = d.pick("float32", "float64", "int32", "int64")
    bounds = [d.randint(-9, 9), d.randint(-9, 30), d.pick(1, 2, 3, -1, -2)]
    unit = d.pick(1, 0.1, 0.25) if "float" in dtype else 1
    window = d.pick("BlackmanWindow", "HammingWindow", "HannWindow")
    start = d.randint(-5, 5) if d.opset >= 15 else None
    return d.pick(
        ("ConstantOfShape", [ints(d.shape())], {"value": d.pick(None, d.tensor([1]))}),
        ("EyeLike", [d.tensor(d.shape(2, 2), dtype)], {"k": d.randint(-4, 4)}),
        ("Range", [np.array(bound * unit, dtype) for bound in bounds], {}),
        ("Shape", [d.tensor(d.shape())], {"start": start}),
        ("Size", [d.tensor(d.shape())], {}),
        (window, [ints(d.randint(1, 9))], {"periodic": d.flag()}),
    )


@maker
def product(d):
    dtype = d.pick("float32", "float32", "float64", "int32", "int64", "uint64")
    i, j, k = d.shape(3, 3)
    batch = d.shape(0, 2)
    left = d.tensor(d.pick([k], [*d.part_of(batch), i, k]), dtype)
    right = d.tensor(d.pick([k], [*d.part_of(batch), k, j]), dtype)
    gemm = {"alpha": d.pick(None, 0.5), "beta": d.pick(None, 0.0, 2.0), "transA": 1}
    addend = d.pick(None, d.reals(d.part_of([i, j])))
    equation = d.pick("i,j->ij", "ji", "ii->i", "ii", "...ik, ...kj", "ik,kj,j->", "j...i->i...")
    sizes = {"i": [i], "j": [j], "k": [k], ".": batch, " ": []}
    terms = equation.replace("...", ".").split("->")[0].split(",")
    factors = [d.tensor([size for label in term for size in sizes[label]], dtype) for term in terms]
    return d.pick(
        ("Einsum", factors, {"equation": equation}),
        ("Gemm", [d.reals([k, i]), d.reals([k, j]), addend], gemm),
        ("MatMul", [left, right], {}),
    )


@maker
def normalization(d):
    x = d.reals([2, 4, *d.shape(1, 2)])
    axis = d.axis(x.ndim)
    scale, bias = (d.reals(x.shape[axis:]) for _ in range(2))
    channels = [d.reals([4]), d.reals([4]), d.reals([4]), abs(d.reals([4]))]
    return d.pick(
        ("BatchNormalization", [x, *channels], {}),
        ("GroupNormalization", [x, *channels[:2]], {"num_groups": 2, "epsilon": 0.1}),
        ("InstanceNormalization", [x, *channels[:2]], {"epsilon": 0.1}),
        ("LayerNormalization", [x, scale, d.pick(None, bias)], {"axis": axis, "outputs": 3}),
        ("RMSNormalization", [x, scale], {"axis": axis}),
    )


@maker
def resize(d):
    x = d.reals([1, 2, d.randint(1, 9), d.randint(1, 9)])
    mode = d.pick("nearest", "linear", "cubic")
    scales = np.array([1, 1, *d.choices([0.3, 0.5, 0.6, 1, 1.1, 1.5, 2, 7 / 3], k=2)], np.float32)
    if d.opset < 11:
        return "Resize" if d.opset == 10 else "Upsample", [x, scales], {"mode": mode}
    mappings = "half_pixel pytorch_half_pixel align_corners asymmetric half_pixel_symmetric".split()
    attributes = {
        "mode": mode,
        "coordinate_transformation_mode": d.choice(mappings[: 4 + (d.opset >= 19)]),
        "nearest_mode": d.pick(None, "round_prefer_ceil", "floor", "ceil"),
        "exclude_outside": d.flag() if mode == "cubic" else None,
        "cubic_coeff_a": d.pick(None, -0.5),
        "antialias": d.flag(18) if mode != "nearest" else None,
    }
    nothing = np.zeros(0, np.float32) if d.opset < 13 else None
    sizes = [d.randint(1, 12), d.randint(1, 12)]
    if d.opset >= 18 and d.random() < 0.3:
        policy = {"axes": [3, 2], "keep_aspect_ratio_policy": d.pick("not_larger", "not_smaller")}
        return "Resize", [x, None, None, ints(sizes)], attributes | policy
    return "Resize", [x, nothing, *d.pick([scales], [nothing, ints([1, 2, *sizes])])], attributes


@maker
def window(d):
    rank = d.randint(1, 3)
    x = d.reals([2, 4, *d.choices([4, 5, 7], k=rank)])
    kernel = d.choices([1, 2, 3], k=rank)
    attributes = {"kernel_shape": kernel, "strides": d.pick(None, d.choices([1, 2, 3], k=rank))}
    attributes |= d.pick(
        {"pads": [d.randrange(size) for size in kernel * 2]},
        {"auto_pad": d.pick("SAME_UPPER", "SAME_LOWER", "VALID", None)},
    )
    dilations = d.pick(None, d.choices([1, 2], k=rank))
    pool = attributes | {"dilations": dilations if d.opset >= 19 else None, "ceil_mode": d.flag(18)}
    convolution = attributes | {"dilations": dilations, "group": 2}
    bias = d.pick(None, d.reals([6]))
    return d.pick(
        ("AveragePool", [x], pool | {"count_include_pad": d.flag()}),
        ("Conv", [x, d.reals([6, 2, *kernel]), bias], convolution),
        ("ConvTranspose", [x, d.reals([4, 3, *kernel]), bias], convolution),
        (d.pick("GlobalAveragePool", "GlobalMaxPool"), [x], {}),
        ("LpPool", [x], pool | {"p": d.pick(None, 1, 3)}),
        ("MaxPool", [x], pool),
    )


@maker
def loss(d):
    rest = d.shape(0, 2)
    inputs = [d.reals([3, 4, *rest]), d.indices([3, *rest], 4) % 4, d.pick(None, abs(d.reals([4])))]
    attributes = {"reduction": d.pick(None, "sum", "none"), "ignore_index": d.pick(None, 1)}
    return d.pick("NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss"), inputs, attributes


@maker
def sampling(d):
    d.opset = d.pick(20, 22)
    rank = d.pick(2, 2, 3)
    image, points = (d.choices([1, 2, 3, 4, 5], k=rank) for _ in range(2))
    grid = d.reals([2, *points, rank]) / d.pick(1, 8)
    aligns = {"align_corners": d.flag()}
    modes = {
        "mode": d.pick(None, "nearest", "cubic"),
        "padding_mode": d.pick(None, "border", "reflection"),
    }
    return d.pick(
        ("AffineGrid", [d.reals([2, rank, rank + 1]), ints([2, 3, *points])], aligns),
        ("GridSample", [d.reals([2, 3, *image]), grid], aligns | modes),
    )


@maker
def rotation(d):
    if d.opset < 17 or d.opset >= 23:
        d.opset = 23
        x, heads = d.pick((d.reals([2, 3, 5, 8]), None), (d.reals([2, 5, 24]), 3))
        turned = d.pick(None, 4)
        positions = d.pick(None, d.indices([2, 5], 7) % 7)
        cache = [*([2, 5] if positions is None else [7]), (turned or 8) // 2]
        attributes = {"num_heads": heads, "rotary_embedding_dim": turned, "interleaved": d.flag()}
        return "RotaryEmbedding", [x, d.reals(cache), d.reals(cache), positions], attributes
    x = d.reals([2, *d.shape(1, 2), d.pick(1, 2)])
    length, axis = d.pick(None, ints(d.randint(1, 6))), d.pick(None, 1, -2)
    attributes = {"inverse": d.flag(), "onesided": d.flag()}
    if d.opset < 20:
        return "DFT", [x, length], attributes | {"axis": axis}
    return "DFT", [x, length, axis and ints(axis)], attributes
