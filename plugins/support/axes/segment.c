#include "support/axes/segment.h"

#include "support/axes/slice.h"

static bool read_axis(const pare_node *node, int64_t *axis)
{
    *axis = pare_node_int(node, "axis", 0);
    return pare_normalize_axes(axis, 1, pare_value_rank(pare_node_input(node, 0)));
}

static bool segment_of_slice(const pare_node *node, struct segment *segment)
{
    struct slice slice;
    if (!slice_read(node, &slice))
        return false;

    int narrowed = 0;
    for (int i = 0; i < slice.count; i++) {
        if (slice_takes_whole_axis(node, &slice, i))
            continue;
        if (slice.steps[i] != 1)
            return false;
        narrowed++;
        segment->axis = slice.axes[i];
        segment->start =
            index_from_front(slice.starts[i], pare_value_dim(segment->source, segment->axis));
    }
    return narrowed == 1;
}

static bool segment_of_split(const pare_node *node, size_t output, struct segment *segment)
{
    if (output >= MAX_SEGMENTS || !read_axis(node, &segment->axis))
        return false;

    segment->start = pare_dim_of(0);
    for (size_t i = 0; i < output; i++)
        segment->start =
            pare_dim_add(segment->start, pare_value_dim(pare_node_output(node, i), segment->axis));
    return true;
}

static bool segment_of_gather(const pare_node *node, struct segment *segment)
{
    pare_dim indices[PARE_MAX_CONTENTS];
    const pare_value *list = pare_node_input(node, 1);
    int count = pare_value_rank(list) == 1 ? pare_value_contents(list, indices) : 0;
    if (count < 1 || !read_axis(node, &segment->axis))
        return false;

    pare_dim size = pare_value_dim(segment->source, segment->axis);
    segment->start = index_from_front(indices[0], size);
    for (int i = 1; i < count; i++) {
        pare_dim expected = pare_dim_add(segment->start, pare_dim_of(i));
        if (pare_dim_equal(index_from_front(indices[i], size), expected) != PARE_YES)
            return false;
    }
    return true;
}

bool segment_of(const pare_value *value, struct segment *segment)
{
    const pare_node *node = pare_value_producer(value);
    *segment = (struct segment){.source = pare_node_input(node, 0)};

    bool is_segment = false;
    if (pare_node_is(node, "Slice"))
        is_segment = segment_of_slice(node, segment);
    else if (pare_node_is(node, "Split"))
        is_segment = segment_of_split(node, pare_value_index(value), segment);
    else if (pare_node_is(node, "Gather"))
        is_segment = segment_of_gather(node, segment);

    segment->length = pare_value_dim(value, segment->axis);
    return is_segment && pare_dim_is_known(segment->start) && pare_dim_is_known(segment->length);
}

bool works_on_axis(const pare_node *node, int64_t axis)
{
    /* A Concat of opset 1 may leave its axis out, and then means 1. */
    int64_t own = pare_node_int(node, "axis", pare_node_is(node, "Concat") ? 1 : 0);
    return own == axis ||
           (pare_normalize_axes(&own, 1, pare_value_rank(pare_node_input(node, 0))) && own == axis);
}
