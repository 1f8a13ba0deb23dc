/* x * Sigmoid(alpha * x) -> Swish<alpha>(x)
 *
 * That is the definition of Swish, from opset 24.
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
    pare_status status = require_float_operator(m, "Swish", pare_bound(m, "x"));
    if (status != PARE_OK)
        return status;

    pare_set_float(pare_emit(m, "y = Swish(x)"), "alpha", alpha);
    return commit_reordered(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r, "y = Mul(x, Sigmoid(scaled))", fuse, NULL);
}

PARE_PLUGIN("fuse-swish", "Fuse x * Sigmoid(x) into Swish", init);
