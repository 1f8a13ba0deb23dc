/* Reshape(x, Concat(batch, seq, [12, 64])) -> Reshape(x, [0, 0, 12, 64])
 * Expand(x, Concat(batch, [4], seq))       -> Expand(x, [1, 4, 1])
 *
 * A target need not spell out a size that the input already has: Reshape copies it for a 0, and
 * Expand keeps it for a 1. Reshape also works out one size for a -1, if no other is 0.
 */
#include "support/sizes/reshape-target.h"

static pare_status fuse_reshape(pare_match *m, void *data)
{
    (void)data;
    pare_value *x = pare_bound(m, "x");
    if (pare_value_constant(pare_bound(m, "target")))
        return PARE_REJECTED;

    struct target target;
    const char *obstacle = target_between(x, pare_bound(m, "y"), &target);
    if (obstacle)
        return pare_reject(m, "%s", obstacle);

    target_apply(pare_edit(m, pare_root(m)), x, &target);
    return pare_commit(m);
}

static pare_status fuse_expand(pare_match *m, void *data)
{
    (void)data;
    const pare_value *x = pare_bound(m, "x");
    const pare_value *y = pare_bound(m, "y");
    int rank = pare_value_rank(y);
    if (pare_value_constant(pare_bound(m, "target")))
        return PARE_REJECTED;
    if (rank < 0)
        return pare_reject(m, "the rank of the result is not known");

    int64_t sizes[PARE_MAX_RANK];
    for (int axis = 0; axis < rank; axis++) {
        pare_dim size = pare_value_dim(y, axis);
        bool is_own = pare_dim_equal(size, pare_value_dim(x, axis - rank)) == PARE_YES;
        if (pare_dim_is(size, 0) && !is_own)
            return pare_reject(m, "ONNX Runtime takes a constant 0 for a 1, and drops the Expand");
        if (pare_dim_is_constant(size, &sizes[axis]))
            continue;
        if (!is_own)
            return pare_reject(m, "size %d is neither constant nor the input's own", axis);
        sizes[axis] = 1;
    }

    pare_set_operand_ints(pare_edit(m, pare_root(m)), "shape", sizes, (size_t)rank);
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    pare_add_rule(r, "y = Reshape(x, target)", fuse_reshape, NULL);
    return pare_add_rule(r, "y = Expand(x, target)", fuse_expand, NULL);
}

PARE_PLUGIN("fuse-concat-reshape", "Make the computed target of a Reshape or an Expand constant",
            init);
