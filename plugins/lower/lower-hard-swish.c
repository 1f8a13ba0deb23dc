/* HardSwish(x) -> x * HardSigmoid<alpha = 1/6, beta = 0.5>(x)
 *
 * That is the definition of HardSwish. Where HardSigmoid is lacked too, a Clip takes its place.
 */
#include "support/lowering/lowering.h"

static pare_status lower(pare_match *m, const pare_node *node, pare_dtype dtype)
{
    (void)node;
    if (pare_can_emit(m, "HardSigmoid", dtype))
        pare_emit(m, "gate = HardSigmoid<alpha = 0.16666667, beta = 0.5>(x)");
    else
        pare_bind(m, "gate", draft_ramp(m, dtype, 1.0 / 6, 0.5));
    return pare_commit_as(m, emit_value(m, "y = Mul(x, gate)"));
}

static pare_status init(pare_registry *r)
{
    return add_lowering(r, "HardSwish", lower);
}

PARE_PLUGIN("lower-hard-swish", "Spell out HardSwish", init);
