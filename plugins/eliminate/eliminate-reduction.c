/* ReduceSum(x) -> x
 *
 * A reduction that keeps the shape has reduced no axis, or only axes of size 1. The sum, mean,
 * product, maximum and minimum of one element are that element.
 */
#include "support/graph/no-op.h"

static bool reduces_no_axis(const pare_node *node)
{
    int64_t axis = 0;
    int count = pare_operand_ints(node, "axes", &axis, 1);
    return (count == 0 || count == PARE_ABSENT) && pare_node_int(node, "noop_with_empty_axes", 0);
}

static pare_status eliminate(pare_match *m, void *data)
{
    (void)data;
    if (!reduces_no_axis(pare_root(m)) && !keeps_shape(pare_root(m)))
        return pare_reject(m, "the reduction may change the shape");
    return commit_bypass(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "ReduceSum|ReduceMean|ReduceProd|ReduceMax|ReduceMin", eliminate,
                              NULL);
}

PARE_PLUGIN("eliminate-reduction", "Remove a reduction over single elements", init);
