/* Keeps exact data in float32 on its way to a node that needs it exact.
 *
 * Ids, positions and tables of frequencies are exact as long as they only pass through moves and
 * plain arithmetic. The result of any other operator is rough: float16 is as good for it as for
 * the weights. Roughness goes forward with the origins, and needs go backward with the plan.
 */
#include "edit/dtype/conversion.h"
#include "support/graph/operator-list.h"

/* Besides the steps. Their arguments are often large, and only the remainder counts. */
static const char periodic[] = "Sin|Cos|Tan";

static bool holds_floats(const struct conversion *c, const pare_value *value)
{
    return pare_dtype_is_float(tensor_dtype(c, value)) || is_float_container(c, value);
}

static bool is_cast(const pare_node *node)
{
    return node_is_listed(node, "", "Cast|CastLike");
}

static bool casts_to_integer(const struct conversion *c, const pare_node *node)
{
    return is_cast(node) && pare_dtype_is_integer(tensor_dtype(c, pare_node_output(node, 0)));
}

/* An outer product adds nothing up. */
static bool is_plain(const pare_node *node)
{
    if (node_is_listed(node, "", "MatMul"))
        return pare_dim_is(pare_value_dim(pare_node_input(node, 0), -1), 1);
    return is_cast(node) || pare_node_has_trait(node, PARE_MOVES_ELEMENTS) ||
           pare_node_has_trait(node, PARE_PLAIN_ARITHMETIC);
}

static size_t count_read_inputs(const pare_node *node)
{
    return is_cast(node) ? 1 : pare_node_input_count(node);
}

static bool reads_rough(const struct conversion *c, const pare_node *node)
{
    for (size_t i = 0; i < count_read_inputs(node); i++) {
        pare_value *input = pare_node_input(node, i);
        if (holds_floats(c, input) && source_fact(c, input)->is_rough)
            return true;
    }
    return false;
}

static bool reads_only_tables(const struct conversion *c, const pare_node *node)
{
    for (size_t i = 0; i < pare_node_input_count(node); i++) {
        pare_value *input = pare_node_input(node, i);
        if (input && !pare_value_constant(input) && !source_fact(c, input)->is_table)
            return false;
    }
    return pare_node_subgraph_count(node) == 0;
}

void trace_roughness(struct conversion *c, const pare_node *node)
{
    bool is_table = reads_only_tables(c, node);
    bool keeps_exact = is_table || is_plain(node);
    bool inherits = reads_rough(c, node);
    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        const pare_value *output = pare_node_output(node, i);
        if (!output || pare_value_constant(output))
            continue;
        struct fact *fact = fact_of(c, output);
        fact->is_table = is_table;
        bool is_from_integers =
            tensor_dtype(c, output) == PARE_FLOAT && fact->origin != ORIGIN_DATA;
        fact->is_rough = inherits || tensor_dtype(c, output) == PARE_FLOAT16 ||
                         (!keeps_exact && !is_from_integers);
    }
}

static bool gives_ids(const struct conversion *c, const pare_node *node)
{
    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        if (pare_node_output(node, i) && fact_of(c, pare_node_output(node, i))->holds_ids)
            return true;
    }
    return false;
}

static void find_ids_of_call(struct conversion *c, const pare_node *call, pare_graph *body)
{
    if (!function_fact_of(c, body)->has_known_ids)
        find_ids(c, body);
    function_fact_of(c, body)->has_known_ids = true;
    for (size_t i = 0; i < pare_node_input_count(call) && i < pare_graph_input_count(body); i++) {
        if (pare_node_input(call, i) && fact_of(c, pare_graph_input(body, i))->holds_ids)
            fact_of(c, pare_node_input(call, i))->holds_ids = true;
    }
}

void find_ids(struct conversion *c, pare_graph *graph)
{
    for (pare_node *node = pare_last_node(graph); node; node = pare_previous_node(node)) {
        for (size_t i = 0; i < pare_node_subgraph_count(node); i++)
            find_ids(c, pare_node_subgraph(node, i));
        if (pare_node_function(node))
            find_ids_of_call(c, node, pare_node_function(node));

        bool passes_ids = pare_node_has_trait(node, PARE_MOVES_ELEMENTS) || is_cast(node) ||
                          node_is_listed(node, "", "Round|Floor|Ceil|Clip|Max|Min|Where");
        if (!casts_to_integer(c, node) && !(passes_ids && gives_ids(c, node)))
            continue;
        for (size_t i = 0; i < count_read_inputs(node); i++) {
            if (holds_floats(c, pare_node_input(node, i)))
                fact_of(c, pare_node_input(node, i))->holds_ids = true;
        }
    }
}

bool is_needed_exact(const struct fact *fact)
{
    return fact->need == NEED_FLOAT || (fact->need == NEED_EXACT && !fact->is_rough);
}

/* Returns whether that is news. */
static bool add_need(struct conversion *c, pare_value *value, enum need need)
{
    if (!holds_floats(c, value) || source_fact(c, value)->need >= need)
        return false;
    source_fact(c, value)->need = need;
    return true;
}

/* The body may have been planned already, and so may what the node reads. */
static void pass_need(struct conversion *c, pare_value *from, pare_value *to)
{
    if (from && is_needed_exact(source_fact(c, from)))
        c->plan_is_stale |= add_need(c, to, source_fact(c, from)->need);
}

/* A Loop's body gives the condition first. */
static void pass_needs(struct conversion *c, const pare_node *node, const pare_graph *body)
{
    bool is_loop = node_is_listed(node, "", "Loop");
    for (size_t i = 0; i < pare_node_output_count(node); i++)
        pass_need(c, pare_node_output(node, i), pare_graph_output(body, i + is_loop));
    for (size_t i = 0; i < pare_graph_input_count(body); i++) {
        pass_need(c, pare_graph_input(body, i), pare_node_input(node, i));
        pass_need(c, pare_graph_input(body, i), carried_into(body, i));
    }
}

static bool has_step(const struct conversion *c, const pare_node *node)
{
    return pare_node_has_trait(node, PARE_STEP) || casts_to_integer(c, node) ||
           node_is_listed(node, "", periodic);
}

static enum need need_of(const struct conversion *c, const pare_node *node)
{
    enum need need = has_step(c, node) && !reads_rough(c, node) ? NEED_EXACT : NEED_NONE;
    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        const struct fact *output =
            pare_node_output(node, i) ? fact_of(c, pare_node_output(node, i)) : NULL;
        if (output && output->need == NEED_FLOAT && is_plain(node))
            return NEED_FLOAT;
        if (output && output->need != NEED_NONE && !output->is_rough)
            need = NEED_EXACT;
    }
    return need;
}

static bool gives_needed_value(const struct conversion *c, const pare_node *node)
{
    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        if (pare_node_output(node, i) && is_needed_exact(fact_of(c, pare_node_output(node, i))))
            return true;
    }
    return false;
}

bool plan_exact_data(struct conversion *c, const pare_node *node)
{
    /* Detectors move the boxes of each class apart by thousands, so that none overlap. */
    if (node_is_listed(node, "", "NonMaxSuppression"))
        add_need(c, pare_node_input(node, 0), NEED_FLOAT);
    if (node_is_listed(node, "", "Resize|Upsample") && pare_operand_value(node, "scales"))
        add_need(c, pare_operand_value(node, "scales"), NEED_EXACT);

    if (pare_node_function(node) || is_followed_control_flow(node)) {
        if (pare_node_function(node))
            pass_needs(c, node, pare_node_function(node));
        for (size_t i = 0; i < pare_node_subgraph_count(node); i++)
            pass_needs(c, node, pare_node_subgraph(node, i));
        return gives_needed_value(c, node);
    }

    enum need need = need_of(c, node);
    for (size_t i = 0; i < count_read_inputs(node); i++)
        add_need(c, pare_node_input(node, i), need);
    return need != NEED_NONE;
}
