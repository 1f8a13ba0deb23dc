/* Unsqueeze(Gather<axis = a>(x, i), [a]) -> Gather<axis = a>(x, [i])
 * Squeeze(Gather<axis = a>(x, [i]), [a]) -> Gather<axis = a>(x, i)
 *
 * A Gather puts the axes of its indices in the place of the gathered axis, so constant indices
 * can gain or lose an axis of size 1 instead of the result.
 */
#include "support/axes/axis-set.h"

static pare_status merge(pare_match *m, void *data)
{
    (void)data;
    const pare_node *gather = pare_bound_node(m, "gathered");
    const pare_tensor *indices = pare_value_constant(pare_bound(m, "indices"));
    int data_rank = pare_value_rank(pare_bound(m, "x"));
    int result_rank = pare_value_rank(pare_bound(m, "y"));
    int64_t axis = pare_node_int(gather, "axis", 0);
    if (!pare_normalize_axes(&axis, 1, data_rank) || result_rank < data_rank - 1)
        return pare_reject(m, "the ranks must be known");

    int rank = result_rank - (data_rank - 1);
    bool adds_axes = pare_node_is(pare_root(m), "Unsqueeze");
    int64_t span = adds_axes ? rank : pare_tensor_rank(indices);
    uint64_t index_axes = ((UINT64_C(1) << span) - 1) << axis;
    axis_set changed = axis_set_of(pare_root(m), pare_bound(m, adds_axes ? "y" : "gathered"));
    if (!changed || (changed & ~index_axes))
        return pare_reject(m, "the axes must lie among those of the indices");

    /* These axes come from the constant indices, so their sizes are constant. */
    int64_t dims[PARE_MAX_RANK] = {0};
    for (int i = 0; i < rank; i++)
        pare_dim_is_constant(pare_value_dim(pare_bound(m, "y"), axis + i), &dims[i]);
    pare_bind(m, "reshaped", pare_new_constant(m, pare_tensor_reshape(m, indices, rank, dims)));
    pare_emit(m, "y = Gather<@gathered>(x, reshaped)");
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r,
                         "gathered = Gather(x, indices:const)\n"
                         "y = Unsqueeze|Squeeze(gathered, _?)",
                         merge, NULL);
}

PARE_PLUGIN("merge-gather-unsqueeze", "Reshape a Gather's constant indices instead of its result",
            init);
