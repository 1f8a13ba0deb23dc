/* MatMul(Softmax(MatMul(q, Transpose(k)) * scale + mask), v) -> Attention(q, k, v, mask)
 *
 * The scale may be anywhere, and the mask may be added, chosen by a Where, or be several. The
 * operator broadcasts less than MatMul and Add do, so an operand that may be too small is expanded
 * first. ONNX Runtime's kernel gives zeros for a row that holds only the lowest float, as left
 * padding makes them, so that number is raised by one step.
 */
#include "support/attention/bias.h"
#include "support/attention/cache.h"
#include "support/axes/draft-moves.h"
#include "support/graph/draft.h"
#include "support/graph/rounding.h"
#include "support/layers/affine.h"

#include <math.h>

static const axis_set HEADS = 1U << 1;

static pare_value *draft_queries(const struct extent *extent)
{
    const struct attention_block *block = extent->block;
    axis_set all_but_columns = (1U << (extent->rank - 1)) - 1;
    pare_value *queries = block->queries;
    for (int i = 0; i < block->step_count; i++) {
        const struct score_step *step = &block->steps[i];
        if (step->kind == STEP_FACTOR)
            queries = draft_copy_reading(extent->m, step->node, step->scores, queries);
    }
    return draft_widened(extent, queries, short_axes(extent, block->queries, all_but_columns));
}

/* The axes before the matrices, but for one head that all queries share. */
static axis_set leading_axes(const struct extent *extent)
{
    const struct attention_block *block = extent->block;
    axis_set axes = (1U << (extent->rank - 2)) - 1;
    if (pare_dim_is(aligned_size(extent, block->keys, 1), 1) &&
        pare_dim_is(aligned_size(extent, block->values, 1), 1))
        axes &= ~HEADS;
    return axes;
}

static pare_value *draft_keys(const struct extent *extent)
{
    pare_value *keys = extent->block->keys;
    axis_set axes = short_axes(extent, keys, leading_axes(extent) | 1U << (extent->rank - 1));
    keys = draft_swap(extent->m, keys, extent->rank, extent->rank - 2);
    return draft_widened_keys(extent, keys, axes);
}

static pare_value *draft_values(const struct extent *extent)
{
    pare_value *values = extent->block->values;
    values = draft_widened(extent, values, short_axes(extent, values, leading_axes(extent)));
    if (extent->block->is_transposed)
        return draft_swap(extent->m, values, extent->rank, extent->rank - 2);
    return values;
}

static pare_value *draft_attention(const struct extent *extent)
{
    const struct attention_block *block = extent->block;
    pare_value *inputs[4];
    inputs[0] = draft_queries(extent);
    inputs[1] = draft_keys(extent);
    inputs[2] = draft_values(extent);
    inputs[3] = draft_bias(extent, true);
    pare_node *node = pare_new_node(extent->m, "Attention", inputs, inputs[3] ? 4 : 3, 1);

    pare_set_float(node, "scale", (float)block->scale);
    if (block->cap != 0)
        pare_set_float(node, "softcap", (float)block->cap);
    pare_dtype precision = pare_value_dtype(pare_node_output(block->softmax, 0));
    if (precision != pare_value_dtype(block->scores))
        pare_set_int(node, "softmax_precision", precision);
    if (extent->rank == 3) {
        pare_set_int(node, "q_num_heads", 1);
        pare_set_int(node, "kv_num_heads", 1);
    }

    pare_value *result = pare_node_output(node, 0);
    return block->is_transposed ? draft_swap(extent->m, result, extent->rank, extent->rank - 2)
                                : result;
}

static pare_status fuse_at(pare_match *m, struct equalities *equalities)
{
    pare_status status = require_float_operator(m, "Attention", pare_node_input(pare_root(m), 0));
    if (status != PARE_OK)
        return status;

    struct attention_block block;
    const char *problem = attention_block_of(pare_root(m), &block);
    if (problem || (problem = why_no_bias(&block)))
        return pare_reject(m, "%s", problem);
    struct extent extent = {m, equalities, &block, pare_value_rank(block.scores)};
    if (extent.rank != 3 && extent.rank != 4)
        return pare_reject(m, "the scores must have a rank of 3 or 4");
    if (!isnormal((float)block.scale) || (block.cap != 0 && !isnormal((float)block.cap)))
        return pare_reject(m, "the scale does not fit a float");
    if (block.cap != 0 && block.bias_count > 0)
        return pare_reject(m, "runtimes differ on whether the cap or the mask comes first");
    if (!pare_can_emit(m, "Attention", pare_value_dtype(block.scores)))
        return pare_reject(m, "runtimes have no Attention for the type of the queries");

    equalities_learn(equalities);
    if (grows_a_cache(block.keys))
        equate(equalities, pare_value_dim(block.keys, -1), pare_value_dim(block.weights, -1));
    if (!reshapes_keep_extent(&extent))
        return pare_reject(m, "Reshapes of the scores must keep their rows, and undo each other");

    pare_focus(m, block.mixer);
    return commit_reordered_as(m, draft_attention(&extent));
}

static pare_status fuse(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    return walk_with_equalities(m, graph, "Softmax", fuse_at);
}

static pare_status init(pare_registry *r)
{
    return pare_add_graph_pass(r, fuse, NULL);
}

PARE_PLUGIN("fuse-attention", "Turn the products and the Softmax of attention into Attention",
            init);
