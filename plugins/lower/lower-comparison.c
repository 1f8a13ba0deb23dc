/* GreaterOrEqual(a, b) -> Or(Greater(a, b), Equal(a, b)), and so for LessOrEqual
 *
 * Integers have no NaN, so for them Not(Less(a, b)) is the same.
 */
#include "support/lowering/lowering.h"

static pare_status lower(pare_match *m, const pare_node *node, pare_dtype dtype)
{
    bool is_greater = pare_node_is(node, "GreaterOrEqual");
    pare_bind(m, "larger", pare_node_input(node, is_greater ? 0 : 1));
    pare_bind(m, "smaller", pare_node_input(node, is_greater ? 1 : 0));
    if (pare_dtype_is_integer(dtype))
        return pare_commit_as(m, emit_value(m, "y = Not(Less(larger, smaller))"));
    return pare_commit_as(
        m, emit_value(m, "y = Or(Greater(larger, smaller), Equal(larger, smaller))"));
}

static pare_status init(pare_registry *r)
{
    return add_lowering(r, "GreaterOrEqual|LessOrEqual", lower);
}

PARE_PLUGIN("lower-comparison", "Spell out GreaterOrEqual and LessOrEqual", init);
