/* local.Block(x) -> the nodes of Block
 *
 * A call means its function's body, with the call's inputs and attributes put in. Inlining lets
 * every pass see both sides of the call, but a function with several calls is then repeated.
 */
#include <onnxpare/plugin.h>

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

    pare_inline(m, call, body);
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, NULL, inline_call, NULL);
}

PARE_PLUGIN("inline-functions", "Replace calls of local functions by their bodies", init);
