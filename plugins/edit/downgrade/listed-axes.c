/* Pad and Resize. From opset 18 their operands may cover only some axes, which they list. Before,
 * an operand has entries for every axis. */
#include "edit/downgrade/change.h"
#include "support/graph/draft.h"
#include "support/lowering/lowering.h"

#include <string.h>

enum { PADS = 1, PAD_AXES = 3, ROI = 1, SCALES = 2, SIZES = 3 };

struct listed_axes {
    int rank;
    int count;
    int64_t items[PARE_MAX_RANK];
};

static const char unknown_axes[] = "its axes are not constant, or its rank is not known";

static bool read_axes(const pare_node *node, struct listed_axes *axes)
{
    axes->rank = pare_value_rank(pare_node_input(node, 0));
    axes->count = pare_operand_ints(node, "axes", axes->items, PARE_MAX_RANK);
    return axes->count >= 0 && pare_normalize_axes(axes->items, (size_t)axes->count, axes->rank);
}

/* Fills up an input that has `rows` entries for each listed axis. `defaults` has as many for every
 * axis. */
static void spread(struct downgrade *d, size_t input, const struct listed_axes *axes, int rows,
                   pare_value *defaults)
{
    int64_t sources[2 * PARE_MAX_RANK];
    int length = rows * axes->rank;
    for (int i = 0; i < length; i++)
        sources[i] = i;
    for (int64_t row = 0; row < rows; row++) {
        for (int i = 0; i < axes->count; i++)
            sources[row * axes->rank + axes->items[i]] = length + row * axes->count + i;
    }

    pare_value *parts[] = {defaults, pare_node_input(d->node, input)};
    pare_value *indices = pare_new_ints(d->m, sources, (size_t)length);
    pare_set_input(edited(d), input,
                   draft_gather(d->m, draft_concat(d->m, parts, 2, 0), indices, 0));
}

/* So many zeros, and then so many ones. */
static pare_value *draft_zeros_and_ones(pare_match *m, pare_dtype dtype, int zeros, int ones)
{
    double numbers[2 * PARE_MAX_RANK];
    int64_t length = zeros + ones;
    for (int i = 0; i < length; i++)
        numbers[i] = i >= zeros;
    return pare_new_constant(m, pare_tensor_from(m, dtype, 1, &length, PARE_DOUBLE, numbers));
}

const char *undo_pad_axes(struct downgrade *d, const struct change *change)
{
    (void)change;
    struct listed_axes axes;
    if (!pare_node_input(d->node, PAD_AXES))
        return NULL;
    if (!read_axes(d->node, &axes))
        return unknown_axes;

    spread(d, PADS, &axes, 2, draft_zeros_and_ones(d->m, PARE_INT64, 2 * axes.rank, 0));
    pare_set_input(edited(d), PAD_AXES, NULL);
    return NULL;
}

static bool is_given(const pare_node *node, size_t input)
{
    const pare_value *value = pare_node_input(node, input);
    return value && !pare_dim_is(pare_value_dim(value, 0), 0);
}

const char *undo_resize_axes(struct downgrade *d, const struct change *change)
{
    pare_match *m = d->m;
    struct listed_axes axes;
    if (!pare_node_attribute(d->node, change->attribute))
        return NULL;
    if (!read_axes(d->node, &axes))
        return unknown_axes;

    const char *mode = pare_node_string(d->node, "coordinate_transformation_mode", "");
    pare_dtype roi_dtype = pare_value_dtype(pare_node_input(d->node, ROI));
    if (strcmp(mode, "tf_crop_and_resize") == 0 && is_given(d->node, ROI))
        spread(d, ROI, &axes, 2, draft_zeros_and_ones(m, roi_dtype, axes.rank, axes.rank));
    else
        pare_set_input(edited(d), ROI, NULL);

    pare_bind(m, "x", pare_node_input(d->node, 0));
    if (is_given(d->node, SIZES))
        spread(d, SIZES, &axes, 1, emit_value(m, "shape = Shape(x)"));
    else
        spread(d, SCALES, &axes, 1, draft_zeros_and_ones(m, PARE_FLOAT, 0, axes.rank));
    return forget_attribute(d, change->attribute);
}

/* An input that is not needed was an empty tensor. */
const char *undo_optional_resize_inputs(struct downgrade *d, const struct change *change)
{
    (void)change;
    for (size_t input = ROI; input <= SCALES; input++) {
        if (!pare_node_input(edited(d), input))
            pare_set_input(edited(d), input, draft_zeros_and_ones(d->m, PARE_FLOAT, 0, 0));
    }
    return NULL;
}
