/* x * cos + Concat(-x2, x1) * sin -> RotaryEmbedding(x, cos, sin)
 *
 * Each pair of elements is turned by one angle. The pairs may be neighbours or lie in the two
 * halves of a head, and the rest of a head may pass unchanged. The operator does not broadcast,
 * so its tables are expanded to the batch and the length, once for all layers.
 */
#include "fuse/rotary/rotation.h"
#include "support/attention/equalities.h"
#include "support/axes/draft-moves.h"
#include "support/axes/segment.h"
#include "support/graph/draft.h"
#include "support/graph/rounding.h"
#include "support/sizes/size-of.h"

enum { NO_HEADS = -1, OPSET_WITH_ROTARY_EMBEDDING = 23 };

struct fusion {
    pare_match *m;
    const struct equalities *equalities;
    struct rotation rotation;
    pare_value *result;
    int rank;
    int heads_axis; /* along which the tables do not vary */
    int length_axis;
    int64_t width; /* of a head, with the elements that are not turned */
};

static pare_dim size_in_table(const struct fusion *fusion, const pare_value *table, int axis)
{
    int from_end = axis - fusion->rank;
    return pare_value_rank(table) < -from_end ? pare_dim_of(1) : pare_value_dim(table, from_end);
}

static bool tables_are_flat_along(const struct fusion *fusion, int axis)
{
    return pare_dim_is(size_in_table(fusion, fusion->rotation.cosines, axis), 1) &&
           pare_dim_is(size_in_table(fusion, fusion->rotation.sines, axis), 1);
}

static bool find_axes(struct fusion *fusion)
{
    const pare_value *x = fusion->rotation.pairs.source;
    fusion->heads_axis = fusion->rank == 3 ? NO_HEADS : tables_are_flat_along(fusion, 1) ? 1 : 2;
    fusion->length_axis = fusion->heads_axis == 1 ? 2 : 1;
    if (fusion->rank != 4 || fusion->heads_axis == 1)
        return fusion->rank == 3 || fusion->rank == 4;
    return tables_are_flat_along(fusion, 2) && pare_dim_is_constant(pare_value_dim(x, 2), NULL);
}

static bool has_entry_for_each(const struct rotation *rotation, const pare_value *table)
{
    return pare_dim_is(pare_value_dim(table, -1),
                       rotation->pairs.count * (rotation->are_doubled ? 2 : 1));
}

/* Takes in a Concat that puts the rest of the head behind the turned elements. */
static void take_rest(struct fusion *fusion)
{
    const pare_node *concat = pare_only_user(fusion->result);
    if (!pare_node_is(concat, "Concat") || pare_node_input_count(concat) != 2 ||
        !works_on_axis(concat, fusion->rank - 1))
        return;

    int64_t rest = size_of_rest(pare_node_input(concat, 1), &fusion->rotation.pairs);
    if (rest > 0 && rest % 2 == 0) {
        fusion->width += rest;
        fusion->result = pare_node_output(concat, 0);
    }
}

/* A [batch, length, pairs] in which the first two sizes may still be 1. */
static pare_value *draft_table(const struct fusion *fusion, pare_value *table)
{
    pare_match *m = fusion->m;
    const struct rotation *rotation = &fusion->rotation;
    int64_t count = rotation->pairs.count;
    for (int rank = pare_value_rank(table); rank < fusion->rank; rank++)
        table = draft_with_axis(m, "Unsqueeze", table, 0);
    if (fusion->heads_axis != NO_HEADS)
        table = draft_with_axis(m, "Squeeze", table, fusion->heads_axis);
    if (!rotation->are_doubled)
        return table;

    table = draft_stretch(m, table, 2, rotation->is_interleaved ? 1 : count, 2 * count);
    if (rotation->is_interleaved)
        pare_set_operand_ints(pare_value_producer(table), "steps", &(int64_t){2}, 1);
    return table;
}

/* [batch, length, 1] */
static pare_value *draft_target(pare_match *m, pare_value *x, int length_axis)
{
    pare_value *sizes[3];
    sizes[0] = draft_size_of(m, x, 0);
    sizes[1] = draft_size_of(m, x, length_axis);
    sizes[2] = draft_one_int(m, 1);
    return draft_concat(m, sizes, 3, 0);
}

/* Whether the tables provably do not make the batch or the length larger. */
static bool keeps_sizes(const struct fusion *fusion)
{
    const pare_value *x = fusion->rotation.pairs.source;
    return axes_agree(fusion->equalities, x, 0, fusion->result, 0) &&
           axes_agree(fusion->equalities, x, fusion->length_axis, fusion->result,
                      fusion->length_axis);
}

/* Drafts the three inputs, with one batch and one length. */
static void draft_inputs(const struct fusion *fusion, pare_value *inputs[3])
{
    pare_match *m = fusion->m;
    const struct pairs *pairs = &fusion->rotation.pairs;
    pare_value *target = draft_target(m, pairs->source, fusion->length_axis);
    inputs[0] = pairs->source;
    if (!pare_dim_is(pare_value_dim(pairs->source, -1), fusion->width))
        inputs[0] = draft_stretch(m, inputs[0], -1, pairs->start, pairs->start + fusion->width);
    inputs[1] = draft_binary(m, "Expand", draft_table(fusion, fusion->rotation.cosines), target);
    inputs[2] = draft_binary(m, "Expand", draft_table(fusion, fusion->rotation.sines), target);
    if (keeps_sizes(fusion))
        return;

    inputs[1] = draft_binary(m, "Expand", inputs[1], draft_shape(m, inputs[2]));
    inputs[2] = draft_binary(m, "Expand", inputs[2], draft_shape(m, inputs[1]));
    int64_t picks[4] = {0, 2, 2, 2};
    picks[fusion->length_axis] = 1;
    pare_value *parts[] = {draft_stretch(m, draft_shape(m, inputs[1]), 0, 0, 2),
                           draft_one_int(m, 1)};
    target = draft_gather(m, draft_concat(m, parts, 2, 0),
                          pare_new_ints(m, picks, (size_t)fusion->rank), 0);
    inputs[0] = draft_binary(m, "Expand", inputs[0], target);
}

static pare_value *draft_rotation(const struct fusion *fusion)
{
    pare_match *m = fusion->m;
    const struct rotation *rotation = &fusion->rotation;
    pare_value *inputs[3];
    draft_inputs(fusion, inputs);

    /* Heads that come after the length are one axis to the operator. */
    int64_t heads = 1;
    if (fusion->heads_axis == 2) {
        pare_dim_is_constant(pare_value_dim(rotation->pairs.source, 2), &heads);
        inputs[0] = draft_reshape_to(m, inputs[0], (int64_t[]){0, 0, heads * fusion->width}, 3);
    }

    pare_node *node = pare_new_node(m, "RotaryEmbedding", inputs, 3, 1);
    if (fusion->heads_axis != 1)
        pare_set_int(node, "num_heads", heads);
    if (rotation->is_interleaved)
        pare_set_int(node, "interleaved", 1);
    if (fusion->width > 2 * rotation->pairs.count)
        pare_set_int(node, "rotary_embedding_dim", 2 * rotation->pairs.count);
    if (fusion->heads_axis != 2)
        return pare_node_output(node, 0);
    return draft_reshape_to(m, pare_node_output(node, 0), (int64_t[]){0, 0, heads, fusion->width},
                            4);
}

static pare_status fuse_at(pare_match *m, struct equalities *equalities)
{
    struct fusion fusion = {m, equalities, .result = pare_node_output(pare_root(m), 0)};
    const struct rotation *rotation = &fusion.rotation;
    const char *problem = rotation_of(fusion.result, &fusion.rotation);
    if (problem)
        return pare_reject(m, "%s", problem);
    pare_status status = require_float_operator(m, "RotaryEmbedding", fusion.result);
    if (status != PARE_OK)
        return status;

    fusion.rank = pare_value_rank(fusion.result);
    fusion.width = 2 * rotation->pairs.count;
    if (!has_entry_for_each(rotation, rotation->cosines) ||
        !has_entry_for_each(rotation, rotation->sines))
        return pare_reject(m, "each pair must have its own entry in the tables");
    if (pare_value_rank(rotation->pairs.source) != fusion.rank || !find_axes(&fusion))
        return pare_reject(m, "the rank must be 3 or 4, and all heads must share the tables");

    equalities_learn(equalities);
    take_rest(&fusion);
    pare_focus(m, pare_value_producer(fusion.result));
    return commit_reordered_as(m, draft_rotation(&fusion));
}

static pare_status fuse(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    if (pare_graph_opset(graph, "") < OPSET_WITH_ROTARY_EMBEDDING)
        return pare_reject(m, "RotaryEmbedding came with opset 23");
    return walk_with_equalities(m, graph, "Add|Concat|Reshape", fuse_at);
}

static pare_status init(pare_registry *r)
{
    return pare_add_graph_pass(r, fuse, NULL);
}

PARE_PLUGIN("fuse-rotary-embedding", "Turn the rotation of queries and keys into RotaryEmbedding",
            init);
