/* (x - mean(x)) / Sqrt(mean((x - mean(x))^2) + epsilon) -> LayerNormalization(x, ones)
 *
 * That is the definition of LayerNormalization, from opset 17, when the means are over the last
 * axes. fuse-norm-affine then takes in the scale and the bias.
 *
 * The scale may go into a factor first: f = scale / Sqrt(...). TensorFlow and Keras then multiply
 * (x - mean(x)) * f out, into x * f + (bias - mean(x) * f).
 */
#include "support/layers/norm.h"

static pare_status commit_layer_norm(pare_match *m, pare_value *centred,
                                     const pare_value *deviation, pare_value *scale,
                                     pare_value *bias)
{
    struct norm norm;
    pare_status status = norm_read_centred(m, centred, deviation, &norm);
    return status == PARE_OK ? norm_commit(m, "LayerNormalization", &norm, scale, bias) : status;
}

static pare_status fuse_quotient(pare_match *m, void *data)
{
    (void)data;
    return commit_layer_norm(m, pare_bound(m, "centred"), pare_bound(m, "deviation"), NULL, NULL);
}

static pare_status fuse_product(pare_match *m, void *data)
{
    (void)data;
    return commit_layer_norm(m, pare_bound(m, "centred"), pare_bound(m, "deviation"),
                             pare_bound(m, "scale"), NULL);
}

/* `bias` is the pattern's name for it, or NULL. */
static pare_status fuse_multiplied_out(pare_match *m, void *bias)
{
    const pare_node *factor = pare_bound_node(m, "f");
    bool has_scale = pare_node_is(factor, "Div");
    const pare_value *deviation = pare_node_input(factor, has_scale ? 1 : 0);
    pare_value *centred = norm_numerator_for(deviation);
    const pare_node *difference = pare_value_producer(centred);
    if (pare_node_input(difference, 0) != pare_bound(m, "x") ||
        pare_node_input(difference, 1) != pare_bound(m, "mean"))
        return pare_reject(m, "the factor must divide by the deviation of x");

    return commit_layer_norm(m, centred, deviation, has_scale ? pare_node_input(factor, 0) : NULL,
                             bias ? pare_bound(m, bias) : NULL);
}

static pare_status init(pare_registry *r)
{
    pare_add_rule(r, "y = Div(centred, deviation)", fuse_quotient, NULL);
    pare_add_rule(r, "y = Mul(centred, Div(scale, deviation))", fuse_product, NULL);
    pare_add_rule(r,
                  "f = Div|Reciprocal(_...)\n"
                  "y = Add(Mul(x, f), Sub(bias, Mul(mean, f)))",
                  fuse_multiplied_out, "bias");
    pare_add_rule(r,
                  "f = Div|Reciprocal(_...)\n"
                  "y = Add(Mul(x, f), Add(Mul(Neg(mean), f), bias))",
                  fuse_multiplied_out, "bias");
    return pare_add_rule(r,
                         "f = Div|Reciprocal(_...)\n"
                         "y = Add(Mul(x, f), Mul(Neg(mean), f))",
                         fuse_multiplied_out, NULL);
}

PARE_PLUGIN("fuse-layer-norm", "Fuse a layer normalization that is spelled out", init);
