/* LayerNormalization(x, scale, bias) -> (x - mean) / Sqrt(variance + epsilon) * scale + bias
 *
 * That is its definition, with the moments taken over the axes from `axis` on. Its other two
 * outputs are the mean, and the reciprocal of the root.
 */
#include "support/graph/draft.h"
#include "support/lowering/moments.h"

static pare_status lower(pare_match *m, const pare_node *node, pare_dtype dtype)
{
    struct population population = widened_input(m);
    if (!add_axes_from(m, &population, pare_node_int(node, "axis", -1)))
        return pare_reject(m, "the rank is not known");

    pare_value *y = draft_cast(m, draft_standardized(m, &population), population.dtype, dtype);
    y = draft_binary(m, "Mul", y, pare_node_input(node, 1));
    if (pare_node_input(node, 2))
        y = draft_binary(m, "Add", y, pare_node_input(node, 2));

    pare_dtype stash = (pare_dtype)pare_node_int(node, "stash_type", PARE_FLOAT);
    if (pare_node_output(node, 1))
        replace_output(m, 1, draft_cast(m, pare_bound(m, "mean"), population.dtype, stash));
    if (pare_node_output(node, 2)) {
        pare_value *inverse = emit_value(m, "inverse = Reciprocal(deviation)");
        replace_output(m, 2, draft_cast(m, inverse, population.dtype, stash));
    }
    return pare_commit_as(m, y);
}

static pare_status init(pare_registry *r)
{
    return add_lowering(r, "LayerNormalization", lower);
}

PARE_PLUGIN("lower-layer-norm", "Spell out LayerNormalization", init);
