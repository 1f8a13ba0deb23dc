/* Undoing the changes of QuantizeLinear and DequantizeLinear. */
#include "edit/downgrade/change.h"
#include "support/graph/operator-list.h"

enum { SCALE = 1, ZERO_POINT = 2, OPSET_WITH_HALF_SCALES = 19, MOST_ZERO_POINTS = 1 << 24 };

static pare_dtype scale_dtype(const pare_node *node)
{
    return pare_value_dtype(pare_node_input(node, SCALE));
}

/* The type to compute in was always the scale's. In opsets 19 to 22, a float to quantize has it
 * too. */
const char *undo_own_precision(struct downgrade *d, const struct change *change)
{
    int64_t precision = pare_node_int(d->node, change->attribute, 0);
    if (precision != 0 && precision != scale_dtype(d->node))
        return reason(d, "%s other than the scale's type needs opset 23", change->attribute);

    pare_dtype dtype = pare_value_dtype(pare_node_input(d->node, 0));
    bool may_differ = !node_is_listed(d->node, "", "QuantizeLinear") ||
                      (dtype == PARE_INT32 && d->target < OPSET_WITH_HALF_SCALES);
    if (!may_differ && dtype != scale_dtype(d->node))
        return "an input of another type than the scale needs opset 23";
    return forget_attribute(d, change->attribute);
}

/* The zero point's type was the output's, and without one that was uint8. */
const char *undo_output_dtype(struct downgrade *d, const struct change *change)
{
    pare_dtype dtype = (pare_dtype)pare_node_int(d->node, change->attribute, PARE_UNDEFINED);
    if (dtype == PARE_UNDEFINED || dtype == PARE_UINT8 || pare_node_input(d->node, ZERO_POINT))
        return forget_attribute(d, change->attribute);

    int64_t dims[PARE_MAX_RANK];
    const pare_value *scale = pare_node_input(d->node, SCALE);
    if (!pare_static_shape(scale, dims) || pare_value_rank(scale) > 1)
        return "it has no zero point, and the size of its scale is not fixed";
    if (pare_value_rank(scale) == 1 && dims[0] > MOST_ZERO_POINTS)
        return "it has no zero point, and its scale has over 16777216 elements";

    void *zeros = NULL;
    const pare_tensor *point = pare_tensor_new(d->m, dtype, pare_value_rank(scale), dims, &zeros);
    pare_set_input(edited(d), ZERO_POINT, pare_new_constant(d->m, point));
    return forget_attribute(d, change->attribute);
}

const char *undo_scale_types(struct downgrade *d, const struct change *change)
{
    pare_dtype dtype = scale_dtype(d->node);
    if (dtype != PARE_FLOAT && dtype != PARE_UNDEFINED)
        return reason(d, "a scale of %s needs opset %d", pare_dtype_name(dtype), change->version);
    return NULL;
}

const char *undo_axis_scales(struct downgrade *d, const struct change *change)
{
    for (size_t input = SCALE; input <= ZERO_POINT; input++) {
        pare_value *value = pare_node_input(d->node, input);
        if (!value || pare_value_rank(value) == 0)
            continue;
        if (pare_value_rank(value) != 1 || !pare_dim_is(pare_value_dim(value, 0), 1))
            return reason(d, "a scale for each channel needs opset %d", change->version);
        pare_node *squeeze = pare_new_node(d->m, "Squeeze", &value, 1, 1);
        pare_set_input(edited(d), input, pare_node_output(squeeze, 0));
    }
    return forget_attribute(d, change->attribute);
}
