"""Operators and functions of a vendor's domain, with and without a plugin that knows them."""

from onnx import numpy_helper

import judge
from test_plugin_loading import compile_plugin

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
