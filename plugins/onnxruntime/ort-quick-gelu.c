/* x * Sigmoid(alpha * x) -> com.microsoft::QuickGelu<alpha>(x)
 *
 * That is its definition. With an alpha of 1 it is SiLU.
 */
#include "support/layers/activation.h"

static pare_status init(pare_registry *r)
{
    return add_swish_rule(r, "com.microsoft::QuickGelu");
}

PARE_PLUGIN("ort-quick-gelu", "Fuse x * Sigmoid(x) into com.microsoft's QuickGelu", init);
