/* y = Op(x), an output that nodes read -> t = Op(x), which they read; y = Identity(t)
 * y = Concat(a, b)                     -> t = Concat(a, b); y = Reshape(t, Shape(t))
 * OneHot(constant with a negative)     -> OneHot(Identity(constant)), before opset 11
 *
 * ONNX's checker and ONNX Runtime believe more than is proved: the stored shape of an output, and
 * that a Concat has the other sizes of an operand that may be empty. A simpler graph can show them
 * a node that would then fail, and they refuse the model even if that node is in a branch that is
 * never taken. Nothing proves that it fails, so it stays, and the belief is kept away from it. The
 * output of a branch just loses its stored shape. They also refuse the OneHot, once they can read
 * its indices.
 *
 * The new nodes compute nothing, and other passes would remove them. So this pass runs last.
 */
#include "fold/loadable/beliefs.h"
#include "support/graph/draft.h"
#include "support/graph/one-hot.h"
#include "support/sizes/size-of.h"

/* The same output of a draft that takes the place of the value's producer. */
static pare_value *draft_inner(pare_match *m, const pare_value *value)
{
    pare_node *producer = pare_value_producer(value);
    size_t index = 0;
    while (pare_node_output(producer, index) != value)
        index++;
    pare_focus(m, producer);
    return pare_node_output(pare_edit(m, producer), index);
}

static const pare_use *first_use_by_node(const pare_value *value)
{
    const pare_use *use = pare_first_use(value);
    while (use && !pare_use_node(use))
        use = pare_next_use(use);
    return use;
}

static pare_status part_from_readers(pare_match *m, pare_value *output)
{
    pare_value *inner = draft_inner(m, output);
    pare_value *outer = pare_node_output(pare_new_node(m, "Identity", &inner, 1, 1), 0);
    pare_replace(m, output, outer);
    pare_status status = pare_commit(m);

    while (status == PARE_OK && first_use_by_node(outer)) {
        const pare_use *use = first_use_by_node(outer);
        pare_focus(m, pare_use_node(use));
        pare_set_input(pare_edit(m, pare_root(m)), pare_use_index(use), inner);
        status = pare_commit(m);
    }
    return status;
}

static pare_status hide_sizes(pare_match *m, pare_value *result)
{
    pare_value *inner = draft_inner(m, result);
    pare_value *outer = draft_binary(m, "Reshape", inner, draft_shape(m, inner));
    pare_replace(m, result, outer);
    /* A second run removes the Reshape, and must find the Concat under its old name. */
    if (!pare_value_is_output(result)) {
        pare_rename_value(m, inner, pare_value_name(result));
        pare_rename_value(m, outer, "same_shape");
    }
    return pare_commit(m);
}

static pare_status hide_branch_outputs(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    struct value_list outputs = find_harmful(m, graph, belief_in_branch_output);
    for (size_t i = 0; i < outputs.count; i++)
        pare_declare(m, outputs.items[i], fixed_part(m, pare_value_type(outputs.items[i])));
    return outputs.count > 0 ? pare_commit(m) : PARE_OK;
}

/* Each commit may replace other outputs too, so they are looked up anew. */
static pare_status hide_model_outputs(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    bool is_harmful = find_harmful(m, graph, belief_in_model_output).count > 0;
    for (size_t i = 0; is_harmful && i < pare_graph_output_count(graph); i++) {
        pare_value *output = pare_graph_output(graph, i);
        bool is_overstated = belief_in_model_output(m, output) != pare_value_type(output);
        if (is_overstated && part_from_readers(m, output) == PARE_FAILED)
            return PARE_FAILED;
    }
    return PARE_OK;
}

static pare_status hide_concats(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    struct value_list results = find_harmful(m, graph, belief_in_concat);
    for (size_t i = 0; i < results.count; i++) {
        if (hide_sizes(m, results.items[i]) == PARE_FAILED)
            return PARE_FAILED;
    }
    return PARE_OK;
}

static pare_status hide_indices(pare_match *m, void *data)
{
    (void)data;
    pare_node *one_hot = pare_root(m);
    pare_value *indices = pare_node_input(one_hot, 0);
    if (!has_forbidden_index(one_hot) || pare_node_is(pare_value_producer(indices), "Identity"))
        return PARE_REJECTED;

    pare_node *identity = pare_new_node(m, "Identity", &indices, 1, 1);
    pare_set_input(pare_edit(m, one_hot), 0, pare_node_output(identity, 0));
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    pare_set_stage(r, "finish");
    pare_add_node_rule(r, "OneHot", hide_indices, NULL);
    pare_add_model_pass(r, hide_branch_outputs, NULL);
    pare_add_model_pass(r, hide_model_outputs, NULL);
    return pare_add_model_pass(r, hide_concats, NULL);
}

PARE_PLUGIN("keep-loadable", "Hide from a runtime what would make it refuse a node that may run",
            init);
