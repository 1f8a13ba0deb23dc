"""Clean-up passes on models that are too large to write as text cases, or that text cannot hold."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

import judge


def build(nodes, initializers=()):
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [None]) for name in "xy")
    graph = helper.make_graph(nodes, "main", [x], [y], initializers)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def chain(op, length, other_inputs=(), **attributes):
    names = ["x", *(f"step{i}" for i in range(1, length)), "y"]
    return [
        helper.make_node(op, [names[i], *other_inputs], [names[i + 1]], **attributes)
        for i in range(length)
    ]


@pytest.mark.parametrize("place", [0, 63, 64, 1024, 20_000, 299_999])
def test_weights_that_differ_in_one_element_stay_apart(optimize, source, target, place):
    weights = np.ones((5, 300_000), np.float32)
    weights[:, place] = [2, 3, 4, 3, 4]
    initializers = [numpy_helper.from_array(weight, f"w{i}") for i, weight in enumerate(weights)]
    concat = helper.make_node("Concat", ["x", *(w.name for w in initializers)], ["y"], axis=0)

    model = optimize(build([concat], initializers), "--pipeline", "minimal")

    assert model.graph.node[0].input == ["x", "w0", "w1", "w2", "w1", "w2"]
    assert len(model.graph.initializer) == 3
    judge.assert_equivalent(source, target)


def test_a_long_chain_of_concats_becomes_one(optimize):
    model = optimize(build(chain("Concat", 20_000, ["x"], axis=0)))

    assert [list(node.input) for node in model.graph.node] == [["x"] * 20_001]


@pytest.mark.parametrize("op", ["Identity", "Relu", "Dropout", "Abs"])
def test_a_long_chain_of_no_ops_leaves_one_node(optimize, op):
    assert judge.count(optimize(build(chain(op, 20_000)))) == 1


def test_a_long_chain_on_a_repeated_number_is_computed_once(optimize, source, target):
    steps = " ".join(f"v{i + 1} = Add(v{i}, half)" for i in range(2_000))
    text = f"""main (float[N] x) => (float[N] v2000) <float half = {{0.5}}>
        {{ shape = Shape(x) v0 = ConstantOfShape(shape) {steps} }}"""

    assert judge.operators(optimize(judge.parse(text))) == {"Shape": 1, "Expand": 1}
    judge.assert_equivalent(source, target)


def test_nodes_that_move_to_another_shape_keep_their_names(optimize):
    text = """main (float[2,3] x, float[2,3] z) => (float[2,3] y, float[3,2] sum)
        <int64[1] flat = {6}, int64[2] back = {2, 3}>
        {
            a = Reshape(x, flat)  [first] b = Sin(a)  [second] c = Cos(b)  y = Reshape(c, back)
            p = Transpose(x)  q = Transpose(z)  [third] sum = Add(p, q)
        }"""

    names = {node.op_type: node.name for node in optimize(judge.parse(text)).graph.node}

    assert [names.pop(op) for op in ("Sin", "Cos", "Add")] == ["first", "second", "third"]
    assert list(names) == ["Transpose"]


def test_a_sparse_initializer_does_not_take_an_output_name(optimize, source, target):
    model = build([helper.make_node("Identity", ["sparse"], ["y"])])
    values = numpy_helper.from_array(np.float32([3]), "sparse")
    indices = numpy_helper.from_array(np.int64([1]))
    model.graph.sparse_initializer.append(helper.make_sparse_tensor(values, indices, [4]))

    assert optimize(model).graph.sparse_initializer == model.graph.sparse_initializer
    assert judge.session(target).run(None, judge.random_feeds(source))[0].tolist() == [0, 3, 0, 0]


def test_a_long_dead_chain_goes(optimize):
    dead = chain("Sin", 20_000)[:-1]

    model = optimize(build([*dead, helper.make_node("Tanh", ["x"], ["y"])]))

    assert judge.operators(model) == {"Tanh": 1}


def test_a_model_from_before_opsets_imports_the_first_once_it_is_changed(optimize):
    model = judge.parse("g (float[2] x) => (float[2] y) { unused = Neg(x) y = Relu(x) }")
    model.ir_version = 2
    model.ClearField("opset_import")
    onnx.checker.check_model(model)

    result = optimize(model)
    onnx.checker.check_model(result)
    assert judge.operators(result) == {"Relu": 1}
    assert [(opset.domain, opset.version) for opset in result.opset_import] == [("", 1)]
