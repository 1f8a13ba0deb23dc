#include "support/axes/slice.h"

/* Returns how many bounds there are, which the shape tells even when their values are unknown. */
static int read_bounds(const pare_node *node, const char *name, pare_dim *bounds)
{
    int count = pare_operand_dims(node, name, bounds, PARE_MAX_RANK);
    if (count >= 0)
        return count;

    int64_t length = 0;
    pare_dim dim = pare_value_dim(pare_operand_value(node, name), 0);
    if (!pare_dim_is_constant(dim, &length) || length < 0 || length > PARE_MAX_RANK)
        return PARE_UNKNOWN;
    for (int64_t i = 0; i < length; i++)
        bounds[i] = pare_dim_unknown();
    return (int)length;
}

/* Leaves `numbers` as they are when the operand is absent. */
static bool read_optional(const pare_node *node, const char *name, int64_t *numbers, int count)
{
    int found = pare_operand_ints(node, name, numbers, PARE_MAX_RANK);
    return found == count || found == PARE_ABSENT;
}

bool slice_read(const pare_node *node, struct slice *slice)
{
    if (!pare_node_is(node, "Slice"))
        return false;

    slice->count = read_bounds(node, "starts", slice->starts);
    if (slice->count < 0 || read_bounds(node, "ends", slice->ends) != slice->count)
        return false;

    for (int i = 0; i < slice->count; i++) {
        slice->axes[i] = i;
        slice->steps[i] = 1;
    }
    if (!read_optional(node, "axes", slice->axes, slice->count) ||
        !read_optional(node, "steps", slice->steps, slice->count))
        return false;

    int rank = pare_value_rank(pare_node_input(node, 0));
    for (int i = 0; i < slice->count; i++) {
        if (slice->steps[i] == 0 || (slice->axes[i] < 0 && rank < 0))
            return false;
    }
    return pare_normalize_axes(slice->axes, (size_t)slice->count, rank < 0 ? PARE_MAX_RANK : rank);
}

bool slice_takes_whole_axis(const pare_node *node, const struct slice *slice, int i)
{
    if (slice->steps[i] == 1 && pare_dim_is(slice->starts[i], 0) &&
        pare_dim_is(slice->ends[i], INT64_MAX))
        return true;

    pare_dim before = pare_value_dim(pare_node_input(node, 0), slice->axes[i]);
    pare_dim after = pare_value_dim(pare_node_output(node, 0), slice->axes[i]);
    bool keeps_order = slice->steps[i] > 0 || pare_dim_is(before, 1);
    return keeps_order && pare_dim_equal(before, after) == PARE_YES;
}

pare_dim index_from_front(pare_dim index, pare_dim size)
{
    pare_truth is_negative = pare_dim_less(index, pare_dim_of(0));
    if (is_negative == PARE_NO)
        return index;

    pare_dim wrapped = pare_dim_add(size, index);
    if (is_negative == PARE_YES && pare_dim_less(wrapped, pare_dim_of(0)) == PARE_NO)
        return wrapped;
    return pare_dim_unknown();
}
