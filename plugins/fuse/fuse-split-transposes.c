/* Transpose(Split(x)[i]) -> Split(Transpose(x))[i]
 *
 * A Split commutes with a Transpose when its axis moves along. The permutation that most pieces
 * have goes first; a piece with another one keeps a Transpose for the difference.
 */
#include "support/axes/permutation.h"

enum { MAX_PIECES = 16 };

static size_t count_equal(const struct permutation *all, size_t count, size_t chosen)
{
    size_t equal = 0;
    for (size_t i = 0; i < count; i++)
        equal += permutations_equal(&all[i], &all[chosen]);
    return equal;
}

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    pare_node *old = pare_root(m);
    pare_value *x = pare_node_input(old, 0);
    size_t count = pare_node_output_count(old);
    int64_t axis = pare_node_int(old, "axis", 0);
    if (count < 2 || count > MAX_PIECES || !pare_normalize_axes(&axis, 1, pare_value_rank(x)))
        return pare_reject(m, "the rank must be known, and there be 2 to %d pieces", MAX_PIECES);

    struct permutation all[MAX_PIECES];
    for (size_t i = 0; i < count; i++) {
        if (!permutation_of(pare_only_user(pare_node_output(old, i)), &all[i]) ||
            all[i].rank != pare_value_rank(x))
            return pare_reject(m, "each piece must only be transposed");
    }
    size_t commonest = 0;
    for (size_t i = 1; i < count; i++) {
        if (count_equal(all, count, i) > count_equal(all, count, commonest))
            commonest = i;
    }
    if (count_equal(all, count, commonest) < 2)
        return pare_reject(m, "no two pieces have the same permutation");

    struct permutation back = permutation_inverse(&all[commonest]);
    pare_value *operands[] = {draft_transpose(m, x, &all[commonest]), pare_node_input(old, 1)};
    pare_node *split = pare_copy_node(m, old, operands, operands[1] ? 2 : 1, count);
    pare_set_int(split, "axis", back.axes[axis]);
    for (size_t i = 0; i < count; i++) {
        const pare_node *transpose = pare_only_user(pare_node_output(old, i));
        struct permutation rest = permutation_then(&back, &all[i]);
        pare_replace(m, pare_node_output(transpose, 0),
                     draft_transpose(m, pare_node_output(split, i), &rest));
    }
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "Split", fuse, NULL);
}

PARE_PLUGIN("fuse-split-transposes", "Transpose once before a Split, not after each piece", init);
