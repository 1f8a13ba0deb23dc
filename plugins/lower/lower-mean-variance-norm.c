/* MeanVarianceNormalization(x) -> (x - mean) / (Sqrt(variance) + epsilon)
 *
 * That is its definition, with the moments taken over `axes`. Before opset 29, epsilon is 1e-9.
 */
#include "support/lowering/moments.h"

/* Before it, runtimes may leave epsilon out, and give NaN for a variance of 0. */
enum { OPSET_WITH_EPSILON = 29 };

static pare_status lower(pare_match *m, const pare_node *node, pare_dtype dtype)
{
    size_t count;
    const int64_t *axes = pare_node_ints(node, "axes", &count);
    /* No case: such a node is invalid. */
    if (count > PARE_MAX_RANK)
        return pare_reject(m, "it has too many axes");

    struct population population = widened_input(m);
    for (size_t i = 0; i < count; i++)
        population.axes[population.axis_count++] = axes[i];
    bind_moments(m, &population);
    bind_number(m, "epsilon", population.dtype, pare_node_float(node, "epsilon", 1e-9F));
    pare_value *y = emit_value(m, "y = Div(centered, Add(Sqrt(variance), epsilon))");
    return pare_commit_as(m, draft_cast(m, y, population.dtype, dtype));
}

static pare_status init(pare_registry *r)
{
    return add_lowering_below(r, "MeanVarianceNormalization", OPSET_WITH_EPSILON, lower);
}

PARE_PLUGIN("lower-mean-variance-norm", "Spell out MeanVarianceNormalization", init);
