/* InstanceNormalization(x, scale, bias) -> (x - mean) / Sqrt(variance + epsilon) * scale + bias
 *
 * That is its definition, with the moments taken over the axes after the channels.
 */
#include "support/lowering/moments.h"

static pare_status lower(pare_match *m, const pare_node *node, pare_dtype dtype)
{
    struct population population = widened_input(m);
    if (!add_axes_from(m, &population, 2))
        return pare_reject(m, "the rank is not known, or is below 3");

    pare_value *y = draft_cast(m, draft_standardized(m, &population), population.dtype, dtype);
    return pare_commit_as(m, draft_channel_affine(m, y, pare_value_rank(pare_node_input(node, 0))));
}

static pare_status init(pare_registry *r)
{
    return add_lowering(r, "InstanceNormalization", lower);
}

PARE_PLUGIN("lower-instance-norm", "Spell out InstanceNormalization", init);
