/* Celu<alpha>(x) -> alpha * Elu(x / alpha)
 *
 * For a positive alpha, both are x above 0, and alpha * (Exp(x / alpha) - 1) below.
 */
#include "support/lowering/lowering.h"

static pare_status lower(pare_match *m, const pare_node *node, pare_dtype dtype)
{
    float alpha = pare_node_float(node, "alpha", 1);
    if (!(alpha > 0))
        return pare_reject(m, "alpha is not positive");

    bind_number(m, "alpha", dtype, alpha);
    return pare_commit_as(m, emit_value(m, "y = Mul(Elu(Div(x, alpha)), alpha)"));
}

static pare_status init(pare_registry *r)
{
    return add_lowering(r, "Celu", lower);
}

PARE_PLUGIN("lower-celu", "Spell out Celu with Elu", init);
