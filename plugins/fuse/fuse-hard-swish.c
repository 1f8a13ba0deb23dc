/* x * HardSigmoid<alpha = 1/6, beta = 0.5>(x) -> HardSwish(x)
 *
 * That is the definition of HardSwish, from opset 14.
 */
#include "support/layers/activation.h"

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    const pare_node *gate = pare_bound_node(m, "gate");
    pare_dtype dtype = pare_value_dtype(pare_bound(m, "x"));
    if (!is_nearly_one(6.0 * pare_node_float(gate, "alpha", 0), dtype) ||
        !is_nearly_one(2.0 * pare_node_float(gate, "beta", 0), dtype))
        return pare_reject(m, "the HardSigmoid must have alpha 1/6 and beta 0.5");
    return commit_unary(m, "HardSwish");
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r,
                         "gate = HardSigmoid(x)\n"
                         "y = Mul(x, gate)",
                         fuse, NULL);
}

PARE_PLUGIN("fuse-hard-swish", "Fuse x * HardSigmoid(x) into HardSwish", init);
