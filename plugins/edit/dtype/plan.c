/* Decides which nodes stay in the old type.
 *
 * A node stays when it has no choice, or when float16 would ruin it: float16 counts exactly only
 * to 2048, and not at all past 65504. A walk forward finds the floats that come from integers.
 * A walk backward keeps them float on their way to a node that needs them exact.
 */
#include "edit/dtype/conversion.h"
#include "support/operator-list.h"
#include "support/walk.h"

#include <math.h>

enum { MAX_SETTINGS = 1024 };

/* A constant this large stands for infinity in a mask. It must be clamped, not cast. */
static const float mask_fill = 1e18f;

static const char need_exact_inputs[] =
    "Floor|Ceil|Round|Mod|Sin|Cos|Tan|Equal|Less|LessOrEqual|Greater|GreaterOrEqual";
static const char give_counts[] = "Size|Shape|ReduceSum|ReduceProd|MatMulInteger|ConvInteger";
static const char pass_counts_on[] = "Unsqueeze|Squeeze|Reshape|Gather|Slice|Add|Sub|Mul";

static bool is_float(const struct conversion *c, const pare_value *value)
{
    return tensor_dtype(c, value) == c->from || tensor_dtype(c, value) == c->to;
}

pare_value *source_of(const struct conversion *c, pare_value *value)
{
    return fact_of(c, value)->source ? fact_of(c, value)->source : value;
}

static struct fact *source_fact(const struct conversion *c, pare_value *value)
{
    return fact_of(c, source_of(c, value));
}

static struct fact *node_fact(const struct conversion *c, const pare_node *node)
{
    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        if (pare_node_output(node, i))
            return fact_of(c, pare_node_output(node, i));
    }
    return NULL;
}

bool node_stays(const struct conversion *c, const pare_node *node)
{
    if (pare_node_function(node))
        return ports_stay(c, pare_node_function(node));
    return !node_fact(c, node) || node_fact(c, node)->producer_stays;
}

bool ports_stay(const struct conversion *c, const pare_graph *graph)
{
    if (pare_graph_owner(graph))
        return node_stays(c, pare_graph_owner(graph));
    return pare_graph_is_function(graph) ? function_fact_of(c, graph)->is_fixed : c->keeps_ports;
}

pare_dtype needed_dtype(const struct conversion *c, const pare_node *node, size_t index)
{
    pare_dtype own = tensor_dtype(c, pare_node_input(node, index));
    if (node_stays(c, node))
        return own;
    if (input_is_free(node, index))
        return PARE_UNDEFINED;
    if (own != c->from || (own == PARE_FLOAT && input_stays_float(node, index)))
        return own;
    return c->to;
}

/* Forward: origins, and the nodes that have no choice. */

static enum origin origin_of_tensor(const pare_tensor *tensor)
{
    float numbers[MAX_SETTINGS];
    size_t count = pare_tensor_count(tensor);
    if (pare_tensor_dtype(tensor) != PARE_FLOAT || count > MAX_SETTINGS ||
        !pare_tensor_read(tensor, 0, count, numbers))
        return ORIGIN_DATA;

    int long_axes = 0;
    for (int axis = 0; axis < pare_tensor_rank(tensor); axis++)
        long_axes += pare_tensor_dims(tensor)[axis] > 1;
    for (size_t i = 0; i < count; i++) {
        if (fabsf(numbers[i]) >= mask_fill)
            return ORIGIN_DATA;
    }
    return long_axes > 1 ? ORIGIN_DATA : ORIGIN_SETTINGS;
}

static void trace_leaf(pare_value *value, void *c)
{
    const pare_tensor *constant = pare_value_constant(value);
    fact_of(c, value)->origin = constant ? origin_of_tensor(constant) : ORIGIN_DATA;
}

static enum origin origin_of_inputs(const struct conversion *c, const pare_node *node)
{
    enum origin origin = ORIGIN_SETTINGS;
    for (size_t i = 0; i < pare_node_input_count(node); i++) {
        pare_value *input = pare_node_input(node, i);
        if (is_float(c, input) && source_fact(c, input)->origin > origin)
            origin = source_fact(c, input)->origin;
    }
    return origin;
}

static enum origin origin_of_outputs(const struct conversion *c, const pare_node *node)
{
    pare_dtype first = tensor_dtype(c, pare_node_input(node, 0));
    if (node_is_listed(node, "", "Cast|CastLike"))
        return pare_dtype_is_integer(first) || first == PARE_BOOL ? ORIGIN_INTEGERS : ORIGIN_DATA;
    if (node_is_listed(node, "", "Range|DequantizeLinear|DynamicQuantizeLinear"))
        return ORIGIN_INTEGERS;
    if (node_is_listed(node, "", "ConstantOfShape") && pare_node_tensor(node, "value"))
        return origin_of_tensor(pare_node_tensor(node, "value"));
    if (node_is_listed(node, "", "SequenceAt|ConcatFromSequence|OptionalGetElement") ||
        pare_node_function(node) || pare_node_subgraph_count(node) || node_stays(c, node))
        return ORIGIN_DATA;
    return origin_of_inputs(c, node);
}

static bool reads_count(const struct conversion *c, const pare_node *node)
{
    for (size_t i = 0; i < pare_node_input_count(node); i++) {
        if (pare_node_input(node, i) && source_fact(c, pare_node_input(node, i))->is_count)
            return true;
    }
    return false;
}

static bool gives_count(const struct conversion *c, const pare_node *node)
{
    if (!node_is_listed(node, "", "Cast|CastLike"))
        return node_is_listed(node, "", pass_counts_on) && reads_count(c, node);

    pare_dim contents[PARE_MAX_CONTENTS];
    const pare_value *integers = pare_node_input(node, 0);
    return node_is_listed(pare_value_producer(integers), "", give_counts) ||
           (pare_value_contents(integers, contents) > 0 && tensor_dtype(c, integers) != PARE_BOOL);
}

static void trace_node(struct conversion *c, const pare_node *node)
{
    pare_value *first = pare_node_input(node, 0);
    pare_value *result = pare_node_output(node, 0);
    if (node_is_listed(node, "", "Cast|CastLike") && is_float(c, first) && is_float(c, result)) {
        fact_of(c, result)->source = source_of(c, first);
        return;
    }

    node_fact(c, node)->producer_stays =
        !operator_converts(node, c->to) || !node_types_are_known(c, node);
    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        pare_value *output = pare_node_output(node, i);
        if (tensor_dtype(c, output) != PARE_FLOAT || pare_value_constant(output))
            continue;
        struct fact *fact = fact_of(c, output);
        fact->origin = origin_of_outputs(c, node);
        fact->is_count = fact->origin == ORIGIN_INTEGERS && gives_count(c, node);
    }
}

static void trace_graph(struct conversion *c, pare_graph *graph)
{
    walk_values(graph, trace_leaf, c);
    for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        for (size_t i = 0; i < pare_node_subgraph_count(node); i++)
            trace_graph(c, pare_node_subgraph(node, i));
        if (node_fact(c, node))
            trace_node(c, node);
    }
}

/* Backward: what is needed in the old type. */

static bool needs_exact_inputs(const struct conversion *c, const pare_node *node)
{
    if (node_is_listed(node, "", "Mul|Div"))
        return reads_count(c, node);
    if (node_is_listed(node, "", "Cast|CastLike"))
        return pare_dtype_is_integer(tensor_dtype(c, pare_node_output(node, 0))) &&
               origin_of_inputs(c, node) != ORIGIN_DATA;
    return node_is_listed(node, "", need_exact_inputs) &&
           origin_of_inputs(c, node) == ORIGIN_INTEGERS;
}

static bool has_output_needed_as_is(const struct conversion *c, const pare_node *node)
{
    /* A Cast can give either type at no cost. */
    bool is_cast = node_is_listed(node, "", "Cast");
    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        const pare_value *output = pare_node_output(node, i);
        if (output && fact_of(c, output)->is_needed_as_is &&
            (is_cast || fact_of(c, output)->origin != ORIGIN_DATA))
            return true;
    }
    return false;
}

static void note_need(struct conversion *c, pare_value *value, pare_dtype dtype)
{
    if (dtype == c->from)
        source_fact(c, value)->is_needed_as_is = true;
}

static void plan_node(struct conversion *c, const pare_node *node)
{
    struct fact *fact = node_fact(c, node);
    if (fact && fact->source)
        return;
    if (fact && (has_output_needed_as_is(c, node) ||
                 (c->to == PARE_FLOAT16 && needs_exact_inputs(c, node))))
        fact->producer_stays = true;

    bool stays = node_stays(c, node);
    for (size_t i = 0; i < pare_node_input_count(node); i++) {
        note_need(c, pare_node_input(node, i), needed_dtype(c, node, i));
        c->sequences_stay |= stays && is_float_container(c, pare_node_input(node, i));
    }
    for (size_t i = 0; i < pare_node_output_count(node); i++)
        c->sequences_stay |= stays && is_float_container(c, pare_node_output(node, i));
}

static void plan_graph(struct conversion *c, pare_graph *graph)
{
    bool stays = ports_stay(c, graph);
    for (size_t i = 0; i < pare_graph_input_count(graph); i++)
        c->sequences_stay |= stays && is_float_container(c, pare_graph_input(graph, i));
    for (size_t i = 0; i < pare_graph_output_count(graph); i++) {
        pare_value *output = pare_graph_output(graph, i);
        pare_dtype own = tensor_dtype(c, output);
        fact_of(c, output)->output_dtype = own == c->from && !stays ? c->to : own;
        note_need(c, output, fact_of(c, output)->output_dtype);
        c->sequences_stay |= stays && is_float_container(c, output);
    }
    for (pare_node *node = pare_last_node(graph); node; node = pare_previous_node(node)) {
        plan_node(c, node);
        for (size_t i = 0; i < pare_node_subgraph_count(node); i++)
            plan_graph(c, pare_node_subgraph(node, i));
    }
}

/* Sequences that stay take with them the operators that put tensors in or take them out. */
static pare_status keep_sequence_operators(pare_graph *graph, void *data)
{
    struct conversion *c = data;
    for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        if (node_fact(c, node) && !node_is_listed(node, "", "If|Loop") &&
            (is_float_container(c, pare_node_input(node, 0)) ||
             is_float_container(c, pare_node_output(node, 0))))
            node_fact(c, node)->producer_stays = true;
    }
    return PARE_OK;
}

void for_each_top_graph(struct conversion *c, graph_visit_fn *visit)
{
    pare_model *model = pare_match_model(c->m);
    visit(c, pare_model_graph(model));
    for (size_t i = 0; i < pare_model_function_count(model); i++) {
        if (!pare_graph_is_sealed(pare_model_function(model, i)))
            visit(c, pare_model_function(model, i));
    }
}

void plan_conversion(struct conversion *c)
{
    for_each_top_graph(c, trace_graph);
    for_each_top_graph(c, plan_graph);
    if (!c->sequences_stay)
        return;
    pare_walk_model(pare_match_model(c->m), keep_sequence_operators, c);
    for_each_top_graph(c, plan_graph);
}
