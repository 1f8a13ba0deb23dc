/* 0.5 * x * (1 + Erf(x / sqrt(2))) -> com.microsoft::Gelu(x)
 *
 * That is its definition. Unlike the standard Gelu, it goes with any opset.
 */
#include "support/layers/activation.h"

static const char *const erf_gates[] = {
    "gate = Add(Erf(Div(x, ~1.41421356)), 1)",
    "gate = Add(Erf(Mul(x, ~0.70710678)), 1)",
    "gate = Sub(1, Erf(Mul(x, ~-0.70710678)))",
    "gate = Sub(1, Erf(Mul(Neg(x), ~0.70710678)))",
    NULL,
};

static pare_status init(pare_registry *r)
{
    return add_half_x_times_rules(r, erf_gates, commit_unary, "com.microsoft::Gelu");
}

PARE_PLUGIN("ort-gelu", "Fuse the erf form of Gelu into com.microsoft's Gelu", init);
