/* Unsqueeze(Reduce<keepdims = 0>(x)) -> Reduce<keepdims = 1>(x)
 *
 * `keepdims` changes the shape of a reduction and not its elements. So any reshaping that gives
 * the shape of the other setting, such as a Squeeze of the kept axes, is that setting.
 */
#include <onnxpare/plugin.h>

/* Marks the axes that the node reduces. */
static bool read_reduced_axes(const pare_node *node, int rank, bool *is_reduced)
{
    int64_t axes[PARE_MAX_RANK] = {pare_node_int(node, "axis", 0)};
    int count = pare_node_is(node, "ArgMax|ArgMin")
                    ? 1
                    : pare_operand_ints(node, "axes", axes, PARE_MAX_RANK);
    if (count == PARE_UNKNOWN || rank < 0)
        return false;

    if (count == PARE_ABSENT || count == 0) {
        for (int axis = 0; axis < rank; axis++)
            is_reduced[axis] = true;
        return pare_node_int(node, "noop_with_empty_axes", 0) == 0;
    }
    if (!pare_normalize_axes(axes, (size_t)count, rank))
        return false;
    for (int i = 0; i < count; i++)
        is_reduced[axes[i]] = true;
    return true;
}

static bool is_reduced_shape(const pare_value *y, const pare_value *x, const bool *is_reduced,
                             bool keeps)
{
    int next = 0;
    for (int axis = 0; axis < pare_value_rank(x); axis++) {
        if (is_reduced[axis] && !keeps)
            continue;
        pare_dim expected = is_reduced[axis] ? pare_dim_of(1) : pare_value_dim(x, axis);
        if (pare_dim_equal(pare_value_dim(y, next++), expected) != PARE_YES)
            return false;
    }
    return next == pare_value_rank(y);
}

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    pare_node *reduction = pare_bound_node(m, "reduced");
    const pare_value *x = pare_bound(m, "x");
    bool is_reduced[PARE_MAX_RANK] = {false};
    if (!read_reduced_axes(reduction, pare_value_rank(x), is_reduced))
        return pare_reject(m, "the rank and the reduced axes must be known");

    bool keeps = pare_node_int(reduction, "keepdims", 1) == 0;
    if (!is_reduced_shape(pare_bound(m, "y"), x, is_reduced, keeps))
        return pare_reject(m, "just the reduced axes must be put back, or dropped");

    pare_node *fused = pare_edit(m, reduction);
    pare_set_int(fused, "keepdims", keeps);
    return pare_commit_as(m, pare_node_output(fused, 0));
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r,
                         "reduced = ReduceL1|ReduceL2|ReduceLogSum|ReduceLogSumExp|ReduceMax|"
                         "ReduceMean|ReduceMin|ReduceProd|ReduceSum|ReduceSumSquare|ArgMax|ArgMin"
                         "(x, _?)\n"
                         "y = Unsqueeze|Squeeze|Reshape|Flatten(reduced, _?)",
                         fuse, NULL);
}

PARE_PLUGIN("fuse-reduce-unsqueeze", "Fold an Unsqueeze or a Squeeze into a reduction's keepdims",
            init);
