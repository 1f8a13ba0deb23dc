"""What fold-constants computes is what onnxruntime computes, or else the node stays."""

import os

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

import judge
from constant_nodes import MAKERS
from draws import Draw

DRAWS = int(os.environ.get("ONNXPARE_FOLD_DRAWS", "150"))
ALONE = "--pipeline", "none", "--enable", "fold-constants"
FLOAT8_TYPES = ["FLOAT8E4M3FN", "FLOAT8E4M3FNUZ", "FLOAT8E5M2", "FLOAT8E5M2FNUZ"]


def model_of(nodes, constants, outputs, opset):
    values = [helper.make_empty_tensor_value_info(name) for name in outputs]
    graph = helper.make_graph(nodes, "g", [], values, constants)
    return helper.make_model(graph, ir_version=11, opset_imports=[helper.make_opsetid("", opset)])


def one_node(opset, operator, arrays, attributes, prefix="n"):
    attributes = {
        name: numpy_helper.from_array(value) if isinstance(value, np.ndarray) else value
        for name, value in attributes.items()
    }
    inputs = ["" if array is None else f"{prefix}.x{i}" for i, array in enumerate(arrays)]
    constants = [numpy_helper.from_array(np.asarray(a), n) for a, n in zip(arrays, inputs) if n]
    while not inputs[-1]:
        inputs.pop()
    outputs = [f"{prefix}.y{i}" for i in range(attributes.pop("outputs", 1))]
    node = helper.make_node(operator, inputs, outputs, **attributes)
    return model_of([node], constants, outputs, opset)


def joined(models, opset):
    """One model that holds the nodes of all, so that one run of the command folds them."""
    graphs = [model.graph for model in models]
    return model_of(
        [node for graph in graphs for node in graph.node],
        [tensor for graph in graphs for tensor in graph.initializer],
        [value.name for graph in graphs for value in graph.output],
        opset,
    )


def constants_of(model):
    known = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    for node in model.graph.node:
        if node.op_type == "Identity" and node.input[0] in known:
            known[node.output[0]] = known[node.input[0]]
    return known


def runtime_results(model):
    """None for a node that is not valid, or that onnxruntime lacks."""
    try:
        return judge.session(model).run(None, {})
    except Exception:
        return None


def close(want, got):
    if want.dtype.kind != "f" or want.dtype != got.dtype or want.shape != got.shape:
        return judge.same(want, got)
    tolerance = 4e-3 if want.dtype == np.float16 else 1e-4
    return np.allclose(got, want, rtol=tolerance, atol=tolerance, equal_nan=True)


def describe(model):
    return f"{onnx.printer.to_text(model)}\n{constants_of(model)}"


@pytest.mark.parametrize("maker", MAKERS, ids=lambda maker: maker.__name__)
def test_folded_nodes_agree_with_onnxruntime(optimize, maker):
    by_opset = {}
    for seed in range(DRAWS):
        draw = Draw(seed)
        node = maker(draw)  # which may choose another opset
        model = one_node(draw.opset, *node, prefix=f"seed{seed}")
        by_opset.setdefault(draw.opset, []).append(model)

    compared, faults = 0, []
    for opset, models in by_opset.items():
        folded = constants_of(optimize(joined(models, opset), *ALONE))
        for model in models:
            got = [folded.get(value.name) for value in model.graph.output]
            want = None if got[0] is None else runtime_results(model)
            compared += want is not None
            if want is not None and not all(map(close, want, got)):
                faults.append(f"{describe(model)}\nexpected {want}\nfound {got}")
    assert not faults, f"{len(faults)} of {compared} differ, such as {min(faults, key=len)}"
    assert compared >= DRAWS // 5


@pytest.mark.parametrize("maker", MAKERS, ids=lambda maker: maker.__name__)
def test_nodes_with_damaged_operands_are_survived(optimize, maker):
    models = []
    for seed in range(DRAWS):
        draw = Draw(seed)
        draw.opset, draw.has_edges = 23, True
        operator, arrays, attributes = maker(draw)
        numbers = [name for name, value in attributes.items() if isinstance(value, int)]
        if draw.random() < 0.3 and (numbers := [name for name in numbers if name != "outputs"]):
            attributes[draw.choice(numbers)] = draw.pick(-(2**63), -9, 0, 9, 2**63 - 1)
        else:
            victim = draw.randrange(len(arrays))
            shape = draw.pick(draw.shape(), np.shape(arrays[victim]))
            arrays[victim] = draw.tensor(shape, draw.pick(None, "int64", "float32"))
        models.append(one_node(23, operator, arrays, attributes, prefix=f"seed{seed}"))
    assert len(optimize(joined(models, 23), *ALONE).graph.output) >= DRAWS


@pytest.mark.parametrize("saturate", [0, 1])
@pytest.mark.parametrize("name", FLOAT8_TYPES)
def test_every_float16_is_cast_to_8_bits_as_onnxruntime_does(optimize, name, saturate):
    every = np.arange(2**16, dtype=np.uint16).view(np.float16).astype(np.float32)
    if not saturate:  # where only the rounding overflows, the node stays
        largest = {"FLOAT8E4M3FN": 448, "FLOAT8E4M3FNUZ": 240}.get(name, 57344)
        every = every[~((abs(every) > largest) & (abs(every) < 2 ** largest.bit_length()))]
    nodes = [
        helper.make_node("Cast", ["x"], ["t"], to=getattr(TensorProto, name), saturate=saturate),
        helper.make_node("Cast", ["t"], ["y"], to=TensorProto.FLOAT),
    ]
    model = model_of(nodes, [numpy_helper.from_array(every, "x")], ["y"], 24)
    got = constants_of(optimize(model, *ALONE))["y"]
    np.testing.assert_array_equal(got, judge.session(model).run(None, {})[0])


@pytest.mark.parametrize(
    "text",
    [
        "y = Slice(w, start, end, axes, steps)",
        "t = Transpose(w) y, z = Split<axis = 1, num_outputs = 2>(t)",
        "t = Transpose(w) u = Mul(t, half) v = Tanh(u) y = Cast<to = 10>(v)",
        "n = ReduceL2(w, last) y = Div(w, n)",
        "y = Gather(w, rows)",
        'y = Pad<mode = "reflect">(w, pads)',
        'y = Pad<mode = "edge">(w, pads)',
        "y = Pad(w, pads, half)",
        "c = Less(w, half) y = Where(c, half, w)",
        "t = Cast<to = 17>(w) y = Cast<to = 1>(t)",
        "t = Cast<to = 6>(w) u = Cast<to = 22>(t) y = Cast<to = 3>(u)",
    ],
)
def test_large_weights_fold_by_ranges(optimize, text):
    model = judge.parse(
        f"""g () => (float y)
        <int64[2] start = {{1, -2}}, int64[2] end = {{700, 0}}, int64[2] axes = {{0, 1}},
         int64[2] steps = {{1, -3}}, int64[1] last = {{1}}, int64[4] pads = {{3, 1, 0, 2}},
         int64[3] rows = {{700, 0, -5}}, float half = {{0.5}}>
        {{ {text} }}""",
        opset=23,
        ir_version=11,
    )
    model.graph.output[0].ClearField("type")
    weight = np.random.default_rng(0).normal(size=(701, 1003)).astype(np.float32)
    model.graph.initializer.append(numpy_helper.from_array(weight, "w"))
    folded = optimize(model, *ALONE, "--set", "fold-constants.max-growth=0")
    assert close(judge.session(model).run(None, {})[0], constants_of(folded)["y"])


@pytest.mark.parametrize(
    ("operator", "arrays", "attributes"),
    [
        ("Div", [np.int32([1]), np.int32([0])], {}),
        ("Div", [np.int32([-(2**31)]), np.int32([-1])], {}),
        ("Mod", [np.int64([1]), np.int64([0])], {}),
        ("Pow", [np.int64([3]), np.int64([39])], {}),
        ("BitShift", [np.uint8([1]), np.uint8([8])], {"direction": "LEFT"}),
        ("Cast", [np.float32([256])], {"to": TensorProto.UINT8}),
        ("Cast", [np.float32([np.nan])], {"to": TensorProto.INT64}),
        ("Gather", [np.float32([1, 2]), np.int64([2])], {}),
        ("ScatterND", [np.float32([1, 2]), np.int64([[0], [0]]), np.float32([3, 4])], {}),
        ("Range", [np.int64(0), np.int64(5), np.int64(0)], {}),
        ("ArgMax", [np.float32([1, np.nan])], {}),
        ("TopK", [np.float32([1, 2]), np.int64([2])], {"sorted": 0, "outputs": 2}),
    ],
)
def test_what_is_not_defined_stays(optimize, operator, arrays, attributes):
    folded = optimize(one_node(18, operator, arrays, attributes), *ALONE)
    assert judge.operators(folded) == {operator: 1}


@pytest.mark.parametrize(
    ("operator", "a", "b", "want"),
    [
        ("Add", np.int64(2**62), np.int64(1), 2**62 + 1),
        ("Mul", np.int64(3**20), np.int64(3**19), 3**39),
        ("Div", np.uint64(2**64 - 1), np.uint64(3), (2**64 - 1) // 3),
        ("Max", np.uint64(2**63 + 1), np.uint64(2**63 - 1), 2**63 + 1),
        ("Equal", np.int64(2**62), np.int64(2**62 + 1), False),
    ],
)
def test_wide_integers_are_exact(optimize, operator, a, b, want):
    folded = optimize(one_node(18, operator, [a, b], {}), *ALONE)
    assert constants_of(folded)["n.y0"].item() == want


@pytest.mark.parametrize(
    "operator", ["Add", "Div", "MatMul", "Max", "Sqrt", "Softmax", "Transpose"]
)
def test_bfloat16_folds_to_the_rounded_result_for_float32(optimize, operator):
    bfloat16 = helper.tensor_dtype_to_np_dtype(TensorProto.BFLOAT16)
    count = onnx.defs.get_schema(operator).min_input + (operator == "Max")
    arrays = np.random.default_rng(0).uniform(1, 9, (count, 4, 4)).astype(bfloat16)
    want = runtime_results(one_node(22, operator, list(arrays.astype(np.float32)), {}))[0]
    got = constants_of(optimize(one_node(22, operator, list(arrays), {}), *ALONE))["n.y0"]
    assert judge.same(want.astype(bfloat16), got, tolerance=0)


def test_a_long_computation_stays(optimize):
    square = np.ones((700, 700), np.float32)
    folded = optimize(one_node(18, "MatMul", [square, square], {}), *ALONE)
    assert judge.operators(folded) == {"MatMul": 1}
