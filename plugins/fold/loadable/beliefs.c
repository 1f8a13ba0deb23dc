#include "fold/loadable/beliefs.h"

#include "support/graph/breach.h"
#include "support/graph/walk.h"

#include <string.h>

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

size_t output_index(const pare_value *value)
{
    size_t index = 0;
    while (pare_node_output(pare_value_producer(value), index) != value)
        index++;
    return index;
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

/* Two declarations must stay. Those of a loop's outputs shape its results after no iteration, and
 * those of a Loop's first two inputs tell a runtime whether to pass scalars or lists. */
const pare_type *belief_in_body_port(pare_match *m, const pare_value *value)
{
    const pare_graph *body = pare_value_graph(value);
    const pare_node *owner = pare_graph_owner(body);
    bool is_counter = pare_node_is(owner, "Loop") &&
                      (value == pare_graph_input(body, 0) || value == pare_graph_input(body, 1));
    bool may_change = pare_node_is(owner, "If") ? pare_value_is_output(value)
                                                : pare_value_is_input(value) &&
                                                      !pare_value_is_output(value) && !is_counter;
    return may_change && pare_node_is_inferred(owner) ? with_stored_shape(m, value)
                                                      : pare_value_type(value);
}

static const pare_type *belief_in_concat(pare_match *m, const pare_node *concat)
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

/* As if the Loop ran at least once. */
static const pare_type *belief_in_stack(pare_match *m, const pare_node *loop,
                                        const pare_value *value)
{
    size_t index = output_index(value);
    const pare_value *item = pare_graph_output(pare_node_body(loop, "body"), index + 1);
    const pare_type *item_type = with_stored_shape(m, item);
    int rank = pare_type_rank(item_type);
    if (index + 2 < pare_node_input_count(loop) || rank < 0 || rank == PARE_MAX_RANK)
        return pare_value_type(value);

    pare_dim dims[PARE_MAX_RANK] = {pare_dim_unknown()};
    memcpy(dims + 1, pare_type_dims(item_type), (size_t)rank * sizeof *dims);
    const pare_type *stack = pare_tensor_type(pare_match_model(m), PARE_UNDEFINED, rank + 1, dims);
    return with_claim(m, pare_value_type(value), stack, PARE_UNKNOWN);
}

const pare_type *belief_in_result(pare_match *m, const pare_value *value)
{
    const pare_node *producer = pare_value_producer(value);
    if (pare_node_is(producer, "Concat"))
        return belief_in_concat(m, producer);
    if (pare_node_is(producer, "Loop"))
        return belief_in_stack(m, producer, value);
    return pare_value_type(value);
}

struct search {
    pare_match *m;
    belief_fn *belief;
    struct value_list overstated;
};

static void add_if_overstated(pare_value *value, void *data)
{
    struct search *search = data;
    if (search->belief(search->m, value) != pare_value_type(value))
        value_list_add(search->m, &search->overstated, value);
}

static pare_status find_overstated(pare_graph *graph, void *search)
{
    walk_values(graph, add_if_overstated, search);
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
    bool is_harmful =
        pare_types_would_fail(m, values.items, types, values.count, breaks_specification, NULL);
    return is_harmful ? values : none;
}
