/* The verifier: order, scopes and use lists. */
#include "base/error.h"
#include "ir/ir.h"

static bool is_linked(const pare_use *use)
{
    const pare_use *linked = use->previous ? use->previous->next : use->value->uses;
    return linked == use;
}

static bool is_defined(const pare_value *value)
{
    if (value->is_removed || value->is_draft)
        return false;
    if (value->producer)
        return !value->producer->is_removed && !value->is_input && !value->is_initializer;
    return value->is_input || value->is_initializer;
}

static pare_status verify_value(const pare_value *value, const pare_graph *graph,
                                pare_error **error)
{
    if (value->graph != graph || !is_defined(value))
        return error_set(error, "\"%s\" is not defined where it is listed", value->name);

    size_t uses = 0;
    size_t output_uses = 0;
    for (const pare_use *use = value->uses; use; use = use->next) {
        if (use->value != value || pare_node_is_removed(use->node))
            return error_set(error, "\"%s\" lists a use that is gone", value->name);
        uses++;
        output_uses += !use->node;
    }
    if (uses != value->use_count || output_uses != value->output_uses)
        return error_set(error, "the uses of \"%s\" are miscounted", value->name);
    return PARE_OK;
}

static pare_status verify_node(const pare_node *node, const pare_graph *graph, pare_error **error)
{
    const char *label = pare_node_label(node);
    if (node->graph != graph || node->is_removed || node->draft)
        return error_set(error, "node \"%s\" does not belong to its graph", label);
    if (node->next && (node->next->previous != node || node->next->order <= node->order))
        return error_set(error, "node \"%s\" is out of order", label);

    for (size_t i = 0; i < node->input_count; i++) {
        const pare_use *use = &node->inputs[i];
        const pare_value *value = use->value;
        if (value && !(is_linked(use) && is_defined(value) && pare_value_is_visible(value, node)))
            return error_set(error, "node \"%s\" reads \"%s\", which is not defined before it",
                             label, value->name);
    }
    for (size_t i = 0; i < node->output_count; i++) {
        const pare_value *value = node->outputs[i];
        if (value && (value->producer != node || value->index != i))
            return error_set(error, "\"%s\" has the wrong producer", value->name);
        if (value && verify_value(value, graph, error) != PARE_OK)
            return PARE_FAILED;
    }
    for (size_t i = 0; i < node->subgraph_count; i++) {
        if (pare_node_subgraph(node, i)->owner != node)
            return error_set(error, "a subgraph of node \"%s\" has another owner", label);
    }
    return PARE_OK;
}

static pare_status verify_output(const pare_use *use, const pare_graph *graph, pare_error **error)
{
    const pare_value *value = use->value;
    bool is_in_scope = value->graph == graph || pare_value_is_visible(value, graph->owner);
    if (!is_linked(use) || !is_defined(value) || !is_in_scope)
        return error_set(error, "the output \"%s\" is not defined", value->name);
    return PARE_OK;
}

static pare_status verify_graph(pare_graph *graph, void *data)
{
    pare_error **error = data;
    pare_status status = PARE_OK;
    if (graph->function && graph->first_initializer)
        return error_set(error, "the function \"%s\" has an initializer", graph->name);

    for (size_t i = 0; i < graph->input_count && status == PARE_OK; i++)
        status = verify_value(graph->inputs[i], graph, error);
    for (const pare_value *value = graph->first_initializer; value && status == PARE_OK;
         value = value->next_initializer)
        status = verify_value(value, graph, error);
    for (const pare_node *node = graph->first; node && status == PARE_OK; node = node->next)
        status = verify_node(node, graph, error);
    for (size_t i = 0; i < graph->output_count && status == PARE_OK; i++)
        status = verify_output(&graph->outputs[i], graph, error);
    return status;
}

pare_status pare_model_verify(const pare_model *model, pare_error **error)
{
    if (model_status(model, error) != PARE_OK)
        return PARE_FAILED;
    return pare_walk_model((pare_model *)model, verify_graph, error);
}
