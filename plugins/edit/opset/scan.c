/* The Scan of opset 8 -> Unsqueeze(Scan(Squeeze(x)))
 *
 * Its operands had a batch axis, and it ran once for each entry. Later ones have none.
 */
#include "edit/opset/step.h"

static pare_value *on_batch_axis(struct upgrade *upgrade, const char *op, pare_value *value)
{
    const int64_t axis = 0;
    if (upgrade->target >= 13)
        return upgrade_call(upgrade, op, value, pare_new_ints(upgrade->m, &axis, 1));
    pare_node *node = pare_new_node(upgrade->m, op, &value, 1, 1);
    pare_set_ints(node, "axes", &axis, 1);
    return pare_node_output(node, 0);
}

const char *upgrade_scan(struct upgrade *upgrade, const struct step *step)
{
    const pare_node *node = upgrade->node;
    size_t count = pare_node_input_count(node);
    if (pare_node_input(node, 0))
        return "it has sequence_lens, which opset 9 dropped";
    if (!pare_dim_is(pare_value_dim(pare_node_input(node, 1), 0), 1))
        return "opset 9 dropped its batch axis; pin the batch size to 1";

    pare_value **inputs = pare_scratch(upgrade->m, count, sizeof *inputs);
    if (!inputs)
        return NULL;
    for (size_t i = 1; i < count; i++)
        inputs[i - 1] = on_batch_axis(upgrade, "Squeeze", pare_node_input(node, i));

    pare_node *draft = upgrade_draft(upgrade);
    pare_set_inputs(draft, inputs, count - 1);
    const pare_attribute *directions = pare_node_attribute(node, step->attributes[0]);
    if (directions) {
        pare_set_attribute(draft, "scan_input_directions", directions);
        pare_remove_attribute(draft, "directions");
    }

    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        if (pare_node_output(node, i))
            pare_replace(upgrade->m, pare_node_output(node, i),
                         on_batch_axis(upgrade, "Unsqueeze", pare_node_output(draft, i)));
    }
    return NULL;
}
