#include "support/graph/failure.h"

pare_status drop_failing_branch(pare_match *m, void *data)
{
    (void)data;
    pare_node *node = pare_root(m);
    pare_graph *then_branch = pare_node_body(node, "then_branch");
    pare_graph *else_branch = pare_node_body(node, "else_branch");
    bool then_fails = pare_body_must_fail(m, then_branch);
    bool else_fails = pare_body_must_fail(m, else_branch);
    if (!then_fails && !else_fails)
        return pare_reject(m, "the condition is not known, and either branch may succeed");

    /* Within a subgraph, either one will do to show that the subgraph itself must fail. */
    if (then_fails && else_fails && !pare_graph_owner(pare_node_graph(node)))
        return pare_reject(m, "neither branch can succeed");

    pare_inline(m, node, then_fails ? else_branch : then_branch);
    return pare_commit(m);
}

/* In the main graph, a known operator is opaque for its form, or as its operands contradict it. */
const pare_node *first_misfit(const pare_graph *graph)
{
    for (const pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        if (pare_node_is_defined(node) && pare_node_is_opaque(node) &&
            !pare_node_has_new_form(node))
            return node;
    }
    return NULL;
}
