/* RMSNormalization(x, scale) -> x / Sqrt(ReduceMean(x * x) + epsilon) * scale
 *
 * That is its definition, with the mean taken over the axes from `axis` on. ONNX Runtime's
 * SimplifiedLayerNormalization is the same. The result has the element type of the scale.
 */
#include "support/graph/draft.h"
#include "support/lowering/moments.h"

static pare_status lower(pare_match *m, const pare_node *node, pare_dtype dtype)
{
    (void)dtype;
    pare_value *scale = pare_node_input(node, 1);
    /* No case: only an unknown operator hides a type. */
    if (pare_value_dtype(scale) == PARE_UNDEFINED)
        return pare_reject(m, "the element type of the scale is not known");
    /* No case: only ONNX Runtime's own operator has it, and onnx.checker refuses that. */
    if (pare_value_use_count(pare_node_output(node, 1)) > 0)
        return pare_reject(m, "the second output is used");
    struct population population = widened_input(m);
    if (!add_axes_from(m, &population, pare_node_int(node, "axis", -1)))
        return pare_reject(m, "the rank is not known");

    pare_value *x = population.value;
    pare_value *mean_square = draft_mean(m, &population, draft_binary(m, "Mul", x, x));
    pare_value *y = draft_binary(m, "Div", x, draft_deviation(m, mean_square, population.dtype));
    y = draft_cast(m, y, population.dtype, pare_value_dtype(scale));
    return pare_commit_as(m, draft_binary(m, "Mul", y, scale));
}

static pare_status init(pare_registry *r)
{
    return add_lowering(r, "RMSNormalization|SimplifiedLayerNormalization", lower);
}

PARE_PLUGIN("lower-rms-norm", "Spell out RMSNormalization", init);
