/* 0.5 * x * (1 + Erf(x / sqrt(2))) -> Gelu(x)
 *
 * That is the definition of Gelu, from opset 20. With Tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))
 * in place of the Erf, it is the definition of its approximation.
 */
#include "support/graph/draft.h"
#include "support/layers/activation.h"

static pare_status fuse_approximation(pare_match *m, void *data)
{
    (void)data;
    pare_status status = require_float_operator(m, "Gelu", pare_bound(m, "x"));
    if (status != PARE_OK)
        return status;

    pare_emit(m, "y = Gelu<approximate = \"tanh\">(x)");
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    add_erf_gelu_rules(r, commit_unary, "Gelu");
    return add_tanh_gelu_rules(r, fuse_approximation, NULL);
}

PARE_PLUGIN("fuse-gelu", "Fuse the erf and tanh forms of Gelu", init);
