/* x * Sigmoid(alpha * x) -> Swish<alpha>(x)
 *
 * That is the definition of Swish, from opset 24.
 */
#include "support/layers/activation.h"

static pare_status init(pare_registry *r)
{
    return add_swish_rule(r, "Swish");
}

PARE_PLUGIN("fuse-swish", "Fuse x * Sigmoid(x) into Swish", init);
