/* RotaryEmbedding(x, cos, sin) -> Concat(a * cos - b * sin, a * sin + b * cos, the rest of x)
 *
 * That is its definition. In each head, a and b are the two halves of the part that is rotated or,
 * with `interleaved`, its even and its odd elements. Position ids pick rows of cos and sin.
 */
#include "support/graph/draft.h"
#include "support/lowering/lowering.h"

/* The angles of each token, with an axis of size 1 for the heads. */
static pare_value *draft_angles(pare_match *m, const pare_node *node, size_t input,
                                int64_t head_axis)
{
    pare_value *angles = pare_node_input(node, input);
    if (pare_node_input(node, 3))
        angles = draft_gather(m, angles, pare_node_input(node, 3), 0);
    return draft_on_axes(m, "Unsqueeze", angles, &head_axis, 1);
}

/* Rotates the first "width" elements of each of "heads". */
static pare_value *draft_rotation(pare_match *m, bool is_interleaved)
{
    pare_emit(m, is_interleaved ? "a = Slice(heads, [0], width, [3], [2])\n"
                                  "b = Slice(heads, [1], width, [3], [2])"
                                : "a = Slice(heads, [0], half, [3])\n"
                                  "b = Slice(heads, half, width, [3])");
    pare_emit(m, "real = Sub(Mul(a, cos), Mul(b, sin))\n"
                 "imaginary = Add(Mul(a, sin), Mul(b, cos))");
    if (!is_interleaved)
        return emit_value(m, "rotated = Concat<axis = 3>(real, imaginary)");
    return emit_value(m,
                      "pairs = Concat<axis = 4>(Unsqueeze(real, [4]), Unsqueeze(imaginary, [4]))\n"
                      "rotated = Reshape(pairs, Concat<axis = 0>([0, 0, 0], width))");
}

static pare_status lower(pare_match *m, const pare_node *node, pare_dtype dtype)
{
    (void)dtype;
    pare_value *x = pare_node_input(node, 0);
    int rank = pare_value_rank(x);
    int64_t heads = pare_node_int(node, "num_heads", 0);
    if (rank != 4 && (rank != 3 || heads < 1))
        return pare_reject(m, "the rank or the number of heads is not known");

    int64_t width = pare_node_int(node, "rotary_embedding_dim", 0);
    int64_t half = width / 2;
    pare_value *cos = pare_node_input(node, 1);
    /* No case: such a node is invalid. */
    if (width != 0 && pare_dim_equal(pare_value_dim(cos, -1), pare_dim_of(half)) == PARE_NO)
        return pare_reject(m, "the rows of cos are not half as long as the part that is rotated");

    pare_bind(m, "heads", rank == 4 ? x : draft_heads(m, x, heads));
    pare_bind(m, "cos", draft_angles(m, node, 1, rank == 4 ? 1 : 2));
    pare_bind(m, "sin", draft_angles(m, node, 2, rank == 4 ? 1 : 2));
    pare_bind(m, "half", width != 0 ? pare_new_ints(m, &half, 1) : draft_size_list(m, cos, -1));
    pare_emit(m, "width = Add(half, half)");
    pare_value *y = draft_rotation(m, pare_node_int(node, "interleaved", 0) != 0);

    if (width != 0) {
        pare_bind(m, "end", pare_new_ints(m, (int64_t[]){INT64_MAX}, 1));
        y = emit_value(m, "whole = Concat<axis = 3>(rotated, Slice(heads, width, end, [3]))");
    }
    return pare_commit_as(m, rank == 4 ? y : draft_joined_heads(m, y, pare_value_dim(x, 2)));
}

static pare_status init(pare_registry *r)
{
    return add_lowering(r, "RotaryEmbedding", lower);
}

PARE_PLUGIN("lower-rotary-embedding", "Spell out RotaryEmbedding", init);
