/* (x - mean(x)) / Sqrt(mean((x - mean(x))^2) + epsilon) -> LayerNormalization(x, ones)
 *
 * That is the definition of LayerNormalization, from opset 17, when the means are over the last
 * axes. fuse-norm-affine then takes in the scale and the bias.
 *
 * TensorFlow multiplies it out: with f = scale / Sqrt(...), it has x * f + (bias - mean(x) * f).
 */
#include "support/norm.h"

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    struct norm norm;
    pare_value *result = NULL;
    pare_status status = norm_read(m, pare_bound(m, "centred"), pare_bound(m, "deviation"), &norm);
    if (status == PARE_OK)
        status = norm_uncenter(m, &norm);
    if (status == PARE_OK)
        status = norm_draft(m, "LayerNormalization", &norm, &result);
    return status == PARE_OK ? pare_commit_as(m, result) : status;
}

static pare_status fuse_multiplied_out(pare_match *m, void *data)
{
    (void)data;
    const pare_value *deviation = pare_bound(m, "deviation");
    const pare_node *square = pare_parent(pare_bound_node(m, "variance"), 0, "Mul|Pow");
    const pare_node *centred = pare_parent(square, 0, "Sub");
    if (pare_node_input(centred, 0) != pare_bound(m, "x") ||
        pare_node_input(centred, 1) != pare_bound(m, "mean"))
        return pare_reject(m, "the variance must be that of x");

    struct norm norm;
    pare_value *result = NULL;
    pare_status status = norm_read(m, pare_node_output(centred, 0), deviation, &norm);
    if (status == PARE_OK)
        status = norm_uncenter(m, &norm);
    if (status == PARE_OK)
        status = norm_draft(m, "LayerNormalization", &norm, &result);
    if (status != PARE_OK)
        return status;

    pare_bind(m, "normalized", result);
    pare_emit(m, "y = Add(Mul(normalized, scale), bias)");
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    pare_add_rule(r, "y = Div(centred, deviation)", fuse, NULL);
    return pare_add_rule(r,
                         "variance = ReduceMean(_...)\n"
                         "deviation = Sqrt(Add(variance, _))\n"
                         "factor = Div(scale, deviation)\n"
                         "y = Add(Mul(x, factor), Sub(bias, Mul(mean, factor)))",
                         fuse_multiplied_out, NULL);
}

PARE_PLUGIN("fuse-layer-norm", "Fuse a layer normalization that is spelled out", init);
