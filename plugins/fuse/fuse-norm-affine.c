/* LayerNormalization(x, g, b) * s + t -> LayerNormalization(x, g * s, b * s + t)
 *
 * Every normalization ends in a scale and a bias for each channel, which can take in constant
 * ones that follow. A scale of ones and a missing bias can take operands that are not constant.
 */
#include "support/graph/rounding.h"
#include "support/layers/layer.h"

static pare_status take_operand(pare_match *m, size_t input)
{
    pare_node *norm = pare_bound_node(m, "norm");
    pare_value *operand = pare_bound(m, "operand");
    if (pare_value_producer(operand) == norm)
        return pare_reject(m, "the normalization would be computed twice");
    if (!pare_same_shape(operand, pare_node_input(norm, 1)))
        return pare_reject(m, "the operand must have the shape of the scale");
    if (pare_value_dtype(operand) != pare_value_dtype(pare_node_input(norm, 1)))
        return pare_reject(m, "the operand must have the type of the scale");

    pare_value *operands[] = {pare_node_input(norm, 0), pare_node_input(norm, 1), NULL};
    operands[input] = operand;
    pare_node *fused = pare_copy_node(m, norm, operands, input + 1, 1);
    return commit_reordered_as(m, pare_node_output(fused, 0));
}

static pare_status take_scale(pare_match *m, void *data)
{
    (void)data;
    if (!pare_is_constant_of(pare_bound(m, "scale"), 1))
        return pare_reject(m, "the normalization has a scale already");
    return take_operand(m, 1);
}

static pare_status take_bias(pare_match *m, void *data)
{
    (void)data;
    return take_operand(m, 2);
}

static pare_status init(pare_registry *r)
{
    pare_add_rule(r,
                  "norm = LayerNormalization|RMSNormalization(_, scale)\n"
                  "y = Mul(norm, operand)",
                  take_scale, NULL);
    pare_add_rule(r,
                  "norm = LayerNormalization(_, _)\n"
                  "y = Add(norm, operand)",
                  take_bias, NULL);
    return pare_add_rule(r, "y = Add|Sub|Mul|Div|Neg|BatchNormalization(_...)",
                         fold_root_into_layer,
                         "BatchNormalization|InstanceNormalization|LayerNormalization|"
                         "RMSNormalization");
}

PARE_PLUGIN("fuse-norm-affine", "Fold a scale or a shift into the normalization before it", init);
