/* The type of each value. Inference leaves open what a function's body gets from its callers,
 * so here the types that all calls agree on are carried through the body. */
#include "edit/dtype/conversion.h"
#include "support/graph/operator-list.h"
#include "support/graph/walk.h"

struct fact *fact_of(const struct conversion *c, const pare_value *value)
{
    return &c->facts[pare_value_id(value)];
}

static const pare_type *type_of(const struct conversion *c, const pare_value *value)
{
    return value ? fact_of(c, value)->type : NULL;
}

pare_dtype tensor_dtype(const struct conversion *c, const pare_value *value)
{
    const pare_type *type = type_of(c, value);
    return pare_type_kind(type) == PARE_KIND_TENSOR ? pare_type_dtype(type) : PARE_UNDEFINED;
}

static bool is_container(const pare_type *type)
{
    return pare_type_kind(type) == PARE_KIND_SEQUENCE || pare_type_kind(type) == PARE_KIND_OPTIONAL;
}

bool is_float_container(const struct conversion *c, const pare_value *value)
{
    const pare_type *type = type_of(c, value);
    if (!is_container(type))
        return false;
    while (is_container(type))
        type = pare_type_element(type);
    return pare_type_kind(type) == PARE_KIND_TENSOR && pare_type_dtype(type) == c->from;
}

static bool is_body(const void *function, const void *body)
{
    return ((const struct function_fact *)function)->body == body;
}

static uint64_t hash_body(const pare_graph *body)
{
    return map_hash_number(0, (uintptr_t)body);
}

struct function_fact *function_fact_of(const struct conversion *c, const pare_graph *body)
{
    return map_find(&c->functions, hash_body(body), is_body, body);
}

static bool is_unknown(const struct conversion *c, const pare_value *value)
{
    return value && !type_of(c, value);
}

static bool outputs_are_known(const struct conversion *c, const pare_graph *graph)
{
    for (size_t i = 0; i < pare_graph_output_count(graph); i++) {
        if (is_unknown(c, pare_graph_output(graph, i)))
            return false;
    }
    return true;
}

bool node_types_are_known(const struct conversion *c, const pare_node *node)
{
    for (size_t i = 0; i < pare_node_input_count(node); i++) {
        if (is_unknown(c, pare_node_input(node, i)) && !input_is_free(node, i))
            return false;
    }
    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        if (is_unknown(c, pare_node_output(node, i)))
            return false;
    }
    for (size_t i = 0; i < pare_node_subgraph_count(node); i++) {
        if (!outputs_are_known(c, pare_node_subgraph(node, i)))
            return false;
    }
    return true;
}

/* NULL unless the type is known down to its elements. */
static const pare_type *without_dims(pare_model *model, const pare_type *type)
{
    if (!is_container(type)) {
        if (pare_type_dtype(type) == PARE_UNDEFINED)
            return NULL;
        if (pare_type_kind(type) != PARE_KIND_TENSOR)
            return type;
        return pare_tensor_type(model, pare_type_dtype(type), PARE_UNKNOWN, NULL);
    }
    const pare_type *element = without_dims(model, pare_type_element(type));
    if (!element)
        return NULL;
    return pare_type_kind(type) == PARE_KIND_SEQUENCE ? pare_sequence_type(model, element)
                                                      : pare_optional_type(model, element);
}

static void take_inferred_type(pare_value *value, void *data)
{
    struct conversion *c = data;
    fact_of(c, value)->type = without_dims(pare_match_model(c->m), pare_value_type(value));
}

static void fill_in(struct conversion *c, const pare_value *value, const pare_value *like)
{
    if (is_unknown(c, value))
        fact_of(c, value)->type = type_of(c, like);
}

/* These return true when they find a generic function; what was resolved in it is then void. */
static bool resolve_graph(struct conversion *c, const pare_graph *graph);

static bool resolve_function(struct conversion *c, struct function_fact *function,
                             const pare_node *call)
{
    function->is_resolved = true;
    function->is_generic |= !call;
    walk_values(function->body, take_inferred_type, c);
    for (size_t i = 0; !function->is_generic && i < pare_graph_input_count(function->body); i++)
        fact_of(c, pare_graph_input(function->body, i))->type =
            type_of(c, pare_node_input(call, i));
    return resolve_graph(c, function->body);
}

static bool resolve_call(struct conversion *c, const pare_node *call)
{
    struct function_fact *function = function_fact_of(c, pare_node_function(call));
    function->is_fixed |= pare_graph_is_sealed(pare_node_graph(call));
    bool is_void = !function->is_resolved && resolve_function(c, function, call);

    for (size_t i = 0; !function->is_generic && i < pare_graph_input_count(function->body); i++) {
        const pare_value *given = pare_node_input(call, i);
        if (is_unknown(c, given) ||
            type_of(c, given) != type_of(c, pare_graph_input(function->body, i)))
            is_void = function->is_generic = true;
    }
    for (size_t i = 0; i < pare_node_output_count(call); i++)
        fill_in(c, pare_node_output(call, i), pare_graph_output(function->body, i));
    return is_void;
}

static bool resolve_subgraph(struct conversion *c, const pare_node *node, const pare_graph *body)
{
    bool is_plain = node_is_listed(node, "", "If|Loop") ||
                    (node_is_listed(node, "", "Scan") && pare_node_opset(node) > 8);
    walk_values(body, take_inferred_type, c);
    for (size_t i = 0; is_plain && i < pare_graph_input_count(body); i++)
        fill_in(c, pare_graph_input(body, i), pare_node_input(node, i));

    bool is_void = resolve_graph(c, body);
    size_t condition_count = node_is_listed(node, "", "Loop");
    for (size_t i = 0; is_plain && i < pare_node_output_count(node); i++)
        fill_in(c, pare_node_output(node, i), pare_graph_output(body, i + condition_count));
    return is_void;
}

static bool resolve_graph(struct conversion *c, const pare_graph *graph)
{
    bool is_void = false;
    for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        for (size_t i = 0; i < pare_node_subgraph_count(node); i++)
            is_void |= resolve_subgraph(c, node, pare_node_subgraph(node, i));
        if (pare_node_function(node))
            is_void |= resolve_call(c, node);
        if (pare_node_function(node) || pare_node_subgraph_count(node))
            continue;
        for (size_t i = 0; i < pare_node_output_count(node); i++) {
            if (is_unknown(c, pare_node_output(node, i)))
                fill_in(c, pare_node_output(node, i), input_like_output(node, i));
        }
    }
    return is_void;
}

static bool resolve_model(struct conversion *c, struct function_fact *functions, size_t count)
{
    const pare_graph *graph = pare_model_graph(pare_match_model(c->m));
    for (size_t i = 0; i < count; i++)
        functions[i].is_resolved = false;

    walk_values(graph, take_inferred_type, c);
    bool is_void = resolve_graph(c, graph);
    for (size_t i = 0; i < count; i++) {
        if (!functions[i].is_resolved)
            is_void |= resolve_function(c, &functions[i], NULL);
    }
    return is_void;
}

bool resolve_types(struct conversion *c)
{
    pare_model *model = pare_match_model(c->m);
    size_t count = pare_model_function_count(model);
    struct function_fact *functions = pare_scratch(c->m, count + 1, sizeof *functions);
    c->facts = pare_scratch(c->m, pare_model_value_limit(model) + 1, sizeof *c->facts);
    if (!functions || !c->facts)
        return false;

    for (size_t i = 0; i < count; i++) {
        functions[i].body = pare_model_function(model, i);
        map_add(c->m, &c->functions, hash_body(functions[i].body), &functions[i]);
    }
    if (c->functions.count != count)
        return false;

    /* Each round but the last finds another generic function. */
    while (resolve_model(c, functions, count))
        continue;
    for (size_t i = 0; i < count; i++)
        functions[i].is_fixed |= functions[i].is_generic ||
                                 pare_graph_is_sealed(functions[i].body) ||
                                 !outputs_are_known(c, functions[i].body);
    return true;
}
