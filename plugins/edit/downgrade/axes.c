/* Undoing the changes in how an operator is told its axes. */
#include "edit/downgrade/change.h"
#include "support/axes/permutation.h"
#include "support/lowering/lowering.h"

static const char *axes_to_attribute(struct downgrade *d, const struct change *change)
{
    int64_t axes[PARE_MAX_RANK];
    int count = pare_operand_ints(d->node, "axes", axes, PARE_MAX_RANK);
    if (count == PARE_UNKNOWN)
        return reason(d, "axes that are not constant need opset %d", change->version);

    pare_set_input(edited(d), 1, NULL);
    if (count > 0)
        pare_set_ints(edited(d), "axes", axes, (size_t)count);
    return NULL;
}

static bool has_empty_axes(const pare_node *node)
{
    return pare_dim_is(pare_value_dim(pare_node_input(node, 1), 0), 0);
}

const char *undo_axes_input(struct downgrade *d, const struct change *change)
{
    if (has_empty_axes(d->node))
        return "runtimes disagree on what an empty list of axes means";
    return axes_to_attribute(d, change);
}

/* To reduce no axis is to reduce a new one of size 1. */
const char *undo_reduction_axes(struct downgrade *d, const struct change *change)
{
    forget_attribute(d, "noop_with_empty_axes");
    if (pare_node_input(d->node, 1) && !has_empty_axes(d->node))
        return axes_to_attribute(d, change);

    pare_node *draft = edited(d);
    pare_set_input(draft, 1, NULL);
    if (pare_node_int(d->node, "noop_with_empty_axes", 0)) {
        const int64_t first = 0;
        pare_value *x = pare_node_input(draft, 0);
        pare_set_input(draft, 0, draft_on_axes(d->m, "Unsqueeze", x, &first, 1));
        pare_set_ints(draft, "axes", &first, 1);
        pare_set_int(draft, "keepdims", 0);
    }
    return NULL;
}

static bool only_ones_follow(const pare_value *x, int64_t axis)
{
    for (int64_t later = axis + 1; later < pare_value_rank(x); later++) {
        if (!pare_dim_is(pare_value_dim(x, later), 1))
            return false;
    }
    return true;
}

/* The older Softmax works on all axes from `axis` on together, so that axis is moved to the end. */
const char *undo_softmax_axis(struct downgrade *d, const struct change *change)
{
    pare_value *x = pare_node_input(d->node, 0);
    int64_t axis = pare_node_int(d->node, change->attribute, -1);
    int rank = pare_value_rank(x);
    if (axis != -1 && !pare_normalize_axes(&axis, 1, rank))
        return "its axis may not be the last, and its rank is not known";

    pare_node *draft = edited(d);
    if (axis == -1 || only_ones_follow(x, axis)) {
        pare_set_int(draft, "axis", axis == -1 && rank > 0 ? rank - 1 : axis);
        return NULL;
    }

    struct permutation swap = {.rank = rank};
    for (int i = 0; i < rank; i++)
        swap.axes[i] = i;
    swap.axes[axis] = rank - 1;
    swap.axes[rank - 1] = axis;
    pare_set_input(draft, 0, draft_transpose(d->m, x, &swap));
    pare_set_int(draft, "axis", rank - 1);
    replace_output(d->m, 0, draft_transpose(d->m, pare_node_output(draft, 0), &swap));
    return NULL;
}

/* The last of equal elements is the first when the axis is reversed. */
const char *undo_last_index(struct downgrade *d, const struct change *change)
{
    if (!pare_node_int(d->node, change->attribute, 0))
        return forget_attribute(d, change->attribute);

    pare_match *m = d->m;
    pare_value *x = pare_node_input(d->node, 0);
    int64_t axis = pare_node_int(d->node, "axis", 0);
    pare_bind(m, "x", x);
    pare_bind(m, "axes", pare_new_ints(m, &axis, 1));
    pare_bind(m, "start", pare_new_ints(m, (int64_t[]){INT64_MIN}, 1));
    pare_set_input(edited(d), 0, emit_value(m, "reversed = Slice(x, [-1], start, axes, [-1])"));

    pare_bind(m, "size", draft_size(m, x, axis));
    pare_bind(m, "index", pare_node_output(edited(d), 0));
    replace_output(m, 0, emit_value(m, "y = Sub(Sub(size, 1:int64), index)"));
    return forget_attribute(d, change->attribute);
}
