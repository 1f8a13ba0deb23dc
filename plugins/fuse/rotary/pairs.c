#include "fuse/rotary/pairs.h"

#include "support/axes/dims.h"
#include "support/axes/fixed-segment.h"
#include "support/axes/segment.h"
#include "support/axes/slice.h"

enum { MAX_CUTS = 3 };

static bool is_concat_of_two(const pare_node *node)
{
    const pare_value *first = pare_node_input(node, 0);
    return pare_node_is(node, "Concat") && pare_node_input_count(node) == 2 &&
           works_on_axis(node, pare_value_rank(first) - 1) &&
           pare_dim_same(pare_value_dim(first, -1), pare_value_dim(pare_node_input(node, 1), -1));
}

/* Whether `wide` is `narrow` with its last axis in two, of which the second has this size. */
static bool parts_last_axis(const pare_value *wide, const pare_value *narrow, int64_t size)
{
    int rank = pare_value_rank(narrow);
    pare_dim whole = pare_dim_mul(pare_value_dim(wide, -2), pare_dim_of(size));
    return rank > 0 && pare_value_rank(wide) == rank + 1 &&
           pare_dim_is(pare_value_dim(wide, -1), size) &&
           pare_dim_same(whole, pare_value_dim(narrow, -1)) &&
           same_leading_dims(wide, narrow, rank - 1);
}

/* What the value was before it got a last axis of size 1; else NULL. */
static pare_value *without_unit_axis(pare_value *value)
{
    const pare_node *node = pare_value_producer(value);
    pare_value *input = pare_node_input(node, 0);
    return pare_node_is(node, "Unsqueeze|Reshape") && parts_last_axis(value, input, 1) ? input
                                                                                       : NULL;
}

bool join_of(const pare_value *value, struct join *join)
{
    const pare_node *node = pare_value_producer(value);
    if (is_concat_of_two(node)) {
        *join = (struct join){pare_node_input(node, 0), pare_node_input(node, 1), false};
        return true;
    }

    const pare_node *stack = pare_parent(node, 0, "Concat");
    *join = (struct join){without_unit_axis(pare_node_input(stack, 0)),
                          without_unit_axis(pare_node_input(stack, 1)), true};
    return pare_node_is(node, "Reshape") && is_concat_of_two(stack) && join->first &&
           join->second && parts_last_axis(pare_node_input(node, 0), value, 2);
}

static bool is_on_last_axis(const pare_value *value, struct fixed_segment *part)
{
    int rank = pare_value_rank(value);
    return fixed_segment_of(value, part) && pare_value_rank(part->source) == rank &&
           part->axis == rank - 1;
}

/* Goes back from a stretch of the last axis to the value that it was cut from. */
static void find_whole(struct pairs *pairs)
{
    struct fixed_segment part;
    for (int i = 0; i < MAX_CUTS && is_on_last_axis(pairs->source, &part); i++) {
        pairs->source = part.source;
        pairs->start += part.start;
    }
}

/* Whether the value is a stretch of the same whole as the pairs, this far behind their start. */
static bool lies_at(pare_value *value, const struct pairs *pairs, int64_t distance)
{
    struct pairs own = {.source = value};
    find_whole(&own);
    return own.source == pairs->source && own.start - pairs->start == distance;
}

/* x[..., start::2] */
static bool read_strided(const pare_value *value, struct pairs *pairs)
{
    const pare_node *node = pare_value_producer(value);
    struct slice slice;
    pairs->source = pare_node_input(node, 0);
    return slice_read(node, &slice) && slice.count == 1 && slice.steps[0] == 2 &&
           slice.axes[0] == pare_value_rank(value) - 1 &&
           pare_dim_is_constant(slice.starts[0], &pairs->start) && pairs->start >= 0;
}

/* x.reshape(..., count, 2)[..., start] */
static bool read_unstacked(const pare_value *value, struct pairs *pairs)
{
    const pare_node *node = pare_value_producer(value);
    if (pare_node_is(node, "Squeeze|Reshape") &&
        parts_last_axis(pare_node_input(node, 0), value, 1))
        value = pare_node_input(node, 0);

    struct fixed_segment part;
    if (!fixed_segment_of(value, &part) || part.axis != pare_value_rank(part.source) - 1 ||
        part.end != part.start + 1)
        return false;
    const pare_node *reshape = pare_value_producer(part.source);
    pairs->source = pare_node_input(reshape, 0);
    pairs->start = part.start;
    return pare_node_is(reshape, "Reshape") && parts_last_axis(part.source, pairs->source, 2);
}

/* Reads one element of each pair. `start` is that of this element. */
static bool read_elements(pare_value *value, bool is_interleaved, struct pairs *pairs)
{
    *pairs = (struct pairs){.source = value};
    if (!pare_dim_is_constant(pare_value_dim(value, -1), &pairs->count) || pairs->count < 1)
        return false;
    if (is_interleaved && !read_strided(value, pairs) && !read_unstacked(value, pairs))
        return false;

    find_whole(pairs);
    return pare_value_rank(pairs->source) == pare_value_rank(value);
}

bool pairs_of(const struct join *join, struct pairs *pairs)
{
    struct pairs second;
    return read_elements(join->first, join->is_interleaved, pairs) &&
           read_elements(join->second, join->is_interleaved, &second) &&
           second.source == pairs->source && second.count == pairs->count &&
           second.start - pairs->start == (join->is_interleaved ? 1 : pairs->count);
}

bool holds_pairs(pare_value *value, const struct pairs *pairs)
{
    return pare_dim_is(pare_value_dim(value, -1), 2 * pairs->count) && lies_at(value, pairs, 0);
}

int64_t size_of_rest(pare_value *value, const struct pairs *pairs)
{
    int64_t size;
    bool is_rest = lies_at(value, pairs, 2 * pairs->count) &&
                   pare_dim_is_constant(pare_value_dim(value, -1), &size);
    return is_rest ? size : 0;
}
