"""Operators and functions of a vendor's domain, with and without a plugin that knows them."""

import pytest
from onnx import TensorProto, numpy_helper

import judge
from test_plugin_loading import compile_library, compile_plugin

HEADER = '<ir_version: 8, opset_import: ["" : 17, "acme" : 1]>'
LIKE_POOL = """
static pare_status infer(pare_inference *c, const pare_node *node, void *data) {
    return pare_infer_as(c, "MaxPool");
}"""
DEFINE_POOL = """
    pare_operator_set_shape_rule(pare_add_operator(r, "acme", "Pool", 1, 1), infer, NULL);
    return PARE_OK;"""
REMOVE_FUNCTION = """
static pare_status remove_first(pare_match *m, pare_graph *graph, void *data) {
    pare_remove_function(m, pare_model_function(pare_graph_model(graph), 0));
    return pare_commit(m);
}"""
POOLS = f"""{HEADER}
    main (float[1,1,6] x) => (float[1,1,N] y, int64[3] shape) {{
        a = acme.Pool <kernel_shape = [3]> (x)
        b = acme.Pool <kernel_shape = [3]> (x)
        y = Add(a, b)
        shape = Shape(y)
    }}"""


def test_an_unknown_operator_is_neither_merged_nor_inferred(optimize):
    assert judge.operators(optimize(POOLS)) == {"Pool": 2, "Add": 1, "Shape": 1}


def test_a_defined_operator_is_merged_and_may_borrow_a_shape_rule(optimize, tmp_path):
    folder = compile_plugin(tmp_path / "plugins/mine.so", DEFINE_POOL, LIKE_POOL)

    model = optimize(POOLS, "--plugin-dir", folder, "--enable", "mine")

    assert judge.operators(model) == {"Pool": 1, "Add": 1}
    assert numpy_helper.to_array(model.graph.initializer[0]).tolist() == [1, 1, 4]


def test_the_body_of_an_unknown_operator_keeps_its_inputs_and_outputs(optimize):
    text = f"""{HEADER}
        main (float[2] x) => (float[2] y) {{
            y = acme.Search(x) <step = body (float[B,2] state, float[B] unused)
                => (float[B,2] next, int64[2] shape) {{
                copy = Identity(state)
                next = Exp(copy)
                shape = Shape(next)
            }}>
        }}"""
    before = judge.parse(text).graph.node[0].attribute[0].g

    after = optimize(text).graph.node[0].attribute[0].g

    assert [node.op_type for node in after.node] == ["Exp", "Shape"]
    assert (after.input, after.output) == (before.input, before.output)


def test_a_function_that_is_called_cannot_be_removed(source, tmp_path):
    init = "return pare_add_model_pass(r, remove_first, NULL);"
    folder = compile_plugin(tmp_path / "plugins/mine.so", init, REMOVE_FUNCTION)
    text = f"""{HEADER}
        main (float[2] x) => (float[2] y) {{ y = acme.Grow(x) }}
        <domain: "acme", opset_import: ["" : 17]>
        Grow (a) => (b) {{ b = Exp(a) }}"""

    done = judge.run(judge.save(text, source), "--plugin-dir", folder, "--enable", "mine", status=1)

    assert 'the function "Grow" was to go, but is still called' in done.stderr


# What a vendor can say of an operator in version 1 of the API, and what only in version 2.
DECLARATIONS = """
static pare_status like(pare_inference *c, const pare_node *node, void *op) {
    return pare_infer_as(c, op);
}
static pare_operator *define(pare_registry *r, const char *name, unsigned traits, char *twin) {
    pare_operator *op = pare_add_operator(r, "acme", name, 1, 1);
    pare_operator_add_traits(op, traits);
    if (twin)
        pare_operator_set_shape_rule(op, like, twin);
    return op;
}
static pare_status init(pare_registry *r) {
    uint64_t wide = PARE_DTYPE_BIT(PARE_FLOAT), both = wide | PARE_DTYPE_BIT(PARE_FLOAT16);
    define(r, "Act", PARE_ELEMENTWISE, "Relu");
    define(r, "Bare", PARE_ELEMENTWISE, NULL);
    define(r, "Noise", PARE_ELEMENTWISE | PARE_RANDOM, "Relu");
    define(r, "Plain", 0, "Relu");
    pare_operator_set_dtypes(define(r, "Wide", 0, "Relu"), wide);
    pare_operator_set_dtypes(define(r, "Both", 0, "Relu"), both);
    pare_operator_set_dtypes(define(r, "Q", PARE_QUANTIZATION | PARE_ELEMENTWISE, "Relu"), both);
#if PARE_ABI_VERSION >= 2
    define(r, "Kernel", PARE_QUANTIZED_KERNEL, "Relu");
    define(r, "View", PARE_RESHAPES, "Flatten");
    define(r, "Flip", PARE_MOVES_ELEMENTS, "Relu");
    define(r, "Measure", PARE_READS_SHAPE, "Shape");
    define(r, "Snap", PARE_STEP, "Relu");
    define(r, "Blend", PARE_PLAIN_ARITHMETIC, "Relu");
#endif
    return PARE_OK;
}
PARE_PLUGIN("acme", "Define operators", init);"""


@pytest.fixture(scope="module")
def plugins(tmp_path_factory):
    """The flags that load the declarations, by the version of the API that they are built for."""
    flags = {}
    for version in (1, 2):
        text = f"#define PARE_ABI_VERSION {version}\n#include <onnxpare/plugin.h>{DECLARATIONS}"
        folder = compile_library(tmp_path_factory.mktemp("plugins") / "acme.so", text)
        flags[version] = "--plugin-dir", folder, "--enable", "acme"
    return flags


def between_transposes(op):
    return f"""<ir_version: 8, opset_import: ["" : 17, "acme" : 1, "com.microsoft" : 1]>
        main (float[2,3,4] x) => (float[2,3,4] y) {{
            a = Transpose <perm = [1, 2, 0]> (x)
            [middle] b = {op} (a)
            y = Transpose <perm = [2, 0, 1]> (b)
        }}"""


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("op", ["Act", "Bare"])
def test_transposes_cancel_across_an_elementwise_operator(optimize, plugins, version, op):
    model = optimize(between_transposes(f"acme.{op} <gain = 3>"), *plugins[version])

    (node,) = model.graph.node
    assert (node.domain, node.op_type, node.name, node.attribute[0].i) == ("acme", op, "middle", 3)


def test_transposes_cancel_across_the_gelu_of_onnxruntime(optimize):
    before = judge.parse(between_transposes("com.microsoft.Gelu"))

    after = optimize(before)

    assert judge.operators(after) == {"Gelu": 1}
    judge.assert_equivalent(before, after)


@pytest.mark.parametrize("op", ["Plain", "Noise", "Q"])
def test_transposes_stay_around_other_operators(optimize, plugins, op):
    model = optimize(between_transposes(f"acme.{op}"), *plugins[1])

    assert judge.operators(model) == {"Transpose": 2, op: 1}


def test_reshapes_cancel_across_an_elementwise_operator(optimize, plugins):
    text = f"""{HEADER}
        main (float[2,3] x) => (float[2,3] y) <int64[1] flat = {{6}}, int64[2] back = {{2, 3}}> {{
            a = Reshape(x, flat)
            b = acme.Act(a)
            y = Reshape(b, back)
        }}"""
    assert judge.operators(optimize(text, *plugins[1])) == {"Act": 1}


@pytest.mark.parametrize(("version", "op", "count"), [(1, "Q", 2), (2, "Q", 2), (2, "Kernel", 1)])
def test_only_the_twins_of_q_and_dq_stay_apart(optimize, plugins, version, op, count):
    text = f"""{HEADER}
        main (float[2] x) => (float[2] y) {{
            a = acme.{op}(x)
            b = acme.{op}(x)
            y = Add(a, b)
        }}"""
    assert judge.operators(optimize(text, *plugins[version]))[op] == count


def test_a_reshaping_operator_is_merged_with_reshapes(optimize, plugins):
    text = f"""{HEADER}
        main (float[2,3,4] x) => (float[24] y, float[2,12] z) <int64[1] flat = {{24}}> {{
            a = acme.View <axis = 1> (x)
            y = Reshape(a, flat)
            b = Exp(x)
            c = Flatten <axis = 2> (b)
            d = acme.View <axis = 1> (c)
            e = Reshape(d, flat)
            f = Constant <value_ints = [2, 12]> ()
            z = Reshape(e, f)
        }}"""
    assert judge.operators(optimize(text, *plugins[2])) == {"Reshape": 2, "Exp": 1}


@pytest.mark.parametrize(("op", "stays"), [("Flip", False), ("Plain", True)])
def test_ones_are_still_ones_after_an_operator_that_moves_elements(optimize, plugins, op, stays):
    text = f"""{HEADER}
        main (float[2] x) => (float[2] y) <float[2] ones = {{1, 1}}> {{
            a = acme.{op}(ones)
            b = Mul(x, a)
            y = Exp(b)
        }}"""
    assert ("Mul" in judge.operators(optimize(text, *plugins[2]))) == stays


@pytest.mark.parametrize(("op", "stays"), [("Measure", False), ("Plain", True)])
def test_an_operator_that_reads_a_shape_stops_no_fusion(optimize, plugins, op, stays):
    text = f"""{HEADER}
        main (float[N,1,4] x) => (float[N,1,4] y, z) <float[1,1,1] w = {{2}}, float s = {{3}}> {{
            a = Conv(x, w)
            y = Mul(a, s)
            z = acme.{op}(a)
        }}"""
    assert ("Mul" in judge.operators(optimize(text, *plugins[2]))) == stays


@pytest.mark.parametrize(
    ("first", "second", "products"),
    [("Blend", "Snap", 2), ("Flip", "Snap", 2), ("Plain", "Snap", 1), ("Blend", "Plain", 1)],
)
def test_factors_stay_apart_on_the_way_to_a_step(optimize, plugins, first, second, products):
    text = f"""{HEADER}
        main (float[2] x) => (float[2] y) <float s = {{0.3}}, float t = {{7}}> {{
            a = Mul(x, s)
            b = Mul(a, t)
            c = acme.{first}(b)
            y = acme.{second}(c)
        }}"""
    assert judge.operators(optimize(text, *plugins[2]))["Mul"] == products


@pytest.mark.parametrize(("op", "casts"), [("Both", 0), ("Wide", 2), ("Plain", 2), ("Q", 2)])
def test_float16_goes_only_to_operators_that_declare_it(optimize, plugins, op, casts):
    text = f"""{HEADER}
        main (float[2] x) => (float[2] y) {{
            a = Exp(x)
            b = acme.{op}(a)
            y = Tanh(b)
        }}"""
    model = optimize(text, *plugins[1], "--dtype", "fp16")

    assert judge.operators(model)["Cast"] == casts
    assert model.graph.output[0].type.tensor_type.elem_type == TensorProto.FLOAT16


def test_a_float_that_a_vendor_takes_beside_float16_stays(optimize, plugins):
    text = f"""{HEADER}
        main (float16[2] x) => (float16[2] y) <float scale = {{0.1}}> {{ y = acme.Both(x, scale) }}"""

    model = optimize(text, *plugins[1], "--dtype", "fp16")

    assert [tensor.data_type for tensor in model.graph.initializer] == [TensorProto.FLOAT]
