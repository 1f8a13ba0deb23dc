/* 0.5 * x * (1 + Erf(x / sqrt(2))) -> Gelu(x)
 *
 * That is the definition of Gelu, from opset 20. With Tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))
 * in place of the Erf, it is the definition of its approximation.
 */
#include "support/graph/draft.h"
#include "support/graph/rounding.h"
#include "support/layers/activation.h"

static const char *const erf_gates[] = {
    "gate = Add(Erf(Div(x, ~1.41421356)), 1)",
    "gate = Add(Erf(Mul(x, ~0.70710678)), 1)",
    "gate = Sub(1, Erf(Mul(x, ~-0.70710678)))",
    "gate = Sub(1, Erf(Mul(Neg(x), ~0.70710678)))",
    NULL,
};

static const char *const tanh_gates[] = {
    "gate = Add(Tanh(Mul(Add(x, Mul(Pow(x, 3), ~0.044715)), ~0.79788456)), 1)",
    "gate = Add(Tanh(Mul(Add(x, Mul(Mul(Mul(x, x), x), ~0.044715)), ~0.79788456)), 1)",
    "gate = Add(Tanh(Mul(Add(x, Mul(Mul(Mul(x, ~0.044715), x), x)), ~0.79788456)), 1)",
    "gate = Add(Tanh(Mul(Mul(x, ~0.79788456), Add(Mul(Mul(x, ~0.044715), x), 1))), 1)",
    NULL,
};

static pare_status fuse_approximation(pare_match *m, void *data)
{
    (void)data;
    pare_status status = require_float_operator(m, "Gelu", pare_bound(m, "x"));
    if (status != PARE_OK)
        return status;

    pare_emit(m, "y = Gelu<approximate = \"tanh\">(x)");
    return commit_reordered(m);
}

static pare_status init(pare_registry *r)
{
    add_half_x_times_rules(r, erf_gates, commit_unary, "Gelu");
    return add_half_x_times_rules(r, tanh_gates, fuse_approximation, NULL);
}

PARE_PLUGIN("fuse-gelu", "Fuse the erf and tanh forms of Gelu", init);
