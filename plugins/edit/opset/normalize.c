/* Steps for the normalizing operators, whose older forms saw their operands in another shape. */
#include "edit/opset/step.h"

/* Op(x) -> Reshape(Op(Flatten(x)), Shape(x)) */
static void apply_to_matrix(struct upgrade *upgrade, int64_t axis)
{
    pare_match *m = upgrade->m;
    pare_value *x = pare_node_input(upgrade->node, 0);
    pare_node *flatten = pare_new_node(m, "Flatten", &x, 1, 1);
    pare_set_int(flatten, "axis", axis);
    pare_value *shape = upgrade_call(upgrade, "Shape", x, NULL);

    pare_node *draft = upgrade_draft(upgrade);
    pare_set_input(draft, 0, pare_node_output(flatten, 0));

    pare_value *operands[] = {pare_node_output(draft, 0), shape};
    pare_node *reshape = pare_new_node(m, "Reshape", operands, 2, 1);
    if (upgrade->target >= 14)
        pare_set_int(reshape, "allowzero", 1);
    pare_replace(m, pare_node_output(upgrade->node, 0), pare_node_output(reshape, 0));
}

/* Of the axes from `axis` on, the only one whose size may not be 1. False when there are more. */
static bool find_only_axis(const pare_value *x, int64_t axis, int64_t *only)
{
    int rank = pare_value_rank(x);
    *only = -1;
    if (axis == -1)
        return true;
    if (!pare_normalize_axes(&axis, 1, rank))
        return false;

    int count = 0;
    for (; axis < rank; axis++) {
        if (pare_dim_is(pare_value_dim(x, axis), 1))
            continue;
        *only = axis == rank - 1 ? -1 : axis;
        count++;
    }
    return count <= 1;
}

/* Softmax worked on all axes from `axis` on together, and now works on one. */
const char *upgrade_softmax(struct upgrade *upgrade, const struct step *step)
{
    int64_t axis = pare_node_int(upgrade->node, step->attributes[0], 1);
    int64_t only;
    if (!find_only_axis(pare_node_input(upgrade->node, 0), axis, &only)) {
        apply_to_matrix(upgrade, axis);
        only = -1;
    }
    pare_set_int(upgrade_draft(upgrade), "axis", only);
    return NULL;
}

static pare_value *flattened(struct upgrade *upgrade, pare_value *value)
{
    return upgrade_call(upgrade, "Reshape", value, pare_new_ints(upgrade->m, (int64_t[]){-1}, 1));
}

/* With spatial = 0, each element of a sample was a channel of its own. */
const char *upgrade_batch_norm_per_element(struct upgrade *upgrade, const struct step *step)
{
    const pare_node *node = upgrade->node;
    if (!pare_node_attribute(node, step->attributes[0]))
        return NULL;

    if (pare_node_int(node, "spatial", 1) == 0 && pare_value_rank(pare_node_input(node, 1)) != 1) {
        if (pare_node_output_count(node) > 1)
            return "it is in training mode with spatial = 0";
        pare_value *parameters[4];
        for (size_t i = 0; i < 4; i++)
            parameters[i] = flattened(upgrade, pare_node_input(node, i + 1));
        apply_to_matrix(upgrade, 1);
        for (size_t i = 0; i < 4; i++)
            pare_set_input(upgrade->draft, i + 1, parameters[i]);
    }
    pare_remove_attribute(upgrade_draft(upgrade), "spatial");
    return NULL;
}

/* Scale and bias had an element for each group, and now have one for each channel. */
const char *upgrade_group_norm(struct upgrade *upgrade, const struct step *step)
{
    pare_match *m = upgrade->m;
    pare_value *x = pare_node_input(upgrade->node, 0);
    int64_t groups = pare_node_int(upgrade->node, step->attributes[0], 0);
    if (groups < 1)
        return "it has no groups";

    pare_value *channels = upgrade_call(upgrade, "Gather", upgrade_call(upgrade, "Shape", x, NULL),
                                        pare_new_ints(m, (int64_t[]){1}, 1));
    pare_value *group_size = upgrade_call(upgrade, "Div", channels, pare_new_ints(m, &groups, 1));
    pare_value *column_shape = pare_new_ints(m, (int64_t[]){-1, 1}, 2);
    pare_value *inputs[3] = {x};
    for (size_t i = 1; i < 3; i++) {
        pare_value *column =
            upgrade_call(upgrade, "Reshape", pare_node_input(upgrade->node, i), column_shape);
        inputs[i] = flattened(upgrade, upgrade_call(upgrade, "Expand", column, group_size));
    }
    pare_set_inputs(upgrade_draft(upgrade), inputs, 3);
    if (pare_value_dtype(x) == PARE_DOUBLE)
        pare_set_int(upgrade->draft, "stash_type", PARE_DOUBLE);
    return NULL;
}
