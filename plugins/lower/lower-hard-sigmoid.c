/* HardSigmoid<alpha, beta>(x) -> Clip(alpha * x + beta, 0, 1)
 *
 * That is the definition of HardSigmoid.
 */
#include "support/lowering/lowering.h"

static pare_status lower(pare_match *m, const pare_node *node, pare_dtype dtype)
{
    float alpha = pare_node_float(node, "alpha", 0);
    float beta = pare_node_float(node, "beta", 0);
    return pare_commit_as(m, draft_ramp(m, dtype, alpha, beta));
}

static pare_status init(pare_registry *r)
{
    return add_lowering(r, "HardSigmoid", lower);
}

PARE_PLUGIN("lower-hard-sigmoid", "Spell out HardSigmoid", init);
