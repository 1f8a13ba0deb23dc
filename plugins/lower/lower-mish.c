/* Mish(x) -> x * Tanh(Softplus(x))
 *
 * That is the definition of Mish.
 */
#include "support/lowering/lowering.h"

static pare_status lower(pare_match *m, const pare_node *node, pare_dtype dtype)
{
    (void)node;
    (void)dtype;
    return pare_commit_as(m, emit_value(m, "y = Mul(x, Tanh(Softplus(x)))"));
}

static pare_status init(pare_registry *r)
{
    return add_lowering(r, "Mish", lower);
}

PARE_PLUGIN("lower-mish", "Spell out Mish", init);
