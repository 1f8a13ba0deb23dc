/* If(true) {a} else {b} -> a
 *
 * A branch that always runs needs no If around it. Its values keep their names where those are
 * free.
 */
#include <onnxpare/plugin.h>

static pare_status fold(pare_match *m, void *data)
{
    (void)data;
    pare_node *node = pare_root(m);
    pare_dim condition[PARE_MAX_CONTENTS];
    int64_t holds;
    if (pare_value_contents(pare_node_input(node, 0), condition) != 1 ||
        !pare_dim_is_constant(condition[0], &holds))
        return pare_reject(m, "the condition is not known");

    pare_inline(m, node, pare_node_body(node, holds ? "then_branch" : "else_branch"));
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "If", fold, NULL);
}

PARE_PLUGIN("fold-if", "Replace an If whose condition is known by its branch", init);
