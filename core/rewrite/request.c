/* Recording what a rewrite asks for beyond its drafts: replacements, removals, names, types,
 * inputs, outputs and opsets. apply.c carries them out. */
#include "rewrite/transaction.h"

static bool require(pare_match *m, const void *handle, const char *function)
{
    if (!handle && !m->changes.obstacle)
        pare_fail(m, "%s was given NULL", function);
    return handle != NULL;
}

/* In a file, the empty name stands for an operand that is left out. */
static const char *value_name(pare_match *m, const char *name)
{
    if (!*name)
        pare_fail(m, "a value cannot have an empty name");
    return arena_text(&m->model->arena, name);
}

static void record_copy(pare_match *m, struct list *list, const void *item, size_t size)
{
    match_record(m, list, arena_copy(&m->pending, item, size));
}

void pare_replace(pare_match *m, pare_value *old, pare_value *replacement)
{
    /* A malformed node may lack an output or an operand that a pass takes for granted. */
    if (!old || !replacement) {
        match_obstruct(m, "a value to replace, or its replacement, is missing");
        return;
    }
    if (old != replacement && (old->successor || match_record(m, &m->changes.replaced, old)))
        old->successor = replacement;
}

void pare_remove_node(pare_match *m, pare_node *node)
{
    if (require(m, node, __func__) && !node->is_removed)
        match_record(m, &m->changes.superseded, node);
}

void pare_remove_initializer(pare_match *m, pare_value *value)
{
    if (require(m, value, __func__))
        match_record(m, &m->changes.removed_initializers, value);
}

void pare_remove_function(pare_match *m, pare_graph *function)
{
    if (require(m, function ? function->function : NULL, __func__))
        match_record(m, &m->changes.removed_functions, function);
}

void pare_rename_value(pare_match *m, pare_value *value, const char *name)
{
    struct relabeling rename = {.value = value, .name = value_name(m, name)};
    if (require(m, value, __func__))
        record_copy(m, &m->changes.renames, &rename, sizeof rename);
}

void pare_rename_node(pare_match *m, pare_node *node, const char *name)
{
    struct relabeling rename = {.node = node, .name = arena_text(&m->model->arena, name)};
    if (require(m, node, __func__))
        record_copy(m, &m->changes.renames, &rename, sizeof rename);
}

void pare_declare(pare_match *m, pare_value *value, const pare_type *type)
{
    if (!require(m, value, __func__))
        return;

    if (value->is_draft) {
        value->declared = type;
        value->redeclared = true;
    } else {
        struct relabeling declaration = {.value = value, .type = type};
        record_copy(m, &m->changes.declarations, &declaration, sizeof declaration);
    }
}

pare_value *pare_new_input(pare_match *m, const char *name, const pare_type *type,
                           const pare_tensor *fallback)
{
    pare_value *value = value_new(m->graph, value_name(m, name));
    if (!match_record(m, &m->changes.new_values, value))
        return NULL;

    tensor_retain(fallback);
    value->initializer = fallback;
    value->declared = type;
    value->redeclared = true;
    value->is_input = true;
    value->is_draft = true;
    value->name_is_new = true;
    return value;
}

static void record_ports(pare_match *m, struct list *lists, pare_graph *graph,
                         pare_value *const *values, size_t count)
{
    struct port_list ports = {graph, match_alloc(m, count, sizeof(pare_value *)), count};
    if (!ports.values || !require(m, graph, "a list of inputs or outputs"))
        return;

    for (size_t i = 0; i < count; i++) {
        if (!require(m, values[i], "a list of inputs or outputs"))
            return;
        ports.values[i] = values[i];
    }
    record_copy(m, lists, &ports, sizeof ports);
}

void pare_set_graph_inputs(pare_match *m, pare_graph *graph, pare_value *const *values,
                           size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (values[i] && values[i]->is_draft && values[i]->is_input)
            values[i]->graph = graph;
    }
    record_ports(m, &m->changes.input_lists, graph, values, count);
}

void pare_set_graph_outputs(pare_match *m, pare_graph *graph, pare_value *const *values,
                            size_t count)
{
    record_ports(m, &m->changes.output_lists, graph, values, count);
}

void pare_set_opset(pare_match *m, const char *domain, int version)
{
    struct opset opset = {arena_text(&m->pending, canonical_domain(domain)), version, NULL};
    if (opset.domain)
        record_copy(m, &m->changes.opsets, &opset, sizeof opset);
}

void pare_require_ir_version(pare_match *m, int64_t version)
{
    if (version > m->model->ir_version && version > m->changes.ir_version)
        m->changes.ir_version = version;
}

void pare_lower_ir_version(pare_match *m, int64_t version)
{
    m->changes.lowered_ir_version = version;
}

void pare_redefine_model(pare_match *m)
{
    m->changes.redefines_model = true;
}
