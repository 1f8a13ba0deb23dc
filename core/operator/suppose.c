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
    if (inferrer->suppositions.count == 0)
        return proved;
    const struct supposition *found =
        table_find(&inferrer->suppositions, hash_address(value), is_about, value);
    return found ? found->type : proved;
}

void suppose(struct inferrer *inferrer, const pare_value *value, const pare_type *type,
             struct arena *scratch)
{
    struct supposition *kept =
        arena_copy(scratch, &(struct supposition){value, type}, sizeof *kept);
    if (!kept || !table_add(&inferrer->suppositions, hash_address(value), kept))
        model_no_memory(inferrer->model);
}

static pare_status count_failures(pare_graph *graph, void *data)
{
    struct node_search *search = data;
    for (const pare_node *node = graph->first; node; node = node->next) {
        bool fails = node->contradiction || node->calls_failure || node->calls_failing_body;
        if (fails || (search->test && search->test(node, search->data)))
            search->found++;
    }
    return PARE_OK;
}

/* Returns how many nodes then fail. */
static size_t infer_again(struct inferrer *inferrer, pare_value *const *values, size_t count,
                          struct node_search search)
{
    for (size_t i = 0; i < count; i++)
        mark_stale(values[i]->producer ? values[i]->producer : values[i]->graph->owner);
    inferrer->calls_are_stale |= inferrer->model->functions.count > 0;
    infer_model(inferrer);
    pare_walk_graph(inferrer->model->graph, count_failures, &search);
    return search.found;
}

bool suppositions_fail(struct inferrer *inferrer, pare_value *const *values, size_t count,
                       struct node_search search)
{
    inferrer->is_supposing = true;
    size_t supposed_failures = infer_again(inferrer, values, count, search);
    table_free(&inferrer->suppositions);
    size_t proved_failures = infer_again(inferrer, values, count, search);
    inferrer->is_supposing = false;
    return supposed_failures > proved_failures;
}

static pare_status count_found(pare_graph *graph, void *data)
{
    struct node_search *search = data;
    for (const pare_node *node = graph->first; node; node = node->next)
        search->found += search->test(node, search->data);
    return PARE_OK;
}

void search_called_body(struct node_search *search, pare_graph *body)
{
    pare_walk_graph(body, count_found, search);
}

bool call_holds(struct inferrer *inferrer, pare_node *call, struct node_search search)
{
    inferrer->search = &search;
    infer_node(inferrer, call);
    inferrer->search = NULL;
    return search.found > 0;
}
