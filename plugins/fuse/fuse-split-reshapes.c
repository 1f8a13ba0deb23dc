/* Reshape(Split(x)[i], [..., heads[i], size]) -> Split(Reshape(x, [..., all heads, size]))[i]
 *
 * When every piece of the last axis is parted into heads of one size, the whole axis can be, and
 * the pieces are then runs of heads.
 */
#include "support/axes/dims.h"
#include "support/axes/segment.h"
#include "support/graph/draft.h"

/* Reads the heads of a Reshape that leaves all axes of the piece but its last. */
static bool read_heads(const pare_value *piece, int64_t *heads, int64_t *size)
{
    const pare_node *reshape = pare_only_user(piece);
    const pare_value *parted = pare_node_output(reshape, 0);
    int rank = pare_value_rank(piece);
    if (!pare_node_is(reshape, "Reshape") || pare_node_input(reshape, 0) != piece || rank < 1 ||
        pare_value_rank(parted) != rank + 1 || !same_leading_dims(piece, parted, rank - 1))
        return false;
    pare_dim width = pare_dim_product(pare_value_dims(parted) + rank - 1, 2);
    return pare_dim_is_constant(pare_value_dim(parted, -2), heads) &&
           pare_dim_is_constant(pare_value_dim(parted, -1), size) && *size > 0 && *heads > 0 &&
           *heads <= INT32_MAX && pare_dim_equal(width, pare_value_dim(piece, -1)) == PARE_YES;
}

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    const pare_node *old = pare_root(m);
    pare_value *x = pare_node_input(old, 0);
    int rank = pare_value_rank(x);
    size_t count = pare_node_output_count(old);
    if (rank < 1 || rank == PARE_MAX_RANK || !works_on_axis(old, rank - 1) || count < 2 ||
        count > MAX_SEGMENTS)
        return pare_reject(m, "the Split must part the last axis");

    int64_t heads[MAX_SEGMENTS];
    int64_t target[PARE_MAX_RANK] = {0};
    for (size_t i = 0; i < count; i++) {
        int64_t size = 0;
        if (!read_heads(pare_node_output(old, i), &heads[i], &size) ||
            (i > 0 && size != target[rank]))
            return pare_reject(m, "each piece must only be reshaped, into heads of one size");
        target[rank - 1] += heads[i];
        target[rank] = size;
    }

    pare_node *parted = pare_new_node(m, "Reshape", &x, 1, 1);
    pare_set_operand_ints(parted, "shape", target, (size_t)rank + 1);
    pare_node *split = draft_split(m, pare_node_output(parted, 0), rank - 1, heads, count);
    for (size_t i = 0; i < count; i++) {
        const pare_node *reshape = pare_only_user(pare_node_output(old, i));
        pare_replace(m, pare_node_output(reshape, 0), pare_node_output(split, i));
    }
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "Split", fuse, NULL);
}

PARE_PLUGIN("fuse-split-reshapes", "Part the heads once before a Split, not after each piece",
            init);
