/* Swish<alpha>(x) -> x * Sigmoid(alpha * x)
 *
 * That is the definition of Swish.
 */
#include "support/lowering/lowering.h"

static pare_status lower(pare_match *m, const pare_node *node, pare_dtype dtype)
{
    float alpha = pare_node_float(node, "alpha", 1);
    if (alpha == 1)
        return pare_commit_as(m, emit_value(m, "y = Mul(x, Sigmoid(x))"));

    bind_number(m, "alpha", dtype, alpha);
    return pare_commit_as(m, emit_value(m, "y = Mul(x, Sigmoid(Mul(x, alpha)))"));
}

static pare_status init(pare_registry *r)
{
    return add_lowering(r, "Swish", lower);
}

PARE_PLUGIN("lower-swish", "Spell out Swish", init);
