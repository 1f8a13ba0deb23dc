/* x * Sigmoid(alpha * x) -> com.microsoft::QuickGelu<alpha>(x)
 *
 * That is its definition. With an alpha of 1 it is SiLU.
 */
#include "support/graph/draft.h"
#include "support/graph/rounding.h"
#include "support/layers/activation.h"

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    float alpha;
    if (!is_multiple_of(pare_bound(m, "scaled"), pare_bound(m, "x"), &alpha))
        return pare_reject(m, "the Sigmoid must read x, or x times a constant");
    pare_status status = require_float_operator(m, "com.microsoft::QuickGelu", pare_bound(m, "x"));
    if (status != PARE_OK)
        return status;

    pare_set_float(pare_emit(m, "y = com.microsoft::QuickGelu(x)"), "alpha", alpha);
    return commit_reordered(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r, "y = Mul(x, Sigmoid(scaled))", fuse, NULL);
}

PARE_PLUGIN("ort-quick-gelu", "Fuse x * Sigmoid(x) into com.microsoft's QuickGelu", init);
