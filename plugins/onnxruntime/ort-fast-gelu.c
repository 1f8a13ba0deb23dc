/* 0.5 * x * (1 + Tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))) -> com.microsoft::FastGelu(x)
 *
 * That is its definition, and that of the standard Gelu's approximation.
 */
#include "support/layers/activation.h"

static const char *const tanh_gates[] = {
    "gate = Add(Tanh(Mul(Add(x, Mul(Pow(x, 3), ~0.044715)), ~0.79788456)), 1)",
    "gate = Add(Tanh(Mul(Add(x, Mul(Mul(Mul(x, x), x), ~0.044715)), ~0.79788456)), 1)",
    "gate = Add(Tanh(Mul(Add(x, Mul(Mul(Mul(x, ~0.044715), x), x)), ~0.79788456)), 1)",
    "gate = Add(Tanh(Mul(Mul(x, ~0.79788456), Add(Mul(Mul(x, ~0.044715), x), 1))), 1)",
    NULL,
};

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    if (pare_value_rank(pare_bound(m, "x")) < 1)
        return pare_reject(m, "FastGelu takes no scalar, and the input could be one");
    return commit_unary(m, "com.microsoft::FastGelu");
}

static pare_status init(pare_registry *r)
{
    pare_add_rule(r, "y = Gelu<approximate = \"tanh\">(x)", fuse, NULL);
    return add_half_x_times_rules(r, tanh_gates, fuse, NULL);
}

PARE_PLUGIN("ort-fast-gelu", "Fuse the tanh form of Gelu into com.microsoft's FastGelu", init);
