/* Upsample, and the Resize of opset 10 -> the Resize of later opsets
 *
 * The old operators map an output position x to x / scale, which is now called "asymmetric".
 * In nearest mode they round that down on an axis that grows, and up on one that shrinks.
 */
#include "edit/opset/step.h"

#include <string.h>

enum direction { GROWS = 1, SHRINKS = 2 };

static unsigned directions_of(const pare_value *scales)
{
    const pare_tensor *tensor = pare_value_constant(scales);
    double factors[PARE_MAX_RANK];
    if (!tensor || pare_tensor_count(tensor) > PARE_MAX_RANK ||
        !pare_tensor_read_as(tensor, 0, pare_tensor_count(tensor), PARE_DOUBLE, factors))
        return GROWS | SHRINKS;

    unsigned directions = 0;
    for (size_t i = 0; i < pare_tensor_count(tensor); i++) {
        if (factors[i] != 1)
            directions |= factors[i] > 1 ? GROWS : SHRINKS;
    }
    return directions;
}

static pare_value *float_list(pare_match *m, const float *numbers, size_t count)
{
    int64_t length = (int64_t)count;
    return pare_new_constant(m, pare_tensor_from(m, PARE_FLOAT, 1, &length, PARE_FLOAT, numbers));
}

static void set_operands(struct upgrade *upgrade, pare_node *draft, pare_value *x,
                         pare_value *scales, const char *rounding)
{
    if (upgrade->target < 11) {
        pare_set_inputs(draft, (pare_value *[]){x, scales}, 2);
        return;
    }
    pare_value *roi = upgrade->target < 13 ? float_list(upgrade->m, (float[]){0}, 0) : NULL;
    pare_set_inputs(draft, (pare_value *[]){x, roi, scales}, 3);
    pare_set_string(draft, "coordinate_transformation_mode", "asymmetric");
    if (rounding)
        pare_set_string(draft, "nearest_mode", rounding);
}

/* Goes all the way to the target in the first step that the node takes. */
const char *upgrade_resize(struct upgrade *upgrade, const struct step *step)
{
    (void)step;
    const pare_node *node = upgrade->node;
    if (upgrade->draft)
        return NULL;

    size_t count;
    const float *factors = pare_node_floats(node, "scales", &count);
    pare_value *x = pare_node_input(node, 0);
    pare_value *scales =
        factors ? float_list(upgrade->m, factors, count) : pare_node_input(node, 1);
    if (!x || !scales)
        return "it lacks its input or its scales";

    bool is_nearest = strcmp(pare_node_string(node, "mode", "nearest"), "nearest") == 0;
    unsigned directions = pare_node_opset(node) < 10 ? GROWS : directions_of(scales);
    if (is_nearest && directions == (GROWS | SHRINKS)) {
        pare_value *one = pare_new_scalar(upgrade->m, PARE_FLOAT, 1);
        pare_value *shrinking = upgrade_call(upgrade, "Min", scales, one);
        pare_node *shrink = pare_new_node(upgrade->m, "Resize", &x, 1, 1);
        set_operands(upgrade, shrink, x, shrinking, "ceil");
        x = pare_node_output(shrink, 0);
        scales = upgrade_call(upgrade, "Max", scales, one);
    }

    pare_node *draft = upgrade_draft(upgrade);
    if (upgrade->target >= 10)
        pare_set_op(draft, "Resize");
    pare_remove_attribute(draft, "scales");
    const char *rounding = directions == SHRINKS ? "ceil" : "floor";
    set_operands(upgrade, draft, x, scales, is_nearest ? rounding : NULL);
    return NULL;
}
