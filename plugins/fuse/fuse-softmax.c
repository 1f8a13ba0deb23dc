/* Exp(x - max(x)) / ReduceSum(Exp(x - max(x))) -> Softmax(x)
 *
 * That is how Softmax is defined, and `x - max(x) - Log(ReduceSum(...))` is LogSoftmax. Before
 * opset 13 both take all axes from `axis` on, so there it must be the last.
 */
#include "support/graph/draft.h"
#include "support/graph/rounding.h"

/* False unless the node reduces one axis of known rank, and keeps it. */
static bool read_axis(const pare_node *reduction, int rank, int64_t *axis)
{
    return pare_node_int(reduction, "keepdims", 1) == 1 &&
           pare_operand_ints(reduction, "axes", axis, 1) == 1 && pare_normalize_axes(axis, 1, rank);
}

static pare_status fuse(pare_match *m, void *op)
{
    pare_value *x = pare_bound(m, "x");
    int rank = pare_value_rank(x);
    int64_t axis = 0;
    int64_t summed = 0;
    if (!read_axis(pare_bound_node(m, "top"), rank, &axis) ||
        !read_axis(pare_bound_node(m, "sum"), rank, &summed) || axis != summed)
        return pare_reject(m, "the maximum and the sum must be over one axis, and keep it");
    if (pare_node_opset(pare_root(m)) < 13 && axis != rank - 1)
        return pare_reject(m, "before opset 13, the axis must be the last");
    pare_status status = require_float_operator(m, op, x);
    if (status != PARE_OK)
        return status;

    pare_node *fused = pare_new_node(m, op, &x, 1, 1);
    pare_set_int(fused, "axis", axis);
    return commit_reordered_as(m, pare_node_output(fused, 0));
}

static pare_status init(pare_registry *r)
{
    pare_add_rule(r,
                  "top = ReduceMax(x, _?)\n"
                  "powers = Exp(Sub(x, top))\n"
                  "sum = ReduceSum(powers, _?)\n"
                  "y = Div(powers, sum)",
                  fuse, "Softmax");
    return pare_add_rule(r,
                         "top = ReduceMax(x, _?)\n"
                         "shifted = Sub(x, top)\n"
                         "sum = ReduceSum(Exp(shifted), _?)\n"
                         "y = Sub(shifted, Log(sum))",
                         fuse, "LogSoftmax");
}

PARE_PLUGIN("fuse-softmax", "Fuse a Softmax or a LogSoftmax that is spelled out", init);
