/* What is known of a value: keeping it, within the scope where it has a meaning. */
#include "operator/facts.h"

#include <string.h>

void mark_stale(pare_node *node)
{
    for (; node; node = node->graph->owner) {
        node->is_stale = true;
        node->graph->may_have_stale_nodes = true;
    }
}

/* A dim that has no meaning at this depth is unknown. */
static pare_dim confine(pare_dim dim, int depth)
{
    return dim_depth(dim) <= depth ? dim : pare_dim_unknown();
}

static bool needs_no_confining(const pare_type *type, int depth)
{
    for (int axis = 0; axis < type->rank; axis++) {
        if (!dim_is_size_at(type->dims[axis], depth))
            return false;
    }
    return !type->element;
}

/* With `owner`, each unknown dim becomes that value's own symbol. */
static const pare_type *confine_type(pare_model *model, const pare_type *type, int depth,
                                     const pare_value *owner)
{
    if (!type || needs_no_confining(type, depth))
        return type;

    pare_dim dims[PARE_MAX_RANK];
    pare_type confined = *type;
    confined.element = confine_type(model, type->element, depth, NULL);
    confined.dims = dims;
    bool is_same = confined.element == type->element;
    for (int axis = 0; axis < type->rank; axis++) {
        int64_t size;
        bool is_negative = pare_dim_is_constant(type->dims[axis], &size) && size < 0;
        dims[axis] = is_negative ? pare_dim_unknown() : confine(type->dims[axis], depth);
        if (owner && !pare_dim_is_known(dims[axis]))
            dims[axis] = dim_of_axis(model->dims, owner->id, axis, depth);
        is_same &= dim_identical(dims[axis], type->dims[axis]);
    }
    return is_same ? type : type_intern(model, &confined);
}

static const struct contents *confine_contents(const pare_value *value, const struct facts *facts)
{
    const struct contents *old = value->contents;
    if (!facts->contents)
        return NULL;

    pare_dim items[PARE_MAX_CONTENTS];
    bool is_same = old && (size_t)old->count == facts->count;
    for (size_t i = 0; i < facts->count; i++) {
        items[i] = confine(facts->contents[i], value->graph->depth);
        is_same = is_same && dim_identical(items[i], old->items[i]);
    }
    if (is_same)
        return old;

    size_t size = facts->count * sizeof *items;
    struct contents *contents = arena_alloc(&value->graph->model->arena, sizeof *contents + size);
    if (contents) {
        contents->count = (int)facts->count;
        memcpy(contents->items, items, size);
    }
    return contents;
}

void store_facts(pare_value *value, const struct facts *facts)
{
    pare_graph *graph = value->graph;
    const pare_type *type = confine_type(graph->model, facts->type, graph->depth, value);
    const struct contents *contents = confine_contents(value, facts);
    bool is_same = type == value->type && contents == value->contents &&
                   facts->constant == value->computed && facts->is_unproved == value->is_unproved;
    /* A sequence's type does not hold its length, which rules read from the nodes that made it. */
    if (is_same && pare_type_kind(type) != PARE_KIND_SEQUENCE)
        return;

    value->type = type;
    value->contents = contents;
    value->computed = facts->constant;
    value->is_unproved = facts->is_unproved;
    for (const pare_use *use = value->uses; use; use = use->next)
        mark_stale(use->node ? use->node : graph->owner);
}

void store_type(pare_value *value, const pare_type *type)
{
    store_facts(value, &(struct facts){.type = type});
}

struct facts facts_of(const pare_value *value)
{
    const struct contents *contents = value ? value->contents : NULL;
    return (struct facts){
        .type = pare_value_type(value),
        .constant = pare_value_constant(value),
        .contents = contents ? contents->items : NULL,
        .count = contents ? (size_t)contents->count : 0,
        .is_unproved = value && value->is_unproved,
    };
}

bool reads_unproved(const pare_node *node)
{
    for (size_t i = 0; i < node->input_count; i++) {
        if (node->inputs[i].value && node->inputs[i].value->is_unproved)
            return true;
    }
    return false;
}

/* The type with only its constant dims, or with none and no rank. */
static const pare_type *weaken(pare_model *model, const pare_type *type, bool keeps_constants)
{
    if (!type)
        return NULL;

    pare_dim dims[PARE_MAX_RANK];
    pare_type weaker = *type;
    weaker.element = weaken(model, type->element, keeps_constants);
    weaker.rank = keeps_constants ? type->rank : PARE_UNKNOWN;
    weaker.dims = dims;
    for (int axis = 0; axis < weaker.rank; axis++) {
        bool is_constant = pare_dim_is_constant(type->dims[axis], NULL);
        dims[axis] = is_constant ? type->dims[axis] : pare_dim_unknown();
    }
    return type_intern(model, &weaker);
}

/* A function may be called with any types, and runtimes do not hold it to its `value_info`. */
const pare_type *credible_declaration(const pare_value *value)
{
    return value->graph->function ? NULL : value->declared;
}

const pare_type *declared_element_type(const pare_value *value)
{
    return weaken(value->graph->model, credible_declaration(value), false);
}

/* The shape that the trait promises, for an operator that has no shape rule; else NULL. */
static const pare_type *elementwise_type(pare_model *model, const pare_value *output)
{
    const pare_node *node = output->producer;
    if (!pare_node_has_trait(node, PARE_ELEMENTWISE) || !pare_node_input(node, 0))
        return NULL;

    int rank = 0;
    pare_dim dims[PARE_MAX_RANK]; /* the last `rank` of them */
    for (size_t i = 0; i < node->input_count; i++) {
        const pare_value *input = node->inputs[i].value;
        int own_rank = input ? pare_value_rank(input) : 0;
        if (own_rank < 0)
            return NULL;
        for (; rank < own_rank; rank++)
            dims[PARE_MAX_RANK - 1 - rank] = pare_dim_of(1);
        for (int axis = 0; axis < own_rank; axis++) {
            pare_dim *dim = &dims[PARE_MAX_RANK - own_rank + axis];
            *dim = pare_dim_broadcast(*dim, pare_value_dim(input, axis));
        }
    }
    pare_dtype dtype = pare_type_dtype(credible_declaration(output));
    return pare_tensor_type(model, dtype, rank, dims + PARE_MAX_RANK - rank);
}

/* In a subgraph, a dim's name may stand for another size in each run, and in a
 * sequence for another in each element. */
const pare_type *trusted_declaration(const struct inferrer *inferrer, const pare_value *value)
{
    const pare_type *declared = credible_declaration(value);
    const pare_type *promised = elementwise_type(inferrer->model, value);
    if (promised && pare_type_rank(declared) < 0)
        return promised;

    bool trusts_names = value->graph == inferrer->model->graph && !inferrer->distinct_dims &&
                        !pare_type_element(declared);
    return trusts_names ? declared : weaken(inferrer->model, declared, true);
}

/* True the first time that it is asked about a name. */
static bool take_name(pare_model *model, struct table *taken, const char *name)
{
    uint64_t hash = hash_text(0, name);
    if (table_find(taken, hash, table_same_text, name))
        return false;
    if (!table_add(taken, hash, (void *)name))
        model_no_memory(model);
    return true;
}

/* A name that is not trusted still serves as the symbol of the first axis that bears it. */
static struct facts input_facts(const struct inferrer *inferrer, const pare_value *input,
                                struct table *taken)
{
    pare_model *model = inferrer->model;
    struct facts facts = {.type = trusted_declaration(inferrer, input)};
    if (pare_type_kind(facts.type) != PARE_KIND_TENSOR)
        return facts;

    pare_dim dims[PARE_MAX_RANK];
    for (int axis = 0; axis < facts.type->rank; axis++) {
        pare_dim dim = input->declared->dims[axis];
        const char *name = pare_dim_name(dim);
        bool is_taken = name && !take_name(model, taken, name);
        if (!pare_dim_is_known(dim) || (is_taken && inferrer->distinct_dims))
            dim = dim_of_axis(model->dims, input->id, axis, 0);
        dims[axis] = dim_of_input_axis(dim);
    }
    facts.type = pare_tensor_type(model, facts.type->dtype, facts.type->rank, dims);
    return facts;
}

void store_input_types(const struct inferrer *inferrer)
{
    const pare_graph *graph = inferrer->model->graph;
    struct table taken = {0};
    for (size_t i = 0; i < graph->input_count; i++) {
        if (pare_value_constant(graph->inputs[i]))
            continue;
        struct facts facts = input_facts(inferrer, graph->inputs[i], &taken);
        store_facts(graph->inputs[i], &facts);
    }
    table_free(&taken);
}
