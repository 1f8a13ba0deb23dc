/* x * Tanh(Softplus(x)) -> Mish(x)
 *
 * That is the definition of Mish, from opset 18.
 */
#include "support/layers/activation.h"

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r, "y = Mul(x, Tanh(Softplus(x)))", commit_unary, "Mish");
}

PARE_PLUGIN("fuse-mish", "Fuse x * Tanh(Softplus(x)) into Mish", init);
