/* Questions that inference answers under a supposition. Afterwards all is as it was proved. */
#include "operator/facts.h"

struct supposition {
    const pare_value *value;
    const pare_type *type;
};

static bool is_about(const void *item, const void *value)
{
    const struct supposition *supposition = item;
    return supposition->value == value;
}

const pare_type *supposed_type(const struct inferrer *inferrer, const pare_value *value,
                               const pare_type *proved)
{
    const struct supposition *found =
        table_find(&inferrer->suppositions, hash_address(value), is_about, value);
    return found ? found->type : proved;
}

static pare_status count_failures(pare_graph *graph, void *data)
{
    size_t *count = data;
    for (const pare_node *node = graph->first; node; node = node->next)
        *count += node->contradiction || node->calls_failure || node->calls_failing_body;
    return PARE_OK;
}

/* Returns how many nodes then fail. */
static size_t infer_again(struct inferrer *inferrer, pare_value *const *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        mark_stale(values[i]->producer);
    infer_model(inferrer);

    size_t failures = 0;
    pare_walk_graph(inferrer->model->graph, count_failures, &failures);
    return failures;
}

bool types_would_fail(struct inferrer *inferrer, pare_value *const *values,
                      const pare_type *const *types, size_t count, struct arena *scratch)
{
    struct supposition *suppositions = arena_array(scratch, count, sizeof *suppositions);
    if (!suppositions || infer_model(inferrer) != PARE_OK)
        return false;
    for (size_t i = 0; i < count; i++) {
        suppositions[i] = (struct supposition){values[i], types[i]};
        if (!table_add(&inferrer->suppositions, hash_address(values[i]), &suppositions[i]))
            model_no_memory(inferrer->model);
    }

    inferrer->is_supposing = true;
    size_t supposed_failures = infer_again(inferrer, values, count);
    table_free(&inferrer->suppositions);
    size_t proved_failures = infer_again(inferrer, values, count);
    inferrer->is_supposing = false;
    return supposed_failures > proved_failures;
}

/* PARE_REJECTED ends the walk. */
static pare_status search_graph(pare_graph *graph, void *data)
{
    struct node_search *search = data;
    for (const pare_node *node = graph->first; node && !search->has_found; node = node->next)
        search->has_found = search->test(node, search->data);
    return search->has_found ? PARE_REJECTED : PARE_OK;
}

void search_called_body(struct node_search *search, pare_graph *body)
{
    pare_walk_graph(body, search_graph, search);
}

bool call_holds(struct inferrer *inferrer, pare_node *call, pare_form_fn *test, void *data)
{
    struct node_search search = {test, data, false};
    inferrer->search = &search;
    infer_node(inferrer, call);
    inferrer->search = NULL;
    return search.has_found;
}
