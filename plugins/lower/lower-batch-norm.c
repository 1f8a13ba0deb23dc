/* BatchNormalization(x, scale, bias, mean, variance) -> x * factor + (bias - mean * factor)
 *
 * With factor = scale / Sqrt(variance + epsilon), that is its definition. In training mode the
 * moments are those of the batch, and two more outputs blend them into the given ones.
 */
#include "support/graph/draft.h"
#include "support/lowering/moments.h"

static const char *const parameters[] = {"scale", "bias", "mean", "variance"};
enum { PARAMETER_COUNT = 4, MEAN_INPUT = 3 };

/* Makes one of the batch's moments a list, and gives the running one to its output. */
static void update_moment(pare_match *m, size_t output, const char *name, pare_dtype dtype)
{
    pare_value *given = pare_node_input(pare_root(m), MEAN_INPUT + output - 1);
    double momentum = pare_node_float(pare_root(m), "momentum", 0);
    pare_bind(m, "moment", pare_bound(m, name));
    pare_bind(m, "old", draft_cast(m, given, pare_value_dtype(given), dtype));
    bind_number(m, "momentum", dtype, momentum);
    bind_number(m, "rest", dtype, 1 - momentum);

    pare_bind(m, name, emit_value(m, "current = Reshape(moment, [-1])"));
    pare_value *running = emit_value(m, "running = Add(Mul(old, momentum), Mul(current, rest))");
    replace_output(m, output, draft_cast(m, running, dtype, pare_value_dtype(given)));
}

static void use_moments_of_batch(pare_match *m, struct population *population)
{
    population->axes[population->axis_count++] = 0;
    add_axes_from(m, population, 2);
    bind_moments(m, population);
    update_moment(m, 1, "mean", population->dtype);
    update_moment(m, 2, "variance", population->dtype);
}

static pare_status lower(pare_match *m, const pare_node *node, pare_dtype dtype)
{
    int rank = pare_value_rank(pare_node_input(node, 0));
    bool is_training = pare_node_int(node, "training_mode", 0) != 0;
    if (rank < 1)
        return pare_reject(m, "the rank is not known");
    if (!pare_node_int(node, "spatial", 1) || (!is_training && pare_node_output_count(node) > 1))
        return pare_reject(m, "it has spatial = 0, or the training outputs of an old opset");

    struct population population = widened_input(m);
    for (size_t i = 0; i < PARAMETER_COUNT; i++) {
        pare_value *given = pare_node_input(node, i + 1);
        /* No case: only an unknown operator hides a type. */
        if (pare_value_dtype(given) == PARE_UNDEFINED)
            return pare_reject(m, "the element type of the %s is not known", parameters[i]);
        pare_bind(m, parameters[i],
                  draft_cast(m, given, pare_value_dtype(given), population.dtype));
    }
    if (is_training)
        use_moments_of_batch(m, &population);

    pare_bind(m, "deviation", draft_deviation(m, pare_bound(m, "variance"), population.dtype));
    pare_value *factor = emit_value(m, "factor = Div(scale, deviation)");
    pare_value *offset = emit_value(m, "offset = Sub(bias, Mul(mean, factor))");
    pare_value *y = draft_binary(m, "Mul", population.value, draft_per_channel(m, factor, rank));
    y = draft_binary(m, "Add", y, draft_per_channel(m, offset, rank));
    return pare_commit_as(m, draft_cast(m, y, population.dtype, dtype));
}

static pare_status init(pare_registry *r)
{
    return add_lowering(r, "BatchNormalization", lower);
}

PARE_PLUGIN("lower-batch-norm", "Spell out BatchNormalization", init);
