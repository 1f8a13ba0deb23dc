/* local.Block(x) -> the nodes of Block
 *
 * A call means its function's body, with the call's inputs and attributes put in. Inlining lets
 * every pass see both sides of the call, but a function with several calls is then repeated.
 */
#include <onnxpare/plugin.h>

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

static pare_status inline_call(pare_match *m, void *data)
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

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, NULL, inline_call, NULL);
}

PARE_PLUGIN("inline-functions", "Replace calls of local functions by their bodies", init);
