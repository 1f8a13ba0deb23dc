/* If(true) {a} else {b} -> a
 *
 * A branch that always runs needs no If around it. Its values keep their names where those are
 * free. A branch also runs in every run that succeeds if the other one must fail: at one of its own
 * nodes, or at a node that reads its results. ONNX Runtime would not load such a model.
 * Likewise, a Loop, Scan or SequenceMap whose body must fail runs no iteration, and is replaced by
 * its first values. A call of a function is inlined where its arguments make a branch or a loop
 * there fail.
 */
#include "support/graph/calls.h"
#include "support/graph/failure.h"

static pare_status fold(pare_match *m, void *data)
{
    (void)data;
    pare_node *node = pare_root(m);
    pare_dim condition[PARE_MAX_CONTENTS];
    int64_t holds;
    if (pare_value_contents(pare_node_input(node, 0), condition) != 1 ||
        !pare_dim_is_constant(condition[0], &holds))
        return drop_failing_branch(m, NULL);

    pare_inline(m, node, pare_node_body(node, holds ? "then_branch" : "else_branch"));
    return pare_commit(m);
}

static pare_status open_call(pare_match *m, void *data)
{
    return pare_call_holds_failing_body(pare_root(m)) ? inline_call(m, data) : PARE_REJECTED;
}

static pare_status init(pare_registry *r)
{
    pare_add_node_rule(r, NULL, open_call, NULL);
    pare_add_node_rule(r, "Loop", drop_failing_loop, NULL);
    pare_add_node_rule(r, "Scan", drop_failing_scan, NULL);
    pare_add_node_rule(r, "SequenceMap", drop_failing_map, NULL);
    return pare_add_node_rule(r, "If", fold, NULL);
}

PARE_PLUGIN("fold-if", "Replace an If by the only branch that can run", init);
