#include "support/part.h"

#include "support/cut.h"

static bool read_cut(const pare_value *value, struct part *part)
{
    struct cut cut;
    if (!cut_of(value, &cut))
        return false;
    part->axis = cut.axis;
    return pare_dim_is_constant(pare_value_dim(part->source, cut.axis), &part->size) &&
           pare_dim_is_constant(cut.start, &part->start) &&
           pare_dim_is_constant(pare_dim_add(cut.start, cut.length), &part->end);
}

static bool read_pick(const pare_node *gather, struct part *part)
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

bool part_of(const pare_value *value, struct part *part)
{
    const pare_node *node = pare_value_producer(value);
    *part = (struct part){.source = pare_node_input(node, 0)};
    bool picks = pare_node_is(node, "Gather") && pare_value_rank(pare_node_input(node, 1)) == 0;
    return (picks ? read_pick(node, part) : read_cut(value, part)) && part->start >= 0 &&
           part->start < part->end && part->end <= part->size;
}
