#include "support/cut.h"

#include "support/slice.h"

static bool read_axis(const pare_node *node, int64_t *axis)
{
    *axis = pare_node_int(node, "axis", 0);
    return pare_normalize_axes(axis, 1, pare_value_rank(pare_node_input(node, 0)));
}

static bool cut_of_slice(const pare_node *node, struct cut *cut)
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
        cut->axis = slice.axes[i];
        cut->start = index_from_front(slice.starts[i], pare_value_dim(cut->source, cut->axis));
    }
    return narrowed == 1;
}

static bool cut_of_split(const pare_node *node, size_t output, struct cut *cut)
{
    if (output >= MAX_CUTS || !read_axis(node, &cut->axis))
        return false;

    cut->start = pare_dim_of(0);
    for (size_t i = 0; i < output; i++)
        cut->start = pare_dim_add(cut->start, pare_value_dim(pare_node_output(node, i), cut->axis));
    return true;
}

static bool cut_of_gather(const pare_node *node, struct cut *cut)
{
    pare_dim indices[PARE_MAX_CONTENTS];
    const pare_value *list = pare_node_input(node, 1);
    int count = pare_value_rank(list) == 1 ? pare_value_contents(list, indices) : 0;
    if (count < 1 || !read_axis(node, &cut->axis))
        return false;

    pare_dim size = pare_value_dim(cut->source, cut->axis);
    cut->start = index_from_front(indices[0], size);
    for (int i = 1; i < count; i++) {
        pare_dim expected = pare_dim_add(cut->start, pare_dim_of(i));
        if (pare_dim_equal(index_from_front(indices[i], size), expected) != PARE_YES)
            return false;
    }
    return true;
}

bool cut_of(const pare_value *value, struct cut *cut)
{
    const pare_node *node = pare_value_producer(value);
    *cut = (struct cut){.source = pare_node_input(node, 0)};

    bool is_cut = false;
    if (pare_node_is(node, "Slice"))
        is_cut = cut_of_slice(node, cut);
    else if (pare_node_is(node, "Split"))
        is_cut = cut_of_split(node, pare_value_index(value), cut);
    else if (pare_node_is(node, "Gather"))
        is_cut = cut_of_gather(node, cut);

    cut->length = pare_value_dim(value, cut->axis);
    return is_cut && pare_dim_is_known(cut->start) && pare_dim_is_known(cut->length);
}

bool works_on_axis(const pare_node *node, int64_t axis)
{
    /* A Concat of opset 1 may leave its axis out, and then means 1. */
    int64_t own = pare_node_int(node, "axis", pare_node_is(node, "Concat") ? 1 : 0);
    return own == axis ||
           (pare_normalize_axes(&own, 1, pare_value_rank(pare_node_input(node, 0))) && own == axis);
}
