#include "support/attention/heads.h"

#include "support/axes/draft-moves.h"
#include "support/axes/fixed-segment.h"
#include "support/axes/permutation.h"
#include "support/graph/readers.h"

enum { HEADS_AXIS = 1, SIZE_AXIS = 3, MAX_CUTS = 2 };

static bool fixed_size(const struct equalities *equalities, const pare_value *value, int axis,
                       int64_t *size)
{
    return pare_dim_is_constant(simplest_size(equalities, pare_value_dim(value, axis)), size) &&
           *size > 0;
}

/* Whether `flat` is a [batch, length, width] for `parted`, which has its length on this axis. */
static bool is_flat_form(const struct equalities *equalities, const pare_value *flat,
                         const pare_value *parted, int length_axis)
{
    return pare_value_rank(flat) == 3 && axes_agree(equalities, flat, 0, parted, 0) &&
           axes_agree(equalities, flat, 1, parted, length_axis);
}

static bool has_one_head_or_token(const pare_value *value)
{
    return pare_dim_is(pare_value_dim(value, 1), 1) || pare_dim_is(pare_value_dim(value, 2), 1);
}

/* The value with its heads side by side, of which `value` is a Transpose or a Reshape. */
static pare_value *source_of(const struct equalities *equalities, const pare_value *value)
{
    const pare_node *node = pare_value_producer(value);
    pare_value *input = pare_node_input(node, 0);
    if (pare_node_is(node, "Reshape|Unsqueeze") && has_one_head_or_token(value))
        return is_flat_form(equalities, input, value, 2) ? input : NULL;
    if (!swaps_axis_with_next(node, HEADS_AXIS))
        return NULL;

    const pare_node *reshape = pare_parent(node, 0, "Reshape");
    pare_value *flat = pare_node_input(reshape, 0);
    return is_flat_form(equalities, flat, input, 1) ? flat : input;
}

bool heads_of(const struct equalities *equalities, const pare_value *value, struct heads *heads)
{
    *heads = (struct heads){0};
    if (pare_value_rank(value) != 4 || !only_reader(value) ||
        !fixed_size(equalities, value, HEADS_AXIS, &heads->count) ||
        !fixed_size(equalities, value, SIZE_AXIS, &heads->size))
        return false;

    int64_t starts[4] = {0};
    struct fixed_segment part;
    for (int i = 0; i < MAX_CUTS && fixed_segment_of(value, &part); i++) {
        if (pare_value_rank(part.source) != 4 ||
            (part.axis != HEADS_AXIS && part.axis != SIZE_AXIS))
            return false;
        if (i == 0 && part.axis == HEADS_AXIS && pare_node_is(pare_value_producer(value), "Split"))
            heads->split = pare_value_producer(value);
        else
            heads->split = NULL;
        starts[part.axis] += part.start;
        value = part.source;
    }

    int64_t all_heads;
    heads->source = source_of(equalities, value);
    if (!heads->source || !fixed_size(equalities, value, HEADS_AXIS, &all_heads) ||
        !fixed_size(equalities, value, SIZE_AXIS, &heads->stride) ||
        heads->stride > INT32_MAX / all_heads)
        return false;
    heads->start = starts[HEADS_AXIS] * heads->stride + starts[SIZE_AXIS];
    heads->width = all_heads * heads->stride;
    return true;
}

pare_value *joined_heads(const struct equalities *equalities, const pare_value *result)
{
    const pare_node *reader = pare_only_user(result);
    pare_value *next = pare_node_output(reader, 0);
    if (pare_node_is(reader, "Reshape|Squeeze") && has_one_head_or_token(result))
        return is_flat_form(equalities, next, result, 2) ? next : NULL;
    if (!swaps_axis_with_next(reader, HEADS_AXIS))
        return NULL;

    const pare_node *reshape = pare_only_user(next);
    pare_value *flat = pare_node_output(reshape, 0);
    return pare_node_is(reshape, "Reshape") && is_flat_form(equalities, flat, next, 1) ? flat
                                                                                       : next;
}

void replace_joined_heads(pare_match *m, pare_value *joined, pare_value *flat, int64_t count,
                          int64_t size)
{
    if (pare_value_rank(joined) == 4)
        flat = draft_reshape_to(m, flat, (int64_t[]){0, 0, count, size}, 4);
    pare_replace(m, joined, flat);
}
