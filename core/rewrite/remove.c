/* Removing nodes, constants and functions that nothing uses any more. */
#include "rewrite/commit.h"

/* The data stays readable until the callback returns. */
static void remove_initializer(pare_match *m, pare_value *value)
{
    graph_remove_initializer(value);
    match_hold_tensor(m, value->initializer);
}

static void remove_if_unused(pare_match *m, pare_value *value)
{
    if (value->use_count == 0 && value->is_initializer && !value->is_input && !value->is_removed)
        remove_initializer(m, value);
}

static void drop_use(pare_match *m, pare_use *use, struct list *nodes)
{
    pare_value *value = use->value;
    use_unlink(use);
    if (!value || value->use_count > 0)
        return;

    if (value->producer)
        match_record(m, nodes, value->producer);
    else
        remove_if_unused(m, value);
}

static void remove_graph(pare_match *m, pare_graph *graph, struct list *nodes);

static void remove_node(pare_match *m, pare_node *node, struct list *nodes)
{
    graph_unlink(node);
    node->is_removed = true;
    m->inferrer->calls_are_stale |= node->opcode->function != NULL;
    for (size_t i = 0; i < node->output_count; i++) {
        if (node->outputs[i])
            node->outputs[i]->is_removed = true;
    }
    for (size_t i = 0; i < node->input_count; i++)
        drop_use(m, &node->inputs[i], nodes);
    for (size_t i = 0; i < node->subgraph_count; i++) {
        pare_graph *subgraph = pare_node_subgraph(node, i);
        if (subgraph->owner == node)
            remove_graph(m, subgraph, nodes);
    }
}

static void remove_graph(pare_match *m, pare_graph *graph, struct list *nodes)
{
    for (size_t i = 0; i < graph->output_count; i++)
        drop_use(m, &graph->outputs[i], nodes);
    graph->output_count = 0;
    while (graph->last)
        remove_node(m, graph->last, nodes);
    while (graph->first_initializer)
        remove_initializer(m, graph->first_initializer);
}

void remove_unused(pare_match *m, struct list *nodes, const struct list *constants)
{
    while (nodes->count > 0) {
        pare_node *node = list_pop(nodes);
        if (!node->is_removed && !pare_node_is_used(node))
            remove_node(m, node, nodes);
    }
    for (size_t i = 0; i < constants->count; i++)
        remove_if_unused(m, constants->items[i]);
}

void remove_functions(pare_match *m, struct list *nodes)
{
    const struct list *removed = &m->changes.removed_functions;
    for (size_t i = 0; i < removed->count; i++) {
        pare_graph *body = removed->items[i];
        body->function->is_removed = true;
        remove_graph(m, body, nodes);
    }
}

static pare_status check_calls(pare_graph *graph, void *m)
{
    for (const pare_node *node = graph->first; node; node = node->next) {
        const pare_graph *callee = node->opcode->function;
        if (callee && callee->function->is_removed)
            return pare_fail(m, "the function \"%s\" was to go, but is still called", callee->name);
    }
    return PARE_OK;
}

void finish_removals(pare_match *m)
{
    const struct changes *changes = &m->changes;
    for (size_t i = 0; i < changes->superseded.count; i++) {
        const pare_node *node = changes->superseded.items[i];
        if (!node->is_removed)
            pare_fail(m, "node \"%s\" was to go, but is still used", pare_node_label(node));
    }
    for (size_t i = 0; i < changes->removed_initializers.count; i++) {
        const pare_value *value = changes->removed_initializers.items[i];
        if (!value->is_removed)
            pare_fail(m, "\"%s\" was to go, but is still used, or is an input", value->name);
    }
    if (changes->removed_functions.count > 0) {
        pare_walk_model(m->model, check_calls, m);
        model_purge_functions(m->model);
    }
}
