/* x * HardSigmoid<alpha = 1/6, beta = 0.5>(x) -> HardSwish(x)
 *
 * That is the definition of HardSwish, from opset 14.
 */
#include "support/activation.h"

#include <math.h>

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    const pare_node *gate = pare_bound_node(m, "gate");
    double tolerance = pare_value_dtype(pare_bound(m, "x")) == PARE_FLOAT16 ? 1e-3 : 1e-5;
    bool is_standard = fabs(6.0 * pare_node_float(gate, "alpha", 0) - 1) <= tolerance &&
                       fabs(2.0 * pare_node_float(gate, "beta", 0) - 1) <= tolerance;
    if (!is_standard)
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
