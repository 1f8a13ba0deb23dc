/* Swish<alpha>(x) -> x * Sigmoid(alpha * x)
 *
 * That is the definition of Swish. SwiGLU(x, b) is Swish(x) * b.
 */
#include "support/lowering/lowering.h"

static pare_status lower(pare_match *m, const pare_node *node, pare_dtype dtype)
{
    float alpha = pare_node_float(node, "alpha", 1);
    if (alpha == 1)
        return commit_gated(m, emit_value(m, "y = Mul(x, Sigmoid(x))"));

    bind_number(m, "alpha", dtype, alpha);
    return commit_gated(m, emit_value(m, "y = Mul(x, Sigmoid(Mul(x, alpha)))"));
}

static pare_status init(pare_registry *r)
{
    return add_lowering(r, "Swish|SwiGLU", lower);
}

PARE_PLUGIN("lower-swish", "Spell out Swish and SwiGLU", init);
