/* y = Op(x), an output that nodes read -> t = Op(x), which they read; y = Identity(t)
 * t = Concat(a, b), or a Loop's stack  -> the same, read through Reshape(t, Shape(t))
 * OneHot(constant with a negative)     -> OneHot(Identity(constant)), before opset 11
 *
 * ONNX's checker and ONNX Runtime believe more than is proved: stored shapes, that no operand of a
 * Concat is empty, and that a Loop runs at least once. A simpler graph can show them a node that
 * would then fail, and they may refuse the model even if that node is in a branch that is never
 * taken. Nothing proves that the node fails, so it stays, and all beliefs of that kind are hidden.
 * For a stored shape other than a model's output, it is enough to store only what is proved.
 *
 * They also refuse that OneHot once they can read its indices, and a Concat of empty operands that
 * do not fit once they know the sizes.
 *
 * The new nodes compute nothing, and other passes would remove them. So this pass runs last.
 */
#include "fold/loadable/beliefs.h"
#include "support/axes/breach.h"
#include "support/graph/draft.h"
#include "support/sizes/size-of.h"

/* Hiding an output copies the nodes that make and read it. */
enum { MAX_HIDDEN_OUTPUTS = 64 };

/* Runtimes lack Identity, Shape or Reshape for the other types. */
static bool can_hide(const pare_value *value)
{
    return pare_dtype_is_ordinary(pare_value_dtype(value));
}

/* The same output of a draft that takes the place of the value's producer. */
static pare_value *draft_inner(pare_match *m, const pare_value *value)
{
    pare_node *producer = pare_value_producer(value);
    pare_focus(m, producer);
    return pare_node_output(pare_edit(m, producer), pare_value_index(value));
}

static pare_value *draft_same_shape(pare_match *m, pare_value *value)
{
    return draft_binary(m, "Reshape", value, draft_shape(m, value));
}

static const pare_use *first_use_by_node(const pare_value *value)
{
    const pare_use *use = pare_first_use(value);
    while (use && !pare_use_node(use))
        use = pare_next_use(use);
    return use;
}

static pare_status move_readers(pare_match *m, const pare_value *output, pare_value *inner)
{
    pare_status status = PARE_OK;
    while (status == PARE_OK && first_use_by_node(output)) {
        pare_focus(m, pare_use_node(first_use_by_node(output)));
        pare_node *reader = pare_edit(m, pare_root(m));
        for (size_t i = 0; i < pare_node_input_count(reader); i++) {
            if (pare_node_input(reader, i) == output)
                pare_set_input(reader, i, inner);
        }
        status = pare_commit(m);
    }
    return status;
}

static pare_status part_from_readers(pare_match *m, pare_value *output)
{
    const pare_node *producer = pare_value_producer(output);
    if (pare_node_is(producer, "Identity"))
        return move_readers(m, output, pare_node_input(producer, 0));

    pare_value *inner = draft_inner(m, output);
    pare_value *outer = pare_node_output(pare_new_node(m, "Identity", &inner, 1, 1), 0);
    pare_replace(m, output, outer);
    pare_status status = pare_commit(m);
    return status == PARE_OK ? move_readers(m, outer, inner) : status;
}

static bool has_hidden_sizes(const pare_value *value)
{
    const pare_node *reshape = pare_value_producer(value);
    return pare_node_is(reshape, "Reshape") &&
           pare_node_is(pare_value_producer(pare_node_input(reshape, 1)), "Shape");
}

/* Whether a Shape and a Reshape are its only readers, as an earlier run may have left it. */
static bool is_hidden(const pare_value *value)
{
    return pare_value_use_count(value) == 2 &&
           has_hidden_sizes(pare_node_output(pare_child(pare_value_producer(value), "Reshape"), 0));
}

static void hide_sizes(pare_match *m, pare_value *result)
{
    pare_value *inner = draft_inner(m, result);
    pare_value *outer = draft_same_shape(m, inner);
    pare_replace(m, result, outer);
    /* A second run removes the Reshape and adds it again, and must come to the same names. */
    if (pare_value_is_output(result)) {
        pare_rename_value(m, inner, "same_shape");
    } else {
        pare_rename_value(m, inner, pare_value_name(result));
        pare_rename_value(m, outer, "same_shape");
    }
}

static pare_status hide_inner_values(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    struct value_list values = harmful_inner_values(m, graph);
    for (size_t i = 0; i < values.count; i++)
        pare_declare(m, values.items[i], proved_part(m, values.items[i]));
    return values.count > 0 ? pare_commit(m) : PARE_OK;
}

/* A commit may replace other outputs too, so they are remembered by their places. */
static pare_status hide_model_outputs(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    struct value_list outputs = harmful_model_outputs(m, graph);
    if (outputs.count > MAX_HIDDEN_OUTPUTS)
        return PARE_OK;

    size_t places[MAX_HIDDEN_OUTPUTS] = {0};
    for (size_t i = 0; i < outputs.count; i++) {
        while (pare_graph_output(graph, places[i]) != outputs.items[i])
            places[i]++;
    }
    for (size_t i = 0; i < outputs.count; i++) {
        pare_value *output = pare_graph_output(graph, places[i]);
        if (can_hide(output) && first_use_by_node(output) &&
            part_from_readers(m, output) == PARE_FAILED)
            return PARE_FAILED;
    }
    return PARE_OK;
}

/* A commit replaces all outputs of a node, so it waits for the last of them. */
static pare_status hide_results(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    struct value_list harmful = harmful_results(m, graph);
    struct value_list results = {0};
    for (size_t i = 0; i < harmful.count; i++) {
        if (can_hide(harmful.items[i]) && !is_hidden(harmful.items[i]))
            value_list_add(m, &results, harmful.items[i]);
    }

    for (size_t i = 0; i < results.count; i++) {
        hide_sizes(m, results.items[i]);
        const pare_value *next = i + 1 < results.count ? results.items[i + 1] : NULL;
        if (pare_value_producer(next) != pare_root(m) && pare_commit(m) == PARE_FAILED)
            return PARE_FAILED;
    }
    return PARE_OK;
}

static pare_status hide_misfits(pare_match *m, void *data)
{
    (void)data;
    pare_node *concat = pare_root(m);
    size_t index;
    if (!find_misfit(concat, &index) || !can_hide(pare_node_output(concat, 0)) ||
        has_hidden_sizes(pare_node_input(concat, index)))
        return PARE_REJECTED;

    size_t count = pare_node_input_count(concat);
    pare_value **operands = pare_scratch(m, count, sizeof *operands);
    if (!operands)
        return PARE_FAILED;
    for (size_t i = 0; i < count; i++) {
        pare_value *operand = pare_node_input(concat, i);
        operands[i] = i < index ? operand : draft_same_shape(m, operand);
    }
    pare_set_inputs(pare_edit(m, concat), operands, count);
    return pare_commit(m);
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
    pare_add_node_rule(r, "Concat", hide_misfits, NULL);
    pare_add_node_rule(r, "OneHot", hide_indices, NULL);
    pare_add_model_pass(r, hide_inner_values, NULL);
    pare_add_model_pass(r, hide_model_outputs, NULL);
    return pare_add_model_pass(r, hide_results, NULL);
}

PARE_PLUGIN("keep-loadable", "Hide from a runtime what would make it refuse a node that may run",
            init);
