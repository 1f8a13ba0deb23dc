#include "fold/loadable/beliefs.h"

/* The proved type, with the rank and the constant dims that `claim` adds on any axis but `skipped`.
 * A claim that is proved wrong adds nothing. */
static const pare_type *with_claim(pare_match *m, const pare_type *proved, const pare_type *claim,
                                   int64_t skipped)
{
    int rank = pare_type_rank(claim);
    bool has_rank = pare_type_rank(proved) >= 0;
    if (claim == proved || rank < 0 || pare_type_kind(proved) != PARE_KIND_TENSOR ||
        (has_rank && pare_type_rank(proved) != rank))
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

const pare_type *fixed_part(pare_match *m, const pare_type *type)
{
    const pare_type *bare =
        pare_tensor_type(pare_match_model(m), pare_type_dtype(type), PARE_UNKNOWN, NULL);
    return with_claim(m, bare, type, PARE_UNKNOWN);
}

static const pare_type *with_stored_shape(pare_match *m, const pare_value *value)
{
    return with_claim(m, pare_value_type(value), pare_value_declared_type(value), PARE_UNKNOWN);
}

const pare_type *belief_in_model_output(pare_match *m, const pare_value *value)
{
    bool is_read_output = pare_value_is_output(value) && pare_value_use_count(value) > 1;
    if (!is_read_output || !pare_value_producer(value) || pare_graph_owner(pare_value_graph(value)))
        return pare_value_type(value);
    return with_stored_shape(m, value);
}

/* What the body of a loop declares must stay: it shapes the results of no iteration. */
const pare_type *belief_in_branch_output(pare_match *m, const pare_value *value)
{
    if (!pare_value_is_output(value) ||
        !pare_node_is(pare_graph_owner(pare_value_graph(value)), "If"))
        return pare_value_type(value);
    return with_stored_shape(m, value);
}

const pare_type *belief_in_concat(pare_match *m, const pare_value *value)
{
    const pare_node *concat = pare_value_producer(value);
    const pare_type *type = pare_value_type(value);
    int rank = pare_type_rank(type);
    if (!pare_node_is(concat, "Concat") || rank < 2)
        return type;

    int64_t axis = pare_node_int(concat, "axis", 1);
    for (size_t i = 0; i < pare_node_input_count(concat); i++) {
        const pare_type *operand = pare_value_type(pare_node_input(concat, i));
        type = with_claim(m, type, operand, axis < 0 ? axis + rank : axis);
    }
    return type;
}

struct search {
    pare_match *m;
    belief_fn *belief;
    struct value_list overstated;
};

static pare_status find_overstated(pare_graph *graph, void *data)
{
    struct search *search = data;
    for (const pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        for (size_t i = 0; i < pare_node_output_count(node); i++) {
            pare_value *value = pare_node_output(node, i);
            if (value && search->belief(search->m, value) != pare_value_type(value))
                value_list_add(search->m, &search->overstated, value);
        }
    }
    return PARE_OK;
}

struct value_list find_harmful(pare_match *m, pare_graph *graph, belief_fn *belief)
{
    struct search search = {.m = m, .belief = belief};
    pare_walk_graph(graph, find_overstated, &search);
    struct value_list values = search.overstated;
    const struct value_list none = {0};
    const pare_type **types = values.count ? pare_scratch(m, values.count, sizeof *types) : NULL;
    if (!types)
        return none;

    for (size_t i = 0; i < values.count; i++)
        types[i] = belief(m, values.items[i]);
    return pare_types_would_fail(m, values.items, types, values.count) ? values : none;
}
