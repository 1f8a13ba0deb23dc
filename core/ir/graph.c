/* Graphs: their inputs, outputs and initializers, and walks through their subgraphs. */
#include "ir/ir.h"

#include <string.h>

pare_graph *graph_new(pare_model *model, const char *name)
{
    pare_graph *graph = arena_alloc(&model->arena, sizeof *graph);
    if (!graph)
        return NULL;

    graph->model = model;
    graph->name = name ? name : "";
    return graph;
}

pare_graph *graph_top(const pare_graph *graph)
{
    while (graph->owner)
        graph = graph->owner->graph;
    return (pare_graph *)graph;
}

bool graph_encloses(const pare_graph *outer, const pare_graph *inner)
{
    while (inner != outer && inner->owner)
        inner = inner->owner->graph;
    return inner == outer;
}

struct list *graph_opsets(const pare_graph *graph)
{
    struct function *function = graph_top(graph)->function;
    return function ? &function->opsets : &graph->model->opsets;
}

bool graph_set_inputs(pare_graph *graph, pare_value *const *values, size_t count)
{
    pare_value **inputs = arena_copy(&graph->model->arena, values, count * sizeof(pare_value *));
    if (!inputs)
        return false;

    for (size_t i = 0; i < graph->input_count; i++)
        graph->inputs[i]->is_input = false;
    for (size_t i = 0; i < count; i++)
        inputs[i]->is_input = true;
    graph->inputs = inputs;
    graph->input_count = count;
    return true;
}

bool graph_set_outputs(pare_graph *graph, pare_value *const *values, size_t count)
{
    pare_use *outputs = arena_array(&graph->model->arena, count, sizeof *outputs);
    if (!outputs)
        return false;

    for (size_t i = 0; i < graph->output_count; i++)
        use_unlink(&graph->outputs[i]);
    for (size_t i = 0; i < count; i++) {
        outputs[i].index = i;
        use_link(&outputs[i], values[i]);
    }
    graph->outputs = outputs;
    graph->output_count = count;
    return true;
}

void graph_add_initializer(pare_graph *graph, pare_value *value, const pare_tensor *tensor)
{
    value->initializer = tensor;
    value->is_initializer = true;
    value->next_initializer = NULL;
    value->previous_initializer = graph->last_initializer;
    if (graph->last_initializer)
        graph->last_initializer->next_initializer = value;
    else
        graph->first_initializer = value;
    graph->last_initializer = value;
}

/* The value keeps its links, so that a loop can go on from it, and its tensor. */
void graph_remove_initializer(pare_value *value)
{
    pare_graph *graph = value->graph;
    if (value->previous_initializer)
        value->previous_initializer->next_initializer = value->next_initializer;
    else
        graph->first_initializer = value->next_initializer;
    if (value->next_initializer)
        value->next_initializer->previous_initializer = value->previous_initializer;
    else
        graph->last_initializer = value->previous_initializer;
    value->is_removed = true;
}

pare_status pare_walk_graph(pare_graph *graph, pare_walk_fn *visit, void *data)
{
    if (!graph)
        return PARE_OK;

    pare_status status = visit(graph, data);
    if (!graph->may_have_subgraphs)
        return status;

    for (pare_node *node = graph->first; node && status == PARE_OK; node = pare_next_node(node)) {
        for (size_t i = 0; i < node->subgraph_count && status == PARE_OK; i++)
            status = pare_walk_graph(pare_node_subgraph(node, i), visit, data);
    }
    return status;
}

pare_status pare_walk_model(pare_model *model, pare_walk_fn *visit, void *data)
{
    pare_status status = pare_walk_graph(pare_model_graph(model), visit, data);
    for (size_t i = 0; i < pare_model_function_count(model) && status == PARE_OK; i++)
        status = pare_walk_graph(pare_model_function(model, i), visit, data);
    return status;
}

pare_model *pare_graph_model(const pare_graph *graph)
{
    return graph ? graph->model : NULL;
}

const char *pare_graph_name(const pare_graph *graph)
{
    return graph ? graph->name : NULL;
}

pare_node *pare_graph_owner(const pare_graph *graph)
{
    return graph ? graph->owner : NULL;
}

bool pare_graph_is_function(const pare_graph *graph)
{
    return graph && graph->function;
}

bool pare_graph_is_sealed(const pare_graph *graph)
{
    const struct function *function = graph ? graph_top(graph)->function : NULL;
    return function && function->is_sealed;
}

int pare_graph_opset(const pare_graph *graph, const char *domain)
{
    const struct opset *opset = graph ? opset_find(graph_opsets(graph), domain) : NULL;
    return opset ? opset->version : 0;
}

size_t pare_graph_input_count(const pare_graph *graph)
{
    return graph ? graph->input_count : 0;
}

pare_value *pare_graph_input(const pare_graph *graph, size_t index)
{
    return index < pare_graph_input_count(graph) ? graph->inputs[index] : NULL;
}

size_t pare_graph_output_count(const pare_graph *graph)
{
    return graph ? graph->output_count : 0;
}

pare_value *pare_graph_output(const pare_graph *graph, size_t index)
{
    return index < pare_graph_output_count(graph) ? graph->outputs[index].value : NULL;
}

pare_value *pare_first_initializer(const pare_graph *graph)
{
    return graph ? graph->first_initializer : NULL;
}

pare_value *pare_next_initializer(const pare_value *value)
{
    pare_value *next = value ? value->next_initializer : NULL;
    while (next && next->is_removed)
        next = next->next_initializer;
    return next;
}

static bool is_named(const pare_value *value, const char *name)
{
    return value && strcmp(value->name, name) == 0;
}

pare_value *pare_graph_find_value(const pare_graph *graph, const char *name)
{
    if (!graph)
        return NULL;

    for (size_t i = 0; i < graph->input_count; i++) {
        if (is_named(graph->inputs[i], name))
            return graph->inputs[i];
    }
    for (pare_value *value = graph->first_initializer; value; value = value->next_initializer) {
        if (is_named(value, name))
            return value;
    }
    for (const pare_node *node = graph->first; node; node = node->next) {
        for (size_t i = 0; i < node->output_count; i++) {
            if (is_named(node->outputs[i], name))
                return node->outputs[i];
        }
    }
    return NULL;
}
