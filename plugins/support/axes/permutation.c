#include "support/axes/permutation.h"

#include <string.h>

bool permutation_of(const pare_node *node, struct permutation *permutation)
{
    if (!pare_node_is(node, "Transpose") || !pare_node_input(node, 0))
        return false;

    size_t count = 0;
    const int64_t *perm = pare_node_ints(node, "perm", &count);
    if (count > PARE_MAX_RANK)
        return false;

    int rank = perm ? (int)count : pare_value_rank(pare_node_input(node, 0));
    permutation->rank = rank;
    for (int i = 0; i < rank; i++) {
        permutation->axes[i] = perm ? perm[i] : rank - 1 - i;
        if (permutation->axes[i] < 0)
            return false;
    }

    /* Runtimes disagree on whether an empty list is a missing one. */
    if (rank == 0)
        return pare_value_rank(pare_node_input(node, 0)) == 0;
    return rank > 0 && pare_normalize_axes(permutation->axes, (size_t)rank, rank);
}

struct permutation permutation_then(const struct permutation *first,
                                    const struct permutation *second)
{
    struct permutation both = {.rank = first->rank};
    for (int i = 0; i < both.rank; i++)
        both.axes[i] = first->axes[second->axes[i]];
    return both;
}

struct permutation permutation_inverse(const struct permutation *permutation)
{
    struct permutation inverse = {.rank = permutation->rank};
    for (int i = 0; i < inverse.rank; i++)
        inverse.axes[permutation->axes[i]] = i;
    return inverse;
}

bool permutations_equal(const struct permutation *a, const struct permutation *b)
{
    return a->rank == b->rank && memcmp(a->axes, b->axes, (size_t)a->rank * sizeof *a->axes) == 0;
}

bool permutation_is_identity(const struct permutation *permutation)
{
    for (int i = 0; i < permutation->rank; i++) {
        if (permutation->axes[i] != i)
            return false;
    }
    return true;
}

bool permutation_keeps_order(const struct permutation *permutation, const pare_value *value)
{
    int64_t previous = -1;
    for (int i = 0; i < permutation->rank; i++) {
        int64_t axis = permutation->axes[i];
        if (pare_dim_is(pare_value_dim(value, axis), 1))
            continue;
        if (axis < previous)
            return false;
        previous = axis;
    }
    return true;
}

bool swaps_axis_with_next(const pare_node *node, int axis)
{
    struct permutation permutation;
    if (!permutation_of(node, &permutation))
        return false;

    int first = axis < 0 ? axis + permutation.rank : axis;
    if (first < 0 || first + 1 >= permutation.rank || permutation.axes[first] != first + 1)
        return false;
    permutation.axes[first] = permutation.axes[first + 1];
    permutation.axes[first + 1] = first + 1;
    return permutation_is_identity(&permutation);
}

pare_value *draft_transpose(pare_match *m, pare_value *value, const struct permutation *permutation)
{
    if (permutation_is_identity(permutation))
        return value;

    pare_node *transpose = pare_new_node(m, "Transpose", &value, 1, 1);
    pare_set_ints(transpose, "perm", permutation->axes, (size_t)permutation->rank);
    return pare_node_output(transpose, 0);
}
