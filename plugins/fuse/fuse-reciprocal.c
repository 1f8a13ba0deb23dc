/* x * (1 / d) -> x / d
 *
 * For floats the two agree up to rounding. Normalizations are mostly exported in the first form,
 * and are fused from the second, here and in runtimes. That is why x * Pow(d, -0.5) becomes
 * x / Sqrt(d) too, where d is a variance: the two differ at -0.0 and at minus infinity.
 */
#include "support/graph/draft.h"
#include "support/graph/rounding.h"
#include "support/layers/norm.h"

static pare_status commit_quotient(pare_match *m, void *replacement)
{
    pare_status status = require_float_operator(m, "Div", pare_bound(m, "d"));
    if (status != PARE_OK)
        return status;

    pare_emit(m, replacement);
    return commit_reordered(m);
}

static pare_status fuse_inverse_root(pare_match *m, void *data)
{
    (void)data;
    if (!is_variance(pare_bound(m, "d")))
        return pare_reject(m, "the base must be a mean square plus epsilon, with no other users");
    return commit_quotient(m, "y = Div(x, Sqrt(d))");
}

static pare_status init(pare_registry *r)
{
    pare_add_rule(r, "y = Mul(x, Reciprocal(d))", commit_quotient, "y = Div(x, d)");
    pare_add_rule(r, "y = Mul(x, Div(1, d))", commit_quotient, "y = Div(x, d)");
    return pare_add_rule(r, "y = Mul(x, Pow(d, -0.5))", fuse_inverse_root, NULL);
}

PARE_PLUGIN("fuse-reciprocal", "Turn a product with a reciprocal into a Div", init);
