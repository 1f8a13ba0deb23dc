/* Decides which nodes stay in the old type.
 *
 * A node stays when it has no choice, or when float16 would ruin it: float16 counts exactly only
 * to 2048, and not at all past 65504. trace.c has found the floats that come from integers.
 * A walk backward keeps them float on their way to a node that needs them exact, and exact.c does
 * the same for other exact data.
 */
#include "edit/dtype/conversion.h"
#include "support/graph/operator-list.h"

static const char need_exact_inputs[] =
    "Floor|Ceil|Round|Mod|Sin|Cos|Tan|Equal|Less|LessOrEqual|Greater|GreaterOrEqual|"
    "ArgMax|ArgMin|TopK|NonZero|Unique";
static const char need_whole_counts[] = "Mul|Div|Reciprocal|Sqrt|Pow|Log";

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

bool input_stays(const struct conversion *c, const pare_value *input)
{
    const pare_graph *graph = pare_value_graph(input);
    bool is_main = graph == pare_model_graph(pare_graph_model(graph));
    return ports_stay(c, graph) ||
           (is_main && fact_of(c, input)->holds_ids && tensor_dtype(c, input) == PARE_FLOAT);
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

static bool needs_exact_inputs(const struct conversion *c, const pare_node *node)
{
    if (node_is_listed(node, "", need_whole_counts))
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

/* Calls and nodes that were planned before this have to be planned again. */
static void keep_ports(struct conversion *c, const pare_graph *body)
{
    if (ports_stay(c, body))
        return;
    if (pare_graph_owner(body))
        node_fact(c, pare_graph_owner(body))->producer_stays = true;
    else
        function_fact_of(c, body)->is_fixed = true;
    c->plan_is_stale = true;
}

static void plan_call(struct conversion *c, const pare_node *call)
{
    const pare_graph *body = pare_node_function(call);
    for (size_t i = 0; i < pare_node_output_count(call); i++) {
        const pare_value *output = pare_node_output(call, i);
        pare_value *result = pare_graph_output(body, i);
        if (!output || !result)
            continue;
        if (is_needed_exact(fact_of(c, output)) ||
            (fact_of(c, output)->is_needed_as_is && source_fact(c, result)->origin != ORIGIN_DATA))
            keep_ports(c, body);
    }
}

static void plan_node(struct conversion *c, const pare_node *node)
{
    struct fact *fact = node_fact(c, node);
    if (fact && fact->source)
        return;
    bool is_exact =
        c->to == PARE_FLOAT16 && (plan_exact_data(c, node) || needs_exact_inputs(c, node));
    if (fact && (is_exact || has_output_needed_as_is(c, node)))
        fact->producer_stays = true;
    if (pare_node_function(node))
        plan_call(c, node);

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
    for (size_t i = 0; i < pare_graph_input_count(graph) && has_open_inputs(c, graph); i++) {
        const struct fact *input = fact_of(c, pare_graph_input(graph, i));
        if (is_needed_exact(input) || (input->is_needed_as_is && input->origin != ORIGIN_DATA))
            keep_ports(c, graph);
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

static void plan_model(struct conversion *c)
{
    do {
        c->plan_is_stale = false;
        for_each_top_graph(c, plan_graph);
    } while (c->plan_is_stale);
}

void plan_conversion(struct conversion *c)
{
    plan_model(c);
    if (!c->sequences_stay)
        return;
    pare_walk_model(pare_match_model(c->m), keep_sequence_operators, c);
    plan_model(c);
}
