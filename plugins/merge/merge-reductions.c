/* ReduceSum(ReduceSum(x, a), b) -> ReduceSum(x, a and b)
 *
 * Sums, products, maxima and minima can be taken in any order. So can means of floats, since all
 * the groups have one size; a mean of integers rounds each time. Floats that are added must be few,
 * as the one long sum would lose digits that two short ones keep.
 */
#include "support/axes/axis-set.h"
#include "support/graph/rounding.h"

#include <string.h>

#define REDUCTION "ReduceSum|ReduceMean|ReduceProd|ReduceMax|ReduceMin"

static pare_status merge(pare_match *m, void *data)
{
    (void)data;
    pare_node *outer = pare_root(m);
    const pare_node *inner = pare_bound_node(m, "inner");
    pare_value *x = pare_bound(m, "x");
    if (strcmp(pare_node_op(inner), pare_node_op(outer)) != 0)
        return pare_reject(m, "the reductions differ");
    if (pare_node_is(outer, "ReduceMean") && !pare_dtype_is_float(pare_value_dtype(x)))
        return pare_reject(m, "a mean of integers rounds");

    bool keeps_dims = pare_node_int(inner, "keepdims", 1) != 0;
    axis_set first = axis_set_of(inner, x);
    axis_set second = axis_set_of(outer, pare_bound(m, "inner"));
    axis_set both = keeps_dims ? first | second : axis_set_join(first, second);
    if (!first || !second || !both)
        return pare_reject(m, "the axes must be given, and negative ones need a known rank");

    pare_status status = PARE_OK;
    if (pare_node_is(outer, "ReduceSum|ReduceMean"))
        status = require_short_sum(m, x, pare_bound(m, "y"));
    else if (pare_node_is(outer, "ReduceProd"))
        status = require_free_last_bit(m, pare_bound(m, "y"));
    if (status != PARE_OK)
        return status;

    axis_set_apply(pare_edit(m, outer), x, both);
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r,
                         "inner = " REDUCTION "<keepdims = $keep>(x, _?)\n"
                         "y = " REDUCTION "<keepdims = $keep>(inner, _?)",
                         merge, NULL);
}

PARE_PLUGIN("merge-reductions", "Join two reductions of one kind in a row", init);
