/* Working out ahead of a run what a node gives, or that a subgraph fails. */
#include "rewrite/transaction.h"

pare_status pare_evaluate(pare_match *m, const pare_node *node, size_t budget,
                          const pare_tensor **results)
{
    const struct definition *definition =
        node && !node_lacks_meaning(node) ? node->opcode->definition : NULL;
    if (!definition || !definition->evaluator)
        return pare_reject(m, "no plugin can compute this operator");

    for (size_t i = 0; i < node->input_count; i++) {
        const pare_value *input = pare_node_input(node, i);
        if (input && !pare_value_constant(input))
            return pare_reject(m, "the input \"%s\" is not constant", input->name);
    }

    /* Evaluators need the types of the outputs, which a draft does not have yet. */
    if (node->draft && !m->is_folding)
        infer_node(m->inferrer, (pare_node *)node);

    const pare_tensor *known = recent_folds_find(&m->recent_folds, node);
    if (known && pare_tensor_bytes(known) <= budget) {
        tensor_retain(known);
        results[0] = match_hold_tensor(m, known);
        return results[0] ? PARE_OK : PARE_FAILED;
    }

    for (size_t i = 0; i < node->output_count; i++)
        results[i] = NULL;
    pare_status status =
        definition->evaluator(m, node, budget, results, definition->evaluator_data);
    if (model_has_failed(node->graph->model))
        return PARE_FAILED;
    for (size_t i = 0; i < node->output_count && status == PARE_OK; i++) {
        if (node->outputs[i] && !results[i])
            status = pare_reject(m, "the output \"%s\" cannot be computed", node->outputs[i]->name);
    }
    if (status == PARE_OK && node->output_count == 1)
        recent_folds_add(&m->recent_folds, node, results[0]);
    return status;
}

bool pare_body_must_fail(pare_match *m, const pare_graph *body)
{
    if (!body || !body->owner)
        return false;
    if (!m)
        return graph_must_fail(body);
    if (body->owner->is_stale || body->owner->is_removed)
        return false;
    return graph_must_fail(body) ||
           (body->input_count == 0 && results_must_fail(m->inferrer, body, &m->scratch));
}

bool pare_call_holds(pare_match *m, pare_node *call, pare_form_fn *test, void *data)
{
    if (!pare_node_function(call) || call->draft || call->is_removed || !test)
        return false;
    return call_holds(m->inferrer, call, (struct node_search){.test = test, .data = data});
}

bool pare_types_would_fail(pare_match *m, pare_value *const *values, const pare_type *const *types,
                           size_t count, pare_form_fn *test, void *data)
{
    for (size_t i = 0; i < count; i++) {
        if (!values[i] || values[i]->is_draft || values[i]->is_removed)
            return false;
    }
    if (infer_model(m->inferrer) != PARE_OK)
        return false;

    for (size_t i = 0; i < count; i++)
        suppose(m->inferrer, values[i], types[i], &m->scratch);
    struct node_search search = {.test = test, .data = data};
    return suppositions_fail(m->inferrer, values, count, search);
}
