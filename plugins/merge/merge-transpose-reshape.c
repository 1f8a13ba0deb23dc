/* Reshape(Transpose(x), target) -> Reshape(x, target)
 * Transpose(Reshape(x, target)) -> Reshape(x, permuted target)
 *
 * A Transpose that moves only axes of size 1 keeps the order of the elements, so the Reshape can
 * do its work. A 0 in the target copies the size at its own place, so that place must not move.
 */
#include "support/axes/permutation.h"
#include "support/sizes/reshape-target.h"

static bool moves_only_ones(const pare_node *transpose, struct permutation *permutation)
{
    return permutation_of(transpose, permutation) &&
           permutation_keeps_order(permutation, pare_node_input(transpose, 0));
}

static bool may_copy_size(const pare_node *reshape, pare_dim entry)
{
    return pare_dim_equal(entry, pare_dim_of(0)) != PARE_NO &&
           !pare_node_int(reshape, "allowzero", 0);
}

static pare_status merge_before(pare_match *m, void *data)
{
    (void)data;
    struct permutation permutation;
    if (!moves_only_ones(pare_bound_node(m, "inner"), &permutation))
        return pare_reject(m, "the Transpose reorders elements");
    if (ends_recurrence(pare_root(m)))
        return pare_reject(m, "the Reshape belongs to the recurrent layer before it");

    pare_dim target[PARE_MAX_RANK];
    int count = pare_operand_dims(pare_root(m), "shape", target, PARE_MAX_RANK);
    if (count < 0)
        return pare_reject(m, "the target is not known");
    for (int i = 0; i < count && i < permutation.rank; i++) {
        if (may_copy_size(pare_root(m), target[i]) && permutation.axes[i] != i)
            return pare_reject(m, "the target may copy the size of an axis that moves");
    }

    pare_set_input(pare_edit(m, pare_root(m)), 0, pare_bound(m, "x"));
    return pare_commit(m);
}

static pare_status merge_after(pare_match *m, void *data)
{
    (void)data;
    struct permutation permutation;
    if (!moves_only_ones(pare_root(m), &permutation))
        return pare_reject(m, "the Transpose reorders elements");

    const pare_node *reshape = pare_bound_node(m, "inner");
    if (ends_recurrence(reshape))
        return pare_reject(m, "the Reshape belongs to the recurrent layer before it");

    int64_t target[PARE_MAX_RANK];
    if (pare_operand_ints(reshape, "shape", target, PARE_MAX_RANK) != permutation.rank)
        return pare_reject(m, "the target must be constant");

    int64_t permuted[PARE_MAX_RANK];
    for (int i = 0; i < permutation.rank; i++) {
        permuted[i] = target[permutation.axes[i]];
        if (may_copy_size(reshape, pare_dim_of(permuted[i])) && permutation.axes[i] != i)
            return pare_reject(m, "the target copies the size of an axis that moves");
    }

    pare_bind(m, "permuted", pare_new_ints(m, permuted, (size_t)permutation.rank));
    pare_emit(m, "y = Reshape<@inner>(x, permuted)");
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    pare_add_rule(r,
                  "inner! = Transpose(x)\n"
                  "y = Reshape(inner, _)",
                  merge_before, NULL);
    return pare_add_rule(r,
                         "inner = Reshape(x, _)\n"
                         "y = Transpose(inner)",
                         merge_after, NULL);
}

PARE_PLUGIN("merge-transpose-reshape", "Let a Reshape move the axes of size 1 for a Transpose",
            init);
