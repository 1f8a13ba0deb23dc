/* 0.5 * x * (1 + Tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))) -> com.microsoft::FastGelu(x)
 *
 * That is its definition, and that of the standard Gelu's approximation.
 */
#include "support/activation.h"

static pare_status init(pare_registry *r)
{
    pare_add_rule(r, "y = Gelu<approximate = \"tanh\">(x)", commit_unary,
                  "com.microsoft::FastGelu");
    return add_tanh_gelu_rules(r, commit_unary, "com.microsoft::FastGelu");
}

PARE_PLUGIN("ort-fast-gelu", "Fuse the tanh form of Gelu into com.microsoft's FastGelu", init);
