/* MatMul(Softmax(MatMul(q, Transpose(k)) + mask), v), with q, k, v = Split(MatMul(x, w) + b)
 *     -> com.microsoft::Attention(x, w, b, attention_bias = mask)
 *
 * The operator projects each head by itself, so nothing is transposed or split. The mask stays a
 * bias: the operator's `mask_index` holds lengths, which cannot describe left padding.
 */
#include "support/attention/bias.h"
#include "support/attention/heads.h"
#include "support/axes/permutation.h"
#include "support/graph/draft.h"
#include "support/graph/readers.h"
#include "support/graph/rounding.h"
#include "support/layers/layer.h"

#include <math.h>

static const char FUSED[] = "com.microsoft::Attention";
enum { PARTS = 3, BIAS_INPUT = 5 };

static bool is_plain(const struct attention_block *block)
{
    for (int i = 0; i < block->step_count; i++) {
        if (block->steps[i].kind == STEP_FACTOR || block->steps[i].kind == STEP_CAST)
            return false;
    }
    return pare_value_rank(block->scores) == 4 && block->cap == 0 && !block->is_reshaped &&
           !block->is_transposed && !block->zeroes_nan && isnormal((float)block->scale);
}

/* Whether the queries, keys and values share out the columns of one value. */
static bool read_parts(const struct extent *extent, struct heads parts[PARTS])
{
    const struct attention_block *block = extent->block;
    const pare_node *transpose = pare_value_producer(block->keys);
    const pare_value *values[] = {block->queries, pare_node_input(transpose, 0), block->values};
    if (!swaps_axis_with_next(transpose, -2) || !only_reader(block->keys))
        return false;

    int64_t width = 0;
    for (int i = 0; i < PARTS; i++) {
        if (!heads_of(extent->equalities, values[i], &parts[i]) ||
            parts[i].source != parts[0].source || parts[i].count != parts[0].count)
            return false;
        width += parts[i].count * parts[i].size;
    }
    return width == parts[0].width && pare_value_rank(parts[0].source) == 3;
}

static bool read_projection(const struct heads *part, struct layer *layer)
{
    return layer_ending_in(part->source, layer) && pare_node_is(layer->node, "MatMul") &&
           pare_value_rank(pare_node_input(layer->node, 0)) == 3 &&
           (!layer->bias || (pare_value_rank(layer->bias) == 1 &&
                             pare_dim_is(pare_value_dim(layer->bias, 0), part->width)));
}

/* Puts the columns in the order of queries, keys and values, and within those of the heads. */
static pare_value *draft_in_order(pare_match *m, pare_value *value, const struct heads parts[PARTS])
{
    int64_t *columns = value ? pare_scratch(m, (size_t)parts[0].width, sizeof *columns) : NULL;
    int64_t count = 0;
    bool is_in_order = true;
    for (const struct heads *part = parts; columns && part < parts + PARTS; part++) {
        for (int64_t i = 0; i < part->count * part->size; i++, count++) {
            columns[count] = part->start + i / part->size * part->stride + i % part->size;
            is_in_order = is_in_order && columns[count] == count;
        }
    }
    if (is_in_order)
        return value;
    return draft_gather(m, value, pare_new_ints(m, columns, (size_t)count),
                        pare_value_rank(value) - 1);
}

/* The schema lets the projection's bias be left out, but ONNX Runtime 1.24 then crashes. */
static pare_value *draft_zeros(pare_match *m, pare_dtype dtype, int64_t count)
{
    void *zeros = NULL;
    return pare_new_constant(m, pare_tensor_new(m, dtype, 1, &count, &zeros));
}

static pare_value *draft_attention(const struct extent *extent, const struct layer *layer,
                                   const struct heads parts[PARTS])
{
    pare_match *m = extent->m;
    pare_value *inputs[PARTS] = {pare_node_input(layer->node, 0)};
    if (short_axes(extent, extent->block->queries, 1U << 0)) {
        pare_value *sizes[2] = {draft_full_size(extent, 0)};
        sizes[1] = pare_new_ints(m, (int64_t[]){1, 1}, 2);
        inputs[0] = draft_binary(m, "Expand", inputs[0], draft_concat(m, sizes, 2, 0));
    }
    inputs[1] = draft_in_order(m, pare_node_input(layer->node, 1), parts);
    inputs[2] = layer->bias
                    ? draft_in_order(m, layer->bias, parts)
                    : draft_zeros(m, pare_value_dtype(extent->block->scores), parts[0].width);
    pare_value *bias = draft_bias(extent, false);

    pare_node *node = pare_new_node(m, FUSED, inputs, PARTS, 1);
    if (bias)
        pare_set_input(node, BIAS_INPUT, bias);
    pare_set_int(node, "num_heads", parts[0].count);
    pare_set_float(node, "scale", (float)extent->block->scale);
    int64_t widths[PARTS];
    for (int i = 0; i < PARTS; i++)
        widths[i] = parts[i].count * parts[i].size;
    if (widths[2] != widths[0])
        pare_set_ints(node, "qkv_hidden_sizes", widths, PARTS);
    return pare_node_output(node, 0);
}

static pare_status fuse_at(pare_match *m, struct equalities *equalities)
{
    if (pare_option_flag(pare_match_options(m), "as-function"))
        return pare_reject(m, "as-function needs one node, and the mask may take several more");

    struct attention_block block;
    const char *problem = attention_block_of(pare_root(m), &block);
    if (!problem)
        problem = why_no_bias(&block);
    if (problem)
        return pare_reject(m, "%s", problem);
    if (!is_plain(&block) || !pare_can_emit(m, FUSED, pare_value_dtype(block.scores)))
        return pare_reject(m, "the scores must be floats of rank 4, only scaled and masked");

    equalities_learn(equalities);
    struct extent extent = {m, equalities, &block, 4};
    struct heads parts[PARTS];
    struct layer layer;
    if (!read_parts(&extent, parts) || !read_projection(parts, &layer))
        return pare_reject(m, "one MatMul must give just the queries, the keys and the values");
    pare_value *joined = joined_heads(equalities, pare_node_output(block.mixer, 0));
    if (!joined || short_axes(&extent, block.queries, 1U << 1 | 1U << 2))
        return pare_reject(m,
                           "the result must have the heads and rows of the queries, side by side");
    pare_status status = require_free_last_bit(m, joined);
    if (status != PARE_OK)
        return status;

    pare_focus(m, block.mixer);
    pare_value *result = draft_attention(&extent, &layer, parts);
    replace_joined_heads(m, joined, result, parts[2].count, parts[2].size);
    return pare_commit(m);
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

PARE_PLUGIN("ort-attention",
            "Fuse self-attention with its projection into ONNX Runtime's Attention", init);
