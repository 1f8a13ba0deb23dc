#include "support/axes/fixed-segment.h"

#include "support/axes/segment.h"

static bool read_segment(const pare_value *value, struct fixed_segment *part)
{
    struct segment segment;
    if (!segment_of(value, &segment))
        return false;
    part->axis = segment.axis;
    return pare_dim_is_constant(pare_value_dim(part->source, segment.axis), &part->size) &&
           pare_dim_is_constant(segment.start, &part->start) &&
           pare_dim_is_constant(pare_dim_add(segment.start, segment.length), &part->end);
}

static bool read_pick(const pare_node *gather, struct fixed_segment *part)
{
    pare_dim index[PARE_MAX_CONTENTS];
    part->axis = pare_node_int(gather, "axis", 0);
    if (!pare_normalize_axes(&part->axis, 1, pare_value_rank(part->source)) ||
        !pare_dim_is_constant(pare_value_dim(part->source, part->axis), &part->size) ||
        pare_value_contents(pare_node_input(gather, 1), index) != 1 ||
        !pare_dim_is_constant(index[0], &part->start) || part->start >= part->size)
        return false;

    if (part->start < 0)
        part->start += part->size;
    part->end = part->start + 1;
    return true;
}

bool fixed_segment_of(const pare_value *value, struct fixed_segment *part)
{
    const pare_node *node = pare_value_producer(value);
    *part = (struct fixed_segment){.source = pare_node_input(node, 0)};
    bool picks = pare_node_is(node, "Gather") && pare_value_rank(pare_node_input(node, 1)) == 0;
    return (picks ? read_pick(node, part) : read_segment(value, part)) && part->start >= 0 &&
           part->start < part->end && part->end <= part->size;
}
