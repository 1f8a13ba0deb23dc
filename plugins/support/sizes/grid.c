#include "support/sizes/grid.h"

#include "support/axes/dims.h"
#include "support/axes/slice.h"
#include "support/graph/no-op.h"
#include "support/sizes/fill.h"

enum { MAX_STEPS_BACK = 16, CHUNK = 256 };

pare_dim tensor_count_start(const pare_tensor *tensor, int axis, size_t first, size_t step)
{
    int64_t origin = 0;
    size_t count = pare_tensor_count(tensor);
    if (first >= count || axis >= pare_tensor_rank(tensor) ||
        !pare_tensor_read_as(tensor, first, 1, PARE_INT64, &origin) || origin > INT32_MAX)
        return pare_dim_unknown();

    const int64_t *dims = pare_tensor_dims(tensor);
    size_t stride = 1;
    for (int i = axis + 1; i < pare_tensor_rank(tensor); i++)
        stride *= (size_t)dims[i];

    int64_t chunk[CHUNK];
    for (size_t i = first; i < count;) {
        size_t start = i;
        size_t length = count - start < CHUNK ? count - start : CHUNK;
        if (!pare_tensor_read_as(tensor, start, length, PARE_INT64, chunk))
            return pare_dim_unknown();
        for (; i < start + length; i += step) {
            if (chunk[i - start] != origin + (int64_t)(i / stride % (size_t)dims[axis]))
                return pare_dim_unknown();
        }
    }
    return pare_dim_of(origin);
}

/* The one number that a value repeats. */
static pare_dim repeated_number(const pare_value *value)
{
    pare_dim contents[PARE_MAX_CONTENTS];
    if (pare_value_contents(value, contents) == 1 ||
        pare_value_contents(source_of_elements(value), contents) == 1)
        return contents[0];
    return is_filled_with(value, 0) ? pare_dim_of(0) : pare_dim_unknown();
}

/* Each of these gives the axis of the node's input that becomes `axis`, or PARE_UNKNOWN. */

static int axis_before_reshape(const pare_value *input, const pare_value *output, int axis)
{
    for (int i = 0; i < pare_value_rank(input); i++) {
        if (pare_dim_equal(pare_value_dim(input, i), pare_value_dim(output, axis)) == PARE_YES &&
            pare_dim_equal(stride_of(input, i), stride_of(output, axis)) == PARE_YES)
            return i;
    }
    return PARE_UNKNOWN;
}

static int axis_before_expand(const pare_value *input, const pare_value *output, int axis)
{
    int before = axis - (pare_value_rank(output) - pare_value_rank(input));
    if (before < 0)
        return PARE_UNKNOWN;
    pare_truth is_kept =
        pare_dim_equal(pare_value_dim(input, before), pare_value_dim(output, axis));
    return is_kept == PARE_YES ? before : PARE_UNKNOWN;
}

/* Also adds the number of elements that the Slice skips to `skipped`. */
static int axis_before_slice(const pare_node *node, int axis, pare_dim *skipped)
{
    struct slice slice;
    if (!slice_read(node, &slice))
        return PARE_UNKNOWN;
    for (int i = 0; i < slice.count; i++) {
        if (slice.axes[i] != axis)
            continue;
        if (slice.steps[i] != 1)
            return PARE_UNKNOWN;
        pare_dim size = pare_value_dim(pare_node_input(node, 0), axis);
        *skipped = pare_dim_add(*skipped, index_from_front(slice.starts[i], size));
    }
    return axis;
}

static int axis_before(const pare_node *node, int axis, pare_dim *skipped)
{
    const pare_value *input = pare_node_input(node, 0);
    if (pare_node_has_trait(node, PARE_RESHAPES))
        return axis_before_reshape(input, pare_node_output(node, 0), axis);
    if (pare_node_is(node, "Expand"))
        return axis_before_expand(input, pare_node_output(node, 0), axis);
    return axis_before_slice(node, axis, skipped);
}

static pare_dim range_start(const pare_node *range)
{
    pare_dim start;
    if (pare_operand_dims(range, "start", &start, 1) != 1 || !operand_is_all(range, "delta", 1))
        return pare_dim_unknown();
    return start;
}

pare_dim count_start(const pare_value *value, int axis)
{
    if (!pare_dtype_is_integer(pare_value_dtype(value)))
        return pare_dim_unknown();

    pare_dim skipped = pare_dim_of(0);
    for (int step = 0; step < MAX_STEPS_BACK; step++) {
        if (axis < 0 || axis >= pare_value_rank(value))
            break;
        pare_dim repeated = repeated_number(value);
        if (pare_dim_is(pare_value_dim(value, axis), 1) && pare_dim_is_known(repeated))
            return pare_dim_add(repeated, skipped);
        if (pare_value_constant(value))
            return pare_dim_add(tensor_count_start(pare_value_constant(value), axis, 0, 1),
                                skipped);

        const pare_node *node = pare_value_producer(value);
        if (pare_node_is(node, "Range"))
            return pare_dim_add(range_start(node), skipped);
        axis = axis_before(node, axis, &skipped);
        value = pare_node_input(node, 0);
    }
    return pare_dim_unknown();
}
