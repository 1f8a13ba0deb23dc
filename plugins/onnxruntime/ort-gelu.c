/* 0.5 * x * (1 + Erf(x / sqrt(2))) -> com.microsoft::Gelu(x)
 *
 * That is its definition. Unlike the standard Gelu, it goes with any opset.
 */
#include "support/layers/activation.h"

static pare_status init(pare_registry *r)
{
    return add_erf_gelu_rules(r, commit_unary, "com.microsoft::Gelu");
}

PARE_PLUGIN("ort-gelu", "Fuse the erf form of Gelu into com.microsoft's Gelu", init);
