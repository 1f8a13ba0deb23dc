#include "fold/loadable/beliefs.h"

#include "fold/loadable/needed.h"
#include "support/axes/breach.h"

/* The proved type, with the rank and the constant dims that `claim` adds on any axis but `skipped`.
 * A claim that is proved wrong adds nothing. */
static const pare_type *with_claim(pare_match *m, const pare_type *proved, const pare_type *claim,
                                   int64_t skipped)
{
    int rank = pare_type_rank(claim);
    bool has_rank = pare_type_rank(proved) >= 0;
    if (claim == proved || rank < 0 || (has_rank && pare_type_rank(proved) != rank))
        return proved;

    pare_dim dims[PARE_MAX_RANK];
    for (int i = 0; i < rank; i++) {
        pare_dim claimed = pare_type_dims(claim)[i];
        dims[i] = has_rank ? pare_type_dims(proved)[i] : pare_dim_unknown();
        if (i != skipped && pare_dim_is_constant(claimed, NULL) &&
            !pare_dim_is_constant(dims[i], NULL))
            dims[i] = claimed;
    }
    return pare_tensor_type(pare_match_model(m), pare_type_dtype(proved), rank, dims);
}

const pare_type *proved_part(pare_match *m, const pare_value *value)
{
    pare_dtype dtype = pare_type_dtype(pare_value_declared_type(value));
    const pare_type *bare = pare_tensor_type(pare_match_model(m), dtype, PARE_UNKNOWN, NULL);
    return with_claim(m, bare, pare_value_type(value), PARE_UNKNOWN);
}

static const pare_type *with_stored_shape(pare_match *m, const pare_value *value)
{
    return with_claim(m, pare_value_type(value), pare_value_declared_type(value), PARE_UNKNOWN);
}

static const pare_type *believed_of_concat(pare_match *m, const pare_node *concat)
{
    const pare_type *type = pare_value_type(pare_node_output(concat, 0));
    int rank = pare_type_rank(type);
    int64_t axis = pare_node_int(concat, "axis", 1);
    for (size_t i = 0; rank > 1 && i < pare_node_input_count(concat); i++) {
        const pare_type *operand = pare_value_type(pare_node_input(concat, i));
        type = with_claim(m, type, operand, axis < 0 ? axis + rank : axis);
    }
    return type;
}

/* What a Loop stacks in this output, as if it ran at least once. */
static const pare_type *believed_of_stack(pare_match *m, const pare_node *loop, size_t output)
{
    const pare_type *proved = pare_value_type(pare_node_output(loop, output));
    const pare_type *item =
        with_stored_shape(m, pare_graph_output(pare_node_body(loop, "body"), output + 1));
    int rank = pare_type_rank(item);
    if (rank < 0 || rank == PARE_MAX_RANK)
        return proved;

    pare_dim dims[PARE_MAX_RANK] = {pare_dim_unknown()};
    for (int i = 0; i < rank; i++)
        dims[i + 1] = pare_type_dims(item)[i];
    const pare_type *stack = pare_tensor_type(pare_match_model(m), PARE_UNDEFINED, rank + 1, dims);
    return with_claim(m, proved, stack, PARE_UNKNOWN);
}

/* A value, and the type that it is believed to have. */
struct belief {
    pare_value *value;
    const pare_type *type;
    struct belief *earlier;
};

struct beliefs {
    pare_match *m;
    struct belief *last;
    size_t count;
};

static void believe(struct beliefs *beliefs, pare_value *value, const pare_type *type)
{
    if (type == pare_value_type(value))
        return;
    struct belief *belief = pare_scratch(beliefs->m, 1, sizeof *belief);
    if (!belief)
        return;
    *belief = (struct belief){value, type, beliefs->last};
    beliefs->last = belief;
    beliefs->count++;
}

static struct value_list values_if_harmful(const struct beliefs *beliefs)
{
    pare_match *m = beliefs->m;
    const struct value_list none = {0};
    const pare_type **types = beliefs->last ? pare_scratch(m, beliefs->count, sizeof *types) : NULL;
    if (!types)
        return none;

    struct map needed = find_needed_shapes(m);
    struct value_list values = {0};
    for (const struct belief *belief = beliefs->last; belief; belief = belief->earlier) {
        if (map_has_pointer(&needed, belief->value))
            continue;
        types[values.count] = belief->type;
        value_list_add(m, &values, belief->value);
    }
    bool is_harmful =
        values.count > 0 &&
        pare_types_would_fail(m, values.items, types, values.count, breaks_specification, NULL);
    return is_harmful ? values : none;
}

struct value_list harmful_model_outputs(pare_match *m, pare_graph *graph)
{
    struct beliefs beliefs = {.m = m};
    for (size_t i = 0; i < pare_graph_output_count(graph); i++) {
        pare_value *output = pare_graph_output(graph, i);
        if (pare_value_producer(output) && pare_value_use_count(output) > 1)
            believe(&beliefs, output, with_stored_shape(m, output));
    }
    return values_if_harmful(&beliefs);
}

/* Two declarations must stay. Those of a loop's outputs shape its results after no iteration, and
 * those of a Loop's first two inputs tell a runtime whether to pass scalars or lists. */
static void collect_ports(struct beliefs *beliefs, const pare_graph *body)
{
    const pare_node *owner = pare_graph_owner(body);
    if (!pare_node_is_inferred(owner))
        return;

    for (size_t i = 0; pare_node_is(owner, "If") && i < pare_graph_output_count(body); i++) {
        pare_value *output = pare_graph_output(body, i);
        believe(beliefs, output, with_stored_shape(beliefs->m, output));
    }
    for (size_t i = pare_node_is(owner, "Loop") ? 2 : 0; i < pare_graph_input_count(body); i++) {
        pare_value *input = pare_graph_input(body, i);
        if (!pare_value_is_output(input))
            believe(beliefs, input, with_stored_shape(beliefs->m, input));
    }
}

static pare_status collect_inner_values(pare_graph *graph, void *data)
{
    struct beliefs *beliefs = data;
    if (pare_graph_is_sealed(graph))
        return PARE_OK;

    collect_ports(beliefs, graph);
    for (const pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        for (size_t i = 0; i < pare_node_output_count(node); i++) {
            pare_value *value = pare_node_output(node, i);
            if (!pare_value_is_output(value) && pare_node_is_inferred(node))
                believe(beliefs, value, with_stored_shape(beliefs->m, value));
        }
    }
    return PARE_OK;
}

struct value_list harmful_inner_values(pare_match *m, pare_graph *graph)
{
    struct beliefs beliefs = {.m = m};
    pare_walk_model(pare_graph_model(graph), collect_inner_values, &beliefs);
    return values_if_harmful(&beliefs);
}

static void collect_stacks(struct beliefs *beliefs, const pare_node *loop)
{
    for (size_t i = 0; i < pare_node_output_count(loop); i++) {
        bool is_carried = i + 2 < pare_node_input_count(loop);
        if (!is_carried && pare_value_use_count(pare_node_output(loop, i)) > 0)
            believe(beliefs, pare_node_output(loop, i), believed_of_stack(beliefs->m, loop, i));
    }
}

static pare_status collect_results(pare_graph *graph, void *data)
{
    struct beliefs *beliefs = data;
    for (const pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        if (pare_node_is(node, "Concat"))
            believe(beliefs, pare_node_output(node, 0), believed_of_concat(beliefs->m, node));
        else if (pare_node_is(node, "Loop"))
            collect_stacks(beliefs, node);
    }
    return PARE_OK;
}

struct value_list harmful_results(pare_match *m, pare_graph *graph)
{
    struct beliefs beliefs = {.m = m};
    pare_walk_graph(graph, collect_results, &beliefs);
    return values_if_harmful(&beliefs);
}
