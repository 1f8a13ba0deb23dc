#include "support/graph/calls.h"

#include "support/graph/map.h"

/* Functions that each call the next twice stand for more nodes than any machine holds. */
enum { MAX_NODES_PER_CALL = 1000000 };

/* Adds the nodes of the graph, and of all that it calls. Stops once they are too many. */
static pare_status count_nodes(pare_graph *graph, void *data)
{
    size_t *count = data;
    for (const pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        pare_graph *callee = pare_node_function(node);
        if (++*count > MAX_NODES_PER_CALL)
            return PARE_REJECTED;
        if (callee && pare_walk_graph(callee, count_nodes, count) != PARE_OK)
            return PARE_REJECTED;
    }
    return PARE_OK;
}

pare_status inline_call(pare_match *m, void *data)
{
    (void)data;
    pare_node *call = pare_root(m);
    pare_graph *body = pare_node_function(call);
    if (!body)
        return PARE_REJECTED;
    if (pare_graph_is_sealed(body))
        return pare_reject(m, "the function was made by as-function");
    if (pare_node_is_opaque(call))
        return pare_reject(m, "the call depends on its own caller, or shadows a standard operator");
    size_t count = 0;
    if (pare_walk_graph(body, count_nodes, &count) != PARE_OK)
        return pare_fail(m, "a call of \"%s\" stands for more than %d nodes, which is the limit",
                         pare_graph_name(body), MAX_NODES_PER_CALL);

    pare_inline(m, call, body);
    return pare_commit(m);
}

/* The functions that the main graph calls, directly or through others. */
struct calls {
    pare_match *match;
    struct map called;
};

static pare_status follow_calls(pare_graph *graph, void *data)
{
    struct calls *calls = data;
    for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        pare_graph *function = pare_node_function(node);
        if (!function || map_has_pointer(&calls->called, function))
            continue;
        map_add_pointer(calls->match, &calls->called, function);
        if (!map_has_pointer(&calls->called, function))
            return PARE_FAILED;
        if (pare_walk_graph(function, follow_calls, calls) != PARE_OK)
            return PARE_FAILED;
    }
    return PARE_OK;
}

pare_status remove_uncalled_functions(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    pare_model *model = pare_graph_model(graph);
    size_t count = pare_model_function_count(model);
    if (count == 0)
        return PARE_OK;

    struct calls calls = {.match = m};
    if (pare_walk_graph(graph, follow_calls, &calls) != PARE_OK)
        return PARE_FAILED;
    if (calls.called.count == count)
        return PARE_OK;

    pare_focus_graph(m, graph);
    for (size_t i = count; i-- > 0;) {
        pare_graph *function = pare_model_function(model, i);
        if (!map_has_pointer(&calls.called, function))
            pare_remove_function(m, function);
    }
    return pare_commit(m);
}

bool is_in_function(const pare_node *node)
{
    const pare_graph *graph = pare_node_graph(node);
    while (pare_graph_owner(graph))
        graph = pare_node_graph(pare_graph_owner(graph));
    return pare_graph_is_function(graph);
}
