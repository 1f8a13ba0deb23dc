/* If(true) {a} else {b} -> a
 *
 * A branch that always runs needs no If around it. Its values keep their names where those are
 * free. A branch also runs in every run that succeeds if the other one must fail: at one of its own
 * nodes, or at a node that reads its results. ONNX Runtime would not load such a model.
 */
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

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "If", fold, NULL);
}

PARE_PLUGIN("fold-if", "Replace an If by the only branch that can run", init);
