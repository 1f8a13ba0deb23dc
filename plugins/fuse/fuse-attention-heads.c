/* Reshape(Transpose(Attention(Transpose(Reshape(q)), ...))) -> Attention<q_num_heads>(q, ...)
 *
 * Attention and RotaryEmbedding also take [batch, length, heads * size], and then part and join
 * the heads by themselves. The caches have the same layout either way.
 */
#include "support/attention/heads.h"
#include "support/axes/draft-moves.h"
#include "support/graph/draft.h"
#include "support/graph/readers.h"

enum { OPERANDS = 3, MAX_PARTS = 8 };

struct operand {
    pare_node *widener; /* an Expand of the batch */
    pare_node *rotation;
    struct heads heads;
};

static bool widens_only_batch(const pare_node *node)
{
    pare_dim target[PARE_MAX_CONTENTS];
    return pare_node_is(node, "Expand") &&
           pare_value_contents(pare_node_input(node, 1), target) == 4 &&
           pare_dim_is(target[1], 1) && pare_dim_is(target[2], 1) && pare_dim_is(target[3], 1);
}

static bool read_operand(const struct equalities *equalities, const pare_value *value,
                         struct operand *operand)
{
    *operand = (struct operand){0};
    if (only_reader(value) && widens_only_batch(pare_value_producer(value))) {
        operand->widener = pare_value_producer(value);
        value = pare_node_input(operand->widener, 0);
    }
    if (only_reader(value) && pare_node_is(pare_value_producer(value), "RotaryEmbedding")) {
        operand->rotation = pare_value_producer(value);
        value = pare_node_input(operand->rotation, 0);
    }
    return heads_of(equalities, value, &operand->heads) &&
           pare_node_output_count(operand->heads.split) <= MAX_PARTS;
}

/* A twin of the Split along the heads. Those of the three operands merge later. */
static pare_value *draft_part(pare_match *m, pare_value *rows, const struct heads *heads)
{
    int64_t widths[MAX_PARTS];
    size_t count = pare_node_output_count(heads->split);
    size_t own = 0;
    int64_t start = 0;
    for (size_t i = 0; i < count; i++) {
        widths[i] = 0;
        pare_dim_is_constant(pare_value_dim(pare_node_output(heads->split, i), 1), &widths[i]);
        widths[i] *= heads->size;
        own = start == heads->start ? i : own;
        start += widths[i];
    }
    if (start != heads->width)
        return draft_stretch(m, rows, 2, heads->start, heads->start + heads->count * heads->size);
    return pare_node_output(draft_split(m, rows, 2, widths, count), own);
}

/* The projection has a query, a key and a value for one head, and then for the next. */
static pare_value *draft_interleaved_part(pare_match *m, const struct heads *heads)
{
    int64_t first = heads->start / heads->stride;
    int64_t offset = heads->start % heads->stride;
    int64_t parted[] = {0, 0, heads->width / heads->stride, heads->stride};
    pare_value *value = draft_reshape_to(m, heads->source, parted, 4);
    value = draft_stretch(m, value, 2, first, first + heads->count);
    value = draft_stretch(m, value, 3, offset, offset + heads->size);
    return draft_reshape_to(m, value, (int64_t[]){0, 0, heads->count * heads->size}, 3);
}

static pare_value *draft_rows(pare_match *m, const struct heads *heads)
{
    if (heads->stride != heads->size)
        return draft_interleaved_part(m, heads);

    pare_value *rows = heads->source;
    if (pare_value_rank(rows) == 4)
        rows = draft_reshape_to(m, rows, (int64_t[]){0, 0, heads->width}, 3);
    return heads->count * heads->size == heads->width ? rows : draft_part(m, rows, heads);
}

static pare_value *draft_operand(pare_match *m, const struct operand *operand)
{
    pare_value *value = draft_rows(m, &operand->heads);
    if (operand->rotation) {
        value =
            draft_copy_reading(m, operand->rotation, pare_node_input(operand->rotation, 0), value);
        pare_set_int(pare_value_producer(value), "num_heads", operand->heads.count);
    }
    if (!operand->widener)
        return value;
    pare_value *target = draft_stretch(m, pare_node_input(operand->widener, 1), 0, 0, 3);
    return draft_binary(m, "Expand", value, target);
}

static pare_status fuse_at(pare_match *m, struct equalities *equalities)
{
    pare_node *node = pare_root(m);
    if (pare_value_rank(pare_node_input(node, 0)) != 4)
        return pare_reject(m, "the operands must have a rank of 4");

    equalities_learn(equalities);
    struct operand operands[OPERANDS];
    for (size_t i = 0; i < OPERANDS; i++) {
        if (!read_operand(equalities, pare_node_input(node, i), &operands[i]))
            return pare_reject(m,
                               "each operand must be parted into fixed heads, for this node alone");
    }
    pare_value *joined = joined_heads(equalities, pare_node_output(node, 0));
    if (!joined)
        return pare_reject(m, "the heads of the result must be put side by side again");

    pare_value *inputs[OPERANDS];
    for (size_t i = 0; i < OPERANDS; i++)
        inputs[i] = draft_operand(m, &operands[i]);
    pare_node *draft = pare_copy_node(m, node, inputs, OPERANDS, pare_node_output_count(node));
    for (size_t i = OPERANDS; i < pare_node_input_count(node); i++)
        pare_set_input(draft, i, pare_node_input(node, i));
    pare_set_int(draft, "q_num_heads", operands[0].heads.count);
    pare_set_int(draft, "kv_num_heads", operands[1].heads.count);

    for (size_t i = 1; i < pare_node_output_count(node); i++) {
        if (pare_node_output(node, i))
            pare_replace(m, pare_node_output(node, i), pare_node_output(draft, i));
        else
            pare_drop_output(draft, i);
    }
    replace_joined_heads(m, joined, pare_node_output(draft, 0), operands[0].heads.count,
                         operands[2].heads.size);
    return pare_commit(m);
}

static pare_status fuse(pare_match *m, pare_graph *graph, void *data)
{
    (void)data;
    return walk_with_equalities(m, graph, "Attention", fuse_at);
}

static pare_status init(pare_registry *r)
{
    return pare_add_graph_pass(r, fuse, NULL);
}

PARE_PLUGIN("fuse-attention-heads", "Let Attention part and join its heads itself", init);
