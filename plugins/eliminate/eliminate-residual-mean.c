/* Max(mean(c * c) - mean(c) * mean(c), 0) -> mean(c * c), where c = x - mean(x)
 *
 * Keras writes a variance like this. The mean of what is already centred is nothing but rounding,
 * and a mean of squares is not negative. Without them, fuse-layer-norm finds its pattern.
 *
 * That rounding is all the variance of equal numbers: 16384 for seven times 1.7e9, where the model
 * gives 0. So the variance must only divide the centred value, which is then all rounding too.
 */
#include "support/graph/rounding.h"

#define MEAN "ReduceMean|GlobalAveragePool"

/* A square root may be inverted and scaled before it is applied. */
enum { MAX_STEPS = 3 };

static bool is_same_mean(const pare_node *a, const pare_node *b)
{
    return pare_same_operation(a, b) && pare_node_input(a, 1) == pare_node_input(b, 1);
}

/* Whether the node multiplies or divides `operand`, or its negative, by `factor`. */
static bool scales(const pare_node *node, const pare_value *operand, const pare_value *factor)
{
    size_t side = pare_node_is(node, "Mul") && pare_node_input(node, 0) == factor ? 1 : 0;
    const pare_node *negation = pare_parent(node, side, "Neg");
    const pare_value *scaled =
        negation ? pare_node_input(negation, 0) : pare_node_input(node, side);
    return pare_node_is(node, "Mul|Div") && scaled == operand;
}

/* Whether all that the factor does is to scale `x - mean`, which may be multiplied out. */
static bool scales_centred(pare_match *m, const pare_value *factor)
{
    if (pare_value_use_count(factor) != 2)
        return scales(pare_only_user(factor), pare_bound(m, "centred"), factor);

    const pare_node *first = pare_use_node(pare_first_use(factor));
    const pare_node *second = pare_use_node(pare_next_use(pare_first_use(factor)));
    const pare_value *x = pare_bound(m, "x");
    const pare_value *mean = pare_bound(m, "mean");
    return (scales(first, x, factor) && scales(second, mean, factor)) ||
           (scales(first, mean, factor) && scales(second, x, factor));
}

/* The result of the value's only user, if that is one of `operators`; else NULL. */
static const pare_value *step_on(const pare_value *value, const char *operators)
{
    const pare_node *user = pare_only_user(value);
    return pare_node_is(user, operators) ? pare_node_output(user, 0) : NULL;
}

/* The factor made of the variance, if all that it does is to scale the centred value. */
static const pare_value *normalizing_factor(pare_match *m, const pare_value *variance)
{
    const pare_value *factor = step_on(step_on(variance, "Add"), "Sqrt|Pow");
    for (int step = 0; step < MAX_STEPS; step++) {
        if (scales_centred(m, factor))
            return factor;
        factor = step_on(factor, "Reciprocal|Div|Mul");
    }
    return NULL;
}

static pare_status eliminate(pare_match *m, void *data)
{
    (void)data;
    const pare_node *mean = pare_bound_node(m, "mean");
    if (pare_node_int(mean, "keepdims", 1) != 1 ||
        !is_same_mean(mean, pare_bound_node(m, "residual")) ||
        !is_same_mean(mean, pare_bound_node(m, "variance")))
        return pare_reject(m, "the three means must be over the same axes, and keep their dims");
    const pare_value *factor = normalizing_factor(m, pare_bound(m, "y"));
    if (!factor)
        return pare_reject(m, "the variance must serve only to normalize the centred value");
    pare_status status = require_free_last_bit(m, factor);
    return status == PARE_OK ? pare_commit_as(m, pare_bound(m, "variance")) : status;
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r,
                         "mean! = " MEAN "(x:float|double, _?)\n"
                         "centred! = Sub(x, mean)\n"
                         "variance! = " MEAN "(Mul(centred, centred), _?)\n"
                         "residual = " MEAN "(centred, _?)\n"
                         "y = Max(Sub(variance, Mul(residual, residual)), 0)",
                         eliminate, NULL);
}

PARE_PLUGIN("eliminate-residual-mean", "Remove the mean of a centred value from its variance",
            init);
