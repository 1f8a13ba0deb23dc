/* Reshape(MatMul(Reshape(a), Reshape(b))) -> MatMul(a, b)
 * Reshape(MatMul(Reshape(a), b))          -> MatMul(a, b), for a matrix b
 *
 * The Reshapes only join the leading axes and part them again. A MatMul takes any number of batch
 * axes, and multiplies each row of `a` by a single matrix `b` wherever that row stands.
 */
#include "support/axes/dims.h"
#include "support/graph/q-dq.h"
#include "support/graph/rounding.h"
#include "support/sizes/reshape-target.h"

static bool same_trailing_dims(const pare_value *a, const pare_value *b, int count)
{
    for (int axis = -count; axis < 0; axis++) {
        if (pare_dim_equal(pare_value_dim(a, axis), pare_value_dim(b, axis)) != PARE_YES)
            return false;
    }
    return true;
}

/* Whether the values differ in their last `count` dims at most. */
static bool same_batch(const pare_value *a, const pare_value *b, int count)
{
    int rank = pare_value_rank(a);
    return rank >= count && pare_value_rank(b) == rank && same_leading_dims(a, b, rank - count);
}

/* What the operand was before a reshape that kept its last `count` dims; else NULL. */
static pare_value *before_reshape(const pare_value *operand, int count)
{
    const pare_node *reshape = pare_value_producer(operand);
    pare_value *source = pare_node_input(reshape, 0);
    bool is_reshape = pare_node_has_trait(reshape, PARE_RESHAPES) && !ends_recurrence(reshape);
    return is_reshape && same_trailing_dims(source, operand, count) ? source : NULL;
}

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    const pare_node *matmul = pare_parent(pare_root(m), 0, "MatMul");
    const pare_value *product = pare_node_output(matmul, 0);
    if (!pare_only_user(product))
        return pare_reject(m, "the input must come from a MatMul, and have no other use");

    pare_value *left = pare_node_input(matmul, 0);
    pare_value *right = pare_node_input(matmul, 1);
    bool is_batched = pare_value_rank(right) != 2;
    int kept = is_batched ? 2 : 1;
    pare_value *a = before_reshape(left, kept);
    pare_value *b = is_batched ? before_reshape(right, kept) : right;
    if (!a || !b)
        return pare_reject(m, "the operands must be reshaped in their leading axes alone");
    if (is_batched && !(same_batch(a, b, kept) && same_batch(left, right, kept)))
        return pare_reject(m, "both operands must have the same batch axes");

    const pare_value *y = pare_node_output(pare_root(m), 0);
    if (!same_batch(a, y, kept) || !same_trailing_dims(product, y, kept))
        return pare_reject(m, "the result must get the leading axes of the operands back");
    if (is_q_or_dq(pare_value_producer(a)) || is_q_or_dq(pare_value_producer(b)))
        return pare_reject(m, "runtimes look for the quantized product as it is");

    pare_value *operands[] = {a, b};
    return commit_reordered_as(m, pare_node_output(pare_copy_node(m, matmul, operands, 2, 1), 0));
}

static pare_status init(pare_registry *r)
{
    return pare_add_trait_rule(r, PARE_RESHAPES, fuse, NULL);
}

PARE_PLUGIN("fuse-reshape-matmul", "Remove Reshapes that only regroup the batch of a MatMul", init);
